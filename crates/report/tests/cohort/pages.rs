//! The page has what each outcome needs, in order, and users' text stays text.

use mscat::cohort::{Config, Points, Sample, Source};
use mscat_report::cohort::{Report, page};

use crate::*;

/// The page, and the names of its figures.
fn drawn(samples: Vec<Sample>, config: &Config) -> (String, Vec<String>) {
    let study = study(samples, config);
    let findings = study.evaluate().unwrap();
    let explanation = study.explain(&findings).unwrap();
    let (html, figures) =
        (page(&findings, &explanation), Report::new(&findings).explained(&explanation).figures());
    assert_eq!(html.matches("<svg").count(), figures.len());
    assert_omits(&html, &["<script", "<a ", "<img", "://", "NaN", "inf,", "`"]);
    assert!(
        figures
            .iter()
            .all(|figure| figure.svg().contains("Simulated data") && !figure.numbers.rows.is_empty())
    );
    (html, figures.into_iter().map(|figure| figure.name).collect())
}

#[track_caller]
fn assert_has(figures: &[String], names: &[&str]) {
    assert!(names.iter().all(|name| figures.iter().any(|figure| figure == name)), "{figures:?}");
}

#[test]
fn biology_comes_before_methods_and_problems() {
    let (html, figures) = drawn(two_classes(16, 30), &quick());
    let parts = [
        "Simulated data.",
        "'verdict yes'",
        "id=populations",
        "id=cells",
        "id=methods",
        "id=problems",
        "id=protocol",
    ];
    assert!(parts.map(|part| html.find(part).expect(part)).is_sorted());
    assert_has(
        &figures,
        &["population-1-frequency", "population-1-markers", "population-1-gate-1", "map-populations"],
    );
    assert_has(&figures, &["methods", "roc", "confusion", "calibration", "samples"]);
    assert_says(&html, &["Chew", "Westfall", "case (positive)"]);
}

#[test]
fn when_nothing_passes_no_population_is_shown() {
    let (html, figures) = drawn(two_classes(16, 2), &quick());
    assert_says(&html, &["'verdict no'", "No population passes the test"]);
    assert!(!figures.iter().any(|name| name.contains("population") || name == "importance"), "{figures:?}");
}

#[test]
fn numbers_and_survival_have_their_own_figures() {
    let (html, figures) = drawn(with(graded(24), "label", |index| 1e9 * index as f64), &quick());
    assert_has(&figures, &["predicted", "population-1-frequency"]);
    assert_omits(&html, &["ROC", "Confusion"]);

    let (samples, config) = survival();
    let (html, figures) = drawn(samples, &config);
    assert_has(&figures, &["survival", "population-1-survival"]);
    assert_says(&html, &["log-rank p", "high risk", "censored", "Harrell"]);
}

#[test]
fn cell_types_have_a_section() {
    let member = |index: usize| {
        let kind = |cell: usize| if cell < [10, 40][index % 2] + index { 0 } else { 1 + cell as u32 % 2 };
        let (types, codes) = (["B", "T", "NK"].map(String::from).into(), (0..CELLS).map(kind).collect());
        let source =
            Source::from(Points::named(MARKERS, noise(CELLS, index))).with_text("cell_type", types, codes);
        Sample::new(format!("s{index}"), source)
            .with("label", ["control", "case"][index % 2])
            .with("data", "simulated")
    };
    let (html, figures) = drawn((0..16).map(member).collect(), &quick());
    assert_says(&html, &["B is more frequent in case", "the shares of the cell types", "id=cell-types"]);
    assert_has(&figures, &["cell-types", "cell-type-1-frequency"]);
}

#[test]
fn names_stay_text() {
    let member = |index: usize| {
        let cells = Points::named(["CD4", "\"CD8\" & co", "<script>"], spiked([2, 30][index % 2], index));
        let label = ["<img src=x>", "it's <a href=x>"][index % 2];
        Sample::new(format!("<a \u{1}{index}"), cells).with("label", label).with("data", "simulated")
    };
    let (html, _) =
        drawn(with((0..16).map(member).collect(), "batch", |index| ["<a 1", "<a 2"][index / 8]), &quick());
    assert_says(&html, &["&lt;script&gt;", "&lt;img src=x&gt;", "&quot;CD8&quot; &amp; co"]);
    assert_omits(&html, &["\u{1}"]);
}
