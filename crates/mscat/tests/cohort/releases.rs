//! What earlier releases saved and computed. `fixtures/releases/record.py` recorded it, and it is never rewritten.

use std::path::PathBuf;

use mscat::cohort::{Cohort, Config, Model, Preset, Sample, Study};
use mscat::formats::{Sheet, read_bytes, read_table};
use mscat::progress::UNWATCHED;

use crate::{assert_refused, fixture};

const KINDS: [&str; 10] =
    ["cells", "condensed", "paper", "tissue", "flow", "genes", "shapes", "shared", "recordings", "images"];

fn recorded(version: &str, kind: &str, what: &str) -> PathBuf {
    fixture(&format!("releases/{version}/{kind}.{what}"))
}

fn samples(kind: &str) -> PathBuf {
    match kind {
        "genes" => fixture("simulated_counts.h5ad"),
        "condensed" | "paper" => fixture("releases/inputs/cells"),
        _ => fixture("releases/inputs").join(kind),
    }
}

fn assert_predicts_as_recorded(model: &Model, version: &str, kind: &str) {
    let cohort = model.read_cohort(samples(kind), true).unwrap();
    let then = Sheet::read(recorded(version, kind, "predictions.csv")).unwrap();
    let (classes, chances) = (then.column("prediction").unwrap(), then.column("p_case").unwrap());
    let predictions = model.predict_all(cohort.samples(), UNWATCHED).unwrap();
    assert_eq!(predictions.len(), classes.len());
    for ((now, class), chance) in predictions.iter().zip(classes).zip(chances) {
        assert_eq!(now.class.as_deref().unwrap_or_default(), class, "{version} {kind}: {now:?}");
        // Another processor rounds otherwise, within the accuracy contract.
        assert!(
            (now.probabilities[0] - chance.parse::<f64>().unwrap()).abs() < 1e-3,
            "{version} {kind}: {now:?}"
        );
    }
}

#[test]
fn every_kind_of_saved_model_predicts_as_it_did_and_can_be_saved_again() {
    let again = tempfile::NamedTempFile::new().unwrap();
    for (version, kinds) in [("v1", &KINDS[..]), ("v2", &KINDS), ("v2_soft_tails", &["cells", "genes"])] {
        for kind in kinds {
            let model = Model::load(recorded(version, kind, "model.json.gz")).unwrap();
            assert_predicts_as_recorded(&model, version, kind);
            model.save(&again).unwrap();
            assert_eq!(Model::load(&again).unwrap(), model);
        }
    }
}

/// Positions are no longer markers, and cofactors follow the data, so tissue and flow are not among these.
#[test]
fn features_and_scores_are_those_of_the_first_release() {
    for kind in KINDS.into_iter().filter(|kind| !["tissue", "flow"].contains(kind)) {
        let mut config = Model::load(recorded("v1", kind, "model.json.gz")).unwrap().config().clone();
        config.cloud = config.cloud.map(|path| fixture("releases").join(path));
        let study =
            Study::new(&Cohort::read(samples(kind), &config).unwrap(), &Config { permutations: 9, ..config })
                .unwrap();
        let then = read_table(recorded("v1", kind, "features.csv.gz")).unwrap();
        assert_eq!(study.featuriser().names(), then.columns, "{kind}");
        for (now, then) in study.features().unwrap().iter().zip(then.values.outer_iter()) {
            let is_same = |(now, then): (&f64, &f64)| (now - then).abs() <= 1e-3 * then.abs() + 1e-7;
            assert!(now.moments.iter().zip(&then).all(is_same), "{kind}");
        }

        let findings = study.evaluate().unwrap();
        let scores: serde_json::Value =
            serde_json::from_slice(&read_bytes(recorded("v1", kind, "results.json")).unwrap()).unwrap();
        for (name, auc) in scores.as_object().unwrap() {
            // Trees are now linfa's, which breaks ties otherwise.
            let is_tree =
                name == "paper" || (findings.config.preset == Preset::Paper && name == "cluster_proportions");
            let now = findings.row(name).map(|row| row.auc.unwrap());
            assert!(
                is_tree || now.is_some_and(|now| (now - auc.as_f64().unwrap()).abs() < 1e-9),
                "{kind} {name}: {now:?}"
            );
        }
    }
}

#[test]
fn a_model_that_was_damaged_or_is_from_a_later_release_is_refused() {
    let path = fixture("simulated_model_v1.json");
    let prediction =
        Model::load(&path).unwrap().predict(&Sample::new("cells", fixture("simulated_cells.csv")));
    let then =
        Sheet::read(fixture("simulated_prediction.csv")).unwrap().column("p_case").unwrap()[0].parse::<f64>();
    assert!((prediction.unwrap().probabilities[0] - then.unwrap()).abs() < 1e-3);

    let text = std::fs::read_to_string(path).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let document: serde_json::Value = serde_json::from_str(&text).unwrap();
    std::fs::write(&file, format!("{document:#}")).unwrap();
    assert!(Model::load(&file).is_ok(), "spacing and the order of keys do not count");
    let changes = [
        (text.replace("\"version\":1", "\"version\":3"), "version 3"),
        (text[..text.len() / 2].to_owned(), "EOF while parsing"),
        (text.replace("\"slope\"", "\"slop\""), "damaged"),
        (text.replace("\"blocks\":40", "\"blocks\":41"), "damaged"),
        (text.replace("\"checksum\"", "\"sum\""), "damaged"),
    ];
    for (changed, phrase) in changes {
        std::fs::write(&file, changed).unwrap();
        assert_refused(Model::load(&file), &[phrase]);
    }
}
