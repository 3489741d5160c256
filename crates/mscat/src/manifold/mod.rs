//! The transform of one cloud: its configuration, and the operator that it prepares.

mod error;
mod heat_signatures;
mod method;
mod prepared;
mod signals;
mod transform;

pub use error::TransformError;
pub use method::{LaplacianKind, Method, Spectrum};
pub use mscat_graph::Cloud;
pub use prepared::Manifold;
pub use signals::SignalFamily;
pub use transform::Transform;
