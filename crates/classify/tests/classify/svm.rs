use linfa::Dataset;
use linfa::traits::Fit;
use mscat_classify::{Svm, SvmGrid, SvmParameters};

use crate::{assert_refused, blobs, noise};

#[test]
fn a_wide_table_gets_the_decisions_that_linfa_gives_without_a_rotation() {
    let (train, design) = blobs(30, 400, 2, 0.2, 1);
    let test = noise(20, 400, 2);
    let svm = Svm::fit(train.view(), &design, SvmParameters { cost: 4.0, gamma: 0.002 }).unwrap();
    let dataset =
        Dataset::new(train, design.labels().iter().map(|&label| label == 1).collect::<ndarray::Array1<_>>());
    let plain = linfa_svm::Svm::<f64, bool>::params()
        .gaussian_kernel(500.0)
        .pos_neg_weights(4.0, 4.0)
        .fit(&dataset)
        .unwrap();
    for (row, score) in test.rows().into_iter().zip(svm.scores(test.view()).unwrap().column(1)) {
        assert!((plain.weighted_sum(&row) - plain.rho - score).abs() < 1e-3);
    }
    assert_refused(svm.scores(noise(1, 30, 0).view()), "expected 400 feature columns");
}

#[test]
fn the_two_solvers_tune_and_predict_alike_on_either_side_of_the_memory_limit() {
    let (test, _) = blobs(1000, 4, 4, 2.0, 2);
    let grid = SvmGrid { costs: vec![1.0], gammas: vec![1.0, 4000.0], rows: 400, ..SvmGrid::default() };
    let [by_linfa, by_working_sets] = [2048, 2049].map(|rows| {
        let (train, design) = blobs(rows, 4, 4, 2.0, 1);
        let svm = Svm::tuned(train.view(), &design, &grid).unwrap();
        assert!(svm.parameters().gamma < 1.0);
        svm.predict(test.view()).unwrap()
    });
    assert!(by_linfa.iter().zip(by_working_sets).filter(|(a, b)| *a != b).count() <= 5);
}
