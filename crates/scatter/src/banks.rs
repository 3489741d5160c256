//! Any diffusion as one type, so that the cascade is compiled once, here, however the caller's own code is compiled.

use mscat_diffusion::Diffusion;
use mscat_diffusion::lowlevel::{FilterBank, Precision, Workload};
use mscat_progress::Watcher;

/// A [`Diffusion`] that can stand behind a pointer.
pub(crate) trait Banks: Sync {
    fn points(&self) -> usize;
    fn masses(&self) -> Option<&[f64]>;
    fn single(&self, workload: &Workload<'_>, watcher: Watcher) -> Bank<'_, f32>;
    fn double(&self, workload: &Workload<'_>, watcher: Watcher) -> Bank<'_, f64>;
}

type Bank<'a, T> = Result<FilterBank<'a, T>, mscat_diffusion::Error>;

impl<D: Diffusion> Banks for D {
    fn points(&self) -> usize {
        Diffusion::points(self)
    }

    fn masses(&self) -> Option<&[f64]> {
        Diffusion::masses(self)
    }

    fn single(&self, workload: &Workload<'_>, watcher: Watcher) -> Bank<'_, f32> {
        self.bank(workload, watcher)
    }

    fn double(&self, workload: &Workload<'_>, watcher: Watcher) -> Bank<'_, f64> {
        self.bank(workload, watcher)
    }
}

/// A precision, with the bank that it takes.
pub(crate) trait Working: Precision {
    fn bank<'a>(banks: &'a dyn Banks, workload: &Workload<'_>, watcher: Watcher) -> Bank<'a, Self>;
}

impl Working for f32 {
    fn bank<'a>(banks: &'a dyn Banks, workload: &Workload<'_>, watcher: Watcher) -> Bank<'a, Self> {
        banks.single(workload, watcher)
    }
}

impl Working for f64 {
    fn bank<'a>(banks: &'a dyn Banks, workload: &Workload<'_>, watcher: Watcher) -> Bank<'a, Self> {
        banks.double(workload, watcher)
    }
}
