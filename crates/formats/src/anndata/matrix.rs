//! Dense, CSR and CSC matrices on disk, read a block at a time.

use std::ops::Range;

use hdf5_reader::Dataset;
use hdf5_reader::group::Group;
use rayon::prelude::*;

use super::hdf5::{self, Number, all_numbers, numbers, unreadable};
use crate::error::{Cause, malformed};
use crate::limits::check_expansion;
use crate::memory::zeros;

const VALUES_IN_A_BLOCK: usize = 1 << 17;
const MOST_VALUES_IN_A_BLOCK: usize = 1 << 24;

/// Reading through this many unwanted values costs about as much as starting another read.
const VALUES_WORTH_SKIPPING: usize = 1 << 14;

pub(super) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    storage: Storage,
}

enum Storage {
    Dense(Box<Dataset>),
    ByRow(Box<Sparse>),
    ByColumn(Box<Sparse>),
}

struct Sparse {
    data: Dataset,
    indices: Dataset,
    /// Where each lane (a row of CSR, a column of CSC) starts, and where the last ends.
    starts: Vec<usize>,
    lane_length: usize,
}

impl Matrix {
    /// `held` is the file's size, which bounds what its arrays may claim.
    pub fn open(parent: &Group, name: &str, held: u64) -> Result<Self, Cause> {
        let sides = |shape: &[u64]| match *shape {
            [rows, columns] if rows == 0 || columns == 0 => Err(Cause::Empty("values")),
            [rows, columns] => {
                let sides = (hdf5::length(rows)?, hdf5::length(columns)?);
                // Each row and column has a name, which takes room in the file.
                check_expansion(held, 16 * (rows + columns)).map(|()| sides)
            }
            _ => Err(malformed(format!("{name:?} has shape {shape:?}, which is not a matrix's"))),
        };
        let Ok(group) = parent.group(name) else {
            let dense = parent.dataset(name).map_err(unreadable)?;
            let (rows, columns) = sides(dense.shape())?;
            check_size(&dense, held)?;
            return Ok(Self { rows, columns, storage: Storage::Dense(Box::new(dense)) });
        };
        let encoding =
            group.attribute("encoding-type").and_then(|text| text.read_string()).map_err(unreadable)?;
        if !matches!(encoding.as_str(), "csr_matrix" | "csc_matrix") {
            return Err(Cause::Unsupported(format!(
                "{name:?} is stored as {encoding:?}; save it as an array"
            )));
        }
        let shape =
            group.attribute("shape").and_then(|shape| shape.read_1d::<Number>()).map_err(unreadable)?;
        let (rows, columns) = sides(&shape.iter().map(|side| side.0 as u64).collect::<Vec<_>>())?;
        let storage = if encoding == "csr_matrix" {
            Storage::ByRow(Box::new(Sparse::open(&group, rows, columns, held)?))
        } else {
            Storage::ByColumn(Box::new(Sparse::open(&group, columns, rows, held)?))
        };
        Ok(Self { rows, columns, storage })
    }

    /// These rows and columns, row after row. Entries that a sparse matrix repeats add up.
    pub fn read(&self, rows: &[usize], columns: &[usize]) -> Result<Vec<f64>, Cause> {
        let width = columns.len();
        let mut values = zeros(&[rows.len(), width])?;
        let mut places = vec![None; self.columns];
        let first_places: Vec<usize> =
            columns.iter().enumerate().map(|(place, &column)| *places[column].get_or_insert(place)).collect();
        let repeats: Vec<_> =
            first_places.into_iter().enumerate().filter(|(place, first)| place != first).collect();
        let fill = |(values, rows): (&mut [f64], &[usize])| {
            if let Storage::Dense(dataset) = &self.storage {
                return self.scan_dense(dataset, &self.sorted(rows), |position, row| {
                    // Adding zero makes a negative zero the zero that a sparse matrix gives.
                    let pairs = values[position * width..].iter_mut().zip(columns);
                    pairs.for_each(|(value, &column)| *value = row[column] + 0.0);
                });
            }
            self.scan(rows, |position, column, value| {
                if let Some(place) = places[column] {
                    values[position * width + place] += value;
                }
            })?;
            for row in values.chunks_mut(width) {
                repeats.iter().for_each(|&(place, first)| row[place] = row[first]);
            }
            Ok(())
        };
        let tile = match &self.storage {
            Storage::Dense(dataset) => self.dense_block(dataset) / self.columns,
            Storage::ByRow(sparse) => VALUES_IN_A_BLOCK * self.rows / sparse.starts[self.rows].max(1),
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
            Storage::Dense(dataset) => self.scan_dense(dataset, &wanted, |position, row| {
                row.iter().enumerate().for_each(|(column, &value)| visit(position, column, value));
            }),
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
        dataset: &Dataset,
        wanted: &[(usize, usize)],
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<(), Cause> {
        let most = self.dense_block(dataset);
        let worth_skipping = if dataset.chunks().is_some() { most } else { VALUES_WORTH_SKIPPING };
        for (span, block) in blocks(wanted, most, worth_skipping, |row| row * self.columns) {
            let values = numbers(dataset, span.clone())?;
            for &(row, position) in block {
                visit(position, &values[(row - span.start) * self.columns..][..self.columns]);
            }
        }
        Ok(())
    }

    /// The values in one read. A compressed chunk is unpacked whole, so a read spans its rows.
    fn dense_block(&self, dataset: &Dataset) -> usize {
        let chunk_rows = dataset.chunks().and_then(|sides| sides.first().copied()).unwrap_or(1);
        (chunk_rows as usize * self.columns).clamp(VALUES_IN_A_BLOCK, MOST_VALUES_IN_A_BLOCK)
    }
}

/// HDF5 lets a tiny file hold an array of any size, compressed or never written.
fn check_size(dataset: &Dataset, held: u64) -> Result<(), Cause> {
    check_expansion(held, dataset.raw_byte_len().map_err(unreadable)? as u64)
}

impl Sparse {
    fn open(group: &Group, lanes: usize, lane_length: usize, held: u64) -> Result<Self, Cause> {
        let dataset = |name| group.dataset(name).map_err(unreadable);
        let (data, indices) = (dataset("data")?, dataset("indices")?);
        check_size(&data, held)?;
        let starts: Vec<_> =
            all_numbers(&dataset("indptr")?)?.into_iter().map(|start| start as usize).collect();
        let is_lane = |pair: &[usize]| pair[0] <= pair[1] && pair[1] - pair[0] <= lane_length.max(1 << 20);
        if starts.len() != lanes + 1
            || !starts.windows(2).all(is_lane)
            || data.ndim() != 1
            || indices.ndim() != 1
        {
            return Err(malformed("the sparse matrix's arrays do not fit its shape"));
        }
        Ok(Self { data, indices, starts, lane_length })
    }

    /// Calls `visit(tag, index, value)` for the entries of the sorted `(lane, tag)` pairs.
    fn scan(&self, wanted: &[(usize, usize)], mut visit: impl FnMut(usize, usize, f64)) -> Result<(), Cause> {
        for (span, block) in
            blocks(wanted, VALUES_IN_A_BLOCK, VALUES_WORTH_SKIPPING, |lane| self.starts[lane])
        {
            let entries = self.starts[span.start]..self.starts[span.end];
            let (values, indices) =
                (numbers(&self.data, entries.clone())?, numbers(&self.indices, entries.clone())?);
            if let Some(index) = indices.iter().find(|index| !(0.0..self.lane_length as f64).contains(index))
            {
                return Err(malformed(format!("the sparse matrix has the index {index}, outside its shape")));
            }
            for &(lane, tag) in block {
                for at in self.starts[lane] - entries.start..self.starts[lane + 1] - entries.start {
                    visit(tag, indices[at] as usize, values[at]);
                }
            }
        }
        Ok(())
    }
}

/// Groups sorted lanes into spans that are each worth one read. `start` counts the values before a lane.
fn blocks(
    mut wanted: &[(usize, usize)],
    most: usize,
    worth_skipping: usize,
    start: impl Fn(usize) -> usize,
) -> impl Iterator<Item = (Range<usize>, &[(usize, usize)])> {
    std::iter::from_fn(move || {
        let first = wanted.first()?.0;
        let joins = |pair: &&[(usize, usize)]| {
            let (last, next) = (pair[0].0, pair[1].0);
            start(next).saturating_sub(start(last + 1)) <= worth_skipping
                && start(next + 1) - start(first) <= most
        };
        let block = wanted.split_off(..1 + wanted.windows(2).take_while(joins).count())?;
        Some((first..block.last()?.0 + 1, block))
    })
}
