use mscat_classify::{
    Design, Error, FeatureView, Learner, Metric, Model, Predictor, Splits, Splitting, Svm, Target,
    ValidationPlan, compare, judge,
};
use mscat_progress::UNWATCHED;
use mscat_progress::testing::assert_cancellable;
use ndarray::{Array2, Axis};

use crate::{
    FEW_DRAWS, assert_refused, blobs, compared, fitted, following, learner, noise, normals, plan, predicted,
    ridges, steps,
};

fn grades(rows: usize, ordered: bool) -> Design {
    let labels = (0..rows).map(|row| row % 3).collect();
    let names = ["healthy", "mild", "severe"].map(String::from).to_vec();
    let target = if ordered { Target::Ordered { labels, names } } else { Target::Classes { labels, names } };
    Design::of(target, 0..rows).unwrap()
}

#[test]
fn three_classes_in_a_row_are_told_apart_beside_views_of_noise() {
    for ordered in [false, true] {
        for (columns, telling, gap) in [(1, 1, 10.0), (20, 6, 5.0), (300, 100, 2.0)] {
            let cohort = |rows, seed| {
                let design = grades(rows, ordered);
                let table = following(&steps(&design, gap), columns, telling, seed);
                (ridges([table].into_iter().chain((1..5).map(|view| noise(rows, 40, seed + view)))), design)
            };
            let (views, design) = cohort(36, 0);
            let result = compared(&design, &views, 0).headline;
            let figures = result.classes.unwrap();
            assert!(
                figures.accuracy.value >= 0.98 && figures.auc.unwrap().value > 0.99,
                "{columns}: {figures:?}"
            );
            assert!(result.score.unwrap().value > 0.9);

            let (new_views, truth) = cohort(600, 10);
            let predictions = predicted(&fitted(&design, &views), &new_views);
            let figures = judge(&truth, &predictions, 0, &FEW_DRAWS).unwrap().classes.unwrap();
            assert!(figures.accuracy.value >= 0.98, "{columns}: {:?}", figures.confusion);
        }
    }
}

#[test]
fn a_perfect_four_against_four_is_significant() {
    let design = Design::independent(&[0, 0, 0, 0, 1, 1, 1, 1]).unwrap();
    for seed in 0..10 {
        let views = ridges([following(&steps(&design, 6.0), 20, 10, seed), noise(8, 20, seed + 100)]);
        let result = compared(&design, &views, 999).headline;
        assert!(result.score.unwrap().value == 1.0 && result.p_value.unwrap() < 0.05, "{:?}", result.p_value);
    }
}

#[test]
fn the_saved_model_finds_a_rare_class_as_often_as_was_reported() {
    let cohort = |rows: usize, seed| {
        let design = Design::new((0..rows).map(|row| row % 11 == 0), 0..rows).unwrap();
        let signal = steps(&design, 0.9);
        (ridges([following(&signal, 30, 8, seed), following(&signal, 100, 5, seed + 1)]), design)
    };
    let (mut reported, mut found) = (0.0, 0.0);
    for seed in 0..10 {
        let (views, design) = cohort(110, 10 * seed);
        reported += compared(&design, &views, 0).headline.classes.unwrap().sensitivity[1].unwrap() / 10.0;
        let (new_views, truth) = cohort(1100, 10 * seed + 5);
        let predictions = predicted(&fitted(&design, &views), &new_views);
        for (&class, probabilities) in predictions.classes.iter().zip(predictions.probabilities.rows()) {
            assert!(probabilities[class] >= 0.5 && (probabilities.sum() - 1.0).abs() < 1e-12);
        }
        found += judge(&truth, &predictions, 0, &FEW_DRAWS).unwrap().classes.unwrap().sensitivity[1].unwrap()
            / 10.0;
    }
    assert!(found > 0.7 && (found - reported).abs() < 0.08, "{found} against {reported}");
}

#[test]
fn probabilities_come_true() {
    let cohort = |rows, seed| blobs(rows, 2, 2, 1.0, seed);
    let ((table, design), (new_table, truth)) = (cohort(600, 0), cohort(6000, 1));
    let predictions = predicted(&fitted(&design, &ridges([table])), &ridges([new_table]));
    let curve = &judge(&truth, &predictions, 0, &FEW_DRAWS).unwrap().calibration[1];
    assert_eq!(curve.iter().map(|point| point.rows).sum::<usize>(), 6000);
    assert!(curve.len() == 5 && curve.iter().all(|point| (point.predicted - point.observed).abs() < 0.06));
}

#[test]
fn numbers_are_predicted_in_their_own_units() {
    let cohort = |rows, seed| {
        let signal = normals(rows, seed);
        let ages = Target::Numbers(signal.iter().map(|signal| 50.0 + 12.0 * signal).collect());
        (ridges([following(&signal, 20, 9, seed)]), Design::of(ages, 0..rows).unwrap())
    };
    // Nine columns of unit noise explain nine tenths of the variance.
    let ((views, design), (new_views, truth)) = (cohort(200, 0), cohort(2000, 1));
    let held_out = compared(&design, &views, 99).headline;
    let fresh = judge(&truth, &predicted(&fitted(&design, &views), &new_views), 99, &FEW_DRAWS).unwrap();
    for result in [held_out, fresh] {
        assert!((result.r_squared.unwrap() - 0.89).abs() < 0.03, "{:?}", result.r_squared);
        assert!((result.score.unwrap().value - 0.94).abs() < 0.03 && result.p_value == Some(0.01));
    }
}

#[test]
fn one_wild_row_is_given_no_wild_number() {
    let signal = normals(200, 0);
    let mut table = following(&signal, 10, 10, 0);
    table[(7, 3)] = 1e4;
    let design = Design::of(Target::Numbers(signal), 0..200).unwrap();
    let result = compared(&design, &ridges([table, noise(200, 10, 1)]), 0).headline;
    assert!(
        result.predictions.values[7].abs() < 6.0 && result.r_squared.unwrap() > 0.0,
        "{:?}",
        result.r_squared
    );
}

#[test]
fn a_row_gets_the_same_bytes_in_any_company() {
    let (table, design) = blobs(30, 300, 3, 0.5, 0);
    let predictor = fitted(&design, &ridges([table.clone()]));
    let alone = predicted(&predictor, &ridges([table.select(Axis(0), &[4])]));
    assert_eq!(alone.probabilities.row(0), predicted(&predictor, &ridges([table])).probabilities.row(4));
}

#[test]
fn a_score_below_chance_never_has_a_small_p_value() {
    let design = Design::new((0..12).map(|row| row % 2), 0..12).unwrap();
    for seed in 0..60 {
        let own = FeatureView::blended(Learner::default(), following(&steps(&design, 3.0), 4, 4, seed));
        let view = own.with_fold_tables(move |_| Ok(noise(12, 4, seed + 100).into()));
        let result = compared(&design, &[view], 39).headline;
        assert!(result.score.unwrap().value > 0.5 || result.p_value.unwrap() > 0.2, "{:?}", result.p_value);
    }
}

#[test]
fn a_ridge_of_limited_rank_predicts_nearly_as_the_whole_one_does() {
    let cohort = |rows, seed| {
        let signal = normals(rows, seed);
        let factors = following(&signal, 12, 4, seed).dot(&noise(12, 200, 7));
        (factors + noise(rows, 200, seed + 2), Design::of(Target::Numbers(signal), 0..rows).unwrap())
    };
    let ((table, design), (new_table, truth)) = (cohort(240, 0), cohort(1000, 1));
    let [whole, limited] = [Learner::default(), Learner::default().with_rank(40)].map(|learner| {
        let views = [FeatureView::blended(learner, table.clone())];
        let predictions = predicted(&fitted(&design, &views), &ridges([new_table.clone()]));
        [compared(&design, &views, 0).headline, judge(&truth, &predictions, 0, &FEW_DRAWS).unwrap()]
            .map(|result| result.r_squared.unwrap())
    });
    assert!(whole != limited && (0..2).all(|at| limited[at] > whole[at] - 0.02), "{whole:?} {limited:?}");
}

#[test]
fn a_large_cohort_gets_fewer_refits_and_as_small_a_p_value() {
    let (table, design) = blobs(2000, 4, 2, 0.4, 0);
    let result = compared(&design, &ridges([table]), 999).headline;
    assert_eq!((result.refits, result.p_value), (99, Some(0.001)));
}

#[test]
fn a_paired_design_finds_a_change_that_differences_between_groups_hide() {
    let design = Design::new((0..24).map(|row| row % 2), (0..24).map(|row| row / 2)).unwrap();
    let own_levels = noise(12, 60, 1).select(Axis(0), design.patients()) * 10.0;
    let views = ridges([own_levels + following(&steps(&design, 2.0), 60, 20, 0)]);
    assert!(compared(&design, &views, 0).headline.score.unwrap().value < 0.8);

    let design = design.with_pairing(true);
    let result = compared(&design, &views, 199).headline;
    assert!(result.score.unwrap().value == 1.0 && result.p_value.unwrap() <= 0.01);
    let lone = predicted(&fitted(&design, &views), &ridges([views[0].table.select(Axis(0), &[5])]));
    let together = predicted(&fitted(&design, &views), &views);
    assert!((lone.probabilities[(0, 1)] - together.probabilities[(5, 1)]).abs() < 1e-12);
}

#[test]
fn new_rows_may_lack_a_class() {
    let design = grades(30, false);
    let views = ridges([following(&steps(&design, 4.0), 10, 10, 0)]);
    let predictor = fitted(&design, &views);
    let judged = |rows: &[usize]| {
        let predictions = predicted(&predictor, &ridges([views[0].table.select(Axis(0), rows)]));
        judge(&design.subset(rows), &predictions, 99, &FEW_DRAWS).unwrap()
    };
    let two = judged(&[0, 2, 3, 5, 6, 8, 9, 11, 12, 14]);
    assert!(two.score.unwrap().value == 1.0 && two.p_value.unwrap() < 0.05);
    assert_eq!(two.classes.unwrap().sensitivity, [Some(1.0), None, Some(1.0)]);
    let one = judged(&[0, 3, 6]);
    assert!(one.score.is_none() && one.p_value.is_none() && one.classes.unwrap().accuracy.value == 1.0);
}

#[test]
fn a_tree_or_an_svm_may_be_the_headline() {
    for model in [Model::Tree { depth: None }, Model::Svm(Default::default())] {
        let design = grades(24, true);
        let views = [FeatureView::blended(learner(model.clone()), following(&steps(&design, 12.0), 2, 2, 0))];
        let result = compared(&design, &views, 19);
        assert!(result.headline == result.views[0] && result.headline.p_value == Some(0.05));
        assert_eq!(predicted(&fitted(&design, &views), &views).classes, design.labels());

        let numbers = Design::of(Target::Numbers(normals(24, 0)), 0..24).unwrap();
        assert_refused(compare(&numbers, &views, &plan(0), UNWATCHED), "cannot predict numbers");
        let twice = [views[0].clone(), views[0].clone()];
        assert_refused(compare(&design, &twice, &plan(0), UNWATCHED), "cannot be blended");
    }
}

#[test]
fn batches_can_be_held_out_with_no_permutations() {
    let (table, design) = blobs(30, 10, 2, 2.0, 0);
    let splits = Splits::Given(design.leave_groups_out((0..30).map(|row| row / 10)).unwrap());
    let result =
        compare(&design, &ridges([table]), &ValidationPlan { splits, ..plan(0) }, UNWATCHED).unwrap();
    assert!(
        result.folds == 3 && result.headline.score.unwrap().value > 0.95 && result.headline.p_value.is_none()
    );
}

#[test]
fn unusable_numbers_name_the_cause() {
    let design = |values: &[f64]| Design::of(Target::Numbers(values.to_vec()), 0..values.len());
    assert_refused(design(&[3.0, 3.0]), "every outcome is 3");
    assert_refused(design(&[3.0, f64::INFINITY]), "row 1 cannot be used: its outcome is inf");
    assert_refused(design(&[1.0, 2.0, 3.0]).unwrap().folds(&Splitting::default()), "at least 4 patients");
    let four = design(&[1.0, 2.0, 3.0, 4.0]).unwrap();
    assert_refused(Learner::default().fit(noise(4, 2, 0).view(), &four), "cannot predict numbers");
    assert_refused(Metric::fit(noise(4, 2, 0).view(), &four, 0), "cannot predict numbers");
    assert_refused(Svm::tuned(noise(4, 2, 0).view(), &four, &Default::default()), "cannot predict numbers");
    let constant = compared(&four, &ridges([Array2::ones((4, 2))]), 19).headline;
    assert_eq!((constant.score.unwrap().value, constant.p_value), (0.0, Some(1.0)));
}

#[test]
fn long_work_can_be_cancelled() {
    let (table, design) = blobs(20, 5, 2, 1.0, 0);
    let views = ridges([table]);
    let is_cancelled = |error: &Error| matches!(error, Error::Cancelled(_));
    assert_cancellable(40, is_cancelled, |watcher| compare(&design, &views, &plan(99), watcher));
    assert_cancellable(20, is_cancelled, |watcher| {
        Predictor::fit(&design, &views, &Splitting::default(), watcher)
    });
}
