//! Rust's errors as Python's: `OSError` and its kin where the system failed, and otherwise `ValueError`.

use std::error::Error;
use std::io;

use mscat::formats::{self, Cause};
use mscat::media::MediaError;
use mscat::options::Spelling;
use mscat::{cells, cohort, options};
use mscat_report::cohort::ExportError;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub type Result<T> = std::result::Result<T, Failure>;

/// What `?` makes of any error of the library.
pub struct Failure(PyErr);

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let message = Spelling::Python.error(&error);
        Self(match system_fault(&error) {
            Some(kind) => io::Error::new(kind, message).into(),
            None => PyValueError::new_err(message),
        })
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

fn system_fault(error: &(dyn Error + 'static)) -> Option<io::ErrorKind> {
    if let Some(error) = error.downcast_ref::<io::Error>() {
        return Some(error.kind());
    }
    match error.downcast_ref::<formats::Error>().map(|error| &error.cause) {
        Some(Cause::Io(cause)) => Some(cause.kind()),
        Some(Cause::MissingFile(_)) => Some(io::ErrorKind::NotFound),
        _ => system_fault(wrapped(error).or(error.source())?),
    }
}

/// The error inside a transparent variant, which `source` passes over.
fn wrapped<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    if let Some(options::Error::Cohort(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(ExportError::Cohort(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(ExportError::Write(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(cells::Error::File(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(mscat::GraphError::File(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(MediaError::File(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(cause) = error.downcast_ref::<Box<cells::Error>>() {
        return Some(cause.as_ref());
    }
    if let Some(cause) = error.downcast_ref::<Box<cohort::Error>>() {
        return Some(cause.as_ref());
    }
    match error.downcast_ref()? {
        cohort::Error::File(cause) => Some(cause),
        cohort::Error::Cells(cause) => Some(cause),
        cohort::Error::Graph(cause) => Some(cause),
        cohort::Error::Media(cause) => Some(cause),
        _ => None,
    }
}
