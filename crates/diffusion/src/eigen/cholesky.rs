//! The Cholesky factor of `A / σ + I`. The division makes the solutions' size independent of any unit.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::solve::solve_in_place;
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LltRef, SymbolicCholesky, SymbolicCholeskyRaw, factorize_symbolic_cholesky,
};
use faer::{Conj, MatMut, MatRef, Par, Side};
use mscat_graph::Stiffness;
use mscat_progress::Watcher;
use ndarray::Array2;
use rayon::prelude::*;
use sprs::CsMat;

use super::left_looking::{factorise, factorise_panel};
use crate::algebra::{Block, Buffer};
use crate::error::Error;

/// The most values in a sparse factor: 4 GiB.
const MOST_VALUES: usize = 1 << 29;

pub(super) struct Factor {
    /// The order and the supernodes, unless the factor is dense.
    symbolic: Option<SymbolicCholesky<usize>>,
    pub values: Buffer<f64>,
}

impl Factor {
    /// `A` is the stiffness with its rows and columns multiplied by `scales`.
    pub fn new(stiffness: &Stiffness, scales: &[f64], shift: f64, watcher: Watcher) -> Result<Self, Error> {
        match stiffness {
            Stiffness::Dense(stiffness) => Self::dense(stiffness, scales, shift, watcher),
            Stiffness::Sparse(stiffness) => Self::sparse(stiffness, scales, shift, watcher),
        }
    }

    fn dense(stiffness: &Array2<f64>, scales: &[f64], shift: f64, watcher: Watcher) -> Result<Self, Error> {
        let points = scales.len();
        let mut values = Buffer::zeros(points * points);
        values.par_chunks_exact_mut(points).enumerate().for_each(|(column, entries)| {
            let (given, scale) = (stiffness.row(column), scales[column] / shift);
            (column..points).for_each(|row| entries[row] = given[row] * scales[row] * scale);
            entries[column] += 1.0;
        });
        factorise_panel(MatMut::from_column_major_slice_mut(&mut values, points, points), watcher)?;
        Ok(Self { symbolic: None, values })
    }

    /// In approximate minimum degree order (Amestoy, Davis and Duff, 1996).
    fn sparse(stiffness: &CsMat<f64>, scales: &[f64], shift: f64, watcher: Watcher) -> Result<Self, Error> {
        let (points, starts) = (scales.len(), stiffness.proper_indptr());
        let pattern =
            SymbolicSparseColMatRef::new_checked(points, points, &starts, None, stiffness.indices());
        let parameters = CholeskySymbolicParams {
            // faer's `FORCE_SUPERNODAL` is zero, which does not force a diagonal matrix.
            supernodal_flop_ratio_threshold: SupernodalThreshold(-1.0),
            ..Default::default()
        };
        let symbolic = factorize_symbolic_cholesky(pattern, Side::Upper, Default::default(), parameters)
            .map_err(|_| Error::Factorisation)?;
        if symbolic.len_val() > MOST_VALUES {
            return Err(Error::FactorTooLarge { values: symbolic.len_val(), limit: MOST_VALUES });
        }
        let (SymbolicCholeskyRaw::Supernodal(layout), Some(order)) = (symbolic.raw(), symbolic.perm()) else {
            return Err(Error::Factorisation);
        };
        let (point_at, row_of) = order.arrays();
        let column = |column: usize| {
            let point = point_at[column];
            (starts[point]..starts[point + 1]).map(move |place| {
                let other = stiffness.indices()[place];
                let entry = stiffness.data()[place] * scales[point] * scales[other] / shift;
                (row_of[other], entry + f64::from(other == point))
            })
        };
        let mut values = Buffer::zeros(symbolic.len_val());
        factorise(layout, column, &mut values, watcher)?;
        Ok(Self { symbolic: Some(symbolic), values })
    }

    /// `(A / σ + I)⁻¹` times the vectors.
    pub fn solve(&self, vectors: &Block<f64>) -> Block<f64> {
        let (points, width) = (vectors.points(), vectors.width());
        let mut solutions = Block::zeros(points, vectors.columns());
        solutions.values_mut().copy_from_slice(vectors.values());
        let sides = MatMut::from_row_major_slice_mut(solutions.values_mut(), points, width);
        match &self.symbolic {
            Some(symbolic) => {
                let mut scratch = MemBuffer::new(symbolic.solve_in_place_scratch::<f64>(width, Par::Seq));
                let factor = LltRef::new(symbolic, &self.values);
                factor.solve_in_place_with_conj(Conj::No, sides, Par::Seq, MemStack::new(&mut scratch));
            }
            None => {
                // faer's last bits depend on the number of threads that it is told of, so that is fixed.
                let factor = MatRef::from_column_major_slice(&self.values, points, points);
                solve_in_place(factor, sides, Par::rayon(2), MemStack::new(&mut []));
            }
        }
        solutions
    }
}
