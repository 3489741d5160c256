use std::path::{Path, PathBuf};

use super::Error;
use crate::cohort::{Sample, Source};

/// A cohort, in one of the ways in which a user can give it.
#[derive(Clone, Debug)]
pub enum Input {
    /// A sheet, a long table or an `.h5ad` file.
    File(PathBuf),
    /// The cells of many samples in memory, such as an AnnData.
    Cells(Source),
    /// Samples one by one.
    List(Vec<Sample>),
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        Self::File(path.to_owned())
    }
}

/// The refusal of a sheet for a list, which has its own annotations.
pub(super) fn no_sheet() -> Error {
    let subject =
        "samples that are given one by one; it is for a `cohort` in a long table or AnnData".to_owned();
    Error::Inapplicable { option: "sheet".to_owned(), subject }
}
