//! `inspect`, and the options that say how files are read.

use std::fmt::Write;
use std::fs::read_to_string;

use serde_json::Value;

use crate::scratch::Scratch;
use crate::simulated::{CELLS, QUICK, SAMPLES, is_member, text, two_cohorts};

/// A tissue's table: two markers, a position, a cell type and a clock.
fn write_tissue(scratch: &Scratch, name: &str, shift: usize) {
    let mut table = "CD3,CD20,X_centroid,Y_centroid,cell_type,Time\n".to_owned();
    for cell in shift..shift + 40 {
        let [a, b, x, y] = [1.7, 2.9, 0.37, 0.53].map(|step| 2.0 + (cell as f64 * step).sin());
        writeln!(table, "{a},{b},{x},{y},{},{}", ["T", "B"][cell % 2], 0.5 * cell as f64).unwrap();
    }
    scratch.write(name, table);
}

fn roles(found: &Value) -> Vec<(&str, &str)> {
    let columns = found["columns"].as_array().unwrap();
    columns
        .iter()
        .map(|column| (column["name"].as_str().unwrap(), column["role"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_sheet_without_labels_or_one_file_shows_each_columns_role() {
    let scratch = Scratch::new();
    write_tissue(&scratch, "one.csv", 0);
    write_tissue(&scratch, "two.csv", 100);
    scratch.write("sheet.csv", "file\none.csv\ntwo.csv\n");
    for input in ["sheet.csv", "one.csv"] {
        let output = scratch.run(&format!("inspect {input} --json found.json"));
        assert!(["X_centroid", "one.csv", "40"].iter().all(|phrase| text(&output.stdout).contains(phrase)));
        let found = scratch.read_json("found.json");
        let expected = ["marker", "marker", "position", "position", "cell type", "technical"];
        assert_eq!(roles(&found).iter().map(|pair| pair.1).collect::<Vec<_>>(), expected);
    }
    scratch.write("panel.csv", "fcs_colname,antigen\nCD3,T3\nCD20,B1\n");
    assert!(text(&scratch.run("inspect sheet.csv --panel panel.csv").stdout).contains("B1"));
    scratch.run("inspect sheet.csv --markers CD2* --cell-type none --json found.json");
    let found = scratch.read_json("found.json");
    assert_eq!(roles(&found).iter().filter(|pair| pair.1 == "marker").count(), 1);
    assert!(roles(&found).iter().all(|pair| pair.1 != "cell type"));
    scratch.refuses("inspect sheet.csv --cell-type lineage", &["--cell-type", "\"lineage\""]);
}

#[test]
fn a_sheet_is_joined_to_a_long_table_with_cell_types() {
    let scratch = two_cohorts();
    let mut long = "sample,CD3,CD4,CD20,lineage\n".to_owned();
    for sample in 0..SAMPLES {
        let cells = read_to_string(scratch.path(&format!("a{sample}.csv"))).unwrap();
        for (cell, line) in cells.lines().skip(1).enumerate() {
            writeln!(long, "a{sample},{line},{}", ["T", "B"][usize::from(is_member(sample, cell))]).unwrap();
        }
    }
    assert_eq!(long.lines().count(), 1 + SAMPLES * CELLS);
    scratch.write("long.csv", long);
    let labels = scratch.column("a.csv", "label");
    let rows = labels.iter().enumerate().rev().map(|(sample, label)| format!("a{sample},{label}\n"));
    scratch.write("labels.csv", format!("sample,label\n{}", rows.collect::<String>()));

    scratch.run(&format!(
        "evaluate long.csv --sheet labels.csv --cell-type lineage {QUICK} --json results.json"
    ));
    let results = scratch.read_json("results.json");
    let by_type = results["rows"].as_array().unwrap().iter().find(|row| row["name"] == "cell_types").unwrap();
    assert!(by_type["auc"].as_f64().unwrap() > 0.95);
    scratch.refuses("evaluate long.csv --sheet labels.csv --json labels.csv", &["is an input"]);
}

#[test]
fn a_tables_layout_can_be_stated() {
    let scratch = Scratch::new();
    let rows = (1..=64).map(|row| format!("{},5|{}\n", row + row / 8 * 4, row * row));
    scratch.write("odd.csv", format!("Run 7\n1|2\n{}", rows.collect::<String>()));
    let layout = "--delimiter | --decimal comma --header 2";
    for command in ["convert odd.csv", "convert odd.csv --raw"] {
        let output = scratch.run(&format!("{command} {layout}"));
        assert!(text(&output.stdout).starts_with("1,2\n1.5,1\n2.5,4\n"), "{}", text(&output.stdout));
    }
    assert!(
        text(&scratch.run(&format!("series odd.csv --segments 1 {layout}")).stderr).contains("channels: 2")
    );
    for command in ["features", "embed", "spectrum", "condense", "inspect"] {
        scratch.run(&format!("{command} odd.csv {layout}"));
    }
}
