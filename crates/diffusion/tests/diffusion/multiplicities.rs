//! Every copy of a repeated eigenvalue is found. Small residuals alone would not show that.

use std::f64::consts::TAU;

use mscat_diffusion::{Eigenpairs, Error};
use mscat_graph::{Laplacian, Mesh, Stiffness, icosphere};
use sprs::TriMat;

/// Separate copies of a square grid that wraps around.
fn tori(side: usize, copies: usize) -> Laplacian {
    let points = side * side * copies;
    let mut stiffness = TriMat::new((points, points));
    for (copy, row, column) in ndarray::indices((copies, side, side)) {
        let at = |row: usize, column: usize| (copy * side + row % side) * side + column % side;
        for other in
            [at(row + 1, column), at(row + side - 1, column), at(row, column + 1), at(row, column + side - 1)]
        {
            stiffness.add_triplet(at(row, column), other, -1.0);
            stiffness.add_triplet(at(row, column), at(row, column), 1.0);
        }
    }
    Laplacian { stiffness: Stiffness::Sparse(stiffness.to_csr()), masses: vec![1.0; points] }
}

fn check_tori(side: usize, copies: usize, count: usize) {
    let wave = |k: usize| 2.0 - 2.0 * (TAU * k as f64 / side as f64).cos();
    let mut truth: Vec<f64> =
        ndarray::indices((copies, side, side)).into_iter().map(|(_, i, k)| wave(i) + wave(k)).collect();
    truth.sort_by(f64::total_cmp);
    truth.truncate(truth.partition_point(|&value| value < truth[count - 1] + 1e-9));

    let Eigenpairs { values, vectors, .. } = Eigenpairs::lowest(&tori(side, copies), count, 1e-4).unwrap();
    assert_eq!(values.len(), truth.len(), "{copies} tori of side {side}, {count} asked for");
    assert!(values.iter().zip(&truth).all(|(value, truth)| (value - truth).abs() < 1e-9));
    let gram = vectors.t().dot(&vectors) - ndarray::Array2::<f64>::eye(values.len());
    assert!(gram.iter().all(|entry| entry.abs() < 1e-10));
}

#[test]
fn a_torus_grid_gives_whole_eigenspaces() {
    for count in [1, 2, 10, 20, 50, 200] {
        check_tori(30, 1, count);
    }
    check_tori(3, 1, 9);
    check_tori(100, 1, 60);
}

#[test]
fn every_component_is_found() {
    check_tori(40, 6, 3);
    check_tori(40, 6, 10);
    check_tori(15, 40, 20);
}

#[test]
fn a_graph_with_no_links_has_only_zeros() {
    let laplacian = Laplacian::normalised(crate::convergence::sphere(300, 0.0).view(), 1e-9, 1e-4).unwrap();
    assert_eq!(Eigenpairs::lowest(&laplacian, 5, 1e-4).unwrap().values, [0.0; 300]);
}

#[test]
fn too_many_components_are_an_error() {
    let error = Eigenpairs::lowest(&tori(3, 1000), 5, 1e-4).unwrap_err();
    assert!(matches!(error, Error::TooManyCopies { .. }), "{error}");
}

#[test]
fn the_icosphere_has_the_multiplicities_of_its_symmetry() {
    let values = Eigenpairs::lowest(&icosphere(4).unwrap().laplacian().unwrap(), 25, 1e-4).unwrap().values;
    // The icosahedral group splits the seven harmonics of degree 3, and the nine of degree 4.
    let mut sizes: Vec<usize> = values.chunk_by(|a, b| b - a < 1e-8 * b).map(<[f64]>::len).collect();
    sizes[3..5].sort_unstable();
    sizes[5..].sort_unstable();
    assert_eq!(sizes, [1, 3, 5, 3, 4, 4, 5]);
    for (index, value) in values.iter().enumerate() {
        let degree = index.isqrt() as f64;
        assert!((value - degree * (degree + 1.0)).abs() <= 0.01 * value);
    }
}

#[test]
fn the_unit_of_length_only_scales_the_eigenvalues() {
    let sphere = icosphere(3).unwrap();
    // The first count goes to Lanczos, and the second to the dense solver.
    for count in [16, 200] {
        let at = |radius: f64| {
            let mesh =
                Mesh::new((&sphere.vertices() * radius).view(), sphere.faces().iter().copied()).unwrap();
            let values = Eigenpairs::lowest(&mesh.laplacian().unwrap(), count, 1e-4).unwrap().values;
            values.into_iter().map(|value| value * radius * radius).collect::<Vec<_>>()
        };
        let truth = at(1.0);
        for radius in [1e-30, 1e-6, 1e8, 1e30] {
            let values = at(radius);
            assert_eq!(values.len(), truth.len());
            assert!(
                values.iter().zip(&truth).all(|(value, truth)| (value - truth).abs() <= 1e-9 * truth),
                "{radius}"
            );
        }
    }
}
