//! A learner for wide tables in which a handful of columns hold everything, where ridge would drown them.
//!
//! It averages the one-column regressions with weights of about exp(t²/4): Bayesian model averaging, tempered by a
//! square root. The weights read the outcome, so its inner error comes from refitting them in inner folds.

use ndarray::{Array2, Array3, ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};
use rand::seq::SliceRandom;

use super::{Scores, unstacked};
use crate::design::{generator, pick};
use crate::linalg::{product, product_into};
use crate::{Design, Fold, Result, Scaler, Scaling};

const INNER_FOLDS: usize = 4;
/// Keeps t finite for a column that fits perfectly.
const MOST_EXPLAINED: f32 = 0.999;
/// Test values are cut at this many standard deviations, which keeps them within single precision.
const FARTHEST: f64 = 1e6;
/// Sums are taken in this many lanes, so that they vectorise and round alike on every processor.
const LANES: usize = 16;

/// The standardised tables of a fold and of its inner folds.
pub(crate) struct SparsePath {
    outer: Split,
    inner: Vec<Split>,
}

struct Split {
    /// Positions among the outer fold's training rows.
    places: Fold,
    /// With columns of unit length, so that products with a unit response are correlations.
    train: Array2<f32>,
    test: Array2<f32>,
    /// The degrees of freedom of t.
    freedom: f32,
}

impl SparsePath {
    /// `scaler` standardises the training rows, which `training` describes.
    pub(super) fn new(
        table: ArrayView2<f64>,
        scaler: &Scaler,
        fold: &Fold,
        training: &Design,
    ) -> Result<Self> {
        let split = |scaler: &Scaler, rows: &Fold, places: Fold| {
            let length = (rows.train.len() as f64).sqrt();
            let means = training.subset(&places.train).strata().len();
            Split {
                train: scaler.rows(table, &rows.train).mapv(|value| (value / length) as f32),
                test: scaler.rows(table, &rows.test).mapv(|value| value.clamp(-FARTHEST, FARTHEST) as f32),
                freedom: rows.train.len().saturating_sub(means + 1).max(1) as f32,
                places,
            }
        };
        let mut inner = Vec::new();
        for places in inner_folds(training) {
            let rows =
                Fold { train: pick(&fold.train, &places.train), test: pick(&fold.train, &places.test) };
            inner.push(split(&Scaler::fit_rows(table, &rows.train, &Scaling::Standard)?, &rows, places));
        }
        let all = Fold { train: (0..fold.train.len()).collect(), test: Vec::new() };
        Ok(Self { outer: split(scaler, fold, all), inner })
    }

    /// Predictions in standard deviations of the responses, with no intercept.
    pub(super) fn predict(&self, responses: &Array3<f64>) -> Scores {
        let (draws, outputs, rows) = responses.dim();
        let mut weights = Array2::zeros((draws * outputs, self.outer.train.ncols()));
        let mut predict = |split: &Split| {
            split.fit(responses, &mut weights);
            product(weights.view(), split.test.t()).mapv(f64::from)
        };
        let mut inner = Array2::zeros((draws * outputs, rows));
        for split in &self.inner {
            for (&place, scores) in split.places.test.iter().zip(predict(split).columns()) {
                inner.column_mut(place).assign(&scores);
            }
        }
        Scores { inner: unstacked(inner, draws), test: unstacked(predict(&self.outer), draws) }
    }

    /// The weight of each standardised column in each output (rows).
    pub(super) fn weights(&self, responses: &Array3<f64>) -> Array2<f64> {
        let mut weights = Array2::zeros((responses.dim().0 * responses.dim().1, self.outer.train.ncols()));
        self.outer.fit(responses, &mut weights);
        weights.mapv(f64::from)
    }
}

/// Whole groups, dealt without regard to their outcomes.
fn inner_folds(training: &Design) -> Vec<Fold> {
    let mut turns: Vec<usize> = (0..training.patient_names().len()).collect();
    turns.shuffle(&mut generator(0, 0));
    let fold = |fold: usize| {
        let is_tested = |place: &usize| turns[training.patients()[*place]] % INNER_FOLDS == fold;
        let (test, train) = (0..training.rows()).partition(is_tested);
        Fold { train, test }
    };
    (0..INNER_FOLDS).map(fold).filter(|fold| !fold.train.is_empty() && !fold.test.is_empty()).collect()
}

impl Split {
    /// Writes the weight of each column in each output of each draw.
    fn fit(&self, responses: &Array3<f64>, weights: &mut Array2<f32>) {
        let (draws, outputs, _) = responses.dim();
        let shape = (draws, outputs, self.places.train.len());
        let mut own = Array3::from_shape_fn(shape, |(draw, output, place)| {
            responses[(draw, output, self.places.train[place])]
        });
        own -= &(own.sum_axis(Axis(2)) / shape.2 as f64).insert_axis(Axis(2));
        for mut draw in own.outer_iter_mut() {
            let length = (draw.fold(0.0, |sum, value| sum + value * value) / outputs as f64).sqrt();
            draw *= if length > 0.0 { length.recip() } else { 0.0 };
        }

        let columns = self.train.ncols();
        let weights = weights.as_slice_mut().expect("standard layout");
        product_into(weights, super::stacked(&own).mapv(|value| value as f32).view(), self.train.view());
        Arch::new().dispatch(Weighing { correlations: weights, outputs, columns, freedom: self.freedom });
    }
}

/// [`weigh`] on every draw, compiled for the processor that is found at run time.
struct Weighing<'a> {
    correlations: &'a mut [f32],
    outputs: usize,
    columns: usize,
    freedom: f32,
}

impl WithSimd for Weighing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let mut evidence = vec![0.0; self.columns];
        for correlations in self.correlations.chunks_exact_mut(self.outputs * self.columns) {
            weigh(correlations, &mut evidence, self.freedom);
        }
    }
}

/// Multiplies each column's correlations, one run per output, by its share of the `evidence`, which is scratch space.
#[inline(always)]
fn weigh(correlations: &mut [f32], evidence: &mut [f32], freedom: f32) {
    evidence.fill(0.0);
    for output in correlations.chunks_exact(evidence.len()) {
        for (explained, correlation) in evidence.iter_mut().zip(output) {
            *explained += correlation * correlation;
        }
    }
    let exponent = |explained: f32| {
        let explained = if explained < MOST_EXPLAINED { explained } else { MOST_EXPLAINED };
        0.25 * freedom * explained / (1.0 - explained)
    };
    // Non-negative floats are ordered as their bits are, and a maximum of integers vectorises.
    let top =
        exponent(f32::from_bits(evidence.iter().fold(0, |top, explained| explained.to_bits().max(top))));
    for value in evidence.iter_mut() {
        *value = decay(top - exponent(*value));
    }
    let (chunks, rest) = evidence.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, value)| *lane += value);
    }
    let share = lanes.iter().chain(rest).sum::<f32>().recip();
    for output in correlations.chunks_exact_mut(evidence.len()) {
        for (correlation, evidence) in output.iter_mut().zip(&*evidence) {
            *correlation *= evidence * share;
        }
    }
}

/// About exp(-x), as (1 - x/32)³². It stops at 2⁻³², well clear of slow subnormals.
#[inline(always)]
fn decay(x: f32) -> f32 {
    let base = 1.0 - x / 32.0;
    (0..5).fold(if base > 0.5 { base } else { 0.5 }, |power, _| power * power)
}
