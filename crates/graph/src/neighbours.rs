//! The plain nearest-neighbour query.

use std::sync::Mutex;

use mscat_progress::{Watchable, Watcher};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::assemble::require_room;
use crate::error::{Error, require, require_count};
use crate::locations::Locations;
use crate::search::{Neighbour, Reach};
use crate::tree::KdTree;

/// How nearest neighbours are found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    /// The true neighbours, from a tree. In up to about a dozen dimensions this is also the faster search.
    #[default]
    Exact,
    /// Approximate neighbours, for many points in many dimensions. At least 99% of the true ones are
    /// found, as checked on a sample; where they would not be, the exact search serves. It needs the Cargo feature `hnsw`.
    Hnsw,
}

impl Search {
    /// What `visit` makes of each location and its `count` nearest, itself first.
    pub(crate) fn map<T: Send>(
        self,
        tree: &KdTree,
        count: usize,
        watcher: Watcher,
        visit: impl Fn(usize, &[Neighbour]) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let count = count.min(tree.cloud.len());
        require_room(tree.cloud.len() * count, "ask for fewer neighbours")?;
        match self {
            Self::Exact => Ok(tree.map(Reach::Nearest(count), watcher, visit)?),
            #[cfg(feature = "hnsw")]
            Self::Hnsw => Ok(crate::hnsw::map_nearest(tree, count, watcher, visit)?),
            #[cfg(not(feature = "hnsw"))]
            Self::Hnsw => Err(Error::NoHnsw),
        }
    }
}

/// Each point's nearest other points: one row per point, nearest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbours {
    /// Their row numbers.
    pub indices: Array2<usize>,
    /// Their Euclidean distances.
    pub distances: Array2<f64>,
}

/// The `count` nearest other rows of every row. Copies of a row are its neighbours at distance zero.
///
/// # Errors
/// If a coordinate is not finite, `count` is zero or not below the number of rows, or the result would pass
/// 200 million entries.
pub fn nearest_neighbours<'a>(
    points: impl Watchable<ArrayView2<'a, f64>>,
    count: usize,
    search: Search,
) -> Result<Neighbours, Error> {
    let (points, watcher) = points.split();
    require_count("neighbours", count)?;
    let tree = KdTree::new(Locations::new(points, 1)?);
    require(count < points.nrows(), "neighbours", count as f64, "less than the number of points")?;
    require_room(points.nrows() * count, "ask for fewer neighbours")?;
    neighbours_by_row(&tree, count, search, watcher)
}

fn neighbours_by_row(
    tree: &KdTree,
    count: usize,
    search: Search,
    watcher: Watcher,
) -> Result<Neighbours, Error> {
    let cloud = &tree.cloud;
    let copies = cloud.copies();
    let shape = (cloud.location_of.len(), count);
    let (mut indices, mut distances) = (vec![0; shape.0 * count], vec![0.0; shape.0 * count]);
    // Locations are visited in the tree's order, on any thread, and each writes its own rows.
    let rows: Vec<_> = indices.chunks_mut(count).zip(distances.chunks_mut(count)).map(Mutex::new).collect();
    search.map(tree, count + 1, watcher, |location, nearest| {
        for &row in copies.at(location as u32) {
            let others = nearest.iter().flat_map(|near| {
                let rows = copies.at(near.location).iter().filter(move |&&other| other != row);
                rows.map(|&other| (other as usize, near.distance2.sqrt() / cloud.scale))
            });
            let (indices, distances) =
                &mut *rows[row as usize].lock().expect("no other thread takes this row");
            for ((index, distance), other) in indices.iter_mut().zip(distances.iter_mut()).zip(others) {
                (*index, *distance) = other;
            }
        }
    })?;
    Ok(Neighbours {
        indices: Array2::from_shape_vec(shape, indices).expect("it has that shape"),
        distances: Array2::from_shape_vec(shape, distances).expect("it has that shape"),
    })
}

/// The row numbers in an order that keeps near points mostly close together: that of a k-d tree's leaves.
///
/// # Errors
/// If there are no points, or a coordinate is not finite.
pub fn locality_order(points: ArrayView2<f64>) -> Result<Vec<u32>, Error> {
    Ok(KdTree::new(Locations::new(points, 1)?).cloud.copies().rows)
}
