//! Cohorts through the library, on simulated samples unless a test says otherwise.

mod channels;
mod confounders;
mod honesty;
mod inputs;
mod leaks;
mod models;
mod outcomes;
mod patients;
mod populations;
mod real;
mod releases;
mod shapes;
mod sheets;
mod tissue;

use std::path::{Path, PathBuf};

use mscat::cohort::{Cohort, Config, Error, Findings, Points, Sample, Study};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn noise(cells: usize, markers: usize, seed: u64) -> Array2<f64> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((cells, markers), || generator.sample(StandardNormal))
}

fn sample(index: usize, class: usize, cells: Array2<f64>) -> Sample {
    let markers = (0..cells.ncols()).map(|marker| format!("CD{marker}"));
    Sample::new(format!("s{index}"), Points::named(markers, cells)).with("label", ["a", "b", "c"][class])
}

/// Samples of two alternating classes, whose markers are shifted by the class.
fn shifted(count: usize) -> Vec<Sample> {
    (0..count)
        .map(|index| sample(index, index % 2, noise(60, 3, index as u64) + (index % 2) as f64))
        .collect()
}

fn quick() -> Config {
    Config { repeats: 2, permutations: 99, ..Config::default() }
}

/// One draw from the standard normal distribution.
fn normal(seed: usize) -> f64 {
    noise(1, 1, 1_000_000 + seed as u64)[(0, 0)]
}

fn evaluated(samples: Vec<Sample>, config: &Config) -> Findings {
    study(samples, config).unwrap().evaluate_beside(&[]).unwrap()
}

fn study(samples: Vec<Sample>, config: &Config) -> Result<Study<'static>, Error> {
    Study::new(&Cohort::new(samples)?, config)
}

fn auc(findings: &Findings, method: &str) -> f64 {
    findings.row(method).unwrap().auc.unwrap()
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl std::fmt::Display>, phrases: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}
