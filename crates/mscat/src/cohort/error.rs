use std::path::PathBuf;

use super::config::MOST_FEATURES;
use super::{Kind, listed};
use crate::TransformError;

/// The result of anything in [`cohort`](super) that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a cohort could not be read, studied or scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    File(#[from] mscat_formats::Error),
    #[error(transparent)]
    Transform(#[from] TransformError),
    #[error(transparent)]
    Classify(#[from] mscat_classify::Error),
    #[error(transparent)]
    Condense(#[from] mscat_diffusion::condensation::Error),
    #[error(transparent)]
    Media(#[from] crate::media::MediaError),
    #[error("a cohort cannot mix {}, like this, with {}, like {first:?}", found.name(), expected.name())]
    MixedKinds { found: Kind, first: String, expected: Kind },
    #[error("{option} does not apply to {}", kind.name())]
    Inapplicable { option: &'static str, kind: Kind },
    #[error("{what}: {cause}")]
    Io { what: String, cause: std::io::Error },
    /// Another error, with the sample, file or line that it arose in.
    #[error("{place}: {cause}")]
    At { place: String, cause: Box<Error> },
    #[error("{name} is {value}, but must be {requirement}")]
    Setting { name: &'static str, value: String, requirement: &'static str },
    #[error("{question}; settle it with {option}")]
    Ambiguous { question: String, option: &'static str },
    #[error("there is no column {name:?}; choose with {option} among {}", listed(available))]
    MissingColumn { name: String, option: &'static str, available: Vec<String> },
    #[error("the marker {name:?} is missing; the columns are {}", listed(available))]
    MissingMarker { name: String, available: Vec<String> },
    #[error("{} markers are missing: {}; the columns are {}", names.len(), listed(names), listed(available))]
    MissingMarkers { names: Vec<String>, available: Vec<String> },
    #[error("--where {filter}: no row holds {value:?}; the column has values such as {seen}")]
    UnknownValue { filter: String, value: String, seen: String },
    #[error(
        "each sample would have {0} features, over the limit of {MOST_FEATURES}; ask for fewer \
         signals, scales or moments, or a lower order"
    )]
    TooManyFeatures(usize),
    #[error(
        "{samples} samples of {features} features each are over the limit of 2^29 values; ask for fewer markers, \
         scales or moments, or for --components"
    )]
    TooManyValues { samples: usize, features: usize },
    #[error("the {what} {name:?} is repeated")]
    Repeated { what: &'static str, name: String },
    #[error(
        "the value in the column {0:?} is empty or missing; fill it in, or leave the sample out with --where"
    )]
    Unfilled(String),
    #[error("the column {column:?} holds both {first:?} and {second:?}, but a sample can have only one")]
    Inconsistent { column: String, first: String, second: String },
    #[error(
        "the column {column:?} holds {distinct} different numbers, so it is a continuous outcome; only classes \
         can be predicted, so cut it into two or more"
    )]
    Continuous { column: String, distinct: usize },
    #[error("row {}, marker {marker:?} is {value}, but {requirement}", row + 1)]
    Value { row: usize, marker: String, value: f64, requirement: &'static str },
    #[error("expected {expected} {what}, but found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("there are no {0}")]
    Nothing(&'static str),
    #[error("the spillover matrix cannot be inverted; give another, or none, with --compensate")]
    Singular,
    #[error(
        "the diagonal holds {value} for {detector:?}, but that of a spillover matrix is all 1 or all 100; name the rows \
         or put them in the columns' order, and do not invert the matrix"
    )]
    NotSpillover { detector: String, value: f64 },
    #[error("{}: {cause}", path.display())]
    ModelFile { path: PathBuf, cause: String },
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    /// Adds the place, unless the error has no more to do with it than with any other.
    pub(super) fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Cancelled | Self::File(_) => self,
            _ => Self::At { place: place.to_string(), cause: Box::new(self) },
        }
    }

    pub(super) fn setting(
        name: &'static str,
        value: impl std::fmt::Debug,
        requirement: &'static str,
    ) -> Self {
        Self::Setting { name, value: format!("{value:?}"), requirement }
    }

    pub(super) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }
}

impl From<mscat_scatter::Error> for Error {
    fn from(error: mscat_scatter::Error) -> Self {
        Self::Transform(error.into())
    }
}
