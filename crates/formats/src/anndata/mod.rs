//! AnnData's `.h5ad` files, read without a system library.

mod frame;
mod hdf5;
mod matrix;

use std::path::{Path, PathBuf};

use hdf5_reader::group::Group;
use ndarray::Array2;

use self::frame::Frame;
use self::hdf5::unreadable;
use self::matrix::Matrix;
use crate::column::{self, Column};
use crate::delimited::cell;
use crate::error::{Cause, Error, InFile, Result};
use crate::input::{Format, Input};
use crate::rows::Rows;
use crate::simd::first_not_finite;

/// Which of an AnnData file's matrices to read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Slot {
    /// `X`.
    X,
    /// `raw.X`, with the names in `raw.var`.
    Raw,
    /// An entry of `layers`.
    Layer(String),
    /// An entry of `obsm`, such as `X_pca`. Its columns are called `x0`, `x1` and so on.
    Obsm(String),
}

/// One matrix of an AnnData file, dense or sparse, with the cells' annotations.
///
/// Values stay on disk until rows are asked for, which several threads may do at once.
/// A row or column out of range panics. [`TableFile`](crate::TableFile) can be made from one.
pub struct AnnData {
    path: PathBuf,
    matrix: Matrix,
    columns: Vec<Column>,
    obs: Frame,
}

impl AnnData {
    /// Opens a file that anndata 0.7 or later wrote, uncompressed or with its gzip or LZF option.
    pub fn open(path: impl AsRef<Path>, slot: &Slot) -> Result<Self> {
        let path = path.as_ref();
        let input = Input::open(path)?.expect(Format::H5ad, "an AnnData (.h5ad) file")?;
        let open = || -> Result<Self, Cause> {
            let Some(size) = input.size else {
                return Err(Cause::Unsupported(
                    "AnnData cannot be read gzipped or from a pipe; unpack it".into(),
                ));
            };
            let root = hdf5::open(path, size)?.root_group().map_err(unreadable)?;
            let obs = Frame::open(&root, "obs")?;
            let (folder, name) = match slot {
                Slot::X => (None, "X"),
                Slot::Raw => (Some("raw"), "X"),
                Slot::Layer(name) => (Some("layers"), name.as_str()),
                Slot::Obsm(name) => (Some("obsm"), name.as_str()),
            };
            let wanted = folder.map_or(name.to_owned(), |folder| format!("{folder}/{name}"));
            let available = matrix_names(&root);
            if !available.contains(&wanted) {
                return Err(Cause::Missing { name: wanted, available });
            }
            let folder = folder.map(|folder| root.group(folder)).transpose().map_err(unreadable)?;
            let parent = folder.as_ref().unwrap_or(&root);
            let matrix = Matrix::open(parent, name, size)?;
            let named = |parent| -> Result<Vec<_>, Cause> {
                let names = Frame::open(parent, "var")?.index(matrix.columns)?;
                Ok(names.into_iter().map(|name| Column::new(name, true)).collect())
            };
            let columns = match slot {
                Slot::X | Slot::Layer(_) => named(&root)?,
                Slot::Raw => named(parent)?,
                Slot::Obsm(_) => column::all_numbered(matrix.columns)?,
            };
            Ok(Self { path: path.to_owned(), matrix, columns, obs })
        };
        open().in_file(path)
    }

    /// The file that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of cells.
    pub fn rows(&self) -> usize {
        self.matrix.rows
    }

    /// The matrix's columns, named by `var`'s index.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the matrix's column with this name. Letter case counts only where it has to.
    pub fn find(&self, name: &str) -> Result<usize> {
        Column::find(&self.columns, name).in_file(&self.path)
    }

    /// The names of the columns of `obs`.
    pub fn obs_columns(&self) -> &[String] {
        &self.obs.columns
    }

    /// A categorical, string, numeric or boolean column of `obs` as text. Missing values are empty.
    pub fn obs(&self, name: &str) -> Result<Vec<String>> {
        let columns: Vec<_> = self.obs.columns.iter().map(|name| Column::new(name, false)).collect();
        let found = Column::find(&columns, name).in_file(&self.path)?;
        self.obs.column(&self.obs.columns[found], self.rows()).in_file(&self.path)
    }

    /// The cells' names: `obs`'s index.
    pub fn row_names(&self) -> Result<Vec<String>> {
        self.obs.index(self.rows()).in_file(&self.path)
    }

    /// These rows and columns as a dense array, each in the order given.
    pub fn read(&self, rows: &[usize], columns: &[usize]) -> Result<Array2<f64>> {
        let values = self.matrix.read(rows, columns).in_file(&self.path)?;
        if let Some(at) = first_not_finite(&values) {
            return Err(self.not_finite(rows[at / columns.len()], columns[at % columns.len()], values[at]));
        }
        Ok(Array2::from_shape_vec((rows.len(), columns.len()), values).expect("one value a row and column"))
    }

    /// Calls `visit(position in rows, column, value)` for each value of these rows that is not zero.
    ///
    /// Memory use does not grow with the rows. The order follows the storage, and is the same on every run.
    pub fn for_each_nonzero(&self, rows: &[usize], mut visit: impl FnMut(usize, usize, f64)) -> Result<()> {
        let mut fault = None;
        let checked = |position: usize, column, value: f64| {
            if value.is_finite() {
                visit(position, column, value);
            } else {
                fault.get_or_insert((rows[position], column, value));
            }
        };
        self.matrix.scan(rows, checked).in_file(&self.path)?;
        fault.map_or(Ok(()), |(row, column, value)| Err(self.not_finite(row, column, value)))
    }

    fn not_finite(&self, row: usize, column: usize, value: f64) -> Error {
        Cause::NotFinite(value).in_file(&self.path).at_row_index(row).in_column(&self.columns[column].name)
    }

    pub(crate) fn table_columns(&self) -> Vec<Column> {
        let text = std::iter::once("").chain(self.obs.columns.iter().map(String::as_str));
        self.columns.iter().cloned().chain(text.map(|name| Column::new(name, false))).collect()
    }

    /// Reads columns, numbered as in [`table_columns`](Self::table_columns), a batch of rows at a time.
    pub(crate) fn for_each_batch<E: From<Error>>(
        &self,
        numeric: &[usize],
        text: &[usize],
        batch_rows: usize,
        mut visit: impl FnMut(Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let all: Vec<_> = (0..self.rows()).collect();
        let width = self.columns.len();
        let as_text = |column: usize| -> Result<Vec<String>> {
            match column.checked_sub(width) {
                None => Ok(self.read(&all, &[column])?.iter().map(f64::to_string).collect()),
                Some(0) => self.row_names(),
                Some(after) => self.obs(&self.obs.columns[after - 1]),
            }
        };
        let text = text.iter().map(|&column| as_text(column).map(Vec::into_iter));
        let mut text = text.collect::<Result<Vec<_>>>()?;
        // The first of the matrix's chosen columns stands in for each of `obs`, and is then overwritten.
        let stand_in = numeric.iter().copied().find(|&column| column < width);
        let in_matrix: Vec<_> = numeric
            .iter()
            .filter_map(|&column| if column < width { Some(column) } else { stand_in })
            .collect();
        let in_obs = numeric.iter().enumerate().filter(|&(_, &column)| column >= width);
        let in_obs =
            in_obs.map(|(place, &column)| Ok((place, as_text(column)?))).collect::<Result<Vec<_>>>()?;

        for batch in all.chunks(batch_rows) {
            let mut numbers = self.read(batch, &in_matrix)?.into_raw_vec_and_offset().0;
            numbers.resize(batch.len() * numeric.len(), 0.0);
            for (place, values) in &in_obs {
                for (number, &row) in numbers[*place..].iter_mut().step_by(numeric.len()).zip(batch) {
                    *number = cell::number(values[row].as_bytes(), false).map_err(|cause| {
                        let column = &self.table_columns()[numeric[*place]];
                        cause.in_file(&self.path).at_row_index(row).in_column(&column.name)
                    })?;
                }
            }
            let text = text.iter_mut().map(|column| column.take(batch.len()).collect()).collect();
            visit(Rows { count: batch.len(), numbers, text, lines: Vec::new() })?;
        }
        Ok(())
    }
}

/// The path of every matrix that a [`Slot`] can name.
fn matrix_names(root: &Group) -> Vec<String> {
    let members = |group: &Group| {
        group.member_names().map(|(groups, arrays)| [groups, arrays].concat()).unwrap_or_default()
    };
    let mut names: Vec<_> = members(root).into_iter().filter(|name| name == "X").collect();
    for folder in ["raw", "layers", "obsm"] {
        let inside = root.group(folder).map(|group| members(&group)).unwrap_or_default();
        names.extend(
            inside
                .iter()
                .filter(|name| folder != "raw" || *name == "X")
                .map(|name| format!("{folder}/{name}")),
        );
    }
    names
}
