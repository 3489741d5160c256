//! Where the experiments' and the demo's data comes from: loaders for public sets, and seeded simulators.
//!
//! | Data | Real | Simulated |
//! |---|---|---|
//! | Cohorts of cells | [`melanoma`] | [`Simulation`] |
//! | Images of tissue | | [`tissue`] |
//! | Point clouds | | [`clouds`] |
//! | Handwritten digits | [`mnist`] | [`surfaces::strokes`] |
//! | Bodies in poses | [`surfaces::faust`] | [`surfaces::bodies`] |
//! | Spoken digits | [`signals::spoken_digits`] | [`signals::simulated_digits`] |
//!
//! With the cargo feature `fetch`, the function of that name downloads a public set and checks its SHA-256.
//!
//! ```
//! use mscat_datasets::Simulation;
//!
//! let cohort = Simulation::melanoma(0);
//! assert_eq!(cohort.entries().len(), 54);
//!
//! // Each sample is made on its own, so a cohort need never be in memory at once.
//! let sample = cohort.sample(7);
//! assert_eq!(sample.cells.dim(), (cohort.entries()[7].cells, 29));
//! ```

pub mod clouds;
#[cfg(feature = "fetch")]
mod fetch;
pub mod melanoma;
pub mod mnist;
pub mod signals;
mod simulate;
pub mod surfaces;
pub mod tissue;

use std::path::PathBuf;

use ndarray::Array2;

#[cfg(feature = "fetch")]
pub use fetch::{FetchError, fetch};
pub use simulate::{Entry, Simulation};

/// The cells of one sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// Its name, unique in the cohort.
    pub name: String,
    /// Whom it was taken from.
    pub patient: String,
    /// Its class.
    pub label: String,
    /// The name of each column of `cells`.
    pub markers: Vec<String>,
    /// One row per cell.
    pub cells: Array2<f64>,
}

/// Why a data set could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One of its files could not be read.
    #[error(transparent)]
    File(#[from] mscat_formats::Error),
    /// A file was read, but does not hold what this data set should.
    #[error("{}: {cause}", path.display())]
    Layout {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}
