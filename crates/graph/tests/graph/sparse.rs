use mscat_graph::{
    Error, Search, SparseGraph, Sparsity, connected_components, locality_order, nearest_neighbours,
};
use ndarray::{Array2, Axis, s};

use crate::clouds::{
    adaptive_kernel, awkward, gaussian, largest_difference, on_threads, sorted, squared_distances,
};

fn nearest(count: usize) -> Sparsity {
    Sparsity { neighbours: Some(count), ..Sparsity::default() }
}

#[test]
fn keeps_the_entries_that_the_definition_keeps() {
    let settings = [
        (Some(2), None),
        (Some(15), None),
        (Some(900), None),
        (None, Some(0.01)),
        (Some(10), Some(0.2)),
        (None, Some(1.0)),
    ];
    for (name, points) in awkward() {
        let (kernel, distances) = (adaptive_kernel(&points, 3), squared_distances(&points).mapv(f64::sqrt));
        for (neighbours, threshold) in settings {
            let rank = neighbours.unwrap_or(usize::MAX).min(points.nrows() - 1);
            let reach = distances.map_axis(Axis(1), |row| sorted(row.to_vec())[rank]);
            let expected = Array2::from_shape_fn(kernel.dim(), |(i, k)| {
                let kept =
                    distances[[i, k]] <= reach[i].max(reach[k]) && kernel[[i, k]] >= threshold.unwrap_or(0.0);
                if kept { kernel[[i, k]] } else { 0.0 }
            });
            let sparsity = Sparsity { neighbours, threshold, search: Search::Exact };
            let weights = SparseGraph::new(points.view(), 3, sparsity).unwrap().weights.to_dense();
            assert!(largest_difference(&weights, &expected) < 1e-15, "{name}, {sparsity:?}");
            assert_eq!(weights, weights.t(), "{name}, {sparsity:?}");
        }
    }
}

#[test]
fn finds_the_nearest_other_rows_by_either_search() {
    for (name, points) in awkward() {
        let distances = squared_distances(&points).mapv(f64::sqrt);
        let many = 3 * points.nrows() / 5;
        let approximate = cfg!(feature = "hnsw").then_some((Search::Hnsw, 4, points.nrows() / 25));
        for (search, count, allowed) in
            [(Search::Exact, 4, 0), (Search::Exact, many, 0)].into_iter().chain(approximate)
        {
            let found = nearest_neighbours(points.view(), count, search).unwrap();
            let mut missed = 0;
            for (row, others) in found.indices.outer_iter().enumerate() {
                let farthest = sorted(distances.row(row).to_vec())[count];
                assert!(others.iter().all(|&other| other != row), "{name}");
                assert_eq!(found.distances.row(row), others.mapv(|other| distances[[row, other]]), "{name}");
                missed += found.distances.row(row).iter().filter(|&&distance| distance > farthest).count();
            }
            assert!(missed <= allowed, "{name}, {search:?}: {missed}");
        }
    }
}

#[test]
#[cfg(not(feature = "hnsw"))]
fn the_approximate_search_names_its_cargo_feature() {
    let error = nearest_neighbours(gaussian(50, 2, 0).view(), 3, Search::Hnsw).unwrap_err();
    assert!(error.to_string().contains("Cargo feature hnsw"), "{error}");
}

#[test]
fn exact_graphs_repeat_on_any_threads() {
    let points = gaussian(9000, 10, 0);
    let build = || SparseGraph::new(points.view(), 3, nearest(15)).unwrap();
    assert!(on_threads(1, build) == on_threads(3, build));
}

#[test]
#[cfg(feature = "hnsw")]
fn approximate_graphs_have_high_recall_and_repeat_on_any_threads() {
    let points = gaussian(20_000, 6, 0);
    let exact = SparseGraph::new(points.view(), 3, nearest(15)).unwrap();
    let build =
        || SparseGraph::new(points.view(), 3, Sparsity { search: Search::Hnsw, ..nearest(15) }).unwrap();
    let graph = on_threads(1, build);
    assert!(graph == on_threads(3, build) && graph != exact);
    assert!(graph.weights == graph.weights.transpose_view().to_csr());
    let found =
        exact.weights.iter().filter(|(_, (i, k))| graph.weights.get(*i as usize, *k as usize).is_some());
    assert!(found.count() as f64 >= 0.99 * exact.weights.nnz() as f64);
}

#[test]
#[cfg(feature = "hnsw")]
fn the_approximate_search_keeps_its_recall_on_awkward_clouds() {
    let changed = |change: fn(usize, f64) -> f64| {
        let mut points = gaussian(10_000, 3, 1);
        points.indexed_iter_mut().for_each(|((row, _), x)| *x = change(row, *x));
        points
    };
    for (name, points) in [
        ("finer than f32", changed(|row, x| x + 1e9 * (row % 3) as f64)),
        ("heavy tails", changed(|_, x| x.powi(7))),
        ("many clusters", changed(|row, x| x + 100.0 * (row % 500) as f64)),
    ] {
        let [exact, found] = [Search::Exact, Search::Hnsw]
            .map(|search| nearest_neighbours(points.view(), 30, search).unwrap());
        let missed =
            found.distances.indexed_iter().filter(|&((row, _), &far)| far > exact.distances[[row, 29]]);
        assert!(missed.count() <= 30 * 10_000 / 100, "{name}");
    }
}

#[test]
fn counts_components() {
    let mut points = gaussian(300, 3, 0);
    points.slice_mut(s![100..150, ..]).mapv_inplace(|x| x + 100.0);
    let graph = SparseGraph::new(points.view(), 3, nearest(10)).unwrap();
    let components = connected_components(graph.weights.view());
    assert_eq!(components.sizes, [250, 50]);
    assert!(
        components.labels.iter().enumerate().all(|(row, &label)| (label == 1) == (100..150).contains(&row))
    );
}

#[test]
fn locality_order_is_a_permutation_that_shortens_steps() {
    let points = gaussian(20_000, 2, 0);
    let order: Vec<usize> =
        locality_order(points.view()).unwrap().into_iter().map(|row| row as usize).collect();
    assert!(sorted(order.iter().map(|&row| row as f64)).into_iter().eq((0..20_000).map(f64::from)));
    let walk = |points: &Array2<f64>| (&points.slice(s![1.., ..]) - &points.slice(s![..-1, ..])).abs().sum();
    assert!(walk(&points.select(Axis(0), &order)) < walk(&points) / 5.0);
}

#[test]
fn refuses_what_cannot_fit_and_senseless_settings() {
    let error = |points: &Array2<f64>, sparsity| SparseGraph::new(points.view(), 3, sparsity).unwrap_err();
    let mut points = gaussian(30_000, 2, 0);
    assert!(matches!(error(&points, nearest(20_000)), Error::TooManyEntries { .. }));
    assert!(matches!(error(&points, nearest(0)), Error::Setting { name: "neighbours", .. }));
    for threshold in [-0.1, 1.5, f64::NAN] {
        let sparsity = Sparsity { threshold: Some(threshold), ..Sparsity::default() };
        assert!(matches!(error(&points, sparsity), Error::Setting { name: "threshold", .. }));
    }
    points.slice_mut(s![50.., ..]).fill(0.0);
    assert!(matches!(error(&points, nearest(15)), Error::TooManyRepeats { row: 50, copies: 29_950, .. }));
}
