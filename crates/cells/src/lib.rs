//! A file's columns to points: which columns are markers, which marker each is, and what is still to be done to it.
//!
//! A [`Source`] says where a sample's cells lie, and a [`Preparation`] what the user asks for.
//! [`Preparation::inspect`] looks at every sample of a cohort and settles the rest, without seeing any outcome. What it
//! settles is a [`Panel`], which can be saved, and reads any sample the same way. [`Preparation::read`] reads one cloud
//! on its own.
//!
//! ```
//! use mscat_cells::ndarray::Array2;
//! use mscat_cells::{Points, Preparation, Purpose, Scale, Source, UNWATCHED};
//!
//! // Two samples of raw ion counts, in which CD4 and CD8 are on each other's metals.
//! let sample = |columns: [&str; 3], seed: usize| {
//!     let count = |(cell, column): (usize, usize)| (3.0 + 4.0 * ((seed + cell * (column + 2)) as f64).sin()).exp();
//!     Source::from(Points::named(columns, Array2::from_shape_fn((200, 3), count)))
//! };
//! let first = sample(["145Nd_CD4", "146Nd_CD8", "191Ir_DNA1"], 1);
//! let second = sample(["145Nd_CD8", "146Nd_CD4", "191Ir_DNA1"], 2);
//!
//! let samples = [("first", &first), ("second", &second)];
//! let panel = Preparation::default().inspect(&samples, &Purpose::default(), UNWATCHED)?.panel;
//! assert_eq!(panel.names(), ["CD4", "CD8"]);
//! assert_eq!(panel.scale, Scale::arcsinh(5.0));
//! assert_eq!(panel.points(&second)?.values.dim(), (200, 2));
//! # Ok::<(), mscat_cells::Error>(())
//! ```

#![forbid(unsafe_code)]

mod columns;
mod condition;
mod day;
mod error;
mod inspect;
mod long;
mod names;
mod notes;
mod panel;
mod preparation;
mod reduction;
mod simd;
mod source;
mod values;

pub use columns::{ColumnUse, Marker, PanelFile, Reason, Role};
pub use condition::{Condition, RowFilter};
pub use day::Day;
pub use error::{Error, Result, listed};
pub use inspect::{Inspection, Purpose, SampleStats};
pub use long::{LongTable, Part, Parts};
pub use mscat_formats::Slot as Matrix;
pub use mscat_progress::{UNWATCHED, Watcher};
pub use names::{Topic, find_name, meaning};
pub use notes::{Caution, Note, Relabelling};
pub use panel::{ChannelState, Compensation, Panel, PanelV1, Reading, Scale, Spill};
pub use preparation::Preparation;
pub use reduction::Reduction;
pub use source::{Points, Source, SparseMatrix};
pub use values::{Values, drawn, quantile, select_rows, shuffled};

// Callers need the same version of this.
pub use ndarray;

/// The fewest cells that can stand for a sample.
pub const FEWEST_CELLS: usize = 10;
