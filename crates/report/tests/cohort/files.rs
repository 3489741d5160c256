//! The JSON document and the exported files hold the findings under their promised names.

use std::path::Path;

use mscat::cohort::{Condition, Config, Sample};
use mscat::formats::OutputFolder;
use mscat_report::cohort::Report;
use serde_json::{Value, json};

use crate::*;

#[test]
fn the_document_keeps_every_promised_field() {
    let samples = with(two_classes(16, 30), "batch", |index| index / 8);
    let findings = evaluate(
        with(samples, "age", |index| index * 7 % 16),
        &Config { covariates: vec!["age".into()], ..quick() },
    );
    let document: Value = serde_json::from_str(&Report::new(&findings).json()).unwrap();
    #[rustfmt::skip]
    let fields = [
        "/description", "/verdict", "/group", "/notes", "/settings/0/1", "/config/folds", "/transform", "/markers/0/name",
        "/rows/0/accuracy_interval/1", "/rows/0/auc", "/rows/0/score_interval/0", "/rows/0/p_value", "/samples/0/scores/1",
        "/samples/0/patient", "/gain_over_summary/value", "/gain_over_summary/low", "/gain_over_summary/high",
        "/gain_over_covariates/estimate", "/gain_over_covariates/p_value", "/confounders/0/recheck/rows/0",
    ];
    fields.iter().for_each(|field| assert!(document.pointer(field).is_some(), "{field}"));
    let values = ["/data", "/kind", "/label", "/classes", "/rows/0/metric", "/confounders/0/factor"];
    assert_eq!(
        json!(values.map(|field| document.pointer(field))),
        json!(["simulated", "points", "label", ["case", "control"], "auc", "the column \"batch\""])
    );

    let populations = document["populations"].as_array().unwrap();
    let population = populations.iter().find(|population| population["name"] == "CD20+").unwrap();
    assert_eq!([&population["direction"], &population["class"]], ["higher", "case"]);
    assert!(
        population["p_value"].as_f64().unwrap() < 0.05
            && population["markers"]["CD20"].as_f64().unwrap() > 1.5
    );
    assert_eq!(population["gate"][0].as_str().unwrap().parse::<Condition>().unwrap().column, "CD20");
}

fn export(samples: Vec<Sample>, config: &Config) -> tempfile::TempDir {
    let (study, place) = (study(samples, config), tempfile::tempdir().unwrap());
    let mut folder = OutputFolder::create(place.path(), []).unwrap();
    Report::new(&study.evaluate().unwrap()).export(&mut folder, Some(&study)).unwrap();
    folder.commit().unwrap();
    place
}

/// The lines of a table that has no comma in any field.
fn lines(path: impl AsRef<Path>) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn cells_are_in_the_files_order_and_those_gated_out_are_blank() {
    let mut config = quick();
    config.preparation.gates = vec!["CD4<1.5".parse().unwrap()];
    let folder = export(two_classes(16, 30), &config);
    let (rows, cells) = (lines(folder.path().join("cells/s1.csv")), spiked(30, 1));
    assert_eq!((rows.len(), rows[0].join(",")), (CELLS + 1, "row,score,population".into()));
    for (cell, row) in rows[1..].iter().enumerate() {
        let is_kept = cells[(cell, 0)] < 1.5;
        assert_eq!(row[0], (cell + 1).to_string());
        assert_eq!((!row[1].is_empty(), row[2] == "CD20+"), (is_kept, is_kept && cell < 30), "{row:?}");
    }
}

#[test]
fn every_figure_has_its_numbers_and_counts_are_whole() {
    let mut samples = two_classes(16, 30);
    samples[0].name = "../=1+1".into();
    let folder = export(samples, &quick());
    for entry in std::fs::read_dir(folder.path().join("figures")).unwrap() {
        let path = entry.unwrap().path();
        let svg = std::fs::read_to_string(path.with_extension("svg")).unwrap();
        assert!(svg.starts_with("<svg xmlns=") && lines(path.with_extension("csv")).len() > 1, "{path:?}");
    }
    let counts = lines(folder.path().join("figures/confusion.csv"));
    assert_eq!(counts[1..].iter().map(|row| &row[2]).collect::<Vec<_>>(), ["8", "0", "0", "8"]);

    let frequencies = lines(folder.path().join("frequencies.csv"));
    let column = frequencies[0].iter().position(|name| name == "CD20+").unwrap();
    let case = frequencies.iter().find(|row| row[0] == "s1").unwrap();
    assert_eq!([&case[2], &case[column], case.last().unwrap()], ["case", "0.3", "simulated"]);
    let renamed = &lines(folder.path().join("cell_files.csv"))[1];
    assert!(renamed[0] == "../=1+1" && folder.path().join(&renamed[1]).parent().unwrap().ends_with("cells"));
}
