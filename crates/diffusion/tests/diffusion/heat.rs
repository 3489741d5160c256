//! The heat semigroup's wavelets.

use mscat_datasets::clouds::white_noise;
use mscat_diffusion::{Diffusion, Eigenpairs, Filter, Heat};
use mscat_graph::{Laplacian, icosphere};
use ndarray::{Axis, aview1};

use crate::convergence::sphere;

/// The energy of white noise after a whole filter bank, over its energy before.
fn gain(heat: &Heat, square_root: bool) -> f64 {
    let bands = (0..8).map(|j| Filter::band(f64::from(1 << j), f64::from(2 << j)));
    let filters = [Filter::band(0.0, 1.0), Filter::low_pass(256.0)].into_iter().chain(bands);
    let filters: Vec<Filter> = filters.map(|filter| Filter { square_root, ..filter }).collect();
    let noise = white_noise(heat.points(), 1, 2);
    let masses = aview1(heat.masses().unwrap());
    let outputs = heat.apply(&filters, noise.view(), 1e-10).unwrap();
    masses.dot(&outputs.pow2().sum_axis(Axis(2)).column(0)) / masses.dot(&noise.pow2().column(0))
}

#[test]
fn wavelets_are_non_expansive_and_their_square_roots_an_isometry() {
    let points = sphere(400, 0.3);
    for laplacian in [
        Laplacian::paper(points.view(), 0.1, 2, 1e-4).unwrap(),
        Laplacian::normalised(points.view(), 0.1, 1e-4).unwrap(),
        icosphere(2).unwrap().laplacian().unwrap(),
    ] {
        let eigenpairs = Eigenpairs::lowest(&laplacian, 60, 1e-4).unwrap();
        let rational = Heat::with_spectral_function(eigenpairs.clone(), |value| 1.0 / (1.0 + value)).unwrap();
        for heat in [Heat::new(eigenpairs, 0.02).unwrap(), rational] {
            assert!((0.1..=1.0).contains(&gain(&heat, false)));
            assert!((gain(&heat, true) - 1.0).abs() < 1e-9);
        }
    }
}

#[test]
fn a_harmonic_decays_at_its_eigenvalue() {
    let mesh = icosphere(3).unwrap();
    let heat = Heat::new(Eigenpairs::lowest(&mesh.laplacian().unwrap(), 16, 1e-4).unwrap(), 0.1).unwrap();
    let height = mesh.vertices().select(Axis(1), &[2]);
    let cooled = heat.apply(&[Filter::low_pass(2.5)], height.view(), 1e-5).unwrap();
    assert!(
        cooled.iter().zip(&height).all(|(cooled, height)| (cooled - (-0.5f64).exp() * height).abs() < 2e-3)
    );
}

#[test]
fn a_spectral_function_must_fall_from_one() {
    let eigenpairs = Eigenpairs::lowest(&icosphere(1).unwrap().laplacian().unwrap(), 9, 1e-4).unwrap();
    let functions: [fn(f64) -> f64; 4] =
        [|x| 1.0 + x, |x| 1.0 - x, |_| 0.5, |x| if x > 0.0 { f64::NAN } else { 1.0 }];
    for g in functions {
        assert!(
            Heat::with_spectral_function(eigenpairs.clone(), g)
                .unwrap_err()
                .to_string()
                .contains("must fall")
        );
    }
}
