//! Recordings: WAV and FLAC.

#[cfg(feature = "audio")]
mod flac;
mod recording;
#[cfg(feature = "audio")]
mod wav;

use std::path::Path;

pub use self::recording::Recording;
use crate::error::{Cause, InFile, Result, malformed};
use crate::format::Format;
use crate::input::Input;
use crate::simd::first_not_finite;

/// Reads a WAV or FLAC file.
pub fn read_recording(path: impl AsRef<Path>) -> Result<Recording> {
    let input = Input::open(path.as_ref())?;
    if !input.format.is_recording() {
        return Err(malformed("this is not a WAV or FLAC file").in_file(&input.path));
    }
    read(input)
}

/// Reads a WAV file, plain, RF64 or streamed, of 8- to 32-bit integers, 32- or 64-bit floats, µ-law or A-law.
pub fn read_wav(path: impl AsRef<Path>) -> Result<Recording> {
    read(Input::open(path.as_ref())?.expect(Format::Wav, "a WAV file")?)
}

fn read(input: Input) -> Result<Recording> {
    let path = input.path.clone();
    let recording = decode(input.format, &input.bytes()?).in_file(&path)?;
    let samples = recording.samples.as_slice().expect("in row-major order");
    match first_not_finite(samples) {
        Some(at) => {
            Err(Cause::NotFinite(samples[at]).in_file(&path).at_row_index(at / recording.samples.ncols()))
        }
        None => Ok(recording),
    }
}

#[cfg(feature = "audio")]
fn decode(format: Format, bytes: &[u8]) -> Result<Recording, Cause> {
    if format == Format::Flac { flac::decode(bytes) } else { wav::decode(bytes) }
}

#[cfg(not(feature = "audio"))]
fn decode(_: Format, _: &[u8]) -> Result<Recording, Cause> {
    Err(crate::foreign::not_built("a recording", "audio"))
}
