//! On the unit sphere, eigenvalues and eigenspaces approach the spherical harmonics' as points are added.

use mscat_datasets::clouds::white_noise;
use mscat_diffusion::Eigenpairs;
use mscat_graph::{Laplacian, Stiffness};
use ndarray::{Array2, aview1};

/// Random points, crowded towards one pole by `tilt`.
pub fn sphere(points: usize, tilt: f64) -> Array2<f64> {
    let mut cloud = white_noise(points, 3, 1) + aview1(&[0.0, 0.0, tilt]);
    cloud.rows_mut().into_iter().for_each(|mut row| row /= row.dot(&row).sqrt());
    cloud
}

/// The worst relative error in the eigenvalues of degrees 1 and 2, and the worst sine between a harmonic and its
/// computed eigenspace.
fn errors(points: &Array2<f64>, laplacian: &Laplacian, unit: f64) -> [f64; 2] {
    let Eigenpairs { values, vectors, masses } = Eigenpairs::lowest(laplacian, 9, 1e-4).unwrap();
    let value_errors = (1..9).map(|k| (values[k] / unit / if k < 4 { 2.0 } else { 6.0 } - 1.0).abs());
    let [x, y, z] = [0, 1, 2].map(|axis| points.column(axis).to_owned());
    let harmonics = [(&x * &y, 4..9), (&z * &z - 1.0 / 3.0, 4..9), (x, 1..4), (z, 1..4)];
    let sines = harmonics.into_iter().map(|(harmonic, space)| {
        let weighted = &harmonic * &aview1(&masses);
        let inside: f64 = space.map(|k| vectors.column(k).dot(&weighted).powi(2)).sum();
        (1.0 - inside / harmonic.dot(&weighted)).sqrt()
    });
    [value_errors.fold(0.0, f64::max), sines.fold(0.0, f64::max)]
}

fn assert_converges(tilt: f64, unit: f64, laplacian: impl Fn(&Array2<f64>, f64) -> Laplacian) {
    let [few, many] = [200, 3200].map(|count| {
        let points = sphere(count, tilt);
        errors(&points, &laplacian(&points, 0.6 * (count as f64).powf(-0.25)), unit)
    });
    // Sixteen times the points halves ε, and the errors are of its order.
    assert!((0..2).all(|k| many[k] < 0.7 * few[k] && many[k] < 0.15), "{few:?} became {many:?}");
}

#[test]
fn the_papers_laplacian_converges_under_even_sampling() {
    assert_converges(0.0, 1.0 / 16.0, |points, epsilon| {
        Laplacian::paper(points.view(), epsilon, 2, 1e-4).unwrap()
    });
}

#[test]
fn the_normalised_laplacian_converges_under_any_sampling() {
    for tilt in [0.0, 0.5] {
        assert_converges(tilt, 1.0, |points, epsilon| {
            Laplacian::normalised(points.view(), epsilon, 1e-4).unwrap()
        });
    }
}

#[test]
fn every_solver_solves_the_problem_with_the_same_bytes_on_any_number_of_threads() {
    // In turn: the dense solver, a dense factor, and a sparse factor with several branches.
    for (size, epsilon, count) in [(500, 0.1, 100), (900, 0.1, 16), (3000, 0.002, 25)] {
        let laplacian = Laplacian::normalised(sphere(size, 0.3).view(), epsilon, 1e-4).unwrap();
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Eigenpairs::lowest(&laplacian, count, 1e-8).unwrap())
        };
        let found = on(1);
        assert!(found == on(2) && found == on(5), "{size} points");
        let image = match &laplacian.stiffness {
            Stiffness::Dense(stiffness) => stiffness.dot(&found.vectors),
            Stiffness::Sparse(stiffness) => stiffness * &found.vectors,
        };
        for ((point, index), image) in image.indexed_iter() {
            let residual = image / found.masses[point] - found.values[index] * found.vectors[(point, index)];
            assert!(residual.abs() < 1e-6, "{size} points: {residual}");
        }
    }
}
