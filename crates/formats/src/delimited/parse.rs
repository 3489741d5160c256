//! One block of text to the values of the chosen columns.

use std::path::Path;

use super::blocks::Block;
use super::layout::Layout;
use super::records::{Record, Records, is_blank};
use crate::cell;
use crate::error::{Cause, Result};
use crate::rows::{Choice, Rows};

pub(super) struct Parser<'a> {
    pub path: &'a Path,
    pub layout: &'a Layout,
    /// Each chosen column, after its field.
    numeric: Vec<(usize, usize)>,
    text: Vec<(usize, usize)>,
    allows_missing: bool,
}

pub(super) enum Parsed {
    Rows(Rows),
    /// The block ends inside a quoted field of the row that starts at this byte.
    Unclosed {
        start: usize,
    },
}

impl<'a> Parser<'a> {
    pub fn new(path: &'a Path, layout: &'a Layout, choice: Choice<'_>) -> Self {
        let place =
            |columns: &[usize]| columns.iter().map(|&column| (layout.fields[column], column)).collect();
        Self {
            path,
            layout,
            numeric: place(choice.numeric),
            text: place(choice.text),
            allows_missing: choice.allows_missing,
        }
    }

    pub fn parse(&self, block: &Block) -> Result<Parsed> {
        let mut records = Records::new(&block.text, block.lines_before, self.layout.syntax);
        records.keeps_empty_quotes = self.layout.fields == [0] && !self.numeric.is_empty();
        let mut rows = Rows::empty(self.text.len());
        rows.numbers.reserve((1 + block.text.len() / self.layout.row_bytes) * self.numeric.len());
        let mut record = Record::default();
        while records.read(&mut record) {
            self.push(&record, &mut rows)?;
        }
        Ok(records.unclosed.map_or(Parsed::Rows(rows), |start| Parsed::Unclosed { start }))
    }

    fn push(&self, Record { line, fields, .. }: &Record, rows: &mut Rows) -> Result<()> {
        let (expected, found) = (self.layout.fields.last().map_or(0, |last| last + 1), fields.len());
        let has_extra =
            found != self.layout.width && (expected..found).any(|extra| !is_blank(&fields[extra]));
        if found < expected || has_extra {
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
        let look_again = if self.allows_missing { cell::number_or_nan } else { cell::number };
        for (value, &(field, column)) in rows.numbers[start..].iter_mut().zip(&self.numeric) {
            if !value.is_finite() {
                *value = look_again(&fields[field], decimal_comma).map_err(|cause| fault(cause, column))?;
            }
        }
        for (values, &(field, _)) in rows.text.iter_mut().zip(&self.text) {
            values.push(cell::text(&fields[field]));
        }
        rows.lines.push(*line);
        rows.count += 1;
        Ok(())
    }
}
