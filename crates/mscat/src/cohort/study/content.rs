//! What a sample's values give away: columns that measure nothing, and whether it is a copy of another.

use std::collections::{HashMap, HashSet};

use ndarray::{ArrayView1, aview1};
use xxhash_rust::xxh3::xxh3_64;

use crate::cohort::config::FEWEST_POINTS;
use crate::cohort::panel::Values;

/// Whole numbers that chance would tie this often, and that never tie, are no measurement.
const EXPECTED_TIES: f64 = 14.0;

/// How a column runs within one sample.
#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Measured,
    /// It numbers the rows.
    Counter,
    Constant(f64),
}

/// The pattern of each column, in about a byte a column: thousands of samples may each have 20,000 genes.
pub struct Patterns {
    is_zero: Vec<bool>,
    /// The columns that are neither that nor measured.
    others: HashMap<usize, Pattern>,
}

impl Patterns {
    /// Those of `width` columns, unless there are too few rows to tell.
    pub fn of(values: &Values, width: usize) -> Option<Self> {
        let each: Vec<Pattern> = match values {
            _ if values.rows() < FEWEST_POINTS => return None,
            Values::Dense(values) => values.columns().into_iter().map(Pattern::of).collect(),
            Values::Sparse(rows) => {
                let mut filled = vec![0; width];
                rows.iter().flatten().for_each(|&(column, _)| filled[column as usize] += 1);
                let pattern = |(column, filled): (u32, usize)| match filled {
                    0 => Pattern::ZERO,
                    _ if filled + 1 < rows.len() => Pattern::Measured,
                    _ => {
                        let value = |row: &Vec<(u32, f32)>| {
                            row.binary_search_by_key(&column, |entry| entry.0)
                                .map_or(0.0, |at| row[at].1.into())
                        };
                        Pattern::of(aview1(&rows.iter().map(value).collect::<Vec<_>>()))
                    }
                };
                (0..).zip(filled).map(pattern).collect()
            }
        };
        let is_zero = each.iter().map(|&pattern| pattern == Pattern::ZERO).collect();
        let others = each.into_iter().enumerate();
        let others =
            others.filter(|(_, pattern)| ![Pattern::ZERO, Pattern::Measured].contains(pattern)).collect();
        Some(Self { is_zero, others })
    }

    pub fn of_column(&self, column: usize) -> Pattern {
        let usual = if self.is_zero[column] { Pattern::ZERO } else { Pattern::Measured };
        self.others.get(&column).copied().unwrap_or(usual)
    }
}

impl Pattern {
    const ZERO: Self = Self::Constant(0.0);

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

/// A hash that depends on neither the rows' order nor the last digits that a spreadsheet rounds.
pub fn fingerprint(values: &Values) -> u64 {
    let mut words = Vec::<u32>::new();
    let hash = |row: usize| {
        words.clear();
        match values {
            // Adding zero turns -0.0 into 0.0.
            Values::Dense(values) => {
                words.extend(values.row(row).iter().map(|&x| (x as f32 + 0.0).to_bits()))
            }
            Values::Sparse(rows) => words.extend(rows[row].iter().flat_map(|&(at, x)| [at, x.to_bits()])),
        }
        xxh3_64(bytemuck::cast_slice(&words))
    };
    (0..values.rows()).map(hash).fold(0, u64::wrapping_add)
}
