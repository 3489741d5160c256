//! Affinities to the diffusion semigroup `H^t`.
//!
//! A [`Diffusion`] is a source of `H^t`: a random walk ([`Markov`]) or the heat flow of a Laplacian ([`Heat`]).
//! [`Diffusion::apply`] passes signals through [`Filter`]s of it, within a tolerance, by whichever [`Strategy`] it
//! expects to be fastest.
//!
//! ```
//! use mscat_diffusion::graph::{SparseGraph, Sparsity};
//! use mscat_diffusion::ndarray::Array2;
//! use mscat_diffusion::{Diffusion, Filter, Markov};
//!
//! // 500 points on a line, out of order, each linked to its 4 nearest.
//! let points = Array2::from_shape_fn((500, 1), |(row, _)| (row * 7 % 500) as f64);
//! let sparsity = Sparsity { neighbours: Some(4), ..Sparsity::default() };
//! let walk = Markov::from(SparseGraph::new(points.view(), 3, sparsity)?);
//!
//! // Four steps spread a spike at 250 over the points from 242 to 258.
//! let spike = points.mapv(|place| f64::from(place == 250.0));
//! let spread = walk.apply(&[Filter::low_pass(4.0)], spike.view(), 1e-8)?; // [point, signal, filter]
//! for (place, value) in points.iter().zip(&spread) {
//!     assert_eq!(*value > 1e-6, (242.0..=258.0).contains(place));
//! }
//! # Ok::<(), mscat_diffusion::Error>(())
//! ```
//!
//! For a graph of your own, see [`Markov::from_affinities`], and for an operator of your own, [`lowlevel`]. To follow
//! or cancel a long call, pass its input as [`progress::watched`].

mod algebra;
mod bank;
pub mod condensation;
mod eigen;
mod error;
mod filter;
mod heat;
mod lanczos;
pub mod lowlevel;
mod markov;
mod semigroup;
mod strategy;

pub use eigen::Eigenpairs;
pub use error::Error;
pub use filter::Filter;
pub use heat::Heat;
pub use markov::Markov;
pub use semigroup::Diffusion;
pub use strategy::Strategy;

// Callers need the same versions of these.
pub use {mscat_graph as graph, mscat_progress as progress, ndarray, sprs};
