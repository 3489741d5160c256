//! Wavelet scattering of time series (Andén and Mallat, 2014) and images (Bruna and Mallat, 2013).
//!
//! A [`Network`] filters its input with banks of Morlet wavelets, takes the modulus after each bank and
//! averages over an invariance scale. The result hardly changes under shifts and small deformations, which
//! makes it a good input to a classifier. Build a network once for a size, then share it between threads.
//! For point clouds and meshes, see `mscat-scatter` instead.
//!
//! ```
//! use mscat_euclidean::{FeatureSettings, Network, SeriesSettings};
//! use mscat_euclidean::ndarray::Array2;
//!
//! // Two tones of one second, at 440 Hz and 880 Hz.
//! let tones = Array2::from_shape_fn((2, 8000), |(item, sample)| {
//!     (std::f32::consts::TAU * 440.0 * (item + 1) as f32 * sample as f32 / 8000.0).sin()
//! });
//! let settings = SeriesSettings { sample_rate: 8000.0, invariance: Some(0.128), ..Default::default() };
//! let network = Network::series(8000, &settings)?;
//!
//! let coefficients = network.coefficients(&tones)?;
//! assert_eq!(coefficients.shape(), [2, network.paths().len(), 32]);
//!
//! let rows = network.feature_rows(&tones, &FeatureSettings::pooled())?;
//! let loudest = (0..rows.ncols()).max_by(|&a, &b| rows[[0, a]].total_cmp(&rows[[0, b]])).unwrap();
//! assert!((network.paths()[loudest].wavelets[0].frequency - 440.0).abs() < 20.0);
//! # Ok::<(), mscat_euclidean::Error>(())
//! ```
//!
//! Images work alike. Any axes before an item's own, such as colours, lead the result.
//!
//! ```
//! use mscat_euclidean::ndarray;
//! use mscat_euclidean::{ImageSettings, Network};
//!
//! let images = ndarray::Array4::<f32>::ones((10, 3, 32, 32));
//! let network = Network::image([32, 32], &ImageSettings::kymatio(2))?;
//! assert_eq!(network.coefficients(&images)?.shape(), [10, 3, 81, 8, 8]);
//! # Ok::<(), mscat_euclidean::Error>(())
//! ```
//!
//! | For | Use |
//! |---|---|
//! | Kymatio's numbers | [`SeriesSettings::kymatio`], [`ImageSettings::kymatio`] |
//! | Logarithms, pooling and normalisation | [`Network::features`], with [`FeatureSettings`] |
//! | Gradients | [`Network::gradient`], [`Network::scalogram_gradient`] |
//! | The sign and phase that the modulus discards | [`ShapeBank`] |
//! | What each row is | [`Network::paths`], [`Network::feature_names`] |
//! | Inputs of unequal size | [`Network::resized`], [`recording_rows`] |
//! | Progress and cancelling | [`progress::watched`], round the input |
//! | The filters, to plot | [`Network::responses`], [`Network::waveforms`] |
//!
//! Arrays are those of `ndarray` 0.16, in `f32` or `f64`. The work runs on rayon's threads, and its result has the
//! same bytes on any number of them. Jobs beyond the [`limits`] are refused before they start.

#![forbid(unsafe_code)]

mod adjoint;
mod average;
mod axis;
mod band;
mod batch;
mod butterflies;
mod cascade;
mod columns;
mod design;
mod error;
mod features;
mod fourier;
mod inspect;
mod kymatio;
mod lanes;
mod layout;
pub mod limits;
mod morlet;
mod network;
mod pass;
mod paths;
mod real;
mod recordings;
mod settings;
mod shape;
mod simd;
mod spectrum;
mod transpose;

pub use error::Error;
pub use inspect::{Responses, Waveforms};
pub use network::Network;
pub use paths::{Path, Wavelet};
pub use real::Real;
pub use recordings::recording_rows;
pub use settings::{Border, FeatureSettings, Filters, ImageSettings, Pooling, SeriesSettings, typical_peak};
pub use shape::{Shape, ShapeBank};

// Callers need the same versions of these.
pub use {mscat_progress as progress, ndarray};
