//! The rows of a graph's text file.
//!
//! A table of cells is known by its numbers, and an edge list may have none, so its rows are split here.

use std::path::Path;

use super::list::names_both_ends;
use crate::cell;
use crate::delimited::records::{Record, Records, Syntax, never_closed};
use crate::error::{Cause, Result};

/// The rows that show how a file is laid out.
const HEAD_ROWS: usize = 4;

pub(super) struct Text<'a> {
    pub path: &'a Path,
    bytes: Vec<u8>,
    syntax: Syntax,
    /// The first few rows; at least one.
    pub head: Vec<Vec<String>>,
    /// The number of all rows.
    pub rows: usize,
}

impl<'a> Text<'a> {
    pub fn new(bytes: Vec<u8>, path: &'a Path) -> Result<Self> {
        let terminator = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let bytes = without_comments(bytes, terminator);
        let lines = bytes.split(|&byte| byte == terminator).map(<[u8]>::trim_ascii);
        let first = lines.into_iter().find(|line| !line.is_empty()).unwrap_or_default();
        let syntax = Syntax { delimiter: delimiter_of(first), terminator };
        let mut text = Self { path, bytes, syntax, head: Vec::new(), rows: 0 };
        let mut head = Vec::new();
        let mut rows = 0;
        text.for_each_row(0, |row| {
            rows += 1;
            head.extend((rows <= HEAD_ROWS).then(|| row.iter().map(cell::text).collect()));
            Ok(())
        })?;
        (text.head, text.rows) = (head, rows);
        if rows == 0 { Err(Cause::Empty("edges").in_file(path)) } else { Ok(text) }
    }

    /// The number of fields in a row of data.
    pub fn width(&self) -> usize {
        self.head.get(1).unwrap_or(&self.head[0]).len()
    }

    /// Visits all rows but the first `skipped`. A failure is given its line.
    pub fn for_each_row(
        &self,
        skipped: usize,
        mut visit: impl FnMut(&csv::ByteRecord) -> Result<(), Cause>,
    ) -> Result<()> {
        let mut records = Records::new(&self.bytes, 0, self.syntax);
        let mut record = Record::default();
        let mut row = 0;
        while records.read(&mut record) {
            if row >= skipped {
                visit(&record.fields).map_err(|cause| cause.in_file(self.path).at_line(record.line))?;
            }
            row += 1;
        }
        records.unclosed.map_or(Ok(()), |_| Err(never_closed(self.path, record.line + 1)))
    }

    /// Beside semicolons, a comma is a decimal mark.
    pub fn number(&self, field: &[u8]) -> Result<f64, Cause> {
        cell::number(field, self.syntax.delimiter == b';' && field.contains(&b','))
    }
}

pub(super) fn is_number(field: &str) -> bool {
    cell::either_mark(field).is_some_and(f64::is_finite)
}

fn delimiter_of(line: &[u8]) -> u8 {
    b"\t;,".iter().copied().find(|delimiter| line.contains(delimiter)).unwrap_or(b' ')
}

/// Blanks the comments, which keeps the lines' numbers. One that names the columns, as in the files of SNAP and
/// STRING, stays as the header. So does the weight in the attributes that NetworkX writes.
fn without_comments(mut bytes: Vec<u8>, terminator: u8) -> Vec<u8> {
    const ATTRIBUTE: &[u8] = b" {'weight':";
    let mut has_rows = false;
    for line in bytes.split_mut(|&byte| byte == terminator) {
        if matches!(line.first(), Some(b'#' | b'%')) {
            let words = line[1..].trim_ascii();
            let names: Vec<String> =
                words.split(|&byte| byte == delimiter_of(words)).map(cell::text).collect();
            let is_header = !has_rows && names.get(..2).is_some_and(names_both_ends);
            let blanked = if is_header { 1 } else { line.len() };
            line[..blanked].fill(b' ');
        } else if line.trim_ascii_end().ends_with(b"}")
            && let Some(start) = line.windows(2).position(|pair| pair == b" {")
        {
            let end = line.trim_ascii_end().len() - 1;
            if end == start + 2 {
                line[start..=end].copy_from_slice(b" 1 ");
            } else if line[start..].starts_with(ATTRIBUTE) && !line[start..].contains(&b',') {
                line[start..start + ATTRIBUTE.len()].fill(b' ');
                line[end] = b' ';
            }
        }
        has_rows |= !line.trim_ascii().is_empty();
    }
    bytes
}
