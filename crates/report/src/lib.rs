//! Results to sentences, tables, figures and HTML.
//!
//! A [`cohort::Report`] gives an evaluation as a verdict, as text, as JSON, as one HTML page and as a folder of
//! files. With the feature `plots`, `filters` draws a filter bank and `surface` draws values on a shape. None of them
//! needs a font, a script or a system library.
//!
//! ```
//! use mscat_report::ndarray;
//! use mscat_report::mscat::cohort::{Cohort, Config, Points, Sample, Study};
//!
//! // Eight simulated clouds, of which every other one is twice as wide.
//! let sample = |index: usize| {
//!     let (label, width) = [("narrow", 1.0), ("wide", 2.0)][index % 2];
//!     let cells = ndarray::Array2::from_shape_fn((60, 2), |(cell, marker)| {
//!         width * ((cell + 60 * index) as f64 * [1.7, 2.9][marker]).sin()
//!     });
//!     let sample = Sample::new(format!("s{index}"), Points::named(["CD4", "CD8"], cells));
//!     sample.with("label", label).with("data", "simulated")
//! };
//! let study = Study::new(&Cohort::new((0..8).map(sample))?, &Config::default())?;
//! let findings = study.evaluate()?;
//!
//! println!("{}", mscat_report::cohort::Report::new(&findings).verdict());
//! let html = mscat_report::cohort::page(&findings, &study.explain(&findings)?);
//! assert!(html.contains("narrow versus wide"));
//! # Ok::<(), mscat_report::mscat::cohort::Error>(())
//! ```

mod chart;
pub mod cohort;
#[cfg(feature = "plots")]
pub mod filters;
pub mod forecast;
mod markup;
mod prose;
mod results;
#[cfg(feature = "plots")]
pub mod surface;
mod table;

pub use chart::Figure;
pub use results::results_text;
pub use table::{Table, Value};
// Callers need the same versions of these.
pub use {mscat, ndarray};
