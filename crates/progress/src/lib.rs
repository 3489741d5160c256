//! How long work reports its progress, and how it is cancelled. Every layer of mscat takes the same [`Watcher`].
//!
//! A long call takes its input as a [`Watchable`]: pass the input alone, or `watched(input, &watcher)` to hear of
//! the progress and be able to cancel. The work itself counts with a [`Meter`].
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use mscat_progress::{Cancelled, Meter, Progress, Stage};
//!
//! let half = |now: Progress| if 2 * now.done < now.total { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
//! let meter = Meter::start(&half, Stage::Reading, 10)?;
//! assert_eq!(meter.advance(4), Ok(()));
//! assert_eq!(meter.advance(1), Err(Cancelled));
//! # Ok::<(), Cancelled>(())
//! ```

#![forbid(unsafe_code)]

mod parallel;
pub mod testing;
mod watched;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use parallel::{in_parallel, in_waves, waves};
pub use watched::{Watchable, WithWatcher, watched};

/// A part of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Looking at each sample once; counted in samples.
    Reading,
    /// Visiting each point's neighbours, for a graph, normals or descriptors; counted in distinct points.
    Searching,
    /// Building a kernel, a factor or eigenvectors. Its length is not known, so its total is 0.
    Preparing,
    /// Condensing points into clusters; counted in points merged.
    Condensing,
    /// Computing features; counted in points, samples or filtered signals.
    Scattering,
    /// Cross-validating; counted in folds, over all methods.
    Validating,
}

/// How far a stage has come. A stage may start again from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The stage.
    pub stage: Stage,
    /// The units that are finished.
    pub done: usize,
    /// The units in all.
    pub total: usize,
}

/// Is told of progress, from any thread. Breaking ends the work with [`Cancelled`].
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// The watcher that never cancels.
pub const UNWATCHED: Watcher<'static> = &|_| ControlFlow::Continue(());

/// The watcher asked for the work to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

/// Asks the watcher whether to go on with work of unknown length, which is [`Stage::Preparing`].
pub fn poll(watcher: Watcher<'_>) -> Result<(), Cancelled> {
    Meter::start(watcher, Stage::Preparing, 0).map(drop)
}

/// The count of one stage.
pub struct Meter<'a> {
    watcher: Watcher<'a>,
    stage: Stage,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    /// Tells the watcher that a stage of `total` units begins.
    pub fn start(watcher: Watcher<'a>, stage: Stage, total: usize) -> Result<Self, Cancelled> {
        let meter = Self { watcher, stage, done: AtomicUsize::new(0), total };
        meter.advance(0).map(|()| meter)
    }

    /// Tells the watcher that more units are finished.
    pub fn advance(&self, units: usize) -> Result<(), Cancelled> {
        let done = self.done.fetch_add(units, Ordering::Relaxed) + units;
        match (self.watcher)(Progress { stage: self.stage, done, total: self.total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Cancelled),
        }
    }

    /// A watcher for one step of this stage. The step can be cancelled, but its own counts are not passed on.
    pub fn within(&self) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
        |_| if self.advance(0).is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
