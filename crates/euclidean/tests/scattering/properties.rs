//! What the theory of scattering promises.

use std::f64::consts::TAU;

use mscat_euclidean::{Border, FeatureSettings, ImageSettings, Network, SeriesSettings};
use ndarray::{Array1, Array2, ArrayD, Dimension, IxDyn};

use crate::{distance, energy, noise};

fn series(length: usize, invariance: f64, quality: &[usize]) -> Network<f64> {
    let (invariance, quality) = (Some(invariance), quality.to_vec());
    let settings = SeriesSettings { invariance, quality, border: Border::Periodic, ..Default::default() };
    Network::series(length, &settings).unwrap()
}

fn image(side: usize, invariance: f64, quality: &[usize], rotations: usize) -> Network<f64> {
    let (invariance, quality, rotations) = (Some(invariance), quality.to_vec(), vec![rotations]);
    let settings =
        ImageSettings { invariance, quality, rotations, border: Border::Periodic, ..Default::default() };
    Network::image([side; 2], &settings).unwrap()
}

/// Networks of every kind, each with the shape of its input.
fn networks() -> Vec<(Network<f64>, Vec<usize>)> {
    let all_series = [(256.0, [8, 1]), (100.0, [1, 2]), (1000.0, [16, 4]), (5.0, [8, 1])];
    let all_images = [(32.0, [1, 1], 6), (20.0, [2, 1], 8), (64.0, [1, 1], 3), (6.0, [1, 1], 1)];
    let all_series = all_series.map(|(scale, quality)| (series(2048, scale, &quality), vec![2048]));
    let all_images =
        all_images.map(|(scale, quality, turns)| (image(64, scale, &quality, turns), vec![64; 2]));
    all_series.into_iter().chain(all_images).collect()
}

/// The energy of each order's coefficients, each frame weighted by the samples it stands for.
fn energy_by_order(network: &Network<f64>, coefficients: &ArrayD<f64>, samples: usize) -> Vec<f64> {
    let mut energies = vec![0.0; network.banks().len() + 1];
    for (path, row) in network.paths().iter().zip(coefficients.outer_iter()) {
        energies[path.order()] += energy(&row) * samples as f64 / row.len() as f64;
    }
    energies
}

#[test]
fn the_littlewood_paley_sum_is_at_most_one_and_has_no_gap() {
    for (network, shape) in networks() {
        let frequencies = Array1::linspace(-0.5, 0.5, if shape.len() == 1 { 4001 } else { 81 }).to_vec();
        for bank in 0..2 {
            let sum = network.responses(bank, &frequencies).unwrap().littlewood_paley;
            let covered = sum.indexed_iter().filter(|(index, _)| {
                index.slice().iter().map(|&at| frequencies[at].powi(2)).sum::<f64>().sqrt() < 0.35
            });
            let least = covered.fold(1.0, |least, (_, &value)| value.min(least));
            let most = sum.fold(0.0, |most, &value| value.max(most));
            println!("{shape:?} at {}, bank {bank}: {least:.3} to {most:.4}", network.invariance());
            assert!(most <= 1.0 + 1e-9, "{shape:?}: {most}");
            // A wavelet that is never turned cannot see what oscillates across it.
            let unturned = network.banks()[bank].iter().all(|wavelet| wavelet.angle == Some(0.0));
            assert!(least > 0.45 || unturned, "{shape:?}: {least}");
        }
    }
}

#[test]
fn it_is_non_expansive() {
    for (seed, (network, shape)) in (0..).zip(networks()) {
        let x = noise(&shape, seed);
        let wave = ArrayD::from_shape_fn(&shape[..], |at: IxDyn| (TAU * at[0] as f64 / 8.0).sin());
        for y in [noise(&shape, seed + 100), &x + &wave, &x * 0.0, &x + 1.0, &x + noise(&shape, 200) * 1e-3] {
            let change = network.coefficients(&x).unwrap() - network.coefficients(&y).unwrap();
            let moved: f64 = energy_by_order(&network, &change, x.len()).iter().sum();
            assert!(moved <= energy(&(&x - &y)) * (1.0 + 1e-9), "{shape:?}");
        }
    }
}

#[test]
fn every_filter_lies_within_the_invariance_scale() {
    for (network, shape) in networks() {
        let scale = network.invariance();
        let offsets = Array1::linspace(-scale, scale, if shape.len() == 1 { 4001 } else { 129 }).to_vec();
        for bank in 0..2 {
            let waveforms = network.waveforms(bank, &offsets).unwrap();
            let moduli = waveforms.wavelets.iter().map(|wavelet| wavelet.mapv(|value| value.norm()));
            for filter in moduli.chain([waveforms.lowpass.clone()]) {
                let beyond = |index: &IxDyn| index.slice().iter().any(|&at| offsets[at].abs() > scale / 2.0);
                let outside = filter.indexed_iter().filter(|(index, _)| beyond(index));
                assert!(outside.map(|(_, value)| value * value).sum::<f64>() < 1e-3 * energy(&filter));
            }
        }
    }
}

#[test]
fn centres_are_logarithmic_and_then_linear() {
    let settings = SeriesSettings { sample_rate: 200.0, invariance: Some(1.0), ..Default::default() };
    let bank = Network::<f32>::series(1024, &settings).unwrap().banks().remove(0);
    let narrowest = bank.last().unwrap().bandwidth;
    let (high, low) = bank.split_at(bank.partition_point(|wavelet| wavelet.bandwidth > narrowest));
    assert!(high.len() > 8 && low.len() > 8 && high[0].frequency < 100.0);
    assert!(
        high.windows(2).all(|pair| ((pair[0].frequency / pair[1].frequency).log2() - 0.125).abs() < 1e-12)
    );
    let step = low[0].frequency - low[1].frequency;
    assert!(low.windows(2).all(|pair| (pair[0].frequency - pair[1].frequency - step).abs() < 1e-9));
}

#[test]
fn a_shift_matters_only_in_proportion_to_the_invariance_scale() {
    let cases = [(series(4096, 512.0, &[8, 1]), vec![4096]), (image(128, 64.0, &[1, 1], 6), vec![128; 2])];
    for (network, shape) in cases {
        let x = noise(&shape, 7);
        for share in [1.0 / 64.0, 1.0 / 16.0, 0.25, 1.0] {
            let shift = (share * network.invariance()) as usize;
            let y = ArrayD::from_shape_fn(&shape[..], |mut at: IxDyn| {
                at[0] = (at[0] + shift) % shape[0];
                x[at]
            });
            let moved = distance(&network.coefficients(&x).unwrap(), &network.coefficients(&y).unwrap());
            let pooled = [&x, &y].map(|input| network.features(input, &FeatureSettings::pooled()).unwrap());
            println!("{shape:?}, shift {shift}: {moved:.4}, pooled {:.4}", distance(&pooled[0], &pooled[1]));
            assert!(distance(&x, &y) > 1.3, "the shift leaves nothing of the input in place");
            assert!(moved < 2.0 * share && distance(&pooled[0], &pooled[1]) < 0.01);
        }
    }
}

/// A bell over `[-0.5, 0.5]`, at rest by both ends.
fn bell(at: f64) -> f64 {
    (-40.0 * at * at).exp()
}

#[test]
fn a_small_dilation_moves_the_coefficients_in_proportion() {
    let chord = |stretch: f64| {
        let time = |at: usize| (at as f64 / 4096.0 - 0.5) * stretch;
        let tones =
            |t: f64| [300.0, 700.0, 1300.0].map(|cycles| (TAU * cycles * t).cos()).iter().sum::<f64>();
        Array1::from_shape_fn(4096, |at| bell(time(at)) * tones(time(at))).into_dyn()
    };
    let plaid = |stretch: f64| {
        let place = |at: usize| (at as f64 / 128.0 - 0.5) * stretch;
        let wave = |at: usize| bell(place(at)) * (TAU * 30.0 * place(at)).cos();
        Array2::from_shape_fn((128, 128), |(y, x)| wave(y) * wave(x)).into_dyn()
    };
    // The constant of stability grows with the quality factor.
    let cases: [(_, &dyn Fn(f64) -> ArrayD<f64>, _); 2] =
        [(series(4096, 512.0, &[8, 1]), &chord, 16.0), (image(128, 32.0, &[1, 1], 6), &plaid, 3.0)];
    for (network, input, constant) in cases {
        for dilation in [0.003, 0.01, 0.03] {
            let (x, y) = (input(1.0), input(1.0 + dilation));
            let moved = distance(&network.coefficients(&x).unwrap(), &network.coefficients(&y).unwrap());
            println!("dilation {dilation}: {moved:.4} against {:.4}", distance(&x, &y));
            assert!(moved < constant * dilation && moved < distance(&x, &y) / 3.0);
        }
    }
}

#[test]
fn pooled_rotations_make_features_insensitive_to_any_angle() {
    let turned = |degrees: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Array2::from_shape_fn((96, 96), |(y, x)| {
            let (y, x) = (y as f64 - 47.5, x as f64 - 47.5);
            let (u, v) = (x * cos + y * sin, y * cos - x * sin);
            bell(u / 80.0)
                * bell(v / 50.0)
                * ((0.9 * u).sin() * (1.0 + (0.3 * v).cos()) + (0.4 * u + 0.2 * v).cos())
        })
    };
    for rotations in [vec![6], vec![8, 6], vec![6, 12]] {
        let settings = ImageSettings { invariance: Some(32.0), rotations, ..Default::default() };
        let network = Network::image([96, 96], &settings).unwrap();
        for degrees in [17.0, 30.0, 45.0, 90.0, 200.0] {
            let moved = |pool_rotations| {
                let features = FeatureSettings { pool_rotations, segments: Some(1), ..Default::default() };
                let [x, y] = [0.0, degrees].map(|angle| network.features(&turned(angle), &features).unwrap());
                distance(&x, &y)
            };
            println!("{degrees} degrees: {:.4} against {:.4}", moved(true), moved(false));
            assert!(moved(true) < 0.03 && moved(false) > 0.3);
        }
    }
}

#[test]
fn energy_falls_with_order() {
    for (network, shape) in
        [(series(4096, 1024.0, &[4, 1, 1]), vec![4096]), (image(64, 64.0, &[1; 3], 4), vec![64; 2])]
    {
        let x = noise(&shape, 8);
        let averaged = energy_by_order(&network, &network.coefficients(&x).unwrap(), x.len());
        let mut unaveraged = [0.0; 4];
        for (path, scalogram) in network.paths().iter().zip(network.scalograms(&x).unwrap()) {
            unaveraged[path.order()] += energy(&scalogram) * x.len() as f64 / scalogram.len() as f64;
        }
        assert!(averaged[1] > 3.0 * averaged[2] && averaged[2] > 3.0 * averaged[3] && averaged[3] > 0.0);
        assert!(unaveraged.is_sorted_by(|a, b| a > b));
    }
}

#[test]
fn pruned_paths_hold_almost_no_energy() {
    let x = noise(&[4096], 9);
    let [pruned, all] = [true, false].map(|prune| {
        let settings = SeriesSettings { invariance: Some(512.0), prune, ..Default::default() };
        let network = Network::series(4096, &settings).unwrap();
        (network.paths().len(), energy_by_order(&network, &network.coefficients(&x).unwrap(), 4096)[2])
    });
    println!("{pruned:?} of {all:?}");
    assert!(2 * pruned.0 < all.0 && pruned.1 > 0.9 * all.1);
}

/// On real speech: every tenth recording of the Free Spoken Digit Dataset.
#[test]
#[ignore = "needs MSCAT_DATA"]
fn the_third_order_holds_little_of_the_energy_of_speech() {
    let folder =
        std::path::PathBuf::from(std::env::var("MSCAT_DATA").unwrap()).join("spoken_digits/recordings");
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let recordings = files.iter().step_by(10).map(|file| {
        let samples = mscat_formats::read_wav(file).unwrap().samples;
        let x: Array1<f64> = samples.into_iter().chain(std::iter::repeat(0.0)).take(8192).collect();
        &x / energy(&x).sqrt()
    });
    let recordings: Vec<_> = recordings.collect();
    for (invariance, bound) in [(256.0, 0.01), (2048.0, 0.05)] {
        let network = series(8192, invariance, &[8, 1, 1]);
        let mut shares = Array1::<f64>::zeros(4);
        for x in &recordings {
            shares += &Array1::from(energy_by_order(&network, &network.coefficients(x).unwrap(), 8192));
        }
        shares /= recordings.len() as f64;
        println!("{} recordings, {} ms: orders 0 to 3 hold {shares:.5}", recordings.len(), invariance / 8.0);
        assert!(shares[1] > shares[2] && shares[2] > shares[3] && shares[3] < bound && shares.sum() <= 1.0);
    }
}

#[test]
fn a_photograph_gets_a_scale_that_needs_only_a_block_of_it() {
    let scale = |shape| Network::<f32>::image(shape, &ImageSettings::default()).unwrap().invariance();
    assert_eq!([scale([300, 400]), scale([3000, 4000])], [150.0, 64.0]);
}
