//! Ridge regression, tuned by leaving out each group in turn.
//!
//! Classes are balanced in the response and not by row weights, so one decomposition serves every penalty, every
//! inner fold and every permutation.

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::leave_out::LeaveOut;
use super::{Scores, dot, draw, draw_mut, stacked, unstacked};
use crate::eigen::Eigenpairs;
use crate::error::check_positive;
use crate::linalg::product;
use crate::{Design, Fold, Result, Scaler};

/// Relative differences below this are rounding error, which must decide nothing.
const ROUNDING: f64 = 1e-9;

/// The part of a ridge fit that does not depend on the outcome.
pub(crate) struct RidgePath {
    /// Of the training rows' inner products.
    spectrum: Eigenpairs,
    /// The test rows' inner products with the training rows, in the basis of `spectrum`.
    test: Array2<f64>,
    group_rows: Vec<Vec<usize>>,
    penalties: Vec<Penalty>,
}

struct Penalty {
    value: f64,
    /// How much of each eigenvector survives it.
    kept: Array1<f64>,
    leave_out: LeaveOut,
}

/// Each draw's fit with its best penalty.
struct Tuned {
    /// Of each eigenvector (columns) in each output of each draw (rows).
    coefficients: Array2<f64>,
    held_out_errors: Array3<f64>,
}

impl RidgePath {
    /// `training` describes the training rows, to which `scaler` was fitted.
    pub(super) fn new(
        features: ArrayView2<f64>,
        scaler: &Scaler,
        fold: &Fold,
        training: &Design,
        penalties: &[f64],
    ) -> Result<Self> {
        check_positive("the list of ridge penalties", penalties)?;
        let rows = fold.train.len();
        let (spectrum, test) = if rows <= features.ncols() && fold.test.len() <= features.ncols() {
            let products = scaler.row_products(features, &[&fold.train[..], &fold.test[..]].concat())?;
            let spectrum = Eigenpairs::of(products.slice(s![..rows, ..rows]), rows)?;
            let test = product(products.slice(s![rows.., ..rows]), spectrum.vectors.view());
            (spectrum, test)
        } else {
            let Eigenpairs { values, vectors } =
                Eigenpairs::of(scaler.column_products(features, &fold.train)?.view(), rows)?;
            let coordinates = scaler.project(features, vectors.view());
            let lengths = values.sqrt();
            let vectors = coordinates.select(Axis(0), &fold.train) / &lengths;
            (Eigenpairs { values, vectors }, coordinates.select(Axis(0), &fold.test) * &lengths)
        };
        let unit = spectrum.values.mean().unwrap_or(1.0);
        let group_rows = training.group_rows();
        let penalty = |relative: &f64| {
            let kept = spectrum.values.mapv(|value| value / (value + relative * unit));
            let leave_out = LeaveOut::new(&spectrum.vectors, &kept, &group_rows)?;
            Ok(Penalty { value: relative * unit, kept, leave_out })
        };
        let penalties = penalties.par_iter().map(penalty).collect::<Result<_>>()?;
        Ok(Self { spectrum, test, group_rows, penalties })
    }

    /// Predictions in the responses' unit, with no intercept.
    pub(super) fn predict(&self, responses: &Array3<f64>) -> Scores {
        let Tuned { coefficients, held_out_errors } = self.tune(responses);
        let test = unstacked(product(coefficients.view(), self.test.t()), responses.dim().0);
        if self.spectrum.values.is_empty() {
            // Constant features leave only rounding error, which must not pass for scores.
            return Scores { inner: Array3::zeros(responses.dim()), test };
        }
        let mut inner = responses - held_out_errors;
        // Leaving a group out tilts the intercept against its outcome, which new rows will not meet.
        for (mut inner, response) in inner.rows_mut().into_iter().zip(responses.rows()) {
            for rows in &self.group_rows {
                let others = (response.len() - rows.len()).max(1) as f64;
                let tilt = rows.iter().map(|&row| response[row]).sum::<f64>() / others;
                rows.iter().for_each(|&row| inner[row] += tilt);
            }
        }
        // Two groups cannot predict each other, and what is left of them is rounding error.
        for index in 0..responses.dim().0 {
            let (inner, response) = (draw_mut(&mut inner, index), draw(responses, index));
            if dot(inner, inner) < ROUNDING * ROUNDING * dot(response, response) {
                inner.copy_from_slice(response);
            }
        }
        Scores { inner, test }
    }

    /// The weight of each training row (columns) in each output's direction.
    pub(super) fn dual_weights(&self, responses: &Array3<f64>) -> Array2<f64> {
        product(self.tune(responses).coefficients.view(), self.spectrum.vectors.t())
    }

    fn tune(&self, responses: &Array3<f64>) -> Tuned {
        let (draws, outputs, _) = responses.dim();
        let projected = product(stacked(responses), self.spectrum.vectors.view());
        let mut losses = vec![f64::INFINITY; draws];
        let mut chosen = vec![0.0; draws];
        let mut held_out_errors = Array3::zeros(responses.dim());
        for penalty in &self.penalties {
            let errors = self.held_out_errors(penalty, responses, &projected);
            for index in 0..draws {
                let errors = draw(&errors, index);
                let loss = dot(errors, errors);
                if loss < (1.0 - ROUNDING) * losses[index] {
                    losses[index] = loss;
                    chosen[index] = penalty.value;
                    draw_mut(&mut held_out_errors, index).copy_from_slice(errors);
                }
            }
        }
        let mut coefficients = projected;
        for (row, mut coefficients) in coefficients.rows_mut().into_iter().enumerate() {
            let penalty = chosen[row / outputs];
            coefficients
                .zip_mut_with(&self.spectrum.values, |coefficient, value| *coefficient /= value + penalty);
        }
        Tuned { coefficients, held_out_errors }
    }

    fn held_out_errors(
        &self,
        penalty: &Penalty,
        responses: &Array3<f64>,
        projected: &Array2<f64>,
    ) -> Array3<f64> {
        let mut errors = product((projected * &penalty.kept).view(), self.spectrum.vectors.t());
        errors.zip_mut_with(&stacked(responses), |fitted, response| *fitted = response - *fitted);
        penalty.leave_out.apply(&mut errors);
        unstacked(errors, responses.dim().0)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::Scaling;
    use crate::linear::Responses;

    #[test]
    fn held_out_errors_are_those_of_refitting_without_each_group() {
        let mut generator = crate::design::generator(2, 0);
        for (columns, each) in [(4, 2), (40, 2), (1, 6)] {
            let design = Design::new((0..13).map(|row| row % 3), (0..13).map(|row| row / each)).unwrap();
            let table = Array2::from_shape_simple_fn((13, columns), || generator.gen_range(-1.0..1.0));
            let scaler = Scaler::fit(table.view(), &Scaling::Centre).unwrap();
            let fold = Fold { train: (0..13).collect(), test: Vec::new() };
            let path = RidgePath::new(table.view(), &scaler, &fold, &design, &[0.3]).unwrap();
            let responses = Responses::observed(&design);
            let errors = path.tune(&responses.0).held_out_errors;
            let (targets, errors) = (responses.draw(0).reversed_axes(), stacked(&errors).reversed_axes());

            for Fold { train, test } in design.leave_groups_out(design.patients()).unwrap() {
                let centred = &table - table.select(Axis(0), &train).mean_axis(Axis(0)).unwrap();
                let (x, y) = (centred.select(Axis(0), &train), targets.select(Axis(0), &train));
                let normal = x.t().dot(&x) + Array2::<f64>::eye(columns) * path.penalties[0].value;
                let Eigenpairs { values, vectors } = Eigenpairs::of(normal.view(), columns).unwrap();
                let weights = (&vectors / &values).dot(&vectors.t()).dot(&x.t()).dot(&y);
                let predicted = centred.dot(&weights) + y.mean_axis(Axis(0)).unwrap();
                let gaps = (&targets - predicted - errors).select(Axis(0), &test);
                assert!(gaps.iter().all(|gap| gap.abs() < 1e-10));
            }
        }
    }
}
