//! The random walk on a graph of affinities.

mod dense;
mod given;
mod sparse;

use dense::DenseKernel;
use mscat_graph::{AdaptiveKernel, PrunedKernel, SparseGraph};
use ndarray::ArrayView2;
use sparse::SparseKernel;

use crate::{Bank, Demand, Diffusion, Error, Real};

/// The cost of all pairs grows as the square, and here it reaches many minutes.
const MOST_POINTS: usize = 200_000;
/// Below this many points a dense kernel is too cheap to look for another.
const ALWAYS_DENSE: usize = 400;
/// A kernel is pruned if fewer than one entry in this many is left.
const SPARSE_SHARE: f64 = 5.0;
/// The most bytes for the whole powers of a small cloud.
const SQUARES_MEMORY: usize = 1 << 30;
/// The bytes that a sparse entry takes while the graph is built and converted.
const ENTRY_BYTES: usize = 24;
/// A pruned kernel is at least this accurate, so that what it omits does not rule out single precision.
const PRUNED_ACCURACY: f64 = 1e-6;

/// The semigroup of the random walk `H = D⁻¹W`.
#[derive(Clone, Debug)]
pub struct Markov {
    source: Source,
    memory: usize,
}

#[derive(Clone, Debug)]
enum Source {
    AllPairs(AdaptiveKernel),
    /// Part of the adaptive kernel.
    Graph(SparseGraph),
    /// Any affinities.
    Given(SparseGraph),
}

impl Markov {
    /// The bytes that a kernel over all pairs may take by default: enough for 32,000 points in single precision.
    pub const MEMORY: usize = 2 << 30;

    /// The walk on the adaptive kernel over all pairs of points, with bandwidths that reach `knn` other locations.
    pub fn all_pairs(points: ArrayView2<f64>, knn: usize) -> Result<Self, Error> {
        if points.nrows() > MOST_POINTS {
            return Err(Error::TooManyPairs { points: points.nrows(), limit: MOST_POINTS });
        }
        Ok(Self { source: Source::AllPairs(AdaptiveKernel::new(points, knn)?), memory: Self::MEMORY })
    }

    /// The walk on a matrix of your own, which must be symmetric, with no negative entry and no empty row.
    pub fn from_affinities(affinities: sprs::CsMatI<f64, u32, usize>) -> Result<Self, Error> {
        Ok(Self { source: Source::Given(given::checked(affinities)?), memory: Self::MEMORY })
    }

    /// Stores at most `memory` bytes of a kernel over all pairs, and recomputes the rest for each product.
    /// The whole powers of a small cloud are kept only if they fit in as much again.
    pub fn with_memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// The graph, unless the walk is over all pairs.
    pub fn graph(&self) -> Option<&SparseGraph> {
        match &self.source {
            Source::AllPairs(_) => None,
            Source::Graph(graph) | Source::Given(graph) => Some(graph),
        }
    }
}

impl From<SparseGraph> for Markov {
    fn from(graph: SparseGraph) -> Self {
        Self { source: Source::Graph(graph), memory: Self::MEMORY }
    }
}

impl Diffusion for Markov {
    fn points(&self) -> usize {
        match &self.source {
            Source::AllPairs(kernel) => kernel.len(),
            Source::Graph(graph) | Source::Given(graph) => graph.order.len(),
        }
    }

    fn bank<T: Real>(&self, demand: &Demand<'_>) -> Result<Bank<'_, T>, Error> {
        let on_graph = |graph: &SparseGraph| {
            Ok(Bank::of_walk(SparseKernel::new(graph), demand)?.reordered(&graph.order, 0.0))
        };
        let bank = match &self.source {
            Source::Given(graph) => return on_graph(graph),
            Source::Graph(graph) => on_graph(graph)?,
            Source::AllPairs(kernel) => all_pairs_bank(kernel, demand, self.memory)?,
        };
        Ok(bank.with_room_to_square(self.memory.min(SQUARES_MEMORY)))
    }
}

fn all_pairs_bank<'a, T: Real>(
    kernel: &'a AdaptiveKernel,
    demand: &Demand<'_>,
    memory: usize,
) -> Result<Bank<'a, T>, Error> {
    // Even if a whole row lay just below this, the longest diffusion would hardly feel its loss.
    let accuracy = demand.accuracy.min(PRUNED_ACCURACY);
    let negligible = accuracy / (2.0 * demand.duration() * kernel.len() as f64);
    let most = memory / ENTRY_BYTES;
    // The sample may have missed many full rows. Then the dense kernel serves after all.
    match is_better_sparse(kernel, negligible, most).then(|| kernel.pruned(negligible, most)).flatten() {
        Some(PrunedKernel { weights, order }) => {
            Ok(Bank::of_walk(SparseKernel::from(weights), demand)?.reordered(&order, accuracy / 8.0))
        }
        None => Bank::of_walk(DenseKernel::new(kernel, memory), demand),
    }
}

/// Whether, as on curves and surfaces, so few entries matter that storing those alone is faster.
fn is_better_sparse(kernel: &AdaptiveKernel, negligible: f64, most_entries: usize) -> bool {
    const STRIPS: usize = 4;
    const WIDTH: usize = 8;
    let points = kernel.len();
    if points < ALWAYS_DENSE {
        return false;
    }
    let mut strip = vec![0.0; WIDTH * points];
    let count = |index: usize| {
        let first = (2 * index + 1) * points / (2 * STRIPS);
        kernel.fill_f64(first..first + WIDTH, 0..points, &mut strip, points);
        strip.iter().filter(|&&entry| entry >= negligible).count()
    };
    let per_row = (0..STRIPS).map(count).sum::<usize>() as f64 / (STRIPS * WIDTH) as f64;
    per_row * SPARSE_SHARE < points as f64 && per_row * (points as f64) < most_entries as f64
}
