//! Each kind of long work asks its watcher at least once per 64 points, and ends when told to.

use mscat_graph::{
    AdaptiveKernel, Error, Laplacian, PrunedKernel, Search, SparseGraph, Sparsity, estimate_geometry,
    estimate_normals, fibonacci_sphere, nearest_neighbours, shot,
};
use mscat_progress::testing::assert_cancellable;
use mscat_progress::{Watcher, watched};

const POINTS: usize = 640;

/// `passes` is how often the work goes over all the points.
#[track_caller]
fn check<T>(passes: usize, work: impl Fn(Watcher) -> Result<T, Error> + Sync) {
    assert_cancellable(passes * POINTS / 64, |error| *error == Error::Cancelled, work);
}

#[test]
fn searches_are_cancelled() {
    let points = fibonacci_sphere(POINTS);
    check(1, |watcher| nearest_neighbours(watched(points.view(), watcher), 5, Search::Exact));
    check(2, |watcher| estimate_geometry(watched(points.view(), watcher)));
    #[cfg(feature = "hnsw")]
    check(1, |watcher| nearest_neighbours(watched(points.view(), watcher), 5, Search::Hnsw));
}

#[test]
fn kernels_are_cancelled() {
    let points = fibonacci_sphere(POINTS);
    check(1, |watcher| AdaptiveKernel::new(watched(points.view(), watcher), 3));
    let kernel = AdaptiveKernel::new(points.view(), 3).unwrap();
    check(1, |watcher| Ok(PrunedKernel::new(watched(&kernel, watcher), 1e-9, usize::MAX)?));
    let nearest = Sparsity { neighbours: Some(10), ..Sparsity::default() };
    check(1, |watcher| SparseGraph::new(watched(points.view(), watcher), 3, nearest));
    let strong = Sparsity { threshold: Some(0.01), ..Sparsity::default() };
    check(3, |watcher| SparseGraph::new(watched(points.view(), watcher), 3, strong));
}

#[test]
fn dense_and_sparse_laplacians_are_cancelled() {
    let points = fibonacci_sphere(POINTS);
    check(1, |watcher| Laplacian::paper(watched(points.view(), watcher), 1.0, 2, 1e-4));
    check(2, |watcher| Laplacian::normalised(watched(points.view(), watcher), 0.01, 1e-4));
}

#[test]
fn normals_and_descriptors_are_cancelled() {
    let points = fibonacci_sphere(POINTS);
    check(1, |watcher| estimate_normals(watched(points.view(), watcher)));
    check(1, |watcher| shot(watched(points.view(), watcher), points.view(), 0.4));
}
