//! Removing the covariates and the pairing by least squares, and permuting what is left.
//!
//! Variables are the rows of the tables here, and the design's rows are their columns.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis};

use super::{Design, Shuffler, Splines};
use crate::linalg::{argmax, product};

/// What is left of a variable is rounding error if it is below this share of the variable's length.
const ROUNDING: f64 = 1e-10;

/// Subtracts from a variable its mean in each stratum.
pub(crate) fn centre_within(mut variable: ArrayViewMut1<f64>, strata: &[Vec<usize>]) {
    for rows in strata {
        // Measured from the first value, so that a constant leaves exact zeros.
        let first = rows.first().map_or(0.0, |&row| variable[row]);
        let mean = rows.iter().map(|&row| variable[row] - first).sum::<f64>() / rows.len() as f64;
        rows.iter().for_each(|&row| variable[row] = variable[row] - first - mean);
    }
}

/// An orthonormal basis of the variables once they are centred within the strata, by modified Gram-Schmidt.
pub(crate) fn orthonormal(mut variables: Array2<f64>, strata: &[Vec<usize>]) -> Array2<f64> {
    let mut basis = Array2::zeros((0, variables.ncols()));
    for mut variable in variables.rows_mut() {
        centre_within(variable.view_mut(), strata);
        let length = variable.dot(&variable).sqrt();
        // The second pass removes the rounding error of the first.
        for direction in basis.rows().into_iter().chain(basis.rows()) {
            variable.scaled_add(-variable.dot(&direction), &direction);
        }
        let left = variable.dot(&variable).sqrt();
        if left > ROUNDING * length {
            variable /= left;
            basis.push_row(variable.view()).expect("one value per row");
        }
    }
    basis
}

/// The outcome without what the covariates and the pairing explain, and its permutations (Freedman and Lane, 1983).
pub(crate) struct Adjustment {
    strata: Vec<Vec<usize>>,
    /// An orthonormal basis of the covariates' splines.
    basis: Array2<f64>,
    outcome: Array2<f64>,
    shuffler: Shuffler,
}

impl Adjustment {
    pub fn new(design: &Design, outcome: Array2<f64>) -> Self {
        let strata = design.strata();
        let terms = design.covariates().map_or_else(
            || Array2::zeros((design.rows(), 0)),
            |known| Splines::fit(known.values.view(), design.group_names.len()).expand(known.values.view()),
        );
        let basis = orthonormal(terms.reversed_axes(), &strata);

        // Residuals swap only between rows that the covariates predict alike. That keeps in every permutation
        // whatever the splines missed, and the way in which the residuals' spread follows the covariates.
        let fitted = product(product(outcome.view(), basis.t()).view(), basis.view());
        let best_fitted = argmax(fitted.pow2().sum_axis(Axis(1)).view());
        let shuffler = Shuffler::new(design).among_neighbours(fitted.row(best_fitted));

        let mut adjustment = Self { strata, basis, outcome, shuffler };
        adjustment.outcome = adjustment.residuals(adjustment.outcome.view());
        adjustment
    }

    /// What is left of each variable; zeros if the covariates and the pairing explain it all.
    pub fn residuals(&self, variables: ArrayView2<f64>) -> Array2<f64> {
        let lengths: Array1<f64> = variables.map_axis(Axis(1), |variable| variable.dot(&variable).sqrt());
        let mut left = variables.as_standard_layout().into_owned();
        left.rows_mut().into_iter().for_each(|variable| centre_within(variable, &self.strata));
        left -= &product(product(left.view(), self.basis.t()).view(), self.basis.view());
        for (mut variable, length) in left.rows_mut().into_iter().zip(lengths) {
            if variable.dot(&variable).sqrt() <= ROUNDING * length {
                variable.fill(0.0);
            }
        }
        left
    }

    /// The outcome's residuals under a draw of the [`Shuffler`].
    pub fn outcome(&self, seed: u64, draw: usize) -> Array2<f64> {
        self.residuals(self.outcome.select(Axis(1), &self.shuffler.sources(seed, draw)).view())
    }

    /// The degrees of freedom that the residuals have.
    pub fn freedom(&self) -> usize {
        self.basis.ncols().saturating_sub(self.strata.len() + self.basis.nrows())
    }
}
