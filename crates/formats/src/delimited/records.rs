//! Splitting text into rows of fields, with true line numbers.

use std::io::{Chain, Cursor, Read};
use std::ops::Range;
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator};

use crate::error::{Error, malformed};

/// What ends a field and a row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Syntax {
    /// A space stands for any run of spaces.
    pub delimiter: u8,
    /// One byte: under its own rule for CRLF the `csv` crate miscounts lines. A CR before LF is trimmed as space.
    pub terminator: u8,
}

#[derive(Default, Clone)]
pub(crate) struct Record {
    pub line: u64,
    /// Where it lies in the text, with any empty lines before it.
    pub span: Range<usize>,
    pub fields: ByteRecord,
}

pub(crate) struct Records<'a> {
    reader: csv::Reader<Chain<&'a [u8], Cursor<[u8; 3]>>>,
    syntax: Syntax,
    text: &'a [u8],
    lines_before: u64,
    line: u64,
    spaced: ByteRecord,
    /// Whether `""` is a row. In a table of one column, that is how pandas writes a missing value.
    pub keeps_empty_quotes: bool,
    /// Where the last row starts, if the text ends inside a quoted field of it. That row is not given out.
    pub unclosed: Option<usize>,
}

impl Syntax {
    /// A blank line put after the text. It shows up inside a field only if a quote was never closed.
    fn end_mark(self) -> [u8; 3] {
        [self.terminator, b'\x0c', self.terminator]
    }
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], lines_before: u64, syntax: Syntax) -> Self {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(syntax.delimiter)
            .terminator(Terminator::Any(syntax.terminator))
            .from_reader(text.chain(Cursor::new(syntax.end_mark())));
        let spaced = ByteRecord::new();
        Self {
            reader,
            syntax,
            text,
            keeps_empty_quotes: false,
            lines_before,
            line: lines_before,
            spaced,
            unclosed: None,
        }
    }

    /// Reads the next row that is not blank; false at the end.
    pub fn read(&mut self, record: &mut Record) -> bool {
        loop {
            let start = self.reader.position().byte() as usize;
            if !self.reader.read_byte_record(&mut record.fields).expect("flexible rows in memory cannot fail")
            {
                return false;
            }
            if record.fields.as_slice().ends_with(&self.syntax.end_mark()) {
                self.unclosed =
                    Some(start + self.text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count());
                return false;
            }
            let end = self.reader.position();
            self.line = (self.line + 1).max(self.lines_before + end.line() - 1);
            (record.line, record.span) = (self.line, start..self.text.len().min(end.byte() as usize));
            if self.syntax.delimiter == b' ' && record.fields.iter().any(is_blank) {
                std::mem::swap(&mut record.fields, &mut self.spaced);
                record.fields.clear();
                record.fields.extend(self.spaced.iter().filter(|field| !is_blank(field)));
            }
            let is_quoted =
                || self.text.get(record.span.clone()).is_some_and(|text| text.trim_ascii() == b"\"\"");
            if !is_blank(record.fields.as_slice()) || (self.keeps_empty_quotes && is_quoted()) {
                return true;
            }
        }
    }
}

pub(crate) fn never_closed(path: &Path, line: u64) -> Error {
    malformed("a quotation mark is never closed").in_file(path).at_line(line)
}

pub(super) fn is_blank(field: &[u8]) -> bool {
    field.iter().all(u8::is_ascii_whitespace)
}
