//! How a call takes a watcher without every caller having to give one.

use crate::{UNWATCHED, Watcher};

/// The input of a long call: a plain `T`, or one that [`watched`] has paired with a watcher.
pub trait Watchable<T> {
    /// The input and its watcher, which for a plain input is [`UNWATCHED`].
    fn split(&self) -> (T, Watcher<'_>);
}

/// Pairs the input of a long call with a watcher, as in `condense(watched(points, &watcher), 500)`.
pub fn watched<T: Copy>(input: T, watcher: Watcher<'_>) -> WithWatcher<'_, T> {
    WithWatcher { input, watcher }
}

/// What [`watched`] gives.
#[derive(Clone, Copy)]
pub struct WithWatcher<'a, T> {
    input: T,
    watcher: Watcher<'a>,
}

impl<T: Copy> Watchable<T> for T {
    fn split(&self) -> (T, Watcher<'_>) {
        (*self, UNWATCHED)
    }
}

impl<T: Copy> Watchable<T> for WithWatcher<'_, T> {
    fn split(&self) -> (T, Watcher<'_>) {
        (self.input, self.watcher)
    }
}
