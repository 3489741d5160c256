//! faer on ndarray's types. Each call is sequential, so that its rounding never depends on the thread count.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, inverse};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par, traits::ComplexField};
use ndarray::{Array2, ArrayView1, ArrayView2, LinalgScalar};
use rayon::prelude::*;

/// Rows handed to a thread at a time.
pub(crate) const TILE: usize = 256;

fn with_faer<T: Clone, R>(matrix: ArrayView2<T>, work: impl FnOnce(MatRef<T>) -> R) -> R {
    let (rows, columns) = matrix.dim();
    if let Some(values) = matrix.t().to_slice() {
        return work(MatRef::from_column_major_slice(values, rows, columns));
    }
    let standard = matrix.as_standard_layout();
    work(MatRef::from_row_major_slice(standard.as_slice().expect("standard layout"), rows, columns))
}

/// Runs `work` compiled for the widest vectors that this processor has.
///
/// The bound makes the closure `FnOnce` itself. Any other kind is called through a shim, which loses the vectors.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// A row of a table in standard layout, as a slice that loops can be vectorised over.
pub(crate) fn row<T>(table: &Array2<T>, index: usize) -> &[T] {
    table.row(index).to_slice().expect("standard layout")
}

pub(crate) fn row_mut<T>(table: &mut Array2<T>, index: usize) -> &mut [T] {
    table.row_mut(index).into_slice().expect("standard layout")
}

/// Writes `left * right` row by row into `out`.
pub(crate) fn product_into<T>(out: &mut [T], left: ArrayView2<T>, right: ArrayView2<T>)
where
    T: ComplexField + LinalgScalar,
{
    let out = MatMut::from_row_major_slice_mut(out, left.nrows(), right.ncols());
    with_faer(left, |left| {
        with_faer(right, |right| {
            faer::linalg::matmul::matmul(out, Accum::Replace, left, right, T::one(), Par::Seq);
        });
    });
}

pub(crate) fn product<T: ComplexField + LinalgScalar>(
    left: ArrayView2<T>,
    right: ArrayView2<T>,
) -> Array2<T> {
    let mut out = Array2::zeros((left.nrows(), right.ncols()));
    product_into(out.as_slice_mut().expect("standard layout"), left, right);
    out
}

/// Maps each tile of rows to as many rows of `width` values, in parallel.
pub(crate) fn map_tiles<T: Sync>(
    table: ArrayView2<T>,
    width: usize,
    map: impl Fn(ArrayView2<T>) -> Array2<f64> + Sync,
) -> Array2<f64> {
    let mut out = Array2::zeros((table.nrows(), width));
    let tiles = table.axis_chunks_iter(ndarray::Axis(0), TILE).into_par_iter();
    tiles
        .zip(out.axis_chunks_iter_mut(ndarray::Axis(0), TILE))
        .for_each(|(tile, mut out)| out.assign(&map(tile)));
    out
}

/// The sum of `B * Bᵀ` over `count` blocks of `size` rows, each made only when it is needed.
pub(crate) fn gram(size: usize, count: usize, block: impl Fn(usize) -> Array2<f64> + Sync) -> Array2<f64> {
    const LANES: usize = 4;
    let lane_sum = |lane: usize| {
        let mut sum = Mat::<f64>::zeros(size, size);
        for index in (lane..count).step_by(LANES) {
            with_faer(block(index).view(), |block| {
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(
                    &mut sum,
                    lower,
                    Accum::Add,
                    block,
                    full,
                    block.transpose(),
                    full,
                    1.0,
                    Par::Seq,
                );
            });
        }
        sum
    };
    let sums: Vec<_> = (0..LANES.min(count)).into_par_iter().map(lane_sum).collect();
    mirrored(&sums.into_iter().reduce(|sum, lane| sum + lane).unwrap_or_else(|| Mat::zeros(size, size)))
}

/// The symmetric matrix that has this lower triangle.
fn mirrored(lower: &Mat<f64>) -> Array2<f64> {
    Array2::from_shape_fn(lower.shape(), |(i, j)| lower[(i.max(j), i.min(j))])
}

/// The Cholesky factor of a symmetric matrix, in the lower triangle, if the matrix is positive definite.
pub(crate) fn cholesky(matrix: ArrayView2<f64>) -> Option<Mat<f64>> {
    let size = matrix.nrows();
    let mut lower = Mat::from_fn(size, size, |i, j| matrix[(j, i)]);
    let mut scratch =
        MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut scratch);
    factor::cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default())
        .ok()?;
    Some(lower)
}

/// The inverse of a symmetric matrix, if it is positive definite.
pub(crate) fn definite_inverse(matrix: ArrayView2<f64>) -> Option<Array2<f64>> {
    let (size, factor) = (matrix.nrows(), cholesky(matrix)?);
    let (mut lower, mut scratch) =
        (Mat::zeros(size, size), MemBuffer::new(inverse::inverse_scratch::<f64>(size, Par::Seq)));
    inverse::inverse(lower.as_mut(), factor.as_ref(), Par::Seq, MemStack::new(&mut scratch));
    Some(mirrored(&lower))
}

/// The position of the largest value; the first of them if several tie.
pub(crate) fn argmax(values: ArrayView1<f64>) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}
