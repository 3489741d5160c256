//! From the residuals of one fit to those of the fits that each leave a patient out.
//!
//! With H the hat matrix, a patient's residuals are multiplied by the inverse of their diagonal block of I - H.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use crate::Result;
use crate::eigen::Eigenpairs;
use crate::linalg::{definite_inverse, product, row_mut};

/// For each patient, the inverse of their block.
pub(super) struct LeaveOut(Vec<Inverse>);

enum Inverse {
    Number(f64),
    Matrix(Array2<f64>),
    /// I + AB, for a patient who has more rows than the fit has directions.
    LowRank(Array2<f64>, Array2<f64>),
}

impl LeaveOut {
    /// The hat matrix is the intercept's, plus the `kept` share of each of the `vectors`.
    pub fn new(vectors: &Array2<f64>, kept: &Array1<f64>, patient_rows: &[Vec<usize>]) -> Result<Self> {
        let (intercept, kept_roots) = ((vectors.nrows() as f64).recip(), kept.sqrt());
        let of_patient = |rows: &Vec<usize>| {
            if let [row] = rows[..] {
                let leverage = (kept * &vectors.row(row)).dot(&vectors.row(row));
                return Ok(Inverse::Number((1.0 - intercept - leverage).max(1e-13).recip()));
            }
            let constant = Array2::from_elem((rows.len(), 1), intercept.sqrt());
            let root = concatenate![Axis(1), vectors.select(Axis(0), rows) * &kept_roots, constant];
            if root.nrows() <= 2 * root.ncols() {
                return Ok(Inverse::Matrix(inverse_of_complement(root.view())?));
            }
            let left = product(root.view(), inverse_of_complement(root.t())?.view());
            Ok(Inverse::LowRank(left, root.reversed_axes()))
        };
        patient_rows.iter().map(of_patient).collect::<Result<_>>().map(Self)
    }

    pub fn apply(&self, residuals: &mut Array2<f64>, patient_rows: &[Vec<usize>]) {
        for (rows, inverse) in patient_rows.iter().zip(&self.0) {
            let errors = match inverse {
                Inverse::Number(factor) => {
                    row_mut(residuals, rows[0]).iter_mut().for_each(|residual| *residual *= factor);
                    continue;
                }
                Inverse::Matrix(matrix) => product(matrix.view(), residuals.select(Axis(0), rows).view()),
                Inverse::LowRank(left, right) => {
                    let own = residuals.select(Axis(0), rows);
                    product(left.view(), product(right.view(), own.view()).view()) + own
                }
            };
            rows.iter().zip(errors.rows()).for_each(|(&row, errors)| residuals.row_mut(row).assign(&errors));
        }
    }
}

/// The inverse of I - RRᵀ. That is singular where one patient has every row, and the pseudo-inverse then stands in.
fn inverse_of_complement(root: ArrayView2<f64>) -> Result<Array2<f64>> {
    let complement = Array2::eye(root.nrows()) - product(root, root.t());
    if let Some(inverse) = definite_inverse(complement.view()).filter(|inverse| inverse.diag().sum() < 1e10) {
        return Ok(inverse);
    }
    let Eigenpairs { values, vectors } = Eigenpairs::of(complement.view(), root.nrows())?;
    Ok(product((&vectors / &values).view(), vectors.t()))
}
