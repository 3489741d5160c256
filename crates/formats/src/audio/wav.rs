//! WAV recordings, whose container `waveadapter` reads.

use std::io::Cursor;

use waveadapter::{SampleFormat, WavError, WavParams, WavReader};

use super::recording::Recording;
use crate::error::{Cause, malformed};
use crate::foreign::not_read;
use crate::limits::count_values;
use crate::memory::zeros;
use crate::scalar::{Kind, Scalar};

pub(super) fn decode(bytes: &[u8]) -> Result<Recording, Cause> {
    const PCM: u16 = 1;
    const FLOAT: u16 = 3;
    let mut reader = WavReader::new(Cursor::new(bytes)).map_err(damaged)?;
    let params = reader.params();
    let channels = params.channels();
    let rate = params.fmt.sample_rate;
    let frame = usize::from(params.fmt.block_align);
    if rate == 0 || frame == 0 || !frame.is_multiple_of(channels) {
        let message = format!("{channels} channels at {rate} Hz in frames of {frame} bytes make no sense");
        return Err(malformed(message));
    }
    let data = data(bytes, params)?;
    let count = count_values(&[data.len() / frame, channels])?;
    let encoding =
        params.fmt.sub_format().map_or(params.fmt.format_code, |id| u16::from_le_bytes([id[0], id[1]]));
    // Samples narrower than their container are aligned to its top, so the container sets the scale.
    let samples = match (encoding, frame / channels) {
        (PCM, 1) => unpack(data, count, Kind::Unsigned, 1)?,
        (PCM, size @ 2..=4) => unpack(data, count, Kind::Signed, size)?,
        (FLOAT, size @ (4 | 8)) => unpack(data, count, Kind::Float, size)?,
        _ if matches!(params.sample_format(), Some(SampleFormat::ALAW | SampleFormat::MULAW)) => {
            reader.read_all_to_float().map_err(damaged)?.take_data()
        }
        (_, size) => {
            let name = format!("compressed or unusual WAV (encoding {encoding}, with {size}-byte samples)");
            return Err(not_read(&name, "convert it to PCM or FLAC"));
        }
    };
    Recording::interleaved(samples, channels, rate)
}

/// The bytes of sound. A program that writes to a pipe cannot know their number, and declares none, or about the
/// most that 31 or 32 bits hold.
fn data<'a>(bytes: &'a [u8], params: &WavParams) -> Result<&'a [u8], Cause> {
    let rest = bytes.get(params.data_offset as usize..).unwrap_or_default();
    match params.data_length {
        0 if params.chunks_after.is_empty() => Ok(rest),
        length if length <= rest.len() as u64 => Ok(&rest[..length as usize]),
        0x7fff_0000..=0x8000_0000 | 0xffff_0000..=0xffff_ffff | u64::MAX => Ok(rest),
        length => Err(Cause::Truncated {
            claimed: params.data_offset.saturating_add(length),
            held: bytes.len() as u64,
        }),
    }
}

/// Converts with vector code, where the library would go sample by sample.
fn unpack(data: &[u8], count: usize, kind: Kind, size: usize) -> Result<Vec<f64>, Cause> {
    let mut samples = zeros(&[count])?;
    Scalar::new(kind, size, false).expect("a size of this kind").decode_all(data, &mut samples);
    if kind != Kind::Float {
        let step = f64::from(1_u32 << (8 * size - 1)).recip();
        let centre = if kind == Kind::Unsigned { 1.0 } else { 0.0 };
        samples.iter_mut().for_each(|sample| *sample = *sample * step - centre);
    }
    Ok(samples)
}

fn damaged(error: WavError) -> Cause {
    malformed(format!("the WAV file is truncated or damaged: {error}"))
}
