//! The threads that do the work, while Python's waits for them or for Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mscat::progress::Watcher;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::Result;

/// How long a signal may wait to be seen.
const PATIENCE: Duration = Duration::from_millis(50);
const MOST_THREADS: usize = 1024;

/// Rayon's global pool cannot be rebuilt, and a forked process inherits none of its threads.
static POOL: Mutex<Pool> = Mutex::new(Pool { threads: 0, running: None });

struct Pool {
    /// 0 leaves the choice to rayon.
    threads: usize,
    /// The threads, and the process that has them.
    running: Option<(Arc<ThreadPool>, u32)>,
}

impl Pool {
    /// Python forks under the interpreter's lock, so with that held this one is never inherited locked.
    fn lock(_: Python<'_>) -> MutexGuard<'static, Self> {
        let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        // Dropping an inherited pool would wait on locks that no thread is left to release.
        std::mem::forget(pool.running.take_if(|(_, process)| *process != std::process::id()));
        pool
    }

    fn threads(&mut self) -> Result<Arc<ThreadPool>> {
        let running = match self.running.take() {
            Some(running) => running,
            None => (ThreadPoolBuilder::new().num_threads(self.threads).build()?.into(), std::process::id()),
        };
        Ok(self.running.insert(running).0.clone())
    }
}

/// Sets how many threads this process computes on, up to 1,024. Results do not depend on it.
///
/// 0 restores the default: `RAYON_NUM_THREADS` if that is set, and otherwise every core.
#[pyfunction]
pub fn set_threads(py: Python<'_>, count: i64) -> PyResult<()> {
    let threads =
        usize::try_from(count).ok().filter(|&threads| threads <= MOST_THREADS).ok_or_else(|| {
            PyValueError::new_err(format!(
                "the number of threads is {count}, but must be from 0 to {MOST_THREADS}"
            ))
        })?;
    *Pool::lock(py) = Pool { threads, running: None };
    Ok(())
}

/// Does `work` on the pool, without the interpreter's lock.
///
/// If a signal's handler raises, the watcher cancels the work. This returns only once the work has ended, so nothing
/// reads an array after the call that it was given to.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(Watcher<'_>) -> Result<T> + Send) -> PyResult<T> {
    let threads = Pool::lock(py).threads()?;
    let is_cancelled = &AtomicBool::new(false);
    let watcher = |_| match is_cancelled.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    py.detach(|| {
        threads.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn(move |_| drop(sender.send(work(&watcher))));
            loop {
                match receiver.recv_timeout(PATIENCE) {
                    Ok(outcome) => return Ok(outcome?),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?,
                    // The scope passes on the panic itself.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the work panicked"));
                    }
                }
            }
        })
    })
}
