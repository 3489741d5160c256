//! True differences are found, and no others.

use std::ops::ControlFlow;

use mscat::cohort::{Cohort, Config, Error, Note, Progress, Sample, Sampling, Stage, Study};
use mscat_datasets::Simulation;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{auc, noise, quick, sample, shifted, study};

/// The mean AUC of the default model over many cohorts, and the share of them that were called predictive.
pub fn over_cohorts(config: &Config, cohort: impl Fn(u64) -> Vec<Sample>) -> (f64, f64) {
    const COHORTS: u64 = 30;
    let findings = |seed| study(cohort(seed), config).unwrap().evaluate_beside(&[]).unwrap();
    let all: Vec<_> = (0..COHORTS).map(findings).collect();
    let discoveries = all.iter().filter(|findings| findings.is_predictive()).count();
    (
        all.iter().map(|findings| auc(findings, "combined")).sum::<f64>() / COHORTS as f64,
        discoveries as f64 / COHORTS as f64,
    )
}

#[track_caller]
pub fn assert_chance((auc, discoveries): (f64, f64)) {
    assert!((auc - 0.5).abs() < 0.08 && discoveries <= 0.2, "AUC {auc}, discoveries {discoveries}");
}

fn shuffled_classes(count: usize, seed: u64) -> Vec<usize> {
    let mut classes: Vec<usize> = (0..count).map(|index| index % 2).collect();
    classes.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    classes
}

#[test]
fn shape_alone_is_found_where_summaries_are_blind() {
    let samples = Simulation::shapes(30, 300, 0)
        .samples()
        .enumerate()
        .map(|(index, simulated)| sample(index, usize::from(simulated.label == "ring"), simulated.cells))
        .collect();
    let findings = study(samples, &quick()).unwrap().evaluate_beside(&[]).unwrap();
    let [combined, scattering, summary] =
        ["combined", "scattering", "marker_summary"].map(|row| auc(&findings, row));
    assert!(combined >= 0.95 && scattering >= 0.95 && (summary - 0.5).abs() < 0.2, "{:?}", findings.rows);
    assert!(findings.gain_over_summary.unwrap().estimate.low > 0.0);
}

#[test]
fn shuffled_labels_give_chance() {
    assert_chance(over_cohorts(&quick(), |seed| {
        let relabel = |(sample, class): (Sample, usize)| sample.with("label", ["a", "b"][class]);
        shifted(24).into_iter().zip(shuffled_classes(24, seed)).map(relabel).collect()
    }));
}

#[test]
fn cell_count_leaks_into_whole_samples_but_not_into_blocks() {
    let cohort = |seed: u64| {
        (0..20)
            .map(|index| sample(index, index % 2, noise([40, 120][index % 2], 3, 100 * seed + index as u64)))
            .collect()
    };
    assert_chance(over_cohorts(&quick(), cohort));
    let whole =
        study(cohort(0), &Config { sampling: Some(Sampling::Whole), ..quick() }).unwrap().evaluate().unwrap();
    assert!(auc(&whole, "scattering") > 0.8 && auc(&whole, "cell_count") == 1.0, "{:?}", whole.rows);
    assert!(whole.failed_controls().any(|(_, row)| row.name == "cell_count"));
}

#[test]
fn a_patients_near_copies_teach_nothing_about_them() {
    let cohort = |seed: u64| {
        let classes = shuffled_classes(16, seed);
        let copy = |index: usize| {
            let cells =
                noise(40, 3, 100 * seed + index as u64 / 3) + noise(40, 3, 9999 + index as u64) * 0.01;
            sample(index, classes[index / 3], cells).with("Donor ID", format!("d{}", index / 3))
        };
        (0..48).map(copy).collect()
    };
    assert_chance(over_cohorts(&quick(), cohort));
    let ungrouped = study(cohort(0), &Config { group: Some("none".into()), ..quick() }).unwrap();
    assert!(auc(&ungrouped.evaluate_beside(&[]).unwrap(), "scattering") > 0.85);
}

#[test]
fn one_tiny_sample_is_named_and_shrinks_no_block() {
    let mut samples = shifted(10);
    samples[4] = sample(4, 0, noise(20, 3, 4));
    let study = study(samples, &quick()).unwrap();
    assert_eq!(study.featuriser().points().unwrap().domain, mscat::cohort::Domain::Blocks(60));
    assert_eq!(study.features().unwrap().len(), 9);
    assert!(study.notes().contains(&Note::TooFewPoints {
        fewest: 60,
        samples: vec![("s4".into(), 20)],
        by_class: vec![("a".into(), 1), ("b".into(), 0)]
    }));
}

#[test]
fn the_explanation_points_at_the_marker_that_differs() {
    let member = |index: usize| {
        let mut cells = noise(100, 4, index as u64);
        cells.slice_mut(ndarray::s![..[0, 25][index % 2], 2]).mapv_inplace(|value| value + 5.0);
        sample(index, index % 2, cells)
    };
    let study = study((0..16).map(member).collect(), &quick()).unwrap();
    let explanation = study.explain(&study.evaluate().unwrap()).unwrap();
    let importance = explanation.importance.unwrap();
    assert!(importance.shares.row(2).sum() > 0.5, "{}", importance.shares);
}

#[test]
fn threads_change_no_byte_and_a_watcher_can_cancel() {
    let json = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let config = Config { sampling: Some(Sampling::Blocks(25)), ..quick() };
        pool.install(|| {
            let study = study(shifted(12), &config).unwrap();
            let findings = study.evaluate().unwrap();
            serde_json::to_string(&(
                findings.rows,
                findings.samples,
                findings.populations,
                study.fit().unwrap(),
            ))
            .unwrap()
        })
    };
    assert_eq!(json(1), json(3));

    let watcher = |progress: Progress| match progress.stage == Stage::Scattering && progress.done > 100 {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let study = Study::watched(&Cohort::new(shifted(12)).unwrap(), &quick(), &watcher).unwrap();
    assert!(matches!(study.evaluate(), Err(Error::Cancelled)));
}
