use std::path::PathBuf;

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
