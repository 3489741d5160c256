//! Opening a file, and undoing any gzip.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::{Cause, InFile, Result, malformed};
use crate::foreign::{AS_H5AD, not_read};
use crate::format::{Format, extension, tenx_prefix};
use crate::limits::check_expansion;

impl Format {
    /// Recognises a file, or a 10x folder. This consumes the start of a pipe.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Input::open(path.as_ref())?.format)
    }
}

/// A file's bytes, with any gzip undone.
pub fn read_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    Input::open(path.as_ref())?.bytes()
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
    /// Of a 10x folder, this opens the matrix.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_as(path, Format::recognise)
    }

    /// Opens a file whose format `recognise` tells from its first bytes and its name.
    pub fn open_as(path: &Path, recognise: fn(&[u8], &Path) -> Result<Format, Cause>) -> Result<Self> {
        let path = &if path.is_dir() { matrix_in(path).in_file(path)? } else { path.to_owned() };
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
            Ok(Self { path: path.to_owned(), format: recognise(&start, path)?, size, stream })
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

    /// All of [`text`](Self::text).
    pub fn whole_text(self) -> Result<Vec<u8>> {
        let (path, mut bytes) = (self.path.clone(), Vec::new());
        self.text().read_to_end(&mut bytes).in_file(&path)?;
        Ok(bytes)
    }
}

fn matrix_in(folder: &Path) -> Result<PathBuf, Cause> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // macOS leaves a hidden "._" file beside each one that it copies.
    let is_matrix = |path: &PathBuf| tenx_prefix(path).is_some_and(|prefix| !prefix.starts_with('.'));
    let mut matrices: Vec<_> = entries.into_iter().filter(is_matrix).collect();
    matrices.sort();
    matrices.dedup_by(|gzipped, plain| tenx_prefix(gzipped) == tenx_prefix(plain));
    match matrices.len() {
        0 if extension(folder) == "zarr" => Err(not_read("a Zarr store", AS_H5AD)),
        0 => Err(Cause::Unsupported("this is a folder, and has no matrix.mtx as a 10x folder does".into())),
        1 => Ok(matrices.remove(0)),
        count => Err(Cause::Ambiguous(format!("this folder holds {count} 10x matrices; name one of them"))),
    }
}

/// The bytes by which a format is known, and the stream from its start.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    const LENGTH: usize = 512;
    let mut start = Vec::with_capacity(LENGTH);
    stream.by_ref().take(LENGTH as u64).read_to_end(&mut start)?;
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
