//! Dense, CSR and CSC matrices, read a block at a time.

use rayon::prelude::*;

use super::sparse::Sparse;
use super::stored::{Stored, VALUES_IN_A_BLOCK, VALUES_WORTH_SKIPPING, blocks};
use crate::error::Cause;
use crate::limits::check_expansion;
use crate::memory::zeros;

const MOST_VALUES_IN_A_BLOCK: usize = 1 << 24;

pub(super) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub storage: Storage,
}

pub(super) enum Storage {
    /// `chunk_rows` are the rows that are compressed together, if any are.
    Dense {
        values: Box<dyn Stored>,
        chunk_rows: Option<usize>,
    },
    ByRow(Sparse),
    ByColumn(Sparse),
}

/// The length of one axis, if it is within the limit. A tiny file can claim any length, all of it unwritten.
pub(super) fn length(claimed: u64) -> Result<usize, Cause> {
    const MAX_LENGTH: u64 = 1 << 26;
    if claimed > MAX_LENGTH {
        return Err(Cause::TooLarge { limit: MAX_LENGTH, unit: "cells or variables" });
    }
    Ok(claimed as usize)
}

/// The rows and columns that a file of `held` bytes claims, if it can hold their names.
pub(super) fn sides(rows: u64, columns: u64, held: u64) -> Result<[usize; 2], Cause> {
    if rows == 0 || columns == 0 {
        return Err(Cause::Empty("values"));
    }
    let sides = [length(rows)?, length(columns)?];
    check_expansion(held, 16 * (rows + columns))?;
    Ok(sides)
}

impl Matrix {
    /// These rows and columns, row after row.
    pub fn read(&self, rows: &[usize], columns: &[usize]) -> Result<Vec<f64>, Cause> {
        let width = columns.len();
        let mut values = zeros(&[rows.len(), width])?;
        let mut places = vec![None; self.columns];
        let first_places: Vec<usize> =
            columns.iter().enumerate().map(|(place, &column)| *places[column].get_or_insert(place)).collect();
        let repeats: Vec<_> =
            first_places.into_iter().enumerate().filter(|(place, first)| place != first).collect();
        let fill = |(values, rows): (&mut [f64], &[usize])| {
            if let Storage::Dense { values: stored, chunk_rows } = &self.storage {
                return self.scan_dense(stored.as_ref(), *chunk_rows, &self.sorted(rows), |position, row| {
                    // Adding zero makes a negative zero the zero that a sparse matrix gives.
                    let pairs = values[position * width..].iter_mut().zip(columns);
                    pairs.for_each(|(value, &column)| *value = row[column] + 0.0);
                });
            }
            self.scan(rows, |position, column, value| {
                if let Some(place) = places[column] {
                    values[position * width + place] = value;
                }
            })?;
            for row in values.chunks_mut(width) {
                repeats.iter().for_each(|&(place, first)| row[place] = row[first]);
            }
            Ok(())
        };
        let tile = match &self.storage {
            Storage::Dense { chunk_rows, .. } => self.dense_block(*chunk_rows) / self.columns,
            Storage::ByRow(sparse) => VALUES_IN_A_BLOCK * self.rows / sparse.entries().max(1),
            Storage::ByColumn(_) => rows.len(),
        };
        let tile = tile.min(rows.len()).max(1);
        let tiles = values.par_chunks_mut(tile * width.max(1)).zip(rows.par_chunks(tile));
        tiles.map(fill).find_first(Result::is_err).unwrap_or(Ok(()))?;
        Ok(values)
    }

    /// Calls `visit(position in rows, column, value)` for the values that are not zero.
    pub fn scan(&self, rows: &[usize], mut visit: impl FnMut(usize, usize, f64)) -> Result<(), Cause> {
        let wanted = self.sorted(rows);
        let mut visit = |position, column, value: f64| {
            if value != 0.0 {
                visit(position, column, value);
            }
        };
        match &self.storage {
            Storage::Dense { values, chunk_rows } => {
                self.scan_dense(values.as_ref(), *chunk_rows, &wanted, |position, row| {
                    row.iter().enumerate().for_each(|(column, &value)| visit(position, column, value));
                })
            }
            Storage::ByRow(sparse) => sparse.scan(&wanted, visit),
            Storage::ByColumn(sparse) => {
                let mut first = vec![wanted.len(); self.rows];
                wanted.iter().enumerate().rev().for_each(|(at, &(row, _))| first[row] = at);
                let columns: Vec<_> = (0..self.columns).zip(0..).collect();
                sparse.scan(&columns, |column, row, value| {
                    let copies = wanted[first[row]..].iter().take_while(|&&(other, _)| other == row);
                    copies.for_each(|&(_, position)| visit(position, column, value));
                })
            }
        }
    }

    /// Each row with its position, in the file's order.
    fn sorted(&self, rows: &[usize]) -> Vec<(usize, usize)> {
        let mut wanted: Vec<_> = rows.iter().copied().zip(0..).collect();
        wanted.sort_unstable();
        assert!(wanted.last().is_none_or(|&(row, _)| row < self.rows), "a row is out of range");
        wanted
    }

    /// Calls `visit(position, row)` for the sorted `(row, position)` pairs.
    fn scan_dense(
        &self,
        stored: &dyn Stored,
        chunk_rows: Option<usize>,
        wanted: &[(usize, usize)],
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<(), Cause> {
        let most = self.dense_block(chunk_rows);
        let worth_skipping = if chunk_rows.is_some() { most } else { VALUES_WORTH_SKIPPING };
        for (span, block) in blocks(wanted, most, worth_skipping, |row| row * self.columns) {
            let values = stored.read(span.clone())?;
            for &(row, position) in block {
                visit(position, &values[(row - span.start) * self.columns..][..self.columns]);
            }
        }
        Ok(())
    }

    /// The values in one read. A compressed chunk is unpacked whole, so a read spans its rows.
    fn dense_block(&self, chunk_rows: Option<usize>) -> usize {
        (chunk_rows.unwrap_or(1) * self.columns).clamp(VALUES_IN_A_BLOCK, MOST_VALUES_IN_A_BLOCK)
    }
}
