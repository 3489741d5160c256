use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use mscat_classify::{CrossValidation, KMeans, Model, Resampling, Splitting};

use crate::{blobs, every_learner, learner};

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
    let mut hasher = DefaultHasher::new();
    texts.hash(&mut hasher);
    hasher.finish()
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
