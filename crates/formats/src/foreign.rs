//! Formats that are not read, so that a refusal can name what the file is.

use crate::error::Cause;
use crate::market;

pub(crate) const AS_H5AD: &str = "convert it to .h5ad";
const AS_TABLE: &str = "export it as a table that can be read, such as NPY or .h5ad";
const AS_SOUND: &str = "convert it to WAV or FLAC";
const AS_IMAGE: &str = "convert it to PNG";
const AS_MESH: &str = "convert it to PLY";
const AS_WORKBOOK: &str = "save it as .xlsx, without a password";
const UNPACK: &str = "unpack it first";

enum Sign {
    /// These bytes stand at this offset.
    At(usize, &'static [u8]),
    Extension(&'static str),
}

use Sign::{At, Extension};

/// The signs of a format, any of which will do; its name; and what to do about it.
/// No sign may be the start of an ordinary table: `ID3` alone is also a gene.
const FORMATS: &[(&[Sign], &str, &str)] = &[
    (&[At(0, b"X\n\0\0\0"), Extension("rds")], "an R object (RDS)", AS_H5AD),
    (&[At(0, b"RDX2\n"), At(0, b"RDX3\n"), Extension("rdata")], "an R workspace (RData)", AS_H5AD),
    (&[At(0, market::BANNER)], "a Matrix Market file outside a 10x folder", AS_H5AD),
    (&[At(0, b"PAR1\x15"), Extension("parquet")], "a Parquet file", AS_TABLE),
    (&[At(0, b"ARROW1\0")], "an Arrow (Feather) file", AS_TABLE),
    (&[At(0, b"MATLAB 5.0 MAT"), At(0, b"MATLAB 7.3 MAT")], "a MATLAB file", AS_TABLE),
    (&[At(0, b"SQLite format 3\0")], "an SQLite database", AS_TABLE),
    (&[At(0, b"\x80\x04\x95"), At(0, b"\x80\x05\x95"), Extension("pkl")], "a Python pickle", AS_TABLE),
    (&[At(0, b"<?xml")], "an XML document, such as a FlowJo workspace", "give the files that hold the data"),
    (&[At(0, b"%PDF-")], "a PDF document", "give the files that hold the data"),
    (&[At(0, b"\xd0\xcf\x11\xe0")], "an old (.xls) or encrypted Excel workbook", AS_WORKBOOK),
    (&[Extension("xlsb")], "a binary Excel workbook (.xlsb)", AS_WORKBOOK),
    (&[Extension("ods")], "an OpenDocument spreadsheet (.ods)", AS_WORKBOOK),
    (&[Extension("numbers")], "a Numbers spreadsheet", AS_WORKBOOK),
    (&[Extension("npz")], "a NumPy archive (.npz)", "save the array alone, as NPY"),
    (&[Extension("zip")], "a ZIP archive", UNPACK),
    (&[At(257, b"ustar\0"), At(257, b"ustar  \0")], "a tar archive", UNPACK),
    (&[At(0, b"7z\xbc\xaf")], "a 7-Zip archive", UNPACK),
    (&[At(0, b"\xfd7zXZ\0")], "compressed with xz", UNPACK),
    (&[At(4, b"1AY&SY")], "compressed with bzip2", UNPACK),
    (&[At(0, b"\x28\xb5\x2f\xfd")], "compressed with Zstandard", UNPACK),
    (&[At(0, b"ID3\x03"), At(0, b"ID3\x04"), At(0, b"\xff\xfb"), Extension("mp3")], "MP3 audio", AS_SOUND),
    (&[At(0, b"OggS\0")], "Ogg audio", AS_SOUND),
    (&[At(8, b"AIFFCOMM"), Extension("aif"), Extension("aiff")], "AIFF audio", AS_SOUND),
    (&[At(0, b"RIFX\0")], "big-endian WAV (RIFX)", "convert it to ordinary WAV or FLAC"),
    (&[At(4, b"ftyphei"), At(4, b"ftypmif1"), At(4, b"ftypavif")], "a HEIF or AVIF image", AS_IMAGE),
    (&[At(4, b"ftyp")], "MP4 audio or video", AS_SOUND),
    (&[At(0, b"II*\0"), At(0, b"MM\0*"), At(0, b"II+\0"), At(0, b"MM\0+")], "a TIFF image", AS_IMAGE),
    (&[At(0, b"GIF87a"), At(0, b"GIF89a")], "a GIF image", AS_IMAGE),
    (&[At(8, b"WEBPVP8")], "a WebP image", AS_IMAGE),
    (&[Extension("bmp")], "a BMP image", AS_IMAGE),
    (&[At(128, b"DICM\x02\0")], "a DICOM image", AS_IMAGE),
    (&[At(0, b"glTF\x02"), Extension("gltf")], "a glTF scene", AS_MESH),
    (&[At(0, b"Kaydara FBX")], "an FBX scene", AS_MESH),
    (&[Extension("3mf")], "a 3MF model", AS_MESH),
    (&[At(0, b"# vtk DataFile"), At(0, b"<VTKFile")], "a VTK file", AS_MESH),
    (&[At(0, b"# .PCD"), Extension("pcd")], "a PCD point cloud", AS_MESH),
    (&[Extension("las"), Extension("laz")], "a LAS point cloud", AS_MESH),
];

/// The refusal for a file with this start and extension, if its format is known and not read.
pub(crate) fn refusal(start: &[u8], extension: &str) -> Option<Cause> {
    let shows = |sign: &Sign| match *sign {
        At(offset, bytes) => start.get(offset..).is_some_and(|rest| rest.starts_with(bytes)),
        Extension(name) => name == extension,
    };
    let (_, name, advice) = FORMATS.iter().find(|(signs, ..)| signs.iter().any(shows))?;
    Some(not_read(name, advice))
}

pub(crate) fn not_read(name: &str, advice: &str) -> Cause {
    Cause::Unsupported(format!("this is {name}, which cannot be read; {advice}"))
}

/// The refusal for a format whose reader was left out when the program was built.
#[cfg(not(all(feature = "audio", feature = "excel", feature = "hdf5", feature = "images")))]
pub(crate) fn not_built(name: &str, feature: &str) -> Cause {
    not_read(name, &format!("build the program with the Cargo feature {feature:?}"))
}
