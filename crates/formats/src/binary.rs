//! Files of packed numbers, which are read at any offset and on every thread.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::error::{Cause, InFile, Result};
use crate::input::Input;
use crate::memory::zeros;

/// Holds no file open, so a program may keep thousands.
#[derive(Clone)]
pub(crate) struct Binary {
    pub path: PathBuf,
    size: u64,
    /// Enough for most headers; or all of a pipe or gzipped file, in which one cannot seek.
    head: Arc<Vec<u8>>,
}

impl Binary {
    pub fn new(mut input: Input) -> Result<Self> {
        let path = input.path.clone();
        let Some(size) = input.size else {
            let whole = input.bytes()?;
            return Ok(Self { path, size: whole.len() as u64, head: Arc::new(whole) });
        };
        let mut head = vec![0; size.min(1 << 15) as usize];
        input.stream.read_exact(&mut head).in_file(&path)?;
        Ok(Self { path, size, head: Arc::new(head) })
    }

    /// Fails unless the file holds these bytes.
    pub fn check(&self, start: u64, length: u64) -> Result<(), Cause> {
        let claimed = start.saturating_add(length);
        if claimed > self.size { Err(Cause::Truncated { claimed, held: self.size }) } else { Ok(()) }
    }

    pub fn bytes(&self, start: u64, length: u64) -> Result<Vec<u8>, Cause> {
        let mut stream = self.stream(start, length)?;
        let mut bytes = vec![0; length as usize];
        stream.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// A table from consecutive records, one a row. `decode` gets a run of records that fits the cache.
    pub fn table(
        &self,
        start: u64,
        record_bytes: usize,
        [rows, columns]: [usize; 2],
        decode: impl Fn(&[u8], &mut [f64]) + Sync,
    ) -> Result<Vec<f64>, Cause> {
        const RUNS_IN_A_TASK: usize = 32;
        let mut values = zeros(&[rows, columns])?;
        let run = (1_usize << 16).div_ceil(record_bytes);
        let run_values = run * columns.max(1);
        let fill = |(task, values): (usize, &mut [f64])| {
            let skipped = task * RUNS_IN_A_TASK * run * record_bytes;
            let length = values.len() / columns * record_bytes;
            let mut stream = self.stream(start + skipped as u64, length as u64)?;
            let mut bytes = Vec::new();
            for values in values.chunks_mut(run_values) {
                bytes.resize(values.len() / columns * record_bytes, 0);
                stream.read_exact(&mut bytes)?;
                decode(&bytes, values);
            }
            Ok::<_, Cause>(())
        };
        values.par_chunks_mut(RUNS_IN_A_TASK * run_values).enumerate().try_for_each(fill)?;
        Ok(values)
    }

    fn stream(&self, start: u64, length: u64) -> Result<Box<dyn Read + '_>, Cause> {
        self.check(start, length)?;
        if start + length <= self.head.len() as u64 {
            return Ok(Box::new(&self.head[start as usize..]));
        }
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(start))?;
        Ok(Box::new(file))
    }
}

impl fmt::Debug for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
