use mscat_atlas::classify::{Covariates, Design, Target};
use ndarray::Array2;
use rayon::prelude::*;

use crate::{Cohort, alternating};

/// The share of 200 cohorts that report a population. At a true 5%, over 9% has a chance under one in a hundred.
fn false_alarms(design: &Design, sample: impl Fn(usize) -> (usize, [f64; 2]) + Sync) -> f64 {
    let reports = |&seed: &u64| {
        let cohort = Cohort::simulate(seed, (0..design.rows()).map(&sample));
        !cohort.discover(&cohort.atlas(60), design).associations.is_empty()
    };
    (0..200).into_par_iter().filter(reports).count() as f64 / 200.0
}

#[test]
fn null_cohorts_seldom_report_a_population() {
    let share = false_alarms(&alternating(16), |_| (300, [0.01, 0.0]));
    assert!((0.01..=0.09).contains(&share), "{share}");
}

#[test]
fn cell_counts_that_follow_the_label_make_no_population() {
    let share = false_alarms(&alternating(16), |sample| ([60, 2000][sample % 2] + 5 * sample, [0.01, 0.0]));
    assert!(share <= 0.09, "{share}");
}

#[test]
fn a_population_that_a_covariate_explains_is_not_reported() {
    let is_old = |sample: usize| sample >= 12;
    let labels = (0..24).map(|sample| is_old(sample) != (sample % 12 == 0 || sample % 12 == 1));
    let design = Design::of(Target::classes(labels), 0..24).unwrap();
    let ages = Array2::from_shape_fn((24, 1), |(sample, _)| f64::from(is_old(sample)));
    let adjusted =
        design.clone().with_covariates(Covariates { names: vec!["old".into()], values: ages }).unwrap();
    let sample = |sample: usize| (200, [if is_old(sample) { 0.1 } else { 0.01 }, 0.0]);
    let shares = [&design, &adjusted].map(|design| false_alarms(design, sample));
    assert!(shares[0] > 0.3 && shares[1] <= 0.09, "{shares:?}");
}
