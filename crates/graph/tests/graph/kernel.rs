use mscat_graph::{AdaptiveKernel, Error, PrunedKernel};
use ndarray::{Array2, array};

use crate::clouds::{adaptive_kernel, awkward, gaussian, largest_difference};

fn whole(points: &Array2<f64>, knn: usize) -> Array2<f64> {
    let kernel = AdaptiveKernel::new(points.view(), knn).unwrap();
    let n = kernel.len();
    let mut matrix = Array2::zeros((n, n));
    kernel.fill_f64(0..n, 0..n, matrix.as_slice_mut().unwrap(), n);
    matrix
}

#[test]
fn follows_the_formula_in_both_precisions_and_is_symmetric() {
    for (name, points) in awkward() {
        let (n, expected) = (points.nrows(), adaptive_kernel(&points, 3));
        let double = whole(&points, 3);
        assert!(largest_difference(&double, &expected) < 1e-15, "{name}");
        assert_eq!(double, double.t(), "{name}");

        let kernel = AdaptiveKernel::new(points.view(), 3).unwrap();
        let mut single = Array2::from_elem((n, n), f32::NAN);
        for top in (0..n).step_by(37) {
            for left in (0..n).step_by(45) {
                let tile = &mut single.as_slice_mut().unwrap()[top * n + left..];
                kernel.fill_f32(top..n.min(top + 37), left..n.min(left + 45), tile, n);
            }
        }
        assert!(largest_difference(&single.mapv(f64::from), &expected) < 1e-7, "{name}");
        assert!(single.iter().all(|&w| w == 0.0 || w >= 1e-15), "{name}");
        assert_eq!(single, single.t(), "{name}");
    }
}

#[test]
fn does_not_depend_on_scale() {
    let points = gaussian(150, 3, 0);
    for scale in [1e-300, 1e-200, 1e200, 4e307] {
        assert!(largest_difference(&whole(&(&points * scale), 3), &whole(&points, 3)) < 1e-13, "{scale}");
    }
}

#[test]
fn refuses_bad_input() {
    let error = |points: Array2<f64>, knn| AdaptiveKernel::new(points.view(), knn).unwrap_err();
    let message = error(array![[0.0, 1.0], [2.0, f64::NAN]], 1).to_string();
    assert!(message.contains("row 2, column 2 is NaN"), "{message}");
    assert_eq!(error(Array2::zeros((4, 0)), 1), Error::NoColumns);
    assert_eq!(error(Array2::zeros((0, 2)), 1), Error::TooFewLocations { found: 0, needed: 2 });
    assert_eq!(error(array![[0.0], [-0.0], [1.0]], 2), Error::TooFewLocations { found: 2, needed: 3 });
    assert!(matches!(error(gaussian(9, 2, 0), 0), Error::Setting { name: "knn", .. }));
    assert!(matches!(error(gaussian(9, 2, 0), usize::MAX), Error::TooFewLocations { .. }));
    assert_eq!(error(array![[0.0], [1e-300], [1e300]], 1), Error::VanishingBandwidth { row: 0 });
}

#[test]
fn pruning_keeps_exactly_the_entries_at_the_threshold() {
    for (name, points) in awkward().into_iter().chain([("a plane", gaussian(1500, 2, 7))]) {
        let (kernel, all) = (AdaptiveKernel::new(points.view(), 3).unwrap(), whole(&points, 3));
        let pruned = PrunedKernel::new(&kernel, 1e-9, usize::MAX).unwrap().unwrap();
        for ((row, column), &weight) in pruned.weights.to_dense().indexed_iter() {
            let entry = all[(pruned.order[row] as usize, pruned.order[column] as usize)];
            assert_eq!(weight, if entry >= 1e-9 { entry } else { 0.0 }, "{name}");
        }
        assert_eq!(PrunedKernel::new(&kernel, 1e-9, pruned.weights.nnz() - 1), Ok(None), "{name}");
    }
}
