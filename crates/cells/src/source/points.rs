//! Cells in memory.

use mscat_graph::Cloud;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Cells or points in memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Points {
    /// The name of each column; empty if they have none.
    pub columns: Vec<String>,
    /// One row per point.
    pub values: Array2<f64>,
    /// Rows of `values`, if the points are a mesh.
    pub triangles: Vec<[usize; 3]>,
}

impl Points {
    /// Points whose columns have names.
    pub fn named(columns: impl IntoIterator<Item: Into<String>>, values: Array2<f64>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), values, triangles: Vec::new() }
    }

    /// The points as a transform takes them.
    pub fn cloud(&self) -> Cloud<'_> {
        Cloud { points: self.values.view(), triangles: &self.triangles }
    }
}

/// Cells in compressed sparse rows, as SciPy holds them. Entries that a row repeats add up.
#[derive(Clone, Debug)]
pub struct SparseMatrix {
    pub(super) columns: Vec<String>,
    width: usize,
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl SparseMatrix {
    /// Row `i` has the `values` from `starts[i]` to `starts[i + 1]`, in the columns that `indices` gives. `columns` are
    /// the names of all `width`, or empty.
    pub fn new(
        columns: Vec<String>,
        width: usize,
        starts: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
    ) -> Result<Self> {
        Error::check_count("indices, one per value", values.len(), indices.len())?;
        let faults = usize::from(!starts.is_sorted() || starts.last().is_none_or(|&end| end > values.len()))
            + indices.iter().filter(|&&index| index as usize >= width).count();
        Error::check_count("starts or indices outside the sparse matrix", 0, faults)?;
        Ok(Self { columns, width, starts, indices, values })
    }

    pub(super) fn shape(&self) -> [usize; 2] {
        [self.starts.len() - 1, self.width]
    }

    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        (self.starts[row]..self.starts[row + 1]).map(|at| (self.indices[at] as usize, self.values[at]))
    }
}
