//! The tiled machinery under [`Diffusion::apply`](crate::Diffusion::apply), for a cascade or an operator of your own.
//!
//! Given a [`Workload`], a diffusion builds a [`FilterBank`], which applies its filters to a [`Block`] of signals.
//!
//! **A bank has its own order of rows.** A sparse walk renumbers its points so that neighbours lie together in
//! memory. Row `r` of every block that goes in or comes out stands for the point [`FilterBank::point`]`(r)`.
//!
//! For an operator of your own, implement [`Affinities`], and [`Diffusion`](crate::Diffusion) by calling
//! [`FilterBank::of_walk`]. Such a bank keeps the operator's order.

pub use crate::algebra::simd::transpose;
pub use crate::algebra::{Block, Precision, TILE};
pub use crate::bank::{Affinities, FilterBank, Filtered, Workload};
pub use crate::strategy::Forecast;
