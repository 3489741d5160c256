//! What a discovery says about the cells at each landmark.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::error::check_saved;
use crate::{Atlas, Counts, Result};

/// The score and the population of each landmark of one atlas. It holds no cell and no sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Membership {
    scores: Vec<f64>,
    populations: Vec<Option<u8>>,
}

impl Membership {
    pub(super) fn new<'a>(scores: ArrayView1<f64>, members: impl Iterator<Item = &'a [usize]>) -> Self {
        let mut populations = vec![None; scores.len()];
        for (landmarks, population) in members.zip(0..) {
            landmarks.iter().for_each(|&landmark| populations[landmark] = Some(population));
        }
        Self { scores: scores.iter().map(|score| (1000.0 * score).round() / 1000.0).collect(), populations }
    }

    /// The number of populations.
    pub fn populations(&self) -> usize {
        self.populations.iter().flatten().max().map_or(0, |&last| usize::from(last) + 1)
    }

    /// The t statistic of the cells around a landmark, which is positive where they are [`super::Direction::Higher`].
    /// With three classes or more, it is that of the class which differs most there.
    ///
    /// # Panics
    /// If the atlas has no such landmark.
    pub fn score(&self, landmark: u32) -> f64 {
        self.scores[landmark as usize]
    }

    /// The position of the population that holds a landmark, if any does.
    ///
    /// # Panics
    /// If the atlas has no such landmark.
    pub fn population(&self, landmark: u32) -> Option<usize> {
        self.populations[landmark as usize].map(usize::from)
    }

    /// Each population's share of a sample's cells.
    pub fn frequencies(&self, counts: &Counts) -> Vec<f64> {
        let mut members = vec![0.0; self.populations()];
        for (population, &count) in self.populations.iter().zip(&counts.0) {
            if let Some(population) = *population {
                members[usize::from(population)] += f64::from(count);
            }
        }
        let cells = counts.cells().max(1) as f64;
        members.into_iter().map(|members| members / cells).collect()
    }

    /// Checks that it belongs to this atlas, as one that was loaded may not.
    pub fn check(&self, atlas: &Atlas) -> Result<()> {
        let fits = self.scores.len() == atlas.landmarks() && self.populations.len() == atlas.landmarks();
        check_saved(fits, "its populations do not fit its landmarks")
    }
}
