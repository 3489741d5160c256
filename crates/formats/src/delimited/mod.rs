//! CSV, TSV and their kin, as programs and spreadsheets save them.
//!
//! The first rows settle the [`Layout`]. The rest is cut into [`Blocks`], which threads parse apart, and which a
//! [`Sequence`] takes back in order.

mod blocks;
mod footer;
mod header;
mod layout;
mod parse;
pub(crate) mod records;
mod sample;
mod sequence;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::blocks::{Block, Blocks};
use self::layout::Layout;
use self::parse::Parser;
use self::sequence::Sequence;
use crate::dialect::{Delimiter, Dialect};
use crate::error::{Cause, Error, InFile, Result};
use crate::format::Format;
use crate::input::{Input, Stream};
use crate::rows::{Choice, Rows};
#[cfg(feature = "excel")]
use crate::workbook::to_csv;

/// A text table, positioned at its first row of data.
pub(crate) struct Delimited {
    path: PathBuf,
    pub layout: Layout,
    /// Roughly how many rows there are, judged by the file's size; zero if that is not known.
    pub likely_rows: usize,
    blocks: Blocks,
}

impl Delimited {
    /// Opens a text table or a workbook.
    pub fn open(input: Input, dialect: &Dialect) -> Result<Self> {
        let path = &input.path.clone();
        if input.format == Format::Workbook {
            let text = to_csv(&input.bytes()?).in_file(path)?;
            let dialect = Dialect { delimiter: Some(Delimiter(b',')), decimal: None, header: dialect.header };
            return Self::from_text(Box::new(Cursor::new(text)), path, &dialect);
        }
        let size = input.size.unwrap_or(0) as usize;
        let table = Self::from_text(input.text(), path, dialect)?;
        Ok(Self { likely_rows: size / table.layout.row_bytes, ..table })
    }

    pub fn from_text(text: Stream, path: &Path, dialect: &Dialect) -> Result<Self> {
        let mut stream = Some(text);
        let (start, whole_lines) =
            sample::read_start(&mut stream, layout::lines_above(dialect)).in_file(path)?;
        let layout = Layout::decide(&start[..whole_lines], path, dialect)?;
        let blocks = Blocks::new(start, layout.data_start, stream, layout.syntax.terminator);
        Ok(Self { path: path.to_owned(), layout, likely_rows: 0, blocks })
    }

    /// Parses the chosen columns on every thread, and hands them over in order, a batch of rows at a time.
    pub fn for_each_batch<E: From<Error>>(
        self,
        choice: Choice<'_>,
        mut visit: impl FnMut(Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { path, layout, mut blocks, .. } = self;
        layout.check_names(choice.numeric, &path)?;
        let parser = Parser::new(&path, &layout, choice);
        let mut sequence = Sequence::new(&parser);
        let parse = |wave: Vec<Result<Block, Cause>>| -> Vec<_> {
            let parse = |mut block: Block| {
                let footer = if block.is_last {
                    footer::settle(&mut block, layout.syntax, choice, &path)
                } else {
                    Ok(())
                };
                (footer.and_then(|()| parser.parse(&block)), block)
            };
            wave.into_par_iter().map(|block| block.map(parse)).collect()
        };
        let mut hand_over = |parsed: Vec<Result<_, Cause>>| {
            parsed.into_iter().try_for_each(|outcome| {
                let (parsed, block) = outcome.in_file(&path)?;
                sequence.next(block, parsed)?.map_or(Ok(()), &mut visit)
            })
        };
        let wave_length = 8 * rayon::current_num_threads();
        let (mut parsed, mut wave) = (Vec::new(), Vec::from_iter(blocks.by_ref().take(wave_length)));
        // Reading and handing over are sequential, so they run beside the parsing of the wave between them.
        let is_small = blocks.is_finished();
        while !is_small && !wave.is_empty() {
            let (earlier, current) = (std::mem::take(&mut parsed), std::mem::take(&mut wave));
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| parsed = parse(current));
                wave.extend(blocks.by_ref().take(wave_length));
                hand_over(earlier)
            })?;
        }
        hand_over(parsed)?;
        hand_over(parse(wave))?;
        Ok(sequence.finish()?)
    }
}

#[cfg(not(feature = "excel"))]
fn to_csv(_: &[u8]) -> Result<Vec<u8>, Cause> {
    Err(crate::foreign::not_built("a workbook", "excel"))
}
