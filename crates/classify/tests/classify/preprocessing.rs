use mscat_classify::{ColumnGroup, Components, KMeans, Pca, Scaler, Scaling};
use ndarray::{Array1, Array2, Axis, array, s};

use crate::{assert_refused, blobs, largest_gap, noise};

#[test]
fn groups_get_their_weight_and_constant_columns_vanish() {
    let mut table = noise(30, 6, 0) * 1e-9;
    table.column_mut(1).fill(0.1);
    let groups = [(2, 1.0), (4, 3.0)].map(|(columns, weight)| ColumnGroup { columns, weight });
    let scaler = Scaler::fit(table.view(), &Scaling::Grouped(groups.to_vec())).unwrap();
    let variances = scaler.transform(table.view()).unwrap().var_axis(Axis(0), 0.0).insert_axis(Axis(0));
    assert!(largest_gap(&variances, &array![[1.0, 0.0, 0.75, 0.75, 0.75, 0.75]]) < 1e-12);
    assert_eq!(scaler.transform(noise(1, 6, 1).view()).unwrap()[(0, 1)], 0.0);
    assert_refused(
        Scaler::fit(table.slice(s![.., ..5]), &Scaling::Grouped(groups.to_vec())),
        "expected 5 columns",
    );
}

/// A table whose singular values are `1 / (1 + k)` for `k < rank`, from two cosine bases.
fn known_spectrum(rows: usize, columns: usize, rank: usize) -> Array2<f64> {
    let basis = |size: usize| {
        let angle =
            |i: usize, k: usize| std::f64::consts::PI * (i as f64 + 0.5) * (k + 1) as f64 / size as f64;
        Array2::from_shape_fn((size, rank), |(i, k)| (2.0 / size as f64).sqrt() * angle(i, k).cos())
    };
    (basis(rows) / Array1::range(1.0, rank as f64 + 0.5, 1.0)).dot(&basis(columns).t())
}

#[test]
fn components_are_right_where_linfa_alone_is_not() {
    for (rows, columns, rank, count) in
        [(48, 900, 47, 10), (48, 900, 47, 30), (48, 900, 3, 10), (500, 12, 11, 10), (8, 20, 7, 50)]
    {
        for scale in [1.0, 1e-7] {
            let table = known_spectrum(rows, columns, rank) * scale;
            let pca = Pca::fit(table.view(), &Scaling::Centre, Components { count, whiten: false }).unwrap();
            let coordinates = pca.transform(table.view()).unwrap() / scale;
            let expected = Array1::from_shape_fn(count.min(rank), |k| ((1 + k) as f64).powi(-2));
            assert!(largest_gap(&coordinates.t().dot(&coordinates), &Array2::from_diag(&expected)) < 1e-8);
            let ratios = &pca.variances() / expected * (rows - 1) as f64 / scale.powi(2);
            assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-8), "{ratios}");
        }
    }
}

#[test]
fn components_are_right_where_linfa_panics() {
    // Indicators of 17 categories, of which six have one row more than the rest.
    let table = Array2::from_shape_fn((91, 17), |(row, column)| f64::from(row % 17 == column));
    let pca = Pca::fit(table.view(), &Scaling::Centre, Components { count: 3, whiten: false }).unwrap();
    assert!(
        pca.variances().iter().all(|variance| (variance * 90.0 - 6.0).abs() < 1e-9),
        "{}",
        pca.variances()
    );
}

#[test]
fn whitened_components_have_unit_covariance() {
    let table = known_spectrum(600, 20, 15);
    let pca = Pca::fit(table.view(), &Scaling::Standard, Components { count: 20, whiten: true }).unwrap();
    let white = pca.transform(table.view()).unwrap();
    assert!(largest_gap(&(white.t().dot(&white) / 599.0), &Array2::eye(15)) < 1e-9);
}

#[test]
fn k_means_finds_separate_blobs_far_from_the_origin() {
    let (points, design) = blobs(6000, 6, 3, 12.0, 4);
    let points = (points + 1e6).mapv(|value| value as f32);
    let clusters = KMeans::fit(points.view(), 3, 0).unwrap();
    let by_column = points.t().as_standard_layout().into_owned();
    assert_eq!(KMeans::fit(by_column.t(), 3, 0).unwrap(), clusters);
    let assigned = clusters.assign(points.view()).unwrap();
    assert!(assigned.iter().zip(design.labels()).all(|(&cluster, &label)| cluster == assigned[label]));
    assert_eq!(clusters.proportions(points.view()).unwrap(), Array1::from_elem(3, 1.0 / 3.0));
    let mean = points.slice(s![..;3, ..]).mapv(f64::from).mean_axis(Axis(0)).unwrap();
    assert!((mean - clusters.centres().row(assigned[0])).iter().all(|gap| gap.abs() < 1e-6));
}

#[test]
fn k_means_copes_with_too_few_distinct_points() {
    let points = Array2::<f64>::ones((10, 2));
    assert_eq!(
        KMeans::fit(points.view(), 3, 0).unwrap().proportions(points.view()).unwrap(),
        array![1.0, 0.0, 0.0]
    );
    assert_refused(KMeans::fit(points.view(), 11, 0), "the number of clusters is 11");
}

#[test]
fn a_metric_stretches_the_directions_that_tell_the_classes_apart() {
    // The class is the sign of a product, so no linear model would see these two columns.
    let features = crate::noise(500, 8, 3);
    let labels: Vec<bool> = features.outer_iter().map(|row| row[2] * row[5] > 0.0).collect();
    let design = mscat_classify::Design::independent(&labels).unwrap();
    let metric = mscat_classify::Metric::fit(features.view(), &design, 0).unwrap();
    let lengths = metric.transform(ndarray::Array2::eye(8).view()).unwrap().pow2().sum_axis(ndarray::Axis(1));
    assert!(
        [0, 1, 3, 4, 6, 7].iter().all(|&idle| 5.0 * lengths[idle] < lengths[2].min(lengths[5])),
        "{lengths}"
    );

    let constant = ndarray::Array2::ones((500, 8));
    let metric = mscat_classify::Metric::fit(constant.view(), &design, 0).unwrap();
    assert_eq!(metric.transform(constant.view()).unwrap(), constant);
}
