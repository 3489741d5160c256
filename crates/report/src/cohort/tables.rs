//! The findings as tables of numbers.

use mscat::Row;
use mscat::atlas::Population;
use mscat::cohort::{Findings, OutcomeKind, SampleScore, TypeResult};
use mscat::options::Spelling;

use super::words::populations::{Abundance, conditions, gate_arguments, markers_within};
use crate::table::row;
use crate::{Table, Value};

/// One row per method.
pub fn results(findings: &Findings) -> Table {
    let with_interval = |value: Option<f64>, interval: Option<[f64; 2]>| {
        row![value, interval.map(|[low, _]| low), interval.map(|[_, high]| high)]
    };
    let line = |row: &Row| {
        let parts = [
            row![&row.name, row.metric.name()],
            with_interval(row.score, row.score_interval),
            row![row.p_value],
            with_interval(row.accuracy, row.accuracy_interval),
            with_interval(row.balanced_accuracy, row.balanced_accuracy_interval),
            row![row.sensitivity, row.specificity, row.r_squared],
        ];
        parts.concat()
    };
    #[rustfmt::skip]
    let header = [
        "name", "metric", "score", "score_low", "score_high", "p_value", "accuracy", "accuracy_low", "accuracy_high",
        "balanced_accuracy", "balanced_accuracy_low", "balanced_accuracy_high", "sensitivity", "specificity", "r_squared",
    ];
    Table::new(header, findings.rows.iter().map(line)).without_empty_columns()
}

fn direction(abundance: &Abundance) -> &'static str {
    if abundance.is_higher { "higher" } else { "lower" }
}

fn class(findings: &Findings, class: Option<usize>) -> Option<&String> {
    class.map(|class| &findings.outcome.classes[class])
}

/// One row per population.
pub fn populations(findings: &Findings) -> Table {
    let line = |population: &Population| {
        let (abundance, gate) = (Abundance::from(population), population.gate.as_ref());
        row![
            abundance.name,
            direction(&abundance),
            class(findings, abundance.class),
            abundance.p_value,
            population.association.effect,
            abundance.median(0..abundance.shares.len()),
            conditions(population).join(" & "),
            gate.map(|gate| gate.precision),
            gate.map(|gate| gate.recall),
            gate_arguments(population, Spelling::Command),
            abundance.sentence(findings),
        ]
    };
    #[rustfmt::skip]
    let header = [
        "name", "direction", "class", "p_value", "effect", "median_frequency", "gate", "precision", "recall", "arguments",
        "description",
    ];
    Table::new(header, findings.populations.iter().map(line))
}

/// One row per cell type.
pub fn cell_types(findings: &Findings) -> Table {
    let line = |result: &TypeResult| {
        let abundance = Abundance::from(result);
        row![
            abundance.name,
            direction(&abundance),
            class(findings, abundance.class),
            abundance.p_value,
            result.statistic,
            abundance.median(0..abundance.shares.len()),
            markers_within(findings, result),
        ]
    };
    let header = ["name", "direction", "class", "p_value", "statistic", "median_frequency", "markers"];
    Table::new(header, findings.cell_types.iter().map(line))
}

/// One row per sample, with its share of cells in each population.
pub fn frequencies(findings: &Findings) -> Table {
    let columns = findings.populations.iter();
    per_sample(
        findings,
        columns.map(|population| (population.name.clone(), &population.association.frequencies[..])),
    )
}

/// One row per sample: its name, group and outcome, and then these named columns.
pub fn per_sample<'a>(findings: &Findings, columns: impl IntoIterator<Item = (String, &'a [f64])>) -> Table {
    let (names, columns): (Vec<String>, Vec<&[f64]>) = columns.into_iter().unzip();
    let outcome = match findings.outcome.kind {
        OutcomeKind::Class | OutcomeKind::Ordinal => &["class"][..],
        OutcomeKind::Number => &["value"],
        OutcomeKind::Survival => &["time", "event"],
    };
    let line = |(row, sample): (usize, &SampleScore)| {
        let mut line = row![&sample.name, &sample.patient];
        line.extend(class(findings, sample.class).map(Value::from));
        line.extend(sample.value.map(Value::from));
        line.extend(sample.event.map(|event| Value::Count(event.into())));
        line.extend(columns.iter().map(|column| Value::from(column[row])));
        line
    };
    let header = ["sample", "group"].iter().chain(outcome).map(|&name| name.to_owned()).chain(names);
    Table::new(header, findings.samples.iter().enumerate().map(line))
}
