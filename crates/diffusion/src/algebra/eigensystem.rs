//! The eigenpairs of a small dense symmetric matrix, from faer's three stages.
//!
//! faer splits its sums by the number of threads that it is told of, so it is always told the same number.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Col, Conj, Mat, Par};
use rayon::prelude::*;

use crate::error::Error;

/// Smaller matrices are not worth a second thread.
const SHARED_SIZE: usize = 96;
/// Eigenvectors that are transformed together.
const COLUMNS: usize = 64;

/// The lowest eigenvalues, ascending, of the symmetric matrix with this lower triangle, and their vectors: as many as
/// `count` asks for on seeing them all.
pub(crate) fn lowest_eigenpairs(
    mut matrix: Mat<f64>,
    count: impl FnOnce(&[f64]) -> usize,
) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let size = matrix.nrows();
    let threads = if size < SHARED_SIZE { Par::Seq } else { Par::rayon(2) };
    // faer deflates at an absolute threshold, and is silently wrong on small entries.
    let unit = matrix.norm_max().max(f64::MIN_POSITIVE);
    matrix *= faer::Scale(unit.recip());

    let mut factors = Mat::zeros(recommended_block_size::<f64>(size, size), size - 1);
    let mut scratch = MemBuffer::new(tridiag_in_place_scratch::<f64>(size, threads, Default::default()));
    tridiag_in_place(
        matrix.as_mut(),
        factors.as_mut(),
        threads,
        MemStack::new(&mut scratch),
        Default::default(),
    );

    let diagonal = Col::from_fn(size, |row| matrix[(row, row)]);
    let below = Col::from_fn(size, |row| if row + 1 < size { matrix[(row + 1, row)] } else { 0.0 });
    let scratch =
        self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, threads, Default::default());
    let (mut values, mut vectors) = (Col::zeros(size), Mat::zeros(size, size));
    tridiagonal_self_adjoint_evd(
        diagonal.as_diagonal(),
        below.as_diagonal(),
        values.as_diagonal_mut(),
        Some(vectors.as_mut()),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence("the dense eigensolver"))?;
    let mut values: Vec<f64> = values.iter().map(|value| value * unit).collect();
    values.truncate(count(&values));
    vectors.truncate(size, values.len());

    // Only the vectors that are kept are reflected back, which faer's one-call solver cannot do.
    let reflections = matrix.submatrix(1, 0, size - 1, size - 1);
    vectors.subrows_mut(1, size - 1).par_col_chunks_mut(COLUMNS).for_each(|columns| {
        let mut scratch = MemBuffer::new(reflect_scratch::<f64>(size - 1, factors.nrows(), COLUMNS));
        reflect(reflections, factors.as_ref(), Conj::No, columns, Par::Seq, MemStack::new(&mut scratch));
    });
    Ok((values, vectors))
}
