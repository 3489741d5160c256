use std::fmt::Display;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::{generator, number};
use crate::error::{check_count, check_setting};
use crate::{Design, Error, Result};

/// One split of the samples. No group stands on both sides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

/// How samples are split for repeated stratified cross-validation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Splitting {
    /// Folds in a repeat; fewer are made if some class has fewer groups than this.
    pub folds: usize,
    /// How often the groups are dealt out afresh.
    pub repeats: usize,
    /// Seeds the dealing.
    pub seed: u64,
}

impl Default for Splitting {
    fn default() -> Self {
        Self { folds: 4, repeats: 5, seed: 0 }
    }
}

impl Design {
    /// Folds that keep each group whole and spread every class evenly, one repeat after another.
    ///
    /// For numbers and survival they are dealt without regard to the outcome.
    pub fn folds(&self, splitting: &Splitting) -> Result<Vec<Fold>> {
        check_setting(splitting.folds >= 2, "the number of folds", splitting.folds, "at least 2")?;
        let repeats = splitting.repeats;
        check_setting((1..=10_000).contains(&repeats), "the number of repeats", repeats, "from 1 to 10,000")?;
        if self.classes().is_empty() {
            let (found, needed) = (self.group_names.len(), 2 * self.groups_per_fold());
            return if found < needed {
                Err(Error::TooFewGroups { found, needed })
            } else {
                Ok(self.blind_folds(splitting))
            };
        }
        let mut count = splitting.folds;
        for (class, groups) in self.classes().iter().zip(self.class_groups()) {
            if let [group] = groups[..] {
                let patient = self.group_names[group].clone();
                return Err(Error::OnePatient { class: class.clone(), patient });
            }
            count = count.min(groups.len().max(2));
        }
        let folds: Vec<Fold> =
            (0..repeats).flat_map(|repeat| self.deal(count, splitting.seed, repeat)).collect();
        self.check_folds(&folds)?;
        Ok(folds)
    }

    /// Folds that do not depend on the outcome, on which a permutation test is exact.
    pub(crate) fn blind_folds(&self, splitting: &Splitting) -> Vec<Fold> {
        let groups = self.group_names.len();
        let count = splitting.folds.min(groups / self.groups_per_fold()).max(2);
        let deal = |repeat| self.deal_by(&vec![Vec::new(); groups], count, splitting.seed, repeat);
        (0..splitting.repeats).flat_map(deal).collect()
    }

    /// The fewest groups that leave a test fold something to rank.
    fn groups_per_fold(&self) -> usize {
        if self.paired { 1 } else { 2 }
    }

    /// One fold for each distinct batch, given one batch per row.
    ///
    /// A group that has a row in the held-out batch is left out of that fold's training rows altogether.
    pub fn leave_groups_out(&self, batches: impl IntoIterator<Item: Ord + Display>) -> Result<Vec<Fold>> {
        let (batches, names) = number(batches);
        check_count("group names, one per sample", self.rows(), batches.len())?;
        let fold = |(batch, name): (usize, &String)| {
            let fold = self.holding_out(|row| batches[row] == batch);
            match self.class_missing_from(&fold.train) {
                Some(class) => Err(Error::ClassHeldOut { class, held_out: format!("{name:?}") }),
                None => Ok(fold),
            }
        };
        names.iter().enumerate().map(fold).collect()
    }

    /// One repeat of `count` stratified folds.
    pub(crate) fn deal(&self, count: usize, seed: u64, repeat: usize) -> Vec<Fold> {
        self.deal_by(&self.group_classes(), count, seed, repeat)
    }

    /// Each group goes to the fold that most lacks its `classes`, and among those to the smallest.
    fn deal_by(&self, classes: &[Vec<usize>], count: usize, seed: u64, repeat: usize) -> Vec<Fold> {
        let rows = self.group_rows();
        let totals: Vec<usize> = self.class_groups().iter().map(Vec::len).collect();
        let mut order: Vec<usize> = (0..classes.len()).collect();
        order.shuffle(&mut generator(seed, repeat));
        // Rare classes go first, while there is still room to spread them.
        order.sort_by_key(|&group| classes[group].iter().map(|&class| totals[class]).min());

        let mut held = vec![vec![0.0; totals.len()]; count];
        let mut sizes = vec![0; count];
        let mut fold_of = vec![0; classes.len()];
        for group in order {
            let crowding = |fold: usize| classes[group].iter().map(|&class| held[fold][class]).sum::<f64>();
            let by_need =
                |&a: &usize, &b: &usize| crowding(a).total_cmp(&crowding(b)).then(sizes[a].cmp(&sizes[b]));
            let fold = (0..count).min_by(by_need).unwrap_or(0);
            for &class in &classes[group] {
                held[fold][class] += (totals[class] as f64).powi(-2);
            }
            sizes[fold] += rows[group].len();
            fold_of[group] = fold;
        }
        (0..count).map(|fold| self.holding_out(|row| fold_of[self.groups[row]] == fold)).collect()
    }

    /// Folds are plain values that a caller may have written, so each is checked before use.
    pub(crate) fn check_folds(&self, folds: &[Fold]) -> Result<()> {
        check_setting(!folds.is_empty(), "the number of folds", 0, "at least 1")?;
        for (fold, Fold { train, test }) in folds.iter().enumerate() {
            let refuse = |cause: String| Err(Error::Fold { fold, cause });
            if let Some(row) = train.iter().chain(test).find(|&&row| row >= self.rows()) {
                return refuse(format!("it names row {row} of {} samples", self.rows()));
            }
            if test.is_empty() {
                return refuse("it has no test rows".into());
            }
            if train.is_empty() {
                return refuse("it has no rows to learn from".into());
            }
            let tested = self.has_row_in(test);
            if let Some(&row) = train.iter().find(|&&row| tested[self.groups[row]]) {
                return refuse(format!("patient {:?} is on both sides", self.group_names[self.groups[row]]));
            }
            if let Some(class) = self.class_missing_from(train) {
                return Err(Error::ClassHeldOut { class, held_out: format!("fold {fold}") });
            }
        }
        Ok(())
    }

    fn holding_out(&self, is_tested: impl Fn(usize) -> bool) -> Fold {
        let rows = 0..self.rows();
        let test: Vec<usize> = rows.clone().filter(|&row| is_tested(row)).collect();
        let tested = self.has_row_in(&test);
        Fold { train: rows.filter(|&row| !tested[self.groups[row]]).collect(), test }
    }

    fn has_row_in(&self, rows: &[usize]) -> Vec<bool> {
        let mut has = vec![false; self.group_names.len()];
        rows.iter().for_each(|&row| has[self.groups[row]] = true);
        has
    }
}
