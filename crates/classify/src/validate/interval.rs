//! Intervals for scores, and for the differences between them.
//!
//! Resampling fixed held-out scores misses the variance of training (Bates, Hastie and Tibshirani, 2024). The
//! permutations refit the model, so their spread has it. That spread gives a score interval in the manner of
//! Wilson's, which is joined to the bootstrap's. `cargo xtask calibrate` measures the coverage.

use serde::{Deserialize, Serialize};

use super::mean;
use super::tally::{Moments, Tally};

/// The share left outside each end of an interval, and the normal quantile that leaves it.
const TAIL: f64 = 0.025;
const Z: f64 = 1.959_964;
/// A figure's standard deviation is taken to follow θ(1 - θ) to this power, with θ its place in its range.
const TAPER: f64 = 0.6;
/// A figure's log odds over chance are taken to grow with the training rows to at most this power.
const STEEPEST_GROWTH: f64 = 0.75;
/// Fewer permutations than this tell too little of their spread.
const FEWEST_PERMUTATIONS: usize = 19;
/// Without them, the bootstrap's interval of a cross-validated figure is stretched by this much.
const STRETCH: f64 = 1.5;
/// The share of two scores' bootstrap correlation that is trusted. Their errors of training are less alike.
const TRUSTED_CORRELATION: f64 = 0.95;
/// A gain's interval is narrowed by this. Both scores' intervals allow for more training rows, which help both alike.
const GAIN_WIDTH: f64 = 0.9;

/// A figure with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The figure on the groups at hand.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// One score less another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    /// The difference.
    pub estimate: Estimate,
    /// The chance of so much in favour of the first if it is no better.
    pub p_value: Option<f64>,
}

/// What is known of the variation that the bootstrap misses.
#[derive(Clone, Copy)]
pub(super) struct Variation<'a> {
    /// Of the permutations, if there were any.
    pub permuted: &'a [Tally],
    /// All rows over those that a fold trains on, if the rows that were tested were also trained on in other folds.
    pub growth: Option<f64>,
}

impl Variation<'_> {
    /// The interval of a `value` from 0 to 1, given its bootstrap `draws` over this many `groups`, and its `figure`
    /// in a permutation.
    pub fn interval(
        &self,
        value: f64,
        mut draws: Vec<f64>,
        groups: usize,
        figure: impl Fn(&Tally) -> Option<f64>,
    ) -> Estimate {
        draws.sort_by(f64::total_cmp);
        let quantile =
            |share: f64| draws.get((share * draws.len() as f64) as usize).copied().unwrap_or(value);
        let resampled = [quantile(TAIL), quantile(1.0 - TAIL)];

        let nulls: Vec<f64> = self.permuted.iter().filter_map(figure).collect();
        let [low, high] = if nulls.len() >= FEWEST_PERMUTATIONS {
            score_interval(value, &nulls, self.growth.unwrap_or(1.0))
        } else if self.growth.is_some() {
            resampled.map(|end| (value + STRETCH * (end - value)).clamp(0.0, 1.0))
        } else {
            resampled
        };
        // Resampling a faultless result gives an interval of no width. Yet a cohort of this size can miss a kind
        // of group altogether, so the interval leaves room for the largest share that it might have missed.
        let seen = TAIL.powf((groups as f64).recip());
        Estimate {
            value,
            low: low.min(resampled[0]).min(value * seen),
            high: high.max(resampled[1]).max(1.0 - (1.0 - value) * seen),
        }
    }
}

/// The true figures from which `value` is within [`Z`] standard deviations, given its values under no signal.
fn score_interval(value: f64, nulls: &[f64], growth: f64) -> [f64; 2] {
    let centre = mean(nulls.iter().copied()).unwrap_or(0.5);
    let variance = nulls.iter().map(|null| (null - centre).powi(2)).sum::<f64>() / (nulls.len() - 1) as f64;
    let shape = |figure: f64| (figure * (1.0 - figure)).powf(TAPER);
    let centre = centre.clamp(0.01, 0.99);
    let reach = Z * variance.sqrt() / shape(centre);
    let [low, high] = [0.0, 1.0].map(|mut outside: f64| {
        let mut inside = value;
        for _ in 0..40 {
            let middle = inside.midpoint(outside);
            if (middle - value).abs() <= reach * shape(middle) {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        inside
    });
    // The model that is saved learns from `growth` times as many rows as a fold's, and may be better for it.
    let odds = |figure: f64| figure / (1.0 - figure);
    let grown = odds(centre) * (odds(high) / odds(centre)).powf(growth.powf(STEEPEST_GROWTH));
    [low, high.max(1.0 - 1.0 / (1.0 + grown))]
}

impl Gain {
    /// From two scores' own intervals (Zou and Donner, 2008), and their values in the same bootstrap draws.
    pub(super) fn new(ours: Estimate, theirs: Estimate, draws: &[[f64; 2]]) -> Self {
        let means = [0, 1].map(|side| mean(draws.iter().map(|draw| draw[side])).unwrap_or(0.0));
        let mut moments = Moments::default();
        draws.iter().for_each(|draw| moments.add(draw[0] - means[0], draw[1] - means[1], 1.0));
        let correlation = TRUSTED_CORRELATION * moments.correlation().unwrap_or(0.0).max(0.0);
        let joined = |a: f64, b: f64| (a * a + b * b - 2.0 * correlation * a * b).sqrt();

        let value = ours.value - theirs.value;
        let below = joined(ours.value - ours.low, theirs.high - theirs.value);
        let above = joined(ours.high - ours.value, theirs.value - theirs.low);
        let deviation = if value > 0.0 { below / Z } else { above / Z };
        let p_value = 0.5 * libm::erfc(value / deviation.max(f64::MIN_POSITIVE) / std::f64::consts::SQRT_2);
        let estimate = Estimate { value, low: value - GAIN_WIDTH * below, high: value + GAIN_WIDTH * above };
        Self { estimate, p_value: Some(p_value) }
    }
}
