//! A learned distance for the Gaussian kernel, from the average gradient outer product, as in the recursive feature
//! machine of Radhakrishnan, Beaglehole, Pandit and Belkin (2024).

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, Par};
use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::design::{check_samples, generator};
use crate::eigen::Eigenpairs;
use crate::error::{check_count, check_setting, check_table};
use crate::linalg::{cholesky, map_tiles, product};
use crate::{Design, Error, Result};

const ROUNDS: usize = 6;
/// The rows that one round fits, at a cost that grows as their cube.
const ROWS: usize = 5_000;
const MOST_COLUMNS: usize = 2_000;
/// The kernel's gamma, at a total variance of 1.
const GAMMA: f64 = 0.5;
const PENALTY: f64 = 0.1;

/// A linear map that stretches the directions in which the classes change, for an [`Svm`](crate::Svm) to work after.
///
/// A Gaussian kernel weighs all directions alike. Each round fits a kernel ridge model to some training rows, and
/// takes the root of the mean outer product of its gradients as the next metric. It suits thousands of rows and
/// up to a few hundred whitened columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    map: Array2<f64>,
}

impl Metric {
    /// Learns from these samples, one per row, which must all be training samples. They may have 2,000 columns.
    pub fn fit(features: ArrayView2<f64>, design: &Design, seed: u64) -> Result<Self> {
        design.require_classes("a learned metric")?;
        check_samples(features, design)?;
        check_setting(
            features.ncols() <= MOST_COLUMNS,
            "the number of columns",
            features.ncols(),
            "at most 2000",
        )?;
        let mut map = Array2::eye(features.ncols());
        let mut rows = Vec::from_iter(0..features.nrows());
        for round in 0..ROUNDS {
            let chosen = rows.partial_shuffle(&mut generator(seed, round), ROWS).0;
            let mut points = product(features.select(Axis(0), chosen).view(), map.view());
            points -= &points.mean_axis(Axis(0)).expect("there are rows");
            let spread = points.var_axis(Axis(0), 0.0).sum().sqrt();
            if !spread.is_normal() {
                break;
            }
            let labels: Vec<usize> = chosen.iter().map(|&row| design.labels()[row]).collect();
            let outer = gradient_products(&(points / spread), &labels, design.classes().len())?;
            let Eigenpairs { values, vectors } =
                Eigenpairs::of(map.dot(&outer).dot(&map.t()).view(), usize::MAX)?;
            let Some(&largest) = values.first() else { break };
            map = vectors * (values / largest).powf(0.25);
        }
        Ok(Self { map })
    }

    /// The rows in coordinates where Euclidean distance is the learned one.
    pub fn transform(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        check_count("columns", self.map.nrows(), features.ncols())?;
        check_table(features)?;
        Ok(map_tiles(features, self.map.ncols(), |tile| product(tile, self.map.view())))
    }
}

/// The sum, over the points and classes, of the outer product of a kernel ridge model's gradient, up to a factor.
fn gradient_products(points: &Array2<f64>, labels: &[usize], classes: usize) -> Result<Array2<f64>> {
    let norms = points.pow2().sum_axis(Axis(1));
    let mut kernel = map_tiles(points.view(), points.nrows(), |tile| {
        let nearness =
            2.0 * product(tile, points.t()) - &norms - tile.pow2().sum_axis(Axis(1)).insert_axis(Axis(1));
        nearness.mapv_into(|nearness| (GAMMA * nearness).exp())
    });
    kernel.diag_mut().fill(1.0 + PENALTY);
    let factor = cholesky(kernel.view()).ok_or(Error::NoConvergence("kernel ridge"))?;
    let mut duals = Mat::from_fn(labels.len(), classes, |row, class| f64::from(labels[row] == class));
    solve_lower_triangular_in_place(factor.as_ref(), duals.as_mut(), Par::Seq);
    solve_upper_triangular_in_place(factor.transpose(), duals.as_mut(), Par::Seq);

    let times_kernel =
        |right: &Array2<f64>| map_tiles(kernel.view(), right.ncols(), |tile| product(tile, right.view()));
    let mut sum = Array2::zeros([points.ncols(); 2]);
    for class in 0..classes {
        // A point's own term, and the penalty with it, cancels in its gradient.
        let duals = Array2::from_shape_fn((labels.len(), 1), |(row, _)| duals[(row, class)]);
        let gradients = times_kernel(&(points * &duals)) - points * &times_kernel(&duals);
        sum += &product(gradients.t(), gradients.view());
    }
    Ok(sum)
}
