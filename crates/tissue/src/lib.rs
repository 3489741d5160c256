//! Cells in tissue to features of their arrangement. Positions are the geometry, and cell types and markers are the
//! signals.
//!
//! Each image is taken whole. At each of a few distances, a sparse graph links every cell to a soft ring of cells
//! around it, and the difference between the averages over two rings is a wavelet. [`Spatial::features`] gives the
//! covariances of the signals through each wavelet, and each signal's third moments across scales. Every feature is a
//! mean over distinct cells, less its expectation when the signals are shuffled. So it does not follow the
//! composition, size or density of an image whose cells are arranged at random.
//!
//! ```
//! use mscat_tissue::ndarray::Array2;
//! use mscat_tissue::{Scales, Signal, Spatial, Tissue};
//!
//! // A lattice of cells 10 µm apart, with two types in stripes 50 µm wide.
//! let positions = Array2::from_shape_fn((1600, 2), |(cell, axis)| 10.0 * [cell % 40, cell / 40][axis] as f64);
//! let types: Vec<_> = (0..1600).map(|cell| Some(cell / 5 % 2)).collect();
//! let tissue = Tissue::new(positions.view()).with_types(&types);
//!
//! let spatial = Spatial::new(Scales::suiting(&[tissue.survey()?])?, [Signal::Type(0), Signal::Type(1)])?;
//! assert_eq!(spatial.scales().distances(), [10.0, 20.0, 40.0, 80.0, 160.0]);
//! let features = spatial.features(tissue)?;
//! let profile = spatial.profile(&features, [0, 1]);
//! assert!(profile[0] < -0.5 && profile[3].abs() < 0.2); // The types avoid each other, but only nearby.
//! # Ok::<(), mscat_tissue::Error>(())
//! ```
//!
//! To follow or cancel a long call, pass its tissue as [`progress::watched`].

#![forbid(unsafe_code)]

mod domes;
mod error;
mod features;
mod neighbourhoods;
mod rings;
mod scales;
mod signals;
mod simd;
mod spatial;
mod tiles;
mod tissue;

pub use error::{Error, Result};
pub use scales::{Scales, Survey};
pub use signals::Signal;
pub use spatial::{Feature, Spatial};
pub use tissue::Tissue;

// Callers need the same versions of these.
pub use {mscat_progress as progress, ndarray};
