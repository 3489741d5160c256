//! The arithmetic underneath: blocks of vectors in either precision, and their products.

mod block;
mod buffer;
mod eigensystem;
mod products;
mod real;
pub(crate) mod simd;
mod tridiagonal;

pub(crate) use block::tile_rows;
pub use block::{Block, TILE};
pub(crate) use buffer::Buffer;
pub(crate) use eigensystem::Eigensystem;
pub(crate) use products::{Coefficients, add_combination, combination, inner_products};
pub use real::Real;
