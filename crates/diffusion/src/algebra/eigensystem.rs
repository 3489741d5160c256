//! The eigenpairs of a small dense symmetric matrix, from faer's three stages.
//!
//! faer splits its sums by the number of threads that it is told of, so it is always told the same number.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::tridiag_in_place;
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Col, Conj, Mat, Par};
use rayon::prelude::*;

use crate::Error;

/// Smaller matrices are not worth a second thread.
const SHARED_SIZE: usize = 96;
/// Eigenvectors that are transformed together.
const COLUMNS: usize = 64;

pub(crate) struct Eigensystem {
    /// The eigenvalues, ascending.
    pub values: Vec<f64>,
    /// The reflections that made the matrix tridiagonal, and their block factors.
    reflections: (Mat<f64>, Mat<f64>),
    /// The eigenvectors of the tridiagonal matrix.
    vectors: Mat<f64>,
}

impl Eigensystem {
    /// Of the symmetric matrix with this lower triangle.
    pub fn new(mut matrix: Mat<f64>) -> Result<Self, Error> {
        let size = matrix.nrows();
        // faer deflates at an absolute threshold, and is silently wrong on a matrix of small entries.
        let unit = matrix.norm_max().max(f64::MIN_POSITIVE);
        matrix *= faer::Scale(unit.recip());
        let par = if size < SHARED_SIZE { Par::Seq } else { Par::rayon(2) };
        let scratch =
            self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, par, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);

        let mut factors = Mat::zeros(recommended_block_size::<f64>(size, size), size - 1);
        tridiag_in_place(matrix.as_mut(), factors.as_mut(), par, stack, Default::default());
        let below = Col::from_fn(size, |i| if i + 1 < size { matrix[(i + 1, i)] } else { 0.0 });
        let (mut values, mut vectors) = (Col::zeros(size), Mat::zeros(size, size));
        tridiagonal_self_adjoint_evd(
            matrix.diagonal(),
            below.as_diagonal(),
            values.as_diagonal_mut(),
            Some(vectors.as_mut()),
            par,
            stack,
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence("the dense eigensolver"))?;
        Ok(Self {
            values: values.iter().map(|value| value * unit).collect(),
            reflections: (matrix, factors),
            vectors,
        })
    }

    /// The first `count` eigenvectors, as columns.
    pub fn into_vectors(self, count: usize) -> Mat<f64> {
        let Self { reflections: (reflections, factors), mut vectors, .. } = self;
        let rest = vectors.nrows() - 1;
        vectors.truncate(rest + 1, count);
        vectors.subrows_mut(1, rest).par_col_chunks_mut(COLUMNS).for_each(|columns| {
            let mut scratch = MemBuffer::new(reflect_scratch::<f64>(rest, factors.nrows(), COLUMNS));
            let (basis, stack) = (reflections.submatrix(1, 0, rest, rest), MemStack::new(&mut scratch));
            reflect(basis, factors.as_ref(), Conj::No, columns, Par::Seq, stack);
        });
        vectors
    }
}
