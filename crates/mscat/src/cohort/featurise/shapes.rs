//! What keeps a shape's orientation, position and tessellation out of its row.

use ndarray::{Array2, ArrayView2, Axis, aview1};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::Transform;

/// The rows in a random order that depends only on their values or, for a shape, only on their distances from the
/// centroid, which a rigid motion keeps.
pub fn shuffled(values: &Array2<f64>, names: &[String], transform: &Transform) -> Vec<usize> {
    let Some(centroid) = values.mean_axis(Axis(0)).filter(|_| transform.signals.describes_shape()) else {
        return mscat_cells::shuffled(values, names, transform.seed);
    };
    let distances = (values - &centroid).pow2().sum_axis(Axis(1));
    let mut order: Vec<usize> = (0..values.nrows()).collect();
    order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(transform.seed));
    order
}

/// Each signal's mean, and then each one's standard deviation, over the surface and not over its vertices.
pub fn summary_by_area(signals: ArrayView2<f64>, masses: &[f64]) -> Vec<f64> {
    let shares = &aview1(masses) / masses.iter().sum::<f64>();
    let mean = |values: ndarray::ArrayView1<f64>| {
        values.iter().zip(&shares).map(|(value, share)| value * share).sum::<f64>()
    };
    // Measured from its first value, a constant signal has no rounding for standardising to blow up.
    let centred = &signals - &signals.row(0);
    let offsets: Vec<f64> = centred.columns().into_iter().map(mean).collect();
    let spreads = centred
        .columns()
        .into_iter()
        .zip(&offsets)
        .map(|(values, offset)| mean((&values - *offset).pow2().view()).sqrt());
    offsets.iter().zip(signals.row(0)).map(|(offset, first)| first + offset).chain(spreads).collect()
}
