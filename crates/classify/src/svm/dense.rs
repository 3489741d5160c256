//! Solves a pair of classes with linfa-svm, which holds the whole kernel.

use linfa::Dataset;
use linfa::traits::Fit;
use ndarray::Array1;

use super::kernel::Points;
use super::problem::{Solution, TOLERANCE};
use crate::{Error, Result};

pub(super) fn solve(points: &Points, negatives: usize, cost: f64) -> Result<Solution> {
    // Given one class, linfa reports success with an infinite bias.
    if !(1..points.len()).contains(&negatives) {
        return Ok(Solution::of_one_class(points.len(), negatives));
    }
    let is_positive = Array1::from_shape_fn(points.len(), |point| point >= negatives);
    let dataset = Dataset::new(points.coordinates().mapv(f64::from), is_positive);
    // The points already carry gamma. linfa's shrinking gives wrong answers without an error.
    let parameters = linfa_svm::Svm::<f64, bool>::params().gaussian_kernel(1.0).shrinking(false);
    match parameters.eps(TOLERANCE).pos_neg_weights(cost, cost).fit(&dataset) {
        Ok(fitted) if fitted.rho.is_finite() => {
            Ok(Solution { bias: -fitted.rho, coefficients: fitted.alpha })
        }
        _ => Err(Error::NoConvergence("support vector machine")),
    }
}

/// One solution for each of the costs, which rise.
pub(super) fn solve_path(points: &Points, negatives: usize, costs: &[f64]) -> Result<Vec<Solution>> {
    let mut path = Vec::new();
    for &cost in costs {
        let solution = solve(points, negatives, cost)?;
        // The cost only bounds the coefficients. If none reaches it, every higher cost has the same solution.
        if solution.coefficients.iter().all(|coefficient| coefficient.abs() < cost) {
            path.resize(costs.len(), solution);
            break;
        }
        path.push(solution);
    }
    Ok(path)
}
