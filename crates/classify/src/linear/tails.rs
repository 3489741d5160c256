//! Draws in the far values of each column.
//!
//! Outer quantiles and rare populations have heavy tails, so one odd sample would otherwise outvote every other column
//! and view. A cut would do nearly as well, but could not rank the samples of a batch that lies wholly beyond it.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::linalg::{map_tiles, vectorised};
use crate::scaling::all_rows;
use crate::{Result, Scaler, Scaling};

/// Beyond about this many standard deviations, a value grows only as its square root.
const KNEE: f64 = 2.0;
/// Keeps a square finite.
const FARTHEST: f64 = 1e100;

/// Each column's centre and deviation in training.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tails(Scaler);

impl Tails {
    pub fn fit(table: ArrayView2<f64>, rows: &[usize]) -> Result<Self> {
        Scaler::fit_rows(table, rows, &Scaling::Standard).map(Self)
    }

    /// As [`Self::soften`], for rows that a user gives, which are checked first.
    pub fn soften_new(&self, table: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.0.check(table).map(|()| self.soften(table))
    }

    /// Takes each standardised value z to z / (1 + z²/4)^¼.
    pub fn soften(&self, table: ArrayView2<f64>) -> Array2<f64> {
        map_tiles(table, table.ncols(), |tile| {
            let mut tile = self.0.rows(tile, &all_rows(tile));
            let values = tile.as_slice_mut().expect("standard layout");
            vectorised(
                #[inline(always)]
                || {
                    for value in values {
                        let z = value.clamp(-FARTHEST, FARTHEST);
                        *value = z / (1.0 + z * z / (KNEE * KNEE)).sqrt().sqrt();
                    }
                },
            );
            tile
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn far_values_are_drawn_in_and_keep_their_order() {
        let tails = Tails::fit(array![[4.0], [6.0], [1e9]].view(), &[0, 1]).unwrap();
        let softened = tails.soften(array![[5.0], [5.001], [7.0], [3.0], [805.0], [1e300]].view());
        let expected = [0.0, 0.001, 2.0 / 2_f64.powf(0.25), -2.0 / 2_f64.powf(0.25), 40.0];
        softened.iter().zip(expected).for_each(|(own, expected)| assert!((own - expected).abs() < 1e-4));
        assert!(softened[(5, 0)].is_finite() && softened[(5, 0)] > softened[(4, 0)]);
    }
}
