//! Deciding once, from a table's first rows, whatever its [`Dialect`] leaves open, and what each column holds.

use std::collections::HashMap;
use std::path::Path;

use memchr::{memchr, memchr_iter, memchr2};

use super::header;
use super::records::{Record, Records, Syntax, never_closed};
use super::sample::{Row, is_empty, split, terminator};
use crate::cell::{either_mark, is_missing, resembles_number};
use crate::column::{self, Column};
use crate::dialect::{Decimal, Dialect, Header};
use crate::error::{Cause, InFile, Result, malformed};

pub(crate) struct Layout {
    pub(super) syntax: Syntax,
    pub(super) decimal_comma: bool,
    /// The byte at which the data starts, after any title and header.
    pub(super) data_start: usize,
    /// The length of a typical row.
    pub(super) row_bytes: usize,
    /// The number of fields in the header, with the unnamed ones.
    pub(super) width: usize,
    /// The field that holds each column. Empty columns without a name are left out.
    pub(super) fields: Vec<usize>,
    pub columns: Vec<Column>,
    /// `None` if the columns have no names.
    pub header_line: Option<u64>,
}

impl Layout {
    pub(super) fn decide(start: &[u8], path: &Path, dialect: &Dialect) -> Result<Self> {
        let (skipped, rows, syntax) = first_rows(start, path, dialect)?;
        let titles =
            if matches!(dialect.header, Some(Header::Line(_))) { 0 } else { header::count_titles(&rows) };
        let rows = &rows[titles..];
        let has_header = match dialect.header {
            Some(stated) => stated != Header::No,
            None => header::is_header(&rows[0], &rows[1..])
                .map_err(|cause| cause.in_file(path).at_line(rows[0].record.line))?,
        };
        let has_groups = has_header && dialect.header.is_none() && header::has_two_rows(rows);
        let header_rows = usize::from(has_header) + usize::from(has_groups);
        let (above, data) = rows.split_at(header_rows);
        let mut names = above.last().map_or_else(|| header::numbered(data), |row| header::names(row, data));
        if let [groups, _] = above {
            header::qualify(&mut names, groups);
        }
        let (fields, columns) = columns(&names, data);
        if columns.iter().all(|column| column.name.is_empty()) {
            return Err(Cause::Empty("named columns").in_file(path));
        }
        let data_bytes: usize = data.iter().map(|row| row.record.span.len()).sum();
        Ok(Self {
            syntax,
            decimal_comma: match dialect.decimal {
                Some(stated) => stated == Decimal::Comma,
                None => has_decimal_comma(data, syntax.delimiter),
            },
            data_start: skipped + above.last().map_or(rows[0].record.span.start, |row| row.record.span.end),
            row_bytes: (data_bytes / data.len().max(1)).max(fields.len()),
            width: names.len(),
            fields,
            columns,
            header_line: above.last().map(|row| row.record.line),
        })
    }

    /// Fails unless each of these columns has a name of its own, by which its numbers can be known.
    pub(super) fn check_names(&self, chosen: &[usize], path: &Path) -> Result<()> {
        let Some(line) = self.header_line else { return Ok(()) };
        let mut counts = HashMap::<&str, usize>::with_capacity(self.columns.len());
        self.columns.iter().for_each(|column| *counts.entry(&column.name).or_default() += 1);
        for &index in chosen {
            let name = &self.columns[index].name;
            if *name == stand_in_name(self.fields[index]) {
                return Err(malformed(format!("{name} has values but no name")).in_file(path).at_line(line));
            }
            if !name.is_empty() && counts[name.as_str()] > 1 {
                return Err(Cause::Repeated(name.clone()).in_file(path).at_line(line).in_column(name));
            }
        }
        Ok(())
    }
}

/// The bytes above a stated header line, at least one row from there on, and what splits the rows.
fn first_rows(start: &[u8], path: &Path, dialect: &Dialect) -> Result<(usize, Vec<Row>, Syntax)> {
    let terminator = terminator(start);
    let lines_before = lines_above(dialect);
    let mut line_starts = std::iter::once(0).chain(memchr_iter(terminator, start).map(|end| end + 1));
    let skipped = line_starts.nth(lines_before).unwrap_or(start.len());
    let text = &start[skipped..];

    let first_line = &text[..memchr2(b'\n', b'\r', text).unwrap_or(text.len())];
    let delimiters = b",;\t|".iter().map(|&delimiter| memchr_iter(delimiter, first_line).count());
    column::check_count(1 + delimiters.sum::<usize>()).in_file(path)?;
    let (syntax, rows) = split(text, lines_before as u64, terminator, dialect);
    if let Some(widest) = rows.iter().map(|row| row.record.fields.len()).max() {
        column::check_count(widest).in_file(path)?;
        return Ok((skipped, rows, syntax));
    }
    let mut records = Records::new(text, 0, syntax);
    records.read(&mut Record::default());
    Err(match records.unclosed {
        Some(at) => never_closed(path, 1 + memchr_iter(terminator, &start[..skipped + at]).count() as u64),
        None if lines_before > 0 => {
            let question = format!("there is no table at line {}, where `header` points", lines_before + 1);
            Cause::Undecided { question, option: "header" }.in_file(path)
        }
        None => Cause::Empty("rows").in_file(path),
    })
}

/// The lines that a stated header line skips.
pub(super) fn lines_above(dialect: &Dialect) -> usize {
    match dialect.header {
        Some(Header::Line(line)) => line.get() as usize - 1,
        _ => 0,
    }
}

/// Each column, after the field that holds it.
fn columns(names: &[String], data: &[Row]) -> (Vec<usize>, Vec<Column>) {
    let first_named = names.iter().position(|name| !is_index_name(name)).unwrap_or(names.len());
    let column = |(field, name): (usize, &String)| {
        let column = match name.as_str() {
            "" if is_empty(data, field) => return None,
            "" if field > first_named && is_numeric(data, field) => Column::new(stand_in_name(field), true),
            name if is_index_name(name) => Column::new("", false),
            name => Column::new(name, is_numeric(data, field)),
        };
        Some((field, column))
    };
    names.iter().enumerate().filter_map(column).unzip()
}

fn stand_in_name(field: usize) -> String {
    format!("the unnamed column {}", field + 1)
}

/// No name, or the one that pandas or readr makes up on reading a nameless column.
fn is_index_name(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: 0") || name == "...1"
}

/// One number makes a column numeric, so that stray text in it is an error and never hides the column.
/// So does `NA` throughout, which stands where numbers were expected. A column of empty cells holds nothing.
fn is_numeric(rows: &[Row], field: usize) -> bool {
    let mut cells = rows.iter().map(|row| row.cell(field)).filter(|cell| !is_missing(cell)).peekable();
    match cells.peek() {
        Some(_) => cells.any(resembles_number),
        None => rows.is_empty() || !is_empty(rows, field),
    }
}

fn has_decimal_comma(data: &[Row], delimiter: u8) -> bool {
    let numbers_with = |mark: u8| {
        let rows = data.iter().filter(move |row| memchr(mark, row.record.fields.as_slice()).is_some());
        rows.flat_map(Row::cells)
            .filter(move |cell| cell.contains(char::from(mark)) && either_mark(cell).is_some())
    };
    let commas = || numbers_with(b',').filter_map(|cell| cell.split_once(','));
    // Counting further than the commas would only cost time on a wide table.
    let points = numbers_with(b'.').take(commas().count() + 1).count();
    if delimiter == b';' {
        return commas().count() >= points;
    }
    let may_be_thousands = |(whole, rest): (&str, &str)| {
        let whole = whole.trim_start_matches('-');
        rest.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
    };
    commas().count() > points && !commas().all(may_be_thousands)
}
