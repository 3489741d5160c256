use mscat_graph::{fibonacci_sphere, rigid_invariant_names, rigid_invariants};
use ndarray::{Array2, ArrayView1, Axis, array, s};

use crate::clouds::{gaussian, largest_difference};

fn column<'a>(values: &'a Array2<f64>, name: &str) -> ArrayView1<'a, f64> {
    values.column(rigid_invariant_names().iter().position(|own| own == name).unwrap())
}

/// A mirror image of a rotation, far from the origin.
fn moved(points: &Array2<f64>) -> Array2<f64> {
    points.dot(&array![[2.0, -1.0, 2.0], [2.0, 2.0, -1.0], [1.0, -2.0, -2.0]]) / 3.0 + array![40.0, -7.0, 3.0]
}

#[test]
fn neither_a_rigid_motion_nor_the_order_of_the_points_counts() {
    let uneven = gaussian(3000, 3, 0) * array![3.0, 2.0, 1.0];
    // Its axes are not determined at all.
    let cube = Array2::from_shape_fn((125, 3), |(point, axis)| (point / [1, 5, 25][axis] % 5) as f64);
    let flat = gaussian(200, 3, 1) * array![2.0, 1.0, 0.0];
    for points in [uneven, cube, flat] {
        let before = rigid_invariants(points.view(), None).unwrap();
        let after = rigid_invariants(moved(&points).slice(s![..;-1, ..]), None).unwrap();
        assert!(largest_difference(&before, &after.slice(s![..;-1, ..]).to_owned()) < 1e-9);
    }
}

#[test]
fn a_sphere_has_the_closed_form() {
    let values = rigid_invariants((fibonacci_sphere(5000) * 7.0).view(), None).unwrap();
    assert!(column(&values, "radius").iter().all(|radius| (radius - 7.0).abs() < 1e-2));
    assert!(column(&values, "axis2").iter().all(|axis| (axis - 3f64.sqrt().recip()).abs() < 1e-2));
    // Area is uniform in the depth h = d² / 2, so under the weight (1 - h / 4R²)⁸ the mean depth is 4R² / 10.
    for radius in [0.3, 0.6] {
        let offset = column(&values, &format!("offset@{radius}")).mean().unwrap();
        let outward = column(&values, &format!("outward@{radius}")).mean().unwrap();
        assert!((offset / (0.4 * radius) - 1.0).abs() < 0.03 && (outward / offset + 1.0).abs() < 0.01);
    }
}

#[test]
fn a_mass_counts_as_that_many_points() {
    let points = gaussian(100, 2, 2) * array![2.0, 1.0];
    let rows: Vec<usize> = (0..100).chain(0..30).collect();
    let repeated = rigid_invariants(points.select(Axis(0), &rows).view(), None).unwrap();
    let masses: Vec<f64> = (0..100).map(|point| if point < 30 { 2.0 } else { 1.0 }).collect();
    let weighed = rigid_invariants(points.view(), Some(&masses)).unwrap();
    assert!(largest_difference(&weighed, &repeated.slice(s![..100, ..]).to_owned()) < 1e-9);
}

#[test]
fn what_is_no_shape_is_refused() {
    for points in
        [gaussian(9, 4, 0), Array2::ones((9, 3)), array![[0.0, f64::NAN], [1.0, 1.0]], Array2::ones((0, 3))]
    {
        assert!(rigid_invariants(points.view(), None).is_err());
    }
}
