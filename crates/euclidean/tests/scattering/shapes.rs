//! Exceedances and phase harmonics.

use mscat_euclidean::ShapeBank;

use crate::noise;

fn white(length: usize, seed: u64) -> Vec<f32> {
    noise(&[length], seed).iter().map(|&value| value as f32).collect()
}

#[test]
fn a_series_like_the_examples_exceeds_each_level_as_often_as_its_quantile_says() {
    let bank = ShapeBank::new(32);
    let levels = bank.levels(&Vec::from_iter((0..32).map(|seed| white(500, seed))), 4);
    let shape = bank.describe(&white(50_000, 99), &levels);
    assert_eq!(shape.exceedances.len(), bank.traces() * 4 * 3);
    for (index, share) in shape.exceedances.iter().enumerate() {
        let expected = [0.875, 0.625, 0.375, 0.125][index / 3 % 4] * std::f32::consts::FRAC_PI_2;
        assert!((share - expected).abs() < 0.04, "{index}: {share}");
    }
}

#[test]
fn turning_a_sawtooth_over_flips_its_even_harmonics_alone() {
    let bank = ShapeBank::new(64);
    let rising: Vec<f32> = (0..640).map(|time| (time % 16) as f32 / 8.0).collect();
    let falling: Vec<f32> = rising.iter().map(|value| -value).collect();
    let [rising, falling] = [rising, falling].map(|series| bank.describe(&series, &[]).phase_harmonics);
    let pairs = || rising.iter().zip(&falling);
    assert!(pairs().all(|(a, b)| (a.abs() - b.abs()).abs() < 1e-5));
    assert!(pairs().any(|(a, b)| a * b < -0.2) && pairs().any(|(a, b)| a * b > 0.5));
}

#[test]
fn any_length_gives_as_many_finite_values() {
    let bank = ShapeBank::new(300);
    let levels = bank.levels(&[white(300, 0)], 3);
    let usual = bank.describe(&white(300, 1), &levels);
    for length in [0, 1, 2, 3, 17, 1000] {
        let shape = bank.describe(&white(length, 2), &levels);
        assert_eq!(shape.exceedances.len(), usual.exceedances.len());
        assert_eq!(shape.phase_harmonics.len(), usual.phase_harmonics.len());
        assert!(shape.exceedances.iter().chain(&shape.phase_harmonics).all(|value| value.abs() <= 1.6));
    }
}
