use mscat_classify::{
    Classifier, CrossValidation, Design, Learner, Model, Resampling, Scaling, Splitting, Svm, SvmGrid,
    SvmParameters,
};
use ndarray::{Array2, Axis, array, s};

use crate::{assert_refused, blobs, every_learner, largest_gap, learner, noise};

fn accuracy(classifier: &Classifier, features: &Array2<f64>, labels: &[usize]) -> f64 {
    let predicted = classifier.predict(features.view()).unwrap();
    predicted.iter().zip(labels).filter(|(a, b)| a == b).count() as f64 / labels.len() as f64
}

#[test]
fn every_learner_separates_blobs_and_survives_saving() {
    for (classes, columns) in [(2, 12), (3, 12), (2, 300), (4, 300)] {
        let (train, design) = blobs(60, columns, classes, 3.0, 1);
        let (test, _) = blobs(60, columns, classes, 3.0, 2);
        for learner in every_learner() {
            let classifier = learner.fit(train.view(), &design).unwrap();
            assert!(accuracy(&classifier, &test, design.labels()) >= 0.95, "{learner:?}");
            let saved = serde_json::to_string(&(&learner, &classifier)).unwrap();
            assert_eq!(serde_json::from_str::<(Learner, Classifier)>(&saved).unwrap(), (learner, classifier));
        }
    }
}

#[test]
fn cross_validation_gives_the_scores_of_a_fit_that_never_saw_the_test_rows() {
    for columns in [6, 400] {
        let (features, design) = blobs(36, columns, 3, 0.5, 3);
        let folds = design.folds(&Splitting { repeats: 1, ..Splitting::default() }).unwrap();
        for learner in every_learner() {
            let validation = CrossValidation::new(&learner, &design, &folds, features.view()).unwrap();
            let own = CrossValidation::with_features(&learner, &design, &folds, |_, _| {
                mscat_classify::Result::Ok(features.clone())
            });
            assert_eq!(own.unwrap().scores(), validation.scores());
            for (fold, scores) in folds.iter().zip(validation.scores().unwrap()) {
                let alone = learner
                    .fit(features.select(Axis(0), &fold.train).view(), &design.subset(&fold.train))
                    .unwrap();
                let expected = alone.scores(features.select(Axis(0), &fold.test).view()).unwrap();
                assert!(largest_gap(&scores, &expected) < 1e-6, "{learner:?}");
            }
        }
    }
}

#[test]
fn the_ridge_treats_a_rare_class_fairly_and_weighs_the_telling_features() {
    let cohort = |rows: usize, seed| {
        let labels: Vec<usize> = (0..rows).map(|row| usize::from(row % 6 == 0)).collect();
        let shifts = Array2::from_shape_fn((rows, 300), |(i, j)| f64::from(labels[i] == 1 && j < 20) * 1.2);
        (noise(rows, 300, seed) + shifts, Design::independent(&labels).unwrap())
    };
    let ((train, design), (test, _)) = (cohort(60, 1), cohort(1200, 2));
    let classifier = Learner::default().fit(train.view(), &design).unwrap();
    assert!(accuracy(&classifier, &test.slice(s![..;6, ..]).to_owned(), &[1; 200]) > 0.85);
    assert!(accuracy(&classifier, &test.slice(s![1..;6, ..]).to_owned(), &[0; 200]) > 0.85);
    let weights = classifier.weights().unwrap();
    assert!(
        weights.slice(s![..20, 1]).mean().unwrap() > 2.0 * weights.slice(s![20.., 1]).abs().mean().unwrap()
    );
}

#[test]
fn the_tree_splits_close_values_midway() {
    let features = Array2::from_shape_fn((200, 1), |(row, _)| row as f64 * 1e-6);
    let design = Design::new((0..200).map(|row| row >= 120), 0..200).unwrap();
    let tree = Learner { scaling: Scaling::Centre, ..learner(Model::Tree { depth: None }) };
    let classifier = tree.fit(features.view(), &design).unwrap();
    assert_eq!(classifier.predict(features.view()).unwrap(), design.labels());
    assert_eq!(classifier.predict(array![[119.4e-6], [119.6e-6]].view()).unwrap(), [0, 1]);
}

#[test]
fn the_tree_splits_tied_values_at_any_size() {
    for rows in [40, 9000] {
        let features = noise(rows, 3, 0).mapv(|value| f64::from(value > 0.0));
        let labels: Vec<bool> = features.rows().into_iter().map(|row| row.sum() >= 2.0).collect();
        let design = Design::independent(&labels).unwrap();
        let classifier = learner(Model::Tree { depth: None }).fit(features.view(), &design).unwrap();
        assert_eq!(classifier.predict(features.view()).unwrap(), design.labels());
    }
}

#[test]
fn the_svm_matches_the_closed_form_for_two_points() {
    let (gamma, design) = (0.3, Design::independent(&[0, 1]).unwrap());
    let kernel = |a: f64, b: f64| (-gamma * (a - b) * (a - b)).exp();
    for cost in [0.5, 100.0] {
        let svm = Svm::fit(array![[-1.0], [1.0]].view(), &design, SvmParameters { cost, gamma }).unwrap();
        let expected = cost.min(1.0 / (1.0 - kernel(-1.0, 1.0))) * (kernel(0.4, 1.0) - kernel(0.4, -1.0));
        assert!(
            largest_gap(&svm.scores(array![[0.4]].view()).unwrap(), &array![[-expected, expected]]) < 1e-5
        );
    }
}

#[test]
fn the_svm_ends_on_inseparable_classes_at_the_highest_cost() {
    for rows in [100, 2100] {
        let (features, design) = blobs(rows, 2, 2, 1.5, 6);
        // Rounding repeats rows, some of them under both labels.
        for features in [features.round(), features] {
            let svm = Svm::fit(features.view(), &design, SvmParameters { cost: 1e4, gamma: 0.5 }).unwrap();
            let predicted = svm.predict(features.view()).unwrap();
            assert!(predicted.iter().zip(design.labels()).filter(|(a, b)| a == b).count() * 10 > rows * 8);
        }
    }
}

#[test]
fn the_search_finds_the_width_that_a_chequerboard_needs() {
    let board = |seed| {
        let points = noise(1500, 2, seed);
        let labels: Vec<bool> =
            points.rows().into_iter().map(|p| (2.5 * p[0]).sin() * (2.5 * p[1]).sin() > 0.0).collect();
        (points, Design::independent(&labels).unwrap())
    };
    let ((train, design), (test, truth)) = (board(1), board(2));
    let grid = SvmGrid { gammas: vec![0.001, 4.0, 4000.0], rows: 500, ..SvmGrid::default() };
    let classifier = learner(Model::Svm(grid)).fit(train.view(), &design).unwrap();
    assert!((classifier.svm_parameters().unwrap().gamma - 2.0).abs() < 1e-9);
    assert!(accuracy(&classifier, &test, truth.labels()) > 0.9);
}

#[test]
fn constant_features_and_tiny_cohorts_give_finite_results() {
    for (features, design) in
        [(Array2::ones((24, 5)), blobs(24, 5, 2, 0.0, 0).1), blobs(4, 50, 2, 1.0, 0), blobs(6, 1, 3, 1.0, 0)]
    {
        let folds = design.folds(&Splitting::default()).unwrap();
        for learner in every_learner() {
            let validation = CrossValidation::new(&learner, &design, &folds, features.view()).unwrap();
            let result = validation.evaluate(&Resampling::default()).unwrap();
            let figures = [result.auc.unwrap().value, result.balanced_accuracy.value];
            assert!(figures == [0.5; 2] || design.labels().len() < 24);
            assert!(validation.p_value(19, 0).unwrap().unwrap() > 0.05);
            assert!(
                learner
                    .fit(features.view(), &design)
                    .unwrap()
                    .scores(features.view())
                    .unwrap()
                    .sum()
                    .is_finite()
            );
        }
    }
}

#[test]
fn bad_input_names_the_place_and_the_cause() {
    let (mut features, design) = blobs(12, 3, 2, 1.0, 0);
    let fit = |model| learner(model).fit(features.view(), &design);
    assert_refused(
        fit(Model::Ridge { penalties: vec![], rank: None, soft_tails: false }),
        "ridge penalties is []",
    );
    assert_refused(
        fit(Model::Svm(SvmGrid { costs: vec![-1.0], ..SvmGrid::default() })),
        "SVM costs is [-1.0]",
    );
    assert_refused(
        fit(Model::default()).unwrap().scores(noise(2, 4, 0).view()),
        "expected 3 feature columns, but found 4",
    );
    assert_refused(Learner::default().fit(features.slice(s![..5, ..]), &design), "expected 12 rows");
    assert_refused(Learner::default().fit(features.slice(s![.., ..0]), &design), "empty");
    features[(7, 2)] = f64::NAN;
    assert_refused(Learner::default().fit(features.view(), &design), "row 7, column 2 holds NaN");
}
