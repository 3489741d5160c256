//! What the things of one cohort are called.

use mscat::Row;
use mscat::cells::Topic;
use mscat::classify::Gain;
use mscat::cohort::{Findings, Kind, OutcomeKind};

use crate::prose::{capitalised, in_prose, p_equals, percent, quoted, signed};
use crate::results::measure_name;

/// More classes than this are counted, not named.
const MOST_NAMED: usize = 4;

/// What was measured, in the plural.
pub fn material(findings: &Findings) -> &'static str {
    match findings.kind {
        Kind::Points if findings.are_cells => "cells",
        Kind::Points => "samples",
        Kind::Recordings => "recordings",
        Kind::Images => "images",
    }
}

/// What one of the groups that stay together in a fold is called. Its plural is regular.
pub fn group(findings: &Findings) -> &'static str {
    match &findings.group {
        None => "sample",
        Some(column) if column.to_lowercase().contains("patient") => "patient",
        Some(column) if Topic::of(column) == Some(Topic::Patient) => "individual",
        Some(_) => "group",
    }
}

/// What gets one prediction: a sample, or a group whose samples are pooled. Its plural is regular.
pub fn unit(findings: &Findings) -> &'static str {
    let protocol = &findings.protocol;
    if protocol.units == protocol.groups { group(findings) } else { "sample" }
}

/// Whether a class, such as `1` or `yes`, means nothing without the name of its column.
pub fn is_bare(class: &str) -> bool {
    let answers = ["yes", "no", "y", "n", "true", "false"];
    class.replace(',', ".").parse::<f64>().is_ok() || answers.contains(&class.to_lowercase().as_str())
}

/// The classes as a sentence names them: `case`, but `relapse = 1`.
pub fn classes(findings: &Findings) -> Vec<String> {
    let name = |class: &String| match is_bare(class) {
        true => format!("{} = {class}", label(findings)),
        false => class.clone(),
    };
    findings.outcome.classes.iter().map(name).collect()
}

/// The column of classes or numbers, or that of times.
pub fn label(findings: &Findings) -> &str {
    &findings.outcome.columns[0]
}

/// The column of events, where the outcome is survival.
pub fn event(findings: &Findings) -> &str {
    &findings.outcome.columns[1]
}

/// The event in a sentence. A column called `event` or `status` does not say what it is.
fn the_event(findings: &Findings) -> String {
    let is_bare = ["event", "status"].iter().any(|name| name.eq_ignore_ascii_case(event(findings)));
    if is_bare { "the event".into() } else { quoted(event(findings)) }
}

/// What was asked, as a heading.
pub fn title(findings: &Findings) -> String {
    let (label, classes) = (quoted(label(findings)), classes(findings));
    match findings.outcome.kind {
        OutcomeKind::Class if classes.len() <= MOST_NAMED => classes.join(" versus "),
        OutcomeKind::Class => format!("{} classes of {label}", classes.len()),
        OutcomeKind::Ordinal => format!("From {} to {}", classes[0], classes[classes.len() - 1]),
        OutcomeKind::Number => format!("Predicting {label}"),
        OutcomeKind::Survival => format!("Time to {}", the_event(findings)),
    }
}

/// What a good model does, after a plural subject: `tell case and control apart`.
pub fn feat(findings: &Findings) -> String {
    let (label, classes) = (quoted(label(findings)), classes(findings));
    match findings.outcome.kind {
        OutcomeKind::Class if classes.len() <= MOST_NAMED => format!("tell {} apart", in_prose(classes)),
        OutcomeKind::Class => format!("tell the {} classes of {label} apart", classes.len()),
        OutcomeKind::Ordinal => {
            format!("follow the order from {} to {}", classes[0], classes[classes.len() - 1])
        }
        OutcomeKind::Number => format!("predict {label}"),
        OutcomeKind::Survival => format!("predict the time to {}", the_event(findings)),
    }
}

/// A row's score alone: `AUC 0.91`.
pub fn score(row: &Row) -> String {
    match (row.score, row.accuracy) {
        (Some(score), _) => format!("{} {score:.2}", measure_name(row.metric)),
        (None, Some(accuracy)) => format!("accuracy {}", percent(accuracy)),
        (None, None) => "no score".into(),
    }
}

/// A row's score with all that qualifies it: `AUC 0.91, 95% interval 0.75 to 1.00, p = 0.002`.
pub fn evidence(row: &Row) -> String {
    let interval = row.score_interval.map(|[low, high]| format!("95% interval {low:.2} to {high:.2}"));
    let parts: Vec<_> =
        [Some(score(row)), interval, row.p_value.map(p_equals)].into_iter().flatten().collect();
    parts.join(", ")
}

/// A gain with all that qualifies it: `a gain of +0.12, 95% interval +0.03 to +0.21, p = 0.01`.
pub fn gain(Gain { estimate, p_value }: &Gain) -> String {
    let p = p_value.map(|p| format!(", {}", p_equals(p))).unwrap_or_default();
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(signed);
    format!("a gain of {value}, 95% interval {low} to {high}{p}")
}

/// A row's name as a heading.
pub fn method(name: &str) -> String {
    capitalised(&name.replace('_', " "))
}
