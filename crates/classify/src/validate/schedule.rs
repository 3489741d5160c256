//! Which folds give the scores, and which the permutations.

use mscat_progress::Meter;

use super::tally::Tally;
use super::trials::{Permuting, Refits, Run, Trial, Trials};
use crate::design::{check_permutations, p_value};
use crate::{Design, Fold, Result, Splitting};

/// With fewer groups than this in some class, shuffled labels fall so unevenly into folds that were stratified on
/// the true ones that they are no fair comparison.
const FEW_GROUPS: usize = 8;
/// The folds that are dealt afresh for such a cohort have at least this many repeats, and test this many groups in all.
/// In a tiny cohort many of them hold one class, and so rank nothing.
const BLIND_REPEATS: usize = 5;
const BLIND_GROUPS: usize = 100;
/// Permutations are tried on as many repeats as test about this many groups in all. More would add little power.
const PERMUTED_GROUPS: usize = 600;
/// Beyond this many rows, models are fitted afresh to fewer of the permutations, but to no fewer than the second.
const LARGE_COHORT: usize = 200;
const FEWEST_REFITS: usize = 99;
/// A tree or an SVM costs a whole fit per permutation. These are its fewest and its most, on as many repeats as test
/// about `SLOW_GROUPS` groups in all.
const SLOW_REFITS: [usize; 2] = [19, 99];
const SLOW_GROUPS: usize = 30;

/// Where the folds come from.
#[derive(Debug, Clone, PartialEq)]
pub enum Splits {
    /// From [`Design::folds`].
    Dealt(Splitting),
    /// From the caller, such as [`Design::leave_groups_out`].
    Given(Vec<Fold>),
}

pub(super) struct Schedule<'a> {
    design: &'a Design,
    /// The folds that give the scores.
    pub folds: Vec<Fold>,
    /// Folds that do not depend on the outcome.
    pub blind: Vec<Fold>,
    /// How many of `folds` the permutations use, or `None` if they use `blind` instead.
    permuted: Option<usize>,
    permutations: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(design: &'a Design, splits: &Splits, permutations: usize) -> Result<Self> {
        check_permutations(permutations)?;
        let has_rare_class = design.class_groups().iter().any(|groups| groups.len() < FEW_GROUPS);
        let needs_blind_folds = permutations > 0 && has_rare_class && !design.is_paired();
        let blind_repeats = BLIND_GROUPS.div_ceil(design.patient_names().len()).max(BLIND_REPEATS);
        let blind_folds =
            |splitting: &Splitting, repeats| design.blind_folds(&Splitting { repeats, ..*splitting });
        let (folds, blind, permuted) = match splits {
            Splits::Dealt(splitting) => {
                let folds = design.folds(splitting)?;
                let repeats = PERMUTED_GROUPS.div_ceil(design.patient_names().len()).min(splitting.repeats);
                if needs_blind_folds {
                    (folds, blind_folds(splitting, repeats.max(blind_repeats)), None)
                } else {
                    let permuted = folds.len() / splitting.repeats * repeats;
                    (folds, blind_folds(splitting, repeats), Some(permuted))
                }
            }
            Splits::Given(folds) => {
                design.check_folds(folds)?;
                if needs_blind_folds && is_stratified(design, folds) {
                    (folds.clone(), blind_folds(&Splitting::default(), blind_repeats), None)
                } else {
                    (folds.clone(), folds.clone(), Some(folds.len()))
                }
            }
        };
        Ok(Self { design, folds, blind, permuted, permutations })
    }

    /// How far [`Self::run`] advances its meter.
    pub fn steps(&self) -> usize {
        self.folds.len() + if self.permuted.is_none() { self.blind.len() } else { 0 }
    }

    /// The permutations to which linear models are fitted afresh.
    pub fn refits(&self) -> usize {
        self.affordable(self.permutations, FEWEST_REFITS)
    }

    pub fn run(&self, trials: &Trials, seed: u64, meter: &Meter) -> Result<Run> {
        let mut run = match self.permuted {
            Some(folds) => trials.run(&self.folds, self.permuting(&self.folds[..folds], seed), meter)?,
            None => {
                let mut run = trials.run(&self.folds, Permuting::default(), meter)?;
                let blind = trials.without_fold_tables().run(
                    &self.blind,
                    self.permuting(&self.blind, seed),
                    meter,
                )?;
                run.trials
                    .iter_mut()
                    .zip(blind.trials)
                    .for_each(|(trial, blind)| trial.tallies = blind.tallies);
                run
            }
        };
        run.trials.iter_mut().for_each(|trial| trial.p_value = self.p_value(trial, seed));
        Ok(run)
    }

    /// As many of the permutations as cost no more than all of them would in a cohort of [`LARGE_COHORT`].
    fn affordable(&self, permutations: usize, fewest: usize) -> usize {
        (permutations * LARGE_COHORT / self.design.rows()).max(fewest).min(permutations)
    }

    fn permuting(&self, folds: &[Fold], seed: u64) -> Permuting {
        let wanted = self.design.rows() * SLOW_GROUPS.div_ceil(self.design.patient_names().len());
        let tested =
            folds.iter().scan(0, |tested, fold| Some(std::mem::replace(tested, *tested + fold.test.len())));
        let slow = Refits {
            count: self.affordable(self.permutations.min(SLOW_REFITS[1]), SLOW_REFITS[0]),
            folds: tested.take_while(|&before| before < wanted).count(),
        };
        Permuting { linear: Refits { count: self.refits(), folds: folds.len() }, slow, seed }
    }

    /// If fewer permutations were refitted than were asked for, and none did as well, a second test may lower the
    /// p-value. It shuffles outcomes within the first test fold, which leaves that fold's model as it is. Both tests
    /// are exact, and each level is decided by only one of them, so the result is exact too.
    fn p_value(&self, trial: &Trial, seed: u64) -> Option<f64> {
        let (measure, refits) = (self.design.target().measure(), trial.permuted().len());
        // The test may have used other folds, or fewer. Luck there must not lend a small p-value to a poor score.
        let shown = trial.whole.score(measure)?;
        let ahead = trial.permuted().iter().filter(|tally| tally.score(measure) > Some(shown)).count();
        let refitted = Tally::p_value(&trial.tallies, measure)?.max(p_value(ahead, refits));
        if refits == self.permutations || refitted > p_value(0, refits) {
            return Some(refitted);
        }
        let tested = self.design.subset(&self.folds[0].test);
        let shuffled = Tally::of_shuffles(&tested, &trial.outputs[0], self.permutations, seed);
        Some(Tally::p_value(&shuffled, measure).map_or(refitted, |within| within.min(refitted)))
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
