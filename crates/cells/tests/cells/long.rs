//! The samples of one file or matrix are read as files of their own would be.

use mscat_cells::{LongTable, Part, Points, Preparation, RowFilter, Source, SparseMatrix};
use ndarray::{Array2, Axis, concatenate};

use crate::{Folder, assert_refused, counts, fluorescence, four, genes, inspect};

fn split(source: &Source, filters: &[&str]) -> mscat_cells::Result<Vec<Part>> {
    let filters: Vec<_> = filters.iter().map(|filter| filter.parse().unwrap()).collect();
    let preparation = Preparation::default();
    let table = LongTable::open(source, &preparation)?;
    let naming = table.naming_column().unwrap().to_owned();
    Ok(table.split(&naming, &["label"], &mut RowFilter::new(&filters))?.kept)
}

fn sources(parts: &[Part]) -> Vec<Source> {
    parts.iter().map(|part| part.source.clone()).collect()
}

#[test]
fn a_concatenated_fcs_file_is_its_separate_files() {
    let folder = Folder::new();
    for (channels, keywords, naming) in [
        (["FITC-A|CD3", "PE-A|CD4"], "SPILL/2,FITC-A,PE-A,1,0.3,0.05,1/$CYT/Canto/", "SampleID"),
        (["Nd142Di|CD19", "Ir191Di|DNA1"], "", "OmiqFileIndex"),
    ] {
        let separate = four(|seed| folder.fcs(&channels, keywords, &fluorescence(60, 2, seed)));
        let numbered =
            |seed| concatenate![Axis(1), fluorescence(60, 2, seed), Array2::from_elem((60, 1), seed as f64)];
        let all = concatenate![Axis(0), numbered(0), numbered(1), numbered(2), numbered(3)];
        let parts = split(&folder.fcs(&[channels[0], channels[1], naming], keywords, &all), &[]).unwrap();
        let (ours, theirs) = (inspect(&sources(&parts)), inspect(&separate));
        assert_eq!((&parts[2].name[..], &ours.panel), ("2", &theirs.panel));
        assert_eq!(ours.panel.points(&parts[2].source).unwrap(), theirs.panel.points(&separate[2]).unwrap());
        assert_eq!(ours.samples[2].instrument, theirs.samples[2].instrument);
    }
}

#[test]
fn a_long_table_keeps_each_cells_type_position_and_row() {
    let folder = Folder::new();
    let row = |row: usize| {
        let (sample, kind) = (row % 2, ["B", "T", "debris"][row % 3]);
        format!(
            "c{row},core{sample},{},{},{kind},{row},{},{}\n",
            ["a", "b"][sample],
            5 * sample,
            row % 7,
            (row as f64).sin()
        )
    };
    let text =
        format!("Object ID,Image,label,dose,Phenotype,x,y,CD3\n{}", (0..60).map(row).collect::<String>());
    let parts = split(&folder.text(&text), &["cell_type!=debris"]).unwrap();
    assert_eq!((&parts[1].annotations["dose"][..], &parts[1].annotations["label"][..]), ("5", "b"));
    let panel = inspect(&sources(&parts)).panel;
    let reading = panel.read(&parts[1].source).unwrap();
    assert_eq!(
        (panel.names(), &reading.rows[..3], reading.file_rows),
        (vec!["CD3".into()], &[1, 3, 7][..], 60)
    );
    assert_eq!(reading.cell_types.unwrap()[..3], [Some(1), Some(0), Some(1)]);
    assert_eq!(reading.positions.unwrap().row(2).to_vec(), [7.0, 0.0]);
    assert_refused(split(&folder.text(text + "c,core0,b,0,B,1,1,1\n"), &[]), &["core0", "label", "both"]);
}

#[test]
fn a_matrix_in_memory_gives_the_same_samples_in_any_form() {
    let values = counts(120, 110, 0);
    let (mut starts, mut indices, mut entries) = (vec![0], Vec::new(), Vec::new());
    for row in values.outer_iter() {
        // Each value is given in two halves, and the columns backwards.
        for (gene, &value) in row.iter().enumerate().rev().filter(|(_, value)| **value != 0.0) {
            indices.extend([gene as u32; 2]);
            entries.extend([value / 2.0; 2]);
        }
        starts.push(indices.len());
    }
    let copy = values.clone();
    let forms: [Source; 3] = [
        Points::named(genes(110), values.clone()).into(),
        SparseMatrix::new(genes(110), 110, starts, indices, entries).unwrap().into(),
        Source::by_rows(genes(110), [120, 110], move |rows| copy.select(Axis(0), rows)),
    ];
    let alone = four(|at| {
        Points::named(genes(110), values.slice(ndarray::s![at as usize..;4, ..]).to_owned()).into()
    });
    for source in forms {
        let source = source.with_text("sample", genes(4), (0..120).map(|row| row % 4).collect());
        let parts = split(&source.with_numbers("age", (0..120).map(|row| f64::from(row % 4)).collect()), &[])
            .unwrap();
        assert_eq!((&parts[3].annotations["age"][..], parts[3].source.rows().unwrap()[1]), ("3", 7));
        assert_eq!(inspect(&sources(&parts)).samples[3].pool, inspect(&alone).samples[3].pool);
    }
    assert_refused(SparseMatrix::new(Vec::new(), 2, vec![0, 1], vec![2], vec![1.0]), &["outside"]);
    let short = Source::from(values).with_text("sample", genes(1), vec![0; 3]);
    assert_refused(Preparation::default().read(&short), &["sample", "expected 120"]);
}
