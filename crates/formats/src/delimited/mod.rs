//! CSV, TSV and their kin, as programs and spreadsheets save them.
//!
//! The first rows settle the [`Layout`]. The rest is cut into [`Blocks`], which threads parse apart, and which a
//! [`Sequence`] takes back in order.

mod blocks;
pub(crate) mod cell;
mod layout;
mod parse;
mod records;
mod sample;
mod sequence;

use std::path::PathBuf;

use rayon::prelude::*;

use self::blocks::{Block, Blocks};
use self::layout::Layout;
use self::parse::Parser;
use self::sequence::Sequence;
use crate::error::{Cause, Error, InFile, Result};
use crate::input::Input;
use crate::rows::Rows;

/// A text table, positioned at its first row of data.
pub(crate) struct Delimited {
    path: PathBuf,
    pub layout: Layout,
    /// Roughly how many rows there are, judged by the file's size; zero if that is not known.
    pub likely_rows: usize,
    blocks: Blocks,
}

impl Delimited {
    pub fn open(input: Input) -> Result<Self> {
        let (path, size) = (input.path.clone(), input.size);
        let mut stream = Some(input.text());
        let (start, whole_lines) = sample::read_start(&mut stream).in_file(&path)?;
        let layout = Layout::detect(&start[..whole_lines], &path)?;
        let likely_rows = size.unwrap_or(0) as usize / layout.row_bytes;
        let blocks = Blocks::new(start, layout.data_start, stream, layout.dialect.terminator);
        Ok(Self { path, layout, likely_rows, blocks })
    }

    /// Parses the chosen columns on every thread, and hands them over in order, a batch of rows at a time.
    pub fn for_each_batch<E: From<Error>>(
        self,
        numeric: &[usize],
        text: &[usize],
        mut visit: impl FnMut(Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { path, layout, mut blocks, .. } = self;
        let parser = Parser::new(&path, &layout, numeric, text);
        let mut sequence = Sequence::new(&parser);
        let parse = |wave: Vec<Result<Block, Cause>>| -> Vec<_> {
            wave.into_par_iter().map(|block| block.map(|block| (parser.parse(&block), block))).collect()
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
        Ok(sequence.finish(!numeric.is_empty())?)
    }
}
