//! The crate as its callers use it.

mod association;
mod blending;
mod covariates;
mod folds;
mod interop;
mod models;
mod outcomes;
mod peer;
mod preprocessing;
mod repeatability;
mod statistics;
mod survival;
mod svm;
mod tree;

use mscat_classify::{
    Comparison, Components, Design, FeatureView, Learner, Model, Predictions, Predictor, Resampling,
    Splitting, SvmGrid, ValidationPlan, compare,
};
use mscat_progress::UNWATCHED;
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

/// Noise in which the first `telling` columns follow each row's signal.
fn following(signal: &[f64], columns: usize, telling: usize, seed: u64) -> Array2<f64> {
    let shifts = Array2::from_shape_fn((signal.len(), columns), |(i, j)| f64::from(j < telling) * signal[i]);
    noise(signal.len(), columns, seed) + shifts
}

fn normals(count: usize, seed: u64) -> Vec<f64> {
    noise(count, 1, !seed).into_iter().collect()
}

/// Each row's class, times `gap`.
fn steps(design: &Design, gap: f64) -> Vec<f64> {
    design.labels().iter().map(|&label| gap * label as f64).collect()
}

fn ridges(tables: impl IntoIterator<Item = Array2<f64>>) -> Vec<FeatureView<'static>> {
    tables.into_iter().map(|table| FeatureView::blended(Learner::default(), table)).collect()
}

const FEW_DRAWS: Resampling = Resampling { draws: 100, seed: 0 };

fn plan(permutations: usize) -> ValidationPlan {
    ValidationPlan { permutations, resampling: FEW_DRAWS, ..ValidationPlan::default() }
}

fn compared(design: &Design, views: &[FeatureView], permutations: usize) -> Comparison {
    compare(design, views, &plan(permutations), UNWATCHED).unwrap()
}

fn fitted(design: &Design, views: &[FeatureView]) -> Predictor {
    Predictor::fit(design, views, &Splitting::default(), UNWATCHED).unwrap()
}

fn predicted(predictor: &Predictor, views: &[FeatureView]) -> Predictions {
    predictor.predict(&Vec::from_iter(views.iter().map(|view| view.table.view())), None).unwrap()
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
