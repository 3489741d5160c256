//! Substitution with a dense part of a Cholesky factor.
//!
//! faer's solve packs the whole factor for each block of right-hand sides, which costs more than the arithmetic. So
//! this uses the crate's own product on the factor as it lies.

use std::ops::Range;

use rayon::prelude::*;

use crate::Real;
use crate::algebra::simd::{DenseProduct, Strided, update_row};

/// Columns that are substituted one by one.
const PANEL: usize = 16;
/// Columns whose product with the rows below them may be shared between threads.
const STRIP: usize = 8 * PANEL;
/// The entries that one thread takes at a time.
const TASK: usize = 1 << 15;

/// Consecutive columns of the factor that have the same rows, stored as one dense matrix by columns.
pub(super) struct Supernode {
    /// Its own columns' numbers, and then the later rows that it has.
    pub rows: Vec<usize>,
    pub columns: usize,
    /// Where its entries start.
    pub offset: usize,
}

/// A supernode's negated entries, and the width of the right-hand sides.
#[derive(Clone, Copy)]
struct Entries<'a> {
    values: &'a [f64],
    height: usize,
    width: usize,
}

impl Supernode {
    pub fn size(&self) -> usize {
        self.rows.len() * self.columns
    }

    /// Its share of solving `L y = b`, on `sides`, which holds its rows.
    #[inline(always)]
    pub fn forward(&self, factor: &[f64], sides: &mut [f64], width: usize) {
        let entries = Entries { values: &factor[self.offset..], height: self.rows.len(), width };
        for strip in pieces(0..self.columns, STRIP) {
            for panel in pieces(strip.clone(), PANEL) {
                entries.substitute_down(panel.clone(), sides);
                entries.spread_down(panel.clone(), &mut sides[..strip.end * width]);
            }
            entries.spread_down(strip, sides);
        }
    }

    /// Its share of solving `Lᵀ x = y`.
    #[inline(always)]
    pub fn backward(&self, factor: &[f64], sides: &mut [f64], width: usize) {
        let entries = Entries { values: &factor[self.offset..], height: self.rows.len(), width };
        for strip in pieces(0..self.columns, STRIP).rev() {
            entries.gather_up(strip.clone(), sides);
            for panel in pieces(strip.clone(), PANEL).rev() {
                entries.gather_up(panel.clone(), &mut sides[..strip.end * width]);
                entries.substitute_up(panel, sides);
            }
        }
    }
}

#[inline(always)]
fn pieces(whole: Range<usize>, length: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    whole.clone().step_by(length).map(move |start| start..whole.end.min(start + length))
}

/// Shows `work` the rows of `sides` in groups, each with the number of its first. Nothing is spent on a single group.
#[inline(always)]
fn for_each_group(sides: &mut [f64], rows: usize, width: usize, work: impl Fn(usize, &mut [f64]) + Sync) {
    if sides.len() <= rows * width {
        work(0, sides);
    } else {
        sides.par_chunks_mut(rows * width).enumerate().for_each(|(index, group)| work(index * rows, group));
    }
}

impl Entries<'_> {
    #[inline(always)]
    fn from(&self, row: usize, column: usize) -> &[f64] {
        self.values.get(column * self.height + row..).unwrap_or_default()
    }

    #[inline(always)]
    fn substitute_down(self, panel: Range<usize>, sides: &mut [f64]) {
        for column in panel.clone() {
            let (row, later) = sides[column * self.width..panel.end * self.width].split_at_mut(self.width);
            let (diagonal, entries) =
                self.from(column, column).split_first().expect("the diagonal is stored");
            let scale = -diagonal.recip();
            row.as_chunks_mut::<8>().0.iter_mut().for_each(|group| *group = group.map(|value| value * scale));
            for (later, entry) in later.chunks_exact_mut(self.width).zip(entries) {
                update_row(later, row, row, |sum, value, _| sum + entry * value);
            }
        }
    }

    #[inline(always)]
    fn substitute_up(self, panel: Range<usize>, sides: &mut [f64]) {
        for column in panel.clone().rev() {
            let (row, later) = sides[column * self.width..panel.end * self.width].split_at_mut(self.width);
            let (diagonal, entries) =
                self.from(column, column).split_first().expect("the diagonal is stored");
            let scale = -diagonal.recip();
            for (start, group) in (0..).step_by(8).zip(row.as_chunks_mut::<8>().0) {
                let mut sums = *group;
                // The row that was solved last comes last, so that the others need not wait for it.
                for (later, entry) in later.chunks_exact(self.width).zip(entries).rev() {
                    let later = &later[start..start + 8];
                    sums = std::array::from_fn(|lane| sums[lane] + entry * later[lane]);
                }
                *group = sums.map(|sum| sum * scale);
            }
        }
    }

    /// Adds the solved rows' share to all the rows after them.
    #[inline(always)]
    fn spread_down(self, columns: Range<usize>, sides: &mut [f64]) {
        let Self { height, width, .. } = self;
        let (solved, below) = sides.split_at_mut(columns.end * width);
        if below.is_empty() {
            return;
        }
        for_each_group(below, (TASK / columns.len()).next_multiple_of(8), width, |first, out| {
            for panel in pieces(columns.clone(), PANEL) {
                let (row, right) = (columns.end + first, &solved[panel.start * width..panel.end * width]);
                let left = Strided::transposed(self.from(row, panel.start), height);
                f64::multiply_dense(DenseProduct {
                    out,
                    left,
                    right,
                    width,
                    upcoming: self.from(row, panel.end),
                });
            }
        });
    }

    /// Adds to these rows the share of all the solved rows after them.
    #[inline(always)]
    fn gather_up(self, columns: Range<usize>, sides: &mut [f64]) {
        let Self { height, width, .. } = self;
        let (own, right) = sides[columns.start * width..].split_at_mut(columns.len() * width);
        if right.is_empty() {
            return;
        }
        for_each_group(own, (TASK * width / right.len() + 1).next_multiple_of(8), width, |first, out| {
            let column = columns.start + first;
            let (left, upcoming) =
                (Strided::rows(self.from(columns.end, column), height), self.from(0, column + 8));
            f64::multiply_dense(DenseProduct { out, left, right, width, upcoming });
        });
    }
}
