//! What must hold whatever the cloud.

use faer::{Mat, Side};
use mscat_scatter::{Error, Scattering, content_order, diracs};
use ndarray::{Array2, Axis};

use crate::formulas::{affinities, walk, worst_error};
use mscat_datasets::clouds::{Cloud, white_noise};

fn assert_same_features(
    case: &str,
    before: (&Array2<f64>, &Array2<f64>),
    after: (&Array2<f64>, &Array2<f64>),
) {
    let settings = Scattering { order: 3, ..Scattering::default() };
    let [before, after] =
        [before, after].map(|(points, signals)| settings.moments(&walk(points), signals.view()).unwrap());
    let error = worst_error(&after.values, &before.values, &before.resolutions);
    assert!(error <= 1.0, "{case} changes features by {error} of the contract");
}

#[test]
fn the_order_of_the_points_does_not_matter() {
    for cloud in Cloud::ALL {
        let points = cloud.sample(400, 10, 1);
        let shuffled = points.select(Axis(0), &content_order(points.view(), 7));
        assert_same_features(&format!("shuffling {cloud:?}"), (&points, &points), (&shuffled, &shuffled));
    }
}

#[test]
fn rigid_motion_does_not_matter() {
    let noise = white_noise(10, 10, 2);
    let rotation = Mat::from_fn(10, 10, |i, k| noise[(i, k)]).qr().compute_Q();
    for cloud in Cloud::ALL {
        let points = cloud.sample(400, 10, 2);
        let moved = Array2::from_shape_fn(points.dim(), |(i, k)| {
            50.0 + (0..10).map(|m| points[(i, m)] * rotation[(m, k)]).sum::<f64>()
        });
        assert_same_features(&format!("moving {cloud:?}"), (&points, &points), (&moved, &points));
    }
}

#[test]
fn wavelets_keep_the_frame_bound_of_the_lowest_eigenvalue() {
    for cloud in [Cloud::Cells, Cloud::Circle, Cloud::SwissRoll, Cloud::Outlier] {
        let points = cloud.sample(300, 3, 3);
        let affinities = affinities(&points);
        let degrees: Vec<f64> = affinities.col_iter().map(|column| column.sum()).collect();
        let symmetric = Mat::from_fn(300, 300, |i, k| affinities[(i, k)] / (degrees[i] * degrees[k]).sqrt());
        let eigen = symmetric.self_adjoint_eigen(Side::Lower).unwrap();
        let lowest = eigen.S()[0];
        let bands: f64 = (0..8).map(|j| (lowest.powi(1 << j) - lowest.powi(2 << j)).powi(2)).sum();
        let gain = (1.0 - lowest).powi(2) + bands + lowest.powi(512);
        let bound = gain.max(1.0);

        // The lowest eigenvector has that gain, and nothing passes it or 1.
        let mut signals = white_noise(300, 20, 4);
        signals
            .column_mut(0)
            .indexed_iter_mut()
            .for_each(|(i, value)| *value = eigen.U()[(i, 0)] / degrees[i].sqrt());
        let transform = Scattering::default().wavelet_transform(&walk(&points), signals.view()).unwrap();
        for (signal, filtered) in transform.axis_iter(Axis(1)).enumerate() {
            let energy: f64 = filtered.indexed_iter().map(|((i, _), value)| degrees[i] * value * value).sum();
            let ratio = energy
                / signals
                    .column(signal)
                    .iter()
                    .zip(&degrees)
                    .map(|(value, degree)| degree * value * value)
                    .sum::<f64>();
            assert!(ratio <= bound * (1.0 + 2e-4) && ratio > 0.1, "{cloud:?}: {ratio} against {bound}");
            assert!(signal > 0 || (ratio - gain).abs() < 2e-4, "{cloud:?}: {ratio} is not {gain}");
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    for points in [
        Cloud::Cells.sample(1200, 12, 5),
        Cloud::SwissRoll.sample(900, 3, 5),
        Cloud::Circle.sample(300, 3, 5),
    ] {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Scattering::default().moments(&walk(&points), points.view()).unwrap())
        };
        assert_eq!(on(1), on(2));
        assert_eq!(on(1), on(5));
    }
}

#[test]
fn diracs_follow_their_points_when_rows_move() {
    let points = Cloud::Cells.sample(200, 5, 6);
    let order: Vec<usize> = (0..200).rev().collect();
    let spikes = diracs(points.view(), 10, 3).unwrap();
    assert_eq!(diracs(points.select(Axis(0), &order).view(), 10, 3).unwrap(), spikes.select(Axis(0), &order));
    assert_eq!(spikes.sum_axis(Axis(0)).to_vec(), [1.0; 10]);
    assert_ne!(spikes, diracs(points.view(), 10, 4).unwrap());
}

#[test]
fn features_are_named_by_signal_path_and_power() {
    let names = Scattering { order: 3, ..Scattering::default() }.feature_names(&["a", "b"]);
    assert_eq!(names.len(), 2 * 520);
    assert_eq!(
        [&names[0], &names[7], &names[40], &names[519], &names[520]],
        ["a|j=|q=1", "a|j=0|q=4", "a|j=0.1|q=1", "a|j=6.7.8|q=4", "b|j=|q=1"]
    );
}

#[test]
fn roots_below_the_resolution_are_zero() {
    let points = white_noise(300, 20, 7);
    let moments = Scattering::default().moments(&walk(&points), points.view()).unwrap();
    let roots = moments.roots();
    assert_eq!(roots[(0, 9, 1)], 0.0, "the coarsest wavelet of a quickly mixing cloud");
    assert!((roots[(0, 1, 1)] - moments.values[(0, 1, 1)].sqrt()).abs() < 1e-15);
}

#[test]
fn units_scale_every_output_that_a_double_can_hold() {
    let points = white_noise(200, 3, 8);
    let outputs = |unit: f64, moments: usize| {
        let (points, settings) = (&points * unit, Scattering { moments, ..Scattering::default() });
        let walk = walk(&points);
        [
            settings.moments(&walk, points.view()).map(|moments| moments.roots() / unit),
            settings.embedding(&walk, points.view()).map(|embedding| embedding / unit),
        ]
    };
    for (exponent, moments, can_hold) in
        [(70, 4, true), (80, 4, false), (140, 2, true), (250, 1, true), (250, 4, false)]
    {
        let [roots, embedding] = outputs(1.0, moments).map(Result::unwrap);
        for unit in [10f64.powi(exponent), 10f64.powi(-exponent)] {
            let [scaled_roots, scaled_embedding] = outputs(unit, moments);
            assert!(
                (scaled_embedding.unwrap() - &embedding).iter().all(|error| error.abs() < 1e-3),
                "{unit:e}"
            );
            match scaled_roots {
                Ok(scaled) => {
                    assert!(can_hold && (scaled - &roots).iter().all(|error| error.abs() < 2e-4), "{unit:e}")
                }
                Err(Error::Overflow { .. }) => assert!(!can_hold && unit > 1.0),
                Err(Error::Underflow { .. }) => assert!(!can_hold && unit < 1.0),
                Err(error) => panic!("{error}"),
            }
        }
    }
    let covariances = Scattering::default().covariances(&walk(&points), (&points * 1e-160).view());
    assert!(matches!(covariances, Err(Error::Underflow { signal: 0, .. })));
}
