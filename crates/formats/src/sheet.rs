//! Sample sheets: small tables of text, one row a sample.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::column::Column;
use crate::delimited::{Delimited, cell};
use crate::error::{Cause, Error, InFile, Result};
use crate::input::{Format, Input};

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
    let path = path.as_ref();
    let mut text = Vec::new();
    Input::open(path)?
        .expect(Format::Text, "a list of names")?
        .text()
        .read_to_end(&mut text)
        .in_file(path)?;
    let mut names = Vec::new();
    for (line, bytes) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        for bytes in bytes.split(|&byte| byte == b'\r') {
            let name = cell::text(bytes).map_err(|cause| cause.in_file(path).at_line(line))?;
            let quoted = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            names.push(quoted.map(|inside| inside.replace("\"\"", "\"")).unwrap_or(name));
        }
    }
    names.retain(|name| !name.is_empty());
    Ok(names)
}

impl Sheet {
    /// Reads a sheet with a header and at least one row.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let input = Input::open(path)?;
        if input.format != Format::Text {
            return Err(Cause::Unsupported("a sample sheet must be a CSV or TSV file".into()).in_file(path));
        }
        let file = Delimited::open(input)?;
        let columns = file.layout.columns.clone();
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        file.for_each_batch(&[], &Vec::from_iter(0..columns.len()), |mut batch| {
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

    /// The columns' names, leaving out an unnamed index.
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).filter(|name| !name.is_empty()).collect()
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

    /// A column's values, of which some may be empty.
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

    /// The `file` column, resolved against the sheet's folder. Each file must exist.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let resolve = |(row, name)| {
            self.resolve(name).map_err(|missing| self.error(row, "file", Cause::MissingFile(missing)))
        };
        self.filled("file")?.into_iter().enumerate().map(resolve).collect()
    }

    /// Those of the files that exist.
    pub fn existing_files(&self) -> Result<Vec<PathBuf>> {
        Ok(self.column("file")?.into_iter().filter_map(|name| self.resolve(name).ok()).collect())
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
