//! Several views and their blend, on the same folds.

use mscat_progress::{Meter, Stage, Watcher, in_parallel};
use serde::{Deserialize, Serialize};

use super::freedman_lane::p_value_of_gain;
use super::schedule::{Schedule, Splits};
use super::trials::{Run, Trials};
use super::{FeatureView, Gain, Performance, Resampling};
use crate::{Design, Result, Splitting};

/// How views are compared.
#[derive(Debug, Clone, PartialEq)]
pub struct ValidationPlan {
    /// The folds.
    pub splits: Splits,
    /// With none there are no p-values. See also [`Performance::refits`].
    pub permutations: usize,
    /// For intervals. Its seed also seeds the permutations.
    pub resampling: Resampling,
}

impl Default for ValidationPlan {
    fn default() -> Self {
        Self {
            splits: Splits::Dealt(Splitting::default()),
            permutations: 999,
            resampling: Resampling::default(),
        }
    }
}

/// What [`compare`] found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The model that [`crate::Predictor`] fits: the blend, with the covariates if there are any.
    pub headline: Performance,
    /// Each view alone, without covariates.
    pub views: Vec<Performance>,
    /// Each view's mean share of the blend; zero for one that is only reported.
    pub weights: Vec<f64>,
    /// What the features add to the covariates, if there are any.
    pub covariates: Option<Adjusted>,
    /// The number of folds, over all repeats.
    pub folds: usize,
}

/// The headline taken apart into the covariates and the features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjusted {
    /// The covariates alone.
    pub alone: Performance,
    /// The blend without them.
    pub without: Performance,
    /// The headline's score less that of the covariates alone. Its p-value is the chance that features which say
    /// nothing beyond the covariates predict so well what those leave.
    pub gain: Option<Gain>,
}

/// Cross-validates every view, and the blend of those that are marked so, on the same folds.
///
/// Everything that reads the outcome is fitted and tuned afresh in each fold and each permutation.
pub fn compare(
    design: &Design,
    views: &[FeatureView],
    plan: &ValidationPlan,
    watcher: Watcher,
) -> Result<Comparison> {
    let trials = Trials::new(design, views)?;
    plan.resampling.check()?;
    let seed = plan.resampling.seed;
    let schedule = Schedule::new(design, &plan.splits, plan.permutations)?;
    let tests_gain = plan.permutations > 0 && design.covariates().is_some();
    let steps = schedule.steps() + if tests_gain { schedule.blind.len() } else { 0 };
    let meter = Meter::start(watcher, Stage::Validating, steps)?;

    let run = schedule.run(&trials, seed, &meter)?;
    let test_gain = || p_value_of_gain(design, views, &schedule.blind, schedule.refits(), seed, &meter);
    let p_value = tests_gain.then(test_gain).transpose()?;

    let mut methods = in_parallel(&run.trials, |trial| -> Result<_> {
        meter.advance(0)?;
        Ok(Performance::cross_validated(design, &schedule.folds, trial, &plan.resampling))
    })?;
    let mut last = || methods.pop().expect("a result for each method");
    let headline = last();
    let covariates = design.covariates().map(|_| {
        let without = last();
        let alone = last();
        // What does not raise the score is no gain, however well it follows the residuals.
        let tested = |gain: Gain| Gain {
            p_value: p_value.map(|p: f64| if gain.estimate.value > 0.0 { p } else { p.max(0.5) }),
            ..gain
        };
        Adjusted { gain: headline.gain_over(&alone).map(tested), alone, without }
    });
    let weights = mean_weights(views, &run);
    Ok(Comparison { headline, views: methods, weights, covariates, folds: schedule.folds.len() })
}

fn mean_weights(views: &[FeatureView], run: &Run) -> Vec<f64> {
    let mut weights = vec![0.0; views.len()];
    let blended = weights.iter_mut().zip(views).filter(|(_, view)| view.blended);
    for (place, (weight, _)) in blended.enumerate() {
        *weight = run.shares.iter().map(|shares| shares[place]).sum::<f64>() / run.shares.len() as f64;
    }
    weights
}
