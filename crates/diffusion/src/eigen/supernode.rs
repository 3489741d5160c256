//! Substitution with a dense part of a Cholesky factor.
//!
//! faer's solve packs the whole factor for each block of right-hand sides, which costs more than the arithmetic. So
//! this uses the crate's own product on the factor as it lies.

use std::ops::Range;

use rayon::prelude::*;

use crate::algebra::Precision;
use crate::algebra::simd::{DenseProduct, Strided, copy_row};

/// Columns that are substituted one by one. A supernode with no more does not repay gathering its rows.
const PANEL: usize = IN_ORDER.len();
const IN_ORDER: [usize; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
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

    /// Its share of solving `L y = b`. `scratch` has room for its rows.
    #[inline(always)]
    pub fn forward(&self, factor: &[f64], sides: &mut [f64], scratch: &mut [f64], width: usize) {
        let entries = Entries { values: &factor[self.offset..], height: self.rows.len(), width };
        if self.columns <= PANEL {
            return entries.substitute_down(0..self.columns, &self.rows, sides);
        }
        let own = self.gather(sides, scratch, width);
        for strip in pieces(0..self.columns, STRIP) {
            for panel in pieces(strip.clone(), PANEL) {
                entries.substitute_down(
                    panel.clone(),
                    &IN_ORDER[..panel.len()],
                    &mut own[panel.start * width..],
                );
                entries.spread_down(panel.clone(), &mut own[..strip.end * width]);
            }
            entries.spread_down(strip, own);
        }
        self.scatter(own, sides, width);
    }

    /// Its share of solving `Lᵀ x = y`.
    #[inline(always)]
    pub fn backward(&self, factor: &[f64], sides: &mut [f64], scratch: &mut [f64], width: usize) {
        let entries = Entries { values: &factor[self.offset..], height: self.rows.len(), width };
        if self.columns <= PANEL {
            return entries.substitute_up(0..self.columns, &self.rows, sides);
        }
        let own = self.gather(sides, scratch, width);
        for strip in pieces(0..self.columns, STRIP).rev() {
            entries.gather_up(strip.clone(), own);
            for panel in pieces(strip.clone(), PANEL).rev() {
                entries.gather_up(panel.clone(), &mut own[..strip.end * width]);
                entries.substitute_up(
                    panel.clone(),
                    &IN_ORDER[..panel.len()],
                    &mut own[panel.start * width..],
                );
            }
        }
        self.scatter(&own[..self.columns * width], sides, width);
    }

    #[inline(always)]
    fn gather<'a>(&self, sides: &[f64], scratch: &'a mut [f64], width: usize) -> &'a mut [f64] {
        let own = &mut scratch[..self.rows.len() * width];
        for (to, row) in own.chunks_exact_mut(width).zip(&self.rows) {
            copy_row(to, &sides[row * width..]);
        }
        own
    }

    #[inline(always)]
    fn scatter(&self, own: &[f64], sides: &mut [f64], width: usize) {
        for (from, row) in own.chunks_exact(width).zip(&self.rows) {
            copy_row(&mut sides[row * width..], from);
        }
    }
}

#[inline(always)]
fn add_scaled(sum: [f64; 8], factor: f64, term: [f64; 8]) -> [f64; 8] {
    std::array::from_fn(|lane| sum[lane] + factor * term[lane])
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

    /// Solves for these columns in turn, and adds each one's share to the later `rows`, which start at the first's.
    #[inline(always)]
    fn substitute_down(self, columns: Range<usize>, rows: &[usize], sides: &mut [f64]) {
        let (sides, groups) = (sides.as_chunks_mut::<8>().0, self.width / 8);
        for group in 0..groups {
            for (index, column) in columns.clone().enumerate() {
                let (entries, own) = (self.from(column, column), &mut sides[rows[index] * groups + group]);
                *own = add_scaled([0.0; 8], -entries[0].recip(), *own);
                let solved = *own;
                for (row, &entry) in rows[index + 1..].iter().zip(&entries[1..]) {
                    let later = &mut sides[row * groups + group];
                    *later = add_scaled(*later, entry, solved);
                }
            }
        }
    }

    /// Solves for these columns from the last, each from the later `rows`.
    #[inline(always)]
    fn substitute_up(self, columns: Range<usize>, rows: &[usize], sides: &mut [f64]) {
        let (sides, groups) = (sides.as_chunks_mut::<8>().0, self.width / 8);
        for group in 0..groups {
            for (index, column) in columns.clone().enumerate().rev() {
                let (entries, own) = (self.from(column, column), rows[index] * groups + group);
                // Two sums take turns, and the row that was solved last comes last, so that few additions wait.
                let (mut sum, mut other) = (sides[own], [0.0; 8]);
                for (row, &entry) in rows[index + 1..].iter().zip(&entries[1..]).rev() {
                    (sum, other) = (other, add_scaled(sum, entry, sides[row * groups + group]));
                }
                sides[own] = add_scaled([0.0; 8], -entries[0].recip(), add_scaled(sum, 1.0, other));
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
