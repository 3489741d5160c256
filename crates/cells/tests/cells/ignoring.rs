//! What can be ignored does not stop a run, and is counted.

use mscat_cells::{Note, Preparation, Reason};
use ndarray::{Array2, s};

use crate::{
    Folder, asking, assert_refused, fluorescence, four, inspect, inspect_with, noise, set_aside, table,
};

/// A table whose two markers are followed by what `rest` gives for each row.
fn text(header: &str, seed: u64, rest: impl Fn(usize) -> String) -> String {
    let values = noise(100, 2, seed);
    let rows = values
        .outer_iter()
        .enumerate()
        .map(|(row, values)| format!("{},{},{}\n", values[0], values[1], rest(row)));
    format!("CD3,CD4,{header}\n{}", rows.collect::<String>())
}

#[test]
fn a_column_that_is_not_used_may_hold_anything() {
    let folder = Folder::new();
    let rest = |row: usize| {
        format!(
            ",NaN,{}%,{},{},7",
            row,
            if row < 90 { "1" } else { "A7" },
            if row < 90 { "2" } else { "inf" }
        )
    };
    let sources =
        four(|seed| folder.text(text("Empty,Membrane,Confidence,Barcode,UMAP_1,UMAP_1", seed, rest)));
    let inspection = inspect(&sources);
    assert_eq!(set_aside(&inspection.notes, Reason::NoValues), ["Membrane"]);
    let reading = inspection.panel.read(&sources[0]).unwrap();
    assert_eq!((reading.values.points(None).unwrap(), reading.technical), (noise(100, 2, 0), None));
    assert_refused(
        inspect_with(&asking(&["CD3", "Membrane"]), &sources),
        &["s0", "no finite value: Membrane"],
    );

    let lone = Preparation::default().read(&folder.text(text("Membrane", 0, |_| "NA".into()))).unwrap();
    assert_eq!(
        (lone.0.values, set_aside(&lone.1, Reason::NoValues)),
        (noise(100, 2, 0), vec!["Membrane".into()])
    );
}

#[test]
fn a_stray_cell_is_left_out_and_many_are_an_error() {
    let folder = Folder::new();
    let spoilt = |seed: u64, cells: usize| {
        let mut values = fluorescence(100, 3, seed);
        values.slice_mut(s![10..10 + cells, 1]).fill([f64::NAN, f64::INFINITY][seed as usize % 2]);
        // A channel that is no marker costs no cell.
        values[(50, 2)] = f64::NAN;
        values
    };
    let channels = ["A-A|CD3", "B-A|CD4", "Time"];
    let files = |cells: usize| {
        four(|seed| folder.fcs(&channels, "", &spoilt(seed, if seed > 1 { cells } else { 0 })))
    };
    let tables = |cells: usize| {
        four(|seed| table(&["CD3", "CD4", "Time"], spoilt(seed, if seed > 1 { cells } else { 0 })))
    };
    for cohort in [&files as &dyn Fn(usize) -> _, &tables] {
        let sources = cohort(2);
        let inspection = inspect(&sources);
        assert!(
            inspection.notes.contains(&Note::NonFinite { cells: 4, samples: vec!["s2".into(), "s3".into()] })
        );
        let reading = inspection.panel.read(&sources[3]).unwrap();
        assert_eq!((reading.non_finite, &reading.rows[9..11], reading.file_rows), (2, &[9, 12][..], 100));
        assert_eq!(
            (reading.fingerprint, reading.technical.unwrap().nrows()),
            (inspection.samples[3].fingerprint, 99)
        );
        assert_refused(
            inspect_with(&Preparation::default(), &cohort(30)),
            &["s2", "30 of 100 cells", "row 11"],
        );
    }
    assert_eq!(Preparation::default().read(&files(1)[3]).unwrap().0.values.nrows(), 99);
    // The rows of a cloud are its points, so none is dropped.
    assert_refused(Preparation::default().read(&tables(1)[3]), &["row 11", "CD4"]);
}

#[test]
fn an_empty_file_is_counted_wherever_it_stands() {
    let folder = Folder::new();
    let channels = ["A-A|CD3", "B-A|CD4"];
    let sources = [
        folder.text(""),
        folder.fcs(&channels, "", &fluorescence(40, 2, 0)),
        folder.fcs(&["Other"], "", &Array2::zeros((0, 1))),
        folder.text("CD3,CD4\n"),
        folder.fcs(&channels, "", &fluorescence(30, 2, 1)),
    ];
    let found: Vec<_> =
        inspect(&sources).samples.iter().map(|sample| (sample.cells, sample.is_empty)).collect();
    assert_eq!(found, [(0, true), (40, false), (0, true), (0, true), (30, false)]);
    assert_refused(inspect_with(&Preparation::default(), &sources[..1]), &["no samples that hold any cell"]);
}
