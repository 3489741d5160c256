//! The manual's Rust, run as documentation tests.

#[cfg(doctest)]
#[doc = include_str!("../../docs/euclidean-scattering.md")]
#[doc = include_str!("../../docs/experiments/surfaces.md")]
struct Manual;
