//! One manifold for a whole cohort of cells, on which each sample is a signal.
//!
//! An [`Atlas`] is a graph of about a thousand landmarks, fitted without looking at any outcome. Every cell of a
//! sample is counted at a landmark, and diffusion spreads the sample's abundances over neighbourhoods of every size.
//! [`find_populations`] tests all of those against an outcome, and [`Discovery::describe`] gives each population that
//! passes a name and a gate. Cells are the rows of an array, already transformed. The same input gives the same bytes
//! on any number of threads.
//!
//! ```
//! use mscat_atlas::classify::Design;
//! use mscat_atlas::ndarray::Array2;
//! use mscat_atlas::{Atlas, Direction, Pool, Search, Settings, UNWATCHED, find_populations};
//!
//! // Simulated: in every second sample, one cell in twenty is high in the first marker.
//! let labels: Vec<usize> = (0..16).map(|sample| sample % 2).collect();
//! let cells = |sample: usize| {
//!     Array2::from_shape_fn((400, 2), |(cell, marker)| {
//!         let noise = ((400 * sample + cell) as f64 * [1.7, 2.9][marker]).sin();
//!         if labels[sample] == 1 && marker == 0 && cell % 20 == 0 { noise + 6.0 } else { noise }
//!     })
//! };
//! let samples: Vec<Array2<f64>> = (0..16).map(cells).collect();
//!
//! let pools: Vec<Pool> = samples.iter().map(|cells| Pool::whole(cells.view())).collect();
//! let atlas = Atlas::fit(&pools, &Settings::default())?;
//! let counts = samples.iter().map(|cells| atlas.count(cells.view())).collect::<Result<Vec<_>, _>>()?;
//! let found = find_populations(&atlas, &counts, &Design::independent(&labels)?, &Search::default(), UNWATCHED)?;
//! assert_eq!(found.associations[0].direction, Direction::Higher);
//! assert_eq!(found.associations[0].frequencies[0], 0.0);
//! # Ok::<(), mscat_atlas::Error>(())
//! ```

#![deny(unsafe_code)]

mod abundance;
mod atlas;
mod error;
mod grid;
mod landmarks;
mod populations;
mod rarefaction;
mod regions;
mod scale;
mod simd;

pub use abundance::STEPS;
pub use atlas::{Atlas, Counts, Pool, Settings, cells_to_draw};
pub use error::{Error, Result};
pub use populations::{
    Association, Condition, Direction, Discovery, Draw, Gate, GateAxis, GatePlot, MappedCell, Marker,
    Membership, Population, Search, find_populations,
};

// Callers need the same versions of these.
pub use mscat_progress::{UNWATCHED, Watcher};
pub use {mscat_classify as classify, ndarray};
