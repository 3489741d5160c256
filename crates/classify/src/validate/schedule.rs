//! Which folds give the scores, and which the permutations.

use mscat_progress::Meter;

use super::trials::{Permuting, Run, Trials};
use crate::design::check_permutations;
use crate::{Design, Fold, Measure, Result, Splitting};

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

pub(super) struct Schedule {
    /// The folds that give the scores.
    pub folds: Vec<Fold>,
    /// Folds that do not depend on the outcome.
    pub blind: Vec<Fold>,
    /// How many of `folds` the permutations use, or `None` if they use `blind` instead.
    permuted: Option<usize>,
    permutations: usize,
    measure: Measure,
}

impl Schedule {
    pub fn new(design: &Design, splits: &Splits, permutations: usize) -> Result<Self> {
        check_permutations(permutations)?;
        let has_rare_class = design.class_groups().iter().any(|groups| groups.len() < FEW_GROUPS);
        let needs_blind_folds = permutations > 0 && has_rare_class && !design.is_paired();
        let blind_folds =
            |splitting: &Splitting, repeats| design.blind_folds(&Splitting { repeats, ..*splitting });
        let (folds, blind, permuted) = match splits {
            Splits::Dealt(splitting) => {
                let folds = design.folds(splitting)?;
                let repeats = PERMUTED_GROUPS.div_ceil(design.patient_names().len()).min(splitting.repeats);
                if needs_blind_folds {
                    (folds, blind_folds(splitting, repeats.max(BLIND_REPEATS)), None)
                } else {
                    let permuted = folds.len() / splitting.repeats * repeats;
                    (folds, blind_folds(splitting, repeats), Some(permuted))
                }
            }
            Splits::Given(folds) => {
                design.check_folds(folds)?;
                if needs_blind_folds && is_stratified(design, folds) {
                    (folds.clone(), blind_folds(&Splitting::default(), BLIND_REPEATS), None)
                } else {
                    (folds.clone(), folds.clone(), Some(folds.len()))
                }
            }
        };
        Ok(Self { folds, blind, permuted, permutations, measure: design.target().measure() })
    }

    /// How far [`Self::run`] advances its meter.
    pub fn steps(&self) -> usize {
        self.folds.len() + if self.permuted.is_none() { self.blind.len() } else { 0 }
    }

    pub fn run(&self, trials: &Trials, seed: u64, meter: &Meter) -> Result<Run> {
        let permuting = |folds: usize| Permuting { count: self.permutations, folds, seed };
        if let Some(folds) = self.permuted {
            return trials.run(&self.folds, permuting(folds), meter);
        }
        let mut run =
            trials.run(&self.folds, Permuting { count: 0, ..permuting(self.folds.len()) }, meter)?;
        let blind = trials.without_fold_tables().run(&self.blind, permuting(self.blind.len()), meter)?;
        for (trial, blind) in run.trials.iter_mut().zip(blind.trials) {
            // With no score on its own folds, a method has nothing to test.
            if trial.tallies[0].score(self.measure).is_some() {
                trial.tallies = blind.tallies;
            }
        }
        Ok(run)
    }
}

/// Whether the test folds share out each class's groups as evenly as can be. Batches that follow the outcome do not.
fn is_stratified(design: &Design, folds: &[Fold]) -> bool {
    let tested: Vec<_> = folds.iter().map(|fold| design.subset(&fold.test).class_groups()).collect();
    (0..design.classes().len()).all(|class| {
        let sizes = || tested.iter().map(|groups| groups[class].len());
        sizes().max() <= sizes().min().map(|fewest| fewest + 1)
    })
}
