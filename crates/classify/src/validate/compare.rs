//! Several views and their blend, on the same folds.

use mscat_progress::{Meter, Stage, Watcher, in_parallel};
use serde::{Deserialize, Serialize};

use super::freedman_lane::p_value_of_gain;
use super::trials::{Permuting, Run, Trials};
use super::{FeatureView, Gain, Performance, Resampling};
use crate::design::check_permutations;
use crate::{Design, Fold, Result, Splitting};

/// With fewer groups than this in some class, shuffled labels fall so unevenly into folds that were stratified on
/// the true ones that they are no fair comparison.
const FEW_GROUPS: usize = 8;
/// The fewest repeats of the folds that are dealt afresh for such a cohort.
const BLIND_REPEATS: usize = 5;
/// Permutations are tried on as many repeats as test about this many groups in all. More would add little power.
const PERMUTED_GROUPS: usize = 600;

/// Where the folds come from.
#[derive(Debug, Clone, PartialEq)]
pub enum Splits {
    /// From [`Design::folds`].
    Dealt(Splitting),
    /// From the caller, such as [`Design::leave_groups_out`].
    Given(Vec<Fold>),
}

/// How views are compared.
#[derive(Debug, Clone, PartialEq)]
pub struct ValidationPlan {
    /// The folds.
    pub splits: Splits,
    /// With none there are no p-values. Trees and SVMs use at most 199.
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
    check_permutations(plan.permutations)?;
    plan.resampling.check()?;
    let schedule = Schedule::new(design, plan)?;
    let (count, seed) = (plan.permutations, plan.resampling.seed);
    let redeals = count > 0 && schedule.redeals;
    let adjusts = count > 0 && design.covariates().is_some();
    let steps = schedule.folds.len() + schedule.blind.len() * (usize::from(redeals) + usize::from(adjusts));
    let meter = Meter::start(watcher, Stage::Validating, steps)?;

    let permuting = Permuting { count, folds: schedule.permuted, seed };
    let mut run =
        trials.run(&schedule.folds, if redeals { Permuting::default() } else { permuting }, &meter)?;
    if redeals {
        let permuting = Permuting { folds: schedule.blind.len(), ..permuting };
        let blind = trials.without_fold_tables().run(&schedule.blind, permuting, &meter)?;
        run.trials.iter_mut().zip(blind.trials).for_each(|(trial, blind)| trial.tallies = blind.tallies);
    }
    let test_gain = || p_value_of_gain(design, views, &schedule.blind, count, seed, &meter);
    let p_value = adjusts.then(test_gain).transpose()?;

    let mut methods = in_parallel(&run.trials, |trial| -> Result<_> {
        meter.advance(0)?;
        Ok(Performance::cross_validated(design, &schedule.folds, trial, &plan.resampling))
    })?;
    let mut last = || methods.pop().expect("a result for each method");
    let headline = last();
    let covariates = design.covariates().map(|_| {
        let without = last();
        let alone = last();
        Adjusted { gain: headline.gain_over(&alone).map(|gain| Gain { p_value, ..gain }), alone, without }
    });
    let weights = mean_weights(views, &run);
    Ok(Comparison { headline, views: methods, weights, covariates, folds: schedule.folds.len() })
}

/// The folds that each part of a comparison uses.
struct Schedule {
    /// Those that give the scores.
    folds: Vec<Fold>,
    /// How many of them the permutations use.
    permuted: usize,
    /// Folds that do not depend on the outcome.
    blind: Vec<Fold>,
    /// Whether the permutations use those instead.
    redeals: bool,
}

impl Schedule {
    fn new(design: &Design, plan: &ValidationPlan) -> Result<Self> {
        let splitting = match &plan.splits {
            Splits::Dealt(splitting) => splitting,
            Splits::Given(folds) => {
                design.check_folds(folds)?;
                return Ok(Self {
                    folds: folds.clone(),
                    permuted: folds.len(),
                    blind: folds.clone(),
                    redeals: false,
                });
            }
        };
        let folds = design.folds(splitting)?;
        let enough = PERMUTED_GROUPS.div_ceil(design.patient_names().len());
        let redeals =
            !design.is_paired() && design.class_groups().iter().any(|groups| groups.len() < FEW_GROUPS);
        let repeats = enough.min(splitting.repeats);
        let blind_repeats = if redeals { repeats.max(BLIND_REPEATS) } else { repeats };
        Ok(Self {
            permuted: folds.len() / splitting.repeats * repeats,
            blind: design.blind_folds(&Splitting { repeats: blind_repeats, ..*splitting }),
            folds,
            redeals,
        })
    }
}

fn mean_weights(views: &[FeatureView], run: &Run) -> Vec<f64> {
    let mut weights = vec![0.0; views.len()];
    let blended = weights.iter_mut().zip(views).filter(|(_, view)| view.blended);
    for (place, (weight, _)) in blended.enumerate() {
        *weight = run.shares.iter().map(|shares| shares[place]).sum::<f64>() / run.shares.len() as f64;
    }
    weights
}
