//! Where a sample's points lie, and reading some columns of them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mscat_formats::{AnnData, Column, Fcs, Format, Slot, TableFile, read_shape};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::rows::Rows;
use crate::Cloud;
use crate::cohort::{Error, Result};

/// For each row, the column and value of what is not zero.
pub type SparseRows = Vec<Vec<(u32, f32)>>;

/// Cells or points in memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Points {
    /// The name of each column; empty if they have none.
    pub columns: Vec<String>,
    /// One row a point.
    pub values: Array2<f64>,
    /// Rows of `values`, if the points are a mesh.
    pub triangles: Vec<[usize; 3]>,
}

impl Points {
    /// Points whose columns have names.
    pub fn named(columns: impl IntoIterator<Item: Into<String>>, values: Array2<f64>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), values, triangles: Vec::new() }
    }

    /// The points as a [`Transform`](crate::Transform) takes them.
    pub fn cloud(&self) -> Cloud<'_> {
        Cloud { points: self.values.view(), triangles: &self.triangles }
    }
}

/// Which matrix of an `.h5ad` file holds the cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Matrix {
    /// `X`.
    #[default]
    X,
    /// `raw.X`.
    Raw,
    /// An entry of `layers`.
    Layer(String),
    /// An entry of `obsm`.
    Obsm(String),
}

impl Matrix {
    pub(super) fn open(&self, path: &Path) -> Result<AnnData> {
        let slot = match self.clone() {
            Self::X => Slot::X,
            Self::Raw => Slot::Raw,
            Self::Layer(name) => Slot::Layer(name),
            Self::Obsm(name) => Slot::Obsm(name),
        };
        Ok(AnnData::open(path, &slot)?)
    }
}

/// Where a sample's points lie: a path, [`Points`], an array, or [a function](Self::lazy). Clones share them.
#[derive(Clone)]
pub struct Source(Place);

#[derive(Clone)]
enum Place {
    File(PathBuf),
    Made { bytes: usize, make: Arc<dyn Fn() -> Result<Arc<Points>> + Send + Sync> },
    Rows(Arc<Rows>),
}

impl Source {
    /// Points that are made whenever they are needed, the same each time. They hold about `values` numbers.
    pub fn lazy(values: usize, make: impl Fn() -> Result<Points> + Send + Sync + 'static) -> Self {
        Self(Place::Made { bytes: values.saturating_mul(8), make: Arc::new(move || make().map(Arc::new)) })
    }

    /// The file, if the sample has one to itself.
    pub fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.0 { Some(path) } else { None }
    }

    pub(super) fn rows(rows: Rows) -> Self {
        Self(Place::Rows(rows.into()))
    }

    /// Roughly the memory that the points take once they are read.
    pub(in crate::cohort) fn bytes(&self) -> usize {
        match &self.0 {
            Place::File(path) => path.metadata().map_or(0, |file| (file.len() as usize).saturating_mul(3)),
            Place::Made { bytes, .. } => *bytes,
            // A cell has a few thousand genes that are not zero.
            Place::Rows(own) => 8 * own.rows.len() * own.data.columns().len().min(4096),
        }
    }

    pub(in crate::cohort) fn open(&self, matrix: &Matrix) -> Result<Opened> {
        let path = match &self.0 {
            Place::Made { make, .. } => return Opened::in_memory(make()?, None),
            Place::Rows(rows) => return Ok(Opened::anndata(rows.clone())),
            Place::File(path) => path,
        };
        // A pipe can be opened only once.
        match if path.is_file() { Format::of(path)? } else { Format::Text } {
            Format::H5ad => Ok(Opened::anndata(Rows::all(matrix.open(path)?).into())),
            _ if *matrix != Matrix::X => {
                Err(Error::setting("the matrix", matrix, "left out, since this is not an .h5ad file"))
            }
            Format::Shape => {
                let shape = read_shape(path)?;
                let points =
                    Points { triangles: shape.triangles, ..Points::named(["x", "y", "z"], shape.points) };
                Opened::in_memory(points.into(), Some(Format::Shape))
            }
            _ => {
                let file = TableFile::open(path)?;
                let (columns, has_names, format) =
                    (file.columns().to_vec(), file.has_names(), Some(file.format()));
                Ok(Opened { columns, has_names, format, content: Content::Table(Box::new(file)) })
            }
        }
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self(Place::File(path))
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<Points> for Source {
    fn from(points: Points) -> Self {
        let (bytes, points) = (8 * points.values.len(), Arc::new(points));
        Self(Place::Made { bytes, make: Arc::new(move || Ok(points.clone())) })
    }
}

impl From<Array2<f64>> for Source {
    fn from(values: Array2<f64>) -> Self {
        Points { values, ..Points::default() }.into()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path()).finish_non_exhaustive()
    }
}

/// A source whose columns are known, and whose values can be read once.
pub struct Opened {
    pub columns: Vec<Column>,
    pub has_names: bool,
    pub format: Option<Format>,
    content: Content,
}

enum Content {
    Table(Box<TableFile>),
    Memory(Arc<Points>),
    Rows(Arc<Rows>),
}

impl Opened {
    fn in_memory(points: Arc<Points>, format: Option<Format>) -> Result<Self> {
        let (has_names, width) = (!points.columns.is_empty(), points.values.ncols());
        if has_names {
            Error::check_count("names, one a column", width, points.columns.len())?;
        }
        let name = |index: usize| points.columns.get(index).cloned().unwrap_or_else(|| format!("x{index}"));
        let columns = (0..width).map(|index| Column::new(name(index), true)).collect();
        Ok(Self { columns, has_names, format, content: Content::Memory(points) })
    }

    fn anndata(rows: Arc<Rows>) -> Self {
        let columns = rows.data.columns().to_vec();
        Self { columns, has_names: true, format: Some(Format::H5ad), content: Content::Rows(rows) }
    }

    pub fn fcs(&self) -> Option<&Fcs> {
        if let Content::Table(file) = &self.content { file.fcs() } else { None }
    }

    pub fn triangles(&self) -> Vec<[usize; 3]> {
        if let Content::Memory(points) = &self.content { points.triangles.clone() } else { Vec::new() }
    }

    /// These columns, every value finite.
    pub fn read(self, columns: &[usize]) -> Result<Array2<f64>> {
        let points = match self.content {
            Content::Table(file) => return Ok(file.read(columns, &[])?.values),
            Content::Rows(rows) => return rows.read(columns),
            Content::Memory(points) => points,
        };
        let shape = (points.values.nrows(), columns.len());
        let values = Array2::from_shape_fn(shape, |(row, place)| points.values[(row, columns[place])]);
        if let Some(((row, place), &value)) = values.indexed_iter().find(|(_, value)| !value.is_finite()) {
            let marker = self.columns[columns[place]].name.clone();
            return Err(Error::Value { row, marker, value, requirement: "values must be finite" });
        }
        Ok(values)
    }

    /// The same for columns that are many and mostly zero. They are numbered by their place in `columns`.
    pub fn read_sparse(self, columns: &[usize]) -> Result<SparseRows> {
        let sparse = |row: &[f64]| -> Vec<_> {
            (0..)
                .zip(row)
                .filter(|(_, value)| **value != 0.0)
                .map(|(place, &value)| (place, value as f32))
                .collect()
        };
        let mut rows = SparseRows::new();
        match self.content {
            Content::Table(file) => file.for_each_row(columns, &[], |row, _| {
                rows.push(sparse(row));
                Ok::<_, Error>(())
            })?,
            Content::Rows(own) => {
                let places = own.places(columns);
                rows.resize(own.rows.len(), Vec::new());
                own.for_each_nonzero(|row, column, value| {
                    rows[row].extend(places[column].map(|place| (place, value as f32)));
                })?;
                // Sums must not depend on the order of the file's columns.
                rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|&(place, _)| place));
            }
            Content::Memory(_) => {
                rows.extend(self.read(columns)?.outer_iter().map(|row| sparse(&row.to_vec())))
            }
        }
        Ok(rows)
    }
}
