//! Points to affinities: nearest neighbours, kernels, Laplacians and meshes.
//!
//! Points are the rows of an array. The same input gives the same bytes on any number of threads.
//!
//! - For the Markov method: [`AdaptiveKernel`] over all pairs, or a [`SparseGraph`].
//! - For the spectral and mesh methods: a [`Laplacian`], with settings from [`estimate_geometry`].
//! - For surfaces: [`Mesh`], [`estimate_normals`], [`shot`], [`rigid_invariants`], [`icosphere`] and
//!   [`fibonacci_sphere`].
//! - On their own: [`nearest_neighbours`], [`locality_order`] and [`connected_components`].
//!
//! ```
//! use mscat_graph::ndarray;
//! use mscat_graph::AdaptiveKernel;
//!
//! let points = ndarray::array![[0.0], [1.0], [2.0]];
//! let kernel = AdaptiveKernel::new(points.view(), 1)?;
//! let mut affinities = [0.0; 9];
//! kernel.fill_f64(0..3, 0..3, &mut affinities, 3);
//! assert!((affinities[1] - (-1.0f64).exp()).abs() < 1e-15);
//! # Ok::<(), mscat_graph::Error>(())
//! ```
//!
//! To follow or cancel a long call, pass its points as [`progress::watched`]. The approximate search,
//! [`Search::Hnsw`], needs the Cargo feature `hnsw`.

mod assemble;
mod cloud;
mod components;
mod error;
mod estimate;
#[cfg(feature = "hnsw")]
mod hnsw;
mod invariants;
mod kernel;
mod laplacian;
mod locations;
mod mesh;
mod neighbours;
mod normals;
mod patches;
mod pruned;
mod search;
mod shot;
mod simd;
mod space;
mod sparse;
mod sphere;
mod tree;

pub use cloud::Cloud;
pub use components::{ConnectedComponents, connected_components};
pub use error::Error;
pub use estimate::{GeometryEstimate, estimate_geometry};
pub use invariants::{rigid_invariant_names, rigid_invariants};
pub use kernel::AdaptiveKernel;
pub use laplacian::{Laplacian, Stiffness};
pub use mesh::Mesh;
pub use neighbours::{Neighbours, Search, locality_order, nearest_neighbours};
pub use normals::estimate_normals;
pub use pruned::PrunedKernel;
pub use shot::{SHOT_LENGTH, shot};
#[doc(hidden)]
pub use simd::multiply_pairs;
pub use sparse::{SparseGraph, Sparsity};
pub use sphere::{fibonacci_sphere, icosphere};

// Callers need the same versions of these.
pub use {mscat_progress as progress, ndarray, sprs};
