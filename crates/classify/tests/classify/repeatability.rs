use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use mscat_classify::{
    Covariates, CrossValidation, FeatureView, KMeans, Learner, Model, Resampling, Splitting,
    associate_columns,
};
use mscat_progress::UNWATCHED;

use crate::{blobs, compared, every_learner, fitted, learner, noise};

const CHILD: &str = "MSCAT_CLASSIFY_CHILD";

/// A hash of every kind of result, on coarse noisy data full of the ties that trouble linfa's tree.
fn fingerprint() -> u64 {
    let mut texts = Vec::new();
    for (rows, columns) in [(48, 4100), (600, 5)] {
        let (features, design) = blobs(rows, columns, 3, 0.3, 7);
        let features = features.round();
        let folds = design.folds(&Splitting { folds: 2, repeats: 1, seed: 0 }).unwrap();
        for learner in every_learner().into_iter().chain([learner(Model::Tree { depth: Some(3) })]) {
            let validation = CrossValidation::new(&learner, &design, &folds, features.view()).unwrap();
            let evaluation = validation.evaluate(&Resampling { draws: 50, seed: 0 }).unwrap();
            texts.push(
                serde_json::to_string(&(learner.fit(features.view(), &design).unwrap(), evaluation)).unwrap(),
            );
        }
    }
    texts.push(
        serde_json::to_string(&KMeans::fit(blobs(9000, 4, 2, 1.0, 0).0.view(), 5, 0).unwrap()).unwrap(),
    );
    texts.push(blend_with_covariates());
    let mut hasher = DefaultHasher::new();
    texts.hash(&mut hasher);
    hasher.finish()
}

fn blend_with_covariates() -> String {
    let (features, design) = blobs(30, 700, 3, 0.1, 7);
    let age = Covariates { names: vec!["age".into()], values: noise(30, 1, 0) };
    let design = design.with_covariates(age).unwrap();
    let columns = associate_columns(&design, features.view(), 99, 0, UNWATCHED).unwrap();
    let views =
        [Learner::default(), Learner::sparse()].map(|own| FeatureView::blended(own, features.clone()));
    serde_json::to_string(&(compared(&design, &views, 99), fitted(&design, &views), columns)).unwrap()
}

#[test]
fn results_are_the_same_in_any_process_on_any_number_of_threads() {
    let line = format!("fingerprint {}", fingerprint());
    if std::env::var_os(CHILD).is_some() {
        return println!("{line}");
    }
    for threads in ["1", "5"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["repeatability::", "--nocapture"]).env(CHILD, "1").env("RAYON_NUM_THREADS", threads);
        let printed = String::from_utf8(child.output().unwrap().stdout).unwrap();
        assert!(printed.contains(&line), "expected {line} on {threads} threads, but got {printed}");
    }
}
