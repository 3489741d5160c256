use std::fmt::{Debug, Display};

use mscat_formats::Cause;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why cells could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    File(#[from] mscat_formats::Error),
    #[error(transparent)]
    Classify(#[from] mscat_classify::Error),
    #[error(transparent)]
    Cancelled(#[from] mscat_progress::Cancelled),
    #[error("{what}: {cause}")]
    Io {
        what: String,
        #[source]
        cause: std::io::Error,
    },
    /// Another error, with the sample, file or line that it arose in.
    #[error("{place}: {cause}")]
    At {
        place: String,
        #[source]
        cause: Box<Error>,
    },
    #[error("`{option}` is {value}, but must be {requirement}")]
    Setting { option: &'static str, value: String, requirement: &'static str },
    #[error("{question}; settle it with {advice}")]
    Ambiguous { question: String, option: &'static str, advice: &'static str },
    #[error("the condition {condition:?} must be {requirement}")]
    Condition { condition: String, requirement: &'static str },
    #[error("there is no column {name:?}; choose with `{option}` among {}", listed(available))]
    MissingColumn { name: String, option: &'static str, available: Vec<String> },
    #[error("the marker {name:?} is missing; the columns are {}", listed(available))]
    MissingMarker { name: String, available: Vec<String> },
    #[error("{} markers are missing: {}; the columns are {}", names.len(), listed(names), listed(available))]
    MissingMarkers { names: Vec<String>, available: Vec<String> },
    #[error("`{option}` {condition}: no row holds {value:?}; the column has values such as {}", listed(seen))]
    UnknownValue { option: &'static str, condition: String, value: String, seen: Vec<String> },
    #[error("the {what} {name:?} is repeated")]
    Repeated { what: &'static str, name: String },
    #[error(
        "the value in the column {0:?} is empty or missing; fill it in, or leave the sample out with `where`"
    )]
    Unfilled(String),
    #[error("the column {column:?} holds both {first:?} and {second:?}, but a sample can have only one")]
    Inconsistent { column: String, first: String, second: String },
    #[error("row {}, marker {marker:?} is {value}, but {requirement}", row + 1)]
    Value { row: usize, marker: String, value: f64, requirement: &'static str },
    #[error(
        "{cells} of {of} cells hold a value that is missing or not finite, as row {} does in the column {column:?}; \
         that is too many to leave out, so mend the file, or choose other columns with `markers` or `positions`",
        row + 1
    )]
    NotFinite { cells: usize, of: usize, row: usize, column: String },
    #[error("these columns hold no finite value: {}", listed(.0))]
    NoValues(Vec<String>),
    #[error("expected {expected} {what}, but found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("there are no {0}")]
    Nothing(&'static str),
    #[error("the spillover matrix cannot be inverted; give another with `compensate`, or `compensate=none`")]
    Singular,
    #[error(
        "the diagonal holds {value} for {detector:?}, but that of a spillover matrix is all 1 or all 100; name the rows \
         or put them in the columns' order, and do not invert the matrix"
    )]
    NotSpillover { detector: String, value: f64 },
}

impl Error {
    /// Adds the place, unless the error names its file already or has no place.
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Cancelled(_) | Self::File(_) => self,
            _ => Self::At { place: place.to_string(), cause: Box::new(self) },
        }
    }

    /// The error without the places that were added to it.
    pub fn root(&self) -> &Self {
        if let Self::At { cause, .. } = self { cause.root() } else { self }
    }

    /// The option that the error concerns, by its neutral name.
    pub fn option(&self) -> Option<&'static str> {
        match self.root() {
            Self::Setting { option, .. }
            | Self::Ambiguous { option, .. }
            | Self::MissingColumn { option, .. }
            | Self::UnknownValue { option, .. }
            | Self::File(mscat_formats::Error { cause: Cause::Undecided { option, .. }, .. }) => Some(option),
            Self::Unfilled(_) => Some("where"),
            Self::NotFinite { .. } => Some("markers"),
            Self::Singular | Self::NotSpillover { .. } => Some("compensate"),
            _ => None,
        }
    }

    pub(crate) fn is_empty_file(&self) -> bool {
        matches!(self, Self::File(error) if error.is_empty())
    }

    pub(crate) fn setting(option: &'static str, value: impl Debug, requirement: &'static str) -> Self {
        Self::Setting { option, value: format!("{value:?}"), requirement }
    }

    pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }
}

/// Names in a sentence. A long list is cut short.
pub fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    const MOST: usize = 80;
    let names: Vec<_> = names.into_iter().collect();
    let shown = names.iter().take(MOST).map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    if names.len() > MOST { format!("{shown} and {} more", names.len() - MOST) } else { shown }
}
