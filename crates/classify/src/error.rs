use ndarray::ArrayView2;

/// Why a model could not be fitted, applied or judged.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message documents its variant.
pub enum Error {
    #[error("expected {expected} {what}, but found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("the table of features is empty: it has {rows} rows and {columns} columns")]
    Empty { rows: usize, columns: usize },
    #[error("row {row}, column {column} holds {value:e}; values must be finite and within ±1e100")]
    Value { row: usize, column: usize, value: f64 },
    #[error("classification needs at least two classes, but the only labels are {found:?}")]
    OneClass { found: Vec<String> },
    #[error(
        "class {class:?} has one patient or other group, {patient:?}; it needs one to learn from and another to test on"
    )]
    OnePatient { class: String, patient: String },
    #[error("holding out {held_out} leaves no sample of class {class:?} to learn from")]
    ClassHeldOut { class: String, held_out: String },
    #[error("row {row} cannot be used: {cause}")]
    Row { row: usize, cause: String },
    #[error("every time is censored; survival needs at least one event")]
    NoEvents,
    #[error("no row outlasts an event, so there is no pair to rank")]
    NoComparablePair,
    #[error("every outcome is {value}, so there is nothing to predict")]
    ConstantOutcome { value: f64 },
    #[error("cross-validation needs at least {needed} patients or other groups, but found {found}")]
    TooFewGroups { found: usize, needed: usize },
    #[error("{model} cannot {task}")]
    Unsupported { model: &'static str, task: &'static str },
    #[error("a fold's table could not be made: {cause}")]
    Table { cause: String },
    #[error(transparent)]
    Cancelled(#[from] mscat_progress::Cancelled),
    #[error("fold {fold} cannot be used: {cause}")]
    Fold { fold: usize, cause: String },
    #[error("{name} is {value}, but must be {requirement}")]
    Setting { name: &'static str, value: String, requirement: &'static str },
    #[error("the {0} did not converge")]
    NoConvergence(&'static str),
    #[error("linfa reports: {0}")]
    Linfa(String),
}

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Count { what, expected, found }) }
}

pub(crate) fn check_setting(
    holds: bool,
    name: &'static str,
    value: impl std::fmt::Debug,
    requirement: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, value: format!("{value:?}"), requirement }) }
}

pub(crate) fn check_positive(name: &'static str, values: &[f64]) -> Result<()> {
    let holds = !values.is_empty() && values.iter().all(|value| (1e-12..=1e12).contains(value));
    check_setting(holds, name, values, "one or more numbers from 1e-12 to 1e12")
}

/// Whether a value is finite, and too small for a sum of squares to overflow.
pub(crate) fn is_usable(value: f64) -> bool {
    value.abs() <= 1e100
}

/// Refuses an empty table, and values that are not usable.
pub(crate) fn check_table<T: Copy + Into<f64>>(table: ArrayView2<T>) -> Result<()> {
    if table.is_empty() {
        return Err(Error::Empty { rows: table.nrows(), columns: table.ncols() });
    }
    let usable = |value: &T| is_usable((*value).into());
    let all_of = |values: &[T]| {
        crate::linalg::vectorised(
            #[inline(always)]
            || {
                let mut all = true;
                for value in values {
                    all &= usable(value);
                }
                all
            },
        )
    };
    if table.as_slice_memory_order().is_some_and(all_of) {
        return Ok(());
    }
    let fault = table.indexed_iter().find(|(_, value)| !usable(value));
    fault.map_or(Ok(()), |((row, column), &value)| Err(Error::Value { row, column, value: value.into() }))
}
