//! Sheets as labs write them, and their joins to tables of cells.

use std::path::{Path, PathBuf};

use mscat::cohort::{Cohort, Config, Preparation, Result, Study};

use crate::{assert_refused, noise, quick};

/// Twelve cells of which every third is a B cell. Each row starts with `start`.
fn cells(start: &str, seed: usize) -> String {
    let values = noise(12, 2, seed as u64);
    let row = |cell: usize| {
        format!("{start}{},{},{}\n", values[(cell, 0)], values[(cell, 1)], ["B", "T", "T"][cell % 3])
    };
    (0..12).map(row).collect()
}

/// A folder with `s0.csv` to `s3.csv`, and with `cells.csv`, whose column `naming` calls them `s0.fcs` and so on.
fn folder(naming: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut long = format!("{naming},donor,CD3,CD4,Phenotype\n");
    for index in 0..4 {
        write(folder.path(), &format!("s{index}.csv"), format!("CD3,CD4,Phenotype\n{}", cells("", index)));
        long += &cells(&format!("s{index}.fcs,P{},", index / 2), index);
    }
    write(folder.path(), "cells.csv", long);
    folder
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    std::fs::write(folder.join(name), content).unwrap();
    folder.join(name)
}

fn filtered(filters: &[&str]) -> Config {
    Config { filters: filters.iter().map(|filter| filter.parse().unwrap()).collect(), ..quick() }
}

/// Each sample's name, label and number of cells.
fn outline(cohort: Result<Cohort>) -> Vec<String> {
    let line = |sample: &mscat::cohort::Sample| {
        let cells = Preparation::default().read(&sample.source).unwrap().0.values.nrows();
        format!("{} {} {cells}", sample.name, sample.annotations["label"])
    };
    cohort.unwrap().samples().iter().map(line).collect()
}

#[test]
fn a_sheets_columns_may_have_any_usual_name() {
    let folder = folder("sample");
    for (sheet, names) in [
        (&b"file_name,sample_id,label\ns0.csv,x,a\ns1.csv,y,b\n"[..], ["x", "y"]),
        (b"Sample Name\tFCS file\tlabel\nx\ts0.csv\ta\ny\ts1.csv\tb\n", ["x", "y"]),
        (b"Path;label;notes;notes\ns0.csv;a;50 \xb5l;\ns1.csv;b;;\n", ["s0.csv", "s1.csv"]),
    ] {
        let cohort = Cohort::read(write(folder.path(), "md.csv", sheet), &quick());
        assert_eq!(outline(cohort), [format!("{} a 12", names[0]), format!("{} b 12", names[1])]);
    }
}

#[test]
fn a_sheet_is_joined_to_a_long_table_by_sample_or_by_patient() {
    for naming in ["sample", "OmiqFileIndex", "Image"] {
        let folder = folder(naming);
        let read = |sheet: &str, filters: &[&str]| {
            let config =
                Config { sheet: Some(write(folder.path(), "labels.csv", sheet)), ..filtered(filters) };
            Cohort::read(folder.path().join("cells.csv"), &config)
        };
        let all = ["s0.fcs a 12", "s1.fcs a 12", "s2.fcs b 12", "s3.fcs b 12"];
        assert_eq!(
            outline(read("label,sample\nb,s3.fcs\na,s0.fcs\nb,s2.fcs\na,s1.fcs\nc,s9.fcs\n", &[])),
            all
        );
        assert_eq!(outline(read("sample_id,file_name,label\nw,S0,a\nx,S1,a\ny,S2,b\nz,S3,b\n", &[])), all);
        assert_eq!(outline(read("patient_id,label\nP0,a\nP1,b\n", &[])), all);
        let some = read("sample,label\ns0,a\ns2,b\n", &["label=a,b", "cell_type=B"]).unwrap();
        assert_eq!((some.dropped(), outline(Ok(some))), (2, vec!["s0.fcs a 4".into(), "s2.fcs b 4".into()]));
        assert_refused(
            read("sample,label\ns0,a\ns2,b\n", &[]).unwrap().design(&quick()),
            &["s1.fcs", "label", "missing"],
        );
        assert_refused(read("sample,label\nu,a\nv,b\n", &[]), &["labels.csv", "such as s0.fcs"]);
        assert_refused(read("sample,label\ns0,a\ns0,b\n", &[]), &["\"s0.fcs\" is repeated"]);
    }
}

#[test]
fn a_sheet_may_list_a_long_table_once_for_each_of_its_samples() {
    let folder = folder("OmiqFileIndex");
    let read = |sheet: &str| Cohort::read(write(folder.path(), "samples.csv", sheet), &quick());
    assert_eq!(
        outline(read("sample,file,label\ns3.fcs,cells.csv,b\ns1.fcs,cells.csv,a\n")),
        ["s3.fcs b 12", "s1.fcs a 12"]
    );
    assert_refused(read("sample,file,label\nu,cells.csv,b\nv,cells.csv,a\n"), &["cells.csv", "repeated"]);
    assert_refused(read("sample,file,label\nu,s0.csv,b\nv,s0.csv,a\n"), &["line 3", "s0.csv", "repeated"]);
}

#[test]
fn a_filter_keeps_a_sheets_rows_or_its_files_cells() {
    let folder = folder("sample");
    let sheet = write(folder.path(), "samples.csv", "file,label\ns0.csv,a\ns1.csv,b\ns2.csv,a\n");
    assert_eq!(
        outline(Cohort::read(&sheet, &filtered(&["cell_type=T", "label=a"]))),
        ["s0.csv a 8", "s2.csv a 8"]
    );
    assert_refused(Cohort::read(&sheet, &filtered(&["site=A"])), &["\"site\" is missing", "label"]);
    assert_refused(Cohort::read(&sheet, &filtered(&["label=c"])), &["`where`", "no row holds \"c\""]);
}

#[test]
fn a_10x_folder_is_a_sample() {
    let folder = tempfile::tempdir().unwrap();
    let tenx = folder.path().join("run");
    std::fs::create_dir(&tenx).unwrap();
    write(
        &tenx,
        "matrix.mtx",
        "%%MatrixMarket matrix coordinate integer general\n3 2 3\n1 1 4\n2 2 5\n3 2 90\n",
    );
    write(
        &tenx,
        "features.tsv",
        "E1\tCD3E\tGene Expression\nE2\tLYZ\tGene Expression\nH1\tTag\tAntibody Capture\n",
    );
    write(&tenx, "barcodes.tsv", "AAAC-1\nAAAG-1\n");
    let listed = Cohort::read(write(folder.path(), "samples.csv", "file,label\nrun,a\n"), &quick()).unwrap();
    for cohort in [listed, Cohort::read_any(&tenx, &quick()).unwrap()] {
        let points = Preparation::default().read(&cohort.samples()[0].source).unwrap().0;
        assert_eq!(
            (points.columns, points.values),
            (vec!["CD3E".into(), "LYZ".into()], ndarray::array![[4.0, 0.0], [0.0, 5.0]])
        );
    }
}

#[test]
fn a_filter_on_cell_type_means_the_column_that_is_named_for_the_types() {
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..4).map(|index| cells(&format!("s{index},a,"), index)).collect();
    let long = write(folder.path(), "cells.csv", format!("sample,label,CD3,CD4,kind\n{rows}"));
    let mut config = filtered(&["cell_type=B"]);
    config.preparation.cell_type = Some("kind".into());
    let sizes: Vec<_> = Cohort::read(long, &config)
        .unwrap()
        .samples()
        .iter()
        .map(|own| own.source.rows().map(<[_]>::len))
        .collect();
    assert_eq!(sizes, [Some(4); 4]);
}

#[test]
fn one_type_with_no_markers_leaves_nothing_to_study() {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..2 {
        write(folder.path(), &format!("s{index}.csv"), format!("cell_type\n{}", "B\nT\n".repeat(30 + index)));
    }
    let sheet = write(folder.path(), "samples.csv", "file,label\ns0.csv,a\ns1.csv,b\n");
    let config = filtered(&["cell_type=B"]);
    assert_refused(
        Study::new(&Cohort::read(sheet, &config).unwrap(), &config),
        &["no markers, nor two cell types"],
    );
}
