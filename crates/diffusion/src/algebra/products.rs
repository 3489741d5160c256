//! Products of tall blocks with each other and with small matrices, threaded in a fixed order.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::block::{Block, TILE, tile_rows};
use super::precision::Precision;
use super::simd::{DenseProduct, Strided, scale_rows};

/// A small matrix of weights for the columns of a block, laid out as a block with one row per weighted column.
pub(crate) type Coefficients<T> = Block<T>;

/// The most partial sums that a reduction over the points keeps.
const STRIPES: usize = 32;

impl<T: Precision> Coefficients<T> {
    pub(crate) fn from_matrix(matrix: MatRef<'_, f64>) -> Self {
        let mut block = Self::zeros(matrix.nrows(), matrix.ncols());
        let width = block.width();
        for (row, values) in block.values_mut().chunks_exact_mut(width).zip(matrix.row_iter()) {
            row.iter_mut().zip(values.iter()).for_each(|(to, &from)| *to = T::from_f64(from));
        }
        block
    }

    pub(crate) fn to_matrix(&self) -> Mat<f64> {
        Mat::from_fn(self.points(), self.columns(), |row, column| self.row(row)[column].to_f64())
    }
}

/// The inner products of the first `count` columns of `left`, its blocks side by side, with those of `right`.
/// The points may have `weights`.
pub(crate) fn inner_products<T: Precision>(
    left: &[Block<T>],
    count: usize,
    right: &Block<T>,
    weights: Option<&[T]>,
) -> Coefficients<T> {
    let (points, width) = (right.points(), right.width());
    let tiles = if count == 0 { 0 } else { points.div_ceil(TILE) };
    let partial_sums = (0..tiles).into_par_iter().fold_chunks(
        tiles.div_ceil(STRIPES).max(3),
        || Block::zeros(count, right.columns()),
        |mut sums, tile| {
            let rows = tile_rows(tile, points);
            let weighted = weights.map(|weights| {
                let mut weighted = Block::zeros(rows.len(), right.columns());
                scale_rows(weighted.values_mut(), right.rows(rows.clone()), &weights[rows.clone()]);
                weighted
            });
            let mut rest = sums.values_mut();
            for (index, block) in left.iter().enumerate() {
                let out = rest.split_off_mut(..rest.len().min(block.columns() * width)).unwrap_or_default();
                T::multiply_dense(DenseProduct {
                    out,
                    left: Strided::transposed(block.rows(rows.clone()), block.width()),
                    right: weighted.as_ref().map_or(right.rows(rows.clone()), Block::values),
                    width,
                    upcoming: left.get(index + 1).unwrap_or(block).rows(rows.clone()),
                });
            }
            sums
        },
    );
    let mut partial_sums = partial_sums.collect::<Vec<_>>().into_iter();
    let mut total = partial_sums.next().unwrap_or_else(|| Block::zeros(count, right.columns()));
    for sums in partial_sums {
        total.values_mut().iter_mut().zip(sums.values()).for_each(|(total, &sum)| *total += sum);
    }
    total
}

/// Adds to `tile`, the given rows of a block, the columns of `basis` weighted by `weights`.
pub(crate) fn add_combination<T: Precision>(
    tile: &mut [T],
    rows: std::ops::Range<usize>,
    basis: &[Block<T>],
    weights: &Coefficients<T>,
) {
    let mut first = 0;
    for (index, block) in basis.iter().enumerate() {
        let last = weights.points().min(first + block.columns());
        let left = block.rows(rows.clone());
        T::multiply_dense(DenseProduct {
            out: tile,
            left: Strided::rows(left, block.width()),
            right: weights.rows(first..last),
            width: weights.width(),
            upcoming: basis.get(index + 1).map_or(left, |next| next.rows(rows.clone())),
        });
        first = last;
    }
}

/// The columns of `basis`, its blocks side by side, weighted by each column of `weights`.
pub(crate) fn combination<T: Precision>(basis: &[Block<T>], weights: MatRef<'_, f64>) -> Block<T> {
    let weights = Coefficients::from_matrix(weights);
    let mut result = Block::zeros(basis.first().map_or(0, Block::points), weights.columns());
    result.tiles_mut().for_each(|(rows, tile)| add_combination(tile, rows, basis, &weights));
    result
}
