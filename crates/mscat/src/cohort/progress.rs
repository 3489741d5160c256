//! Working through samples: telling how far the work has come, and keeping few of them in memory.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Error, Result};

/// The bytes of samples that may be in flight together. A larger sample goes alone.
const IN_FLIGHT: usize = 128 << 20;

/// A part of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Looking at each sample once; counted in samples.
    Reading,
    /// Computing features; counted in points, or in samples where their sizes are not known.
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

/// Is told of progress, from any thread. Breaking ends the work with [`Error::Cancelled`].
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

pub(super) const UNWATCHED: Watcher<'static> = &|_| ControlFlow::Continue(());

/// The count of one stage.
pub(super) struct Meter<'a> {
    watcher: Watcher<'a>,
    stage: Stage,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    pub fn start(watcher: Watcher<'a>, stage: Stage, total: usize) -> Result<Self> {
        let meter = Self { watcher, stage, done: AtomicUsize::new(0), total };
        meter.advance(0).map(|()| meter)
    }

    pub fn advance(&self, units: usize) -> Result<()> {
        let done = self.done.fetch_add(units, Ordering::Relaxed) + units;
        match (self.watcher)(Progress { stage: self.stage, done, total: self.total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}

/// Cuts the positions of `bytes` into runs that fit in memory together.
pub(super) fn waves(bytes: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let (mut waves, mut held) = (Vec::<Vec<usize>>::new(), 0_usize);
    for (index, size) in bytes.into_iter().enumerate() {
        held = held.saturating_add(size);
        match waves.last_mut() {
            Some(wave) if held <= IN_FLIGHT => wave.push(index),
            _ => {
                waves.push(vec![index]);
                held = size;
            }
        }
    }
    waves
}

/// Does `work` for each position, a wave at a time.
///
/// One parallel loop would not bound memory: a thread that waits inside a sample takes up another.
pub(super) fn in_waves<T: Send>(
    bytes: impl IntoIterator<Item = usize>,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for wave in waves(bytes) {
        results.extend(in_parallel(&wave, |&index| work(index))?);
    }
    Ok(results)
}

/// Maps the items on every thread. The error is always that of the first item to have one.
pub(super) fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |(index, item): (usize, &I)| {
        if index > first_failure.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        work(item).inspect_err(|_| _ = first_failure.fetch_min(index, Ordering::Relaxed))
    };
    items.par_iter().enumerate().with_max_len(1).map(attempt).collect::<Vec<_>>().into_iter().collect()
}
