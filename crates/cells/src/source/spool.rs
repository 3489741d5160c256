//! One file's values, sorted by sample into a nameless temporary file, so that they are never all in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Error, Result};

/// The values that may wait in memory, over all samples.
const MOST_WAITING: usize = 1 << 21;

pub struct Spool {
    file: File,
    samples: Vec<Share>,
    waiting: usize,
}

#[derive(Default)]
struct Share {
    waiting: Vec<f64>,
    /// The first byte and the number of values of each piece on disk.
    pieces: Vec<(u64, usize)>,
}

/// One sample's values on disk.
pub struct Stretch {
    file: Arc<Mutex<File>>,
    pieces: Vec<(u64, usize)>,
}

fn failure(cause: io::Error) -> Error {
    Error::Io { what: format!("cannot keep the table's rows in {}", std::env::temp_dir().display()), cause }
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile().map_err(failure)?, samples: Vec::new(), waiting: 0 })
    }

    pub fn push(&mut self, sample: usize, row: &[f64]) -> Result<()> {
        self.samples.resize_with(self.samples.len().max(sample + 1), Share::default);
        self.samples[sample].waiting.extend_from_slice(row);
        self.waiting += row.len();
        if self.waiting > MOST_WAITING { self.flush().map_err(failure) } else { Ok(()) }
    }

    /// Each sample's values, up to the last sample that has any.
    pub fn finish(mut self) -> Result<Vec<Stretch>> {
        self.flush().map_err(failure)?;
        let file = Arc::new(Mutex::new(self.file));
        Ok(self
            .samples
            .into_iter()
            .map(|Share { pieces, .. }| Stretch { file: file.clone(), pieces })
            .collect())
    }

    fn flush(&mut self) -> io::Result<()> {
        for share in self.samples.iter_mut().filter(|share| !share.waiting.is_empty()) {
            let values = std::mem::take(&mut share.waiting);
            share.pieces.push((self.file.stream_position()?, values.len()));
            self.file.write_all(bytemuck::cast_slice(&values))?;
        }
        self.waiting = 0;
        Ok(())
    }
}

impl Stretch {
    pub fn count(&self) -> usize {
        self.pieces.iter().map(|&(_, length)| length).sum()
    }

    pub fn read(&self) -> Result<Vec<f64>> {
        let (mut values, mut filled) = (vec![0.0; self.count()], 0);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        for &(start, length) in &self.pieces {
            file.seek(SeekFrom::Start(start)).map_err(failure)?;
            file.read_exact(bytemuck::cast_slice_mut(&mut values[filled..][..length])).map_err(failure)?;
            filled += length;
        }
        Ok(values)
    }
}
