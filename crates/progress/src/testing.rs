//! A check, for tests, that work can be cancelled.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Watcher;

/// The most places at which [`assert_cancellable`] tries cancelling.
const TRIALS: usize = 12;

/// Checks that `work` asks its watcher at least `least` times, and that wherever the watcher breaks, the work asks
/// no further and gives an error that `is_cancelled`. It runs on one thread, so that the counts are exact.
///
/// # Panics
/// If any of that is not so.
#[track_caller]
pub fn assert_cancellable<T, E>(
    least: usize,
    is_cancelled: impl Fn(&E) -> bool,
    work: impl Fn(Watcher<'_>) -> Result<T, E> + Sync,
) where
    E: Send + std::fmt::Debug,
{
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let run = |allowed: usize| {
        let calls = AtomicUsize::new(0);
        let watcher = |_| match calls.fetch_add(1, Ordering::Relaxed) < allowed {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        (pool.install(|| work(&watcher).err()), calls.into_inner())
    };
    let (error, all) = run(usize::MAX);
    assert!(error.is_none(), "the work failed by itself: {error:?}");
    assert!(all >= least, "the watcher was asked {all} times, and not {least} or more");
    for allowed in (0..all).step_by(all.div_ceil(TRIALS)).chain([all - 1]) {
        let (error, calls) = run(allowed);
        assert!(error.as_ref().is_some_and(&is_cancelled), "cancelling after {allowed} calls gave {error:?}");
        assert_eq!(calls, allowed + 1, "the work went on after it was cancelled");
    }
}
