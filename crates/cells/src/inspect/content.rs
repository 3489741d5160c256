//! What a sample's values give away about columns that measure nothing.

use std::collections::{HashMap, HashSet};

use ndarray::{ArrayView1, aview1};

use crate::FEWEST_CELLS;
use crate::values::Values;

/// Whole numbers that chance would tie this often, and that never tie, are no measurement.
const EXPECTED_TIES: f64 = 14.0;

/// How a column runs within one sample.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pattern {
    Measured,
    /// It numbers the rows.
    Counter,
    Constant(f64),
}

/// How each column runs, in about a byte per column: thousands of samples may each have 20,000 genes.
pub(super) struct Content {
    /// The share of cells that are not zero, in 255ths and rounded up.
    shares: Vec<u8>,
    /// The columns that are neither measured nor all zero.
    others: HashMap<usize, Pattern>,
}

impl Content {
    /// That of `width` columns, unless there are too few rows to tell.
    pub fn of(values: &Values, width: usize) -> Option<Self> {
        let cells = Some(values.rows()).filter(|&cells| cells >= FEWEST_CELLS)?;
        let counts = values.nonzero_counts(width);
        let pattern = |column: usize| match values {
            // A counter may start from zero.
            _ if counts[column] + 1 < cells => Pattern::Measured,
            Values::Dense(values) => Pattern::of(values.column(column)),
            Values::Sparse(_) => Pattern::of(aview1(&values.column(column))),
        };
        let others = (0..width).map(|column| (column, pattern(column)));
        Some(Self {
            shares: counts.iter().map(|count| (255 * count).div_ceil(cells) as u8).collect(),
            others: others.filter(|&(_, pattern)| pattern != Pattern::Measured).collect(),
        })
    }

    pub fn pattern(&self, column: usize) -> Pattern {
        let usual = if self.shares[column] == 0 { Pattern::Constant(0.0) } else { Pattern::Measured };
        self.others.get(&column).copied().unwrap_or(usual)
    }

    /// The share of cells in which a column is not zero.
    pub fn share(&self, column: usize) -> f64 {
        f64::from(self.shares[column]) / 255.0
    }
}

impl Pattern {
    fn of(column: ArrayView1<f64>) -> Self {
        if column.iter().all(|&value| value == column[0]) {
            return Self::Constant(column[0]);
        }
        // Most columns show a fraction or a tie within a few rows.
        let mut seen = HashSet::new();
        if !column.iter().all(|value| value.fract() == 0.0 && seen.insert(value.to_bits())) {
            return Self::Measured;
        }
        let range = column.fold(f64::MIN, |a, &b| a.max(b)) - column.fold(f64::MAX, |a, &b| a.min(b));
        let (rows, pairs) = (column.len() as f64, (column.len() as f64).powi(2) / 2.0);
        let is_crowded = range + 1.0 == rows || pairs / range > EXPECTED_TIES;
        if is_crowded || column.iter().is_sorted() { Self::Counter } else { Self::Measured }
    }
}
