//! Markers' values, and random choices among cells that do not depend on the order of rows or columns.

use mscat_scatter::content_order;
use ndarray::{Array2, Axis};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::reduction::Reduction;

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
        self.for_each(|_, column, value| counts[column] += usize::from(value != 0.0));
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
                let key =
                    |row: usize, power| rows[row].iter().map(|&(_, x)| f64::from(x).powi(power)).sum::<f64>();
                let keys = Array2::from_shape_fn((rows.len(), 3), |(row, power)| key(row, power as i32));
                content_order(keys.view(), seed)
            }
        }
    }

    /// A hash that depends on neither the rows' order nor the last digits that a spreadsheet rounds.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut words = Vec::<u32>::new();
        let hash = |row: usize| {
            words.clear();
            match self {
                // Adding zero turns -0.0 into 0.0.
                Self::Dense(values) => {
                    words.extend(values.row(row).iter().map(|&x| (x as f32 + 0.0).to_bits()))
                }
                Self::Sparse(rows) => words.extend(rows[row].iter().flat_map(|&(at, x)| [at, x.to_bits()])),
            }
            xxh3_64(bytemuck::cast_slice(&words))
        };
        (0..self.rows()).map(hash).fold(0, u64::wrapping_add)
    }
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
    let key = |(row, place): (usize, usize)| f64::from(values[(row, columns[place])] as f32);
    content_order(Array2::from_shape_fn(values.dim(), key).view(), seed)
}

/// These rows, in row-major order.
pub(crate) fn select_rows(values: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
    select(values, rows, &Vec::from_iter(0..values.len_of(Axis(1))))
}

/// These rows and columns, in row-major order.
pub(crate) fn select(values: &Array2<f64>, rows: &[usize], columns: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| values[(rows[row], columns[column])])
}

/// The value that this share of the others lie below, if there are any.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let place = ((share * values.len() as f64) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(place, f64::total_cmp).1)
}

/// The middle value, or the greater of two.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}
