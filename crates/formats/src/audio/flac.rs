//! FLAC recordings, which Symphonia decodes.

use std::fmt::Display;
use std::io::Cursor;

use symphonia_bundle_flac::{FlacDecoder, FlacReader};
use symphonia_core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia_core::formats::FormatReader;
use symphonia_core::io::MediaSourceStream;

use super::recording::Recording;
use crate::error::{Cause, malformed};
use crate::limits::{check_expansion, count_values};
use crate::memory::reserve;

pub(super) fn decode(bytes: &[u8]) -> Result<Recording, Cause> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut reader = FlacReader::try_new(stream, Default::default()).map_err(damaged)?;
    let no_sound = || damaged("it describes no sound");
    let track = reader.tracks().first().ok_or_else(no_sound)?;
    let claimed = track.num_frames;
    let params = track.codec_params.as_ref().and_then(|params| params.audio()).ok_or_else(no_sound)?;
    let rate = params.sample_rate.ok_or_else(no_sound)?;
    let channels = params.channels.as_ref().ok_or_else(no_sound)?.count();
    let sample_bytes = params.bits_per_sample.ok_or_else(no_sound)?.div_ceil(8);
    let options = AudioDecoderOptions::default().verify(true);
    let mut decoder = FlacDecoder::try_new(params, &options).map_err(damaged)?;

    let mut samples = Vec::new();
    let mut block = Vec::<f64>::new();
    while let Some(packet) = reader.next_packet().map_err(damaged)? {
        decoder.decode(&packet).map_err(damaged)?.copy_to_vec_interleaved(&mut block);
        let count = count_values(&[samples.len() + block.len()])?;
        check_expansion(bytes.len() as u64, count as u64 * u64::from(sample_bytes))?;
        reserve(&mut samples, block.len())?;
        samples.extend_from_slice(&block);
    }
    // The library passes over a block that it cannot read.
    let found = (samples.len() / channels) as u64;
    if let Some(claimed) = claimed.filter(|&claimed| claimed != found) {
        return Err(damaged(format!("it holds {found} of its {claimed} samples per channel")));
    }
    if decoder.finalize().verify_ok == Some(false) {
        return Err(damaged("its checksum is wrong"));
    }
    Recording::interleaved(samples, channels, rate)
}

fn damaged(error: impl Display) -> Cause {
    malformed(format!("the FLAC file is truncated or damaged: {error}"))
}
