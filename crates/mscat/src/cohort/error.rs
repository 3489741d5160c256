use std::path::PathBuf;

use mscat_cells::listed;

use crate::TransformError;
use crate::media::MediaError;

/// The result of anything in [`cohort`](super) that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a cohort could not be read, studied or scored. A message writes options in backticks, for a front end to respell.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    File(#[from] mscat_formats::Error),
    #[error(transparent)]
    Cells(mscat_cells::Error),
    #[error(transparent)]
    Transform(TransformError),
    #[error(transparent)]
    Graph(#[from] crate::GraphError),
    #[error(transparent)]
    Classify(mscat_classify::Error),
    #[error(transparent)]
    Atlas(mscat_atlas::Error),
    #[error(transparent)]
    Tissue(mscat_tissue::Error),
    #[error("{0}; to do without the positions, use `positions=none`")]
    NoScales(mscat_tissue::Error),
    #[error("the cells need positions, in the columns {}", listed(.0))]
    NoPositions(Vec<String>),
    #[error(transparent)]
    Condense(mscat_diffusion::condensation::Error),
    #[error(transparent)]
    Media(#[from] MediaError),
    #[error("a cohort cannot mix {found}, like this, with {expected}, like {first:?}")]
    MixedKinds { found: &'static str, first: String, expected: &'static str },
    #[error("`{option}` does not apply to {kind}")]
    Inapplicable { option: &'static str, kind: &'static str },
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
    #[error("{what} is {value}, but must be at most {most}")]
    Limit { what: &'static str, option: &'static str, value: usize, most: usize },
    #[error("the column {} could name the patients, or other groups of related samples; settle it with \
             `group=COLUMN`, or `group=none` if the samples are independent", listed(.0))]
    UnknownGroups(Vec<String>),
    #[error(
        "the column {column:?} holds {value:?}, which looks like a missing outcome; leave such samples out with \
             `where`, or take it as a class with `outcome=class`"
    )]
    UnknownOutcome { column: String, value: String },
    #[error("the order of {} is not known; list them from lowest to highest in `levels`", listed(.0))]
    UnknownOrder(Vec<String>),
    #[error("there is no class {name:?} for `{option}`; the classes are {}", listed(classes))]
    UnknownClass { option: &'static str, name: String, classes: Vec<String> },
    #[error(
        "the value in the column {0:?} is empty or missing; fill it in, or leave the sample out with `where`"
    )]
    Unfilled(String),
    #[error("the column {column:?} holds {value:?}, but {requirement}")]
    Annotation { column: String, value: String, requirement: String },
    #[error("{0}")]
    Row(String),
    #[error("the column {column:?} cannot be one of the `covariates`: {cause}")]
    Covariate { column: String, cause: &'static str },
    #[error("the model needs each sample's {column:?}; list the samples in a sheet that has this column")]
    MissingCovariate { column: String },
    #[error(
        "the samples are {0} tubes with different panels, whose features do not compare; choose one with `where`"
    )]
    SeveralTubes(usize),
    #[error(
        "the model joins several tubes of each patient, but the one with {} is missing; list them all in a \
             sheet, with their patient",
        listed(markers)
    )]
    MissingTube { markers: Vec<String> },
    #[error(
        "each sample would have {features} features, over the limit of {most}; ask for fewer signals, scales or \
             moments, or a lower order"
    )]
    TooManyFeatures { features: usize, most: usize },
    #[error(
        "{samples} samples of {features} features each are over the limit of 2^29 values; ask for fewer markers, \
             scales or moments, or for genes fewer `components` or `repeats`"
    )]
    TooManyValues { samples: usize, features: usize },
    #[error("a training fold has only {found} of the {expected} components; ask for fewer with `components`")]
    FewerComponents { expected: usize, found: usize },
    #[error("expected {expected} {what}, but found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("there are no {0}")]
    Nothing(&'static str),
    #[error("{}: {cause}", path.display())]
    ModelFile { path: PathBuf, cause: String },
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    pub(super) const NO_BLOCKS: Self =
        Self::Inapplicable { option: "blocks", kind: "samples that are not cut into blocks" };

    /// The option that is at fault or would settle the question, by its name in [`Options`](crate::Options).
    pub fn option(&self) -> Option<&'static str> {
        match self {
            Self::At { cause, .. } => cause.option(),
            Self::Cells(cause) => cause.option(),
            Self::Graph(cause) => cause.option(),
            Self::Inapplicable { option, .. }
            | Self::Setting { option, .. }
            | Self::Limit { option, .. }
            | Self::UnknownClass { option, .. } => Some(option),
            Self::UnknownGroups(_) => Some("group"),
            Self::UnknownOutcome { .. } | Self::Unfilled(_) | Self::SeveralTubes(_) => Some("where"),
            Self::UnknownOrder(_) => Some("levels"),
            Self::NoScales(_) => Some("positions"),
            Self::Covariate { .. } => Some("covariates"),
            Self::TooManyValues { .. } | Self::FewerComponents { .. } => Some("components"),
            _ => None,
        }
    }

    /// Adds the place, unless the error names its own or has none.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Cancelled | Self::File(_) => self,
            _ => Self::At { place: place.to_string(), cause: Box::new(self) },
        }
    }

    pub(crate) fn setting(
        option: &'static str,
        value: impl std::fmt::Debug,
        requirement: &'static str,
    ) -> Self {
        Self::Setting { option, value: format!("{value:?}"), requirement }
    }

    pub(super) fn annotation(column: &str, value: &str, requirement: impl Into<String>) -> Self {
        Self::Annotation { column: column.into(), value: value.into(), requirement: requirement.into() }
    }

    pub(super) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }

    pub(super) fn check_limit(
        what: &'static str,
        option: &'static str,
        value: usize,
        most: usize,
    ) -> Result<()> {
        if value <= most { Ok(()) } else { Err(Self::Limit { what, option, value, most }) }
    }
}

/// Wraps a layer's error. Cancelled work is always [`Error::Cancelled`], whichever layer noticed.
macro_rules! from_layer {
    ($($layer:path => $variant:ident),*) => {$(
        impl From<$layer> for Error {
            fn from(error: $layer) -> Self {
                use $layer as Layer;
                if matches!(error, Layer::Cancelled { .. }) { Self::Cancelled } else { Self::$variant(error) }
            }
        }
    )*};
}

from_layer!(
    TransformError => Transform,
    mscat_classify::Error => Classify,
    mscat_atlas::Error => Atlas,
    mscat_tissue::Error => Tissue,
    mscat_diffusion::condensation::Error => Condense
);

impl From<mscat_cells::Error> for Error {
    fn from(error: mscat_cells::Error) -> Self {
        match error {
            mscat_cells::Error::Cancelled { .. } => Self::Cancelled,
            mscat_cells::Error::File(cause) => Self::File(cause),
            other => Self::Cells(other),
        }
    }
}

impl From<mscat_scatter::Error> for Error {
    fn from(error: mscat_scatter::Error) -> Self {
        TransformError::from(error).into()
    }
}

impl From<mscat_progress::Cancelled> for Error {
    fn from(_: mscat_progress::Cancelled) -> Self {
        Self::Cancelled
    }
}
