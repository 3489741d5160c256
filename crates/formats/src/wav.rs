//! WAV recordings. Parsed here because `hound` refuses 64-bit floats, which SciPy writes by default.

use std::path::Path;

use ndarray::Array2;

use crate::error::{Cause, InFile, Result, malformed};
use crate::input::{Format, Input};
use crate::memory::zeros;
use crate::scalar::{Kind, Scalar};
use crate::simd::first_not_finite;

/// A sound and its sampling rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// One row an instant and one column a channel. Integers are scaled to lie from −1 up to 1.
    pub samples: Array2<f64>,
    /// Rows a second.
    pub rate: u32,
}

/// Reads an uncompressed WAV file of 8- to 32-bit integers or 32- or 64-bit floats.
pub fn read_wav(path: impl AsRef<Path>) -> Result<Recording> {
    let path = path.as_ref();
    let bytes = Input::open(path)?.expect(Format::Wav, "a WAV file")?.bytes()?;
    let recording = parse(&bytes).in_file(path)?;
    let samples = recording.samples.as_slice().expect("in row-major order");
    match first_not_finite(samples) {
        Some(at) => {
            Err(Cause::NotFinite(samples[at]).in_file(path).at_row_index(at / recording.samples.ncols()))
        }
        None => Ok(recording),
    }
}

fn parse(bytes: &[u8]) -> Result<Recording, Cause> {
    const EXTENSIBLE: usize = 0xfffe;
    let format = chunk(bytes, "fmt ")?;
    let field = |at: usize, size: usize| {
        format
            .get(at..at + size)
            .map(little_endian)
            .ok_or_else(|| malformed("the WAV format chunk is too short"))
    };
    let encoding = if field(0, 2)? == EXTENSIBLE { field(24, 2)? } else { field(0, 2)? };
    let (channels, rate, frame) = (field(2, 2)?, field(4, 4)? as u32, field(12, 2)?);
    if channels == 0 || rate == 0 || frame % channels != 0 {
        return Err(malformed(format!(
            "{channels} channels at {rate} Hz in frames of {frame} bytes make no sense"
        )));
    }
    // Samples narrower than their container are aligned to its top, so the container sets the scale.
    let size = frame / channels;
    let (kind, zero, full_scale) = match (encoding, size) {
        (1, 1) => (Kind::Unsigned, 128.0, 128_f64),
        (1, 2..=4) => (Kind::Signed, 0.0, f64::from(1_u32 << (8 * size - 1))),
        (3, 4 | 8) => (Kind::Float, 0.0, 1.0),
        _ => {
            return Err(Cause::Unsupported(format!(
                "WAV encoding {encoding} with {size}-byte samples is not supported; save it as PCM or floats"
            )));
        }
    };
    let scalar = Scalar::new(kind, size, false).expect("matched above");
    let data = chunk(bytes, "data")?;
    let shape = [data.len() / frame, channels];
    let mut samples = zeros(&shape)?;
    if samples.is_empty() {
        return Err(Cause::Empty("samples"));
    }
    scalar.decode_all(data, &mut samples);
    let step = full_scale.recip();
    samples.iter_mut().for_each(|sample| *sample = (*sample - zero) * step);
    Ok(Recording { samples: Array2::from_shape_vec(shape, samples).expect("counted above"), rate })
}

fn chunk<'a>(bytes: &'a [u8], name: &str) -> Result<&'a [u8], Cause> {
    let mut at = 12;
    while let Some(header) = bytes.get(at..at + 8) {
        let (start, length) = (at + 8, little_endian(&header[4..]));
        if header.starts_with(name.as_bytes()) {
            // A program writing to a pipe cannot know the length, and gives the greatest.
            let end = if length == u32::MAX as usize { bytes.len() } else { start + length };
            return bytes
                .get(start..end)
                .ok_or(Cause::Truncated { claimed: end as u64, held: bytes.len() as u64 });
        }
        at = start + length.next_multiple_of(2);
    }
    Err(malformed(format!("the file is truncated or damaged: it has no {name:?} chunk")))
}

fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}
