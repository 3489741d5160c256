//! The coordinates in which an atlas measures distances.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};
use serde::{Deserialize, Serialize};

use crate::grid::Grid;

/// Standardised values are cut off here, which bounds every distance.
pub(crate) const FARTHEST: f64 = 50.0;

/// Centres each column and brings it to unit variance, or brings all to unit mean variance by one factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    means: Array1<f64>,
    factors: Array1<f64>,
}

impl Scale {
    /// `samples` must hold at least one cell between them.
    pub fn fit(samples: &[ArrayView2<f64>], is_shared: bool) -> Self {
        let cells = || samples.iter().flat_map(ArrayView2::rows);
        let count = samples.iter().map(ArrayView2::nrows).sum::<usize>() as f64;
        // Sums are taken about one cell, so that a constant column has a variance of exactly zero.
        let origin = cells().next().expect("there is a cell");
        let mut sums = Array1::<f64>::zeros(origin.len());
        let mut squares = sums.clone();
        for cell in cells() {
            Zip::from(&mut sums).and(&mut squares).and(cell).and(origin).for_each(
                |sum, square, value, origin| {
                    *sum += value - origin;
                    *square += (value - origin).powi(2);
                },
            );
        }
        let offsets = sums / count;
        let mut variances = squares / count - offsets.pow2();
        if is_shared {
            variances.fill(variances.sum() / variances.len() as f64);
        }
        let factors =
            variances.mapv(|variance| if variance.is_normal() { variance.abs().sqrt().recip() } else { 0.0 });
        Self { means: offsets + origin, factors }
    }

    /// Whether it is fit for cells with this many columns.
    pub fn serves(&self, columns: usize) -> bool {
        [&self.means, &self.factors]
            .iter()
            .all(|part| part.len() == columns && part.iter().all(|x| x.is_finite()))
    }

    /// Some cells, standardised and rounded for a search.
    pub fn grid(&self, cells: ArrayView2<f64>) -> Grid {
        Grid::standardising(cells, &self.means.to_vec(), &self.factors.to_vec())
    }

    /// The cells of all these arrays, stacked and standardised.
    pub fn apply(&self, samples: &[ArrayView2<f64>]) -> Array2<f32> {
        let mut scaled = Array2::zeros((samples.iter().map(ArrayView2::nrows).sum(), self.means.len()));
        let mut rest = scaled.view_mut();
        for sample in samples {
            let (own, later) = rest.split_at(Axis(0), sample.nrows());
            Zip::from(own).and(sample).and_broadcast(&self.means).and_broadcast(&self.factors).for_each(
                |scaled, value, mean, factor| {
                    *scaled = ((value - mean) * factor).clamp(-FARTHEST, FARTHEST) as f32
                },
            );
            rest = later;
        }
        scaled
    }
}
