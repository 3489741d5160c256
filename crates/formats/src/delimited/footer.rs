//! The rows of summaries that programs put under a table, which would pass for more points.

use std::path::Path;

use memchr::{memchr_iter, memrchr};

use super::blocks::Block;
use super::records::Syntax;
use crate::error::{Cause, Result};
use crate::rows::Choice;

/// Cuts FlowJo's closing `Mean` and `SD` rows off the last block, and refuses to read a row of totals as numbers.
pub(super) fn settle(block: &mut Block, syntax: Syntax, choice: Choice<'_>, path: &Path) -> Result<()> {
    let (last_start, last) = last_row(&block.text, syntax);
    let (earlier_start, earlier) = last_row(&block.text[..last_start], syntax);
    match &last[..] {
        b"sd" if earlier == b"mean" => block.text.truncate(earlier_start),
        // A name that is repeated is a sample's.
        b"total" | b"totals" | b"grand total" | b"sum" if earlier != last && !choice.numeric.is_empty() => {
            let lines_above = memchr_iter(syntax.terminator, &block.text[..last_start]).count() as u64;
            let message = "the last row looks like a row of totals; delete it, or rename it if it is data";
            return Err(Cause::Ambiguous(message.into())
                .in_file(path)
                .at_line(block.lines_before + lines_above + 1));
        }
        _ => {}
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
