//! Affinities to the diffusion semigroup `H^t`.
//!
//! A [`Diffusion`] is a source of `H^t`: a random walk ([`Markov`]) or the heat flow of a Laplacian ([`Heat`]).
//! Asked for some [`Filter`]s, it builds a [`Bank`] that applies them to blocks of signals within a tolerance,
//! by whichever method it expects to be fastest. A bank is immutable, and can be shared across threads.
//!
//! ```
//! use mscat_diffusion::ndarray;
//! use mscat_diffusion::{Block, Demand, Diffusion, Filter, Markov};
//!
//! let points = ndarray::Array2::from_shape_fn((50, 1), |(i, _)| i as f64);
//! let walk = Markov::all_pairs(points.view(), 3)?;
//! let filters = [Filter::low_pass(4.0)];
//! let demand = Demand::once(&filters, 1, 1e-6);
//! let mut bank = walk.bank::<f64>(&demand)?;
//! bank.deflate(&demand)?;
//!
//! // Four steps spread a spike evenly to both sides.
//! let spike = Block::from_rows(50, 1, |point, row| row[0] = f64::from(point == 25));
//! let spread = bank.apply(&spike, 0..1, &[1e-6])[0].to_block();
//! assert!((spread.row(23)[0] - spread.row(27)[0]).abs() < 1e-6 && spread.row(25)[0] < 0.2);
//! # Ok::<(), mscat_diffusion::Error>(())
//! ```
//!
//! For an operator of your own, implement [`Affinities`], and [`Diffusion`] by calling [`Bank::of_walk`].

mod algebra;
mod bank;
pub mod condensation;
mod eigen;
mod error;
mod filter;
mod heat;
mod lanczos;
mod markov;
mod watched;

use std::ops::ControlFlow;

pub use algebra::{Block, Real, TILE};
pub use bank::{Affinities, Bank, Demand, Filtered};
pub use eigen::Eigenpairs;
pub use error::Error;
pub use filter::Filter;
pub use heat::Heat;
pub use lanczos::{Lanczos, Ritz};
pub use markov::Markov;
pub use watched::Watched;

// Callers need the same versions of these.
pub use {mscat_graph as graph, ndarray, sprs};

/// A source of the semigroup `H^t`, which keeps constants as they are.
pub trait Diffusion: Sync {
    /// The number of points.
    fn points(&self) -> usize;

    /// The points' weights in a mean, if they are unequal.
    fn masses(&self) -> Option<&[f64]> {
        None
    }

    /// Prepares to apply the demanded filters in the precision `T`.
    fn bank<T: Real>(&self, demand: &Demand<'_>) -> Result<Bank<'_, T>, Error>;

    /// Hears, from any thread, how many of a job's signals have been filtered. Breaking stops the job.
    ///
    /// The count starts again from zero if the job moves to double precision. See [`Watched`].
    fn progress(&self, _done: usize, _total: usize) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}
