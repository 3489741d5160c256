//! Results to figures and HTML.
//!
//! [`cohort::page`] makes the report of an evaluation, [`filters`] draws a filter bank, and [`surface`] draws values
//! on a shape. None of them needs a font, a script or a system library.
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
//! let html = mscat_report::cohort::page(&findings, &study.explain(&findings)?);
//! assert!(html.contains("narrow versus wide"));
//! # Ok::<(), mscat_report::mscat::cohort::Error>(())
//! ```

pub mod cohort;
pub mod filters;
pub mod surface;

// Callers need the same versions of these.
pub use {mscat, ndarray};
