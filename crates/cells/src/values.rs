//! Markers' values, and random choices among cells that do not depend on the order of rows or columns.

use mscat_scatter::content_order_by;
use ndarray::Array2;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::reduction::Reduction;
use crate::simd::vectorised;

/// One row per cell and one column per marker.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Every value.
    Dense(Array2<f64>),
    /// For each cell, the rising columns and the values of what is not zero. Genes are held so.
    Sparse(Vec<Vec<(u32, f32)>>),
}

impl Values {
    /// The number of cells.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(values) => values.nrows(),
            Self::Sparse(rows) => rows.len(),
        }
    }

    /// The first `count` cells, or all if there are fewer.
    pub fn head(&self, count: usize) -> Self {
        self.select(&Vec::from_iter(0..count.min(self.rows())))
    }

    /// The values as points. Sparse ones need a reduction.
    pub fn points(&self, reduction: Option<&Reduction>) -> Result<Array2<f64>> {
        match self {
            Self::Dense(values) => Ok(values.clone()),
            Self::Sparse(rows) => reduction.ok_or(Error::Nothing("fitted components"))?.project(rows),
        }
    }

    /// As [`Self::points`], without copying dense values.
    pub fn into_points(self, reduction: Option<&Reduction>) -> Result<Array2<f64>> {
        match self {
            Self::Dense(values) => Ok(values),
            sparse => sparse.points(reduction),
        }
    }

    /// The points under each of several reductions. Dense values need none, and give one set of points.
    pub fn into_points_of_each(self, reductions: &[&Reduction]) -> Result<Vec<Array2<f64>>> {
        match self {
            Self::Sparse(rows) if !reductions.is_empty() => Reduction::project_on_each(reductions, &rows),
            values => Ok(vec![values.into_points(None)?]),
        }
    }

    /// No cells yet.
    pub(crate) fn empty(width: usize, is_sparse: bool) -> Self {
        if is_sparse { Self::Sparse(Vec::new()) } else { Self::Dense(Array2::zeros((0, width))) }
    }

    pub(crate) fn select(&self, cells: &[usize]) -> Self {
        match self {
            Self::Dense(values) => Self::Dense(select_rows(values, cells)),
            Self::Sparse(rows) => Self::Sparse(cells.iter().map(|&cell| rows[cell].clone()).collect()),
        }
    }

    /// Calls `visit(cell, column, value)` in the order of the rows. It may pass over zeros.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        match self {
            Self::Dense(values) => values.outer_iter().enumerate().for_each(|(cell, row)| {
                row.iter().enumerate().for_each(|(column, &value)| visit(cell, column, value));
            }),
            Self::Sparse(rows) => rows.iter().enumerate().for_each(|(cell, row)| {
                row.iter().for_each(|&(column, value)| visit(cell, column as usize, value.into()));
            }),
        }
    }

    pub(crate) fn column(&self, column: usize) -> Vec<f64> {
        let entry = |row: &Vec<(u32, f32)>| {
            row.binary_search_by_key(&(column as u32), |entry| entry.0).map_or(0.0, |at| row[at].1.into())
        };
        match self {
            Self::Dense(values) => values.column(column).to_vec(),
            Self::Sparse(rows) => rows.iter().map(entry).collect(),
        }
    }

    /// For each of `width` columns, the cells in which it is not zero.
    pub(crate) fn nonzero_counts(&self, width: usize) -> Vec<usize> {
        let mut counts = vec![0; width];
        match self {
            Self::Dense(values) => for_each_row(
                values,
                #[inline(always)]
                |row| {
                    counts
                        .iter_mut()
                        .zip(row)
                        .for_each(|(count, &value)| *count += usize::from(value != 0.0));
                },
            ),
            Self::Sparse(_) => self.for_each(|_, column, value| counts[column] += usize::from(value != 0.0)),
        }
        counts
    }

    pub(crate) fn has_fractions(&self) -> bool {
        match self {
            Self::Dense(values) => values.iter().any(|value| value.fract() != 0.0),
            Self::Sparse(rows) => rows.iter().flatten().any(|(_, value)| value.fract() != 0.0),
        }
    }

    /// The cells in a random order that depends only on their values.
    pub(crate) fn shuffled(&self, names: &[String], seed: u64) -> Vec<usize> {
        match self {
            Self::Dense(values) => shuffled(values, names, seed),
            Self::Sparse(rows) => {
                let add = |[sum, squares]: [f64; 2], x: f64| [sum + x, squares + x * x];
                content_order_by(rows.len(), seed, |row| {
                    let [sum, squares] = rows[row].iter().map(|&(_, x)| x.into()).fold([0.0; 2], add);
                    [rows[row].len() as f64, sum, squares].into_iter()
                })
            }
        }
    }

    /// A hash that depends on neither the rows' order nor the last digits that a spreadsheet rounds.
    pub(crate) fn fingerprint(&self) -> u64 {
        let hash = |words: &mut Vec<u32>, row: usize| {
            words.clear();
            match self {
                // Adding zero turns -0.0 into 0.0.
                Self::Dense(values) => {
                    let row = values.row(row).to_slice().expect("rows are contiguous");
                    words.extend(row.iter().map(|&x| (x as f32 + 0.0).to_bits()))
                }
                Self::Sparse(rows) => words.extend(rows[row].iter().flat_map(|&(at, x)| [at, x.to_bits()])),
            }
            xxh3_64(bytemuck::cast_slice(words))
        };
        (0..self.rows())
            .into_par_iter()
            .with_min_len(1024)
            .map_init(Vec::new, hash)
            .reduce(|| 0, u64::wrapping_add)
    }
}

/// Calls `visit` on each row, compiled for the widest vectors.
#[inline(always)]
pub(crate) fn for_each_row(values: &Array2<f64>, mut visit: impl FnMut(&[f64])) {
    let values = values.as_standard_layout();
    let rows = values.as_slice().expect("standard layout").chunks_exact(values.ncols().max(1));
    vectorised(
        #[inline(always)]
        || {
            for row in rows {
                visit(row);
            }
        },
    );
}

/// The first `count` rows of [`shuffled`].
pub fn drawn(values: &Array2<f64>, names: &[String], count: usize, seed: u64) -> Array2<f64> {
    let order = shuffled(values, names, seed);
    select_rows(values, &order[..count.min(order.len())])
}

/// The rows in a random order that depends on the order of neither rows nor columns. `names` are the columns'.
pub fn shuffled(values: &Array2<f64>, names: &[String], seed: u64) -> Vec<usize> {
    let mut columns: Vec<usize> = (0..names.len()).collect();
    columns.sort_by_cached_key(|&column| names[column].to_lowercase());
    // In single precision, the last digits that a spreadsheet or another CPU rounds differently do not count.
    let values = values.as_standard_layout();
    content_order_by(values.nrows(), seed, |row| {
        let row = values.row(row).to_slice().expect("rows are contiguous");
        columns.iter().map(|&column| f64::from(row[column] as f32))
    })
}

/// These rows, in row-major order.
pub fn select_rows(values: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
    let mut selected = Array2::zeros((rows.len(), values.ncols()));
    selected.outer_iter_mut().zip(rows).for_each(|(mut to, &row)| to.assign(&values.row(row)));
    selected
}

/// These rows and columns, in row-major order.
pub(crate) fn select(values: &Array2<f64>, rows: &[usize], columns: &[usize]) -> Array2<f64> {
    let mut selected = Vec::with_capacity(rows.len() * columns.len());
    for row in rows.iter().map(|&row| values.row(row)) {
        selected.extend(columns.iter().map(|&column| row[column]));
    }
    Array2::from_shape_vec((rows.len(), columns.len()), selected).expect("rows are whole")
}

/// The value that this share of the others lie below, if there are any.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let place = ((share * values.len() as f64) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(place, f64::total_cmp).1)
}

/// The middle value, or the greater of two.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}
