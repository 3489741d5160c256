use mscat_progress::Cancelled;

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an atlas could not be fitted or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array or a list has the wrong length.
    #[error("expected {expected} {what}, but found {found}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The number that fits the other arguments.
        expected: usize,
        /// The number that was given.
        found: usize,
    },
    /// A cell has a value that is infinite or not a number.
    #[error("the value in row {row}, column {column} is not a finite number")]
    NotFinite {
        /// The cell, counted from zero.
        row: usize,
        /// The column, counted from zero.
        column: usize,
    },
    /// There are too few cells to fit an atlas, or a sample has none.
    #[error("at least {needed} cells are needed, but there are {found}")]
    TooFewCells {
        /// The cells that were given.
        found: usize,
        /// The fewest that serve.
        needed: usize,
    },
    /// A setting or an argument is out of its range.
    #[error("{name} must be {expected}, but is {value}")]
    Setting {
        /// What was set.
        name: &'static str,
        /// Its value.
        value: f64,
        /// Its range.
        expected: &'static str,
    },
    /// The parts of a saved value do not fit together.
    #[error("the saved atlas is damaged: {cause}")]
    Damaged {
        /// What does not fit.
        cause: &'static str,
    },
    /// The watcher asked for the work to end.
    #[error("{Cancelled}")]
    Cancelled,
    /// The landmarks could not be linked.
    #[error(transparent)]
    Graph(#[from] mscat_graph::Error),
    /// The abundances could not be diffused.
    #[error(transparent)]
    Diffusion(#[from] mscat_diffusion::Error),
    /// A test against the outcome, or a gate's tree, failed.
    #[error(transparent)]
    Classify(mscat_classify::Error),
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<mscat_classify::Error> for Error {
    fn from(error: mscat_classify::Error) -> Self {
        match error {
            mscat_classify::Error::Cancelled(_) => Self::Cancelled,
            error => Self::Classify(error),
        }
    }
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
}

pub(crate) fn check_cells(found: usize, needed: usize) -> Result<()> {
    if found >= needed { Ok(()) } else { Err(Error::TooFewCells { found, needed }) }
}

pub(crate) fn check_setting(
    is_valid: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<()> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, value, expected }) }
}

pub(crate) fn check_saved(is_sound: bool, cause: &'static str) -> Result<()> {
    if is_sound { Ok(()) } else { Err(Error::Damaged { cause }) }
}

pub(crate) fn check_finite<T: Copy + Into<f64>>(cells: ndarray::ArrayView2<T>) -> Result<()> {
    // A fold with no early exit is vectorised; the slow search runs only to name the place.
    if cells.fold(true, |all, &value| all & value.into().is_finite()) {
        return Ok(());
    }
    let place = cells.indexed_iter().find(|&(_, &value)| !value.into().is_finite());
    place.map_or(Ok(()), |((row, column), _)| Err(Error::NotFinite { row, column }))
}
