use std::collections::BTreeMap;

use rand::Rng;
use rand::distributions::Uniform;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::design::{generator, pick};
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
    rows: usize,
    /// The rows of each group of each kind.
    kinds: Vec<Vec<Vec<usize>>>,
    resampling: Resampling,
}

impl Bootstrap {
    pub fn new(design: &Design, tested: &[usize], resampling: &Resampling) -> Self {
        let subset = design.subset(tested);
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (classes, rows) in subset.group_classes().into_iter().zip(subset.group_rows()) {
            kinds.entry(classes).or_default().push(pick(tested, &rows));
        }
        Self { rows: design.rows(), kinds: kinds.into_values().collect(), resampling: *resampling }
    }

    pub fn groups(&self) -> usize {
        self.kinds.iter().map(Vec::len).sum()
    }

    /// `figures` with every row counted once, and then in each draw, given the times that each row is counted.
    pub fn figures<T: Send>(&self, figures: impl Fn(&[f64]) -> T + Sync) -> (T, Vec<T>) {
        let draws = (0..self.resampling.draws).into_par_iter().map(|draw| figures(&self.weights(draw)));
        (figures(&vec![1.0; self.rows]), draws.collect())
    }

    fn weights(&self, draw: usize) -> Vec<f64> {
        let mut generator = generator(self.resampling.seed, draw);
        let mut weights = vec![0.0; self.rows];
        for groups in &self.kinds {
            let (choice, mut times) = (Uniform::new(0, groups.len() as u32), vec![0.0; groups.len()]);
            groups.iter().for_each(|_| times[generator.sample(choice) as usize] += 1.0);
            for (rows, times) in groups.iter().zip(times) {
                rows.iter().for_each(|&row| weights[row] = times);
            }
        }
        weights
    }
}
