//! Bad input gets an error that names the cause.

use mscat_scatter::{Nonlinearity, Scattering, Wavelets, diracs};
use ndarray::Array2;

use crate::formulas::walk;
use mscat_datasets::clouds::white_noise;

fn refusal(settings: &Scattering, signals: &Array2<f64>) -> String {
    settings.moments(&walk(&white_noise(20, 3, 0)), signals.view()).unwrap_err().to_string()
}

#[test]
fn senseless_settings_are_refused() {
    let default = Scattering::default;
    for (settings, cause) in [
        (Scattering { moments: 0, ..default() }, "moments is 0"),
        (Scattering { scales: usize::MAX, ..default() }, "scales is"),
        (Scattering { order: 1000, ..default() }, "order is 1000"),
        (Scattering { order: 12, scales: 16, ..default() }, "paths per signal"),
        (Scattering { tolerance: f64::NAN, ..default() }, "tolerance is NaN"),
        (Scattering { nonlinearity: Nonlinearity::LeakyRelu(-1.0), ..default() }, "slope is -1"),
        (Scattering { wavelets: Wavelets::SquareRoot, ..default() }, "no square root"),
        (Scattering { per_octave: 2, ..default() }, "whole steps"),
    ] {
        let message = refusal(&settings, &white_noise(20, 2, 1));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn bad_signals_are_refused() {
    let with = |value| {
        let mut signals = white_noise(20, 3, 1);
        signals[(4, 2)] = value;
        signals
    };
    for (signals, cause) in [
        (with(f64::NAN), "signal 3, row 5 is NaN"),
        (with(f64::NEG_INFINITY), "signal 3, row 5 is -inf"),
        (with(1e100), "signal 3 reaches 1e100"),
        (white_noise(20, 2, 1) * ndarray::aview1(&[1.0, 1e-90]), "signal 2 reaches only"),
        (Array2::from_elem((20, 1), 1e-90), "underflow"),
        (Array2::from_elem((20, 1), 1e-320), "underflow"),
        (white_noise(19, 2, 1), "19 rows, but there are 20 points"),
        (white_noise(20, 0, 1), "no signals"),
    ] {
        let message = refusal(&Scattering::default(), &signals);
        assert!(message.contains(cause), "{message}");
    }
    assert!(diracs(white_noise(20, 3, 0).view(), 21, 0).unwrap_err().to_string().contains("from 1 to 20"));
}

#[test]
fn a_cascade_too_deep_for_its_points_is_refused_without_them() {
    let deep = Scattering { scales: 13, order: 14, ..Scattering::default() };
    assert!(deep.validate_points(1 << 17).is_ok());
    assert!(deep.validate_points((1 << 17) + 1).unwrap_err().to_string().contains("use a lower order"));
}
