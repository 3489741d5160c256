//! Feature matrices and rows, against the coefficients they come from.

use mscat_euclidean::{FeatureSettings, Filters, ImageSettings, Network, SeriesSettings, recording_rows};
use ndarray::{Array1, Axis, s};

use crate::{noise, worst_error};

fn short_scale() -> SeriesSettings {
    SeriesSettings { invariance: Some(128.0), ..Default::default() }
}

#[test]
fn logs_and_segments_follow_from_the_coefficients() {
    let (network, x) = (Network::series(1024, &short_scale()).unwrap(), noise(&[1024], 1));
    let coefficients = network.coefficients(&x).unwrap();
    assert_eq!(network.features(&x, &FeatureSettings::default()).unwrap(), coefficients);

    let logs = coefficients.mapv(|value| (value.abs() + 1e-6).ln());
    let expected =
        logs.into_shape_with_order((network.paths().len(), 4, 8)).unwrap().mean_axis(Axis(2)).unwrap();
    let settings = FeatureSettings { segments: Some(4), ..FeatureSettings::pooled() };
    assert!(worst_error(network.feature_rows(&x, &settings).unwrap(), &expected) < 1e-14);
    assert_eq!(network.feature_names(&settings).unwrap()[3..5], ["S0_t3", "S1_j0_t0"]);
}

#[test]
fn normalising_divides_by_the_parent() {
    let (network, x) = (Network::series(1024, &short_scale()).unwrap(), noise(&[1024], 2));
    let coefficients = network.coefficients(&x).unwrap();
    let magnitude = network.coefficients(&x.abs()).unwrap();
    let found = network.features(&x, &FeatureSettings { normalise: true, ..Default::default() }).unwrap();
    for (row, path) in network.paths().iter().enumerate().skip(1) {
        let parents = if path.order() == 1 { &magnitude } else { &coefficients };
        let divisor = &parents.slice(s![path.parent.unwrap(), ..]) + 1e-6;
        let expected = &coefficients.slice(s![row, ..]) / divisor;
        assert!(worst_error(found.slice(s![row, ..]).to_vec(), &expected) < 1e-14, "{path}");
    }
}

#[test]
fn colour_images_give_one_row_each_with_every_column_named() {
    let network = Network::image([32, 40], &ImageSettings::default()).unwrap();
    let colours_last = noise(&[2, 32, 40, 3], 3);
    let batch = colours_last.view().permuted_axes(vec![0, 3, 1, 2]);
    let settings = FeatureSettings { pool_rotations: true, segments: Some(2), ..Default::default() };
    let (rows, names) =
        (network.feature_rows(&batch, &settings).unwrap(), network.feature_names(&settings).unwrap());
    // Order 0, three scales at order 1, and at order 2 three pairs of scales at six relative angles.
    assert_eq!(names.len(), (1 + 3 + 3 * 6) * 4);
    assert_eq!(names.iter().collect::<std::collections::BTreeSet<_>>().len(), names.len());
    assert_eq!(rows.dim(), (2, 3 * names.len()));
    let blue = network.feature_rows(&colours_last.slice(s![1, .., .., 2]), &settings).unwrap();
    assert_eq!(rows.slice(s![1..2, 2 * names.len()..]), blue);
}

#[test]
fn recordings_of_unequal_length_give_comparable_rows() {
    let tone = |length: usize, step: f64| (0..length).map(|at| (at as f64 * step).sin()).collect::<Vec<_>>();
    let recordings = [tone(3000, 0.5), tone(1777, 1.5), tone(2222, 0.5), tone(3000, 1.5)];
    let pooled = FeatureSettings { segments: Some(1), ..Default::default() };
    for filters in [Filters::Morlet, Filters::Kymatio { scales: 7 }] {
        let rows =
            recording_rows(&recordings, &SeriesSettings { filters, ..short_scale() }, &pooled).unwrap();
        let gap = |a: usize, b: usize| crate::distance(&rows.row(a).to_owned(), &rows.row(b).to_owned());
        assert!(gap(0, 2) < 0.05 && gap(1, 3) < 0.05 && gap(0, 3) > 1.0);
    }
    let message =
        |settings, features| recording_rows(&recordings, &settings, &features).unwrap_err().to_string();
    assert!(message(SeriesSettings::default(), pooled.clone()).contains("the invariance scale is set"));
    assert!(message(short_scale(), FeatureSettings::default()).contains("the number of segments is set"));
    let long_scale = SeriesSettings { invariance: Some(2000.0), ..Default::default() };
    assert!(message(long_scale, pooled).starts_with("recording 1: the invariance scale spans 2000 samples"));
}

#[test]
fn silence_stays_finite() {
    let network = Network::series(1000, &short_scale()).unwrap();
    for floor in [1e-6, 1e-300] {
        let settings = FeatureSettings { normalise: true, log: true, floor, ..Default::default() };
        let features = network.features(&Array1::<f32>::zeros(1000), &settings).unwrap();
        assert!(features.iter().all(|value| value.is_finite() && *value < -13.0));
    }
}

#[test]
fn a_segment_can_be_its_median_or_its_largest_frame() {
    use mscat_euclidean::Pooling;
    let settings = SeriesSettings { invariance: Some(16.0), ..Default::default() };
    let (network, signal) = (Network::series(100, &settings).unwrap(), noise(&[100], 1));
    let [median, max] = [Pooling::Median, Pooling::Max].map(|pooling| {
        network
            .features(&signal, &FeatureSettings { segments: Some(1), pooling, ..Default::default() })
            .unwrap()
    });
    for (path, frames) in network.coefficients(&signal).unwrap().outer_iter().enumerate() {
        let above = |level: f64| frames.iter().filter(|&&value| value > level).count();
        assert_eq!((frames.len(), above(median[[path, 0]]), above(max[[path, 0]])), (25, 12, 0));
        assert!(frames.iter().any(|&value| value == max[[path, 0]]));
    }
}

#[test]
fn with_its_unit_a_tiny_signal_has_the_same_normalised_logarithms() {
    let (network, signal) = (Network::series(256, &SeriesSettings::default()).unwrap(), noise(&[256], 1));
    let [usual, tiny] = [1.0, 1e-13].map(|unit| {
        let settings = FeatureSettings { normalise: true, unit, ..FeatureSettings::pooled() };
        network.features(&(&signal * unit), &settings).unwrap()
    });
    // Order 0 is divided by nothing, so it keeps the unit.
    assert!((usual[[0, 0]] - tiny[[0, 0]] - 1e13_f64.ln()).abs() < 1e-9);
    assert!(usual.iter().zip(&tiny).skip(1).all(|(a, b)| (a - b).abs() < 1e-9));
}
