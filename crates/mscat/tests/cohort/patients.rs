//! Patients are the unit: their samples count once, their tubes are joined, and paired samples are compared.

use mscat::cohort::{Config, Note, Points, Sample};
use mscat::progress::UNWATCHED;

use crate::{assert_refused, auc, evaluated, noise, normal, quick, sample, study};

#[test]
fn the_samples_of_one_patient_count_once_and_get_one_prediction() {
    let replicate = |index: usize| {
        let patient = index / 3;
        sample(index, patient % 2, noise(40, 2, index as u64) + (patient % 2) as f64)
            .with("patient", format!("p{patient}"))
    };
    let study = study((0..36).map(replicate).collect(), &quick()).unwrap();
    let findings = study.evaluate_beside(&[]).unwrap();
    assert_eq!(
        (findings.samples.len(), &*findings.samples[1].name, findings.samples[1].points),
        (12, "p1", 120)
    );
    assert!(findings.notes.contains(&Note::Pooled { samples: 36, groups: 12 }));
    let predictions =
        study.fit().unwrap().predict_all(&(36..42).map(replicate).collect::<Vec<_>>(), UNWATCHED).unwrap();
    for (patient, class) in predictions.chunks(3).zip(["a", "b"]) {
        assert!(
            patient
                .iter()
                .all(|own| own.class.as_deref() == Some(class)
                    && own.probabilities == patient[0].probabilities)
        );
    }
}

#[test]
fn a_large_cohort_gets_fewer_repeats_unless_told_otherwise() {
    let repeats = |lowers_repeats: bool| {
        let samples = (0..340).map(|index| sample(index, index % 2, noise(10, 1, index as u64))).collect();
        evaluated(samples, &Config { repeats: 4, lowers_repeats, permutations: 1, ..quick() })
            .protocol
            .repeats
    };
    assert_eq!([true, false].map(repeats), [3, 4]);
}

#[test]
fn a_small_change_within_patients_shows_though_they_differ_far_more() {
    let visit = |index: usize| {
        let shift = 5.0 * normal(index / 2) + 0.5 * (index % 2) as f64;
        sample(index, index % 2, noise(200, 2, index as u64) + shift)
            .with("patient", format!("p{}", index / 2))
    };
    let findings = evaluated((0..24).map(visit).collect(), &quick());
    assert!(
        findings.protocol.is_paired && findings.is_predictive() && auc(&findings, "combined") > 0.95,
        "{:?}",
        findings.rows
    );
}

#[test]
fn tubes_with_different_panels_are_joined() {
    // Only the second tube shows the difference, in a marker that the first lacks.
    let tube = |index: usize| {
        let (patient, tube) = (index / 2, index % 2);
        let mut cells = noise(60, 3, index as u64);
        cells.column_mut(2).mapv_inplace(|value| value + (tube * (patient % 2)) as f64);
        let markers = [["CD45", "CD3", "CD4"], ["CD45", "CD19", "CD20"]][tube];
        Sample::new(format!("s{index}"), Points::named(markers, cells))
            .with("label", ["a", "b"][patient % 2])
            .with("patient", format!("p{patient}"))
    };
    let study = study((0..33).map(tube).collect(), &quick()).unwrap();
    assert!(study.notes().contains(&Note::TubeMissing { groups: vec!["p16".into()] }));
    let findings = study.evaluate().unwrap();
    assert!(findings.samples.len() == 16 && findings.markers.len() == 6 && auc(&findings, "combined") > 0.95);
    assert_refused(study.features(), &["2 tubes", "`where`"]);

    let model = study.fit().unwrap();
    let predictions = model.predict_all(&[43, 40, 42, 41].map(tube), UNWATCHED).unwrap();
    assert_eq!(
        predictions.iter().map(|own| own.class.as_deref().unwrap()).collect::<Vec<_>>(),
        ["b", "a", "b", "a"]
    );
    assert_refused(model.predict(&tube(40)), &["s40", "CD19", "missing"]);
}
