//! PNG and JPEG images.

#[cfg(feature = "images")]
mod decode;

use std::path::Path;

use ndarray::{Array3, Axis};

#[cfg(feature = "images")]
use self::decode::decode;
use crate::error::{InFile, Result};
use crate::format::Format;
use crate::input::Input;

/// Reads a PNG or JPEG image as channel × row × column, with values from 0 to 1, turned as its EXIF data says.
///
/// Grey has one channel; colour has red, green and blue. Transparent pixels are laid over white.
pub fn read_image(path: impl AsRef<Path>) -> Result<Array3<f64>> {
    let (planes, orientation) = read(path.as_ref())?;
    Ok(upright(planes, orientation))
}

/// Reads an image as [`read_image`] does, but leaves its rows and columns as the file stores them.
pub fn read_image_as_stored(path: impl AsRef<Path>) -> Result<Array3<f64>> {
    Ok(read(path.as_ref())?.0)
}

/// The planes, and EXIF's number for their orientation.
fn read(path: &Path) -> Result<(Array3<f64>, Option<u32>)> {
    decode(&Input::open(path)?.expect(Format::Image, "a PNG or JPEG image")?.bytes()?).in_file(path)
}

#[cfg(not(feature = "images"))]
fn decode(_: &[u8]) -> Result<(Array3<f64>, Option<u32>), crate::error::Cause> {
    Err(crate::foreign::not_built("an image", "images"))
}

/// EXIF numbers the eight symmetries of a rectangle from 1, which is upright.
fn upright(mut planes: Array3<f64>, orientation: Option<u32>) -> Array3<f64> {
    let Some(orientation @ 2..=8) = orientation else { return planes };
    if orientation >= 5 {
        planes.swap_axes(1, 2);
    }
    if matches!(orientation, 3 | 4 | 7 | 8) {
        planes.invert_axis(Axis(1));
    }
    if matches!(orientation, 2 | 3 | 6 | 7) {
        planes.invert_axis(Axis(2));
    }
    planes.as_standard_layout().into_owned()
}
