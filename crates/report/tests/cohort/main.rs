//! The sentences, pages and files of small simulated studies.

mod files;
mod notes;
mod pages;
mod verdicts;

use mscat::cohort::{Cohort, Config, Findings, Points, Sample, Study};
use ndarray::{Array2, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const MARKERS: [&str; 3] = ["CD4", "CD8", "CD20"];
const CELLS: usize = 100;

fn noise(cells: usize, seed: usize) -> Array2<f64> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed as u64);
    Array2::from_shape_simple_fn((cells, MARKERS.len()), || generator.sample(StandardNormal))
}

/// Noise, of which the first `count` cells are far higher in CD20.
fn spiked(count: usize, seed: usize) -> Array2<f64> {
    let mut cells = noise(CELLS, seed);
    cells.slice_mut(s![..count, 2]).mapv_inplace(|value| value + 8.0);
    cells
}

fn sample(index: usize, cells: Array2<f64>) -> Sample {
    Sample::new(format!("s{index}"), Points::named(MARKERS, cells)).with("data", "simulated")
}

/// Controls and cases in turn. A control has 2 cells of the population, and a case `in_cases`.
fn two_classes(count: usize, in_cases: usize) -> Vec<Sample> {
    let member = |index: usize| {
        sample(index, spiked([2, in_cases][index % 2], index)).with("label", ["control", "case"][index % 2])
    };
    (0..count).map(member).collect()
}

/// Samples with no outcome yet, in which the population grows with the index.
fn graded(count: usize) -> Vec<Sample> {
    (0..count).map(|index| sample(index, spiked(2 + 2 * index, index))).collect()
}

fn with<T: ToString>(samples: Vec<Sample>, column: &str, value: impl Fn(usize) -> T) -> Vec<Sample> {
    samples
        .into_iter()
        .enumerate()
        .map(|(index, sample)| sample.with(column, value(index).to_string()))
        .collect()
}

/// More of the population brings the event sooner, and every fourth time is censored.
fn survival() -> (Vec<Sample>, Config) {
    let samples =
        with(with(graded(24), "months", |index| 60 - 2 * index), "died", |index| u8::from(index % 4 > 0));
    (samples, Config { survival: Some(["months".into(), "died".into()]), ..quick() })
}

fn quick() -> Config {
    Config { repeats: 2, permutations: 99, ..Config::default() }
}

fn study(samples: Vec<Sample>, config: &Config) -> Study<'static> {
    Study::new(&Cohort::new(samples).unwrap(), config).unwrap()
}

fn evaluate(samples: Vec<Sample>, config: &Config) -> Findings {
    study(samples, config).evaluate().unwrap()
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{phrase:?} is not in: {text}"));
}

#[track_caller]
fn assert_omits(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(!text.contains(phrase), "{phrase:?} is in: {text}"));
}
