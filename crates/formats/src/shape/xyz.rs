//! XYZ: a text table of coordinates. Its other columns hold elements, numberings, normals, colours or intensities.

use std::io::Cursor;
use std::path::Path;

use ndarray::Array2;

use super::mesh::Shape;
use super::words::lines;
use crate::cell;
use crate::column::Column;
use crate::delimited::Delimited;
use crate::dialect::{Dialect, Header};
use crate::error::{Cause, InFile, Result, malformed};
use crate::rows::{Choice, Rows};

pub(super) fn parse(mut text: Vec<u8>, path: &Path, dialect: &Dialect) -> Result<Shape> {
    let count = take_count(&mut text);
    // A header is not part of the format, so a first line of numbers is a point, unless pandas may have written it.
    let first = lines(&text, 1).next().map(|(_, words)| numbers_in(words.0)).unwrap_or_default();
    let is_point = first.len() >= 3 && (count.is_some() || !first.starts_with(&[0.0, 1.0, 2.0]));
    let dialect = Dialect { header: dialect.header.or(is_point.then_some(Header::No)), ..*dialect };
    let table = Delimited::from_text(Box::new(Cursor::new(text)), path, &dialect)?;
    let numeric = coordinates(&table.layout.columns).in_file(path)?;
    let mut rows = Rows::default();
    table.for_each_batch(Choice::numbers(&numeric), |batch| rows.append(batch).in_file(path))?;
    if let Some(count) = count.filter(|&count| count != rows.count) {
        let message = format!("the file is truncated or miscounted: it has {} of {count} points", rows.count);
        return Err(malformed(message).in_file(path));
    }
    let points = Array2::from_shape_vec((rows.count, 3), rows.numbers).expect("rows are whole");
    Ok(Shape { points, triangles: Vec::new() })
}

/// Scanners and chemists put the number of points on the first line, and chemists a comment on the second.
/// Both are blanked, which keeps the numbers of the other lines.
fn take_count(text: &mut [u8]) -> Option<usize> {
    let (1, first) = lines(text, 1).next()? else { return None };
    let count = str::from_utf8(first.0).ok()?.parse().ok()?;
    let (line, second) = lines(text, 1).nth(1)?;
    let has_comment = line == 2 && numbers_in(second.0).len() < 3;
    for line in text.split_mut(|&byte| byte == b'\n').take(1 + usize::from(has_comment)) {
        line.fill(b' ');
    }
    Some(count)
}

fn numbers_in(line: &[u8]) -> Vec<f64> {
    line.split(|byte| b" \t,;".contains(byte)).filter_map(|word| cell::number(word, false).ok()).collect()
}

/// The columns called x, y and z, or else the first three numeric ones.
fn coordinates(columns: &[Column]) -> Result<Vec<usize>, Cause> {
    let numeric: Vec<_> = (0..columns.len()).filter(|&index| columns[index].numeric).collect();
    // CloudCompare starts its header with two slashes.
    let is_called =
        |index: usize, axis| columns[index].name.trim_start_matches('/').eq_ignore_ascii_case(axis);
    let find = |axis| numeric.iter().copied().find(|&index| is_called(index, axis));
    let named: Option<Vec<_>> = ["x", "y", "z"].into_iter().map(find).collect();
    let too_few = || malformed(format!("XYZ needs three numbers a line, and has {}", numeric.len()));
    named.or_else(|| Some(numeric.get(..3)?.to_vec())).ok_or_else(too_few)
}
