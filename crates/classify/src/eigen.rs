//! Eigenpairs of positive semi-definite matrices: all of them by faer, or the first few by Lanczos iteration.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, Par, diag::Diag};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::Rng;
use rayon::prelude::*;

use crate::design::generator;
use crate::linalg::{cholesky, product};
use crate::{Error, Result};

/// Eigenvalues below this share of the trace are rounding error.
const ROUNDING: f64 = 1e-13;
/// Smaller matrices are decomposed on one thread.
const PARALLEL_SIZE: usize = 800;
/// The number of Lanczos steps between tests of convergence.
const STRIDE: usize = 16;

/// Eigenvalues, largest first, and their unit eigenvectors as columns.
pub(crate) struct Eigenpairs {
    pub values: Array1<f64>,
    pub vectors: Array2<f64>,
}

impl Eigenpairs {
    /// At most `limit` pairs, without those that are only rounding error.
    pub fn of(matrix: ArrayView2<f64>, limit: usize) -> Result<Self> {
        // faer's solver is silently wrong on a matrix of small entries.
        let unit = trace(matrix);
        let size = matrix.nrows();
        let matrix = Mat::from_fn(size, size, |i, j| matrix[(j, i)] / unit);
        let (mut values, mut vectors) = (Diag::<f64>::zeros(size), Mat::zeros(size, size));
        // faer's rounding depends on the number of threads that it is given, so the size alone sets that number.
        let par = if size < PARALLEL_SIZE { Par::Seq } else { Par::rayon(2) };
        let scratch =
            self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, par, Default::default());
        self_adjoint_evd(
            matrix.as_ref(),
            values.as_mut(),
            Some(vectors.as_mut()),
            par,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence("eigendecomposition"))?;
        let descending = (0..size).rev().map(|index| values[index]);
        let values: Array1<f64> = descending.take_while(|&value| value > ROUNDING).take(limit).collect();
        let mut kept = Array2::zeros((size, values.len()));
        // A strip of rows at a time, so that reading down the columns stays in the cache.
        kept.axis_chunks_iter_mut(Axis(0), 16).into_par_iter().enumerate().with_min_len(16).for_each(
            |(strip, mut rows)| {
                for (j, column) in rows.columns_mut().into_iter().enumerate() {
                    let from = &vectors.col_as_slice(size - 1 - j)[16 * strip..];
                    column.into_iter().zip(from).for_each(|(to, from)| *to = *from);
                }
            },
        );
        Ok(Self { values: values * unit, vectors: kept })
    }

    /// The first `count` pairs, by Lanczos iteration if they are few and its answer passes a check.
    pub fn leading(matrix: ArrayView2<f64>, count: usize) -> Result<Self> {
        let found = by_lanczos(matrix, count).filter(|found| found.are_first_of(matrix, count));
        found.map_or_else(|| Self::of(matrix, count), Ok)
    }

    /// Whether no larger eigenvalue was missed: Lanczos iteration finds only one copy of a repeated eigenvalue.
    ///
    /// None was if the least value found, minus the deflated matrix, is positive definite.
    fn are_first_of(&self, matrix: ArrayView2<f64>, count: usize) -> bool {
        let least = self.values.get(count - 1).map_or(0.0, |least| least * (1.0 + 1e-9));
        let mut gap = product((&self.vectors * &self.values).view(), self.vectors.t()) - matrix;
        gap.diag_mut().mapv_inplace(|entry| entry + least + ROUNDING * trace(matrix));
        cholesky(gap.view()).is_some()
    }
}

fn trace(matrix: ArrayView2<f64>) -> f64 {
    matrix.diag().sum().max(f64::MIN_POSITIVE)
}

/// Lanczos iteration with full reorthogonalisation (Golub and Van Loan, chapter 10), to working precision. It gives
/// up after as many steps as would pay for the whole decomposition.
///
/// faer's own iteration never returns from a matrix of low rank.
fn by_lanczos(matrix: ArrayView2<f64>, count: usize) -> Option<Eigenpairs> {
    let size = matrix.nrows();
    let unit = trace(matrix);
    let most_steps = Some(size / 2).filter(|steps| steps / 4 >= count)?;
    let mut basis = Array2::zeros((most_steps, size));
    let mut tridiagonal = Array2::zeros([most_steps + 1; 2]);
    let mut generator = generator(0, 0);
    let mut next = Array2::<f64>::from_shape_simple_fn((size, 1), || generator.gen_range(-1.0..1.0));
    let mut length = next.pow2().sum().sqrt();
    for steps in 1..=most_steps {
        let last = steps - 1;
        next /= length;
        basis.row_mut(last).assign(&next.column(0));
        next = product(matrix, next.view()) / unit;
        let known = basis.slice(s![..steps, ..]);
        // One pass leaves rounding error along the basis, which a second removes.
        for _ in 0..2 {
            let overlaps = product(known, next.view());
            next -= &product(known.t(), overlaps.view());
            tridiagonal[(last, last)] += overlaps[(last, 0)];
        }
        length = next.pow2().sum().sqrt();
        (tridiagonal[(last, steps)], tridiagonal[(steps, last)]) = (length, length);
        let is_exhausted = length < 0.1 * ROUNDING;
        if is_exhausted || (steps >= 2 * count && steps % STRIDE == 0) {
            let Eigenpairs { values, vectors } =
                Eigenpairs::of(tridiagonal.slice(s![..steps, ..steps]), count).ok()?;
            if is_exhausted || vectors.row(last).iter().all(|end| (end * length).abs() < 1e-15) {
                return Some(Eigenpairs {
                    values: values * unit,
                    vectors: product(known.t(), vectors.view()),
                });
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row_products(rows: usize, columns: usize) -> Array2<f64> {
        let mut generator = generator(1, 0);
        let table = Array2::from_shape_fn((rows, columns), |(_, j)| {
            generator.gen_range(-1.0..1.0) / (1.0 + j as f64).sqrt()
        });
        let table = &table - table.mean_axis(Axis(0)).unwrap();
        table.dot(&table.t())
    }

    #[test]
    fn lanczos_agrees_with_the_whole_decomposition_at_any_scale() {
        for (rows, columns) in [(200, 300), (200, 4)] {
            for scale in [1e-14, 1.0, 1e14] {
                let products = row_products(rows, columns) * scale;
                let few = by_lanczos(products.view(), 10).unwrap();
                let all = Eigenpairs::of(products.view(), 10).unwrap();
                assert!(few.are_first_of(products.view(), 10));
                let (ratios, cosines) =
                    (few.values / all.values, (few.vectors * all.vectors).sum_axis(Axis(0)));
                assert!(ratios.iter().chain(&cosines).all(|one| (one.abs() - 1.0).abs() < 1e-9), "{ratios}");
            }
        }
    }

    #[test]
    fn a_parallel_decomposition_has_the_same_bytes_on_any_number_of_threads() {
        let products = row_products(PARALLEL_SIZE, 60);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let solve = || Eigenpairs::of(products.view(), 50).unwrap().vectors;
            pool.install(|| rayon::join(solve, solve))
        };
        assert!(on(1) == on(2) && on(1) == on(5));
    }

    #[test]
    fn the_copies_of_a_repeated_eigenvalue_are_all_found() {
        let matrix = Array2::from_diag(&Array1::from_shape_fn(200, |i| if i < 5 { 3.0 } else { 1.0 }));
        let values = Eigenpairs::leading(matrix.view(), 6).unwrap().values;
        assert_eq!(values.round().to_vec(), [3.0, 3.0, 3.0, 3.0, 3.0, 1.0]);
    }
}
