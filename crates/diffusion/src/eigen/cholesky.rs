//! The Cholesky factor of `A / σ + I`. The division makes the solutions' size independent of any unit.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLltRef;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholeskyRaw, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Accum, MatMut, Par, Side};
use mscat_graph::Stiffness;
use mscat_progress::{Watcher, poll};
use ndarray::Array2;
use rayon::prelude::*;

use super::supernode::Supernode;
use crate::algebra::Buffer;
use crate::error::Error;

/// The most values in a sparse factor: 4 GiB.
const MOST_VALUES: usize = 1 << 29;
/// Columns of a dense factor that one thread takes at a time.
const STRIP: usize = 192;

pub(super) struct Factor {
    /// The point in each row.
    pub order: Vec<usize>,
    /// Each comes after those that it depends on.
    pub supernodes: Vec<Supernode>,
    /// Minus the entries, so that substituting only adds.
    pub values: Buffer<f64>,
}

impl Factor {
    /// `A` is the stiffness with its rows and columns multiplied by `scales`.
    pub fn new(stiffness: &Stiffness, scales: &[f64], shift: f64, watcher: Watcher) -> Result<Self, Error> {
        poll(watcher)?;
        let mut factor = match stiffness {
            Stiffness::Dense(stiffness) => {
                Self::dense(stiffness, scales, shift).ok_or(Error::Factorisation)?
            }
            Stiffness::Sparse(stiffness) => Self::sparse(stiffness, scales, shift)?,
        };
        factor.values.par_chunks_mut(1 << 16).for_each(|chunk| chunk.iter_mut().for_each(|x| *x = -*x));
        Ok(factor)
    }

    fn dense(stiffness: &Array2<f64>, scales: &[f64], shift: f64) -> Option<Self> {
        let points = scales.len();
        let mut values = Buffer::zeros(points * points);
        values.par_chunks_exact_mut(points).enumerate().for_each(|(column, entries)| {
            let (given, scale) = (stiffness.row(column), scales[column] / shift);
            (column..points).for_each(|row| entries[row] = given[row] * scales[row] * scale);
            entries[column] += 1.0;
        });
        factorise_by_strips(MatMut::from_column_major_slice_mut(&mut values, points, points))?;
        let order: Vec<usize> = (0..points).collect();
        Some(Self {
            supernodes: vec![Supernode { rows: order.clone(), columns: points, offset: 0 }],
            order,
            values,
        })
    }

    fn sparse(stiffness: &sprs::CsMat<f64>, scales: &[f64], shift: f64) -> Result<Self, Error> {
        let entry = |(value, (row, column)): (&f64, (usize, usize))| {
            value * scales[row] * scales[column] / shift + f64::from(row == column)
        };
        let entries: Vec<f64> = stiffness.iter().map(entry).collect();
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
        let mut values = Buffer::zeros(symbolic.len_val());
        let mut scratch =
            MemBuffer::new(symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()));
        let (matrix, stack) = (SparseColMatRef::new(pattern, &entries), MemStack::new(&mut scratch));
        symbolic
            .factorize_numeric_llt(
                &mut values,
                matrix,
                Side::Upper,
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .map_err(|_| Error::Factorisation)?;

        let (SymbolicCholeskyRaw::Supernodal(layout), Some(order)) = (symbolic.raw(), symbolic.perm()) else {
            return Err(Error::Factorisation);
        };
        let supernode = |index: usize| {
            let node = SupernodalLltRef::new(layout, &values).supernode(index);
            let (start, columns) = (node.start(), node.val().ncols());
            let rows = (start..start + columns).chain(node.pattern().iter().copied()).collect();
            Supernode { rows, columns, offset: layout.col_ptr_for_val()[index] }
        };
        let supernodes = (0..layout.n_supernodes()).map(supernode).collect();
        Ok(Self { order: order.arrays().0.to_vec(), supernodes, values })
    }
}

/// faer's own threading would make the last bits depend on the number of threads.
fn factorise_by_strips(mut matrix: MatMut<'_, f64>) -> Option<()> {
    while matrix.nrows() > 0 {
        let size = STRIP.min(matrix.nrows());
        let (mut corner, _, mut below, mut rest) = matrix.split_at_mut(size, size);
        let factor = corner.llt(Side::Lower).ok()?;
        corner.copy_from(factor.L());
        below.rb_mut().par_row_chunks_mut(STRIP).for_each(|rows| {
            solve_lower_triangular_in_place(factor.L(), rows.transpose_mut(), Par::Seq);
        });
        let below = below.rb();
        rest.rb_mut().par_col_chunks_mut(STRIP).enumerate().with_max_len(1).for_each(|(index, strip)| {
            let (lower, across) =
                (below.get(index * STRIP.., ..), below.subrows(index * STRIP, strip.ncols()));
            matmul(strip.get_mut(index * STRIP.., ..), Accum::Add, lower, across.transpose(), -1.0, Par::Seq);
        });
        matrix = rest;
    }
    Some(())
}
