use serde_json::{Value, json};

use super::{CellCount, Input, MediaOptions, Options, Spelling};
use crate::cohort::{ClassifierKind, Config, OutcomeKind, Preset, Sample, Sampling};
use crate::media::Domain;

fn options(fields: Value) -> Options {
    serde_json::from_value(fields).unwrap()
}

#[test]
fn no_option_gives_the_default_and_a_preset_its_own() {
    assert_eq!(Options::default().config().unwrap(), Config::default());
    assert_eq!(options(json!({"preset": "paper"})).config().unwrap(), Config::from(Preset::Paper));
    assert_eq!(Options::default().transform().unwrap(), crate::Transform::default());
}

#[test]
fn options_are_flat_and_survive_a_round_trip() {
    let given = options(json!({
        "survival": "months, died", "covariates": ["age, years"], "classifier": "svm", "cells": 50, "where": "age>=50",
        "gate": ["CD3>1", "CD4>1"], "transform": "log1p", "header": "2", "seed": 7, "preset": "paper", "order": 1,
    }));
    assert_eq!(options(serde_json::to_value(&given).unwrap()), given);
    let config = given.config().unwrap();
    assert_eq!(config.survival, Some(["months".into(), "died".into()]));
    assert_eq!(config.covariates, ["age, years"]);
    assert_eq!((config.classifier, config.sampling), (Some(ClassifierKind::Svm), Some(Sampling::Blocks(50))));
    assert_eq!([config.filters.len(), config.preparation.gates.len()], [1, 2]);
    assert_eq!((config.transform.seed, config.transform.scattering.order), (7, 1));
    assert_eq!(options(json!({"cells": "all"})).samples.cells, Some(CellCount::All));
    assert_eq!(options(json!({"outcome": "number"})).config().unwrap().outcome, Some(OutcomeKind::Number));
    assert!(serde_json::from_value::<Options>(json!({"knn": 3, "nkk": 3})).is_err());
}

#[test]
fn a_refusal_carries_its_option() {
    for (fields, option) in [
        (json!({"epsilon": 1.0}), "epsilon"),
        (json!({"method": "mesh", "knn": 3}), "knn"),
        (json!({"layer": "counts", "obsm": "X_pca"}), "layer"),
        (json!({"cells": 50, "condense": 50}), "cells"),
        (json!({"label": "a", "survival": "b,c"}), "label"),
        (json!({"survival": "months"}), "survival"),
        (json!({"markers": " , "}), "markers"),
        (json!({"panel": "no-such-panel.csv"}), "panel"),
        (json!({"signals": "values.csv"}), "signals"),
        (json!({"nonlinearity": "tanh"}), "nonlinearity"),
        (json!({"folds": 1}), "folds"),
    ] {
        let error = options(fields).config().unwrap_err();
        assert_eq!(error.option(), Some(option), "{error}");
        assert!(error.to_string().contains(&format!("`{option}`")), "{error}");
    }
    assert_eq!(options(json!({"label": "a"})).transform().unwrap_err().option(), Some("label"));
    assert_eq!(options(json!({"knn": 3})).transform_on_graph().unwrap_err().option(), Some("knn"));
    for (fields, option) in [(json!({"segments": 4}), "segments"), (json!({"sheet": "labels.csv"}), "sheet")]
    {
        assert_eq!(options(fields).read(two_samples()).unwrap_err().option(), Some(option));
    }
}

fn two_samples() -> Input {
    let sample = |name: &str| Sample::new(name, ndarray::Array2::zeros((1, 1))).with("Visit", name);
    Input::List(vec![sample("pre"), sample("post")])
}

#[test]
fn a_list_is_filtered_as_a_sheet_is() {
    let (cohort, _) = options(json!({"where": "visit=post"})).read(two_samples()).unwrap();
    assert_eq!((cohort.samples()[0].name.as_str(), cohort.samples().len(), cohort.dropped()), ("post", 1, 1));
    assert_eq!(
        options(json!({"where": "visit=psot"})).read(two_samples()).unwrap_err().option(),
        Some("where")
    );
}

#[test]
fn each_front_end_spells_options_its_own_way() {
    for (text, command, python) in [
        ("use `cell_type`", "use --cell-type", "use `cell_type`"),
        (
            "`transform=none` or `cells=100`",
            "--transform none or --cells 100",
            "`preprocess=\"none\"` or `cells=100`",
        ),
        ("`gate=it's>1`", r"--gate 'it'\''s>1'", "`gates=\"it's>1\"`"),
        ("`positive=-1`", "--positive=-1", "`positive=-1`"),
        ("`square_root`", "--square-root", "`wavelets=\"square-root\"`"),
        ("`mscat fit`, a ` and `batch`", "`mscat fit`, a ` and --batch", "`mscat fit`, a ` and `batches`"),
    ] {
        assert_eq!([Spelling::Command.respell(text), Spelling::Python.respell(text)], [command, python]);
    }
    let given = options(json!({"gate": ["a>1", "b>2"], "covariates": ["age", "sex"], "square_root": true}));
    assert_eq!(
        Spelling::Command.call("fit", &["s.csv".into()], &given),
        "mscat fit s.csv --covariates age,sex --gate 'a>1' --gate 'b>2' --square-root"
    );
    assert_eq!(
        Spelling::Python.call("fit", &["adata".into()], &given),
        r#"mscat.fit(adata, covariates=["age","sex"], gates=["a>1","b>2"], wavelets="square-root")"#
    );
}

#[test]
fn a_bank_without_a_quality_factor_gets_one_wavelet_per_octave() {
    for (quality, order, expected) in [
        (None, None, &[8, 1][..]),
        (Some(vec![6]), None, &[6, 1]),
        (Some(vec![6]), Some(1), &[6]),
        (None, Some(3), &[8, 1, 1]),
    ] {
        let transform = MediaOptions { quality, order, ..MediaOptions::default() }.series(None).unwrap();
        assert!(matches!(transform.domain, Domain::Series(settings) if settings.quality == expected));
    }
    assert!(MediaOptions { order: Some(usize::MAX), ..MediaOptions::default() }.series(None).is_err());
}
