//! Writing CSV and NPY.

use std::io::{self, Write};

use ndarray::{ArrayView, ArrayView2, Axis, Dimension};
use rayon::prelude::*;

use crate::cell::guard;

/// Writes CSV a row at a time: text fields first, then numbers.
///
/// Numbers take the shortest form that reads back exactly. Text that a spreadsheet would run as a formula,
/// such as `=1+1`, gets a leading apostrophe, which this crate's readers take off again.
pub struct CsvWriter<W> {
    writer: W,
    line: Vec<u8>,
}

impl<W: Write> CsvWriter<W> {
    /// Starts a table with this header. Each row is one write, so `writer` should be buffered.
    pub fn new(writer: W, header: &[impl AsRef<str>]) -> io::Result<Self> {
        let mut csv = Self { writer, line: Vec::new() };
        csv.text_row(header)?;
        Ok(csv)
    }

    /// Writes a row of text followed by numbers.
    pub fn row(
        &mut self,
        text: &[impl AsRef<str>],
        numbers: impl IntoIterator<Item = f64>,
    ) -> io::Result<()> {
        self.line.clear();
        push_row(&mut self.line, text, numbers);
        self.writer.write_all(&self.line)
    }

    /// Writes a row of text. Text that is a plain number stays a number.
    pub fn text_row(&mut self, text: &[impl AsRef<str>]) -> io::Result<()> {
        self.row(text, [])
    }
}

/// Writes a table of `f32` or `f64` under a header, as [`CsvWriter`] would but on every thread.
///
/// # Panics
/// If there is not one name a column.
pub fn write_csv<T: zmij::Float + Sync>(
    mut writer: impl Write,
    columns: &[impl AsRef<str>],
    values: ArrayView2<'_, T>,
) -> io::Result<()> {
    assert_eq!(columns.len(), values.ncols(), "one name a column");
    CsvWriter::new(&mut writer, columns)?;
    let tile_rows = (1_usize << 12).div_ceil(values.ncols().max(1));
    let format = |tile: &ArrayView2<'_, T>| {
        let mut text = Vec::with_capacity(20 * tile.len());
        tile.outer_iter().for_each(|row| push_row(&mut text, &[""; 0], row.iter().copied()));
        text
    };
    let tiles: Vec<_> = values.axis_chunks_iter(Axis(0), tile_rows).collect();
    let mut texts = Vec::new();
    for group in tiles.chunks(64) {
        // Writing is sequential, so it runs beside the formatting of the next group.
        let earlier: Vec<Vec<u8>> = std::mem::take(&mut texts);
        rayon::in_place_scope(|scope| {
            match group {
                [only] => texts.push(format(only)),
                _ => scope.spawn(|_| group.par_iter().map(format).collect_into_vec(&mut texts)),
            }
            earlier.iter().try_for_each(|text| writer.write_all(text))
        })?;
    }
    texts.iter().try_for_each(|text| writer.write_all(text))
}

fn push_row<T: zmij::Float>(
    line: &mut Vec<u8>,
    text: &[impl AsRef<str>],
    numbers: impl IntoIterator<Item = T>,
) {
    let start = line.len();
    for field in text {
        let field = guard(field.as_ref());
        // Semicolons and tabs too: a spreadsheet that splits at them must not find a formula behind one.
        if field.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\n' | b'\r')) {
            let field = if field.contains('"') { field.replace('"', "\"\"").into() } else { field };
            line.push(b'"');
            line.extend_from_slice(field.as_bytes());
            line.push(b'"');
        } else {
            line.extend_from_slice(field.as_bytes());
        }
        line.push(b',');
    }
    let mut buffer = zmij::Buffer::new();
    for number in numbers {
        let digits = buffer.format(number);
        line.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
        line.push(b',');
    }
    if line.len() > start {
        line.pop();
    }
    line.push(b'\n');
}

/// A number type that [`write_npy`] can store.
pub trait NpyElement: Copy {
    /// NumPy's name for the type.
    const DESCR: &'static str;
    /// Appends the value's little-endian bytes.
    fn push_to(self, bytes: &mut Vec<u8>);
}

macro_rules! npy_elements {
    ($($type:ty => $descr:literal),*) => {$(
        impl NpyElement for $type {
            const DESCR: &'static str = $descr;
            #[inline]
            fn push_to(self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
npy_elements!(f32 => "<f4", f64 => "<f8", i64 => "<i8", u8 => "|u1");

/// Writes an array of any shape as NPY, in row-major order.
pub fn write_npy<T: NpyElement, D: Dimension>(
    mut writer: impl Write,
    array: ArrayView<'_, T, D>,
) -> io::Result<()> {
    const PREAMBLE: usize = 10;
    let shape: String = array.shape().iter().map(|length| format!("{length}, ")).collect();
    let header = format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({shape}), }}", T::DESCR);
    let length = (PREAMBLE + header.len() + 1).next_multiple_of(64) - PREAMBLE;
    let mut bytes = b"\x93NUMPY\x01\x00".to_vec();
    bytes.extend((length as u16).to_le_bytes());
    writeln!(bytes, "{header:0$}", length - 1)?;
    writer.write_all(&bytes)?;
    for piece in array.as_standard_layout().as_slice().expect("just made so").chunks(1 << 15) {
        bytes.clear();
        piece.iter().for_each(|value| value.push_to(&mut bytes));
        writer.write_all(&bytes)?;
    }
    Ok(())
}
