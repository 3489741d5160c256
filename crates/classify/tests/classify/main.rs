//! The crate as its callers use it.

mod folds;
mod interop;
mod models;
mod peer;
mod preprocessing;
mod repeatability;
mod statistics;
mod svm;
mod tree;

use mscat_classify::{Components, Design, Learner, Model, SvmGrid};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn noise(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || generator.sample(StandardNormal))
}

/// Classes in rotation, each shifted by `gap` along its own share of the columns.
fn blobs(rows: usize, columns: usize, classes: usize, gap: f64, seed: u64) -> (Array2<f64>, Design) {
    let shifts = Array2::from_shape_fn((rows, columns), |(i, j)| f64::from(i % classes == j % classes) * gap);
    (noise(rows, columns, seed) + shifts, Design::new((0..rows).map(|row| row % classes), 0..rows).unwrap())
}

fn learner(model: Model) -> Learner {
    Learner { model, ..Learner::default() }
}

fn every_learner() -> [Learner; 4] {
    [
        Learner::default(),
        Learner { pca: Some(Components { count: 4, whiten: true }), ..Learner::default() },
        Learner { pca: Some(Components { count: 4, whiten: false }), ..learner(Model::Tree { depth: None }) },
        learner(Model::Svm(SvmGrid::default())),
    ]
}

fn largest_gap(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    assert_eq!(a.dim(), b.dim());
    (a - b).iter().map(|gap| gap.abs()).max_by(f64::total_cmp).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: mscat_classify::Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}
