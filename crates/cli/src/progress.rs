//! Showing long work on a terminal: a bar where it is counted, and a spinner where it is not.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mscat::progress::{Progress, Stage, Watcher};
use mscat_report::forecast::forecast;

use crate::forecast::Pace;
use crate::pass_on;

const BAR: &str = "{msg} [{wide_bar}] {percent}%, about {eta} left";
const SPINNER: &str = "{msg} {spinner} {elapsed}";
/// The time between drawings. Work that is over sooner shows nothing.
const FRAME: Duration = Duration::from_millis(200);

/// The latest count that a watcher has heard.
#[derive(Default)]
pub struct Monitor {
    latest: Mutex<Option<Progress>>,
    pace: Mutex<Pace>,
    /// What to suggest if the scattering turns out to be long.
    pub cheaper_scattering: OnceLock<&'static str>,
}

/// Does one long call, and shows its progress meanwhile.
pub fn shown<T>(work: impl FnOnce(Watcher<'_>) -> T) -> T {
    let monitor = Monitor::default();
    monitor.during(|| work(&monitor.watcher()))
}

impl Monitor {
    /// A watcher that never cancels: Ctrl-C ends the whole process.
    pub fn watcher(&self) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
        let is_shown = std::io::stderr().is_terminal();
        move |now| {
            if now.total > 0 {
                self.foretell(now, is_shown);
            }
            if is_shown && now.total > 0 {
                *self.latest() = Some(now).filter(|now| now.done < now.total);
            }
            ControlFlow::Continue(())
        }
    }

    fn foretell(&self, now: Progress, is_shown: bool) {
        let left = self.pace.lock().unwrap_or_else(PoisonError::into_inner).hear(now, Instant::now());
        if let Some(seconds) = left {
            if is_shown {
                // The bar keeps its line, and goes on below the note.
                crate::note("");
            }
            pass_on(&forecast(now.stage, seconds, self.cheaper_scattering.get().copied()), false);
        }
    }

    /// Draws what the watcher hears until the work ends, and then clears the line.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !std::io::stderr().is_terminal() {
            return work();
        }
        std::thread::scope(|scope| {
            // Leaving this scope hangs up, which wakes the thread at once.
            let (_working, end) = channel::<()>();
            scope.spawn(move || {
                let mut drawn = None;
                while end.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
                    let now = *self.latest();
                    let task = now.map(|now| (now.stage, now.total));
                    drawn.take_if(|(earlier, _)| *earlier != task);
                    let (_, bar) = drawn.get_or_insert_with(|| (task, new_bar(task)));
                    bar.set_position(now.map_or(0, |now| now.done as u64));
                    bar.tick();
                }
            });
            work()
        })
    }

    fn latest(&self) -> MutexGuard<'_, Option<Progress>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn new_bar(task: Option<(Stage, usize)>) -> ProgressBar {
    let (stage, total) = task.unwrap_or((Stage::Preparing, 0));
    let message = match stage {
        Stage::Reading => "reading",
        Stage::Searching => "finding neighbours",
        Stage::Preparing => "preparing",
        Stage::Condensing => "condensing",
        Stage::Scattering => "scattering",
        Stage::Validating => "cross-validating",
    };
    let style =
        ProgressStyle::with_template(if total == 0 { SPINNER } else { BAR }).expect("a valid template");
    let bar = ProgressBar::new(total as u64).with_style(style.progress_chars("=> "));
    bar.with_finish(ProgressFinish::AndClear).with_message(message)
}
