//! Intrinsic dimension and kernel bandwidth, read from the distances to near neighbours.

use mscat_progress::{Cancelled, Watchable, Watcher};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::locations::Locations;
use crate::search::Reach;
use crate::tree::KdTree;

/// The farthest neighbour that the dimension is read from. Nearer ones show more noise; farther ones, curvature.
const FARTHEST: usize = 48;
/// Leaves of the tree that the dimension is averaged over.
const SAMPLE_LEAVES: usize = 128;

/// What a cloud suggests for the spectral method.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GeometryEstimate {
    /// The intrinsic dimension, between 1 and the number of columns. Round it for [`crate::Laplacian::paper`].
    pub dimension: f64,
    /// A bandwidth ε for `exp(-d² / ε)`, in squared units of the coordinates.
    pub epsilon: f64,
}

/// Estimates a cloud's dimension and bandwidth. Neither the order of the rows nor their repetition matters.
///
/// The dimension is the slope of log count against log radius among the nearest 48 neighbours. The
/// bandwidth is the upper quartile of the squared distance to the k-th neighbour, with k = 0.75 ln N:
/// a neighbourhood that grows like this keeps a random sample connected, and its Laplacian sparse.
///
/// # Errors
/// If a coordinate is not finite, there are not 3 distinct points, or ε cannot be held in an `f64`.
pub fn estimate_geometry<'a>(points: impl Watchable<ArrayView2<'a, f64>>) -> Result<GeometryEstimate, Error> {
    let (points, watcher) = points.split();
    let tree = KdTree::new(Locations::new(points, 3)?);
    Ok(GeometryEstimate {
        epsilon: bandwidth(&tree, watcher)?,
        dimension: intrinsic_dimension(&tree, watcher)?,
    })
}

fn bandwidth(tree: &KdTree, watcher: Watcher) -> Result<f64, Error> {
    let cloud = &tree.cloud;
    let rank = (0.75 * (cloud.len() as f64).ln()).round() as usize;
    // A sample of leaves would change, and ε with it, when the cloud is rotated.
    let mut reaches = tree.map(Reach::Nearest(rank + 1), watcher, |_, nearest| nearest[rank].distance2)?;
    let quartile = 3 * reaches.len() / 4;
    let epsilon = *reaches.select_nth_unstable_by(quartile, f64::total_cmp).1 / cloud.scale / cloud.scale;
    if !epsilon.is_normal() {
        return Err(Error::OutOfRange { what: "epsilon" });
    }
    Ok(epsilon)
}

/// A regression on nearest-neighbour distances, after Pettis, Bailey, Jain and Dubes (1979).
fn intrinsic_dimension(tree: &KdTree, watcher: Watcher) -> Result<f64, Cancelled> {
    let farthest = (tree.cloud.len() / 4).clamp(2, FARTHEST);
    let distances2 =
        tree.map_sample(SAMPLE_LEAVES, Reach::Nearest(farthest + 1), watcher, |_, nearest| {
            nearest.iter().take(farthest + 1).map(|near| near.distance2).collect::<Vec<f64>>()
        })?;
    // In a random sample, the mean log volume that holds k neighbours is close to ln(k - 1/2).
    let ranks = farthest.div_ceil(6)..farthest + 1;
    let log_count = |rank: usize| (rank as f64 - 0.5).ln();
    let mean_log_count = ranks.clone().map(log_count).sum::<f64>() / ranks.len() as f64;
    let (mut covariance, mut variance) = (0.0, 0.0);
    for rank in ranks {
        let log_radii = distances2.iter().map(|list| (list[rank] / list[farthest]).ln() / 2.0);
        let deviation = log_count(rank) - mean_log_count;
        covariance += deviation * log_radii.sum::<f64>() / distances2.len() as f64;
        variance += deviation * deviation;
    }
    Ok((variance / covariance.max(f64::MIN_POSITIVE)).clamp(1.0, tree.cloud.dimension as f64))
}
