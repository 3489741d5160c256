//! The crate as its users see it. Every input is simulated unless a test says otherwise.

mod awkward_inputs;
mod features;
mod gradients;
mod kymatio;
mod properties;
mod reference;
mod shapes;

use ndarray::{ArrayBase, ArrayD, Data, Dimension};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Uniform noise between -1 and 1.
fn noise(shape: &[usize], seed: u64) -> ArrayD<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    ArrayD::from_shape_simple_fn(shape, || rng.gen_range(-1.0..1.0))
}

fn energy<S: Data<Elem = f64>, D: Dimension>(values: &ArrayBase<S, D>) -> f64 {
    values.iter().map(|value| value * value).sum()
}

/// The distance between two arrays, as a share of the first one's norm.
fn distance<D: Dimension>(a: &ndarray::Array<f64, D>, b: &ndarray::Array<f64, D>) -> f64 {
    assert_eq!(a.shape(), b.shape());
    (energy(&(a - b)) / energy(a)).sqrt()
}

/// The largest difference, as a share of the largest expected value. Not a number if any value is not.
fn worst_error<'a>(found: impl IntoIterator<Item = f64>, expected: impl IntoIterator<Item = &'a f64>) -> f64 {
    let (found, expected): (Vec<_>, Vec<_>) = (found.into_iter().collect(), expected.into_iter().collect());
    assert_eq!(found.len(), expected.len());
    let error = found.iter().zip(&expected).map(|(a, &b)| (a - b).abs()).max_by(f64::total_cmp).unwrap();
    error / expected.iter().fold(0.0, |peak, value| value.abs().max(peak))
}
