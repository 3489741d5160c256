//! From the neighbourhoods that pass the test to whole populations.
//!
//! The test finds only the core of a population, and a wide neighbourhood also passes when it merely borders on one.
//! So the landmarks that lean one way are split into communities, and those that hold the centre of a passing
//! neighbourhood are kept, trimmed and filled in. This decides where a population ends, and never whether anything
//! is reported.

use mscat_classify::{ColumnAssociations, Design};
use mscat_graph::SparseGraph;
use ndarray::{Array1, ArrayView2, s};

use super::communities::{Cloud, communities};
use super::untested;
use crate::{Atlas, Counts, Result};

/// A landmark leans one way if its own t statistic passes the first of these, and that of its surroundings the second.
const LEANS: [f64; 2] = [1.0, 2.0];
/// Cells with a t statistic above this follow the outcome by themselves, whatever lies beside them.
const CLEAR: f64 = 4.0;
/// A landmark dilutes a population if it lowers the statistic by this many standard errors.
const DILUTES: f64 = 2.5;
/// A community is cut to its strongest landmarks if its statistic gains this factor.
const WORTH_CUTTING: f64 = 1.4;
/// A population surrounds a landmark that gives it this share of its links.
const SURROUNDED: f64 = 1.0 / 3.0;

/// One way in which abundance can follow the outcome.
#[derive(Clone, Copy)]
pub(super) struct Contrast {
    /// The column of the test's statistics.
    pub column: usize,
    /// 1 for more cells, and -1 for fewer.
    pub sign: f64,
}

/// Some landmarks that follow the outcome together.
pub(super) struct Candidate {
    pub landmarks: Vec<usize>,
    pub contrast: Contrast,
    pub p_value: f64,
    /// The t statistic of their cells taken together, which is positive if they lean the contrast's way.
    statistic: f64,
    pub correlation: f64,
    /// The change in their log frequency, times their distance from the average cell. P-values cannot rank
    /// populations, because in a small cohort many have the least that there is.
    salience: f64,
}

/// A test of all neighbourhoods, and what it was made from.
pub(super) struct Evidence<'a> {
    pub atlas: &'a Atlas,
    pub graph: &'a SparseGraph,
    pub cloud: Cloud<'a>,
    pub counts: &'a [Counts],
    pub design: &'a Design,
    pub test: &'a ColumnAssociations,
    pub level: f64,
}

impl Evidence<'_> {
    /// The statistics of the neighbourhoods of one step: landmarks by contrasts.
    pub fn surroundings(&self) -> ArrayView2<'_, f64> {
        self.test.statistics.slice(s![self.atlas.landmarks()..2 * self.atlas.landmarks(), ..])
    }

    /// Populations that share no landmark, the most striking first.
    pub fn populations(&self) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for column in 0..self.test.statistics.ncols() {
            for sign in [1.0, -1.0] {
                candidates.extend(self.candidates(Contrast { column, sign })?);
            }
        }
        candidates.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.statistic.total_cmp(&a.statistic)));

        let mut kept: Vec<Candidate> = Vec::new();
        let mut is_taken = vec![false; self.atlas.landmarks()];
        for candidate in candidates {
            // Cells that are frequent in one class are also scarce in another, and are reported once.
            let free: Vec<usize> = candidate.landmarks.iter().copied().filter(|&at| !is_taken[at]).collect();
            if 2 * free.len() <= candidate.landmarks.len() {
                continue;
            }
            let Some(candidate) = self.candidate(free, candidate.contrast)? else { continue };
            // A weak community may owe its passing neighbourhood to a stronger one beside it.
            if kept.is_empty() || candidate.statistic > CLEAR {
                candidate.landmarks.iter().for_each(|&landmark| is_taken[landmark] = true);
                kept.push(candidate);
            }
        }
        let mut filled = Vec::new();
        for Candidate { landmarks, contrast, .. } in kept {
            filled.extend(self.candidate(self.filled(landmarks, contrast, &mut is_taken)?, contrast)?);
        }
        filled.sort_by(|a, b| b.salience.total_cmp(&a.salience));
        Ok(filled)
    }

    /// Adds the landmarks that a population surrounds and that do not dilute it. Where each landmark has few cells,
    /// many of a true population's fail to lean its way by chance.
    fn filled(
        &self,
        mut landmarks: Vec<usize>,
        contrast: Contrast,
        is_taken: &mut [bool],
    ) -> Result<Vec<usize>> {
        loop {
            landmarks.sort_unstable();
            let is_surrounded = |&at: &usize| {
                let links = self.graph.weights.outer_view(at).expect("every landmark has a row");
                let mut weights = [0.0; 2];
                for (other, weight) in links.iter().filter(|&(other, _)| other != at) {
                    weights[usize::from(landmarks.binary_search(&other).is_ok())] += weight;
                }
                weights[1] > SURROUNDED * (weights[0] + weights[1])
            };
            let leans = |&at: &usize| contrast.sign * self.surroundings()[(at, contrast.column)] > LEANS[1];
            let near: Vec<usize> =
                (0..is_taken.len()).filter(|&at| !is_taken[at]).filter(leans).filter(is_surrounded).collect();
            let before = landmarks.len();
            for at in near {
                let with_and_without = |counts: &[u32]| {
                    let total = total(counts, &landmarks);
                    vec![total + counts[at], total]
                };
                let statistics = self.statistics(with_and_without, contrast)?;
                let share =
                    self.cloud.cells(&[at]) / (self.cloud.cells(&[at]) + self.cloud.cells(&landmarks));
                if self.dilution(statistics[0], statistics[1], share) < DILUTES {
                    is_taken[at] = true;
                    landmarks.push(at);
                }
            }
            if landmarks.len() == before {
                return Ok(landmarks);
            }
        }
    }

    fn candidates(&self, contrast: Contrast) -> Result<Vec<Candidate>> {
        let is_seed = |&landmark: &usize| self.p_value(landmark, contrast).is_some();
        let leans = |&landmark: &usize| {
            self.own(landmark, contrast) > LEANS[0]
                && contrast.sign * self.surroundings()[(landmark, contrast.column)] > LEANS[1]
        };
        let landmarks = 0..self.atlas.landmarks();
        if !landmarks.clone().any(|landmark| is_seed(&landmark)) {
            return Ok(Vec::new());
        }
        let leaning: Vec<usize> = landmarks.filter(|landmark| is_seed(landmark) || leans(landmark)).collect();
        let mut candidates = Vec::new();
        for community in communities(self.graph, &self.cloud, &leaning) {
            if community.iter().any(is_seed) {
                let landmarks = self.trimmed(self.core(community, contrast)?, contrast)?;
                candidates.extend(self.candidate(landmarks, contrast)?);
            }
        }
        Ok(candidates)
    }

    /// The landmark's own t statistic, signed by the contrast.
    fn own(&self, landmark: usize, contrast: Contrast) -> f64 {
        contrast.sign * self.test.statistics[(landmark, contrast.column)]
    }

    /// The least p-value of the passing neighbourhoods around a landmark that itself leans the contrast's way.
    fn p_value(&self, landmark: usize, contrast: Contrast) -> Option<f64> {
        let neighbourhoods = (landmark..self.test.p_values.nrows()).step_by(self.atlas.landmarks());
        let agreeing = neighbourhoods.filter(|&neighbourhood| self.own(neighbourhood, contrast) > 0.0);
        let least = agreeing.map(|at| self.test.p_values[(at, contrast.column)]).min_by(f64::total_cmp);
        least.filter(|&p_value| p_value <= self.level && self.own(landmark, contrast) > 0.0)
    }

    /// The whole community, unless its strongest landmarks lie apart and do far better. A rare population may touch a
    /// common one that leans its way by chance, and no single landmark of that is worth trimming.
    fn core(&self, mut landmarks: Vec<usize>, contrast: Contrast) -> Result<Vec<usize>> {
        landmarks.sort_by(|&a, &b| self.own(b, contrast).total_cmp(&self.own(a, contrast)));
        let running_totals = |counts: &[u32]| {
            let add = |total: &mut u32, &landmark: &usize| {
                *total += counts[landmark];
                Some(*total)
            };
            landmarks.iter().scan(0, add).collect()
        };
        let statistics = self.statistics(running_totals, contrast)?;
        let clear = landmarks.partition_point(|&at| self.own(at, contrast) >= CLEAR);
        let first_seed = landmarks.iter().position(|&at| self.p_value(at, contrast).is_some()).unwrap_or(0);
        let whole = landmarks.len() - 1;
        // If the whole beats its best landmark, a part that does better still has only been chosen for its noise.
        if statistics[whole] >= statistics[0] {
            return Ok(landmarks);
        }
        let ends = first_seed.max(clear.saturating_sub(1))..whole;
        let best = ends.max_by(|&a, &b| statistics[a].total_cmp(&statistics[b]));
        let is_worth_it = |&last: &usize| {
            let (core, rest) = landmarks.split_at(last + 1);
            statistics[last] > WORTH_CUTTING * statistics[whole] && self.cloud.are_apart(core, rest)
        };
        if let Some(last) = best.filter(is_worth_it) {
            landmarks.truncate(last + 1);
        }
        Ok(landmarks)
    }

    /// Backward elimination of the landmarks that dilute a community. One seed always stays.
    fn trimmed(&self, mut landmarks: Vec<usize>, contrast: Contrast) -> Result<Vec<usize>> {
        loop {
            let seeds = landmarks.iter().filter(|&&at| self.p_value(at, contrast).is_some()).count();
            let may_go = |&at: &usize| {
                self.own(at, contrast) < CLEAR && (seeds > 1 || self.p_value(at, contrast).is_none())
            };
            let doubtful: Vec<usize> = landmarks.iter().copied().filter(may_go).collect();
            let all_then_without_each = |counts: &[u32]| {
                let total = total(counts, &landmarks);
                std::iter::once(total).chain(doubtful.iter().map(|&at| total - counts[at])).collect()
            };
            let statistics = self.statistics(all_then_without_each, contrast)?;
            let cells = self.cloud.cells(&landmarks);
            let dilutions = doubtful.iter().zip(statistics.iter().skip(1)).map(|(&at, &without)| {
                (at, self.dilution(statistics[0], without, self.cloud.cells(&[at]) / cells))
            });
            match dilutions.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((gone, dilution)) if dilution > DILUTES => landmarks.retain(|&at| at != gone),
                _ => return Ok(landmarks),
            }
        }
    }

    /// How far a statistic falls when it takes in a landmark that has this share of the cells, in units of what a true
    /// member's sampling noise would do. Trimming for any gain at all would only fit that noise.
    fn dilution(&self, with: f64, without: f64, share: f64) -> f64 {
        (without / with.max(f64::EPSILON) - 1.0) / (share / self.counts.len() as f64).sqrt()
    }

    /// The landmarks as a population, if one of them is a seed and their cells together lean the contrast's way.
    fn candidate(&self, landmarks: Vec<usize>, contrast: Contrast) -> Result<Option<Candidate>> {
        let p_value = landmarks.iter().filter_map(|&at| self.p_value(at, contrast)).min_by(f64::total_cmp);
        let logs = self.atlas.log_table(self.counts, |counts| vec![total(counts, &landmarks)]);
        let pooled = untested(self.design, logs.view())?;
        let statistic = contrast.sign * pooled.statistics[(0, contrast.column)];
        let correlation = pooled.correlations[(0, contrast.column)];
        let distance = self.cloud.centre(&landmarks).pow2().sum().sqrt();
        let salience = correlation.abs() * logs.std(0.0) * f64::from(distance);
        let candidate = p_value.map(|p_value| Candidate {
            landmarks,
            contrast,
            p_value,
            statistic,
            correlation,
            salience,
        });
        Ok(candidate.filter(|_| statistic > 0.0))
    }

    /// The t statistics of the sets of cells that `sets` counts in each sample, signed by the contrast.
    fn statistics(
        &self,
        sets: impl Fn(&[u32]) -> Vec<u32> + Sync,
        contrast: Contrast,
    ) -> Result<Array1<f64>> {
        let logs = self.atlas.log_table(self.counts, sets);
        Ok(&untested(self.design, logs.view())?.statistics.column(contrast.column) * contrast.sign)
    }
}

fn total(counts: &[u32], landmarks: &[usize]) -> u32 {
    landmarks.iter().map(|&landmark| counts[landmark]).sum()
}
