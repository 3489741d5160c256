//! What can go wrong, and the checks that say so.

use mscat_progress::Cancelled;

/// Why a network could not be built or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields mean")]
pub enum Error {
    #[error("{setting} is {value}, but must be from 1 to {most}")]
    OutOfRange { setting: &'static str, value: usize, most: usize },
    #[error("{setting} is {value}, but must be a positive number")]
    NotPositive { setting: &'static str, value: f64 },
    #[error("{rotations} rotation counts were given for {banks} filter banks: give one, or one for each")]
    RotationCounts { rotations: usize, banks: usize },
    #[error(
        "the invariance scale spans {scale} {unit}, more than the input's {size}: \
         choose a smaller scale, or pad the input"
    )]
    InvarianceTooLong { scale: f64, size: usize, unit: &'static str },
    #[error("the invariance scale spans {scale} {unit}, but a wavelet needs at least {least}")]
    InvarianceTooShort { scale: f64, least: f64, unit: &'static str },
    #[error("Kymatio's image filters fix {setting} at {fixed}, but it is {value}")]
    FixedByKymatio { setting: &'static str, value: f64, fixed: f64 },
    #[error("the job needs at least {count} {what}, over the limit of {most}: {advice}")]
    TooLarge { what: &'static str, count: usize, most: usize, advice: &'static str },
    #[error(
        "the input has shape {found:?}, but its last axes must be the network's {expected:?}; \
         items and channels come first"
    )]
    Shape { found: Vec<usize>, expected: Vec<usize> },
    #[error("only Kymatio's image filters take a padded input, whose sides must be 2^J times 3 or more")]
    NotPadded,
    #[error("the gradient has shape {found:?}, but the result that it belongs to has {expected:?}")]
    GradientShape { found: Vec<usize>, expected: Vec<usize> },
    #[error(
        "the input at {index:?} is {value}, but must be a finite number within ±{:e}",
        crate::limits::MAGNITUDE
    )]
    BadValue { index: Vec<usize>, value: f64 },
    #[error("there is no filter bank {bank}: the network's {banks} are counted from 0")]
    NoSuchBank { bank: usize, banks: usize },
    #[error("recordings of unequal length give comparable rows only if {setting} is set")]
    UnequalLengths { setting: &'static str },
    #[error("recording {index}: {cause}")]
    Recording { index: usize, cause: Box<Error> },
    #[error("{}", Cancelled)]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn in_range(setting: &'static str, value: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&value) { Ok(()) } else { Err(Error::OutOfRange { setting, value, most }) }
}

pub(crate) fn positive(setting: &'static str, value: f64) -> Result<()> {
    if value.is_normal() && value > 0.0 { Ok(()) } else { Err(Error::NotPositive { setting, value }) }
}

pub(crate) fn at_most(what: &'static str, count: usize, most: usize, advice: &'static str) -> Result<()> {
    if count <= most { Ok(()) } else { Err(Error::TooLarge { what, count, most, advice }) }
}

/// The way to a smaller window, and so to smaller filters.
pub(crate) const SHRINK_WINDOW: &str = "choose a smaller invariance scale, or a smaller input";

pub(crate) fn window_fits(points: usize) -> Result<()> {
    at_most("points in one transform", points, crate::limits::WINDOW, SHRINK_WINDOW)
}

/// Refuses a result of `items` times `each` values that is too large to hold.
pub(crate) fn result_fits(items: usize, each: usize) -> Result<()> {
    let advice = "pass fewer items at a time, pool, or oversample less";
    at_most("output values", items.saturating_mul(each), crate::limits::VALUES, advice)
}
