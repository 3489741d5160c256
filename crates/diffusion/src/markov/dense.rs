//! The adaptive kernel over all pairs: the tiles of one triangle, stored as far as memory allows.

use std::ops::Range;

use mscat_graph::AdaptiveKernel;
use mscat_progress::{Cancelled, Watcher, poll};
use rayon::prelude::*;

use crate::algebra::simd::{DenseProduct, Strided};
use crate::algebra::{Block, Buffer, Precision, TILE, tile_rows};
use crate::bank::Affinities;

const AREA: usize = TILE * TILE;
/// Tiles that are computed between two questions to the watcher.
const TILES_PER_POLL: usize = 64;

pub(super) struct DenseKernel<'a, T> {
    kernel: &'a AdaptiveKernel,
    /// The first tiles of the lower triangle, row by row. The others are recomputed for each product.
    stored: Buffer<T>,
}

/// The place of the tile in `row` and `column`, or of its mirror image, in the lower triangle.
fn place(row: usize, column: usize) -> usize {
    let (row, column) = (row.max(column), row.min(column));
    row * (row + 1) / 2 + column
}

impl<'a, T: Precision> DenseKernel<'a, T> {
    pub fn new(kernel: &'a AdaptiveKernel, memory: usize, watcher: Watcher) -> Result<Self, Cancelled> {
        let points = kernel.len();
        let count = place(points.div_ceil(TILE), 0).min(memory / size_of::<T>() / AREA);
        let mut stored = Buffer::zeros(count * AREA);
        stored.par_chunks_mut(AREA).enumerate().try_for_each(|(index, tile)| {
            let row = ((8 * index + 1).isqrt() - 1) / 2;
            T::fill(kernel, tile_rows(row, points), tile_rows(index - place(row, 0), points), tile, TILE);
            if index.is_multiple_of(TILES_PER_POLL) { poll(watcher) } else { Ok(()) }
        })?;
        Ok(Self { kernel, stored })
    }

    fn tile(&self, row: usize, column: usize) -> Option<&[T]> {
        self.stored.get(place(row, column) * AREA..)?.get(..AREA)
    }
}

impl<T: Precision> Affinities<T> for DenseKernel<'_, T> {
    fn points(&self) -> usize {
        self.kernel.len()
    }

    fn multiply(&self, rows: Range<usize>, signals: &Block<T>, out: &mut [T]) {
        let (row, points) = (rows.start / TILE, self.points());
        let mut recomputed = Vec::new();
        out.fill(T::ZERO);
        for column in 0..points.div_ceil(TILE) {
            let columns = tile_rows(column, points);
            let left = match self.tile(row, column) {
                Some(tile) if column <= row => Strided::rows(tile, TILE),
                Some(tile) => Strided::transposed(tile, TILE),
                None => {
                    recomputed.resize(AREA, T::ZERO);
                    T::fill(self.kernel, rows.clone(), columns.clone(), &mut recomputed, TILE);
                    Strided::rows(&recomputed, TILE)
                }
            };
            let right = signals.rows(columns);
            let upcoming = self.tile(row, column + 1).unwrap_or(right);
            T::multiply_dense(DenseProduct { out, left, right, width: signals.width(), upcoming });
        }
    }
}
