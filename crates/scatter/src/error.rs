use mscat_progress::Cancelled;

/// The most values in one result: 8 GiB of doubles.
pub(crate) const MOST_VALUES: usize = 1 << 30;

/// Why features could not be computed.
///
/// Fields count rows and signals from 0; messages count them from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Diffusion(mscat_diffusion::Error),
    #[error("{name} is {value}, but must be from {least} to {most}")]
    Setting { name: &'static str, value: f64, least: f64, most: f64 },
    #[error("these scales and this order give {paths} paths per signal, but the limit is {limit}")]
    TooManyPaths { paths: usize, limit: usize },
    #[error(
        "the result would hold {values} values, but the limit is {limit}; use fewer signals or a lower order"
    )]
    TooLarge { values: usize, limit: usize },
    #[error(
        "one signal's paths would take {values} values on these points, but the limit is {limit}; use a lower order"
    )]
    TooDeep { values: usize, limit: usize },
    #[error("the signals have {rows} rows, but there are {points} points")]
    WrongLength { rows: usize, points: usize },
    #[error("{}", Cancelled)]
    Cancelled,
    #[error("there are no signals")]
    NoSignals,
    #[error("signal {}, row {} is {value}: signals must be finite", signal + 1, row + 1)]
    NotFinite { row: usize, signal: usize, value: f64 },
    #[error("signal {} reaches {size:e}, whose moments overflow; rescale it", signal + 1)]
    Overflow { signal: usize, size: f64 },
    #[error("signal {} reaches only {size:e}, whose moments underflow; rescale it", signal + 1)]
    Underflow { signal: usize, size: f64 },
    #[error("{0:?} is not a nonlinearity; choose modulus, relu, leaky-relu, leaky-relu:SLOPE or sigmoid")]
    UnknownNonlinearity(String),
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<mscat_diffusion::Error> for Error {
    fn from(error: mscat_diffusion::Error) -> Self {
        match error {
            mscat_diffusion::Error::Cancelled => Self::Cancelled,
            error => Self::Diffusion(error),
        }
    }
}

pub(crate) fn require_size(values: usize) -> Result<(), Error> {
    if values > MOST_VALUES { Err(Error::TooLarge { values, limit: MOST_VALUES }) } else { Ok(()) }
}

pub(crate) fn require(name: &'static str, value: f64, least: f64, most: f64) -> Result<(), Error> {
    if (least..=most).contains(&value) { Ok(()) } else { Err(Error::Setting { name, value, least, most }) }
}
