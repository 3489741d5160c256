//! Values that can be read again and again, some rows at a time.

use std::sync::Arc;

use mscat_formats::{AnnData, Fcs};
use ndarray::Array2;

use super::points::{Points, SparseMatrix};
use super::spool::{Spool, Stretch};
use crate::error::{Error, Result};
use crate::values::select;

/// A file may be read through this many times over, for all samples together, before a copy is worth making.
const MOST_PASSES: usize = 4;
/// The values of a dense matrix that are fetched at once.
const VALUES_IN_A_BATCH: usize = 1 << 20;

type RowReader = dyn Fn(&[usize]) -> Array2<f64> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Store {
    Dense(Arc<Points>),
    ByRows(Arc<RowReader>),
    Sparse(Arc<SparseMatrix>),
    AnnData(Arc<AnnData>),
    /// Always read whole.
    Fcs(Arc<Fcs>),
    /// One sample's rows of a table, which hold these of its columns.
    SpooledRows {
        values: Arc<Stretch>,
        columns: Arc<[usize]>,
    },
    /// One sample's values that are not zero, each after its place along the sample's rows.
    SpooledEntries(Arc<Stretch>),
}

impl Store {
    /// These rows and distinct columns, of a matrix that is `width` wide.
    pub fn read(&self, rows: &[usize], columns: &[usize], width: usize) -> Result<Array2<f64>> {
        match self {
            _ if columns.is_empty() => Ok(Array2::zeros((rows.len(), 0))),
            Self::Dense(points) => Ok(select(&points.values, rows, columns)),
            Self::AnnData(data) => Ok(data.read(rows, columns)?),
            Self::Fcs(fcs) => Ok(fcs.decoded(columns)?),
            Self::SpooledRows { values, columns: held } => {
                let place = |column| {
                    held.binary_search(column).map_err(|_| Error::Nothing("numbers kept of a column"))
                };
                let places = columns.iter().map(place).collect::<Result<Vec<_>>>()?;
                let values =
                    Array2::from_shape_vec((rows.len(), held.len()), values.read()?).expect("rows are whole");
                Ok(select(&values, &Vec::from_iter(0..rows.len()), &places))
            }
            Self::ByRows(_) | Self::Sparse(_) | Self::SpooledEntries(_) => {
                let mut values = Array2::zeros((rows.len(), columns.len()));
                self.for_each_nonzero(rows, columns, width, |row, place, value| {
                    values[(row, place)] += value
                })?;
                Ok(values)
            }
        }
    }

    /// Calls `visit(place in rows, place in columns, value)` for the values that are not zero, in any order.
    pub fn for_each_nonzero(
        &self,
        rows: &[usize],
        columns: &[usize],
        width: usize,
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        let mut places = vec![None; width];
        (0_u32..).zip(columns).for_each(|(place, &column)| places[column] = Some(place));
        let mut entry = |row: usize, column: usize, value: f64| {
            if let Some(place) = places[column].filter(|_| value != 0.0) {
                visit(row, place as usize, value);
            }
        };
        match self {
            Self::AnnData(data) => data.for_each_nonzero(rows, entry)?,
            Self::Sparse(matrix) => {
                for (place, &row) in rows.iter().enumerate() {
                    matrix.row(row).for_each(|(column, value)| entry(place, column, value));
                }
            }
            Self::SpooledEntries(copy) => {
                for &[place, value] in copy.read()?.as_chunks().0 {
                    entry(place as usize / width, place as usize % width, value);
                }
            }
            Self::ByRows(read) => {
                let batch = VALUES_IN_A_BATCH.div_ceil(width.max(1));
                for (first, rows) in (0..).step_by(batch).zip(rows.chunks(batch)) {
                    let values = read(rows);
                    Error::check_count("rows from the function", rows.len(), values.nrows())?;
                    Error::check_count("columns from the function", width, values.ncols())?;
                    values
                        .indexed_iter()
                        .for_each(|((row, column), &value)| entry(first + row, column, value));
                }
            }
            Self::Dense(_) | Self::Fcs(_) | Self::SpooledRows { .. } => {
                let values = self.read(rows, columns, width)?;
                values.indexed_iter().for_each(|((row, place), &value)| entry(row, columns[place], value));
            }
        }
        Ok(())
    }

    /// A store for each sample, given its rising rows. Where reading one sample of a file would mean reading the others
    /// too, one pass copies the values, sample by sample, to a temporary file.
    pub fn for_samples(&self, samples: &[Vec<usize>]) -> Vec<Self> {
        let copies = match self {
            // Without a copy the file itself still serves, and names any fault that matters.
            Self::AnnData(data) if are_entwined(data, samples) => copy(data, samples).unwrap_or_default(),
            _ => Vec::new(),
        };
        let copies = copies.into_iter().map(|copy| Self::SpooledEntries(Arc::new(copy)));
        copies.chain(std::iter::repeat(self.clone())).take(samples.len()).collect()
    }
}

/// Whether the samples' rows are mixed together, or the matrix is stored by column.
fn are_entwined(data: &AnnData, samples: &[Vec<usize>]) -> bool {
    let spanned: usize = samples.iter().map(|rows| rows[rows.len() - 1] - rows[0]).sum();
    samples.len() > MOST_PASSES && (spanned > MOST_PASSES * data.rows() || data.is_by_column())
}

fn copy(data: &AnnData, samples: &[Vec<usize>]) -> Result<Vec<Stretch>> {
    let width = data.columns().len();
    let starts = |(sample, rows): (usize, &Vec<usize>)| (0..rows.len()).map(move |row| (sample, row * width));
    let starts: Vec<(usize, usize)> = samples.iter().enumerate().flat_map(starts).collect();
    let (mut spool, mut written) = (Spool::new()?, Ok(()));
    data.for_each_nonzero(&samples.concat(), |row, column, value| {
        let (sample, start) = starts[row];
        if written.is_ok() {
            written = spool.push(sample, &[(start + column) as f64, value]);
        }
    })?;
    written.and_then(|()| spool.finish())
}
