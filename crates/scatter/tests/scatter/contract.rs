//! The accuracy contract.

use faer::Mat;
use mscat_diffusion::{Markov, Strategy};
use mscat_graph::{SparseGraph, Sparsity};
use mscat_scatter::{Nonlinearity, Scattering, diracs};
use ndarray::Array2;

use crate::formulas::{self, affinities, filters, walk, worst_error};
use mscat_datasets::clouds::{Cloud, white_noise};

/// Room for the kernel of these small clouds, but not for its whole powers, which a large cloud never has.
const KERNEL_ALONE: usize = 3 << 20;
/// Room for only one triangle of the kernel of 500 points, as for a large cloud.
const TRIANGLE: usize = 1 << 20;

fn third_order() -> Scattering {
    Scattering { order: 3, ..Scattering::default() }
}

fn check(case: &str, settings: &Scattering, walk: &Markov, filters: &[Mat<f64>], signals: &Array2<f64>) {
    let truth = formulas::moments(settings, filters, signals.view());
    for memory in [Markov::MEMORY, KERNEL_ALONE, TRIANGLE] {
        let ours = settings.moments(&walk.clone().with_memory(memory), signals.view()).unwrap().values;
        let error = worst_error(&ours, &truth, &formulas::bounds(settings, filters, signals.view()));
        println!("{case}, in {memory} bytes: {error:.4}");
        assert!(error <= 1.0, "{case} uses {error} of the contract in {memory} bytes");
    }
}

/// The crate `mscat-diffusion` tests that a forced strategy is the one that runs.
#[test]
fn every_strategy_keeps_the_contract() {
    let nearest = Sparsity { neighbours: Some(10), ..Sparsity::default() };
    for cloud in Cloud::ALL {
        let points = cloud.sample(420, 6, 2);
        let graph = SparseGraph::new(points.view(), 3, nearest).unwrap();
        let sparse = Mat::from_fn(420, 420, |i, k| graph.weights.get(i, k).copied().unwrap_or(0.0));
        let signals = ndarray::concatenate![
            ndarray::Axis(1),
            points,
            white_noise(420, 2, 9),
            diracs(points.view(), 2, 0).unwrap()
        ];
        for (walk, affinities) in [(walk(&points), affinities(&points)), (Markov::from(graph), sparse)] {
            let (settings, filters) = (Scattering::default(), filters(&affinities, 8));
            let truth = formulas::moments(&settings, &filters, signals.view());
            let bounds = formulas::bounds(&settings, &filters, signals.view());
            for strategy in Strategy::ALL {
                let ours = settings.moments(&walk.clone().with_strategy(strategy), signals.view()).unwrap();
                let error = worst_error(&ours.values, &truth, &bounds);
                assert!(error <= 1.0, "{cloud:?} uses {error} of the contract by {strategy:?}");
            }
        }
    }
}

#[test]
fn hard_clouds_keep_the_contract() {
    for cloud in Cloud::ALL {
        for (size, dimensions) in [(500, 3), (700, 20)] {
            let points = cloud.sample(size, dimensions, 1);
            let (walk, filters) = (walk(&points), filters(&affinities(&points), 8));
            let spikes = diracs(points.view(), 8, 0).unwrap();
            for (name, signals) in
                [("coordinates", &points), ("noise", &white_noise(size, 5, 9)), ("Diracs", &spikes)]
            {
                check(
                    &format!("{cloud:?} in {dimensions}, {name}"),
                    &third_order(),
                    &walk,
                    &filters,
                    signals,
                );
            }
        }
    }
}

#[test]
fn errors_that_gather_on_a_few_points_keep_the_contract() {
    for (cloud, seed) in [Cloud::RarePopulations, Cloud::HeavyTails]
        .into_iter()
        .flat_map(|cloud| (0..6).map(move |seed| (cloud, seed)))
    {
        let points = cloud.sample(600, 10, seed);
        let (walk, filters) = (walk(&points), filters(&affinities(&points), 8));
        for signals in [&points, &white_noise(600, 4, seed + 50)] {
            check(&format!("{cloud:?}, seed {seed}"), &third_order(), &walk, &filters, signals);
        }
    }
}

#[test]
fn sparse_graphs_keep_the_contract() {
    let nearest = |count| Sparsity { neighbours: Some(count), ..Sparsity::default() };
    let above = |threshold| Sparsity { threshold: Some(threshold), ..Sparsity::default() };
    for cloud in Cloud::ALL {
        let points = cloud.sample(500, 8, 7);
        for sparsity in [nearest(1), nearest(15), above(0.05)] {
            let graph = SparseGraph::new(points.view(), 3, sparsity).unwrap();
            let dense = Mat::from_fn(500, 500, |i, k| graph.weights.get(i, k).copied().unwrap_or(0.0));
            check(
                &format!("{cloud:?}, {sparsity:?}"),
                &third_order(),
                &Markov::from(graph),
                &filters(&dense, 8),
                &points,
            );
        }
    }
}

#[test]
fn a_bipartite_graph_of_the_users_own_keeps_the_contract() {
    let ring =
        Array2::from_shape_fn((400, 400), |(i, k)| f64::from(i.abs_diff(k) == 1 || i.abs_diff(k) == 399));
    let walk = Markov::from_affinities(sprs::CsMatI::csr_from_dense(ring.view(), 0.0)).unwrap();
    for settings in [third_order(), Scattering { scales: 14, order: 1, ..Scattering::default() }] {
        let filters = filters(&Mat::from_fn(400, 400, |i, k| ring[(i, k)]), settings.scales);
        check("an even ring", &settings, &walk, &filters, &white_noise(400, 64, 8));
    }
}

#[test]
fn every_small_size_keeps_the_contract() {
    for size in [4, 5, 17, 95, 96, 97, 193] {
        let points = white_noise(size, 4, size as u64);
        check(
            &format!("{size} points"),
            &third_order(),
            &walk(&points),
            &filters(&affinities(&points), 8),
            &points,
        );
    }
}

#[test]
fn other_settings_keep_the_contract() {
    let default = Scattering::default;
    let settings = [
        Scattering { tolerance: 1e-9, ..third_order() },
        Scattering { order: 0, ..default() },
        Scattering { order: 1, moments: 11, ..default() },
        Scattering { order: 5, scales: 4, moments: 1, ..default() },
        Scattering { scales: 0, ..default() },
        Scattering { scales: 13, ..default() },
        Scattering { nonlinearity: Nonlinearity::Relu, ..third_order() },
        Scattering { nonlinearity: Nonlinearity::LeakyRelu(0.1), ..default() },
        Scattering { nonlinearity: Nonlinearity::Sigmoid, ..default() },
    ];
    for points in [Cloud::Cells.sample(400, 12, 2), Cloud::Circle.sample(300, 3, 2)] {
        for settings in &settings {
            check(
                &format!("{settings:?}"),
                settings,
                &walk(&points),
                &filters(&affinities(&points), settings.scales),
                &points,
            );
        }
    }
}

#[test]
fn signals_of_any_number_size_and_smoothness_keep_the_contract() {
    let points = Cloud::FarClusters.sample(300, 10, 3);
    let mut signals = white_noise(300, 600, 4);
    signals.column_mut(1).mapv_inplace(|value| value * 1e60);
    signals.column_mut(2).mapv_inplace(|value| value * 1e-60);
    signals.column_mut(599).assign(&points.column(0));
    signals.column_mut(598).indexed_iter_mut().for_each(|(point, value)| *value = (point % 3) as f64);
    check("600 signals", &Scattering::default(), &walk(&points), &filters(&affinities(&points), 8), &signals);
}

#[test]
fn whole_powers_keep_the_contract_at_every_smoothness() {
    let settings = Scattering { scales: 12, ..Scattering::default() };
    for cloud in [Cloud::Circle, Cloud::SwissRoll, Cloud::FarClusters, Cloud::RarePopulations] {
        let points = cloud.sample(350, 3, 4);
        let (walk, filters) = (walk(&points), filters(&affinities(&points), settings.scales));
        // The roughness steps through the level at which single precision is given up.
        for roughness in (0..12).map(|step| 0.1 * 0.7f64.powi(step)) {
            let signals =
                &points / &points.std_axis(ndarray::Axis(0), 0.0) + white_noise(350, 3, 5) * roughness;
            check(&format!("{cloud:?}, roughness {roughness:.4}"), &settings, &walk, &filters, &signals);
        }
    }
}

/// Single precision serves these through refined eigenvalues, until the signals are too smooth even for that.
#[test]
fn separate_populations_keep_the_contract_at_every_distance() {
    let cells = Cloud::Cells.sample(600, 12, 3);
    for (populations, distance) in
        [2, 6, 12].into_iter().flat_map(|count| [3.0, 6.0, 12.0, 30.0, 100.0, 400.0].map(|far| (count, far)))
    {
        // The first population is small, and the later ones are ever larger.
        let population =
            |cell: usize| ((cell.saturating_sub(12) as f64 / 588.0).sqrt() * f64::from(populations)) as usize;
        let offsets = Array2::from_shape_fn(cells.dim(), |(cell, marker)| {
            distance * f64::from(population(cell) == marker)
        });
        let points = &cells + offsets;
        let filters = filters(&affinities(&points), 8);
        check(
            &format!("{populations} at {distance}"),
            &Scattering::default(),
            &walk(&points),
            &filters,
            &points,
        );
    }
}

/// Among so many, few pairs matter. The kernel is pruned, and its slow modes are refined as a small one's are.
#[test]
fn many_equal_populations_keep_the_contract_at_every_distance() {
    let cells = Cloud::Cells.sample(700, 20, 4);
    for (populations, distance) in
        [7, 13, 20].into_iter().flat_map(|count| [12.0, 18.0, 40.0, 100.0, 400.0].map(|far| (count, far)))
    {
        let offset = |(cell, marker): (usize, usize)| distance * f64::from(cell % populations == marker);
        let points = &cells + Array2::from_shape_fn(cells.dim(), offset);
        let filters = filters(&affinities(&points), 8);
        check(&format!("{populations} at {distance}"), &third_order(), &walk(&points), &filters, &points);
    }
}

#[test]
fn equal_terms_that_round_alike_keep_the_contract() {
    for seed in 0..6 {
        let (places, levels) = (white_noise(8, 3, seed), white_noise(8, 8, seed + 20));
        let far = |point: usize| (point / 192) as f64;
        let points = Array2::from_shape_fn((384, 3), |(point, k)| places[(point / 48, k)] + 1e3 * far(point));
        let (walk, filters) = (walk(&points), filters(&affinities(&points), 8));
        for roughness in [0.003, 0.005, 0.01, 0.03] {
            let signals = Array2::from_shape_fn((384, 8), |(point, k)| {
                far(point) + roughness * levels[(point / 48, k)]
            });
            check(
                &format!("seed {seed}, roughness {roughness}"),
                &Scattering::default(),
                &walk,
                &filters,
                &signals,
            );
        }
    }
}

#[test]
fn recomputed_tiles_give_the_same_bytes_as_stored_ones() {
    let points = Cloud::Cells.sample(500, 12, 5);
    let within = |memory| third_order().moments(&walk(&points).with_memory(memory), points.view()).unwrap();
    assert_eq!(within(0), within(TRIANGLE));
    assert_eq!(within(300_000), within(TRIANGLE));
}

#[test]
fn values_at_the_points_equal_the_formulas() {
    for points in [Cloud::Cells.sample(400, 12, 6), Cloud::Circle.sample(600, 3, 6)] {
        let (settings, walk, filters) =
            (Scattering::default(), walk(&points), filters(&affinities(&points), 8));
        let propagated = formulas::propagate(&settings, &filters, points.view());
        let smoothed: Vec<_> = propagated.iter().map(|values| &filters[9] * values).collect();
        let filtered: Vec<_> = filters.iter().map(|filter| filter * &propagated[0]).collect();
        let bounds = formulas::bounds(&settings, &filters, points.view());
        for (ours, truth) in [
            (settings.embedding(&walk, points.view()).unwrap(), &propagated),
            (settings.smoothed_embedding(&walk, points.view()).unwrap(), &smoothed),
            (settings.wavelet_transform(&walk, points.view()).unwrap(), &filtered),
        ] {
            assert_eq!(ours.dim(), (points.nrows(), points.ncols(), truth.len()));
            for (signal, path) in ndarray::indices((points.ncols(), truth.len())) {
                let errors = faer::Col::from_fn(points.nrows(), |i| {
                    ours[(i, signal, path)] - truth[path][(i, signal)]
                });
                assert!(
                    errors.norm_l2() / (points.nrows() as f64).sqrt() <= bounds[signal],
                    "signal {signal}, path {path}"
                );
            }
        }
    }
}

#[test]
fn the_sigmoid_of_a_constant_or_tiny_signal_is_a_half() {
    let (points, noise) = (Cloud::Cells.sample(300, 3, 8), white_noise(300, 1, 9));
    let settings = Scattering { nonlinearity: Nonlinearity::Sigmoid, moments: 16, ..Scattering::default() };
    for signal in [&noise * 0.0, &noise * 0.0 + 3.0, &noise * 1e-21, &noise * 1e-200] {
        let roots = settings.moments(&walk(&points), signal.view()).unwrap().roots();
        assert!(roots.slice(ndarray::s![0, 1.., ..]).iter().all(|root| (root - 0.5).abs() < 1e-12));
    }
}
