//! One entry point for every file that holds a table of cells or points.

use std::path::{Path, PathBuf};

use ndarray::Array2;

use crate::anndata::{AnnData, Slot};
use crate::array::ArrayFile;
use crate::column::{self, Column};
use crate::delimited::Delimited;
use crate::dialect::Dialect;
use crate::error::{Cause, Error, InFile, Result};
use crate::fcs::Fcs;
use crate::format::Format;
use crate::input::Input;
use crate::limits::MAX_VALUES;
use crate::memory::reserve;
use crate::rows::{Choice, Rows, first_fault};
use crate::shape;

/// Numbers under column names, with one row per point, and any text columns beside them.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// The name of each column of `values`.
    pub columns: Vec<String>,
    /// The numbers, in row-major order. They are finite, unless [missing ones were allowed](TableFile::allow_missing).
    pub values: Array2<f64>,
    /// Row names, sample names, labels and the like.
    pub text: Vec<TextColumn>,
}

/// A column read as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextColumn {
    /// Its name; empty for an unnamed index.
    pub name: String,
    /// One value per row.
    pub values: Vec<String>,
}

/// Reads a whole table: its numeric columns as numbers, and the others as text.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table> {
    TableFile::open(path)?.read_all()
}

/// A table whose header has been read, so that columns can be chosen before any value is parsed.
///
/// Columns are chosen by their index in [`columns`](Self::columns); an index out of range panics.
/// Any column can be read as text. Faults in columns that are not chosen do no harm.
pub struct TableFile {
    path: PathBuf,
    format: Format,
    columns: Vec<Column>,
    has_names: bool,
    allows_missing: bool,
    source: Source,
}

enum Source {
    Text(Box<Delimited>),
    Array(ArrayFile),
    Fcs(Fcs),
    AnnData(Box<AnnData>),
    Points(Array2<f64>),
}

impl TableFile {
    /// Opens a file, whatever its extension. An FCS file gives the decoded values of its first data set,
    /// an AnnData file its `X` and `obs`, and a mesh its vertices.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Dialect::default())
    }

    /// Opens a file that, if it is text, has this dialect.
    pub fn open_with(path: impl AsRef<Path>, dialect: &Dialect) -> Result<Self> {
        let input = Input::open(path.as_ref())?;
        let path = &input.path.clone();
        let format = input.format;
        let not_a_table =
            |what: &str| Cause::Unsupported(format!("this is {what}, not a table")).in_file(path);
        let (columns, has_names, source) = match format {
            Format::Text | Format::Workbook => {
                let text = Delimited::open(input, dialect)?;
                (text.layout.columns.clone(), text.layout.header_line.is_some(), Source::Text(Box::new(text)))
            }
            Format::Npy | Format::Idx => {
                let array = ArrayFile::open(input)?;
                let width = match array.header.shape[..] {
                    [_] => 1,
                    [_, width] => width,
                    ref shape => return Err(not_a_table(&format!("an array of shape {shape:?}"))),
                };
                (column::all_numbered(width).in_file(path)?, false, Source::Array(array))
            }
            Format::Fcs => {
                let fcs = Fcs::from_input(input)?;
                (fcs.columns(), true, Source::Fcs(fcs))
            }
            Format::H5ad | Format::Tenx => return Ok(AnnData::from_input(input, &Slot::X)?.into()),
            Format::Shape => {
                let columns = ["x", "y", "z"].map(|name| Column::new(name, true)).into();
                (columns, true, Source::Points(shape::from_input(input, dialect)?.points))
            }
            Format::Image => return Err(not_a_table("an image")),
            Format::Wav | Format::Flac => return Err(not_a_table("a recording")),
        };
        Ok(Self { path: path.to_owned(), format, columns, has_names, allows_missing: false, source })
    }

    /// Makes a number that is [missing](crate::is_missing) or not finite read as NaN, where it would be an error.
    /// Other text among the numbers is still an error.
    #[must_use]
    pub fn allow_missing(self) -> Self {
        Self { allows_missing: true, ..self }
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Every column, in the file's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Whether the file names its columns. NPY files and text without a header do not.
    pub fn has_names(&self) -> bool {
        self.has_names
    }

    /// The keywords, channels and spillover, if this is an FCS file.
    pub fn fcs(&self) -> Option<&Fcs> {
        if let Source::Fcs(fcs) = &self.source { Some(fcs) } else { None }
    }

    /// The index of the column with this name or label. Letter case counts only where it has to.
    pub fn find(&self, name: &str) -> Result<usize> {
        Column::find(&self.columns, name).in_file(&self.path)
    }

    /// Reads the numeric columns as numbers, and the others as text.
    pub fn read_all(self) -> Result<Table> {
        let (numeric, text): (Vec<_>, Vec<_>) =
            (0..self.columns.len()).partition(|&i| self.columns[i].numeric);
        // With no numeric column, parsing the named ones gives an error that shows what stands there instead.
        if numeric.is_empty() {
            let named: Vec<_> = text.iter().copied().filter(|&i| !self.columns[i].name.is_empty()).collect();
            return self.read(&named, &[]);
        }
        self.read(&numeric, &text)
    }

    /// Reads the `numeric` columns as numbers and the `text` columns as text, each in the order given.
    pub fn read(self, numeric: &[usize], text: &[usize]) -> Result<Table> {
        let path = self.path.clone();
        let columns = numeric.iter().map(|&index| self.columns[index].name.clone()).collect();
        let names: Vec<_> = text.iter().map(|&index| self.columns[index].name.clone()).collect();
        let mut rows = Rows::empty(text.len());
        if let Source::Text(file) = &self.source {
            // Growing would copy the numbers. This is only a guess, so it may fail.
            let likely = (file.likely_rows + file.likely_rows / 8).saturating_mul(numeric.len());
            let _ = reserve(&mut rows.numbers, likely.min(MAX_VALUES));
        }
        self.for_each_batch(numeric, text, usize::MAX, |batch| rows.append(batch).in_file(&path))?;
        let values =
            Array2::from_shape_vec((rows.count, numeric.len()), rows.numbers).expect("rows are whole");
        let text =
            names.into_iter().zip(rows.text).map(|(name, values)| TextColumn { name, values }).collect();
        Ok(Table { columns, values, text })
    }

    /// Hands each row's numbers and text to `visit`. A text table streams in constant memory.
    pub fn for_each_row<E: From<Error>>(
        self,
        numeric: &[usize],
        text: &[usize],
        mut visit: impl FnMut(&[f64], &[&str]) -> Result<(), E>,
    ) -> Result<(), E> {
        const VALUES_IN_A_BATCH: usize = 1 << 24;
        self.for_each_batch(numeric, text, VALUES_IN_A_BATCH.div_ceil(numeric.len().max(1)), |batch| {
            let mut words = Vec::with_capacity(text.len());
            (0..batch.count).try_for_each(|row| {
                words.clear();
                words.extend(batch.text.iter().map(|column| column[row].as_str()));
                visit(&batch.numbers[row * numeric.len()..][..numeric.len()], &words)
            })
        })
    }

    /// `batch_rows` is for AnnData, which can be read in pieces of any size.
    fn for_each_batch<E: From<Error>>(
        self,
        numeric: &[usize],
        text: &[usize],
        batch_rows: usize,
        mut visit: impl FnMut(Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let choice = Choice { numeric, text, allows_missing: self.allows_missing };
        let mut rows = match self.source {
            Source::Text(file) => return file.for_each_batch(choice, visit),
            Source::AnnData(data) => return data.for_each_batch(choice, batch_rows, visit),
            Source::Points(points) => Rows::select(points, numeric, text),
            Source::Fcs(fcs) => Rows::of_numbers(fcs.decoded(numeric)?, &fcs.decoded(text)?),
            Source::Array(file) => {
                let shape = (file.header.shape[0], self.columns.len());
                let all = file.read()?.into_shape_with_order(shape).expect("checked on opening");
                Rows::select(all, numeric, text)
            }
        };
        if rows.count == 0 {
            return Err(Cause::Empty("rows").in_file(&self.path).into());
        }
        if let Some(at) = first_fault(&mut rows.numbers, choice.allows_missing) {
            let error =
                Cause::NotFinite(rows.numbers[at]).in_file(&self.path).at_row_index(at / numeric.len());
            return Err(error.in_column(&self.columns[numeric[at % numeric.len()]].name).into());
        }
        visit(rows)
    }
}

/// The matrix's columns, then the cells' names under an empty name, then the columns of `obs` as text.
impl From<AnnData> for TableFile {
    fn from(data: AnnData) -> Self {
        Self {
            path: data.path().to_owned(),
            format: data.format(),
            columns: data.table_columns(),
            has_names: data.has_names(),
            allows_missing: data.allows_missing,
            source: Source::AnnData(Box::new(data)),
        }
    }
}
