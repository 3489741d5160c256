//! The threads that do the work, while Python's waits for them or for Ctrl-C.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use pyo3::exceptions::PyValueError;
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
    running: Option<(ThreadPool, u32)>,
}

impl Pool {
    /// Python forks under the interpreter's lock, so with that held this one is never inherited locked.
    fn lock(_: Python<'_>) -> MutexGuard<'static, Self> {
        let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        // Dropping an inherited pool would wait on locks that no thread is left to release.
        std::mem::forget(pool.running.take_if(|(_, process)| *process != std::process::id()));
        pool
    }

    fn spawn(&mut self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        let running = match self.running.take() {
            Some(running) => running,
            None => (ThreadPoolBuilder::new().num_threads(self.threads).build()?, std::process::id()),
        };
        self.running.insert(running).0.spawn(job);
        Ok(())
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

/// Tells work whether its caller has been interrupted.
#[derive(Clone, Default)]
pub struct Caller {
    pub is_gone: Arc<AtomicBool>,
}

impl Caller {
    pub fn waits(&self) -> ControlFlow<()> {
        if self.is_gone.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Does `work` on the pool, without the interpreter's lock.
///
/// If a signal's handler raises, this returns at once. The work stops when it next asks its [`Caller`], or else runs
/// out on threads that nothing else will use: that is why it must own what it reads.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Caller) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::sync_channel(1);
    let caller = Caller::default();
    let watched = caller.clone();
    Pool::lock(py).spawn(move || {
        // No one listens for abandoned work.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&watched))));
    })?;
    loop {
        let receiver = &mut receiver;
        if let Ok(outcome) = py.detach(move || receiver.recv_timeout(PATIENCE)) {
            return Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        py.check_signals().inspect_err(|_| {
            caller.is_gone.store(true, Ordering::Relaxed);
            Pool::lock(py).running = None;
        })?;
    }
}
