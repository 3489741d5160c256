//! The adaptive kernel, kept to near neighbours or to large entries.

use mscat_progress::{Cancelled, Watchable, Watcher};
use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sprs::CsMatI;

use crate::Search;
use crate::assemble::{Links, estimate_links, estimate_links_from, require_room};
use crate::error::{Error, require, require_count};
use crate::kernel::require_bandwidths;
use crate::locations::{Copies, Locations};
use crate::search::{Neighbour, Reach};
use crate::tree::{KdTree, LEAF};

/// Smaller affinities are never stored, just as the kernel over all pairs flushes them.
const NEGLIGIBLE: f64 = 1e-30;
const SAMPLE_LEAVES: usize = 32;
const REMEDY: &str = "ask for fewer neighbours or a higher threshold";

/// Which entries of the adaptive kernel a [`SparseGraph`] keeps. An entry must pass every test that is set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sparsity {
    /// Keep an entry only if one point is among this many nearest of the other, ties included.
    pub neighbours: Option<usize>,
    /// Drop the entries below this.
    pub threshold: Option<f64>,
    /// How neighbours and bandwidths are found.
    pub search: Search,
}

/// Part of the matrix that [`crate::AdaptiveKernel`] defines.
#[derive(Debug, Clone, PartialEq)]
pub struct SparseGraph {
    /// The affinities, in the points' own order: compressed rows with sorted indices, symmetric to the bit,
    /// with the diagonal of ones stored.
    pub weights: CsMatI<f64, u32, usize>,
    /// The points' [`crate::locality_order`]. Products with the matrix use the cache best in that order.
    pub order: Vec<u32>,
}

impl SparseGraph {
    /// Builds the graph whose bandwidths reach the `knn`-th nearest other location.
    ///
    /// # Errors
    /// As [`crate::AdaptiveKernel::new`]; or if a setting is senseless, or the graph would pass 200 million
    /// entries.
    pub fn new<'a>(
        points: impl Watchable<ArrayView2<'a, f64>>,
        knn: usize,
        sparsity: Sparsity,
    ) -> Result<Self, Error> {
        let (points, watcher) = points.split();
        require_count("knn", knn)?;
        if let Some(neighbours) = sparsity.neighbours {
            require_count("neighbours", neighbours)?;
        }
        if let Some(threshold) = sparsity.threshold {
            require((0.0..=1.0).contains(&threshold), "threshold", threshold, "between 0 and 1")?;
        }
        Self::link(&KdTree::new(Locations::new(points, knn.saturating_add(1))?), knn, sparsity, watcher)
    }

    fn link(tree: &KdTree, knn: usize, sparsity: Sparsity, watcher: Watcher) -> Result<Self, Error> {
        let threshold = sparsity.threshold.unwrap_or(0.0).max(NEGLIGIBLE);
        let cloud = &tree.cloud;
        let copies = cloud.copies();

        let reach = -threshold.ln();
        if sparsity.neighbours.is_none() {
            require_room(fewest_links(tree, knn, reach, watcher)?, REMEDY)?;
        }
        let count = sparsity.neighbours.unwrap_or(0).max(knn).saturating_add(1);
        let found = sparsity.search.map(tree, count, watcher, |_, nearest| {
            let kept = sparsity.neighbours.map_or(&[][..], |rows| up_to_rank(nearest, rows, &copies));
            (nearest[knn].distance2.recip(), kept.to_vec())
        })?;
        let (sharpness, mut lists): (Vec<f64>, Vec<Vec<Neighbour>>) = found.into_iter().unzip();
        require_bandwidths(cloud, &sharpness)?;

        let affinity = |location: usize, near: Neighbour| {
            let decay = |end: usize| (-near.distance2 * sharpness[end]).exp();
            (decay(location) + decay(near.location as usize)) / 2.0
        };
        // An entry is at least half its first term, so exponentials are needed only when that term is small.
        let strong = |location: usize, near: Neighbour| {
            near.distance2 * sharpness[location] < reach - 1.0 || affinity(location, near) >= threshold
        };
        let links = if sparsity.neighbours.is_some() {
            lists
                .par_iter_mut()
                .enumerate()
                .for_each(|(location, list)| list.retain(|&near| strong(location, near)));
            Links::new(lists, |lists, location, near| {
                let back = Neighbour { location, ..near };
                lists[near.location as usize].binary_search_by_key(&back.rank(), Neighbour::rank).is_ok()
            })
        } else {
            // The margin leaves entries at the threshold itself for `strong` to decide.
            let radii2: Vec<f64> = sharpness.iter().map(|sharpness| (reach + 1e-12) / sharpness).collect();
            let linked = |a: usize, b: usize, distance2| {
                distance2 <= radii2[a].max(radii2[b])
                    && strong(a, Neighbour { distance2, location: b as u32 })
            };
            require_room(estimate_links(cloud, linked), REMEDY)?;
            Links::within(tree, &radii2, strong, REMEDY, watcher)?
        };
        Ok(Self { weights: links.into_matrix(cloud, &copies, affinity, REMEDY)?, order: copies.rows })
    }
}

/// A low estimate of the links within `reach` squared bandwidths, which needs only a few of the bandwidths.
fn fewest_links(tree: &KdTree, knn: usize, reach: f64, watcher: Watcher) -> Result<usize, Cancelled> {
    let found = tree.map_sample(SAMPLE_LEAVES, Reach::Nearest(knn + 1), watcher, |at, nearest| {
        (at, nearest[knn].distance2)
    })?;
    let (sample, bandwidths2): (Vec<usize>, Vec<f64>) = found.into_iter().step_by(LEAF / 4).unzip();
    let is_linked = |index: usize, _, distance2| distance2 <= reach * bandwidths2[index];
    Ok(estimate_links_from(&tree.cloud, &sample, is_linked) / 4)
}

/// The locations no farther than the row of this rank, where the point itself has rank 0.
fn up_to_rank<'a>(nearest: &'a [Neighbour], rank: usize, copies: &Copies) -> &'a [Neighbour] {
    let mut rows = 0;
    let last = nearest.iter().position(|near| {
        rows += copies.at(near.location).len();
        rows > rank
    });
    last.map_or(nearest, |last| &nearest[..crate::search::with_ties(nearest, last + 1)])
}
