//! A diffusion semigroup to scattering features.
//!
//! [`Scattering`] holds the settings. Given any [`Diffusion`](mscat_diffusion::Diffusion) and some signals on its
//! points, it gives their [`Moments`], or their values at each point. It chooses the working precision, rank and
//! polynomial degree that keep every feature within its tolerance.
//!
//! ```
//! use mscat_scatter::ndarray;
//! use mscat_scatter::diffusion::Markov;
//! use mscat_scatter::Scattering;
//!
//! let circle = ndarray::Array2::from_shape_fn((100, 2), |(i, k)| (0.0628 * i as f64 + 1.571 * k as f64).sin());
//! let walk = Markov::all_pairs(circle.view(), 3)?;
//!
//! let scattering = Scattering::default();
//! let moments = scattering.moments(&walk, circle.view())?;
//! let names = scattering.feature_names(&["x", "y"]);
//! assert_eq!((moments.values.len(), names[5].as_str()), (2 * 184, "x|j=0|q=2"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To follow or cancel a long call, pass its signals as [`progress::watched`].

#![forbid(unsafe_code)]

mod banks;
mod cascade;
mod covariances;
mod error;
mod names;
mod nonlinearity;
mod outputs;
mod paths;
mod precision;
mod settings;
mod shuffle;
mod signals;
mod simd;

pub use covariances::Covariances;
pub use error::Error;
pub use nonlinearity::Nonlinearity;
pub use outputs::Moments;
pub use paths::Path;
pub use settings::{Scattering, Wavelets};
pub use shuffle::{content_order, content_order_by, diracs};

// Callers need the same versions of these.
pub use {mscat_diffusion as diffusion, mscat_progress as progress, ndarray};
