use mscat_classify::{Covariates, Design, Factor, Target, associate, associate_columns};
use mscat_progress::UNWATCHED;
use ndarray::{Array2, Axis, array};

use crate::{blobs, following, noise, normals, steps};

#[test]
fn effects_are_the_usual_ones() {
    // The table [[3, 1], [1, 3]] has Cramér's V of a half.
    let design = Design::independent(&[0, 0, 0, 0, 1, 1, 1, 1]).unwrap();
    let effect = |design: &Design, factor| associate(design, factor, 0, 0).unwrap().effect;
    assert!((effect(&design, Factor::Categories(&[7, 7, 7, 2, 7, 2, 2, 2])) - 0.5).abs() < 1e-12);
    assert_eq!(effect(&design, Factor::Categories(&[1; 8])), 0.0);
    assert_eq!(effect(&design, Factor::Numbers(&[0.1; 8])), 0.0);
    // Ranks that differ by [0, 1, -1, 0] have Spearman's correlation 1 - 6 × 2 / 60.
    let numbers = Design::of(Target::Numbers(vec![1.0, 10.0, 100.0, 1000.0]), 0..4).unwrap();
    assert!((effect(&numbers, Factor::Numbers(&[4.0, 2.0, 3.0, -9.0])) - 0.8).abs() < 1e-12);
}

#[test]
fn a_factors_p_value_counts_groups_and_not_rows() {
    let labels = || (0..40).map(|row| row / 20);
    let dates: Vec<f64> = (0..40).map(f64::from).collect();
    let p_value = |design: Design| associate(&design, Factor::Numbers(&dates), 999, 0).unwrap().p_value;
    assert_eq!(p_value(Design::new(labels(), 0..40).unwrap()), 0.001);
    // Two of the six ways to label four groups are as extreme.
    assert!((p_value(Design::new(labels(), (0..40).map(|row| row / 10)).unwrap()) - 1.0 / 3.0).abs() < 0.05);
}

#[test]
fn statistics_are_students_t_paired_or_not() {
    let table = array![[1.0, 5.0], [3.0, 5.0], [2.0, 5.0], [5.0, 5.0], [6.0, 5.0], [10.0, 5.0]];
    let design = Design::new([0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 2, 2]).unwrap();
    let t = |design: &Design| associate_columns(design, table.view(), 0, 0, UNWATCHED).unwrap().statistics;
    // The classes differ by 3 with a pooled variance of 10; the three differences have a variance of 1.
    for (design, expected) in
        [(design.clone(), 3.0 / (20.0_f64 / 3.0).sqrt()), (design.with_pairing(true), 27_f64.sqrt())]
    {
        assert!(crate::largest_gap(&t(&design), &array![[expected], [0.0]]) < 1e-9);
    }
}

#[test]
fn each_class_has_its_own_columns() {
    let design = blobs(45, 1, 3, 0.0, 0).1;
    let middle: Vec<f64> = design.labels().iter().map(|&label| -3.0 * f64::from(label == 1)).collect();
    let found = associate_columns(&design, following(&middle, 500, 2, 0).view(), 199, 0, UNWATCHED).unwrap();
    assert_eq!(found.statistics.dim(), (500, 3));
    assert!(found.statistics[(0, 1)] < -5.0 && found.p_values[(1, 1)] == 0.005);
    assert!(found.p_values.outer_iter().skip(2).flatten().all(|&p_value| p_value > 0.05));
}

#[test]
fn the_family_wise_error_is_controlled_when_columns_and_outcome_follow_age() {
    let any_found = |design: &Design, table: &Array2<f64>, seed| {
        let found = associate_columns(design, table.view(), 39, seed, UNWATCHED).unwrap();
        u32::from(found.p_values.iter().any(|&p_value| p_value <= 0.05))
    };
    let (mut unadjusted, mut adjusted, mut real) = (0, 0, 0);
    for seed in 0..300 {
        let ages = normals(40, seed);
        let labels = ages.iter().zip(noise(40, 1, seed + 1000)).map(|(age, noise)| age + noise > 0.0);
        let design = Design::new(labels, 0..40).unwrap();
        let table = following(&ages, 100, 50, seed);
        unadjusted += any_found(&design, &table, seed);
        let values = ndarray::Array1::from(ages).insert_axis(Axis(1));
        let design = design.with_covariates(Covariates { names: vec!["age".into()], values }).unwrap();
        adjusted += any_found(&design, &table, seed);
        real += any_found(&design, &following(&steps(&design, 2.5), 100, 3, seed), seed);
    }
    assert!(unadjusted > 200 && adjusted <= 22 && real > 270, "{unadjusted}, {adjusted}, {real} of 300");
}
