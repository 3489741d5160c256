use mscat_classify::{
    Covariates, Design, FeatureView, Learner, Model, Performance, Predictor, Splits, Splitting, Target,
    ValidationPlan, compare,
};
use mscat_progress::UNWATCHED;
use ndarray::Axis;

use crate::{blobs, compared, fitted, following, noise, normals, plan, predicted, ridges, steps};

const COHORTS: u64 = 20;

fn ridge(soft_tails: bool) -> Learner {
    crate::learner(Model::Ridge { penalties: vec![1.0], rank: None, soft_tails })
}

/// The mean AUC of the blend and then of each view, over cohorts of 20 against 20.
fn mean_aucs(views: impl Fn(&[f64], u64) -> Vec<FeatureView<'static>>) -> Vec<f64> {
    let design = blobs(40, 1, 2, 0.0, 0).1;
    let mut means = Vec::new();
    for cohort in 0..COHORTS {
        let result = compared(&design, &views(&steps(&design, 1.0), 100 * cohort), 0);
        assert!((result.weights.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        means.resize(1 + result.views.len(), 0.0);
        for (mean, method) in means.iter_mut().zip([result.headline].iter().chain(&result.views)) {
            *mean += method.score.unwrap().value / COHORTS as f64;
        }
    }
    means
}

#[test]
fn the_blend_keeps_up_with_the_one_view_that_holds_everything() {
    for telling in [8, 12, 20] {
        let aucs = mean_aucs(|signal, seed| {
            ridges((0..6).map(|view| following(signal, 40, if view == 0 { telling } else { 0 }, seed + view)))
        });
        assert!(aucs[1] > 0.85 && aucs[0] > aucs[1] - 0.05, "{aucs:?}");
    }
}

#[test]
fn the_blend_gains_from_views_that_are_all_weak() {
    let aucs = mean_aucs(|signal, seed| ridges((0..6).map(|view| following(signal, 20, 2, seed + view))));
    assert!(aucs[0] > aucs[1..].iter().sum::<f64>() / 6.0 + 0.1, "{aucs:?}");
    assert!(aucs[1..].iter().all(|&own| aucs[0] > own), "{aucs:?}");
}

#[test]
fn views_that_tell_different_classes_apart_are_both_heard() {
    let design = blobs(45, 1, 3, 0.0, 0).1;
    let marking = |class: usize, gap: f64, seed| {
        let signal: Vec<f64> = design.labels().iter().map(|&label| gap * f64::from(label == class)).collect();
        following(&signal, 20, 10, seed)
    };
    let views = ridges([marking(0, 5.0, 0), marking(1, 2.0, 1), noise(45, 40, 2), noise(45, 40, 3)]);
    let result = compared(&design, &views, 0);
    let accuracy = |method: &Performance| method.classes.as_ref().unwrap().accuracy.value;
    assert!(accuracy(&result.headline) > 0.95 && result.views.iter().all(|view| accuracy(view) < 0.8));
}

#[test]
fn the_sparse_learner_finds_a_few_columns_that_ridge_drowns() {
    let aucs = mean_aucs(|signal, seed| {
        let table = following(&Vec::from_iter(signal.iter().map(|signal| 2.5 * signal)), 3000, 3, seed);
        [Learner::default(), Learner::sparse()].map(|own| FeatureView::blended(own, table.clone())).to_vec()
    });
    assert!(aucs[1] < 0.7 && aucs[2] > 0.93 && aucs[0] > aucs[2] - 0.03, "{aucs:?}");
}

#[test]
fn soft_tails_keep_odd_values_from_outvoting_the_rest() {
    let aucs = mean_aucs(|signal, seed| {
        // Ratios of normal values have no variance, so every sample is far out in some column.
        let odd = noise(40, 200, seed + 1) / noise(40, 200, seed + 2);
        let table = ndarray::concatenate![Axis(1), following(signal, 20, 20, seed), odd];
        [ridge(false), ridge(true)].map(|own| FeatureView::blended(own, table.clone())).to_vec()
    });
    assert!(aucs[2] > aucs[1] + 0.05, "{aucs:?}");
}

#[test]
fn a_fold_is_scored_as_by_a_saved_model_that_never_saw_it() {
    let signal = normals(40, 0);
    let table = following(&signal, 50, 3, 1);
    let views = |rows: &[usize]| {
        [Learner::default(), ridge(true), Learner::sparse()]
            .map(|own| FeatureView::blended(own, table.select(Axis(0), rows)))
    };
    let sex = Covariates { names: vec!["sex".into()], values: noise(40, 1, 9).signum() };
    let numbers = Target::Numbers(signal.clone());
    let classes = Target::classes(signal.iter().map(|value| value.round().clamp(-1.0, 1.0) as i32));
    for (target, paired) in [(numbers.clone(), false), (numbers, true), (classes, false)] {
        let design = Design::of(target, (0..40).map(|row| row / 2)).unwrap();
        let design = design.with_pairing(paired).with_covariates(sex.clone()).unwrap();
        let fold = design.folds(&Splitting::default()).unwrap().remove(0);
        let plan = ValidationPlan { splits: Splits::Given(vec![fold.clone()]), ..plan(0) };
        let result = compare(&design, &views(&Vec::from_iter(0..40)), &plan, UNWATCHED).unwrap();
        let held_out = result.headline.predictions;

        let saved = serde_json::to_string(&fitted(&design.subset(&fold.train), &views(&fold.train))).unwrap();
        let predictor: Predictor = serde_json::from_str(&saved).unwrap();
        let test = table.select(Axis(0), &fold.test);
        let known = sex.values.select(Axis(0), &fold.test);
        let predictions = predictor.predict(&[test.view(); 3], Some(known.view())).unwrap();
        for (place, &row) in fold.test.iter().enumerate() {
            match design.target() {
                Target::Numbers(_) => {
                    assert!((held_out.values[row] - predictions.values[place]).abs() < 1e-5)
                }
                _ => assert_eq!(held_out.classes[row], predictions.classes[place]),
            }
        }
    }
}

#[test]
fn a_reported_view_has_no_say_and_fold_tables_are_used() {
    let (telling, design) = blobs(40, 10, 2, 2.0, 0);
    let views = [
        FeatureView::blended(Learner::default(), noise(40, 10, 1)),
        FeatureView::reported(Learner::default(), noise(40, 3, 2))
            .with_fold_tables(|_| Ok(telling.clone().into())),
    ];
    let result = compared(&design, &views, 99);
    assert!(result.weights == [1.0, 0.0] && result.headline == result.views[0]);
    assert_eq!(result.views[1].p_value, Some(0.01));
    let gain = result.views[1].gain_over(&result.headline).unwrap();
    assert!(gain.estimate.low > 0.0 && gain.p_value.unwrap() < 0.025);
    assert_eq!(predicted(&fitted(&design, &views), &views[..1]).classes.len(), 40);
}
