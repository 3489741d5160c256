//! Classifiers, on simulated features.

use criterion::{Criterion, criterion_group, criterion_main};
use mscat::classify::{
    Components, CrossValidation, Design, KMeans, Learner, Model, Pca, Scaling, Splitting, Svm, SvmParameters,
};
use mscat_datasets::clouds::white_noise;

fn alternating(rows: usize) -> Design {
    Design::independent(&(0..rows).map(|row| row % 2).collect::<Vec<_>>()).unwrap()
}

fn cross_validation(criterion: &mut Criterion) {
    let (features, design, learner) = (white_noise(54, 15_000, 0), alternating(54), Learner::default());
    let folds = design.folds(&Splitting::default()).unwrap();
    criterion.bench_function("ridge with 999 permutations/54 x 15000", |b| {
        b.iter(|| {
            CrossValidation::new(&learner, &design, &folds, features.view()).unwrap().p_value(999, 0).unwrap()
        })
    });
}

fn svm(criterion: &mut Criterion) {
    for rows in [300, 3_000] {
        let (features, design, parameters) =
            (white_noise(rows, 50, 0), alternating(rows), SvmParameters { cost: 1.0, gamma: 0.02 });
        criterion.bench_function(&format!("svm/{rows}"), |b| {
            b.iter(|| Svm::fit(features.view(), &design, parameters).unwrap())
        });
    }
}

fn components(criterion: &mut Criterion) {
    for (rows, columns) in [(54, 15_000), (6_000, 1_000)] {
        let features = white_noise(rows, columns, 0);
        criterion.bench_function(&format!("ten components/{rows} x {columns}"), |b| {
            b.iter(|| Pca::fit(features.view(), &Scaling::Centre, Components::default()).unwrap())
        });
    }
}

fn tree(criterion: &mut Criterion) {
    let learner = Learner { model: Model::Tree { depth: None }, ..Learner::default() };
    for rows in [54, 20_000] {
        let (features, design) = (white_noise(rows, 10, 0), alternating(rows));
        criterion.bench_function(&format!("tree/{rows}"), |b| {
            b.iter(|| learner.fit(features.view(), &design).unwrap())
        });
    }
}

fn clusters(criterion: &mut Criterion) {
    let points = white_noise(200_000, 20, 0);
    criterion.bench_function("twelve clusters/200000 x 20", |b| {
        b.iter(|| KMeans::fit(points.view(), 12, 0).unwrap())
    });
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = cross_validation, svm, components, tree, clusters }
criterion_main!(benches);
