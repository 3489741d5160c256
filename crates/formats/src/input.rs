//! Opening a file: gzip, and recognition by content.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::{Cause, InFile, Result, malformed};
use crate::limits::check_expansion;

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
    /// HDF5, which is read as AnnData.
    H5ad,
    /// A mesh or point cloud: PLY or OFF by content, OBJ or XYZ by extension.
    Shape,
    /// A PNG or JPEG image.
    Image,
    /// A WAV recording.
    Wav,
    /// Anything else, which is read as delimited text.
    Text,
}

impl Format {
    /// Recognises a file. This consumes the start of a pipe.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Input::open(path.as_ref())?.format)
    }

    fn recognise(start: &[u8], path: &Path) -> Result<Self, Cause> {
        let first_word = start.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        Ok(match start {
            [b'F', b'C', b'S', b'1'..=b'9', b'.', b'0'..=b'9', b' ', b' ', ..] => Self::Fcs,
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy,
            [0, 0, 0x08..=0x0e, 1..=4, ..] => Self::Idx,
            [0x89, b'H', b'D', b'F', ..] => Self::H5ad,
            [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => Self::Image,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => Self::Wav,
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(Cause::Unsupported(
                    "this is a workbook or an archive (.xlsx, .xls, .npz, .zip); save its table as CSV or NPY".into(),
                ));
            }
            // Its triplets would pass for a table of three columns.
            _ if first_word == b"%%MatrixMarket" => {
                return Err(Cause::Unsupported("this is a Matrix Market file; save it as .h5ad".into()));
            }
            _ if matches!(first_word, b"ply" | b"OFF") => Self::Shape,
            _ if matches!(extension(path).as_str(), "ply" | "off" | "obj" | "xyz") => Self::Shape,
            _ => Self::Text,
        })
    }
}

/// A file's bytes, with any gzip undone.
pub fn read_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    Input::open(path.as_ref())?.bytes()
}

/// The extension in lower case, looking past `.gz`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

pub(crate) type Stream = Box<dyn Read + Send>;

/// An open file, decompressed and at its first byte.
pub(crate) struct Input {
    pub path: PathBuf,
    pub format: Format,
    /// Known only for a plain file on disk, which can also be opened again.
    pub size: Option<u64>,
    pub stream: Stream,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self, Cause> {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            let mut size = metadata.is_file().then_some(metadata.len());
            let (mut start, mut stream) = peek(Box::new(file))?;
            if start.starts_with(&[0x1f, 0x8b]) {
                let compressed = BufReader::with_capacity(1 << 16, stream.take(u64::MAX));
                (start, stream) =
                    peek(Box::new(Gunzip { decoder: MultiGzDecoder::new(compressed), produced: 0 }))?;
                size = None;
            }
            if start.is_empty() {
                return Err(Cause::Empty("data"));
            }
            Ok(Self { path: path.to_owned(), format: Format::recognise(&start, path)?, size, stream })
        };
        open().in_file(path)
    }

    /// Fails unless the file is of this format, which `name` describes.
    pub fn expect(self, format: Format, name: &str) -> Result<Self> {
        if self.format == format {
            Ok(self)
        } else {
            Err(malformed(format!("this is not {name}")).in_file(&self.path))
        }
    }

    /// The text in UTF-8, whatever byte-order mark it came with.
    pub fn text(self) -> Stream {
        Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.stream))
    }

    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve(self.size.unwrap_or(0) as usize).map_err(io::Error::from).in_file(&self.path)?;
        self.stream.read_to_end(&mut bytes).in_file(&self.path)?;
        Ok(bytes)
    }
}

fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::with_capacity(16);
    stream.by_ref().take(16).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// Decompresses, and stops as soon as the output outgrows the input beyond the limit.
struct Gunzip {
    decoder: MultiGzDecoder<BufReader<io::Take<Stream>>>,
    produced: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.produced += count as u64;
        let compressed = self.decoder.get_ref();
        let consumed = u64::MAX - compressed.get_ref().limit() - compressed.buffer().len() as u64;
        check_expansion(consumed, self.produced).map_err(io::Error::other)?;
        Ok(count)
    }
}
