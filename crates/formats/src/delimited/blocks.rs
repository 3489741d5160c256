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
}

impl Block {
    /// Keeps the text before `at`, and gives the rest.
    pub fn split_off(&mut self, at: usize, terminator: u8) -> Self {
        let text = self.text.split_off(at);
        Self { text, lines_before: self.lines_before + memchr_iter(terminator, &self.text).count() as u64 }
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
}

impl Blocks {
    /// The text of `start` from `at` on, then that of `stream`.
    pub fn new(start: Vec<u8>, at: usize, stream: Option<Stream>, terminator: u8) -> Self {
        let lines_before = memchr_iter(terminator, &start[..at]).count() as u64;
        Self { stream, rest: start, at, lines_before, terminator }
    }

    pub fn is_finished(&self) -> bool {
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
            if self.is_finished() {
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
        Ok(Block { text, lines_before })
    }
}

impl Iterator for Blocks {
    type Item = Result<Block, Cause>;

    fn next(&mut self) -> Option<Self::Item> {
        let stop = |blocks: &mut Self| (blocks.stream, blocks.at) = (None, blocks.rest.len());
        (!self.is_finished()).then(|| self.cut().inspect_err(|_| stop(self)))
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
