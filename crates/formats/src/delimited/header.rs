//! The rows above a table's data: titles, and the names of the columns.

use std::collections::HashMap;

use super::sample::{Row, is_empty, usual_width};
use crate::cell::{self, either_mark, is_missing, resembles_number};
use crate::column::Column;
use crate::error::{Cause, excerpt};

/// Titles and comments are the rows of text above the table that are too short to be its header.
pub(super) fn count_titles(rows: &[Row]) -> usize {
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

/// Words make a header and numbers make data. A first row that could be either is a question.
pub(super) fn is_header(first: &Row, below: &[Row]) -> Result<bool, Cause> {
    if !first.is_mostly_numbers() {
        // "Na" and "Null" may be names.
        return Ok(!first.cells().all(|cell| cell::MISSING.contains(&cell)));
    }
    let is_whole = |cell: &str| cell.parse::<i64>().is_ok() || either_mark(cell).is_none();
    let whole_above_fractions =
        first.cells().all(is_whole) && !below.iter().flat_map(Row::cells).all(is_whole);
    // pandas calls unnamed columns 0, 1, 2 and so on.
    let counts_from = |skip: usize| {
        first.width > 1 && first.cells().skip(skip).zip(0..).all(|(cell, index)| cell.parse() == Ok(index))
    };
    let ask = |doubt: &str| Cause::Undecided {
        question: format!("{doubt}, and may be data or a header; set `header=yes` or `header=no`"),
        option: "header",
    };
    match first.cells().find(|cell| !is_missing(cell) && !resembles_number(cell)) {
        Some(_) if whole_above_fractions || counts_from(1) => Ok(true),
        Some(word) => {
            Err(ask(&format!("{:?} is not a number, yet its row is mostly numbers", excerpt(word))))
        }
        None if first.cell(0).is_empty() => Ok(!is_empty(below, 0) && counts_from(1)),
        None if counts_from(0) && whole_above_fractions => Ok(true),
        None if counts_from(0) => Err(ask("this row counts from 0")),
        None if whole_above_fractions && is_like_wavelengths(first, below) => {
            Err(ask("this row of rising whole numbers is unlike the rest"))
        }
        None => Ok(false),
    }
}

/// Whether a row rises, from above every number below it.
fn is_like_wavelengths(first: &Row, below: &[Row]) -> bool {
    let greatest = below.iter().flat_map(Row::cells).filter_map(either_mark).fold(f64::MIN, f64::max);
    first.width > 3
        && std::iter::once(greatest).chain(first.cells().filter_map(either_mark)).is_sorted_by(|a, b| a < b)
}

/// Whether the first row only groups the columns that the second names, as CellProfiler's row of objects does.
pub(super) fn has_two_rows(rows: &[Row]) -> bool {
    let [groups, names, data, ..] = rows else { return false };
    let has_runs = (1..groups.width).any(|at| groups.record.fields[at] == groups.record.fields[at - 1]);
    let is_name = |cell: &str| !is_missing(cell) && !resembles_number(cell);
    has_runs
        && names.width >= groups.width
        && names.cells().skip_while(|cell| cell.is_empty()).all(is_name)
        && data.numbers() > 0
}

/// Puts its group before each name that is repeated.
pub(super) fn qualify(names: &mut [String], groups: &Row) {
    let mut counts = HashMap::<String, usize>::new();
    names.iter().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
    let mut group = String::new();
    for (name, field) in names.iter_mut().zip(&groups.record.fields) {
        // A merged cell is saved once, and then as empty ones.
        group = Some(cell::text(field)).filter(|text| !text.is_empty()).unwrap_or(group);
        if counts[name] > 1 && !name.is_empty() && !group.is_empty() {
            *name = format!("{group}_{name}");
        }
    }
}

/// The name of each field, which is empty for row names.
pub(super) fn names(header: &Row, data: &[Row]) -> Vec<String> {
    let mut names: Vec<_> = header.record.fields.iter().take(header.width).map(cell::text).collect();
    // NumPy writes its header as a comment.
    if let Some(name) = names.first().and_then(|name| name.strip_prefix("# ")) {
        names[0] = name.to_owned();
    } else if header.cell(0) == "#" && usual_width(data) + 1 == names.len() {
        names.remove(0);
        return names;
    }
    // R's `write.table` puts no field at all above the row names, which it quotes or numbers.
    let is_named = |(row, number): (&Row, usize)| {
        let counted = data.len() > 2 && names.len() > 1 && row.cell(0).parse() == Ok(number);
        row.width == names.len() + 1 && (counted || row.has_quoted_name || !resembles_number(row.cell(0)))
    };
    if data.iter().zip(1..).all(is_named) && data.iter().all(Row::is_mostly_numbers) && !data.is_empty() {
        names.insert(0, String::new());
    }
    names.resize(names.len().max(header.record.fields.len()), String::new());
    names
}

/// Names for the fields of a table without a header. Row names in quotes, as R writes them, get none.
pub(super) fn numbered(data: &[Row]) -> Vec<String> {
    let width = data[0].width.max(usual_width(data).min(data[0].record.fields.len()));
    let empty = (0..width).take_while(|&field| is_empty(data, field)).count();
    let skipped = empty.max(usize::from(width > 1 && data.iter().all(|row| row.has_quoted_name)));
    let names = (0..width - skipped).map(|index| Column::numbered(index).name);
    std::iter::repeat_n(String::new(), skipped).chain(names).collect()
}
