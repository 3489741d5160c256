//! Working out from a table's first rows how it was saved: title, header, kinds of column, decimal mark.

use std::collections::HashSet;
use std::path::Path;

use memchr::{memchr, memchr_iter, memchr2};

use super::cell::{self, either_mark, is_missing, resembles_number};
use super::records::{Dialect, Record, Records, never_closed};
use super::sample::{Row, split, usual_width};
use crate::column::{self, Column};
use crate::error::{Cause, InFile, Result, excerpt, malformed};

pub(crate) struct Layout {
    pub(super) dialect: Dialect,
    pub(super) decimal_comma: bool,
    /// The byte at which the data starts, after any title and header.
    pub(super) data_start: usize,
    /// The length of a typical row.
    pub(super) row_bytes: usize,
    /// The field that holds each column. Empty columns without a name are left out.
    pub(super) fields: Vec<usize>,
    /// Whether a value of the first field is seen twice.
    pub(super) repeats_names: bool,
    pub columns: Vec<Column>,
    pub has_header: bool,
}

impl Layout {
    pub(super) fn detect(start: &[u8], path: &Path) -> Result<Self> {
        let first_line = &start[..memchr2(b'\n', b'\r', start).unwrap_or(start.len())];
        let delimiters = b",;\t|".iter().map(|&delimiter| memchr_iter(delimiter, first_line).count());
        column::check_count(1 + delimiters.sum::<usize>()).in_file(path)?;
        let (dialect, rows) = split(start);
        if rows.is_empty() {
            let mut records = Records::new(start, 0, dialect);
            records.read(&mut Record::default());
            let empty = || Cause::Empty("rows").in_file(path);
            let line = |at| 1 + memchr_iter(dialect.terminator, &start[..at]).count() as u64;
            return Err(records.unclosed.map_or_else(empty, |at| never_closed(path, line(at))));
        }
        let titles = count_titles(&rows);
        let rows = &rows[titles..];
        let first = &rows[0];
        let at_first = |cause: Cause| cause.in_file(path).at_line(first.record.line);

        let has_header = is_header(first, &rows[1..]).map_err(at_first)?;
        let data = &rows[usize::from(has_header)..];
        let names = if has_header {
            header_names(first, data, start).map_err(at_first)?
        } else {
            let width = first.width.max(usual_width(rows).min(first.record.fields.len()));
            let empty = (0..width).take_while(|&field| is_empty(data, field)).count();
            let offset = empty.max(has_quoted_numbering(data, start).into());
            let numbered = (0..width - offset).map(|index| Column::numbered(index).name);
            std::iter::repeat_n(String::new(), offset).chain(numbered).collect()
        };

        let (mut fields, mut columns) = (Vec::new(), Vec::<Column>::new());
        let mut seen = HashSet::new();
        for (field, name) in names.iter().enumerate() {
            if name.is_empty() && is_empty(data, field) {
                continue;
            }
            if name.is_empty() && !seen.is_empty() {
                return Err(at_first(malformed(format!("column {} has values but no name", field + 1))));
            }
            let is_index = is_index_name(name);
            if !is_index && !seen.insert(name) {
                return Err(at_first(Cause::Repeated(name.clone())).in_column(name));
            }
            fields.push(field);
            columns.push(if is_index {
                Column::new("", false)
            } else {
                Column::new(name, is_numeric(data, field))
            });
        }
        if seen.is_empty() {
            return Err(Cause::Empty("named columns").in_file(path));
        }
        let decimal_comma = has_decimal_comma(data, dialect.delimiter);
        let data_start = if has_header { first.record.span.end } else { first.record.span.start };
        let data_bytes: usize = data.iter().map(|row| row.record.span.len()).sum();
        let row_bytes = (data_bytes / data.len().max(1)).max(fields.len());
        let repeats_names = data.iter().map(|row| row.cell(0)).collect::<HashSet<_>>().len() < data.len();
        Ok(Self { dialect, decimal_comma, data_start, row_bytes, fields, repeats_names, columns, has_header })
    }
}

/// Titles and comments are the rows of text above the table that are too short to be its header.
fn count_titles(rows: &[Row]) -> usize {
    let width = usual_width(rows);
    let is_title = |row: &Row, next: &Row| {
        let alone = row.width < width && row.filled() <= 1;
        let is_short = alone || row.width + 1 < width || row.cell(0).starts_with("# ");
        if !is_short || (row.width > 0 && row.numbers() == row.filled()) {
            return false;
        }
        // Directly above the numbers, a short row is more likely a header that does not fit them.
        let is_above_numbers = next.numbers() > 0 && next.is_mostly_numbers() && next.width >= width;
        !is_above_numbers || (alone && width > 2)
    };
    rows.windows(2).take_while(|pair| is_title(&pair[0], &pair[1])).count()
}

fn is_header(first: &Row, below: &[Row]) -> Result<bool, Cause> {
    if !first.is_mostly_numbers() {
        return Ok(!first.cells().all(|cell| cell::MISSING.contains(&cell)));
    }
    let is_whole = |cell: &str| cell.parse::<i64>().is_ok() || either_mark(cell).is_none();
    let whole_above_fractions =
        first.cells().all(is_whole) && !below.iter().flat_map(Row::cells).all(is_whole);
    // pandas calls unnamed columns 0, 1, 2 and so on.
    let counts_from = |skip: usize| {
        first.width > 1 && first.cells().skip(skip).zip(0..).all(|(cell, index)| cell.parse() == Ok(index))
    };
    match first.cells().find(|cell| !is_missing(cell) && !resembles_number(cell)) {
        None if first.cell(0).is_empty() => Ok(!is_empty(below, 0) && counts_from(1)),
        None if !counts_from(0) && whole_above_fractions && stands_out(first, below) => {
            Err(Cause::Ambiguous(
                "this row of rising whole numbers is unlike the rest, and may be data or a header; \
             give the table a header row of names"
                    .into(),
            ))
        }
        None => Ok(counts_from(0) && (whole_above_fractions || is_no_accident(first.width, below))),
        Some(_) if whole_above_fractions || counts_from(1) => Ok(true),
        Some(word) => Err(Cause::Ambiguous(format!(
            "{:?} is not a number, yet its row is mostly numbers and may be data or a header; \
             give the table a header row of names",
            excerpt(word)
        ))),
    }
}

/// Whether a first row of whole numbers reads like wavelengths or column numbers, above smaller fractions.
fn stands_out(first: &Row, below: &[Row]) -> bool {
    let is_fractional =
        |row: &Row| 2 * row.cells().filter(|cell| cell.contains(['.', ','])).count() > row.width;
    let numbers: Option<Vec<i64>> = first.cells().map(|cell| cell.parse().ok()).collect();
    let is_far_above = |top: i64| {
        below.iter().flat_map(Row::cells).filter_map(either_mark).all(|x| 2.0 * x.abs() < top as f64)
    };
    let rising = numbers.filter(|numbers| numbers.len() >= 4 && numbers.is_sorted_by(|a, b| a < b));
    below.len() >= 10
        && rising.is_some_and(|numbers| is_far_above(numbers[numbers.len() - 1]))
        && below.iter().all(is_fractional)
}

/// Whether a first row that counts from 0 is too unlikely to be one of the rows of whole numbers below it.
fn is_no_accident(width: usize, below: &[Row]) -> bool {
    let mut numbers = below.iter().flat_map(Row::cells).filter_map(either_mark);
    let counts_on = numbers.clone().zip(width..2 * width).all(|(number, next)| number == next as f64);
    !counts_on && (width >= 4 || (below.len() >= 10 && numbers.all(|number| number >= width as f64)))
}

fn header_names(header: &Row, data: &[Row], start: &[u8]) -> Result<Vec<String>, Cause> {
    let fields = header.record.fields.iter().take(header.width);
    let mut names = fields.map(cell::text).collect::<Result<Vec<_>, _>>()?;
    // NumPy writes its header as a comment.
    if let Some(name) = names.first().and_then(|name| name.strip_prefix("# ")) {
        names[0] = name.to_owned();
    } else if header.cell(0) == "#" && usual_width(data) + 1 == names.len() {
        names.remove(0);
    }
    // R's `write.table` puts no field at all above the row names, which it quotes or numbers.
    let is_named = |(row, number): (&Row, usize)| {
        let counted = data.len() > 2 && names.len() > 1 && row.cell(0).parse() == Ok(number);
        row.width == names.len() + 1
            && (counted || text(row, start).starts_with(b"\"") || !resembles_number(row.cell(0)))
    };
    if data.iter().zip(1..).all(is_named) && data.iter().all(Row::is_mostly_numbers) && !data.is_empty() {
        names.insert(0, String::new());
    }
    Ok(names)
}

/// R numbers the rows even of a table without a header, and quotes nothing else.
fn has_quoted_numbering(data: &[Row], start: &[u8]) -> bool {
    data.iter().zip(1..).all(|(row, number): (_, usize)| {
        let text = text(row, start);
        text.starts_with(format!("\"{number}\"").as_bytes()) && !text.ends_with(b"\"")
    })
}

/// A row as it was written.
fn text<'a>(row: &Row, start: &'a [u8]) -> &'a [u8] {
    start[row.record.span.clone()].trim_ascii()
}

/// No name, or the one that pandas or readr makes up on reading a nameless column.
fn is_index_name(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: 0") || name == "...1"
}

fn is_empty(rows: &[Row], field: usize) -> bool {
    rows.iter().all(|row| row.cell(field).is_empty())
}

/// One number makes a column numeric, so that stray text in it is an error and never hides the column.
fn is_numeric(rows: &[Row], field: usize) -> bool {
    let mut cells = rows.iter().map(|row| row.cell(field)).filter(|cell| !is_missing(cell)).peekable();
    cells.peek().is_none() || cells.any(resembles_number)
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
