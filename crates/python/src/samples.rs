//! Whatever stands for a cohort in Python, as the library's samples. `_samples.py` makes these forms.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mscat::cells::{Matrix, Points, Source, SparseMatrix};
use mscat::cohort::Sample;
use mscat::formats::SYMBOL_COLUMNS;
use mscat::options::Input;
use ndarray::{Array2, Ix1, Ix2};
use pyo3::prelude::*;

use crate::arrays::{Borrowed, SharedCloud, Table};
use crate::failure::Result;

type Annotations = BTreeMap<String, String>;

/// A sample's name, its file if it has one to itself, and its annotations.
pub type Row = (String, Option<PathBuf>, Annotations);

pub fn rows(samples: &[Sample]) -> Vec<Row> {
    let row = |sample: &Sample| {
        (sample.name.clone(), sample.source.path().map(Into::into), sample.annotations.clone())
    };
    samples.iter().map(row).collect()
}

/// A cohort. An AnnData comes as a function of the matrix that is wanted, so that no other matrix is converted.
pub fn input_of(object: &Bound<'_, PyAny>, matrix: &Matrix) -> PyResult<Input> {
    if object.is_callable() {
        source_of(object, matrix).map(Input::Cells)
    } else if let Ok(path) = object.extract() {
        Ok(Input::File(path))
    } else {
        listed(object).map(Input::List)
    }
}

/// The samples of a list of names, places and annotations.
pub fn listed(object: &Bound<'_, PyAny>) -> PyResult<Vec<Sample>> {
    let rows: Vec<(String, Place, Annotations)> = object.extract()?;
    let sample =
        |(name, place, annotations): (_, Place, _)| Ok(Sample { name, source: place.source()?, annotations });
    Ok(rows.into_iter().map(sample).collect::<Result<_>>()?)
}

/// A file, or all the cells of an AnnData.
pub fn source_of(object: &Bound<'_, PyAny>, matrix: &Matrix) -> PyResult<Source> {
    let place: Place = match matrix {
        _ if !object.is_callable() => object.clone(),
        Matrix::X => object.call1(("X", ""))?,
        Matrix::Raw => object.call1(("raw", ""))?,
        Matrix::Layer(name) => object.call1(("layers", name))?,
        Matrix::Obsm(name) => object.call1(("obsm", name))?,
    }
    .extract()?;
    Ok(place.source()?)
}

#[derive(FromPyObject)]
enum Place {
    Cells(Cells),
    Shape(SharedCloud),
    File(PathBuf),
}

impl Place {
    /// Only the samples in flight are copied.
    fn source(self) -> Result<Source> {
        match self {
            Self::File(path) => Ok(path.into()),
            Self::Cells(cells) => cells.source(),
            Self::Shape(shared) => Ok(Source::lazy(shared.points.view().len(), move || {
                let (cloud, columns) = (shared.cloud(), shared.columns.clone().unwrap_or_default());
                Ok(Points { columns, values: cloud.points.to_owned(), triangles: cloud.triangles.to_vec() })
            })),
        }
    }
}

/// Python's `Cells`: a matrix with one row per cell, and what is known of its rows and columns.
#[derive(FromPyObject)]
struct Cells {
    values: Values,
    columns: Vec<String>,
    /// Each column's name, its distinct values, and each cell's place among those.
    text: Vec<(String, Vec<String>, Borrowed<u32, Ix1>)>,
    numbers: Vec<(String, Borrowed<f64, Ix1>)>,
    positions: Option<Table>,
    var: BTreeMap<String, Vec<String>>,
}

#[derive(FromPyObject)]
enum Values {
    Double(Table),
    Single(Borrowed<f32, Ix2>),
    /// Compressed rows: the width, and SciPy's `indptr`, `indices` and `data`.
    Sparse(usize, Borrowed<usize, Ix1>, Borrowed<u32, Ix1>, Borrowed<f64, Ix1>),
}

impl Cells {
    fn source(mut self) -> Result<Source> {
        let mut source = match self.values {
            Values::Double(table) => dense(self.columns, table),
            Values::Single(table) => dense(self.columns, table),
            Values::Sparse(width, starts, indices, values) => {
                let (starts, indices) = (starts.view().to_vec(), indices.view().to_vec());
                SparseMatrix::new(self.columns, width, starts, indices, values.view().to_vec())?.into()
            }
        };
        for (name, levels, codes) in self.text {
            source = source.with_text(name, levels, codes.view().to_vec());
        }
        for (name, values) in self.numbers {
            source = source.with_numbers(name, values.view().to_vec());
        }
        if let Some(positions) = self.positions {
            source = source.with_positions(positions.view().to_owned());
        }
        if let Some(labels) = SYMBOL_COLUMNS.iter().find_map(|name| self.var.remove(*name)) {
            source = source.with_labels(labels);
        }
        if let Some(types) = self.var.remove("feature_types") {
            source = source.with_feature_types(types);
        }
        Ok(source)
    }
}

fn dense<T: Copy + Into<f64> + Send + Sync>(columns: Vec<String>, table: Borrowed<T, Ix2>) -> Source {
    let (rows, width) = table.view().dim();
    Source::by_rows(columns, [rows, width], move |chosen: &[usize]| {
        let table = table.view();
        Array2::from_shape_fn((chosen.len(), width), |(row, column)| table[[chosen[row], column]].into())
    })
}
