//! The rows of summaries that programs put under a table, which would pass for more points.

use std::path::Path;

use memchr::{memchr_iter, memrchr};

use super::blocks::Block;
use super::records::Syntax;
use crate::error::{Cause, Result};
use crate::rows::Choice;

const SUMMARIES: [&[u8]; 6] = [b"total", b"totals", b"grand total", b"sum", b"mean", b"average"];

/// Cuts FlowJo's closing `Mean` and `SD` rows off the last block, and refuses to read another summary as numbers.
pub(super) fn settle(block: &mut Block, syntax: Syntax, choice: Choice<'_>, path: &Path) -> Result<()> {
    let (start, name) = last_row(&block.text, syntax);
    let above = &block.text[..start];
    let (earlier_start, earlier_name) = last_row(above, syntax);
    if name == b"sd" && earlier_name == b"mean" {
        block.text.truncate(earlier_start);
        return Ok(());
    }
    // A name that is repeated is a sample's or a category's.
    let mut names_above = above.split(|&byte| byte == syntax.terminator).map(|line| last_row(line, syntax).1);
    if SUMMARIES.contains(&&name[..]) && !choice.numeric.is_empty() && names_above.all(|other| other != name)
    {
        let line = block.lines_before + 1 + memchr_iter(syntax.terminator, above).count() as u64;
        let message =
            "the last row looks like a row of totals or means; delete it, or rename it if it is data";
        return Err(Cause::Ambiguous(message.into()).in_file(path).at_line(line));
    }
    Ok(())
}

/// Where the last line that holds anything starts, and its first field in lower case.
fn last_row(text: &[u8], syntax: Syntax) -> (usize, Vec<u8>) {
    let is_filler = |byte: &u8| byte.is_ascii_whitespace() || *byte == syntax.delimiter;
    let end = text.iter().rposition(|byte| !is_filler(byte)).map_or(0, |last| last + 1);
    let start = memrchr(syntax.terminator, &text[..end]).map_or(0, |at| at + 1);
    let field = text[start..end].split(|&byte| byte == syntax.delimiter).next().unwrap_or_default();
    (start, field.trim_ascii().iter().filter(|&&byte| byte != b'"').map(u8::to_ascii_lowercase).collect())
}
