//! The choice of a strategy, and the accuracy of each.

use mscat_datasets::clouds::{Cloud, white_noise};
use mscat_diffusion::lowlevel::{Forecast, Workload};
use mscat_diffusion::{Diffusion, Error, Filter, Markov, Strategy};
use mscat_graph::{AdaptiveKernel, SparseGraph, Sparsity};
use mscat_progress::UNWATCHED;
use ndarray::{Array2, Axis, aview1, concatenate};

fn filters() -> [Filter; 3] {
    [Filter::band(0.0, 1.0), Filter::band(4.0, 8.0), Filter::low_pass(64.0)]
}

/// The strategy that runs for this many signals.
fn strategy_of(walk: &Markov, filters: &[Filter], signals: usize) -> Result<Strategy, Error> {
    let workload = Workload::once(filters, signals, 1e-5);
    let mut bank = walk.bank::<f64>(&workload, UNWATCHED)?;
    bank.optimise(&workload, f64::INFINITY, UNWATCHED)?;
    Ok(bank.strategy())
}

/// The [`filters`] applied one step of the walk at a time.
fn step_by_step(affinities: &Array2<f64>, signals: &Array2<f64>) -> [Array2<f64>; 3] {
    let walk = affinities / &affinities.sum_axis(Axis(1)).insert_axis(Axis(1));
    let after =
        Vec::from_iter(std::iter::successors(Some(signals.clone()), |now| Some(walk.dot(now))).take(65));
    [&after[0] - &after[1], &after[4] - &after[8], after[64].clone()]
}

#[test]
fn every_strategy_runs_when_forced_and_keeps_the_tolerance() {
    const POINTS: usize = 420;
    for cloud in Cloud::ALL {
        let points = cloud.sample(POINTS, 4, 1);
        let units = aview1(&[1.0, 1e-120, 1e120]);
        let signals = concatenate![Axis(1), points, (white_noise(POINTS, 3, 2) + 100.0) * units];
        let peaks = signals.fold_axis(Axis(0), f64::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        let mut kernel = Array2::zeros((POINTS, POINTS));
        let entries = kernel.as_slice_mut().unwrap();
        AdaptiveKernel::new(points.view(), 3).unwrap().fill_f64(0..POINTS, 0..POINTS, entries, POINTS);
        let nearest = Sparsity { neighbours: Some(8), ..Sparsity::default() };
        let graph = SparseGraph::new(points.view(), 3, nearest).unwrap();

        let all_pairs = Markov::all_pairs(points.view(), 3).unwrap();
        for (affinities, walk) in [(kernel, all_pairs), (graph.weights.to_dense(), Markov::from(graph))] {
            let truths = step_by_step(&affinities, &signals);
            for (strategy, tolerance) in Strategy::ALL.into_iter().flat_map(|one| [(one, 1e-3), (one, 1e-9)])
            {
                let walk = walk.clone().with_strategy(strategy);
                assert_eq!(strategy_of(&walk, &filters(), 7).unwrap(), strategy);
                let outputs = walk.apply(&filters(), signals.view(), tolerance).unwrap();
                for (output, truth) in outputs.axis_iter(Axis(2)).zip(&truths) {
                    let errors = (&output - truth).pow2().mean_axis(Axis(0)).unwrap().sqrt();
                    let shares = errors / (signals.std_axis(Axis(0), 0.0) * tolerance + &peaks * 1e-12);
                    assert!(shares.iter().all(|&share| share <= 1.0), "{cloud:?}, {strategy:?}: {shares}");
                }
            }
        }
    }
}

#[test]
fn the_forecast_decides() {
    let choose = |lanczos, squaring, series_needs_double| {
        Strategy::choose(Forecast { series: 100.0, series_needs_double, lanczos, squaring })
    };
    let never = f64::INFINITY;
    assert_eq!(choose(never, never, false), Strategy::Chebyshev);
    assert_eq!(choose(10.0, never, false), Strategy::Deflation);
    assert_eq!(choose(50.0, never, false), Strategy::Chebyshev);
    assert_eq!(choose(10.0, 20.0, false), Strategy::Squaring);
    assert_eq!(choose(never, 120.0, false), Strategy::Chebyshev);
    assert_eq!(choose(never, 120.0, true), Strategy::Squaring);
}

#[test]
fn each_strategy_is_chosen_for_the_work_that_it_suits() {
    let chosen = |cloud: Cloud, points, time, signals| {
        let walk = Markov::all_pairs(cloud.sample(points, 20, 0).view(), 3).unwrap();
        strategy_of(&walk, &[Filter::low_pass(time)], signals).unwrap()
    };
    assert_eq!(chosen(Cloud::Cells, 1500, 2.0, 1), Strategy::Chebyshev);
    assert_eq!(chosen(Cloud::Cells, 1500, 256.0, 200), Strategy::Deflation);
    assert_eq!(chosen(Cloud::Circle, 300, 4096.0, 1000), Strategy::Squaring);
}

#[test]
fn a_strategy_that_cannot_serve_is_refused() {
    let walk = Markov::all_pairs(white_noise(95, 2, 0).view(), 3).unwrap();
    for strategy in [Strategy::Deflation, Strategy::Squaring] {
        let result = strategy_of(&walk.clone().with_strategy(strategy), &[Filter::low_pass(3.0)], 1);
        assert!(matches!(result, Err(Error::Strategy(refused)) if refused == strategy));
    }
}
