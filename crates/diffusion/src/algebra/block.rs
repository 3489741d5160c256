use std::ops::Range;

use rayon::prelude::*;

use super::buffer::Buffer;
use super::precision::Precision;
use super::simd::{scale_rows, vectorised};

/// Points in one unit of work. It is fixed, so that results do not depend on the number of threads.
pub const TILE: usize = 96;

/// Several vectors on the same points: one row per point and one column per vector.
///
/// Rows are padded to whole cache lines, so that a product reads a point's values with full SIMD registers.
#[derive(Debug)]
pub struct Block<T> {
    values: Buffer<T>,
    points: usize,
    columns: usize,
}

impl<T: Precision> Block<T> {
    /// A block of zeros.
    pub fn zeros(points: usize, columns: usize) -> Self {
        Self { values: Buffer::zeros(points * Self::padded(columns)), points, columns }
    }

    /// A block whose rows `fill(point, row)` writes, in parallel.
    pub fn from_rows(points: usize, columns: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut block = Self::zeros(points, columns);
        let width = block.width();
        block.tiles_mut().for_each(|(rows, tile)| {
            vectorised(
                #[inline(always)]
                || {
                    rows.zip(tile.chunks_exact_mut(width))
                        .for_each(|(point, row)| fill(point, &mut row[..columns]))
                },
            )
        });
        block
    }

    fn padded(columns: usize) -> usize {
        columns.max(1).next_multiple_of(T::LANES)
    }

    /// The number of rows.
    pub fn points(&self) -> usize {
        self.points
    }

    /// The number of vectors.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The length of a row with its padding.
    pub fn width(&self) -> usize {
        Self::padded(self.columns)
    }

    /// One point's values, without padding.
    #[inline(always)]
    pub fn row(&self, point: usize) -> &[T] {
        &self.values[point * self.width()..][..self.columns]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, point: usize) -> &mut [T] {
        let start = point * self.width();
        &mut self.values[start..][..self.columns]
    }

    /// Consecutive rows, with their padding.
    pub fn rows(&self, rows: Range<usize>) -> &[T] {
        &self.values[rows.start * self.width()..rows.end * self.width()]
    }

    /// Every row, with its padding.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Every row, with its padding, which must stay finite.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The rows in groups of [`TILE`], for writing in parallel.
    pub fn tiles_mut(&mut self) -> impl IndexedParallelIterator<Item = (Range<usize>, &mut [T])> {
        let (points, width) = (self.points, self.width());
        self.values
            .par_chunks_mut(TILE * width)
            .enumerate()
            .map(move |(index, tile)| (tile_rows(index, points), tile))
    }

    /// As many rows as there are factors, each times its factor.
    pub(crate) fn scale_rows(&self, factors: &[T]) -> Self {
        let mut scaled = Self::zeros(factors.len(), self.columns);
        scaled.tiles_mut().for_each(|(rows, tile)| scale_rows(tile, self.rows(rows.clone()), &factors[rows]));
        scaled
    }
}

pub(crate) fn tile_rows(index: usize, points: usize) -> Range<usize> {
    index * TILE..points.min((index + 1) * TILE)
}
