//! From a linear model's scores to classes and numbers. The rule is learnt from held-out training predictions, and
//! is the same in a fold as in a saved model.

use ndarray::{Array2, ArrayView2, Axis, array, azip};
use serde::{Deserialize, Serialize};

use super::small::{inner_products, raised_inverse};
use crate::design::pick;
use crate::linalg::argmax;
use crate::{Measure, Target};

/// Added to the variances within classes, on the scores' common scale, so that no direction counts without limit.
const LEAST_VARIANCE: f64 = 0.02;
/// Scores that seem to say nothing keep this correlation with the outcome, so that they still rank new rows.
const LEAST_CORRELATION: f64 = 0.01;
/// A line reaches this many times as far as the farthest training outcome, and at least the second in deviations.
const REACH: [f64; 2] = [1.5, 4.0];

/// What a model says of some rows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Output {
    /// A score for each row and class, of which the highest is the decision. Empty for numbers and survival.
    pub classes: Array2<f64>,
    /// What rows are ranked by, on a scale common to all folds. Empty for unordered classes.
    pub scores: Vec<f64>,
    /// `scores` in the outcome's units.
    pub values: Vec<f64>,
}

impl Output {
    /// From a model that only classifies. If the classes are ordered, each row is ranked by its class.
    pub fn of_classes(classes: Array2<f64>, measure: Measure) -> Self {
        let mut values = Vec::new();
        if measure == Measure::Spearman {
            values.extend(classes.rows().into_iter().map(|scores| argmax(scores) as f64));
        }
        Self { classes, scores: values.clone(), values }
    }
}

/// The rule that suits a target: a discriminant for classes, a line for quantities, or both for ordered classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Readout {
    discriminant: Option<Discriminant>,
    line: Option<Line>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Line {
    intercept: f64,
    slope: f64,
    /// Scores count up to this size, so that a wild row is not given a wild value.
    reach: f64,
}

impl Readout {
    /// `inner` and `response` are outputs × training rows, whose outcomes are those of the target's `rows`.
    pub fn fit(target: &Target, rows: &[usize], inner: ArrayView2<f64>, response: ArrayView2<f64>) -> Self {
        let line = |total: f64| {
            let (inner, response, count) = (inner.row(0), response.row(0), rows.len() as f64);
            let deviation = (response.dot(&response) / count).sqrt();
            let farthest = response.fold(0.0, |most, value| value.abs().max(most));
            Some(Line {
                intercept: total / count,
                slope: (inner.dot(&response) / count).max(LEAST_CORRELATION * deviation),
                reach: REACH[1].max(REACH[0] * farthest / deviation),
            })
        };
        let line = match target {
            Target::Classes { .. } => None,
            Target::Ordered { labels, .. } => line(rows.iter().map(|&row| labels[row] as f64).sum()),
            Target::Numbers(values) => line(rows.iter().map(|&row| values[row]).sum()),
            Target::Survival { .. } => Some(Line { intercept: 0.0, slope: 1.0, reach: f64::MAX }),
        };
        let discriminant = || Discriminant::fit(target, &pick(target.labels(), rows), inner);
        Self { discriminant: (!target.names().is_empty()).then(discriminant), line }
    }

    /// Takes outputs × rows.
    pub fn apply(&self, scores: ArrayView2<f64>) -> Output {
        let classes = self.discriminant.as_ref().map(|rule| rule.scores(scores)).unwrap_or_default();
        let Some(Line { intercept, slope, reach }) = self.line else {
            return Output { classes, ..Output::default() };
        };
        let scores = scores.row(0).to_vec();
        Output {
            classes,
            values: scores.iter().map(|score| intercept + slope * score.clamp(-reach, reach)).collect(),
            scores,
        }
    }
}

/// A linear discriminant on a model's outputs, for classes that are equally likely.
///
/// The highest output alone would never name a class that lies between two others (Hastie, Tibshirani and Friedman,
/// The Elements of Statistical Learning, section 4.2). Here each pair of classes has a boundary midway between them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Discriminant {
    /// Classes × outputs.
    directions: Array2<f64>,
    /// Each class's mean (columns) along each direction (rows).
    centres: Array2<f64>,
}

impl Discriminant {
    /// `inner` is outputs × rows, with one label per row.
    pub fn fit(target: &Target, labels: &[usize], inner: ArrayView2<f64>) -> Self {
        let classes = target.names().len();
        let mut sizes = vec![0.0; classes];
        labels.iter().for_each(|&label| sizes[label] += 1.0);
        let mut means = Array2::zeros((classes, inner.nrows()));
        for (mut means, scores) in means.columns_mut().into_iter().zip(inner.rows()) {
            labels.iter().zip(scores).for_each(|(&label, score)| means[label] += score / sizes[label]);
        }
        let directions =
            if classes == 2 { array![[-0.5], [0.5]] } else { directions(target, labels, inner, &means) };
        Self { centres: inner_products(directions.view(), means.view()), directions }
    }

    /// Classes × outputs.
    pub fn directions(&self) -> ArrayView2<'_, f64> {
        self.directions.view()
    }

    /// For each row and class, its margin against the strongest other class. Takes outputs × rows.
    pub fn scores(&self, outputs: ArrayView2<f64>) -> Array2<f64> {
        let along = inner_products(outputs.t(), self.directions.view());
        let classes = along.ncols();
        let (along, mut margins) = (along.t(), Array2::from_elem((classes, along.nrows()), f64::INFINITY));
        for (own, other) in
            ndarray::indices((classes, classes)).into_iter().filter(|(own, other)| own != other)
        {
            let [ours, theirs] = [own, other]
                .map(|direction| self.centres[(direction, own)].midpoint(self.centres[(direction, other)]));
            azip!((least in margins.row_mut(own), &a in along.row(own), &b in along.row(other)) {
                let margin = (a - ours) - (b - theirs);
                *least = if margin < *least { margin } else { *least };
            });
        }
        margins.reversed_axes().as_standard_layout().into_owned()
    }
}

/// Fisher's directions. Each class's mean is first moved towards its code by about a standard error, and far enough
/// to undo any overall reversal, so that noise in the means cannot turn a weak model round.
fn directions(target: &Target, labels: &[usize], inner: ArrayView2<f64>, means: &Array2<f64>) -> Array2<f64> {
    let (classes, outputs) = means.dim();
    let rows = labels.len() as f64;
    let deviation = |(output, row): (usize, usize)| inner[(output, row)] - means[(labels[row], output)];
    let deviations = Array2::from_shape_fn(inner.dim(), deviation);
    let within = inner_products(deviations.view(), deviations.view()) / rows;
    let standard_error = (within.diag().sum() / outputs as f64 * classes as f64 / rows).sqrt();

    let centred = |points: Array2<f64>| &points - points.sum_axis(Axis(0)) / classes as f64;
    let (mut means, codes) = (centred(means.clone()), centred(target.class_codes()));
    let code_size = codes.pow2().sum();
    let reversal = (-(&means * &codes).sum() / code_size).max(0.0);
    means.scaled_add(reversal + standard_error * (codes.len() as f64 / code_size).sqrt(), &codes);

    let floor = LEAST_VARIANCE + within.diag().sum() / rows;
    let precision = raised_inverse(within, floor);
    inner_products(means.view(), precision.view())
}
