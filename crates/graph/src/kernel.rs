//! The adaptive kernel over all pairs, computed a tile at a time.

use std::ops::Range;

use bytemuck::Zeroable;
use mscat_progress::Watchable;
use ndarray::{Array2, ArrayView2};
use pulp::{Simd, WithSimd};

use crate::error::{Error, require_count};
use crate::locations::Locations;
use crate::search::Reach;
use crate::simd::{self, BATCH, Float, Strip};
use crate::tree::KdTree;

const PANEL: usize = size_of::<Strip>() / size_of::<f64>();
/// Rows whose distances are kept, in the first-level cache, until their exponentials are taken.
const BLOCK: usize = 16;

/// The affinities `W[i, k] = (exp(-d² / σ[i]²) + exp(-d² / σ[k]²)) / 2`, where `σ[i]` is the distance from
/// point `i` to its `knn`-th nearest other location.
///
/// It stores only the points and their bandwidths. Tiles of `W` are computed on request, and are
/// symmetric to the bit. They cost least when their width is a multiple of 32.
#[derive(Debug, Clone)]
pub struct AdaptiveKernel {
    cloud: Locations,
    /// The coordinates again, one row per axis, with room for a whole panel after the last point.
    axes: Array2<f64>,
    /// `1 / σ²` for each point.
    pub(crate) sharpness: Vec<f64>,
}

impl AdaptiveKernel {
    /// Finds every bandwidth by an exact search. Repeated rows count once, so none is zero.
    ///
    /// # Errors
    /// If a coordinate is not finite, `knn` is zero, or there are not `knn + 1` distinct points.
    pub fn new<'a>(points: impl Watchable<ArrayView2<'a, f64>>, knn: usize) -> Result<Self, Error> {
        let (points, watcher) = points.split();
        require_count("knn", knn)?;
        let tree = KdTree::new(Locations::new(points, knn.saturating_add(1))?);
        let sharpness =
            tree.map(Reach::Nearest(knn + 1), watcher, |_, nearest| nearest[knn].distance2.recip())?;
        require_bandwidths(&tree.cloud, &sharpness)?;
        let sharpness = tree.cloud.by_row(&sharpness);
        Ok(Self::with_sharpness(tree.cloud, sharpness))
    }

    /// The kernel with this `1 / σ²` for each row.
    pub(crate) fn with_sharpness(cloud: Locations, sharpness: Vec<f64>) -> Self {
        let mut axes = Array2::zeros((cloud.dimension, sharpness.len() + PANEL));
        for (mut column, &location) in axes.columns_mut().into_iter().zip(&cloud.location_of) {
            column.iter_mut().zip(cloud.point(location as usize)).for_each(|(slot, &x)| *slot = x);
        }
        Self { sharpness, axes, cloud }
    }

    /// A copy of the kernel with its points in the tree's order, and that order.
    pub(crate) fn in_locality_order(&self) -> (Self, Vec<u32>) {
        let (order, mut cloud) = (self.cloud.copies().rows, self.cloud.clone());
        cloud.location_of.sort_unstable();
        let sharpness = order.iter().map(|&point| self.sharpness[point as usize]).collect();
        (Self::with_sharpness(cloud, sharpness), order)
    }

    /// The number of points.
    #[allow(clippy::len_without_is_empty, reason = "a kernel has at least two points")]
    pub fn len(&self) -> usize {
        self.sharpness.len()
    }

    /// Writes `W[r, c]` at `tile[(r - rows.start) * stride + (c - columns.start)]`, on this thread.
    ///
    /// Entries are right to 1e-7, and those below 1e-15 become zero, since subnormal products are slow.
    ///
    /// # Panics
    /// If a range passes the last point, or the tile is too short.
    pub fn fill_f32(&self, rows: Range<usize>, columns: Range<usize>, tile: &mut [f32], stride: usize) {
        pulp::Arch::new().dispatch(Fill { kernel: self, rows, columns, tile, stride });
    }

    /// Writes a tile as [`Self::fill_f32`] does. Entries are right to 1e-15, and those below 1e-30 become zero.
    pub fn fill_f64(&self, rows: Range<usize>, columns: Range<usize>, tile: &mut [f64], stride: usize) {
        pulp::Arch::new().dispatch(Fill { kernel: self, rows, columns, tile, stride });
    }

    #[inline(always)]
    pub(crate) fn point(&self, row: usize) -> &[f64] {
        self.cloud.point(self.cloud.location_of[row] as usize)
    }
}

/// Fails if `1 / σ²`, given for each location, has overflowed.
pub(crate) fn require_bandwidths(cloud: &Locations, sharpness: &[f64]) -> Result<(), Error> {
    match cloud.location_of.iter().position(|&location| sharpness[location as usize].is_infinite()) {
        Some(row) => Err(Error::VanishingBandwidth { row }),
        None => Ok(()),
    }
}

struct Fill<'a, T> {
    kernel: &'a AdaptiveKernel,
    rows: Range<usize>,
    columns: Range<usize>,
    tile: &'a mut [T],
    stride: usize,
}

impl<T: Float> WithSimd for Fill<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kernel, rows, columns, tile, stride } = self;
        let points: Vec<&[f64]> = rows.clone().map(|row| kernel.point(row)).collect();
        let mut panel = vec![Strip::zeroed(); kernel.cloud.dimension];
        let mut distances = [[Strip::zeroed(); BATCH]; BLOCK / BATCH];
        let [mut own, mut other] = [[[T::zeroed(); PANEL]; BLOCK]; 2];
        for first in columns.clone().step_by(PANEL) {
            let width = PANEL.min(columns.end - first);
            let mut sharpness = [0.0; PANEL];
            sharpness[..width].copy_from_slice(&kernel.sharpness[first..first + width]);
            for (strip, axis) in panel.iter_mut().zip(kernel.axes.outer_iter()) {
                strip
                    .view_mut()
                    .copy_from_slice(&axis.as_slice().expect("built by rows")[first..first + PANEL]);
            }
            for (top, block) in (0..).step_by(BLOCK).zip(points.chunks(BLOCK)) {
                for (batch, distances) in block.chunks(BATCH).zip(&mut distances) {
                    let batch = std::array::from_fn(|index| batch[index.min(batch.len() - 1)]);
                    simd::squared_distances(simd, batch, &panel, distances);
                }
                for (row, &own_sharpness) in
                    kernel.sharpness[rows.start + top..][..block.len()].iter().enumerate()
                {
                    for (lane, &distance2) in distances.as_flattened()[row].view::<f64>().iter().enumerate() {
                        own[row][lane] = T::rounded(distance2 * own_sharpness);
                        other[row][lane] = T::rounded(distance2 * sharpness[lane]);
                    }
                }
                // In a loop of their own, the exponentials fill whole vectors of the output's precision.
                for (own, &other) in
                    own[..block.len()].as_flattened_mut().iter_mut().zip(other.as_flattened())
                {
                    *own = T::mean_decay(*own, other);
                }
                for (row, affinities) in (top..).zip(&own[..block.len()]) {
                    let target = &mut tile[row * stride + first - columns.start..];
                    match target.first_chunk_mut() {
                        Some(whole) if width == PANEL => *whole = *affinities,
                        _ => target[..width].copy_from_slice(&affinities[..width]),
                    }
                }
            }
        }
    }
}
