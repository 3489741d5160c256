use mscat_classify::linfa::prelude::*;
use mscat_classify::{Components, Error, Learner, Scaling};
use ndarray::{Array1, Ix1};

use crate::{assert_refused, blobs, every_learner};

/// Three classes, whose labels sort differently as numbers and as text.
fn dataset(seed: u64) -> Dataset<f64, usize, Ix1> {
    let (records, design) = blobs(90, 12, 3, 3.0, seed);
    Dataset::new(records, design.labels().iter().map(|&class| [5, 10, 200][class]).collect())
}

#[test]
fn every_learner_serves_in_linfas_cross_validation() {
    let accuracies: Result<_, Error> =
        dataset(1).cross_validate_single(3, &every_learner(), |predicted, truth| {
            Ok(predicted.confusion_matrix(truth)?.accuracy())
        });
    assert!(accuracies.unwrap().iter().all(|&accuracy| accuracy > 0.9));
}

#[test]
fn steps_chain_on_datasets_and_give_what_a_learner_gives() {
    let components = Components { count: 2, whiten: false };
    let scaler = Scaling::Standard.fit(&dataset(1)).unwrap();
    let scaled = Transformer::transform(&scaler, dataset(1)).unwrap();
    let pca = components.fit(&scaled).unwrap();
    let reduced = Transformer::transform(&pca, scaled).unwrap();
    let classifier = Fit::fit(&Learner { scaling: Scaling::Centre, ..Learner::default() }, &reduced).unwrap();

    let test = dataset(2);
    let inputs =
        Transformer::transform(&pca, &Transformer::transform(&scaler, test.records()).unwrap()).unwrap();
    let predicted: Array1<usize> = Predict::predict(&classifier, &inputs);
    assert!(predicted.confusion_matrix(&test).unwrap().accuracy() > 0.95);

    let whole = Fit::fit(&Learner { pca: Some(components), ..Learner::default() }, &dataset(1)).unwrap();
    let expected: Array1<usize> = Predict::predict(&whole, &test);
    assert_eq!(predicted, expected);
}

#[test]
fn row_weights_are_refused_rather_than_ignored() {
    assert_refused(
        Fit::fit(&Learner::default(), &dataset(1).with_weights(Array1::ones(90))),
        "row weights is 90",
    );
}
