//! What only the blocks in their order can show: a cut between quotes, and how the table ends.

use super::blocks::Block;
use super::parse::{Parsed, Parser};
use super::records::{Record, never_closed};
use crate::error::{Cause, Result};
use crate::rows::Rows;

/// A row with a quoted field that is still open after this many bytes is taken to be never closed.
const MOST_OPEN_BYTES: usize = 4 << 20;

pub(super) struct Sequence<'a> {
    parser: &'a Parser<'a>,
    /// The start of a row that was cut inside a quoted field.
    open: Option<Block>,
    last_rows: Vec<Record>,
}

impl<'a> Sequence<'a> {
    pub fn new(parser: &'a Parser<'a>) -> Self {
        Self { parser, open: None, last_rows: Vec::new() }
    }

    /// Takes the next block with what was made of it alone, and gives the rows that it completes.
    pub fn next(&mut self, block: Block, parsed: Result<Parsed>) -> Result<Option<Rows>> {
        let Some(mut joined) = self.open.take() else { return self.take(block, parsed?) };
        if joined.text.len() > MOST_OPEN_BYTES {
            return Err(never_closed(self.parser.path, joined.lines_before + 1));
        }
        // The cut fell at a line break between quotes, so the two sides are parsed again as one.
        joined.text.extend(block.text);
        let parsed = self.parser.parse(&joined)?;
        self.take(joined, parsed)
    }

    fn take(&mut self, mut block: Block, parsed: Parsed) -> Result<Option<Rows>> {
        match parsed {
            Parsed::Unclosed { start } => {
                self.open = Some(block.split_off(start, self.parser.layout.dialect.terminator));
                let whole_rows = self.parser.parse(&block)?;
                self.take(block, whole_rows)
            }
            Parsed::Rows { rows, last } => {
                self.last_rows.extend(last);
                self.last_rows.drain(..self.last_rows.len().saturating_sub(2));
                Ok((rows.count > 0).then_some(rows))
            }
        }
    }

    pub fn finish(self, has_numbers: bool) -> Result<()> {
        let path = self.parser.path;
        match (self.open, &self.last_rows[..]) {
            (Some(open), _) => Err(never_closed(path, open.lines_before + 1)),
            (_, []) => Err(Cause::Empty("rows under its header").in_file(path)),
            (_, [earlier @ .., last])
                if has_numbers && is_total(last, earlier.last(), self.parser.layout.repeats_names) =>
            {
                let message =
                    "the last row looks like a row of totals or means; delete it, or rename it if it is data";
                Err(Cause::Ambiguous(message.into()).in_file(path).at_line(last.line))
            }
            _ => Ok(()),
        }
    }
}

/// A spreadsheet's closing totals, or FlowJo's `Mean` and `SD`, would pass for more points.
fn is_total(last: &Record, before: Option<&Record>, repeats_names: bool) -> bool {
    let name = |row: &Record| row.fields[0].trim_ascii().to_ascii_lowercase();
    let (last, before) = (name(last), before.map(name).unwrap_or_default());
    // In a column of categories, `average` is one of them.
    let is_mean = !repeats_names && matches!(&last[..], b"mean" | b"average");
    let is_summary = is_mean || matches!(&last[..], b"total" | b"totals" | b"grand total" | b"sum");
    // A name that is repeated is a sample's.
    (is_summary && before != last) || (before == b"mean" && last == b"sd")
}
