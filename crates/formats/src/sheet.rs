//! Sample sheets: small tables of text, with one row per sample.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::cell;
use crate::column::Column;
use crate::delimited::Delimited;
use crate::dialect::Dialect;
use crate::error::{Cause, Error, InFile, Result};
use crate::format::Format;
use crate::input::Input;
use crate::rows::Choice;

const MAX_ROWS: usize = 1 << 22;

/// A table of text whose columns are found by name, ignoring letter case and stray spaces.
#[derive(Debug, Clone)]
pub struct Sheet {
    path: PathBuf,
    columns: Vec<Column>,
    lines: Vec<u64>,
    rows: Vec<Vec<String>>,
}

/// Reads a list with one name a line, without the empty lines, or the spaces or quotes round a name.
pub fn read_lines(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let text = Input::open(path.as_ref())?.expect(Format::Text, "a list of names")?.whole_text()?;
    let unquote = |name: String| {
        let quoted = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        quoted.map(|inside| inside.replace("\"\"", "\"")).unwrap_or(name)
    };
    let mut names: Vec<_> = text.split(|byte| b"\r\n".contains(byte)).map(cell::text).map(unquote).collect();
    names.retain(|name| !name.is_empty());
    Ok(names)
}

impl Sheet {
    /// Reads a text table or an Excel workbook with a header and at least one row.
    ///
    /// Of a workbook it takes the first visible worksheet that holds anything. Dates become `2024-01-31`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &Dialect::default())
    }

    /// Reads a sheet whose dialect is partly or wholly known.
    pub fn read_with(path: impl AsRef<Path>, dialect: &Dialect) -> Result<Self> {
        let path = path.as_ref();
        let input = Input::open(path)?;
        if !matches!(input.format, Format::Text | Format::Workbook) {
            return Err(Cause::Unsupported(
                "a sample sheet must be a text table or an .xlsx workbook".into(),
            )
            .in_file(path));
        }
        let file = Delimited::open(input, dialect)?;
        let columns = file.layout.columns.clone();
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        let text = &Vec::from_iter(0..columns.len());
        file.for_each_batch(Choice { numeric: &[], text, allows_missing: false }, |mut batch| {
            lines.append(&mut batch.lines);
            if lines.len() > MAX_ROWS {
                return Err(Cause::TooLarge { limit: MAX_ROWS as u64, unit: "rows in a sheet" }.in_file(path));
            }
            let take_row =
                |row: usize| batch.text.iter_mut().map(|column| std::mem::take(&mut column[row])).collect();
            rows.extend((0..batch.count).map(take_row));
            Ok(())
        })?;
        Ok(Self { path: path.to_owned(), columns, lines, rows })
    }

    /// The file that was read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns' names, each once, leaving out an unnamed index.
    pub fn names(&self) -> Vec<&str> {
        let mut seen = HashSet::from([""]);
        self.columns.iter().map(|column| column.name.as_str()).filter(|name| seen.insert(name)).collect()
    }

    /// The line of the file on which each row stands.
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// Keeps the rows for whose index `keep` is true.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let rows = self.lines.drain(..).zip(self.rows.drain(..)).enumerate();
        (self.lines, self.rows) = rows.filter(|(index, _)| keep(*index)).map(|(_, row)| row).unzip();
    }

    /// A column's values, of which some may be empty. A name that two columns share is an error.
    pub fn column(&self, name: &str) -> Result<Vec<&str>> {
        let index = Column::find(&self.columns, name).in_file(&self.path)?;
        Ok(self.rows.iter().map(|row| row[index].as_str()).collect())
    }

    /// A column in which every row has a value.
    pub fn filled(&self, name: &str) -> Result<Vec<&str>> {
        let values = self.column(name)?;
        match values.iter().position(|value| value.is_empty()) {
            Some(row) => Err(self.error(row, name, Cause::MissingValue)),
            None => Ok(values),
        }
    }

    /// A column in which every row has a value of its own.
    pub fn unique(&self, name: &str) -> Result<Vec<&str>> {
        let values = self.filled(name)?;
        let mut seen = HashSet::new();
        match values.iter().position(|&value| !seen.insert(value)) {
            Some(row) => Err(self.error(row, name, Cause::Repeated(values[row].to_owned()))),
            None => Ok(values),
        }
    }

    /// The files in the column called `file`.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        self.files_in("file")
    }

    /// The files or folders in a column, resolved against the sheet's folder. Each must exist.
    pub fn files_in(&self, column: &str) -> Result<Vec<PathBuf>> {
        let resolve = |(row, name)| {
            self.resolve(name).map_err(|missing| self.error(row, column, Cause::MissingFile(missing)))
        };
        self.filled(column)?.into_iter().enumerate().map(resolve).collect()
    }

    /// Those of a column's files that exist.
    pub fn existing_files_in(&self, column: &str) -> Result<Vec<PathBuf>> {
        let names = self.column(column)?.into_iter().filter(|name| !name.is_empty());
        Ok(names.filter_map(|name| self.resolve(name).ok()).collect())
    }

    /// Where a file is, or else where it should be.
    fn resolve(&self, name: &str) -> Result<PathBuf, PathBuf> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        // Sheets made on Windows separate folders with backslashes.
        let name = name.replace('\\', "/");
        // Reading composed the accents, which a name from macOS has apart.
        let spellings = [folder.join(&name), folder.join(name.nfd().collect::<String>())];
        spellings.into_iter().find(|path| path.exists()).ok_or_else(|| folder.join(name))
    }

    fn error(&self, row: usize, column: &str, cause: Cause) -> Error {
        cause.in_file(&self.path).at_line(self.lines[row]).in_column(column)
    }
}
