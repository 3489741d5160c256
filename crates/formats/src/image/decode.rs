//! The bytes of a PNG or JPEG image to planes of numbers.

use std::fmt::Display;
use std::io::Cursor;

use exif::{In, Tag};
use ndarray::Array3;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Cause, malformed};
use crate::memory::zeros;
use crate::scalar::{Kind, Scalar};

const MAX_PIXELS: usize = 1 << 26;

/// Channel × row × column as stored, and EXIF's number for their orientation.
pub(super) fn decode(bytes: &[u8]) -> Result<(Array3<f64>, Option<u32>), Cause> {
    let pixels = if bytes[1..].starts_with(b"PNG") { png(bytes)? } else { jpeg(bytes)? };
    Ok((pixels.planes()?, pixels.orientation))
}

/// Interleaved big-endian samples: grey or colour, then alpha if their number is even.
struct Pixels {
    bytes: Vec<u8>,
    size: (usize, usize),
    samples: usize,
    orientation: Option<u32>,
}

impl Pixels {
    fn planes(&self) -> Result<Array3<f64>, Cause> {
        let (width, height) = self.size;
        let depth = self.bytes.len() / (width * height * self.samples);
        let scalar = Scalar::new(Kind::Unsigned, depth, true).expect("8 or 16 bits");
        let white = f64::from((1_u32 << (8 * depth)) - 1);
        let channels = if self.samples < 3 { 1 } else { 3 };
        let shape = [channels, height, width];
        let mut planes = zeros(&shape)?;
        let mut line = vec![0.0; width * self.samples];
        for (row, bytes) in self.bytes.chunks_exact(line.len() * depth).enumerate() {
            scalar.decode_all(bytes, &mut line);
            line.iter_mut().for_each(|sample| *sample /= white);
            for channel in 0..channels {
                let values = &mut planes[(channel * height + row) * width..][..width];
                for (value, pixel) in values.iter_mut().zip(line.chunks_exact(self.samples)) {
                    let alpha = pixel.get(channels).unwrap_or(&1.0);
                    *value = alpha * pixel[channel] + (1.0 - alpha);
                }
            }
        }
        Ok(Array3::from_shape_vec(shape, planes).expect("counted above"))
    }
}

fn png(bytes: &[u8]) -> Result<Pixels, Cause> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size = within_limit(reader.info().width as usize, reader.info().height as usize)?;
    let mut bytes = vec![0; reader.output_buffer_size().expect("within the limit")];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let orientation = reader.info().exif_metadata.as_deref().and_then(orientation);
    Ok(Pixels { bytes, size, samples: frame.color_type.samples(), orientation })
}

fn jpeg(bytes: &[u8]) -> Result<Pixels, Cause> {
    // Cameras leave padding between headers, which strict mode would refuse.
    let options =
        DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().expect("the headers are decoded");
    let size = within_limit(width, height)?;
    let colours =
        decoder.input_colorspace().filter(|&input| input == ColorSpace::Luma).unwrap_or(ColorSpace::RGB);
    let orientation = decoder.exif().and_then(|exif| orientation(exif));
    // Strict from here, or the missing part of a truncated image would be filled with grey.
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
    Ok(Pixels {
        bytes: decoder.decode().map_err(damaged)?,
        size,
        samples: colours.num_components(),
        orientation,
    })
}

/// Like a viewer, this takes what it can from EXIF data that is partly damaged.
fn orientation(exif: &[u8]) -> Option<u32> {
    let fields = exif::Reader::new().continue_on_error(true).read_raw(exif.to_vec());
    let fields = fields.or_else(|error| error.distill_partial_result(drop)).ok()?;
    fields.get_field(Tag::Orientation, In::PRIMARY)?.value.get_uint(0)
}

fn within_limit(width: usize, height: usize) -> Result<(usize, usize), Cause> {
    match width.saturating_mul(height) {
        0 => Err(Cause::Empty("pixels")),
        1..=MAX_PIXELS => Ok((width, height)),
        _ => Err(Cause::TooLarge { limit: MAX_PIXELS as u64, unit: "pixels" }),
    }
}

fn damaged(error: impl Display) -> Cause {
    malformed(format!("the image is truncated or damaged: {}", error.to_string().trim()))
}
