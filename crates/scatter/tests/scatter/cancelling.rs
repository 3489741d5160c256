//! Progress and cancelling.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mscat_datasets::clouds::white_noise;
use mscat_diffusion::{Eigenpairs, Heat};
use mscat_graph::icosphere;
use mscat_progress::testing::assert_cancellable;
use mscat_progress::{Progress, Stage, watched};
use mscat_scatter::{Error, Scattering};

use crate::formulas::walk;

#[test]
fn a_watcher_hears_of_all_the_work() {
    let points = white_noise(200, 32, 8);
    let heard = Mutex::new(Vec::new());
    let watcher = |progress| {
        heard.lock().unwrap().push(progress);
        ControlFlow::Continue(())
    };
    Scattering::default().moments(&walk(&points), watched(points.view(), &watcher)).unwrap();
    let mut heard = heard.into_inner().unwrap();
    heard.dedup();
    let steps = (0..10).map(|step| Progress { stage: Stage::Scattering, done: 32 * step, total: 288 });
    assert_eq!(heard, Vec::from_iter(steps));
}

#[test]
fn every_output_is_cancelled() {
    let is_cancelled = |error: &Error| matches!(error, Error::Cancelled);
    let (settings, noise) = (Scattering::default(), white_noise(162, 32, 8));
    let (walk, signals) = (walk(&noise), noise.view());
    assert_cancellable(10, is_cancelled, |watcher| settings.moments(&walk, watched(signals, watcher)));
    assert_cancellable(10, is_cancelled, |watcher| settings.embedding(&walk, watched(signals, watcher)));
    assert_cancellable(2, is_cancelled, |watcher| {
        settings.wavelet_transform(&walk, watched(signals, watcher))
    });

    // Heat flow takes no products with a walk, so here only the cascade itself asks.
    let eigenpairs = Eigenpairs::lowest(&icosphere(2).unwrap().laplacian().unwrap(), 25, 1e-4).unwrap();
    let heat = Heat::new(eigenpairs, 0.1).unwrap();
    assert_cancellable(10, is_cancelled, |watcher| {
        settings.smoothed_embedding(&heat, watched(signals, watcher))
    });
    assert_cancellable(7, is_cancelled, |watcher| settings.covariances(&heat, watched(signals, watcher)));
}
