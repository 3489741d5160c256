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
use faer::{Col, ColRef, Conj, Mat, Par};
use rayon::prelude::*;

use super::tridiagonal::Tridiagonal;
use crate::Error;

/// Smaller matrices are not worth a second thread.
const SHARED_SIZE: usize = 96;
/// Eigenvectors that are transformed together.
const COLUMNS: usize = 64;

/// A symmetric matrix, brought to tridiagonal form.
pub(crate) struct Eigensystem {
    /// In units of `unit`. faer deflates at an absolute threshold, and is silently wrong on small entries.
    tridiagonal: Tridiagonal,
    unit: f64,
    /// The reflections that did it, and their block factors.
    reflections: Mat<f64>,
    factors: Mat<f64>,
}

fn threads(size: usize) -> Par {
    if size < SHARED_SIZE { Par::Seq } else { Par::rayon(2) }
}

impl Eigensystem {
    /// Of the symmetric matrix with this lower triangle.
    pub fn new(mut matrix: Mat<f64>) -> Self {
        let (size, unit) = (matrix.nrows(), matrix.norm_max().max(f64::MIN_POSITIVE));
        matrix *= faer::Scale(unit.recip());
        let mut scratch =
            MemBuffer::new(tridiag_in_place_scratch::<f64>(size, threads(size), Default::default()));
        let mut factors = Mat::zeros(recommended_block_size::<f64>(size, size), size - 1);
        tridiag_in_place(
            matrix.as_mut(),
            factors.as_mut(),
            threads(size),
            MemStack::new(&mut scratch),
            Default::default(),
        );
        let tridiagonal = Tridiagonal {
            diagonal: (0..size).map(|row| matrix[(row, row)]).collect(),
            below: (1..size).map(|row| matrix[(row, row - 1)]).chain([0.0]).collect(),
        };
        Self { tridiagonal, unit, reflections: matrix, factors }
    }

    /// The lowest eigenvalues, ascending, and their vectors: as many as `count` asks for on seeing them all.
    pub fn lowest(&self, count: impl FnOnce(&[f64]) -> usize) -> Result<(Vec<f64>, Mat<f64>), Error> {
        let Tridiagonal { diagonal, below } = &self.tridiagonal;
        let size = diagonal.len();
        let scratch = self_adjoint_evd_scratch::<f64>(
            size,
            ComputeEigenvectors::Yes,
            threads(size),
            Default::default(),
        );
        let (mut values, mut vectors) = (Col::zeros(size), Mat::zeros(size, size));
        tridiagonal_self_adjoint_evd(
            ColRef::from_slice(diagonal).as_diagonal(),
            ColRef::from_slice(below).as_diagonal(),
            values.as_diagonal_mut(),
            Some(vectors.as_mut()),
            threads(size),
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence("the dense eigensolver"))?;
        let mut values: Vec<f64> = values.iter().map(|value| value * self.unit).collect();
        values.truncate(count(&values));
        vectors.truncate(size, values.len());
        Ok((values, self.reflected(vectors)))
    }

    /// The same for far less work, if each of them is at least `gap` times the largest eigenvalue from the next.
    ///
    /// The vectors are orthogonal to within about the rounding error over that gap.
    pub fn lowest_if_apart(&self, count: usize, gap: f64) -> Option<(Vec<f64>, Mat<f64>)> {
        let size = self.tridiagonal.diagonal.len();
        if count >= size {
            return None;
        }
        let values = self.tridiagonal.values(&Vec::from_iter((0..=count).chain([size - 1])));
        let largest = values[count + 1].max(-values[0]);
        if !values[..=count].is_sorted_by(|low, high| high - low > gap * largest) {
            return None;
        }
        let mut vectors = Mat::zeros(size, count);
        let is_right = vectors.par_col_iter_mut().zip(&values).all(|(vector, &value)| {
            let vector = vector.try_as_col_major_mut().expect("stored by columns").as_slice_mut();
            self.tridiagonal.vector(value, vector) < 100.0 * f64::EPSILON * largest
        });
        is_right.then(|| {
            (values[..count].iter().map(|value| value * self.unit).collect(), self.reflected(vectors))
        })
    }

    /// The matrix's own eigenvectors, from those of its tridiagonal form.
    fn reflected(&self, mut vectors: Mat<f64>) -> Mat<f64> {
        let rest = vectors.nrows() - 1;
        vectors.subrows_mut(1, rest).par_col_chunks_mut(COLUMNS).for_each(|columns| {
            let mut scratch = MemBuffer::new(reflect_scratch::<f64>(rest, self.factors.nrows(), COLUMNS));
            let (basis, stack) = (self.reflections.submatrix(1, 0, rest, rest), MemStack::new(&mut scratch));
            reflect(basis, self.factors.as_ref(), Conj::No, columns, Par::Seq, stack);
        });
        vectors
    }
}
