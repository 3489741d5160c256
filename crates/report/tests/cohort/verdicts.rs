//! The verdict says what the data show, and no more.

use mscat::cohort::{Cohort, Config, Findings, Sampling};
use mscat::progress::UNWATCHED;
use mscat_report::cohort::Report;

use crate::*;

fn verdict(findings: &Findings) -> String {
    Report::new(findings).verdict()
}

fn text(samples: Vec<Sample>, config: &Config) -> String {
    Report::new(&evaluate(samples, config)).to_string()
}

#[test]
fn a_population_is_named_measured_and_gated() {
    let text = text(two_classes(16, 30), &quick());
    assert_says(
        &text,
        &[
            "SIMULATED DATA",
            "16 samples (8 case and 8 control)",
            "The cells tell case and control apart (AUC 1.00",
        ],
    );
    assert_says(
        &text,
        &["CD20+ is more frequent in case", "median of 30% of the cells in case, against 2% in control"],
    );
    assert_says(&text, &["--gate 'CD20>", "For case, combined has a sensitivity of 100%"]);
}

#[test]
fn with_no_signal_nothing_is_praised() {
    let verdict = verdict(&evaluate(two_classes(16, 2), &quick()));
    assert!(verdict.starts_with("There is no clear evidence that the cells tell"), "{verdict}");
    assert_says(&verdict, &["No single population"]);
    assert_omits(&verdict, &["better", "difference", "Marker means"]);
}

#[test]
fn summaries_are_praised_only_if_they_beat_chance() {
    let mut findings = evaluate(two_classes(16, 30), &quick());
    let gain = &mut findings.gain_over_summary.as_mut().unwrap().estimate;
    (gain.value, gain.low, gain.high) = (-0.3, -0.4, -0.2);
    assert_says(&verdict(&findings), &["Marker means and deviations alone do better"]);
    findings.rows.iter_mut().for_each(|row| row.p_value = Some(0.3));
    assert_omits(&verdict(&findings), &["better"]);
}

#[test]
fn the_kind_of_difference_is_that_of_the_views_that_see_it() {
    let mut findings = evaluate(two_classes(16, 30), &quick());
    let kinds = [
        ("scattering", "the shape of the cloud"),
        ("marker_quantiles", "marker levels"),
        ("marker_distributions", "marker levels"),
        ("populations", "the frequency"),
    ];
    for (view, kind) in kinds {
        findings.rows[1..]
            .iter_mut()
            .for_each(|row| row.p_value = Some(if row.name == view { 0.01 } else { 0.5 }));
        assert_says(
            &verdict(&findings),
            &[&format!("The difference lies in {kind}"), "deviations alone do not beat chance"],
        );
    }
}

#[test]
fn each_kind_of_outcome_has_its_own_words() {
    let ages =
        text(with(graded(24), "age", |index| 30 + 2 * index), &Config { label: "age".into(), ..quick() });
    assert_says(
        &ages,
        &["The cells predict \"age\" (Spearman", "R²", "CD20+ is more frequent with higher \"age\""],
    );

    let levels = ["none", "some", "much"];
    let config = Config { levels: levels.map(String::from).into(), ..quick() };
    let stages = text(with(graded(24), "label", |index| levels[index / 8]), &config);
    assert_says(&stages, &["follow the order from none to much", "CD20+ is more frequent towards much"]);

    let (samples, config) = survival();
    let times = text(samples, &config);
    assert_says(
        &times,
        &[
            "18 events and 6 censored",
            "predict the time to \"died\" (C-index",
            "more frequent with higher risk",
        ],
    );
    assert_omits(&(ages + &times), &["AUC", "accuracy"]);
}

#[test]
fn the_cells_add_to_a_covariate_only_if_it_does_not_explain_them() {
    let config = Config { label: "dose".into(), covariates: vec!["age".into()], ..quick() };
    let scatter = |index: usize| index * 7 % 24;
    let unrelated = with(with(graded(24), "dose", |index| index), "age", scatter);
    assert_says(&verdict(&evaluate(unrelated, &config)), &["The cells add to what is known from \"age\""]);

    let explained = with(with(graded(24), "dose", |index| 5 * index + scatter(index)), "age", |index| index);
    let verdict = verdict(&evaluate(explained, &config));
    assert_says(
        &verdict,
        &["The cells add nothing clear to what is known from \"age\"", "The covariates alone predict"],
    );
    assert_omits(&verdict, &["The cells predict", "The difference"]);
}

#[test]
fn a_gain_whose_interval_and_p_value_disagree_is_explained() {
    let config = Config { label: "dose".into(), covariates: vec!["age".into()], ..quick() };
    let samples = with(with(graded(24), "dose", |index| index), "age", |index| index * 7 % 24);
    let mut findings = evaluate(samples, &config);
    findings.gain_over_covariates.as_mut().unwrap().p_value = Some(0.2);
    assert_says(&verdict(&findings), &["add nothing clear", "The p-value is stricter than the interval"]);
    findings.gain_over_covariates.as_mut().unwrap().estimate.low = -0.1;
    assert_omits(&verdict(&findings), &["stricter"]);
}

#[test]
fn a_batch_that_follows_the_outcome_is_named() {
    let samples = with(two_classes(24, 30), "batch", |index| (index + usize::from(index < 4)) % 2);
    let text = text(samples, &quick());
    assert_says(
        &text,
        &[
            "The cells tell",
            "Beware that the outcome also follows the column \"batch\"",
            "held out from training",
        ],
    );
}

#[test]
fn a_batch_that_nests_in_the_outcome_leaves_no_claim() {
    let verdict = verdict(&evaluate(with(two_classes(16, 30), "batch", |index| index % 4), &quick()));
    assert!(verdict.starts_with("The outcome and the column \"batch\" cannot be separated"), "{verdict}");
    assert_omits(&verdict, &["apart", "The difference"]);
}

#[test]
fn classes_acquired_in_different_years_cannot_be_separated_from_the_date() {
    let date = |index: usize| format!("{}-{:02}-15", [2017, 2021][index % 2], 1 + index / 2);
    let verdict = verdict(&evaluate(with(two_classes(16, 30), "date", date), &quick()));
    assert_says(&verdict, &["the acquisition date cannot be separated"]);
}

#[test]
fn a_control_that_predicts_is_named() {
    let member =
        |index: usize| sample(index, noise([40, 120][index % 2], index)).with("label", ["a", "b"][index % 2]);
    let findings =
        evaluate((0..16).map(member).collect(), &Config { sampling: Some(Sampling::Whole), ..quick() });
    assert_says(&verdict(&findings), &["Beware that the outcome also follows the cell count"]);
}

#[test]
fn a_class_of_three_is_too_few() {
    let samples = with(graded(18), "label", |index| if index < 15 { "common" } else { "rare" });
    assert_says(&verdict(&evaluate(samples, &quick())), &["too few samples", "rare (3 samples)"]);
}

#[test]
fn findings_speak_of_the_sheets_own_groups_and_classes() {
    let samples =
        with(with(two_classes(16, 30), "relapse", |index| index % 2), "mouse_id", |index| index / 2);
    let text = text(samples, &Config { label: "relapse".into(), ..quick() });
    assert_says(&text, &["8 with relapse = 0", "relapse = 0 and relapse = 1 apart within each individual"]);
    assert_says(&text, &["paired within 8 individuals", "higher in 8 of 8 individuals"]);
    assert_omits(&text, &["patient"]);
}

#[test]
fn a_validation_speaks_of_the_saved_model_and_of_no_search() {
    let all = two_classes(28, 30);
    let model = study(all[..12].to_vec(), &quick()).fit().unwrap();
    let findings = model.validate(&Cohort::new(all[12..].to_vec()).unwrap(), UNWATCHED).unwrap();
    let report = Report::new(&findings);
    assert_says(
        &report.verdict(),
        &["The saved model's predictions for these new samples tell case and control apart"],
    );
    assert_omits(
        &(report.to_string() + &report.page()),
        &["cross-validation", "No single population", "NaN"],
    );
}
