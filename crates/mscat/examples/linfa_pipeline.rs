//! Scattering in a linfa pipeline: simulated clouds become a dataset, which linfa splits, cross-validates and scores.
//!
//! Run it with `cargo run --release --example linfa_pipeline`.

use mscat::classify::linfa::prelude::*;
use mscat::classify::{self, Learner, Model, SvmGrid};
use mscat::ndarray::{Array1, Array2};
use mscat::{Batch, Cloud, Transform};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Points on a ring or in a disc, with the same mean and variance either way.
fn cloud(is_ring: bool, random: &mut impl Rng) -> Array2<f64> {
    let point = |_| {
        let radius = if is_ring { random.gen_range(0.8..1.2f64) } else { random.gen_range(0.0..2.0) }.sqrt();
        let angle = random.gen_range(0.0..std::f64::consts::TAU);
        [radius * angle.cos(), radius * angle.sin()]
    };
    Array2::from((0..150).map(point).collect::<Vec<_>>())
}

/// The accuracy on clouds that neither fitted the model nor chose it.
fn run() -> Result<f32, Box<dyn std::error::Error>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let is_ring = Array1::from_shape_fn(80, |index| index % 2 == 0);
    let points: Vec<_> = is_ring.iter().map(|&is_ring| cloud(is_ring, &mut random)).collect();
    let clouds: Vec<_> = points.iter().map(|points| Cloud::from(points.view())).collect();

    let features = Transform::default().transform(Batch(&clouds))?;
    let (mut train, test) = Dataset::new(features, is_ring).split_with_ratio(0.75);

    let learners = [Model::default(), Model::Tree { depth: Some(3) }, Model::Svm(SvmGrid::coarse())]
        .map(|model| Learner { model, ..Learner::default() });
    let accuracies: Result<_, classify::Error> =
        train.cross_validate_single(5, &learners, |predicted, truth| {
            Ok(predicted.confusion_matrix(truth)?.accuracy())
        });
    let accuracies = accuracies?;
    println!("Simulated clouds. Cross-validated accuracy of ridge, tree and SVM: {accuracies:.2}");

    // Learner and Classifier have methods of the same names, so the traits are named.
    let best = (0..learners.len()).max_by(|&a, &b| accuracies[a].total_cmp(&accuracies[b])).unwrap_or(0);
    let classifier = Fit::fit(&learners[best], &train)?;
    let predicted: Array1<bool> = Predict::predict(&classifier, &test);
    let confusion = predicted.confusion_matrix(&test)?;
    println!("{confusion:?}");
    Ok(confusion.accuracy())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("Accuracy on the held-out clouds: {:.2}", run()?);
    Ok(())
}

#[test]
fn rings_are_told_from_discs() {
    assert!(run().unwrap() >= 0.9);
}
