//! Against the definition, as plain sums over the filters' waveforms, and against closed forms.

use std::f64::consts::TAU;

use mscat_euclidean::{Border, ImageSettings, Network, SeriesSettings};
use ndarray::{Array1, Array2, ArrayD, Axis, Ix2, s};
use num_complex::Complex64;

use crate::{noise, worst_error};

/// Circular convolution with a centred filter. A series is one row.
fn convolve(values: &Array2<f64>, filter: &Array2<Complex64>) -> Array2<Complex64> {
    let (rows, columns) = values.dim();
    let back =
        |at: usize, tap: usize, taps: usize, length: usize| (at + taps * length + taps / 2 - tap) % length;
    Array2::from_shape_fn((rows, columns), |(y, x)| {
        let terms = filter.indexed_iter().map(|((dy, dx), tap)| {
            tap * values[[back(y, dy, filter.nrows(), rows), back(x, dx, filter.ncols(), columns)]]
        });
        terms.sum()
    })
}

fn as_matrix<V>(array: ArrayD<V>) -> Array2<V> {
    let array = if array.ndim() == 1 { array.insert_axis(Axis(0)) } else { array };
    array.into_dimensionality::<Ix2>().unwrap()
}

/// Checks every scalogram and coefficient of a periodic network that never downsamples.
fn check_definition(network: &Network<f64>, input: &ArrayD<f64>) {
    let radius = (1.4 * network.invariance()) as i32;
    let offsets: Vec<f64> = (-radius..=radius).map(f64::from).collect();
    let banks: Vec<_> =
        (0..network.banks().len()).map(|bank| network.waveforms(bank, &offsets).unwrap()).collect();
    let lowpass = as_matrix(banks[0].lowpass.mapv(Complex64::from));
    let mut scalograms = vec![as_matrix(input.clone())];
    for path in &network.paths()[1..] {
        let wavelet = &banks[path.order() - 1].wavelets[path.wavelets.last().unwrap().index];
        scalograms.push(
            convolve(&scalograms[path.parent.unwrap()], &as_matrix(wavelet.clone())).mapv(Complex64::norm),
        );
    }
    let averages: Vec<_> =
        scalograms.iter().flat_map(|u| convolve(u, &lowpass).mapv(|value| value.re)).collect();
    assert!(worst_error(network.coefficients(input).unwrap(), &averages) < 1e-11);
    let found = network.scalograms(input).unwrap().into_iter().flatten();
    assert!(worst_error(found, scalograms.iter().flatten()) < 1e-11);
}

#[test]
fn a_series_of_prime_length_follows_the_definition_to_third_order() {
    let settings = SeriesSettings {
        quality: vec![2, 1, 1],
        border: Border::Periodic,
        oversampling: 9,
        ..Default::default()
    };
    let network = Network::series(211, &settings).unwrap();
    assert_eq!(network.paths().last().unwrap().order(), 3);
    check_definition(&network, &noise(&[211], 1));
}

#[test]
fn an_oblong_image_follows_the_definition() {
    let settings = ImageSettings {
        invariance: Some(14.0),
        rotations: vec![3, 2],
        border: Border::Periodic,
        oversampling: 9,
        ..Default::default()
    };
    let network = Network::image([15, 22], &settings).unwrap();
    assert_eq!(network.paths().last().unwrap().order(), 2);
    check_definition(&network, &noise(&[15, 22], 2));
}

#[test]
fn a_tone_gives_half_of_each_wavelets_gain() {
    let settings = SeriesSettings {
        sample_rate: 2048.0,
        invariance: Some(0.25),
        border: Border::Periodic,
        ..Default::default()
    };
    let network = Network::series(2048, &settings).unwrap();
    let tone = Array1::from_shape_fn(2048, |at| (TAU * 200.0 * at as f64 / 2048.0).cos());
    let gains = network.responses(0, &[200.0]).unwrap().wavelets;
    for (path, row) in network.paths().iter().zip(network.coefficients(&tone).unwrap().outer_iter()) {
        let expected = if let [only] = path.wavelets[..] { gains[only.index][0].abs() / 2.0 } else { 0.0 };
        assert!(row.iter().all(|value| (value - expected).abs() < 1e-6), "{path}");
    }
}

#[test]
fn stripes_excite_the_wavelet_at_their_angle() {
    let network = Network::image([64, 64], &ImageSettings::default()).unwrap();
    // Rows count downwards, so anticlockwise is towards the first row.
    let (sin, cos) = 30_f64.to_radians().sin_cos();
    let stripes =
        Array2::from_shape_fn((64, 64), |(y, x)| (TAU * 0.17 * (x as f64 * cos - y as f64 * sin)).cos());
    let coefficients = network.coefficients(&stripes).unwrap();
    let rows = network.paths().iter().zip(coefficients.outer_iter());
    let (strongest, _) = rows.max_by(|a, b| a.1.sum().total_cmp(&b.1.sum())).unwrap();
    assert_eq!(strongest.to_string(), "S1_j1a30");
}

#[test]
fn critical_downsampling_stays_near_the_full_rate() {
    let at = |oversampling| {
        let settings = SeriesSettings { invariance: Some(512.0), oversampling, ..Default::default() };
        let network = Network::series(4001, &settings).unwrap();
        (network.coefficients(&noise(&[4001], 3)).unwrap(), network.frame_positions().remove(0))
    };
    let ((critical, positions), (doubled, _), (full, _)) = (at(0), at(1), at(20));
    assert_eq!([critical.shape()[1], doubled.shape()[1], full.shape()[1]], [32, 63, 4001]);
    let frames: Vec<_> = positions.iter().map(|&position| position as usize).collect();
    let error = crate::distance(&full.select(Axis(1), &frames), &critical);
    assert!(error < 0.01, "{error}");
}

#[test]
fn dense_frames_are_the_lowpass_of_the_scalograms() {
    let (invariance, rotations) = (Some(80.0), vec![1]);
    let settings =
        ImageSettings { invariance, rotations, quality: vec![1], oversampling: 9, ..Default::default() };
    let network =
        Network::image([81, 150], &ImageSettings { border: Border::Periodic, ..settings.clone() }).unwrap();
    let image = noise(&[81, 150], 11);
    // The low-pass is the product of its two axes.
    let offsets: Vec<f64> = (-110..=110).map(f64::from).collect();
    let lowpass = as_matrix(network.waveforms(0, &offsets).unwrap().lowpass.mapv(Complex64::from));
    let (down, across) = (lowpass.slice(s![.., 110..111]), lowpass.slice(s![110..111, ..]));
    let (down, across) = (down.to_owned(), &across / lowpass[[110, 110]]);
    let coefficients = network.coefficients(&image).unwrap();
    for (found, scalogram) in coefficients.outer_iter().zip(network.scalograms(&image).unwrap()) {
        let half = convolve(&as_matrix(scalogram), &down).mapv(|value| value.re);
        assert!(worst_error(found.to_owned(), &convolve(&half, &across).mapv(|value| value.re)) < 1e-11);
    }
    // Order 0 does not depend on the rate, so a padded image's dense frames contain its critical ones.
    let [dense, critical] = [9, 0].map(|oversampling| {
        let network = Network::image([81, 150], &ImageSettings { oversampling, ..settings.clone() }).unwrap();
        (network.coefficients(&image).unwrap().index_axis_move(Axis(0), 0), network.frame_positions())
    });
    let frames = |axis: usize| critical.1[axis].iter().map(|&at| at as usize).collect::<Vec<_>>();
    assert!(worst_error(dense.0.select(Axis(0), &frames(0)).select(Axis(1), &frames(1)), &critical.0) < 1e-3);
}

#[test]
fn borders_are_the_signal_mirrored_or_repeated() {
    let signal = noise(&[1001], 4);
    for border in [Border::Reflect, Border::Periodic] {
        let settings =
            SeriesSettings { invariance: Some(64.0), border, oversampling: 9, ..Default::default() };
        let source = |at: usize| if border == Border::Reflect { at.min(2000 - at) } else { at % 1001 };
        let period = if border == Border::Reflect { 2000 } else { 2002 };
        let extended = Array1::from_shape_fn(period, |at| signal[source(at)]);
        let periodic = SeriesSettings { border: Border::Periodic, ..settings.clone() };
        let expected = Network::series(period, &periodic).unwrap().coefficients(&extended).unwrap();
        let found = Network::series(1001, &settings).unwrap().coefficients(&signal).unwrap();
        assert!(worst_error(found, expected.slice(s![.., ..1001])) < 1e-8, "{border:?}");
    }
}

#[test]
fn blocks_leave_no_seams() {
    // Sixty periods are cut into blocks; one is not.
    let settings = SeriesSettings { invariance: Some(64.0), border: Border::Periodic, ..Default::default() };
    let period = noise(&[1024], 5);
    let long = Array1::from_shape_fn(60 * 1024, |at| period[at % 1024]);
    let results = |signal: ArrayD<f64>| {
        let network = Network::series(signal.len(), &settings).unwrap();
        let coefficients = network.coefficients(&signal).unwrap();
        let rows = coefficients.outer_iter().map(|row| row.to_owned());
        rows.chain(network.scalograms(&signal).unwrap()).collect::<Vec<_>>()
    };
    for (whole, blocked) in results(period).iter().zip(results(long.into_dyn())) {
        assert!(worst_error(blocked, whole.iter().cycle().take(60 * whole.len())) < 1e-10);
    }
}

#[test]
fn the_tiles_of_a_large_image_leave_no_seams() {
    let (invariance, rotations) = (Some(12.0), vec![2]);
    let settings = ImageSettings { invariance, rotations, border: Border::Periodic, ..Default::default() };
    let results = |image: ArrayD<f64>| {
        let network = Network::image([image.shape()[0], image.shape()[1]], &settings).unwrap();
        let coefficients = network.coefficients(&image).unwrap();
        let rows = coefficients.outer_iter().map(|row| row.to_owned());
        rows.chain(network.scalograms(&image).unwrap()).map(as_matrix).collect::<Vec<_>>()
    };
    let repeated = |part: &Array2<f64>, [down, across]: [usize; 2]| {
        let (rows, columns) = part.dim();
        Array2::from_shape_fn((down * rows, across * columns), |(y, x)| part[[y % rows, x % columns]])
    };
    let period = noise(&[40, 36], 8);
    for repeats in [[26, 29], [1, 29], [26, 1]] {
        let tiled = results(repeated(&as_matrix(period.clone()), repeats).into_dyn());
        for (whole, tiled) in results(period.clone()).iter().zip(tiled) {
            assert!(worst_error(tiled, &repeated(whole, repeats)) < 1e-10, "{repeats:?}");
        }
    }
}

#[test]
fn a_resized_network_equals_a_new_one() {
    let own = SeriesSettings { invariance: Some(50.0), ..Default::default() };
    for settings in [own, SeriesSettings { quality: vec![4, 1], ..SeriesSettings::kymatio(5) }] {
        let first = Network::series(300, &settings).unwrap();
        for length in [300, 290, 50, 777, 790, 50_001, 51] {
            let (new, resized) =
                (Network::series(length, &settings).unwrap(), first.resized(&[length]).unwrap());
            let signal = noise(&[length], 9);
            assert_eq!(resized.coefficients(&signal), new.coefficients(&signal));
            assert_eq!(resized.frame_positions(), new.frame_positions());
        }
        assert!(first.resized(&[first.shortest_side() - 1]).is_err() && first.resized(&[300, 300]).is_err());
    }
    for settings in
        [ImageSettings { invariance: Some(11.5), ..Default::default() }, ImageSettings::kymatio(2)]
    {
        let first = Network::image([30, 40], &settings).unwrap();
        for size in [[29, 40], [40, 30], [first.shortest_side(), 70]] {
            let (new, image) = (Network::image(size, &settings).unwrap(), noise(&size, 10));
            assert_eq!(first.resized(&size).unwrap().coefficients(&image), new.coefficients(&image));
        }
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_batch() {
    let series =
        Network::<f32>::series(30_000, &SeriesSettings { invariance: Some(64.0), ..Default::default() });
    let images = Network::<f32>::image([33, 40], &ImageSettings::default());
    for (network, shape) in [(series.unwrap(), &[5, 30_000][..]), (images.unwrap(), &[5, 33, 40])] {
        let batch = noise(shape, 6).mapv(|value| value as f32);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| network.coefficients(&batch).unwrap())
        };
        let (one, many) = (on(1), on(16));
        assert_eq!(one, many);
        assert_eq!(one.index_axis(Axis(0), 3), network.coefficients(&batch.index_axis(Axis(0), 3)).unwrap());
    }
}

#[test]
fn an_images_mirrored_border_is_right_to_a_thousandth() {
    let image = noise(&[25, 31], 7);
    let mirrored = Array2::from_shape_fn((48, 60), |(y, x)| image[[y.min(48 - y), x.min(60 - x)]]);
    let settings = ImageSettings { invariance: Some(16.0), oversampling: 9, ..Default::default() };
    let found = Network::image([25, 31], &settings).unwrap().coefficients(&image).unwrap();
    let periodic = Network::image([48, 60], &ImageSettings { border: Border::Periodic, ..settings }).unwrap();
    assert!(worst_error(found, periodic.coefficients(&mirrored).unwrap().slice(s![.., ..25, ..31])) < 1e-3);
}

#[test]
fn a_zero_border_is_the_signal_among_zeros() {
    let signal = noise(&[301], 4);
    let mut extended = Array1::zeros(1024);
    extended.slice_mut(s![..301]).assign(&signal);
    let settings =
        |border| SeriesSettings { invariance: Some(64.0), border, oversampling: 9, ..Default::default() };
    let expected =
        Network::series(1024, &settings(Border::Periodic)).unwrap().coefficients(&extended).unwrap();
    let found = Network::series(301, &settings(Border::Zero)).unwrap().coefficients(&signal).unwrap();
    assert!(worst_error(found, expected.slice(s![.., ..301])) < 1e-6);
}
