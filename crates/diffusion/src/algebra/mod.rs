//! The arithmetic underneath: blocks of vectors in either precision, and their products.

mod block;
mod buffer;
mod eigensystem;
mod precision;
mod products;
pub(crate) mod simd;

pub(crate) use block::tile_rows;
pub use block::{Block, TILE};
pub(crate) use buffer::Buffer;
pub(crate) use eigensystem::lowest_eigenpairs;
pub use precision::Precision;
pub(crate) use products::{Coefficients, add_combination, combination, inner_products};
