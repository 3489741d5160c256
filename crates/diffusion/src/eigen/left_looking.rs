//! The numeric stage of a Cholesky factorisation, by the left-looking supernodal method (Ng and Peyton, 1993).
//!
//! faer's own is one call, which cannot be cancelled and whose last bits depend on the number of threads. This one
//! shares fixed strips of columns between the threads, and asks the watcher after each.

use std::iter::repeat_n;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::sparse::linalg::cholesky::supernodal::SymbolicSupernodalCholesky;
use faer::{Accum, MatMut, MatRef, Par};
use mscat_progress::{Watcher, poll};
use rayon::prelude::*;

use crate::error::Error;

/// Columns of a supernode that one thread takes at a time.
const STRIP: usize = 192;
/// Work on a supernode with fewer entries than this is too short to ask the watcher about.
const SMALL: usize = 1 << 10;

/// Consecutive columns of the factor that have the same rows, stored as one dense matrix by columns.
struct Supernode {
    /// Its own columns' numbers, and then the later rows that it has, ascending.
    rows: Vec<usize>,
    columns: usize,
    /// Where its entries start.
    offset: usize,
}

impl Supernode {
    fn new(layout: &SymbolicSupernodalCholesky<usize>, index: usize) -> Self {
        let own = layout.supernode_begin()[index]..layout.supernode_end()[index];
        let rows = own.clone().chain(layout.supernode(index).pattern().iter().copied()).collect();
        Self { rows, columns: own.len(), offset: layout.col_ptr_for_val()[index] }
    }

    fn size(&self) -> usize {
        self.rows.len() * self.columns
    }
}

/// Writes into zeroed `values`, in faer's layout, the factor of the matrix whose rows and entries `column` gives.
pub(super) fn factorise<Entries: Iterator<Item = (usize, f64)>>(
    layout: &SymbolicSupernodalCholesky<usize>,
    column: impl Fn(usize) -> Entries,
    values: &mut [f64],
    watcher: Watcher,
) -> Result<(), Error> {
    let supernodes: Vec<_> = (0..layout.n_supernodes()).map(|index| Supernode::new(layout, index)).collect();
    // Each row's place in the supernode that is being computed.
    let mut places = vec![0; layout.nrows()];
    for (node, descendants) in supernodes.iter().zip(descendants(&supernodes)) {
        node.rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        let (finished, rest) = values.split_at_mut(node.offset);
        let panel = &mut rest[..node.size()];
        let height = node.rows.len();
        for (entries, &own) in panel.chunks_exact_mut(height).zip(&node.rows) {
            column(own).filter(|&(row, _)| row >= own).for_each(|(row, entry)| entries[places[row]] = entry);
        }
        panel.par_chunks_mut(STRIP * height).enumerate().try_for_each(|(index, values)| {
            let mut strip = Strip { values, height, first: node.rows[index * STRIP], places: &places };
            let mut scratch = Vec::new();
            descendants.iter().for_each(|descendant| strip.subtract(descendant, finished, &mut scratch));
            if node.size() < SMALL { Ok(()) } else { poll(watcher) }
        })?;
        factorise_panel(MatMut::from_column_major_slice_mut(panel, height, node.columns), watcher)?;
    }
    Ok(())
}

/// For each supernode, the earlier ones that have a row among its columns.
fn descendants(supernodes: &[Supernode]) -> Vec<Vec<&Supernode>> {
    let owners: Vec<usize> =
        (0..).zip(supernodes).flat_map(|(index, node)| repeat_n(index, node.columns)).collect();
    let mut descendants = vec![Vec::new(); supernodes.len()];
    for node in supernodes {
        for rows in node.rows[node.columns..].chunk_by(|&a, &b| owners[a] == owners[b]) {
            descendants[owners[rows[0]]].push(node);
        }
    }
    descendants
}

/// Consecutive columns of a supernode.
struct Strip<'a> {
    values: &'a mut [f64],
    height: usize,
    /// The number of its first column.
    first: usize,
    /// Each row's place in a column.
    places: &'a [usize],
}

impl Strip<'_> {
    /// Subtracts what a finished supernode contributes to these columns.
    fn subtract(&mut self, descendant: &Supernode, factor: &[f64], scratch: &mut Vec<f64>) {
        let top = descendant.rows.partition_point(|&row| row < self.first);
        let rows = &descendant.rows[top..];
        let width = rows.partition_point(|&row| row < self.first + self.values.len() / self.height);
        if width == 0 {
            return;
        }
        let entries = &factor[descendant.offset..][..descendant.size()];
        let lower = MatRef::from_column_major_slice(entries, descendant.rows.len(), descendant.columns)
            .get(top.., ..);
        scratch.resize(scratch.len().max(rows.len() * width), 0.0);
        let update = &mut scratch[..rows.len() * width];
        let product = MatMut::from_column_major_slice_mut(update, rows.len(), width);
        matmul(product, Accum::Replace, lower, lower.get(..width, ..).transpose(), 1.0, Par::Seq);
        for (index, terms) in update.chunks_exact(rows.len()).enumerate() {
            let column = &mut self.values[(rows[index] - self.first) * self.height..][..self.height];
            rows[index..]
                .iter()
                .zip(&terms[index..])
                .for_each(|(&row, term)| column[self.places[row]] -= term);
        }
    }
}

/// Factorises the square at the top of a panel and solves for the rows below it, one strip at a time.
pub(super) fn factorise_panel(mut panel: MatMut<'_, f64>, watcher: Watcher) -> Result<(), Error> {
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(STRIP, Par::Seq, Default::default()));
    while panel.ncols() > 0 {
        let size = STRIP.min(panel.ncols());
        let (mut corner, _, mut below, mut rest) = panel.split_at_mut(size, size);
        cholesky_in_place(
            corner.rb_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .map_err(|_| Error::Factorisation)?;
        below.rb_mut().par_row_chunks_mut(STRIP).for_each(|rows| {
            solve_lower_triangular_in_place(corner.rb(), rows.transpose_mut(), Par::Seq);
        });
        let below = below.rb();
        rest.rb_mut().par_col_chunks_mut(STRIP).enumerate().with_max_len(1).try_for_each(
            |(index, strip)| {
                let (lower, across) =
                    (below.get(index * STRIP.., ..), below.subrows(index * STRIP, strip.ncols()));
                matmul(
                    strip.get_mut(index * STRIP.., ..),
                    Accum::Add,
                    lower,
                    across.transpose(),
                    -1.0,
                    Par::Seq,
                );
                poll(watcher)
            },
        )?;
        panel = rest;
    }
    Ok(())
}
