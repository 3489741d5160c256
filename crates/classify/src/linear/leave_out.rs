//! From the residuals of one fit to those of the fits that each leave a group out (block PRESS; Allen, 1974).
//!
//! With H the hat matrix, a group's residuals are multiplied by the inverse of its diagonal block of I - H.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use crate::Result;
use crate::eigen::Eigenpairs;
use crate::linalg::{definite_inverse, product, row, row_mut};

/// The inverse of each group's block.
pub(super) struct LeaveOut {
    /// For each row that is a group of its own; one for the others.
    factors: Array1<f64>,
    /// The rows of each larger group, and its inverse.
    blocks: Vec<(Vec<usize>, Inverse)>,
}

enum Inverse {
    Matrix(Array2<f64>),
    /// I + AB, for a group that has more rows than the fit has directions.
    LowRank(Array2<f64>, Array2<f64>),
}

impl LeaveOut {
    /// The hat matrix is the intercept's, plus the `kept` share of each of the `vectors`.
    pub fn new(vectors: &Array2<f64>, kept: &Array1<f64>, group_rows: &[Vec<usize>]) -> Result<Self> {
        let intercept = (vectors.nrows() as f64).recip();
        let (kept_roots, squares) = (kept.sqrt(), vectors.pow2());
        let mut factors = Array1::ones(vectors.nrows());
        let mut blocks = Vec::new();
        for rows in group_rows {
            if let [row] = rows[..] {
                let leverage = squares.row(row).dot(kept);
                factors[row] = (1.0 - intercept - leverage).max(1e-13).recip();
                continue;
            }
            let constant = Array2::from_elem((rows.len(), 1), intercept.sqrt());
            let root = concatenate![Axis(1), vectors.select(Axis(0), rows) * &kept_roots, constant];
            let inverse = if root.nrows() <= 2 * root.ncols() {
                Inverse::Matrix(inverse_of_complement(root.view())?)
            } else {
                let left = product(root.view(), inverse_of_complement(root.t())?.view());
                Inverse::LowRank(left, root.reversed_axes())
            };
            blocks.push((rows.clone(), inverse));
        }
        Ok(Self { factors, blocks })
    }

    /// Turns the residuals of each fit (rows) into its held-out errors.
    pub fn apply(&self, residuals: &mut Array2<f64>) {
        *residuals *= &self.factors;
        for (rows, inverse) in &self.blocks {
            let mut own = Array2::zeros((residuals.nrows(), rows.len()));
            for fit in 0..residuals.nrows() {
                let residuals = row(residuals, fit);
                row_mut(&mut own, fit).iter_mut().zip(rows).for_each(|(own, &row)| *own = residuals[row]);
            }
            let errors = match inverse {
                Inverse::Matrix(matrix) => product(own.view(), matrix.t()),
                Inverse::LowRank(left, right) => {
                    product(product(own.view(), right.t()).view(), left.t()) + own
                }
            };
            for fit in 0..residuals.nrows() {
                let residuals = row_mut(residuals, fit);
                rows.iter().zip(row(&errors, fit)).for_each(|(&row, &error)| residuals[row] = error);
            }
        }
    }
}

/// The inverse of I - RRᵀ. That is singular where one group has every row, and the pseudo-inverse then stands in.
fn inverse_of_complement(root: ArrayView2<f64>) -> Result<Array2<f64>> {
    let complement = Array2::eye(root.nrows()) - product(root, root.t());
    if let Some(inverse) = definite_inverse(complement.view()).filter(|inverse| inverse.diag().sum() < 1e10) {
        return Ok(inverse);
    }
    let Eigenpairs { values, vectors } = Eigenpairs::of(complement.view(), root.nrows())?;
    Ok(product((&vectors / &values).view(), vectors.t()))
}
