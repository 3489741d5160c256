//! A sample's counts as a row of features.

use mscat_diffusion::{Diffusion, Filter, Markov};
use mscat_graph::SparseGraph;
use ndarray::{Array2, Array3, ArrayView1, s};
use rayon::prelude::*;

use crate::rarefaction::log_abundances;
use crate::{Atlas, Counts, Result};

/// The sizes of neighbourhood, in steps of the random walk on the landmarks.
pub const STEPS: [u32; 6] = [0, 1, 2, 4, 8, 16];
/// Far below the sampling noise of any count.
const TOLERANCE: f64 = 1e-9;
/// Samples that are diffused together.
const BATCH: usize = 256;

impl Atlas {
    /// Each sample's log-abundance in every neighbourhood: all landmarks at the first of [`STEPS`], then at the next.
    ///
    /// The logarithm is taken before the diffusion. Diffusion is linear, so the expected abundance of a neighbourhood,
    /// like that of a landmark, does not depend on the number of cells.
    pub fn abundances(&self, samples: &[Counts]) -> Result<Array2<f64>> {
        self.check_counts(samples)?;
        self.diffused(samples, self.graph()?)
    }

    pub(crate) fn diffused(&self, samples: &[Counts], graph: SparseGraph) -> Result<Array2<f64>> {
        let walk = Markov::from(graph);
        let filters = STEPS.map(|steps| Filter::low_pass(steps.into()));
        let mut table = Array3::zeros((samples.len(), STEPS.len(), self.landmarks()));
        for (first, batch) in (0..).step_by(BATCH).zip(samples.chunks(BATCH)) {
            let signals = self.log_table(batch, |counts| counts.to_vec());
            let mut rows = table.slice_mut(s![first..first + batch.len(), .., ..]);
            let diffused = walk.apply(&filters[1..], signals.t(), TOLERANCE)?;
            rows.slice_mut(s![.., 0, ..]).assign(&signals);
            rows.slice_mut(s![.., 1.., ..]).assign(&diffused.permuted_axes([1, 2, 0]));
        }
        Ok(table
            .into_shape_with_order((samples.len(), STEPS.len() * self.landmarks()))
            .expect("standard layout"))
    }

    /// Each sample's log-abundance in coarse clusters of landmarks, at up to three resolutions.
    ///
    /// An atlas that is too small to have clusters gives the abundances of its landmarks.
    pub fn cluster_abundances(&self, samples: &[Counts]) -> Result<Array2<f64>> {
        self.check_counts(samples)?;
        let clusters = &self.parts.clusters;
        Ok(self.log_table(samples, |counts| match clusters.is_empty() {
            true => counts.to_vec(),
            false => clusters.iter().flat_map(|labels| totals(counts, labels)).collect(),
        }))
    }

    /// The log-abundances of the sets of cells that `sets` counts, one row per sample.
    pub(crate) fn log_table(
        &self,
        samples: &[Counts],
        sets: impl Fn(&[u32]) -> Vec<u32> + Sync,
    ) -> Array2<f64> {
        let mut table = Array2::zeros((samples.len(), sets(&vec![0; self.landmarks()]).len()));
        table.outer_iter_mut().into_par_iter().zip(samples).for_each(|(mut row, counts)| {
            row.assign(&ArrayView1::from(&log_abundances(
                &sets(&counts.0),
                counts.cells(),
                self.parts.depth,
            )));
        });
        table
    }
}

fn totals(counts: &[u32], labels: &[u32]) -> Vec<u32> {
    let mut totals = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
    counts.iter().zip(labels).for_each(|(count, &label)| totals[label as usize] += count);
    totals
}
