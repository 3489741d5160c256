//! Saved models and their predictions.

use mscat::cohort::{Caution, ClassifierKind, Cohort, Config, Model, Note, Points, Preset, Sample, Scale};
use mscat::progress::UNWATCHED;

use crate::{assert_refused, noise, normal, quick, sample, shifted, study};

#[test]
fn a_saved_model_predicts_as_it_did_in_memory() {
    let folder = tempfile::tempdir().unwrap();
    for (name, config) in [("model", quick()), ("model.gz", Config::from(Preset::Paper))] {
        let model = study(shifted(12), &config).unwrap().fit().unwrap();
        model.save(folder.path().join(name)).unwrap();
        let (opened, new) = (Model::load(folder.path().join(name)).unwrap(), &shifted(14)[13]);
        assert_eq!(opened.predict(new).unwrap(), model.predict(new).unwrap());
        assert_eq!(opened.predict(new).unwrap().class.as_deref(), Some("b"));
    }
}

#[test]
fn many_samples_are_predicted_as_each_is_alone() {
    let (model, samples) = (study(shifted(12), &quick()).unwrap().fit().unwrap(), shifted(150));
    let together = model.predict_all(&samples, UNWATCHED).unwrap();
    assert_eq!(together.len(), 150);
    for place in [0, 63, 64, 127, 128, 149] {
        let alone = model.predict(&samples[place]).unwrap();
        assert!((alone.probabilities[0] - together[place].probabilities[0]).abs() < 1e-4, "{place}");
        assert_eq!(alone.frequencies, together[place].frequencies);
    }
}

#[test]
fn small_or_strange_samples_get_no_verdict() {
    let model = study(shifted(12), &quick()).unwrap().fit().unwrap();
    let [small, wide] =
        [noise(30, 3, 0), noise(60, 3, 0) * 40.0].map(|cells| model.predict(&sample(0, 0, cells)).unwrap());
    assert_eq!((small.class, wide.class), (None, None));
    assert_eq!(small.cautions[0], Caution::SmallerThanBlock { points: 30, block: 60 });
    assert!(matches!(wide.cautions.last(), Some(Caution::OutOfRange { spreads, .. }) if spreads[0] == "CD0"));
    let lacking = Sample::new("new", Points::named(["CD0", "CD2"], noise(60, 2, 0)));
    assert_refused(model.predict(&lacking), &["new", "\"CD1\" is missing"]);
}

#[test]
fn probabilities_match_how_often_they_come_true() {
    // Patients vary as much as the classes do, so no model can be sure.
    let patient = |index: usize| {
        let shift = (index % 2) as f64 + noise(1, 1, 5000 + index as u64)[(0, 0)];
        sample(index, index % 2, noise(30, 2, index as u64) + shift)
    };
    let model = study((0..150).map(patient).collect(), &quick()).unwrap().fit().unwrap();
    let (mut claimed, mut right) = (0.0, 0.0);
    for index in 1000..1400 {
        let own = model.predict(&patient(index)).unwrap().probabilities[index % 2];
        claimed += own.max(1.0 - own) / 400.0;
        right += f64::from(own > 0.5) / 400.0;
    }
    assert!(right > 0.6 && (claimed - right).abs() < 0.08, "claimed {claimed}, right {right}");
}

#[test]
fn a_model_of_counts_gives_no_verdict_on_logarithms() {
    let counts = |index: usize| (noise(60, 3, index as u64) * 3.0 + 20.0).round();
    let mut config = quick();
    config.preparation.scale = Some(Scale::LogDepth);
    let samples = (0..12).map(|index| sample(index, index % 2, counts(index))).collect();
    let model = study(samples, &config).unwrap().fit().unwrap();
    assert!(model.predict(&sample(0, 0, counts(0))).unwrap().class.is_some());
    let prediction = model.predict(&sample(0, 0, counts(0).ln())).unwrap();
    assert!(prediction.class.is_none() && prediction.cautions.contains(&Caution::Fractions));
}

#[test]
fn a_rare_class_is_found_in_new_samples_as_often_as_the_evaluation_said() {
    let patient = |index: usize, class: usize| {
        sample(index, class, noise(30, 2, index as u64) + 1.5 * class as f64 + normal(index))
    };
    let study = study((0..165).map(|index| patient(index, usize::from(index % 11 == 0))).collect(), &quick())
        .unwrap();
    let claimed = study.evaluate_beside(&[]).unwrap().headline().sensitivity.unwrap();
    let new: Vec<Sample> = (1000..1200).map(|index| patient(index, 1)).collect();
    let predictions = study.fit().unwrap().predict_all(&new, UNWATCHED).unwrap();
    let found = predictions.iter().filter(|own| own.class.as_deref() == Some("b")).count() as f64 / 200.0;
    // Fifteen rare patients give a standard error of 0.11.
    assert!(found > 0.55 && (claimed - found).abs() < 0.22, "claimed {claimed}, found {found}");
}

#[test]
fn training_samples_are_marked_and_left_out_of_a_validation() {
    let model = study(shifted(12), &quick()).unwrap().fit().unwrap();
    let predictions = model.predict_all(&shifted(14), UNWATCHED).unwrap();
    assert!(predictions.iter().enumerate().all(|(index, own)| own.trained_on == (index < 12)));

    let findings = model.validate(&Cohort::new(shifted(32)).unwrap(), UNWATCHED).unwrap();
    assert_eq!((findings.samples.len(), findings.headline().auc), (20, Some(1.0)));
    assert!(
        findings.is_predictive()
            && matches!(&findings.notes[..], [Note::TrainedOn(names)] if names.len() == 12)
    );
    assert_refused(model.validate(&Cohort::new(shifted(12)).unwrap(), UNWATCHED), &["trained on every one"]);
    let other = Cohort::new([sample(50, 2, noise(60, 3, 50))]).unwrap();
    assert_refused(model.validate(&other, UNWATCHED), &["s50", "\"c\"", "the classes are a, b"]);
}

#[test]
fn a_model_holds_no_cell() {
    let mut saved = Vec::new();
    study(shifted(12), &quick()).unwrap().fit().unwrap().write(&mut saved).unwrap();
    let text = String::from_utf8(saved).unwrap();
    let numbers: Vec<f64> = text.split(['[', ']', ',', ':']).filter_map(|word| word.parse().ok()).collect();
    let cells = (0..12).flat_map(|index| {
        (noise(60, 3, index) + (index % 2) as f64).into_raw_vec_and_offset().0.as_chunks::<3>().0.to_vec()
    });
    let is_saved = |cell: [f64; 3]| {
        numbers.windows(3).any(|run| run.iter().zip(cell).all(|(a, b)| (a - b).abs() < 1e-3))
    };
    assert_eq!(cells.filter(|&cell| is_saved(cell)).count(), 0);
}

#[test]
fn every_classifier_is_saved_as_it_was_evaluated() {
    for classifier in [ClassifierKind::Tree, ClassifierKind::Svm] {
        let study = study(shifted(16), &Config { classifier: Some(classifier), permutations: 39, ..quick() })
            .unwrap();
        let findings = study.evaluate_beside(&[]).unwrap();
        assert_eq!((findings.methods[0].name, findings.methods[0].model), ("scattering", classifier));
        assert!(findings.is_predictive(), "{:?}", findings.rows);
        assert_eq!(study.fit().unwrap().predict(&shifted(20)[19]).unwrap().class.as_deref(), Some("b"));
    }
}
