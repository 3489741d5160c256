//! Ridge regression on class-balanced targets, which is regularised linear discriminant analysis.
//!
//! The balance is in the targets and the threshold, not in row weights. So all the costly work is blind to the
//! labels, and one decomposition serves every penalty, every inner fold and every permutation.

mod leave_out;

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};
use rayon::prelude::*;

use self::leave_out::LeaveOut;
use crate::eigen::Eigenpairs;
use crate::error::check_positive;
use crate::linalg::{product, row, row_mut};
use crate::{Design, Fold, Result, Scaler};

/// The part of a ridge fit that does not depend on the labels.
pub(crate) struct RidgePath {
    /// Of the training rows' inner products.
    spectrum: Eigenpairs,
    /// The test rows' inner products with the training rows, in the basis of `spectrum`.
    test: Array2<f64>,
    patient_rows: Vec<Vec<usize>>,
    penalties: Vec<Penalty>,
    classes: usize,
}

struct Penalty {
    value: f64,
    /// How much of each eigenvector survives it.
    kept: Array1<f64>,
    leave_out: LeaveOut,
}

/// Fits to several label vectors, side by side: first each one's column for the first class, then for the second,
/// and so on. The last class has none, since a row's scores sum to zero.
pub(crate) struct RidgeFits {
    coefficients: Array2<f64>,
    offsets: Array1<f64>,
}

impl RidgePath {
    /// `design` describes the training rows, to which `scaler` was fitted.
    pub fn new(
        features: ArrayView2<f64>,
        scaler: &Scaler,
        fold: &Fold,
        design: &Design,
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
            let (coordinates, lengths) = (scaler.project(features, vectors.view()), values.sqrt());
            let vectors = coordinates.select(Axis(0), &fold.train) / &lengths;
            (Eigenpairs { values, vectors }, coordinates.select(Axis(0), &fold.test) * &lengths)
        };
        let unit = spectrum.values.mean().unwrap_or(1.0);
        let patient_rows = design.patient_rows();
        let penalty = |relative: &f64| {
            let kept = spectrum.values.mapv(|value| value / (value + relative * unit));
            let leave_out = LeaveOut::new(&spectrum.vectors, &kept, &patient_rows)?;
            Ok(Penalty { value: relative * unit, kept, leave_out })
        };
        let penalties = penalties.par_iter().map(penalty).collect::<Result<_>>()?;
        Ok(Self { spectrum, test, patient_rows, penalties, classes: design.classes().len() })
    }

    /// Fits each label vector with the penalty that best predicts its patients when each is left out in turn.
    pub fn fit(&self, labellings: &[Vec<usize>]) -> RidgeFits {
        let (fits, (targets, weights)) = (labellings.len(), self.targets(labellings));
        let projected = product(self.spectrum.vectors.t(), targets.view());
        let (mut losses, mut chosen) = (vec![f64::INFINITY; fits], vec![0.0; fits]);
        let mut errors = Array2::zeros(targets.dim());
        for penalty in &self.penalties {
            let trial = self.held_out_errors(penalty, &targets, &projected);
            let loss = squares(&trial, fits);
            let better: Vec<usize> = (0..fits).filter(|&fit| loss[fit] < losses[fit]).collect();
            better.iter().for_each(|&fit| (losses[fit], chosen[fit]) = (loss[fit], penalty.value));
            for (errors, trial) in
                flat_mut(&mut errors).chunks_exact_mut(fits).zip(flat(&trial).chunks_exact(fits))
            {
                better.iter().for_each(|&fit| errors[fit] = trial[fit]);
            }
        }

        // Held-out scores set the threshold and the unit, because training scores are far too confident.
        let held_out = self.untilted(&targets - errors, &targets);
        let (sizes, count) = (squares(&held_out, fits), targets.nrows() as f64);
        let (mut coefficients, mut offsets) = (projected, Array1::zeros(targets.ncols()));
        if self.spectrum.values.is_empty() {
            // Constant features leave only rounding error, which must not pass for scores.
            return RidgeFits { coefficients, offsets };
        }
        for (column, offset) in offsets.iter_mut().enumerate() {
            let fit = column % fits;
            let unit = (sizes[fit] / (count * self.classes as f64)).sqrt().max(1e-6);
            let scale = |coefficient: &mut f64, value: &f64| *coefficient /= (value + chosen[fit]) * unit;
            coefficients.column_mut(column).zip_mut_with(&self.spectrum.values, scale);
            *offset = held_out.column(column).dot(&weights.row(fit)) / (count * unit);
        }
        RidgeFits { coefficients, offsets }
    }

    /// The test rows' scores under each fit.
    pub fn test_scores(&self, fits: &RidgeFits) -> Vec<Array2<f64>> {
        let scores = product(self.test.view(), fits.coefficients.view()) - &fits.offsets;
        let count = scores.ncols() / (self.classes - 1);
        (0..count).map(|fit| with_last_class(scores.slice(s![.., fit..;count]))).collect()
    }

    /// For a single fit: the weight of each training row in each class's direction, and each class's offset.
    pub fn dual_weights(&self, fit: &RidgeFits) -> (Array2<f64>, Array1<f64>) {
        let weights = product(self.spectrum.vectors.view(), fit.coefficients.view());
        let offsets = with_last_class(fit.offsets.view().insert_axis(Axis(0)));
        (with_last_class(weights.view()), offsets.row(0).to_owned())
    }

    /// Class indicators, balanced so that each column and each whole row sums to zero; and for each label vector
    /// (rows), the samples' weights, which have mean one and give every class the same total.
    fn targets(&self, labellings: &[Vec<usize>]) -> (Array2<f64>, Array2<f64>) {
        let (rows, fits) = (self.spectrum.vectors.nrows(), labellings.len());
        let mut targets = Array2::zeros((rows, fits * (self.classes - 1)));
        let mut weights = Array2::zeros((fits, rows));
        for (fit, labels) in labellings.iter().enumerate() {
            let mut sizes = vec![0_usize; self.classes];
            labels.iter().for_each(|&label| sizes[label] += 1);
            let share = (sizes.iter().filter(|&&size| size > 0).count() as f64).recip();
            let own = row_mut(&mut weights, fit);
            own.iter_mut()
                .zip(labels)
                .for_each(|(weight, &label)| *weight = rows as f64 * share / sizes[label] as f64);
            for class in (0..self.classes - 1).filter(|&class| sizes[class] > 0) {
                Zip::from(targets.column_mut(class * fits + fit)).and(labels).and(&*own).for_each(
                    |target, &label, weight| *target = (f64::from(label == class) - share) * weight,
                );
            }
        }
        (targets, weights)
    }

    fn held_out_errors(
        &self,
        penalty: &Penalty,
        targets: &Array2<f64>,
        projected: &Array2<f64>,
    ) -> Array2<f64> {
        let kept = projected * &penalty.kept.view().insert_axis(Axis(1));
        let mut errors = targets - product(self.spectrum.vectors.view(), kept.view());
        penalty.leave_out.apply(&mut errors, &self.patient_rows);
        errors
    }

    /// Leaving a patient out tilts the intercept against their class, which new rows will not meet.
    fn untilted(&self, mut held_out: Array2<f64>, targets: &Array2<f64>) -> Array2<f64> {
        let mut tilt = vec![0.0; targets.ncols()];
        let add = |sums: &mut [f64], terms: &[f64], factor: f64| {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
        };
        for rows in &self.patient_rows {
            let others = (targets.nrows() - rows.len()).max(1) as f64;
            tilt.fill(0.0);
            rows.iter().for_each(|&index| add(&mut tilt, row(targets, index), 1.0));
            rows.iter().for_each(|&index| add(row_mut(&mut held_out, index), &tilt, others.recip()));
        }
        held_out
    }
}

fn flat(table: &Array2<f64>) -> &[f64] {
    table.as_slice().expect("standard layout")
}

fn flat_mut(table: &mut Array2<f64>) -> &mut [f64] {
    table.as_slice_mut().expect("standard layout")
}

/// The sum of squares of each fit's columns and of the last class's, which they imply.
fn squares(table: &Array2<f64>, fits: usize) -> Vec<f64> {
    let (mut sums, mut lasts) = (vec![0.0; fits], vec![0.0; fits]);
    for row in flat(table).chunks_exact(table.ncols()) {
        for class in row.chunks_exact(fits) {
            for ((sum, last), value) in sums.iter_mut().zip(&mut lasts).zip(class) {
                (*sum, *last) = (*sum + value * value, *last - value);
            }
        }
        sums.iter_mut().zip(&mut lasts).for_each(|(sum, last)| *sum += std::mem::take(last).powi(2));
    }
    sums
}

fn with_last_class(others: ArrayView2<f64>) -> Array2<f64> {
    let mut all = Array2::zeros((others.nrows(), others.ncols() + 1));
    let (mut known, mut last) = all.multi_slice_mut((s![.., ..-1], s![.., -1]));
    known.assign(&others);
    others.columns().into_iter().for_each(|class| last -= &class);
    all
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::Scaling;

    #[test]
    fn held_out_errors_are_those_of_refitting_without_each_patient() {
        let mut generator = crate::design::generator(2, 0);
        for (columns, each) in [(4, 2), (40, 2), (1, 6)] {
            let design = Design::new((0..13).map(|row| row % 3), (0..13).map(|row| row / each)).unwrap();
            let table = Array2::from_shape_simple_fn((13, columns), || generator.gen_range(-1.0..1.0));
            let scaler = Scaler::fit(table.view(), &Scaling::Centre).unwrap();
            let fold = Fold { train: (0..13).collect(), test: Vec::new() };
            let path = RidgePath::new(table.view(), &scaler, &fold, &design, &[0.3]).unwrap();
            let (targets, _) = path.targets(&[design.labels().to_vec()]);
            let errors =
                path.held_out_errors(&path.penalties[0], &targets, &path.spectrum.vectors.t().dot(&targets));

            for Fold { train, test } in design.leave_groups_out(design.patients()).unwrap() {
                let centred = &table - table.select(Axis(0), &train).mean_axis(Axis(0)).unwrap();
                let (x, y) = (centred.select(Axis(0), &train), targets.select(Axis(0), &train));
                let normal = x.t().dot(&x) + Array2::<f64>::eye(columns) * path.penalties[0].value;
                let Eigenpairs { values, vectors } = Eigenpairs::of(normal.view(), columns).unwrap();
                let weights = (&vectors / &values).dot(&vectors.t()).dot(&x.t()).dot(&y);
                let predicted = centred.dot(&weights) + y.mean_axis(Axis(0)).unwrap();
                assert!(
                    (&targets - predicted - &errors)
                        .select(Axis(0), &test)
                        .iter()
                        .all(|gap| gap.abs() < 1e-10)
                );
            }
        }
    }
}
