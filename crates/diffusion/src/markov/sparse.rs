//! A sparse graph in the working precision, with neighbouring points stored near each other.

use std::ops::Range;

use mscat_graph::SparseGraph;
use rayon::prelude::*;
use sprs::CsMatI;

use crate::algebra::simd::SparseProduct;
use crate::algebra::{Block, Precision};
use crate::bank::Affinities;

/// In a wide block, a stored entry costs about this many of a dense product's.
const ENTRY_COST: f64 = 3.0;

pub(super) struct SparseKernel<T> {
    starts: Vec<usize>,
    columns: Vec<u32>,
    entries: Vec<T>,
}

impl<T: Precision> SparseKernel<T> {
    /// The graph in its own order of points, scaled so that its largest entry is 1.
    pub fn new(SparseGraph { weights: graph, order }: &SparseGraph) -> Self {
        let mut rows = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&point, row)| rows[point as usize] = row);
        let span = |point: u32| graph.indptr().outer_inds_sz(point as usize);
        let ends = order.iter().scan(0, |end, &point| {
            *end += span(point).len();
            Some(*end)
        });
        let scale = graph.data().iter().copied().fold(0.0, f64::max).recip();
        let old_places = || order.par_iter().flat_map_iter(|&point| span(point));
        Self {
            starts: std::iter::once(0).chain(ends).collect(),
            columns: old_places().map(|place| rows[graph.indices()[place] as usize]).collect(),
            entries: old_places().map(|place| T::from_f64(scale * graph.data()[place])).collect(),
        }
    }
}

impl<T: Precision> From<CsMatI<f64, u32, usize>> for SparseKernel<T> {
    /// Keeps the matrix's order. Its largest entry must be near 1.
    fn from(matrix: CsMatI<f64, u32, usize>) -> Self {
        let (starts, columns, entries) = matrix.into_raw_storage();
        Self { starts, columns, entries: entries.into_iter().map(T::from_f64).collect() }
    }
}

impl<T: Precision> Affinities<T> for SparseKernel<T> {
    fn points(&self) -> usize {
        self.starts.len() - 1
    }

    fn multiply(&self, rows: Range<usize>, signals: &Block<T>, out: &mut [T]) {
        let Self { starts, columns, entries } = self;
        let (starts, right, width) = (&starts[rows.start..=rows.end], signals.values(), signals.width());
        T::multiply_sparse(SparseProduct { out, first: rows.start, starts, columns, entries, right, width });
    }

    fn degrees_if_differenced(&self) -> Option<Vec<f64>> {
        let degree = |row: &[usize]| self.entries[row[0]..row[1]].iter().map(|entry| entry.to_f64()).sum();
        Some(self.starts.par_windows(2).map(degree).collect())
    }

    fn cost(&self) -> f64 {
        ENTRY_COST * self.entries.len() as f64
    }

    fn batch(&self) -> usize {
        4 * T::LANES
    }
}
