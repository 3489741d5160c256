//! The manual's Rust, run as documentation tests.

#[cfg(doctest)]
#[doc = include_str!("../../docs/series-and-images.md")]
#[doc = include_str!("../../docs/experiments/surfaces.md")]
struct Manual;
