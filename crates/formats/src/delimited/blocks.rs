//! Cutting text into blocks of whole lines, which threads can parse apart.

use std::io::Read;

use memchr::{memchr_iter, memrchr};

use crate::error::Cause;
use crate::input::Stream;

const BLOCK_BYTES: usize = 1 << 17;
const MAX_LINE_BYTES: usize = 128 << 20;

pub(super) struct Block {
    pub text: Vec<u8>,
    pub lines_before: u64,
    pub is_last: bool,
}

impl Block {
    /// Keeps the text before `at`, and gives the rest.
    pub fn split_off(&mut self, at: usize, terminator: u8) -> Self {
        let text = self.text.split_off(at);
        let lines_before = self.lines_before + memchr_iter(terminator, &self.text).count() as u64;
        Self { text, lines_before, is_last: self.is_last }
    }
}

pub(super) struct Blocks {
    /// `None` once it has ended or failed.
    stream: Option<Stream>,
    /// What has been read and not yet handed out.
    rest: Vec<u8>,
    /// Where in `rest` the next block starts.
    at: usize,
    lines_before: u64,
    terminator: u8,
    /// A block that was cut in order to see whether it is the last.
    ahead: Option<Result<Block, Cause>>,
}

impl Blocks {
    /// The text of `start` from `at` on, then that of `stream`.
    pub fn new(start: Vec<u8>, at: usize, stream: Option<Stream>, terminator: u8) -> Self {
        let lines_before = memchr_iter(terminator, &start[..at]).count() as u64;
        Self { stream, rest: start, at, lines_before, terminator, ahead: None }
    }

    pub fn is_finished(&self) -> bool {
        self.is_all_cut() && self.ahead.is_none()
    }

    fn is_all_cut(&self) -> bool {
        self.stream.is_none() && self.at == self.rest.len()
    }

    fn cut(&mut self) -> Result<Block, Cause> {
        let mut text = Vec::with_capacity(2 * BLOCK_BYTES);
        let end = loop {
            let searched = text.len();
            let kept = &self.rest[self.at..self.rest.len().min(self.at + BLOCK_BYTES)];
            text.extend_from_slice(kept);
            self.at += kept.len();
            if self.at == self.rest.len() {
                read_more(&mut self.stream, &mut text, BLOCK_BYTES - kept.len())?;
            }
            if self.is_all_cut() {
                break text.len();
            }
            if let Some(last) = memrchr(self.terminator, &text[searched..]) {
                break searched + last + 1;
            }
            check_line(text.len())?;
        };
        if self.at == self.rest.len() {
            (self.rest, self.at) = (text[end..].to_vec(), 0);
        } else {
            self.at -= text.len() - end;
        }
        text.truncate(end);
        let lines_before = self.lines_before;
        self.lines_before += memchr_iter(self.terminator, &text).count() as u64;
        Ok(Block { text, lines_before, is_last: self.is_all_cut() })
    }

    /// The next block, unless the text has ended or failed.
    fn try_cut(&mut self) -> Option<Result<Block, Cause>> {
        let stop = |blocks: &mut Self| (blocks.stream, blocks.at) = (None, blocks.rest.len());
        (!self.is_all_cut()).then(|| self.cut().inspect_err(|_| stop(self)))
    }
}

impl Iterator for Blocks {
    type Item = Result<Block, Cause>;

    /// The last two blocks are given as one, so that no cut falls inside a footer.
    fn next(&mut self) -> Option<Self::Item> {
        let mut current = self.ahead.take().or_else(|| self.try_cut())?;
        match (&mut current, self.try_cut()) {
            (Ok(block), Some(Ok(last))) if last.is_last => {
                block.text.extend(last.text);
                block.is_last = true;
            }
            (_, ahead) => self.ahead = ahead,
        }
        Some(current)
    }
}

/// Appends `count` bytes or, if the stream ends first, what there is, and then drops the stream.
pub(super) fn read_more(stream: &mut Option<Stream>, text: &mut Vec<u8>, count: usize) -> Result<(), Cause> {
    if let Some(open) = stream {
        text.reserve(count);
        if open.take(count as u64).read_to_end(text)? < count {
            *stream = None;
        }
    }
    Ok(())
}

/// Refuses a line that has not ended after this many bytes.
pub(super) fn check_line(length: usize) -> Result<(), Cause> {
    if length >= MAX_LINE_BYTES {
        return Err(Cause::TooLarge { limit: MAX_LINE_BYTES as u64, unit: "bytes in a line" });
    }
    Ok(())
}
