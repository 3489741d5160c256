//! What only the blocks in their order can show: a cut between quotes, and how the table ends.

use super::blocks::Block;
use super::parse::{Parsed, Parser};
use super::records::{Record, never_closed};
use crate::error::{Cause, Result};
use crate::rows::Rows;

/// A quoted field that runs on through this many blocks is taken to be never closed.
const MOST_BLOCKS_IN_A_FIELD: usize = 32;

pub(super) struct Sequence<'a> {
    parser: &'a Parser<'a>,
    unclosed: Option<Unclosed>,
    last_rows: Vec<Record>,
}

/// Blocks that end inside a quoted field, whose row starts on `line`.
struct Unclosed {
    joined: Block,
    blocks: usize,
    line: u64,
}

impl<'a> Sequence<'a> {
    pub fn new(parser: &'a Parser<'a>) -> Self {
        Self { parser, unclosed: None, last_rows: Vec::new() }
    }

    /// Takes the next block with what was made of it alone, and gives the rows that it completes.
    pub fn next(&mut self, block: Block, parsed: Result<Parsed>) -> Result<Option<Rows>> {
        let (parsed, joined, blocks) = match self.unclosed.take() {
            None => (parsed?, block, 1),
            // The cut fell at a line break between quotes, so the two sides are parsed again as one.
            Some(Unclosed { mut joined, blocks, .. }) => {
                joined.text.extend(block.text);
                (self.parser.parse(&joined)?, joined, blocks + 1)
            }
        };
        match parsed {
            Parsed::Unclosed { line } if blocks == MOST_BLOCKS_IN_A_FIELD => {
                Err(never_closed(self.parser.path, line))
            }
            Parsed::Unclosed { line } => {
                self.unclosed = Some(Unclosed { joined, blocks, line });
                Ok(None)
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
        match (self.unclosed, &self.last_rows[..]) {
            (Some(Unclosed { line, .. }), _) => Err(never_closed(path, line)),
            (_, []) => Err(Cause::Empty("rows under its header").in_file(path)),
            (_, [earlier @ .., last]) if has_numbers && is_total(last, earlier.last()) => {
                let message =
                    "the last row looks like a row of totals or means; delete it, or rename it if it is data";
                Err(Cause::Ambiguous(message.into()).in_file(path).at_line(last.line))
            }
            _ => Ok(()),
        }
    }
}

/// A spreadsheet's closing totals, or FlowJo's `Mean` and `SD`, would pass for more points.
fn is_total(last: &Record, before: Option<&Record>) -> bool {
    let name = |row: &Record| row.fields[0].trim_ascii().to_ascii_lowercase();
    let (last, before) = (name(last), before.map(name).unwrap_or_default());
    let is_summary =
        matches!(&last[..], b"total" | b"totals" | b"grand total" | b"sum" | b"mean" | b"average");
    // A name that is repeated is a sample's.
    (is_summary && before != last) || (before == b"mean" && last == b"sd")
}
