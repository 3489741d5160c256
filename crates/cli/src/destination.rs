//! Where results go, and what may not be written over.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mscat::formats::{CsvNumber, NpyElement, Output, extension, same_file, write_csv, write_npy};
use ndarray::ArrayView2;

use crate::{interrupt, unless_closed_pipe};

/// The shell may have pointed it at a file.
const STANDARD_OUTPUT: &str = "/dev/stdout";

/// Extensions that promise a format. A file must not be given one that it does not keep.
#[rustfmt::skip]
const FORMATS: &[&str] = &[
    "csv", "tsv", "tab", "npy", "npz", "json", "html", "htm", "ply", "obj", "off", "xyz", "fcs", "h5ad", "h5", "hdf5",
    "loom", "mat", "rds", "pkl", "parquet", "feather", "xls", "xlsx", "pdf", "svg", "png", "jpg", "jpeg", "wav", "zip",
    "bz2", "xz", "zst",
];

/// Where a result will go. It is opened before the work starts, and appears only once the result is whole.
pub struct Destination {
    output: Output,
    path: PathBuf,
}

impl Destination {
    /// Opens a file that is none of the inputs or, given no path, standard output. `formats` are the extensions of
    /// what can be written there.
    pub fn open<'a>(
        path: Option<&Path>,
        formats: &[&str],
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let written = path.unwrap_or(Path::new(STANDARD_OUTPUT));
        if let Some(input) = inputs.into_iter().find(|input| same_file(input, written)) {
            bail!("{} is an input, so it cannot also be the output", input.display());
        }
        let Some(path) = path else { return Ok(Self::stdout()) };
        let promised = extension(path);
        if FORMATS.contains(&promised.as_str()) && !formats.contains(&promised.as_str()) {
            bail!(
                "{}: this cannot be written as .{promised}; end the name in .{}",
                path.display(),
                formats.join(" or .")
            );
        }
        Ok(Self { output: Output::create(path)?, path: path.to_owned() })
    }

    /// Opens a destination for a table of numbers.
    pub fn table<'a>(path: Option<&Path>, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        Self::open(path, &["csv", "npy"], inputs)
    }

    pub fn stdout() -> Self {
        Self { output: Output::stdout(), path: STANDARD_OUTPUT.into() }
    }

    /// Refuses a file that another result is to go to.
    pub fn apart_from<'a>(self, others: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        for other in others {
            let (own, theirs) = (self.output.target(), other.output.target());
            // Two streams follow one another, but a file would replace whatever else went there.
            if let Some(file) = own.or(theirs).filter(|_| own == theirs || same_file(&self.path, &other.path))
            {
                bail!("two outputs name the same file, {}", file.display());
            }
        }
        Ok(self)
    }

    pub fn has_extension(&self, wanted: &str) -> bool {
        extension(&self.path) == wanted
    }

    /// Writes the result and puts it in place.
    pub fn write(self, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<()> {
        self.draft(write)?.commit()
    }

    /// Writes the result without showing it yet, so that a failure of a later output leaves none.
    pub fn draft(mut self, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<Self> {
        unless_closed_pipe(write(&mut self.output).and_then(|()| self.output.flush()))?;
        Ok(self)
    }

    pub fn commit(self) -> Result<()> {
        let committed = match self.output.target() {
            Some(_) => interrupt::deferred(|| self.output.commit()),
            None => self.output.commit(),
        };
        Ok(unless_closed_pipe(committed)?)
    }

    /// Writes NPY if the name asks for it, and otherwise CSV.
    pub fn write_table<T: NpyElement + CsvNumber + Sync>(
        self,
        header: &[impl AsRef<str>],
        values: ArrayView2<T>,
    ) -> Result<()> {
        match self.has_extension("npy") {
            true => self.write(|output| write_npy(output, values)),
            false => self.write(|output| write_csv(output, header, values)),
        }
    }
}
