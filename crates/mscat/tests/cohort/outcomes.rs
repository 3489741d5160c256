//! Ordered classes, numbers and survival, with covariates, from the sheet to a saved model.

use mscat::classify::Measure;
use mscat::cohort::{Cohort, Config, OutcomeKind, Sample};

use crate::{assert_refused, evaluated, noise, normal, quick, sample, shifted, study};

/// A sample whose cells are shifted by this much.
fn at(index: usize, shift: f64) -> Sample {
    sample(index, 0, noise(50, 2, index as u64) + shift)
}

fn survival() -> Config {
    Config { survival: Some(["months".into(), "died".into()]), ..quick() }
}

fn followed_up(index: usize) -> Sample {
    let time = (3.0 - normal(index) + 0.3 * normal(500 + index)).exp();
    at(index, normal(index))
        .with("months", time.min(40.0).to_string())
        .with("died", u8::from(time < 40.0).to_string())
}

#[test]
fn a_number_is_predicted_in_its_own_units_unasked() {
    let patient =
        |index: usize| at(index, normal(index)).with("label", (60.0 + 10.0 * normal(index)).to_string());
    let study = study((0..40).map(patient).collect(), &quick()).unwrap();
    let findings = study.evaluate().unwrap();
    let row = findings.headline();
    assert_eq!(
        (findings.outcome.kind, row.metric, row.accuracy),
        (OutcomeKind::Number, Measure::Spearman, None)
    );
    assert!(row.score.unwrap() > 0.9 && row.r_squared.unwrap() > 0.85, "{row:?}");
    assert!(findings.rows.iter().all(|row| row.p_value.is_some()));
    let predicted = study.fit().unwrap().predict(&at(99, 1.0)).unwrap().value.unwrap();
    assert!((predicted - 70.0).abs() < 3.5, "{predicted}");
}

#[test]
fn three_classes_in_a_row_are_told_apart_with_or_without_their_order() {
    let samples = || {
        (0..30)
            .map(|index| {
                at(index, (index % 3) as f64 * 1.5).with("label", ["low", "medium", "high"][index % 3])
            })
            .collect()
    };
    for (outcome, classes) in
        [(None, ["high", "low", "medium"]), (Some(OutcomeKind::Ordinal), ["low", "medium", "high"])]
    {
        let study = study(samples(), &Config { outcome, ..quick() }).unwrap();
        let findings = study.evaluate_beside(&[]).unwrap();
        assert_eq!(findings.outcome.classes, classes);
        assert!(findings.headline().accuracy.unwrap() >= 0.98, "{:?}", findings.headline());
        assert_eq!(study.fit().unwrap().predict(&at(99, 1.5)).unwrap().class.as_deref(), Some("medium"));
    }
}

#[test]
fn an_order_that_the_names_do_not_show_is_asked_for() {
    let cohort =
        Cohort::new((0..12).map(|index| at(index, 0.0).with("label", ["PD", "PR", "CR"][index % 3])))
            .unwrap();
    assert_refused(
        cohort.design(&Config { outcome: Some(OutcomeKind::Ordinal), ..quick() }),
        &["CR, PD, PR", "`levels`"],
    );
    let levels = |names: &[&str]| {
        cohort.design(&Config { levels: names.iter().map(|&name| name.into()).collect(), ..quick() })
    };
    assert_eq!(levels(&["pd", "PR", "CR"]).unwrap().classes(), ["PD", "PR", "CR"]);
    assert_refused(levels(&["PD", "PR"]), &["s2", "\"CR\""]);
    assert_refused(levels(&["PD", "SD", "PR", "CR"]), &["no class \"SD\""]);
}

#[test]
fn risk_is_predicted_from_censored_times() {
    let study = study((0..60).map(followed_up).collect(), &survival()).unwrap();
    let findings = study.evaluate_beside(&[]).unwrap();
    assert!(findings.headline().metric == Measure::CIndex && findings.headline().score.unwrap() > 0.8);
    let model = study.fit().unwrap();
    let [low, high] = [-1.0, 1.0].map(|shift| model.predict(&at(99, shift)).unwrap().value.unwrap());
    assert!(low < 0.0 && high > 0.0, "{low} {high}");
}

#[test]
fn faults_in_the_outcome_name_the_sample_and_the_cause() {
    let design = |column: &str, value: &str, rows: std::ops::Range<usize>, config: &Config| {
        let edited = |index| {
            if rows.contains(&index) { followed_up(index).with(column, value) } else { followed_up(index) }
        };
        Cohort::new((0..20).map(edited)).unwrap().design(config)
    };
    assert_refused(design("months", "-3", 4..5, &survival()), &["s4", "\"-3\"", "never negative"]);
    assert_refused(design("died", "2", 5..6, &survival()), &["s5", "0 stands for censored"]);
    assert_refused(design("died", "<NA>", 6..7, &survival()), &["s6", "missing"]);
    assert_refused(design("died", "0", 0..20, &survival()), &["\"died\"", "at least one event"]);
    let number = Config { label: "months".into(), ..quick() };
    assert_refused(design("months", "about 3", 7..8, &number), &["s7", "the outcome is a number"]);
    assert_refused(
        design("months", "7", 0..20, &Config { outcome: Some(OutcomeKind::Number), ..number }),
        &["\"months\"", "every outcome is 7"],
    );
}

#[test]
fn a_few_events_are_too_few_to_tell() {
    let patient = |index: usize| followed_up(index).with("died", u8::from(index < 3).to_string());
    assert_eq!(evaluated((0..20).map(patient).collect(), &survival()).too_few_events(), Some(3));
}

#[test]
fn an_unknown_label_is_a_question() {
    for label in ["unknown", "Not available", "?"] {
        let mut samples = shifted(12);
        for one in &mut samples[9..] {
            *one = one.clone().with("label", label);
        }
        let cohort = Cohort::new(samples).unwrap();
        assert_refused(cohort.design(&quick()), &["s9", "`where`", "`outcome=class`"]);
        assert_eq!(
            cohort.design(&Config { outcome: Some(OutcomeKind::Class), ..quick() }).unwrap().classes().len(),
            3
        );
    }
}

#[test]
fn the_positive_class_is_the_one_that_is_no_control_unless_another_is_named() {
    let samples = || {
        shifted(12)
            .into_iter()
            .enumerate()
            .map(|(index, one)| one.with("label", ["healthy", "covid"][index % 2]))
            .collect()
    };
    assert_eq!(evaluated(samples(), &quick()).outcome.positive, Some(0));
    assert_eq!(
        evaluated(samples(), &Config { positive: Some("Healthy".into()), ..quick() }).outcome.positive,
        Some(1)
    );
    assert_refused(
        Cohort::new(samples()).unwrap().design(&Config { positive: Some("flu".into()), ..quick() }),
        &["\"flu\"", "covid, healthy"],
    );
}

#[test]
fn cells_add_to_covariates_only_what_those_do_not_hold() {
    let config = Config { covariates: vec!["age".into(), "months".into(), "sex".into()], ..quick() };
    let patient = |index: usize, own: f64| {
        let (age, hidden) = (normal(index), normal(500 + index));
        at(index, age + own * hidden)
            .with("label", (age + hidden).to_string())
            .with("age", age.to_string())
            .with("months", (12.0 * age).to_string())
            .with("sex", ["F", "M", "F", "M", "NA"][index % 5])
    };
    let follows_age = evaluated((0..60).map(|index| patient(index, 0.0)).collect(), &config);
    assert!(follows_age.is_predictive() && follows_age.row("covariates").unwrap().beats_chance());
    assert_eq!(follows_age.adds_to_covariates(), Some(false));

    let study = study((0..60).map(|index| patient(index, 1.0)).collect(), &config).unwrap();
    assert_eq!(study.evaluate_beside(&[]).unwrap().adds_to_covariates(), Some(true));
    let model = study.fit().unwrap();
    let new = patient(77, 1.0);
    assert!((model.predict(&new).unwrap().estimate - normal(77) - normal(577)).abs() < 0.6);
    assert_refused(model.predict(&at(77, 0.0)), &["s77", "\"age\""]);
    assert_refused(model.predict(&new.with("sex", "X")), &["s77", "knows only F, M"]);
}
