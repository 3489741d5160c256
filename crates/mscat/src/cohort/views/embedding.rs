//! The mean of a Gaussian kernel over a sample's cells, by random Fourier features (Rahimi and Recht, 2007).

use std::collections::BTreeMap;

use mscat_classify::{Learner, Scaling};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::view::{Describer, Role, Rows, SampleRow, Training, View};
use crate::cohort::error::Result;
use crate::quantile::quantile;

const FREQUENCIES: usize = 256;
const TILE: usize = 256;

pub const KERNEL_MEAN_EMBEDDING: View = View {
    name: "kernel_mean_embedding",
    role: Role::Baseline,
    reads: "the mean of 512 random Fourier features of a Gaussian kernel",
    applies: |context| context.featuriser.has_own_points(),
    rows: Rows::Learnt(learn),
    learner: |_| Learner { scaling: Scaling::Centre, ..Learner::default() },
};

fn learn(training: &Training<'_>) -> Result<Describer> {
    let bandwidths: Vec<i32> =
        training.sets.par_iter().map(|set| bandwidth(training.cells(set).view())).collect();
    let origin = || training.pools[0].row(0).to_owned();
    let mut embeddings = BTreeMap::new();
    for &width in &bandwidths {
        embeddings.entry(width).or_insert_with(|| MeanEmbedding::new(origin(), width, training.seed));
    }
    Ok(Box::new(move |_, cells| {
        let mean = |(&width, embedding): (&i32, &MeanEmbedding)| {
            (width, embedding.of(cells.scattered().view()).into())
        };
        let means: BTreeMap<i32, SampleRow> = embeddings.par_iter().map(mean).collect();
        Ok(bandwidths.iter().map(|width| means[width].clone()).collect())
    }))
}

/// The median distance between cells, as a count of half octaves.
///
/// Rounding loses nothing of a rule of thumb, and lets most folds share one embedding.
fn bandwidth(cells: ArrayView2<f64>) -> i32 {
    let count = cells.nrows();
    let squared = |row: usize| (&cells.row(row) - &cells.row((row * 7919 + count / 2) % count)).pow2().sum();
    quantile((0..count).map(squared), 0.5).max(1e-60).log2().round() as i32
}

/// The mean of a Gaussian kernel over a cloud, by random Fourier features.
struct MeanEmbedding {
    /// In turns for each unit of distance.
    frequencies: Array2<f32>,
    /// A shift turns each pair of features and changes no inner product, but it keeps the phases precise.
    origin: Array1<f64>,
    unit: f64,
}

impl MeanEmbedding {
    fn new(origin: Array1<f64>, bandwidth: i32, seed: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        let draw = || generator.sample::<f32, _>(StandardNormal) / std::f32::consts::TAU;
        let frequencies = Array2::from_shape_simple_fn((origin.len(), FREQUENCIES), draw);
        // Half the median distance resolves the populations within a cloud, and not only its outline.
        Self { frequencies, origin, unit: 0.5 * (f64::from(bandwidth) / 2.0).exp2() }
    }

    fn of(&self, cells: ArrayView2<f64>) -> Vec<f64> {
        let mut means = vec![0.0; 2 * FREQUENCIES];
        for tile in cells.axis_chunks_iter(Axis(0), TILE) {
            let phases = (&tile - &self.origin)
                .mapv(|x| (x / self.unit).clamp(-1e4, 1e4) as f32)
                .dot(&self.frequencies);
            let (mut sines, mut cosines) = ([0.0_f32; FREQUENCIES], [0.0_f32; FREQUENCIES]);
            for row in
                phases.as_standard_layout().as_slice().expect("standard layout").chunks_exact(FREQUENCIES)
            {
                for ((sine, cosine), &turns) in sines.iter_mut().zip(&mut cosines).zip(row) {
                    *sine += sine_of_turns(turns);
                    *cosine += sine_of_turns(turns + 0.25);
                }
            }
            let sums = sines.iter().chain(&cosines);
            means
                .iter_mut()
                .zip(sums)
                .for_each(|(mean, &sum)| *mean += f64::from(sum) / cells.nrows() as f64);
        }
        means
    }
}

/// sin(2πx) to about 1e-3, in a form that the compiler vectorises.
fn sine_of_turns(turns: f32) -> f32 {
    // Adding this leaves no bits for a fraction, which rounds to a whole number.
    const ROUNDER: f32 = 12_582_912.0;
    let fraction = turns - ((turns + ROUNDER) - ROUNDER);
    let parabola = 8.0 * fraction * (1.0 - 2.0 * fraction.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_products_of_embeddings_are_the_gaussian_kernel() {
        // A bandwidth of two half octaves gives a unit of 1.
        let embedding = MeanEmbedding::new(Array1::zeros(2), 2, 0);
        let at = |x: f64| Array1::from(embedding.of(ndarray::array![[x, 5.0]].view()));
        for distance in [0.0_f64, 0.5, 1.0, 3.0] {
            let kernel = at(-7.0).dot(&at(distance - 7.0)) / FREQUENCIES as f64;
            assert!((kernel - (-distance * distance / 2.0).exp()).abs() < 0.1, "{distance}: {kernel}");
        }
    }
}
