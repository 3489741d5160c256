//! A graph that the user gives, in place of one that is built from points.

mod edges;
mod error;
mod graph;
mod nodes;
mod signals;
mod source;

pub use edges::{Listing, Merge};
pub use error::GraphError;
pub use graph::Graph;
pub use nodes::{Naming, RowNames};
pub use source::{GraphSettings, GraphSource};
