//! `evaluate --export`.

use std::fs;

use crate::simulated::{CELLS, QUICK, SAMPLES, is_member, two_cohorts};

#[test]
fn cells_come_in_their_files_order_with_the_true_population_and_its_gate() {
    let scratch = two_cohorts();
    scratch.run(&format!("evaluate a.csv {QUICK} --gate CD3<1.5 --export new/out --json results.json"));
    let population = scratch.read_json("results.json")["populations"].as_array().unwrap().clone();
    let population = population.into_iter().find(|population| population["direction"] == "higher").unwrap();
    let name = population["name"].as_str().unwrap();
    assert!(name.contains("CD20+"), "{name}");
    assert_eq!(scratch.column("new/out/frequencies.csv", "sample").len(), SAMPLES);
    assert!(fs::read_to_string(scratch.path("new/out/populations.csv")).unwrap().contains(name));

    let mut counts = [[0; 2]; 2];
    for sample in 0..SAMPLES {
        let file = format!("new/out/cells/a{sample}.csv");
        let (scores, populations) = (scratch.column(&file, "score"), scratch.column(&file, "population"));
        assert_eq!(scores.len(), CELLS);
        for (cell, cd3) in scratch.numbers(&format!("a{sample}.csv"), "CD3").into_iter().enumerate() {
            assert_eq!(scores[cell].is_empty(), cd3 >= 1.5);
            if cd3 < 1.5 {
                counts[usize::from(is_member(sample, cell))][usize::from(populations[cell] == name)] += 1;
            }
        }
    }
    let [[_, wrongly], [missed, found]] = counts;
    assert!(found > 9 * wrongly && found > 4 * missed, "{counts:?}");

    let figures: Vec<_> =
        fs::read_dir(scratch.path("new/out/figures")).unwrap().map(|file| file.unwrap().path()).collect();
    let pictures: Vec<_> = figures.iter().filter(|file| file.extension().unwrap() == "svg").collect();
    assert!(pictures.len() > 2 && pictures.iter().all(|picture| picture.with_extension("csv").exists()));

    let mut gated = scratch.command("convert a1.csv -o gated.csv");
    population["gate"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|gate| _ = gated.arg("--gate").arg(gate.as_str().unwrap()));
    assert!(gated.output().unwrap().status.success());
    let members = (0..CELLS).filter(|&cell| is_member(1, cell)).count();
    assert!(scratch.read_table("gated.csv").values.nrows().abs_diff(members) <= members / 4);
}

#[test]
fn awkward_names_stay_inside_the_folder_and_a_second_export_leaves_nothing_stale() {
    let scratch = two_cohorts();
    let sheet = fs::read_to_string(scratch.path("a.csv")).unwrap();
    scratch.write(
        "odd.csv",
        sheet.replace("\na0,", "\n../up,").replace("\na1,", "\nx/y,").replace("\na2,", "\nx:y,"),
    );
    let exported = || fs::read_dir(scratch.path("out/cells")).unwrap().count();
    scratch.run(&format!("evaluate odd.csv {QUICK} --export out"));
    assert_eq!(exported(), SAMPLES);
    assert_eq!(scratch.column("out/cell_files.csv", "sample")[..3], ["../up", "x/y", "x:y"]);

    scratch.write("out/notes.txt", "mine");
    scratch.run(&format!("evaluate a.csv {QUICK} --where sample!=a5 --export out"));
    assert_eq!(exported(), SAMPLES - 1);
    assert!(scratch.path("out/notes.txt").exists() && !scratch.path("out/cell_files.csv").exists());
}

#[test]
fn an_export_never_replaces_a_sample_and_then_writes_nothing() {
    let scratch = two_cohorts();
    fs::create_dir(scratch.path("cells")).unwrap();
    fs::rename(scratch.path("a7.csv"), scratch.path("cells/a7.csv")).unwrap();
    let before = fs::read(scratch.path("cells/a7.csv")).unwrap();
    scratch.write(
        "a.csv",
        fs::read_to_string(scratch.path("a.csv")).unwrap().replace(",a7.csv", ",cells/a7.csv"),
    );
    scratch
        .refuses(&format!("evaluate a.csv {QUICK} --export . --json out.json"), &["a7.csv", "is an input"]);
    assert_eq!(fs::read(scratch.path("cells/a7.csv")).unwrap(), before);
    assert!(["out.json", "populations.csv", "cells/a0.csv"].iter().all(|name| !scratch.path(name).exists()));

    scratch.refuses("evaluate a.csv --export a.csv", &["cannot write a.csv"]);
    scratch.refuses("evaluate a.csv --export out --json ./out", &["the same file"]);
}
