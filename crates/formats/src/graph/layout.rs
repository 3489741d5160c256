//! Whether a table is an edge list or an adjacency matrix.

use std::collections::HashSet;

use ndarray::{Array2, ArrayView2};

use super::list::names_both_ends;
use super::matrix::Margins;
use super::text::{Text, is_number};
use super::{GraphDialect, GraphFormat, undecided};
use crate::cell::either_mark;
use crate::error::{Cause, malformed};

/// An edge list without a header has two nodes and perhaps a weight in each row.
const WIDEST_LIST: usize = 3;

/// Where a matrix has its names, or nothing if the text is an edge list.
pub(super) fn of_text(text: &Text<'_>, dialect: &GraphDialect) -> Result<Option<Margins>, Cause> {
    let Some(margins) = square_reading(text) else {
        return not_square(dialect, text.rows, text.width()).map(|_| None);
    };
    let format = match stated(dialect) {
        Some(format) => format,
        None if names_both_ends(&text.head[0][..text.head[0].len().min(WIDEST_LIST)]) => GraphFormat::Edges,
        None if text.width() > WIDEST_LIST || (margins.header && margins.row_names) => GraphFormat::Matrix,
        None => {
            let rows = &text.head[usize::from(margins.header)..];
            let number = |(row, column): (usize, usize)| {
                rows[row].get(column + usize::from(margins.row_names)).and_then(|field| either_mark(field))
            };
            let values = Array2::from_shape_fn((rows.len(), rows.len()), |at| number(at).unwrap_or(f64::NAN));
            of_small(values.view())?
        }
    };
    Ok((format == GraphFormat::Matrix).then_some(margins))
}

pub(super) fn of_array(array: ArrayView2<f64>, dialect: &GraphDialect) -> Result<GraphFormat, Cause> {
    match stated(dialect) {
        _ if array.nrows() != array.ncols() => not_square(dialect, array.nrows(), array.ncols()),
        Some(format) => Ok(format),
        None if array.ncols() > WIDEST_LIST => Ok(GraphFormat::Matrix),
        None => of_small(array),
    }
}

fn stated(dialect: &GraphDialect) -> Option<GraphFormat> {
    dialect.format.or((dialect.header.is_some() || dialect.weights.is_some()).then_some(GraphFormat::Edges))
}

fn not_square(dialect: &GraphDialect, rows: usize, columns: usize) -> Result<GraphFormat, Cause> {
    match dialect.format {
        Some(GraphFormat::Matrix) => Err(malformed(format!(
            "these {rows} rows of {columns} fields are not a square matrix of numbers, with or without names"
        ))),
        _ => Ok(GraphFormat::Edges),
    }
}

/// The margins that leave a square of numbers, if any do.
fn square_reading(text: &Text<'_>) -> Option<Margins> {
    let (first, width) = (&text.head[0], text.width());
    let below = &text.head[1..];
    let has_numbers = |row: &Vec<String>, from: usize| row.iter().skip(from).all(|field| is_number(field));
    // pandas calls unnamed columns 0, 1, 2 and so on.
    let counts = |names: &[String]| names.iter().zip(0..).all(|(name, index)| name.parse() == Ok(index));
    // R's `write.table` puts no field above the row names.
    let columns = &first[first.len().saturating_sub(width - 1)..];
    let repeats_columns = || below.iter().all(|row| columns.contains(&row[0]));
    let margins = match text.rows.checked_sub(width) {
        Some(0) if first.len() == width && has_numbers(first, 0) => {
            Margins { header: false, row_names: false }
        }
        Some(0) if width > 1 && repeats_columns() => Margins { header: true, row_names: true },
        // R numbers the rows, and calls the columns V1, V2 and so on.
        Some(0) if width > WIDEST_LIST && (first[0].is_empty() || first.len() < width) => {
            Margins { header: true, row_names: true }
        }
        Some(1) if !has_numbers(first, 0) || (width > WIDEST_LIST && counts(first)) => {
            Margins { header: true, row_names: false }
        }
        None if text.rows + 1 == width && !is_number(&first[0]) => Margins { header: false, row_names: true },
        _ => return None,
    };
    let mut rows = text.head[usize::from(margins.header)..].iter();
    rows.all(|row| has_numbers(row, margins.row_names.into())).then_some(margins)
}

/// A square of up to three rows is a matrix if it is symmetric, and a list if it names different edges.
fn of_small(values: ArrayView2<f64>) -> Result<GraphFormat, Cause> {
    let mut pairs = HashSet::new();
    let mut is_new_edge = |row: ndarray::ArrayView1<f64>| {
        let is_whole = row[0].fract() == 0.0 && row[1].fract() == 0.0;
        let ends = [row[0].min(row[1]), row[0].max(row[1])].map(f64::to_bits);
        is_whole && ends[0] != ends[1] && row.get(2) != Some(&0.0) && pairs.insert(ends)
    };
    let is_list = values.ncols() > 1 && values.rows().into_iter().all(&mut is_new_edge);
    match (is_list, values == values.t()) {
        (true, false) => Ok(GraphFormat::Edges),
        (false, true) => Ok(GraphFormat::Matrix),
        _ => Err(undecided(
            "graph_format",
            "this could be an edge list or an adjacency matrix; set `graph_format=edges` or `graph_format=matrix`",
        )),
    }
}
