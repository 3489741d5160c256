//! The random walk on a graph of affinities.

mod dense;
mod given;
mod small;
mod sparse;

use dense::DenseKernel;
use mscat_graph::{AdaptiveKernel, PrunedKernel, SparseGraph, connected_components};
use mscat_progress::{Cancelled, Watchable, Watcher, watched};
use ndarray::ArrayView2;
use small::SmallKernel;
use sparse::SparseKernel;

use crate::algebra::Precision;
use crate::bank::{Affinities, FilterBank, WalkOptions, Workload};
use crate::error::Error;
use crate::semigroup::Diffusion;
use crate::strategy::Strategy;

/// The cost of all pairs grows as the square, and here it reaches many minutes.
const MOST_POINTS: usize = 200_000;
/// Below this many points a dense kernel is too cheap to look for another.
const ALWAYS_DENSE: usize = 400;
/// A kernel is pruned if fewer than one entry in this many is left.
const SPARSE_SHARE: f64 = 5.0;
/// The most bytes for the whole powers of a small cloud.
const SQUARING_MEMORY: usize = 1 << 30;
/// The bytes that a sparse entry takes while the graph is built and converted.
const ENTRY_BYTES: usize = 24;
/// A pruned kernel is at least this accurate, so that what it omits does not rule out single precision.
const PRUNED_ACCURACY: f64 = 1e-6;
/// What a scattering of cells takes one thread for each pair, and what it takes besides if the pair is not stored.
const SECONDS_PER_PAIR: f64 = 7e-9;
const SECONDS_PER_RECOMPUTED_PAIR: f64 = 2.5e-8;

/// The semigroup of the random walk `H = D⁻¹W`.
#[derive(Clone, Debug)]
pub struct Markov {
    source: Source,
    memory: usize,
    strategy: Option<Strategy>,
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

    fn new(source: Source) -> Self {
        Self { source, memory: Self::MEMORY, strategy: None }
    }

    /// The walk on the adaptive kernel over all pairs of points, with bandwidths that reach `knn` other locations.
    pub fn all_pairs<'a>(points: impl Watchable<ArrayView2<'a, f64>>, knn: usize) -> Result<Self, Error> {
        let count = points.split().0.nrows();
        if count > MOST_POINTS {
            return Err(Error::TooManyPairs { points: count, limit: MOST_POINTS });
        }
        Ok(Self::new(Source::AllPairs(AdaptiveKernel::new(points, knn)?)))
    }

    /// The walk on a matrix of your own, which must be symmetric, with no negative entry and no empty row.
    pub fn from_affinities(affinities: sprs::CsMatI<f64, u32, usize>) -> Result<Self, Error> {
        Ok(Self::new(Source::Given(given::checked(affinities)?)))
    }

    /// Stores at most `memory` bytes of a kernel over all pairs, and recomputes the rest for each product.
    /// The whole powers of a small cloud are kept only if they fit in as much again.
    pub fn with_memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Forces a strategy, as a test or a benchmark may want. A job that it cannot serve then fails.
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..self }
    }

    /// About how long the scattering of a few dozen signals will take on a recent processor, if all pairs of points
    /// matter and their kernel does not fit in memory. Most of that time passes before any progress can be counted.
    pub fn rough_seconds(&self) -> Option<f64> {
        let Source::AllPairs(kernel) = &self.source else { return None };
        let (pairs, stored) = ((kernel.len() as f64).powi(2), (2 * self.memory / size_of::<f32>()) as f64);
        // A curve or surface is pruned, here as for the default scales.
        let is_pruned = || {
            is_better_sparse(kernel, negligible(kernel, PRUNED_ACCURACY, 256.0), self.memory / ENTRY_BYTES)
        };
        (pairs > stored && !is_pruned()).then(|| {
            (pairs * SECONDS_PER_PAIR + (pairs - stored) * SECONDS_PER_RECOMPUTED_PAIR)
                / rayon::current_num_threads() as f64
        })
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
        Self::new(Source::Graph(graph))
    }
}

impl Diffusion for Markov {
    fn points(&self) -> usize {
        match &self.source {
            Source::AllPairs(kernel) => kernel.len(),
            Source::Graph(graph) | Source::Given(graph) => graph.order.len(),
        }
    }

    fn bank<T: Precision>(
        &self,
        workload: &Workload<'_>,
        watcher: Watcher,
    ) -> Result<FilterBank<'_, T>, Error> {
        let can_square = !matches!(self.source, Source::Given(_));
        let mut options = WalkOptions {
            squaring_memory: if can_square { self.memory.min(SQUARING_MEMORY) } else { 0 },
            strategy: self.strategy,
            ..WalkOptions::default()
        };
        let accuracy = workload.accuracy.min(PRUNED_ACCURACY);
        let affinities: Box<dyn Affinities<T>> = match &self.source {
            Source::Graph(graph) | Source::Given(graph) => {
                options.order = Some(graph.order.clone());
                Box::new(SparseKernel::new(graph))
            }
            Source::AllPairs(kernel) => {
                match prune(kernel, accuracy, workload.duration(), self.memory, watcher)? {
                    Some(PrunedKernel { weights, order }) => {
                        options.order = Some(order);
                        options.components = connected_components(weights.view()).sizes.len();
                        options.pruning_error = accuracy / 8.0;
                        Box::new(SparseKernel::from(weights))
                    }
                    None => match SmallKernel::new(kernel, self.memory) {
                        Some(small) => Box::new(small),
                        None => Box::new(DenseKernel::new(kernel, self.memory, watcher)?),
                    },
                }
            }
        };
        FilterBank::with_options(affinities, workload.filters, options, watcher)
    }
}

/// The entries that a diffusion of this duration and accuracy needs, if they are few and fit in memory.
fn prune(
    kernel: &AdaptiveKernel,
    accuracy: f64,
    duration: f64,
    memory: usize,
    watcher: Watcher,
) -> Result<Option<PrunedKernel>, Cancelled> {
    let negligible = negligible(kernel, accuracy, duration);
    let most = memory / ENTRY_BYTES;
    if !is_better_sparse(kernel, negligible, most) {
        return Ok(None);
    }
    PrunedKernel::new(watched(kernel, watcher), negligible, most)
}

/// Even if a whole row lay just below this, dropping it would change the longest diffusion by half the accuracy.
fn negligible(kernel: &AdaptiveKernel, accuracy: f64, duration: f64) -> f64 {
    accuracy / (2.0 * duration * kernel.len() as f64)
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
