use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::design::{Dice, pick};
use crate::error::check_setting;
use crate::{Design, Result};

/// How groups are resampled for intervals.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resampling {
    /// The number of bootstrap cohorts.
    pub draws: usize,
    /// Seeds them.
    pub seed: u64,
}

impl Default for Resampling {
    fn default() -> Self {
        Self { draws: 1000, seed: 0 }
    }
}

impl Resampling {
    pub(super) fn check(&self) -> Result<()> {
        let allowed = (1..=1_000_000).contains(&self.draws);
        check_setting(allowed, "the number of bootstrap draws", self.draws, "from 1 to 1,000,000")
    }
}

/// Draws tested groups with replacement, each from among those with the same classes.
pub(super) struct Bootstrap {
    /// The number of groups of each kind. Groups are numbered kind by kind.
    kinds: Vec<usize>,
    /// Each row's group, or the number of groups if it is not tested.
    group_of: Vec<usize>,
    resampling: Resampling,
}

impl Bootstrap {
    pub fn new(design: &Design, tested: &[usize], resampling: &Resampling) -> Self {
        let subset = design.subset(tested);
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (classes, rows) in subset.group_classes().into_iter().zip(subset.group_rows()) {
            kinds.entry(classes).or_default().push(pick(tested, &rows));
        }
        let mut group_of = vec![kinds.values().map(Vec::len).sum(); design.rows()];
        for (group, rows) in kinds.values().flatten().enumerate() {
            rows.iter().for_each(|&row| group_of[row] = group);
        }
        Self { kinds: kinds.values().map(Vec::len).collect(), group_of, resampling: *resampling }
    }

    pub fn groups(&self) -> usize {
        self.kinds.iter().sum()
    }

    /// `figures` with every row counted once, and then in each draw, given the times that each row is counted.
    pub fn figures<T: Send>(&self, figures: impl Fn(&[f64]) -> T + Sync) -> (T, Vec<T>) {
        let draws = (0..self.resampling.draws).into_par_iter().map(|draw| figures(&self.weights(draw)));
        (figures(&vec![1.0; self.group_of.len()]), draws.collect())
    }

    fn weights(&self, draw: usize) -> Vec<f64> {
        let mut dice = Dice::new(self.resampling.seed, draw);
        let (mut times, mut first) = (vec![0_u32; self.groups() + 1], 0);
        for &count in &self.kinds {
            (0..count).for_each(|_| times[first + dice.below(count)] += 1);
            first += count;
        }
        self.group_of.iter().map(|&group| times[group].into()).collect()
    }
}
