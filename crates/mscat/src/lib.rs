//! The manifold scattering transform: training-free wavelet features for point clouds.
//!
//! A [`Transform`] is the one configuration that the command line, Python and saved models share. It turns a
//! [`Cloud`] into features; [`cohort`] does so for many samples, and tells whether they predict an outcome.
//!
//! ```
//! use mscat::ndarray;
//! use mscat::{Cloud, Transform};
//!
//! let helix = ndarray::Array2::from_shape_fn((200, 3), |(i, k)| {
//!     let angle = 0.1 * i as f64;
//!     [angle.cos(), angle.sin(), 0.1 * angle][k]
//! });
//! let moments = Transform::default().moments(Cloud::from(helix.view()))?;
//! assert_eq!(moments.values.dim(), (3, 46, 4));
//! # Ok::<(), mscat::TransformError>(())
//! ```
//!
//! Each layer is a crate of its own, re-exported here.

pub mod cohort;
mod given_graph;
mod linfa_traits;
mod manifold;
pub mod media;
pub mod options;
mod quantile;
mod results;
mod weld;

pub use given_graph::{Graph, GraphError, GraphSettings, GraphSource, Listing, Merge, Naming, RowNames};
pub use linfa_traits::Batch;
pub use manifold::{
    Cloud, LaplacianKind, Manifold, Method, SignalFamily, Spectrum, Transform, TransformError,
};
pub use options::Options;
pub use results::{Provenance, Results, Row};
pub use weld::Weld;
pub use {
    mscat_atlas as atlas, mscat_cells as cells, mscat_classify as classify, mscat_diffusion as diffusion,
    mscat_euclidean as euclidean, mscat_formats as formats, mscat_graph as graph, mscat_progress as progress,
    mscat_scatter as scatter, mscat_tissue as tissue,
};

// Callers need the same versions of these.
pub use ndarray;
