//! The formats that are read, and how each is recognised.

use std::path::Path;

use crate::error::Cause;
use crate::{foreign, market};

/// What a file holds, judged by its first bytes after any gzip is undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Flow Cytometry Standard.
    Fcs,
    /// A NumPy array.
    Npy,
    /// An IDX array, as MNIST uses.
    Idx,
    /// HDF5, which is read as AnnData or as the `.h5` of 10x Genomics.
    H5ad,
    /// A 10x Genomics folder, or the `matrix.mtx` in one.
    Tenx,
    /// A mesh or point cloud: PLY or OFF by content; OBJ, STL or XYZ by extension.
    Shape,
    /// A PNG or JPEG image.
    Image,
    /// A WAV recording.
    Wav,
    /// A FLAC recording.
    Flac,
    /// An Excel workbook, `.xlsx`.
    Workbook,
    /// Anything else, which is read as delimited text.
    Text,
}

impl Format {
    /// Whether [`AnnData`](crate::AnnData) opens it.
    pub fn is_anndata(self) -> bool {
        matches!(self, Self::H5ad | Self::Tenx)
    }

    /// Whether [`read_recording`](crate::read_recording) reads it.
    pub fn is_recording(self) -> bool {
        matches!(self, Self::Wav | Self::Flac)
    }

    pub(crate) fn recognise(start: &[u8], path: &Path) -> Result<Self, Cause> {
        let first_word = start.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        let extension = extension(path);
        let is_wave = start.get(8..12) == Some(b"WAVE");
        Ok(match start {
            // A binary STL file starts with 80 bytes of anything.
            _ if extension == "stl" => Self::Shape,
            [b'F', b'C', b'S', b'1'..=b'9', b'.', b'0'..=b'9', b' ', b' ', ..] => Self::Fcs,
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy,
            [0x89, b'H', b'D', b'F', ..] => Self::H5ad,
            [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => Self::Image,
            _ if is_wave && matches!(&start[..4], b"RIFF" | b"RF64" | b"BW64") => Self::Wav,
            [b'f', b'L', b'a', b'C', 0 | 0x80, ..] => Self::Flac,
            _ if first_word == market::BANNER && tenx_prefix(path).is_some() => Self::Tenx,
            _ if let Some(refusal) = foreign::refusal(start, &extension) => return Err(refusal),
            [0, 0, 0x08..=0x0e, 1..=4, ..] => Self::Idx,
            [b'P', b'K', 3, 4, ..] => Self::Workbook,
            _ if matches!(first_word, b"ply" | b"OFF") => Self::Shape,
            _ if matches!(extension.as_str(), "ply" | "off" | "obj" | "xyz") => Self::Shape,
            _ => Self::Text,
        })
    }
}

/// The extension in lower case, looking past `.gz`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// What stands before `matrix.mtx` in a file's name. GEO puts a sample's accession there.
pub(crate) fn tenx_prefix(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.trim_end_matches(".gz").strip_suffix("matrix.mtx")
}
