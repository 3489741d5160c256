//! A table's first rows, and the delimiter that splits them.

use memchr::{memchr, memchr2_iter};

use super::blocks::{check_line, read_more};
use super::records::{Record, Records, Syntax};
use crate::cell::{self, either_mark};
use crate::dialect::{Decimal, Delimiter, Dialect};
use crate::error::Cause;
use crate::input::Stream;

const SAMPLE_ROWS: usize = 64;
const MOST_SAMPLE_BYTES: usize = 16 << 20;

pub(super) struct Row {
    pub record: Record,
    /// The number of cells, without the empty ones at the end.
    pub width: usize,
    /// Whether the first cell is in quotes and the last is not.
    pub has_quoted_name: bool,
}

impl Row {
    fn new(record: Record, text: &[u8]) -> Self {
        let written = text.get(record.span.clone()).unwrap_or_default().trim_ascii();
        let has_quoted_name = written.starts_with(b"\"") && !written.ends_with(b"\"");
        let mut row = Self { width: record.fields.len(), record, has_quoted_name };
        row.width = (0..row.width).rfind(|&index| !row.cell(index).is_empty()).map_or(0, |last| last + 1);
        row
    }

    /// Trimmed, and empty past the row's end.
    pub fn cell(&self, index: usize) -> &str {
        let field = self.record.fields.get(index).unwrap_or_default();
        str::from_utf8(field).map_or("\u{fffd}", cell::trim)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.width).map(|index| self.cell(index))
    }

    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    pub fn numbers(&self) -> usize {
        self.cells().filter(|cell| either_mark(cell).is_some()).count()
    }

    pub fn is_mostly_numbers(&self) -> bool {
        2 * self.numbers() >= self.filled()
    }
}

/// Reads enough to judge the layout below `skipped` lines, and says how much of that is whole lines.
pub(super) fn read_start(stream: &mut Option<Stream>, skipped: usize) -> Result<(Vec<u8>, usize), Cause> {
    let (mut start, mut whole, mut lines) = (Vec::new(), 0, 0);
    loop {
        let searched = start.len();
        read_more(stream, &mut start, 1 << 15)?;
        if memchr(0, &start[searched..]).is_some() {
            return Err(Cause::Unsupported(
                "this is not text, nor any binary format that is known here".into(),
            ));
        }
        if stream.is_none() {
            let length = start.len();
            return Ok((start, length));
        }
        for end in memchr2_iter(b'\n', b'\r', &start[searched..]).map(|end| searched + end + 1) {
            lines += usize::from(start[whole..end].iter().any(u8::is_ascii_alphanumeric));
            whole = end;
        }
        if lines > skipped + SAMPLE_ROWS || whole > MOST_SAMPLE_BYTES {
            return Ok((start, whole));
        }
        check_line(start.len() - whole)?;
    }
}

/// The byte that ends a line.
pub(super) fn terminator(text: &[u8]) -> u8 {
    if memchr(b'\n', text).is_none() && memchr(b'\r', text).is_some() { b'\r' } else { b'\n' }
}

/// Splits by the stated delimiter, or else by the one under which the most rows agree on a width.
pub(super) fn split(text: &[u8], lines_before: u64, terminator: u8, dialect: &Dialect) -> (Syntax, Vec<Row>) {
    let has = |byte| memchr(byte, text).is_some();
    let split_by = |delimiter| {
        let syntax = Syntax { delimiter, terminator };
        (syntax, first_rows(text, lines_before, syntax))
    };
    if let Some(Delimiter(stated)) = dialect.delimiter {
        return split_by(stated);
    }
    // Only quotes can tell a comma between columns from a decimal one.
    let (delimiters, otherwise): (&[u8], _) = match dialect.decimal {
        Some(Decimal::Comma) if !has(b'"') => (b"|;\t", b';'),
        _ => (b"|,;\t", b','),
    };
    let agreement = |rows: &[Row]| {
        let widths = rows.iter().map(|row| row.record.fields.len()).filter(|&width| width > 1);
        if 2 * widths.clone().count() >= rows.len() { commonest(widths).1 } else { 0 }
    };
    // The last wins a tie: commas beside tabs or semicolons are decimal marks.
    let candidates = delimiters.iter().copied().filter(|&delimiter| has(delimiter)).map(split_by);
    let best = candidates.filter(|(_, rows)| agreement(rows) > 0).max_by_key(|(_, rows)| agreement(rows));
    let spaced = || {
        Some(split_by(b' '))
            .filter(|(_, rows)| agreement(rows) > 0 && rows.last().is_some_and(|row| row.numbers() > 1))
    };
    best.or_else(spaced).unwrap_or_else(|| split_by(otherwise))
}

/// A quote that is never closed ends them; reading the table will meet it again and report it.
fn first_rows(text: &[u8], lines_before: u64, syntax: Syntax) -> Vec<Row> {
    let mut records = Records::new(text, lines_before, syntax);
    let mut record = Record::default();
    let mut rows = Vec::new();
    while rows.len() < SAMPLE_ROWS && records.read(&mut record) {
        rows.push(Row::new(record.clone(), text));
    }
    rows
}

/// The commonest width, the greatest among equals, and how often it occurs.
fn commonest(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    let runs = widths.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    runs.max_by_key(|&(_, count)| count).unwrap_or((0, 0))
}

pub(super) fn usual_width(rows: &[Row]) -> usize {
    commonest(rows.iter().map(|row| row.width)).0
}

pub(super) fn is_empty(rows: &[Row], field: usize) -> bool {
    rows.iter().all(|row| row.cell(field).is_empty())
}
