//! What only the blocks in their order can show: a cut between quotes, and a table without rows.

use super::blocks::Block;
use super::parse::{Parsed, Parser};
use super::records::never_closed;
use crate::error::{Cause, Result};
use crate::rows::Rows;

/// A row with a quoted field that is still open after this many bytes is taken to be never closed.
const MOST_OPEN_BYTES: usize = 4 << 20;

pub(super) struct Sequence<'a> {
    parser: &'a Parser<'a>,
    /// The start of a row that was cut inside a quoted field.
    open: Option<Block>,
    has_rows: bool,
}

impl<'a> Sequence<'a> {
    pub fn new(parser: &'a Parser<'a>) -> Self {
        Self { parser, open: None, has_rows: false }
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
                self.open = Some(block.split_off(start, self.parser.layout.syntax.terminator));
                let whole_rows = self.parser.parse(&block)?;
                self.take(block, whole_rows)
            }
            Parsed::Rows(rows) => {
                self.has_rows |= rows.count > 0;
                Ok((rows.count > 0).then_some(rows))
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.open {
            Some(open) => Err(never_closed(self.parser.path, open.lines_before + 1)),
            None if self.has_rows => Ok(()),
            None => Err(Cause::Empty("rows under its header").in_file(self.parser.path)),
        }
    }
}
