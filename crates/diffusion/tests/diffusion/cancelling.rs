//! Each kind of long work asks its watcher as it goes, and ends when told to.

use mscat_datasets::clouds::{Cloud, white_noise};
use mscat_diffusion::condensation::{self, condense};
use mscat_diffusion::{Diffusion, Eigenpairs, Error, Filter, Markov, Strategy};
use mscat_graph::{Laplacian, icosphere};
use mscat_progress::testing::assert_cancellable;
use mscat_progress::watched;

use crate::convergence::sphere;

fn is_cancelled(error: &Error) -> bool {
    matches!(error, Error::Cancelled)
}

#[test]
fn walks_are_cancelled_under_every_strategy() {
    // The kernel of the first is stored whole, and that of the second is pruned.
    for points in [Cloud::Cells.sample(450, 10, 0), Cloud::Circle.sample(450, 3, 0)] {
        assert_cancellable(7, is_cancelled, |watcher| Markov::all_pairs(watched(points.view(), watcher), 3));
        for strategy in Strategy::ALL {
            let walk = Markov::all_pairs(points.view(), 3).unwrap().with_strategy(strategy);
            assert_cancellable(12, is_cancelled, |watcher| {
                walk.apply(&[Filter::low_pass(64.0)], watched(points.view(), watcher), 1e-4)
            });
        }
    }
}

#[test]
fn eigensolves_are_cancelled() {
    let dense = Laplacian::normalised(sphere(600, 0.0).view(), 0.3, 1e-4).unwrap();
    let sparse = icosphere(3).unwrap().laplacian().unwrap();
    // Nine eigenpairs take at least 13 Lanczos steps, and the rest of the questions come from the factor.
    for (laplacian, count, least) in [(&dense, 9, 17), (&sparse, 9, 14), (&sparse, 100, 1)] {
        assert_cancellable(least, is_cancelled, |watcher| {
            Eigenpairs::lowest(watched(laplacian, watcher), count, 1e-4)
        });
    }
}

#[test]
fn condensation_is_cancelled() {
    let points = white_noise(1000, 3, 0);
    let is_cancelled = |error: &condensation::Error| *error == condensation::Error::Cancelled;
    assert_cancellable(30, is_cancelled, |watcher| condense(watched(points.view(), watcher), 20));
}
