//! Text meshes as numbered lines of words.

use std::path::Path;

use memchr::{memchr2, memchr3};

use crate::cell;
use crate::error::{Cause, Result, malformed};

/// The lines that hold more than a `#` comment, numbered from `first`.
pub(super) fn lines(mut text: &[u8], first: u64) -> impl Iterator<Item = (u64, Words<'_>)> {
    let next = move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(memchr3(b'\n', b'\r', b'#', text).unwrap_or(text.len()));
        let end = &rest[memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..];
        text = end.strip_prefix(b"\r\n").or(end.get(1..)).unwrap_or_default();
        Some(Words(line.trim_ascii()))
    };
    (first..).zip(std::iter::from_fn(next)).filter(|(_, words)| !words.0.is_empty())
}

/// What remains of a line.
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start();
        let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }
}

impl<'a> Words<'a> {
    pub fn word(&mut self) -> Result<&'a [u8], Cause> {
        self.next().ok_or_else(|| malformed("the line is truncated: it ends where a value should be"))
    }

    pub fn number(&mut self) -> Result<f64, Cause> {
        cell::number(self.word()?, false)
    }

    pub fn point(&mut self) -> Result<[f64; 3], Cause> {
        Ok([self.number()?, self.number()?, self.number()?])
    }
}

/// Lines beyond the header's counts would be dropped without a word.
pub(super) fn expect_end<'a>(mut rest: impl Iterator<Item = (u64, Words<'a>)>, path: &Path) -> Result<()> {
    match rest.next().filter(|(_, words)| Words(words.0).number().is_ok()) {
        Some((line, _)) => {
            Err(malformed("there are more lines than the header counts").in_file(path).at_line(line))
        }
        None => Ok(()),
    }
}

pub(super) fn ends_early(element: &str, found: usize, claimed: usize) -> Cause {
    malformed(format!("the file is truncated: it ends after {found} of its {claimed} {element} entries"))
}
