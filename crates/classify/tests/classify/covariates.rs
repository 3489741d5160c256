use mscat_classify::{Covariates, Design, Target, compare};
use mscat_progress::UNWATCHED;
use ndarray::Array2;

use crate::{assert_refused, compared, fitted, following, normals, plan, ridges};

fn covariates(columns: &[&[f64]]) -> Covariates {
    let values =
        Array2::from_shape_fn((columns[0].len(), columns.len()), |(row, column)| columns[column][row]);
    Covariates { names: (0..columns.len()).map(|column| format!("x{column}")).collect(), values }
}

#[test]
fn features_that_only_follow_age_gain_nothing_over_it() {
    let mut significant = 0;
    for seed in 0..100 {
        let ages = normals(40, 3 * seed);
        let curve: Vec<f64> = ages.iter().map(|age| age + age * age).collect();
        let labels =
            curve.iter().zip(normals(40, 3 * seed + 1)).map(|(curve, noise)| curve + 0.5 * noise > 0.5);
        let design = Design::new(labels, 0..40).unwrap().with_covariates(covariates(&[&ages])).unwrap();
        let views = ridges([following(&curve, 20, 20, 3 * seed + 2)]);
        let adjusted = compared(&design, &views, 19).covariates.unwrap();
        assert!(adjusted.without.score.unwrap().value > 0.7);
        significant += u32::from(adjusted.gain.unwrap().p_value.unwrap() <= 0.05);
    }
    assert!(significant <= 10, "{significant} of 100");
}

#[test]
fn what_the_features_add_is_found_whatever_is_constant_or_collinear() {
    let (ages, cells) = (normals(80, 0), normals(80, 1));
    let outcome = Target::Numbers(ages.iter().zip(&cells).map(|(age, cells)| age + cells).collect());
    let months: Vec<f64> = ages.iter().map(|age| 12.0 * age + 600.0).collect();
    let views = ridges([following(&cells, 20, 10, 2)]);
    let gain = |known: Covariates| {
        let design = Design::of(outcome.clone(), 0..80).unwrap().with_covariates(known).unwrap();
        let result = compared(&design, &views, 99);
        let adjusted = result.covariates.unwrap();
        assert!(result.headline.score.unwrap().value > 0.9 && adjusted.alone.p_value == Some(0.01));
        adjusted.gain.unwrap()
    };
    let (plain, redundant) = (gain(covariates(&[&ages])), gain(covariates(&[&ages, &[7.0; 80], &months])));
    assert!(plain.estimate.low > 0.05 && plain.p_value == Some(0.01) && redundant.p_value == Some(0.01));
    assert!((plain.estimate.value - redundant.estimate.value).abs() < 1e-6);
}

#[test]
fn a_covariate_that_restates_the_outcome_leaves_nothing_to_gain() {
    let signal: Vec<f64> = (0..30).map(|row| f64::from(row % 2)).collect();
    let design = Design::new((0..30).map(|row| row % 2), 0..30).unwrap();
    let design = design.with_covariates(covariates(&[&signal])).unwrap();
    let result = compare(&design, &ridges([following(&signal, 20, 20, 0)]), &plan(99), UNWATCHED).unwrap();
    let gain = result.covariates.unwrap().gain.unwrap();
    assert_eq!((gain.estimate.value, gain.p_value), (0.0, Some(1.0)));
}

#[test]
fn missing_covariates_name_the_row_and_the_column() {
    let design = Design::independent(&[0, 1, 0, 1]).unwrap();
    let gap = covariates(&[&[1.0, 2.0, 3.0, 4.0], &[1.0, 2.0, f64::NAN, 4.0]]);
    assert_refused(design.clone().with_covariates(gap), "row 2 cannot be used: its covariate \"x1\" is NaN");
    let views = ridges([following(&[0.0; 4], 3, 0, 0)]);
    let predictor = fitted(&design.with_covariates(covariates(&[&[1.0, 2.0, 3.0, 4.0]])).unwrap(), &views);
    assert_refused(predictor.predict(&[views[0].table.view()], None), "expected 1 columns of covariates");
}
