//! One block of text to the values of the chosen columns.

use std::path::Path;

use super::blocks::Block;
use super::cell;
use super::layout::Layout;
use super::records::{Record, Records, is_blank};
use crate::error::{Cause, Result};
use crate::rows::Rows;

pub(super) struct Parser<'a> {
    pub path: &'a Path,
    pub layout: &'a Layout,
    /// Each chosen column, after its field.
    numeric: Vec<(usize, usize)>,
    text: Vec<(usize, usize)>,
}

pub(super) enum Parsed {
    /// `last` holds the last two rows as they were written.
    Rows { rows: Rows, last: Vec<Record> },
    /// The block ends inside a quoted field of the row that starts at this byte.
    Unclosed { start: usize },
}

impl<'a> Parser<'a> {
    pub fn new(path: &'a Path, layout: &'a Layout, numeric: &[usize], text: &[usize]) -> Self {
        let place =
            |columns: &[usize]| columns.iter().map(|&column| (layout.fields[column], column)).collect();
        Self { path, layout, numeric: place(numeric), text: place(text) }
    }

    pub fn parse(&self, block: &Block) -> Result<Parsed> {
        let mut records = Records::new(&block.text, block.lines_before, self.layout.dialect);
        records.keeps_empty_quotes = self.layout.fields == [0] && !self.numeric.is_empty();
        let mut rows = Rows::empty(self.text.len());
        rows.numbers.reserve((1 + block.text.len() / self.layout.row_bytes) * self.numeric.len());
        let mut recent = [Record::default(), Record::default(), Record::default()];
        while records.read(&mut recent[rows.count % 3]) {
            self.push(&recent[rows.count % 3], &mut rows)?;
        }
        if let Some(start) = records.unclosed {
            return Ok(Parsed::Unclosed { start });
        }
        let last = (rows.count.saturating_sub(2)..rows.count).map(|row| std::mem::take(&mut recent[row % 3]));
        Ok(Parsed::Rows { last: last.collect(), rows })
    }

    fn push(&self, Record { line, fields, .. }: &Record, rows: &mut Rows) -> Result<()> {
        let (expected, found) = (self.layout.fields.last().map_or(0, |last| last + 1), fields.len());
        if found < expected || !(expected..found).all(|extra| is_blank(&fields[extra])) {
            return Err(Cause::Ragged { expected, found }.in_file(self.path).at_line(*line));
        }
        let fault = |cause: Cause, column: usize| {
            cause.in_file(self.path).at_line(*line).in_column(&self.layout.columns[column].name)
        };
        let (start, decimal_comma) = (rows.numbers.len(), self.layout.decimal_comma);
        let cells = self.numeric.iter().map(|&(field, _)| &fields[field]);
        match decimal_comma {
            true => rows.numbers.extend(cells.map(cell::with_comma)),
            false => rows.numbers.extend(cells.map(cell::with_point)),
        }
        // Unusual spellings and faults get a second look, which keeps them out of the loop above.
        for (value, &(field, column)) in rows.numbers[start..].iter_mut().zip(&self.numeric) {
            if !value.is_finite() {
                *value = cell::number(&fields[field], decimal_comma).map_err(|cause| fault(cause, column))?;
            }
        }
        for (values, &(field, column)) in rows.text.iter_mut().zip(&self.text) {
            values.push(cell::text(&fields[field]).map_err(|cause| fault(cause, column))?);
        }
        rows.lines.push(*line);
        rows.count += 1;
        Ok(())
    }
}
