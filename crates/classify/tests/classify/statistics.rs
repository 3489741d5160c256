use mscat_classify::{
    Calibration, CrossValidation, Design, Evaluation, Fold, Learner, Resampling, Splitting,
};
use ndarray::{Array2, Axis, array};

use crate::{blobs, largest_gap, noise};

/// One fold that tests all but the last two samples, and those samples' two-class scores.
fn scored(labels: &[usize], patients: &[usize], scores: &[f64]) -> (Design, [Fold; 1], [Array2<f64>; 1]) {
    let design = Design::new([labels, &[0, 1]].concat(), [patients, &[usize::MAX; 2]].concat()).unwrap();
    let fold = Fold { train: vec![labels.len(), labels.len() + 1], test: (0..labels.len()).collect() };
    let scores = Array2::from_shape_fn((labels.len(), 2), |(row, class)| [-scores[row], scores[row]][class]);
    (design, [fold], [scores])
}

fn evaluate(labels: &[usize], patients: &[usize], scores: &[f64]) -> Evaluation {
    let (design, folds, scores) = scored(labels, patients, scores);
    Evaluation::new(&design, &folds, &scores, &Resampling::default()).unwrap()
}

#[test]
fn figures_match_a_count_by_hand() {
    let result = evaluate(&[0, 0, 0, 1, 1], &[0, 1, 2, 3, 4], &[-2.0, -1.0, 1.0, 1.0, 3.0]);
    assert_eq!(result.confusion, array![[2.0, 1.0], [0.0, 2.0]]);
    assert_eq!((result.accuracy.value, result.majority_rate), (0.8, 0.6));
    assert_eq!(result.sensitivity, [Some(2.0 / 3.0), Some(1.0)]);
    assert_eq!(result.specificity, [Some(1.0), Some(2.0 / 3.0)]);
    assert!((result.balanced_accuracy.value - 5.0 / 6.0).abs() < 1e-12);
    assert!((result.auc.unwrap().value - 5.5 / 6.0).abs() < 1e-12);
    for curve in &result.roc {
        let area: f64 =
            curve.windows(2).map(|step| (step[1][0] - step[0][0]) * (step[1][1] + step[0][1]) / 2.0).sum();
        assert!((area - 5.5 / 6.0).abs() < 1e-3);
    }
}

#[test]
fn intervals_count_patients_not_samples() {
    let labels: Vec<usize> = (0..400).map(|row| row % 2).collect();
    let scores: Vec<f64> =
        (0..400).map(|row| if (row % 2 == 1) == (row % 100 < 70) { 1.0 } else { -1.0 }).collect();
    let width = |patients: Vec<usize>| {
        let accuracy = evaluate(&labels, &patients, &scores).accuracy;
        accuracy.high - accuracy.low
    };
    let binomial = |count: f64| 2.0 * 1.96 * (0.7 * 0.3 / count).sqrt();
    assert!((width((0..400).collect()) / binomial(400.0) - 1.0).abs() < 0.15);
    assert!((width((0..400).map(|row| row % 100).collect()) / binomial(100.0) - 1.0).abs() < 0.15);
    let faultless = evaluate(&[0, 0, 1, 1], &[0, 1, 2, 3], &[-1.0, -1.0, 1.0, 1.0]).accuracy;
    assert!((faultless.low - 0.3976).abs() < 1e-4, "the exact binomial bound for four of four");
}

#[test]
fn meaningless_labels_give_no_false_discoveries() {
    let replicated = Design::new((0..39).map(|row| row / 3 % 3 == 0), (0..39).map(|row| row / 3)).unwrap();
    let paired = Design::new((0..24).map(|row| row % 2), (0..24).map(|row| row / 2)).unwrap();
    let rare = Design::new((0..14).map(|row| row < 2), 0..14).unwrap();
    for (design, columns) in [(replicated, 60), (paired, 60), (blobs(22, 1, 3, 0.0, 0).1, 2), (rare, 5)] {
        let (trials, mut total, mut discoveries) = (200, 0.0, 0);
        for seed in 0..trials {
            let rows = design.labels().len();
            let features = noise(rows, columns, seed).select(Axis(0), design.patients())
                + noise(rows, columns, !seed) * 0.05;
            let folds = design.folds(&Splitting { repeats: 1, seed, ..Splitting::default() }).unwrap();
            let validation =
                CrossValidation::new(&Learner::default(), &design, &folds, features.view()).unwrap();
            total += validation.evaluate(&Resampling { draws: 1, seed }).unwrap().auc.unwrap().value;
            discoveries += u32::from(validation.p_value(39, seed).unwrap().unwrap() <= 0.05);
        }
        assert!((total / trials as f64 - 0.5).abs() < 0.04, "mean AUC {}", total / trials as f64);
        assert!(discoveries <= 18, "{discoveries} of {trials}");
    }
}

#[test]
fn a_real_difference_is_found_and_single_class_folds_have_no_auc() {
    let (features, design) = blobs(30, 200, 2, 0.7, 5);
    let validate = |folds: Vec<Fold>| {
        CrossValidation::new(&Learner::default(), &design, &folds, features.view()).unwrap()
    };
    assert_eq!(validate(design.folds(&Splitting::default()).unwrap()).p_value(199, 0), Ok(Some(0.005)));
    let singly = validate(design.leave_groups_out(design.patients()).unwrap());
    assert_eq!(singly.p_value(9, 0), Ok(None));
    let result = singly.evaluate(&Resampling::default()).unwrap();
    assert!(result.auc.is_none() && result.accuracy.value > 0.9);
}

#[test]
fn calibration_recovers_the_true_posterior() {
    // Unit normals at ±1, with prior odds of 1 to 3, have log odds 2x - ln 3.
    let labels: Vec<usize> = (0..8000).map(|row| usize::from(row % 4 == 0)).collect();
    let values: Vec<f64> =
        noise(8000, 1, 0).iter().zip(&labels).map(|(x, &label)| x + 2.0 * label as f64 - 1.0).collect();
    let probabilities_with = |sign: f64| {
        let values: Vec<f64> = values.iter().map(|value| sign * value).collect();
        let (design, folds, scores) = scored(&labels, &(0..8000).collect::<Vec<_>>(), &values);
        let calibration = Calibration::fit(&design, &folds, &scores).unwrap();
        calibration.probabilities(array![[1.0, -1.0], [0.0, 0.0], [-1.0, 1.0]].view()).unwrap()
    };
    let posterior = |x: f64| 1.0 / (1.0 + 3.0 * (-2.0 * x).exp());
    let expected = Array2::from([-1.0, 0.0, 1.0].map(|x| [1.0 - posterior(x), posterior(x)]).to_vec());
    assert!(largest_gap(&probabilities_with(1.0), &expected) < 0.03);
    assert!(largest_gap(&probabilities_with(-1.0), &Array2::from(vec![[0.75, 0.25]; 3])) < 1e-3);
}
