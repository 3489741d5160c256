//! What was tested, and how.

use mscat::cohort::{Findings, OutcomeKind, Protocol};

use super::terms;
use crate::chart::extent;
use crate::prose::{counted, in_prose, percent, quoted, significant};

/// The samples and the validation, in two sentences.
pub fn description(findings: &Findings) -> String {
    format!("{} {}", cohort(findings), validation(findings))
}

/// How many samples there are, from whom, and with what outcomes.
pub fn cohort(findings: &Findings) -> String {
    let Protocol { samples, units, groups, is_paired, .. } = findings.protocol;
    let group = terms::group(findings);
    let origin = match (groups < samples && findings.group.is_some(), is_paired) {
        (false, _) => String::new(),
        (true, true) => format!(", paired within {}", counted(groups, group)),
        (true, false) => format!(" from {}", counted(groups, group)),
    };
    let pooled = if units < samples { format!(", pooled into {units} predictions") } else { String::new() };
    format!("{}{origin}{pooled} ({}).", counted(samples, "sample"), outcomes(findings))
}

fn outcomes(findings: &Findings) -> String {
    let (label, samples) = (terms::label(findings), &findings.samples);
    let [low, high] = extent(samples.iter().filter_map(|sample| sample.value)).map(|end| significant(end, 3));
    let size = |(class, name): (usize, &String)| {
        let count = samples.iter().filter(|sample| sample.class == Some(class)).count();
        if terms::is_bare(name) {
            format!("{count} with {label} = {name}")
        } else {
            format!("{count} {name}")
        }
    };
    match findings.outcome.kind {
        OutcomeKind::Class | OutcomeKind::Ordinal => {
            in_prose(findings.outcome.classes.iter().enumerate().map(size))
        }
        OutcomeKind::Number => format!("{} from {low} to {high}", quoted(label)),
        OutcomeKind::Survival => {
            let events = samples.iter().filter(|sample| sample.event == Some(true)).count();
            let censored = samples.len() - events;
            format!("{} and {censored} censored; {} up to {high}", counted(events, "event"), quoted(label))
        }
    }
}

/// How samples were kept from the model that predicted them.
pub fn validation(findings: &Findings) -> String {
    let Protocol { groups, folds, repeats, has_copies, .. } = findings.protocol;
    if folds == 0 {
        return "They were scored by a saved model, which was not trained on them.".into();
    }
    let repeats = match repeats {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{repeats} times"),
    };
    let grouping = match &findings.group {
        Some(column) => format!("the {groups} values of {} each kept whole", quoted(column)),
        None => "the samples taken to be independent".into(),
    };
    let copies = if has_copies { ", and copies kept together" } else { "" };
    let dealing = if findings.outcome.classes.is_empty() { "Random" } else { "Stratified" };
    format!("{dealing} {folds}-fold cross-validation was run {repeats}, with {grouping}{copies}.")
}

/// How often the headline model finds the positive class, and how often it rightly passes over the rest.
pub fn decision(findings: &Findings) -> Option<String> {
    let (row, positive) =
        (findings.headline(), &terms::classes(findings).into_iter().nth(findings.outcome.positive?)?);
    let (sensitivity, specificity) = (percent(row.sensitivity?), percent(row.specificity?));
    Some(format!(
        "For {positive}, {} has a sensitivity of {sensitivity} and a specificity of {specificity}.",
        row.name
    ))
}
