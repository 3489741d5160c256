//! Each kind of outcome, and covariates, through `evaluate`, `fit`, `predict` and `validate`.

use serde_json::Value;

use crate::simulated::{QUICK, SAMPLES, dose, text, two_cohorts};

fn row<'a>(results: &'a Value, name: &str) -> &'a Value {
    results["rows"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

/// The share of pairs of samples that the values put in order, where each `step` of the dose is one outcome.
fn agreement(values: &[f64], step: usize) -> f64 {
    let pairs = (0..SAMPLES).flat_map(|a| (0..SAMPLES).map(move |b| (a, b)));
    let pairs: Vec<_> = pairs.filter(|&(a, b)| dose(a) / step < dose(b) / step).collect();
    pairs.iter().filter(|&&(a, b)| values[a] < values[b]).count() as f64 / pairs.len() as f64
}

#[test]
fn every_kind_of_outcome_is_evaluated_saved_and_validated() {
    let scratch = two_cohorts();
    for (outcome, metric, rising, step) in [
        ("", "auc", "p_case", 12),
        ("--label grade --levels one,two,many", "spearman", "p_many", 8),
        ("--label level", "spearman", "prediction", 1),
        ("--survival months,died", "c_index", "prediction", 1),
    ] {
        scratch.run(&format!("evaluate a.csv {outcome} {QUICK} --json held-out.json"));
        scratch.run(&format!("fit a.csv {outcome} {QUICK} -o model.json"));
        let output = scratch.run("validate model.json b.csv --json new.json --report new.html");
        for file in ["held-out.json", "new.json"] {
            let results = scratch.read_json(file);
            let first = &results["rows"][0];
            assert_eq!([&first["name"], &first["metric"]], ["combined", metric], "{outcome}");
            assert!(first["score"].as_f64().unwrap() > 0.85, "{outcome}, {file}: {first}");
            assert!(first["p_value"].as_f64().unwrap() < 0.05, "{outcome}, {file}: {first}");
        }
        assert!(text(&output.stdout).contains(scratch.read_json("new.json")["verdict"].as_str().unwrap()));
        assert!(
            std::fs::read_to_string(scratch.path("new.html"))
                .unwrap()
                .contains("mscat validate model.json b.csv")
        );

        scratch.run("predict model.json --cohort b.csv -o new.csv");
        let agreement = agreement(&scratch.numbers("new.csv", rising), step);
        assert!(agreement > 0.85, "{outcome}: {agreement}");
    }
}

#[test]
fn cells_add_to_an_unrelated_covariate_and_a_model_then_needs_it() {
    let scratch = two_cohorts();
    scratch.run(&format!("evaluate a.csv --label level --covariates shoe,visit {QUICK} --json results.json"));
    let results = scratch.read_json("results.json");
    assert!(row(&results, "covariates")["score"].as_f64().unwrap() < 0.5);
    let gain = &results["gain_over_covariates"];
    assert!(gain["estimate"].as_f64().unwrap() > 0.4 && gain["p_value"].as_f64().unwrap() < 0.05, "{gain}");

    scratch.run(&format!("fit a.csv --label level --covariates shoe {QUICK} -o model.json"));
    scratch.run("predict model.json --cohort b.csv");
    scratch.refuses("predict model.json b0.csv", &["\"shoe\""]);
}

#[test]
fn the_positive_class_and_the_classifier_can_be_chosen() {
    let scratch = two_cohorts();
    for (positive, direction) in [("case", "higher"), ("control", "lower")] {
        scratch.run(&format!("evaluate a.csv --positive {positive} {QUICK} --json results.json"));
        let results = scratch.read_json("results.json");
        let is_cd20 = |population: &&Value| population["markers"]["CD20"].as_f64().unwrap() > 1.0;
        let found = results["populations"].as_array().unwrap().iter().find(is_cd20).unwrap();
        assert_eq!(found["direction"], direction);
    }
    for classifier in ["tree", "svm"] {
        scratch.run(&format!("fit a.csv --classifier {classifier} {QUICK} -o model.json"));
        scratch.run("validate model.json b.csv --json results.json");
        assert!(scratch.read_json("results.json")["rows"][0]["auc"].as_f64().unwrap() > 0.8, "{classifier}");
    }
}

#[test]
fn faults_in_an_outcome_are_told_as_flags() {
    let scratch = two_cohorts();
    for (options, phrases) in [
        ("--survival months", &["--survival", "two columns"][..]),
        ("--survival months,died --label grade", &["--label", "--survival"]),
        ("--survival months,age", &["\"age\"", "a0"]),
        ("--label grade --outcome ordinal", &["--levels"]),
        ("--label grade --outcome number", &["\"grade\"", "a0"]),
        ("--positive nobody", &["--positive", "\"nobody\"", "control"]),
        ("--covariates height", &["--covariates", "\"height\""]),
        ("--label level --classifier tree", &["--classifier"]),
    ] {
        scratch.refuses(&format!("evaluate a.csv {options} --json out.json"), phrases);
        let output = scratch.command(&format!("evaluate a.csv {options}")).output().unwrap();
        assert!(!text(&output.stderr).contains('`'), "{}", text(&output.stderr));
    }
    assert!(!scratch.path("out.json").exists());
}

#[test]
fn predict_says_what_it_filters_and_marks_what_it_was_trained_on() {
    let scratch = two_cohorts();
    scratch.run(&format!("fit a.csv --where visit=pre {QUICK} -o model.json"));
    let predict = |options: &str| {
        let output = scratch.run(&format!("predict model.json --cohort a.csv {options} -o out.csv"));
        let marks = scratch.column("out.csv", "trained_on");
        let trained_on = marks.iter().filter(|mark| mark.as_str() == "true").count();
        (marks.len(), trained_on, text(&output.stderr).to_owned())
    };
    let (rows, trained_on, message) = predict("");
    assert_eq!((rows, trained_on), (12, 12));
    assert!(
        ["visit=pre", "12", "24", "--unfiltered"].iter().all(|phrase| message.contains(phrase)),
        "{message}"
    );
    let (rows, trained_on, message) = predict("--where visit=post");
    assert_eq!((rows, trained_on), (12, 0));
    assert!(message.contains("visit=post") && !message.contains("visit=pre"), "{message}");
    assert_eq!(predict("--where label=case").0, 6);
    let (rows, trained_on, _) = predict("--unfiltered");
    assert_eq!((rows, trained_on), (24, 12));

    let table = std::fs::read_to_string(scratch.path("out.csv")).unwrap();
    assert!(table.starts_with("sample,prediction,p_case,p_control,points,caution,trained_on"), "{table}");
    scratch.refuses("predict model.json a0.csv --where visit=post", &["--where", "\"visit\""]);

    scratch.write("bare.csv", "file\nb0.csv\n");
    scratch.refuses("predict model.json --cohort bare.csv", &["\"visit\"", "--unfiltered"]);

    scratch.refuses("validate model.json a.csv", &["trained on"]);
    scratch.run("validate model.json a.csv --unfiltered --json results.json");
    assert_eq!(scratch.read_json("results.json")["samples"].as_array().unwrap().len(), 12);
}
