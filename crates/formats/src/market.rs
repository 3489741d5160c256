//! Matrix Market's format (Boisvert, Pozo and Remington, 1996), sparse or dense, read an entry at a time.

use std::io::BufRead;
use std::path::Path;

use crate::cell;
use crate::error::{Cause, InFile, Result, excerpt, malformed};

/// How such a file starts.
pub(crate) const BANNER: &[u8] = b"%%MatrixMarket";

/// What the first line declares.
pub(crate) struct Banner {
    pub is_sparse: bool,
    pub has_values: bool,
    /// Whether only the lower triangle is stored.
    pub is_symmetric: bool,
}

/// What a matrix is read into. It refuses the kinds, sizes and values that it cannot hold.
pub(crate) trait Entries {
    /// `banner` is `None` for a kind of matrix that is not read at all, and `kind` is the first line.
    fn accept(banner: Option<Banner>, kind: &str) -> Result<Banner, Cause>;

    /// `stored` counts the entries that are to follow.
    fn reserve(&mut self, shape: [u64; 2], stored: u64) -> Result<(), Cause>;

    /// The row and column count from 0. A missing value is NaN.
    fn add(&mut self, place: [u32; 2], value: f64) -> Result<(), Cause>;
}

/// Gives `entries` both triangles of a symmetric matrix, and returns the length of the text.
pub(crate) fn read<E: Entries>(text: impl BufRead, path: &Path, entries: &mut E) -> Result<u64> {
    let mut lines = Lines { text, line: Vec::new(), number: 0, length: 0 };
    lines.advance().in_file(path)?;
    let kind = String::from_utf8_lossy(lines.line.trim_ascii()).to_lowercase();
    let banner = E::accept(Banner::of(&kind), &excerpt(&kind)).map_err(lines.here(path))?;

    if !lines.skip_to_numbers().in_file(path)? {
        return Err(malformed("the file is truncated: it has no size").in_file(path));
    }
    let ([rows, columns], stored) = banner.size(&lines.line).map_err(lines.here(path))?;
    entries.reserve([rows, columns], stored).map_err(lines.here(path))?;

    // A dense matrix is stored column by column.
    let rows_of = |column: u32| if banner.is_symmetric { column } else { 0 }..rows as u32;
    let mut places = (0..columns as u32).flat_map(|column| rows_of(column).map(move |row| [row, column]));
    let mut add = |line: &[u8]| {
        let ([row, column], value) = if banner.is_sparse {
            let [row, column, value] = numbers(line, 2 + usize::from(banner.has_values))?;
            ([index(row, rows)?, index(column, columns)?], value)
        } else {
            (places.next().unwrap_or_default(), numbers(line, 1)?[0])
        };
        entries.add([row, column], value)?;
        if banner.is_symmetric && row != column { entries.add([column, row], value) } else { Ok(()) }
    };
    let mut found = 0;
    while lines.skip_to_numbers().in_file(path)? {
        add(&lines.line).map_err(lines.here(path))?;
        found += 1;
    }
    if found != stored {
        let message = format!("the file is truncated or miscounted: it has {found} of {stored} entries");
        return Err(malformed(message).in_file(path));
    }
    Ok(lines.length)
}

impl Banner {
    fn of(line: &str) -> Option<Self> {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [
                _,
                "matrix",
                storage @ ("coordinate" | "array"),
                field @ ("real" | "integer" | "unsigned-integer" | "pattern"),
                symmetry @ ("general" | "symmetric"),
            ] => Some(Self {
                is_sparse: storage == "coordinate",
                has_values: field != "pattern",
                is_symmetric: symmetry == "symmetric",
            }),
            _ => None,
        }
    }

    /// The shape, and the entries that are to follow.
    fn size(&self, line: &[u8]) -> Result<([u64; 2], u64), Cause> {
        let counts = numbers(line, if self.is_sparse { 3 } else { 2 })?;
        if counts.iter().any(|count| count.is_nan()) {
            return Err(malformed("the matrix's size must be given as numbers"));
        }
        let [rows, columns, entries] = counts.map(|count| count as u64);
        let dense = rows.saturating_mul(columns);
        let dense = if self.is_symmetric { dense.midpoint(rows) } else { dense };
        Ok(([rows, columns], if self.is_sparse { entries } else { dense }))
    }
}

/// A line's `expected` numbers, and then ones.
fn numbers(line: &[u8], expected: usize) -> Result<[f64; 3], Cause> {
    let mut numbers = [1.0; 3];
    let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    for number in &mut numbers[..expected] {
        let missing = || malformed(format!("the line is truncated: it needs {expected} numbers"));
        *number = cell::number_or_nan(words.next().ok_or_else(missing)?, false)?;
    }
    match words.count() {
        0 => Ok(numbers),
        extra => Err(Cause::Ragged { expected, found: expected + extra }),
    }
}

fn index(number: f64, count: u64) -> Result<u32, Cause> {
    match number as u32 {
        index if f64::from(index) == number && (1..=count).contains(&index.into()) => Ok(index - 1),
        _ => Err(malformed(format!("the index {number} is outside 1 to {count}"))),
    }
}

struct Lines<R> {
    text: R,
    line: Vec<u8>,
    number: u64,
    /// The bytes read so far.
    length: u64,
}

impl<R: BufRead> Lines<R> {
    /// Whether there was another line.
    fn advance(&mut self) -> std::io::Result<bool> {
        self.line.clear();
        self.length += self.text.read_until(b'\n', &mut self.line)? as u64;
        self.number += 1;
        Ok(!self.line.is_empty())
    }

    /// Advances past comments and blank lines.
    fn skip_to_numbers(&mut self) -> std::io::Result<bool> {
        while self.advance()? {
            if !matches!(self.line.trim_ascii_start(), [] | [b'%', ..]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn here(&self, path: &Path) -> impl Fn(Cause) -> crate::Error {
        |cause| cause.in_file(path).at_line(self.number)
    }
}
