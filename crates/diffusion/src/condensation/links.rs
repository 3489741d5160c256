//! The sparse graph that one step diffuses and merges along.

use mscat_graph::{Error, Search, locality_order, nearest_neighbours};
use mscat_progress::{Watcher, watched};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

const NEIGHBOURS: usize = 6;
/// Exact search is nearly quadratic in many dimensions, so neighbours are sought within regions of at most this
/// many particles. Regions are drawn afresh at each step, and become one as the particles merge.
const REGION: usize = 8192;

/// Each particle's nearest others, one row per particle.
pub(super) struct NeighbourGraph(Array2<usize>);

impl NeighbourGraph {
    /// There must be at least two particles.
    pub fn of(positions: ArrayView2<f64>, watcher: Watcher) -> Result<Self, Error> {
        let count = positions.nrows();
        let neighbours = NEIGHBOURS.min(count - 1);
        let order: Vec<usize> = locality_order(positions)?.into_iter().map(|row| row as usize).collect();
        // The order is that of a tree of halves, so a power of two cuts it where the tree does.
        let parts = count.div_ceil(REGION).next_power_of_two();
        let regions: Vec<_> =
            (0..parts).map(|part| &order[part * count / parts..(part + 1) * count / parts]).collect();
        let search = |region: &&[usize]| {
            let members = positions.select(Axis(0), region);
            Ok(nearest_neighbours(watched(members.view(), watcher), neighbours, Search::Exact)?.indices)
        };
        let found: Vec<_> = regions.par_iter().map(search).collect::<Result<_, Error>>()?;

        let mut links = Array2::zeros((count, neighbours));
        for (region, found) in regions.iter().zip(&found) {
            for (&particle, nearest) in region.iter().zip(found.outer_iter()) {
                links.row_mut(particle).zip_mut_with(&nearest, |link, &other| *link = region[other]);
            }
        }
        Ok(Self(links))
    }

    pub fn neighbours(&self, particle: usize) -> impl Iterator<Item = usize> {
        self.0.row(particle).into_iter().copied()
    }
}
