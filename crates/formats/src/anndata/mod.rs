//! Annotated matrices of cells: AnnData's `.h5ad` files, and the `.h5` files and folders of 10x Genomics.

mod contents;
#[cfg(feature = "hdf5")]
mod hdf5;
mod market;
mod matrix;
mod slot;
mod sparse;
mod stored;

use std::path::{Path, PathBuf};

use ndarray::Array2;

use self::contents::{Annotations, Contents};
#[cfg(feature = "hdf5")]
use self::hdf5::open as open_hdf5;
use self::matrix::{Matrix, Storage};
pub use self::slot::Slot;
use crate::cell;
use crate::column::{self, Column};
use crate::error::{Cause, Error, InFile, Result, malformed};
use crate::format::Format;
use crate::input::Input;
use crate::rows::{Choice, Rows, first_fault};

/// The columns of `var` in which CELLxGENE, Scanpy and others keep a gene's symbol, the likeliest first.
pub const SYMBOL_COLUMNS: [&str; 6] =
    ["feature_name", "gene_symbols", "gene_symbol", "gene_names", "gene_name", "symbol"];

/// One matrix of an AnnData or 10x file, dense or sparse, with the cells' annotations.
///
/// The values of an HDF5 file stay on disk until rows are asked for, which several threads may do at once. Those of a
/// 10x folder are held in memory. A row or column out of range panics. [`TableFile`](crate::TableFile) can be made
/// from one.
pub struct AnnData {
    path: PathBuf,
    format: Format,
    matrix: Matrix,
    columns: Vec<Column>,
    has_names: bool,
    obs: Box<dyn Annotations>,
    pub(crate) allows_missing: bool,
}

impl AnnData {
    /// Opens a file of anndata 0.7 or later, a 10x `.h5` file, a 10x folder, or the `matrix.mtx` in one.
    pub fn open(path: impl AsRef<Path>, slot: &Slot) -> Result<Self> {
        Self::from_input(Input::open(path.as_ref())?, slot)
    }

    pub(crate) fn from_input(input: Input, slot: &Slot) -> Result<Self> {
        let path = input.path.clone();
        let format = input.format;
        let Contents { matrix, columns, obs } = match format {
            Format::H5ad => open_hdf5(&input, slot).in_file(&path)?,
            Format::Tenx => slot.expect_x().in_file(&path).and_then(|()| market::open(input))?,
            _ => return Err(malformed("this is not an AnnData (.h5ad) or 10x file").in_file(&path)),
        };
        let has_names = columns.is_some();
        let columns = columns.map_or_else(|| column::all_numbered(matrix.columns), Ok).in_file(&path)?;
        Ok(Self { path, format, matrix, columns, has_names, obs, allows_missing: false })
    }

    /// Makes a value that is not finite read as NaN, where it would be an error.
    #[must_use]
    pub fn allow_missing(self) -> Self {
        Self { allows_missing: true, ..self }
    }

    /// [`Format::H5ad`] for any HDF5 file, and [`Format::Tenx`] for a folder.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the file names the matrix's columns. An entry of `obsm` and a lone `matrix.mtx` do not.
    pub fn has_names(&self) -> bool {
        self.has_names
    }

    /// Whether the matrix is stored as CSC, so that reading any rows takes a pass over all of it.
    pub fn is_by_column(&self) -> bool {
        matches!(self.matrix.storage, Storage::ByColumn(_))
    }

    /// The file that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of cells.
    pub fn rows(&self) -> usize {
        self.matrix.rows
    }

    /// The matrix's columns, named by `var`'s index or by the features' identifiers, with any symbols as labels.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the matrix's column with this name or label. Letter case counts only where it has to.
    pub fn find(&self, name: &str) -> Result<usize> {
        Column::find(&self.columns, name).in_file(&self.path)
    }

    /// The names of the columns of `obs`.
    pub fn obs_columns(&self) -> &[String] {
        self.obs.names()
    }

    /// A categorical, string, numeric or boolean column of `obs` as text. Missing values are empty.
    pub fn obs(&self, name: &str) -> Result<Vec<String>> {
        let columns: Vec<_> = self.obs.names().iter().map(|name| Column::new(name, false)).collect();
        self.obs_at(Column::find(&columns, name).in_file(&self.path)?)
    }

    fn obs_at(&self, place: usize) -> Result<Vec<String>> {
        let values = self.obs.column(place).and_then(|values| self.one_per_cell(values));
        values.map_err(|cause| cause.in_file(&self.path).in_column(&self.obs.names()[place]))
    }

    /// The cells' names: `obs`'s index, or the barcodes. Cells without names are numbered from 0.
    pub fn row_names(&self) -> Result<Vec<String>> {
        match self.obs.index().in_file(&self.path)? {
            Some(names) => self.one_per_cell(names).in_file(&self.path),
            None => Ok((0..self.rows()).map(|row| row.to_string()).collect()),
        }
    }

    fn one_per_cell(&self, values: Vec<String>) -> Result<Vec<String>, Cause> {
        if values.len() != self.rows() {
            return Err(malformed(format!(
                "{} cells are listed where the matrix has {}",
                values.len(),
                self.rows()
            )));
        }
        Ok(values)
    }

    /// These rows and columns as a dense array, each in the order given.
    pub fn read(&self, rows: &[usize], columns: &[usize]) -> Result<Array2<f64>> {
        let values = self.values(rows, columns, self.allows_missing)?;
        Ok(Array2::from_shape_vec((rows.len(), columns.len()), values).expect("one value per row and column"))
    }

    fn values(&self, rows: &[usize], columns: &[usize], allows_missing: bool) -> Result<Vec<f64>> {
        let mut values = self.matrix.read(rows, columns).in_file(&self.path)?;
        match first_fault(&mut values, allows_missing) {
            Some(at) => {
                Err(self.not_finite(rows[at / columns.len()], columns[at % columns.len()], values[at]))
            }
            None => Ok(values),
        }
    }

    /// Calls `visit(position in rows, column, value)` for each value of these rows that is not zero.
    ///
    /// Entries that a sparse matrix repeats are summed first. Memory use does not grow with the rows.
    /// The order follows the storage, and is the same on every run.
    pub fn for_each_nonzero(&self, rows: &[usize], mut visit: impl FnMut(usize, usize, f64)) -> Result<()> {
        let mut fault = None;
        let checked = |position: usize, column, value: f64| {
            if value.is_finite() {
                visit(position, column, value);
            } else if self.allows_missing {
                visit(position, column, f64::NAN);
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
        let text = std::iter::once("").chain(self.obs.names().iter().map(String::as_str));
        self.columns.iter().cloned().chain(text.map(|name| Column::new(name, false))).collect()
    }

    /// Reads columns, numbered as in [`table_columns`](Self::table_columns), a batch of rows at a time.
    pub(crate) fn for_each_batch<E: From<Error>>(
        &self,
        Choice { numeric, text, allows_missing }: Choice<'_>,
        batch_rows: usize,
        mut visit: impl FnMut(Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let all: Vec<_> = (0..self.rows()).collect();
        let width = self.columns.len();
        let as_text = |column: usize| -> Result<Vec<String>> {
            match column.checked_sub(width) {
                None => Ok(self.values(&all, &[column], true)?.iter().map(f64::to_string).collect()),
                Some(0) => self.row_names(),
                Some(after) => self.obs_at(after - 1),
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
        let parse = if allows_missing { cell::number_or_nan } else { cell::number };

        for batch in all.chunks(batch_rows) {
            let mut numbers = self.values(batch, &in_matrix, allows_missing)?;
            numbers.resize(batch.len() * numeric.len(), 0.0);
            for (place, values) in &in_obs {
                for (number, &row) in numbers[*place..].iter_mut().step_by(numeric.len()).zip(batch) {
                    *number = parse(values[row].as_bytes(), false).map_err(|cause| {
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

#[cfg(not(feature = "hdf5"))]
fn open_hdf5(_: &Input, _: &Slot) -> Result<Contents, Cause> {
    Err(crate::foreign::not_built("an HDF5 file", "hdf5"))
}
