use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::design::{check_scores, pick};
use crate::error::{check_count, check_table};
use crate::{Design, Fold, Result};

/// A balanced fit cuts scores at this multiple of their median size, so that one wild row cannot flatten it.
const WILDEST: f64 = 4.0;
/// A balanced fit's slope is at least this, over the scores' spread, so that the top score stays the likeliest.
const LEAST_SLOPE: f64 = 1e-3;
/// The equal ranges of probability in a calibration curve.
const BINS: usize = 5;

/// Turns class scores into probabilities: a softmax with one slope, and an intercept for each class (Platt, 1999).
///
/// The slope is never negative, so scores that say nothing give the classes' shares of the training samples.
/// The probabilities include those shares, so on unequal classes the likeliest class need not have the top score.
/// A [`crate::Predictor`] treats the classes as equally likely instead, so that the two always agree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    slope: f64,
    intercepts: Array1<f64>,
}

/// The rows that were given about one probability of a class. Every class is weighted equally.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CalibrationPoint {
    /// Their mean probability of the class.
    pub predicted: f64,
    /// The share of them that have it.
    pub observed: f64,
    /// How many they are.
    pub rows: usize,
}

/// Held-out class scores from all folds, one after another.
pub(crate) struct Pooled {
    /// The row that each is about.
    rows: Vec<usize>,
    scores: Array2<f64>,
}

impl Pooled {
    pub fn new<'a>(folds: &[Fold], scores: impl Iterator<Item = &'a Array2<f64>>) -> Self {
        let scores: Vec<_> = scores.map(Array2::view).collect();
        Self {
            rows: folds.iter().flat_map(|fold| fold.test.iter().copied()).collect(),
            scores: ndarray::concatenate(Axis(0), &scores).expect("one column per class"),
        }
    }

    /// Only the scores of these rows, out of `count`.
    pub fn of_rows(&self, rows: &[usize], count: usize) -> Self {
        let mut is_kept = vec![false; count];
        rows.iter().for_each(|&row| is_kept[row] = true);
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&place| is_kept[self.rows[place]]).collect();
        Self { rows: pick(&self.rows, &kept), scores: self.scores.select(Axis(0), &kept) }
    }

    /// Platt's soft targets, counted in groups, keep a small faultless cohort from claiming certainty.
    fn targets(&self, design: &Design) -> Array2<f64> {
        let doubts: Vec<f64> =
            design.class_groups().iter().map(|groups| 1.0 / (groups.len() + 2) as f64).collect();
        Array2::from_shape_fn(self.scores.dim(), |(place, class)| match design.labels()[self.rows[place]] {
            label if label == class => 1.0 - doubts[label],
            label => doubts[label] / (doubts.len() - 1) as f64,
        })
    }
}

/// For each label, one over the number of those that equal it.
fn balancing_weights(labels: &[usize], classes: usize) -> Array1<f64> {
    let mut sizes = vec![0.0; classes];
    labels.iter().for_each(|&label| sizes[label] += 1.0);
    labels.iter().map(|&label| 1.0 / sizes[label]).collect()
}

impl Calibration {
    /// Fits to held-out scores, such as [`crate::CrossValidation::scores`].
    pub fn fit(design: &Design, folds: &[Fold], scores: &[Array2<f64>]) -> Result<Self> {
        check_scores(design, folds, scores)?;
        let pooled = Pooled::new(folds, scores.iter());
        Ok(Self::fit_to(&pooled.scores, &pooled.targets(design), true))
    }

    /// Fits the slope alone, with every class weighted equally. The top score is then the likeliest class.
    pub(crate) fn balanced(design: &Design, pooled: &Pooled) -> Self {
        let classes = design.classes().len();
        let mut sizes: Vec<f64> =
            pooled.scores.iter().map(|score| score.abs()).filter(|&size| size > 0.0).collect();
        if sizes.is_empty() {
            return Self { slope: 1.0, intercepts: Array1::zeros(classes) };
        }
        let middle = sizes.len() / 2;
        let median = *sizes.select_nth_unstable_by(middle, f64::total_cmp).1;
        let scores = pooled.scores.clamp(-WILDEST * median, WILDEST * median);
        let weights = balancing_weights(&pick(design.labels(), &pooled.rows), classes);
        let fitted = Self::fit_to(&scores, &(pooled.targets(design) * weights.insert_axis(Axis(1))), false);
        Self { slope: fitted.slope.max(LEAST_SLOPE / median), ..fitted }
    }

    /// The probability of each class (columns) for each row of scores.
    pub fn probabilities(&self, scores: ArrayView2<f64>) -> Result<Array2<f64>> {
        check_count("columns of scores, one per class", self.intercepts.len(), scores.ncols())?;
        check_table(scores)?;
        Ok(self.softmax(scores))
    }

    pub(crate) fn softmax(&self, scores: ArrayView2<f64>) -> Array2<f64> {
        let mut odds = &scores * self.slope + &self.intercepts;
        for mut row in odds.rows_mut() {
            let top = row.fold(f64::MIN, |top, &value| top.max(value));
            row.mapv_inplace(|value| (value - top).exp());
            row /= row.sum();
        }
        odds
    }

    /// Maximises the likelihood of the `targets`, of which each row sums to its weight.
    fn fit_to(scores: &Array2<f64>, targets: &Array2<f64>, with_intercepts: bool) -> Self {
        let mut fitted = Self { slope: 0.0, intercepts: Array1::zeros(scores.ncols()) };
        let shares = targets.sum_axis(Axis(0));
        let weights = targets.sum_axis(Axis(1)).insert_axis(Axis(1));
        let spread = scores.std_axis(Axis(0), 0.0).sum() / scores.ncols() as f64;
        for _ in 0..500 {
            // Iterative scaling for the intercepts, then a Newton step of bounded length for the slope.
            let mut moved = 0.0;
            if with_intercepts {
                let shift = (&shares / (fitted.softmax(scores.view()) * &weights).sum_axis(Axis(0))).ln();
                fitted.intercepts += &shift;
                moved += shift.abs().sum();
            }
            let probabilities = fitted.softmax(scores.view());
            let deviations = scores - (&probabilities * scores).sum_axis(Axis(1)).insert_axis(Axis(1));
            let gradient = (targets * &deviations).sum();
            let curvature = (probabilities * deviations.pow2() * &weights).sum();
            if spread > 1e-9 && curvature > 0.0 {
                let step = (gradient / curvature * spread).clamp(-0.5, 0.5) / spread;
                let slope = (fitted.slope + step).max(0.0);
                moved += (slope - fitted.slope).abs() * spread;
                fitted.slope = slope;
            }
            if moved < 1e-7 {
                break;
            }
        }
        fitted
    }
}

/// Each class's calibration curve, from one label per row of probabilities.
pub(crate) fn calibration_curves(
    labels: &[usize],
    probabilities: ArrayView2<f64>,
) -> Vec<Vec<CalibrationPoint>> {
    let weights = balancing_weights(labels, probabilities.ncols());
    let point = |class: usize, bin: usize| {
        let probability = |row: usize| probabilities[(row, class)];
        let is_inside = |row: &usize| ((probability(*row) * BINS as f64) as usize).min(BINS - 1) == bin;
        let rows: Vec<usize> = (0..labels.len()).filter(is_inside).collect();
        let sum = |term: &dyn Fn(usize) -> f64| rows.iter().map(|&row| weights[row] * term(row)).sum::<f64>();
        (!rows.is_empty()).then(|| CalibrationPoint {
            predicted: sum(&probability) / sum(&|_| 1.0),
            observed: sum(&|row| f64::from(labels[row] == class)) / sum(&|_| 1.0),
            rows: rows.len(),
        })
    };
    (0..probabilities.ncols()).map(|class| (0..BINS).filter_map(|bin| point(class, bin)).collect()).collect()
}
