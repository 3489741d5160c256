use std::path::PathBuf;

use super::{ArrayAxis, spell_axes};

/// Why recordings or images could not be turned into features.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum MediaError {
    #[error(transparent)]
    File(#[from] mscat_formats::Error),
    #[error("there are no files")]
    NoFiles,
    #[error("{}: this file holds no {wanted}", path.display())]
    WrongKind { path: PathBuf, wanted: &'static str },
    #[error("{}: {cause}", path.display())]
    Table { path: PathBuf, cause: Box<mscat_cells::Error> },
    #[error("{}: a value is missing or not finite; fill it in", path.display())]
    Gap { path: PathBuf },
    #[error(
        "{}: an array of shape {shape:?} can be read in two ways; settle it with `axes={}` or `axes={}`",
        path.display(), spell_axes(&readings[0]), spell_axes(&readings[1])
    )]
    UnknownAxes { path: PathBuf, shape: Vec<usize>, readings: [Vec<ArrayAxis>; 2] },
    #[error(
        "{}: `axes={}` does not fit an array of shape {shape:?}, which must have the axes {wanted} and may have channels",
        path.display(), spell_axes(axes)
    )]
    WrongAxes { path: PathBuf, shape: Vec<usize>, axes: Vec<ArrayAxis>, wanted: String },
    #[error("{}: the window from {} to {} is not within the recording, which ends at {end}", path.display(), window[0], window[1])]
    Window { path: PathBuf, window: [f64; 2], end: f64 },
    #[error(
        "{0} column names are over the limit of 2^25: write an NPY file, or pool into fewer segments with `segments`"
    )]
    TooManyColumns(usize),
    #[error("the size {size:?} must be {axes} positive number(s), whose product is at most {most}")]
    Size { size: Vec<usize>, axes: usize, most: usize },
    #[error("{}: {cause}", path.display())]
    Scattering { path: PathBuf, cause: mscat_euclidean::Error },
    #[error(transparent)]
    Network(#[from] mscat_euclidean::Error),
    #[error("{}: {cause}", path.display())]
    Mismatch { path: PathBuf, cause: Mismatch },
}

/// How a file differs from the others, so that its features could not be compared with theirs.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Mismatch {
    #[error("its sample rate is {found} Hz, but {expected} Hz is expected: resample to one rate first")]
    Rate { found: f64, expected: f64 },
    #[error("it has {found} channel(s), but {expected} are expected")]
    Channels { found: usize, expected: usize },
    #[error("its channels are {found:?}, but {expected:?} are expected")]
    Columns { found: Vec<String>, expected: Vec<String> },
    #[error(
        "its length or size is {found:?}, but {expected:?} is expected: inputs of unequal length or size compare \
         only if `invariance` and `segments` are both set"
    )]
    Size { found: Vec<usize>, expected: Vec<usize> },
}
