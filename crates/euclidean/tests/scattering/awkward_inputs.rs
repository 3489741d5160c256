//! Sizes and values that either work or get an error naming the cause.

use mscat_euclidean::{Border, Error, FeatureSettings, Filters, ImageSettings, Network, SeriesSettings};
use mscat_progress::testing::assert_cancellable;
use mscat_progress::watched;
use ndarray::{Array1, Array2, ArrayD, Axis};
use serde_json::{Value, from_value, json};

use crate::{noise, worst_error};

/// A constant passes through order 0 and leaves every other path empty.
fn check_constant(network: &Network<f64>, shape: &[usize]) {
    let input = ArrayD::from_elem(shape, 3.0);
    let coefficients = network.coefficients(&input).unwrap();
    for (path, row) in network.paths().iter().zip(coefficients.outer_iter()) {
        let expected = if path.order() == 0 { 3.0 } else { 0.0 };
        assert!(row.iter().all(|value| (value - expected).abs() < 1e-3), "{shape:?}, {path}");
    }
    assert_eq!(network.scalograms(&input).unwrap()[0], input);
    let settings =
        FeatureSettings { normalise: true, pool_rotations: true, segments: Some(3), ..Default::default() };
    assert!(network.features(&input, &settings).unwrap().iter().all(|value| value.is_finite()));
}

#[test]
fn every_small_size_works() {
    for (filters, least) in
        [(Filters::Morlet, 5), (Filters::Kymatio { scales: 1 }, 2), (Filters::Kymatio { scales: 3 }, 8)]
    {
        for (border, oversampling) in [(Border::Reflect, 0), (Border::Periodic, 0), (Border::Reflect, 1)] {
            for length in least..70 {
                let settings = SeriesSettings { filters, border, oversampling, ..Default::default() };
                check_constant(&Network::series(length, &settings).unwrap(), &[length]);
            }
            for shape in [[least, least], [least, 31], [17, least + 1], [45, 45], [32, 48]] {
                let settings = ImageSettings { filters, border, oversampling, ..Default::default() };
                check_constant(&Network::image(shape, &settings).unwrap(), &shape);
            }
        }
    }
}

#[test]
fn a_long_odd_signal_may_be_a_column() {
    let signal = noise(&[301_703], 1).mapv(|value| value as f32);
    let kymatio = SeriesSettings { filters: Filters::Kymatio { scales: 6 }, ..Default::default() };
    for settings in [SeriesSettings::default(), kymatio] {
        let network = Network::series(301_703, &settings).unwrap();
        let column = network.coefficients(&signal.view().insert_axis(Axis(1))).unwrap();
        assert_eq!(column, network.coefficients(&signal).unwrap());
    }
}

#[test]
fn very_loud_and_very_quiet_inputs_keep_their_precision() {
    let x = noise(&[500], 2);
    let expected = Network::series(500, &SeriesSettings::default()).unwrap().coefficients(&x).unwrap();
    let network = Network::series(500, &SeriesSettings::default()).unwrap();
    for loudness in [1e-30, 1.0, 1e29] {
        let found = network.coefficients(&x.mapv(|value| (value * loudness) as f32)).unwrap();
        assert!(worst_error(found.mapv(|value| f64::from(value) / loudness), &expected) < 1e-5);
    }
}

#[test]
fn bad_arrays_are_named() {
    let network = Network::series(100, &SeriesSettings::default()).unwrap();
    let mut batch = Array2::<f32>::zeros((3, 100));
    for bad in [f32::NAN, f32::NEG_INFINITY, 1e35] {
        batch[[2, 41]] = bad;
        assert!(network.coefficients(&batch).unwrap_err().to_string().starts_with("the input at [2, 41] is"));
    }
    let shape = Error::Shape { found: vec![100, 3], expected: vec![100] };
    assert_eq!(network.coefficients(&batch.t()), Err(shape));
    let no_segments = FeatureSettings { segments: Some(0), ..Default::default() };
    assert!(network.features(&Array1::zeros(100), &no_segments).is_err());
    assert_eq!(network.responses(2, &[0.0]).unwrap_err(), Error::NoSuchBank { bank: 2, banks: 2 });
    assert_eq!(
        network.feature_rows(&Array2::zeros((0, 100)), &FeatureSettings::pooled()).unwrap().nrows(),
        0
    );
}

#[test]
fn cancelled_work_gives_an_error_and_not_half_a_result() {
    let is_cancelled = |error: &Error| *error == Error::Cancelled;
    let (batch, pooled) = (noise(&[5, 100], 3), FeatureSettings::pooled());
    let network = Network::series(100, &SeriesSettings::default()).unwrap();
    assert_cancellable(6, is_cancelled, |watcher| network.coefficients(watched(&batch, watcher)));
    assert_cancellable(6, is_cancelled, |watcher| network.scalograms(watched(&batch, watcher)));
    assert_cancellable(6, is_cancelled, |watcher| network.feature_rows(watched(&batch, watcher), &pooled));
    let recordings = [[0.0; 90]; 3];
    assert_cancellable(4, is_cancelled, |watcher| {
        network.recording_rows(watched(&recordings, watcher), &pooled)
    });

    // One large item is cancelled between its paths.
    let image = noise(&[128, 128], 4);
    let network = Network::image([128, 128], &ImageSettings::kymatio(2)).unwrap();
    assert_cancellable(8, is_cancelled, |watcher| network.coefficients(watched(&image, watcher)));
}

#[test]
fn bad_settings_and_oversized_jobs_are_refused() {
    let kymatio = |scales: usize| json!({"kymatio": {"scales": scales}});
    let cases: [(&[usize], Value, &str); 20] = [
        (
            &[8000],
            json!({"sample_rate": 8000, "invariance": 2}),
            "spans 16000 samples, more than the input's 8000",
        ),
        (&[100], json!({"filters": kymatio(8)}), "spans 256 samples, more than the input's 100"),
        (&[8000], json!({"invariance": 0.5}), "spans 1 samples, but a wavelet needs at least 5"),
        (&[0], json!({}), "the length of the series is 0"),
        (&[1], json!({}), "more than the input's 1"),
        (&[100], json!({"sample_rate": 0}), "the sample rate is 0"),
        (&[100], json!({"invariance": -1}), "the invariance scale is -1"),
        (&[100], json!({"quality": []}), "the number of filter banks is 0"),
        (&[100], json!({"quality": [8, 0]}), "a quality factor is 0"),
        (&[100], json!({"filters": kymatio(99)}), "the number of scales is 99"),
        (&[1 << 30], json!({"filters": kymatio(24)}), "points in one transform"),
        (&[1 << 30], json!({}), "points in one transform"),
        (&[1 << 16], json!({"quality": [8, 8, 8, 8], "prune": false}), "paths, over the limit"),
        (&[32, 64], json!({"filters": kymatio(6)}), "spans 64 pixels, more than the input's 32"),
        (&[1, 64], json!({}), "more than the input's 1"),
        (&[32, 32], json!({"rotations": [4, 4, 4]}), "3 rotation counts were given for 2"),
        (&[32, 32], json!({"rotations": [0]}), "a rotation count is 0"),
        (&[32, 32], json!({"filters": kymatio(2), "quality": [2, 1]}), "fix a quality factor at 1"),
        (&[100_000, 100_000], json!({"invariance": 50_000}), "points in one transform"),
        (&[512, 512], json!({"quality": [64], "rotations": [32]}), "wavelets in a bank"),
    ];
    for (shape, settings, cause) in cases {
        let network = match *shape {
            [rows, columns] => Network::<f32>::image([rows, columns], &from_value(settings).unwrap()),
            _ => Network::series(shape[0], &from_value(settings).unwrap()),
        };
        let message = network.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
