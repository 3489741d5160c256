//! What else the outcome follows: confounders, and controls that predict it.

use mscat::Row;
use mscat::cohort::{Confounder, Factor, Findings, Recheck, Sign};

use super::terms;
use crate::prose::{in_prose, p_equals, quoted};
use crate::results::{measure_name, score};

const DATE: &str = "the acquisition date";

/// A confounder as a phrase.
pub fn factor(factor: &Factor) -> String {
    match factor {
        Factor::Column(name) | Factor::NumericColumn(name) => format!("the column {}", quoted(name)),
        Factor::Instrument => "the instrument".into(),
        Factor::Day => "the day of acquisition".into(),
        Factor::Month => "the month of acquisition".into(),
        Factor::Period => DATE.into(),
        Factor::Processing(sign, is_shown) => format!("processing ({})", processing(sign, *is_shown)),
    }
}

fn processing(sign: &Sign, is_shown: bool) -> &'static str {
    let [shown, absent] = match sign {
        Sign::NoNegatives => ["no negative values", "some negative values"],
        Sign::Fractions => ["fractions", "whole numbers only"],
        Sign::OtherScale => ["values on another scale", "the usual scale"],
        Sign::Compensated => ["compensation", "no compensation"],
        Sign::Relabelled => ["other labels on the markers' channels", "the usual labels"],
        Sign::Moved => ["markers on other detectors", "the usual detectors"],
    };
    if is_shown { shown } else { absent }
}

/// Whether the reader must know of it.
pub fn is_serious(confounder: &Confounder) -> bool {
    confounder.follows_label() || !confounder.flagged.is_empty()
}

pub fn is_inseparable(confounder: &Confounder) -> bool {
    matches!(confounder.recheck, Recheck::Inseparable)
}

/// What nests inside the outcome.
pub fn inseparable(findings: &Findings) -> Vec<String> {
    findings
        .confounders
        .iter()
        .filter(|found| is_inseparable(found))
        .map(|found| factor(&found.factor))
        .collect()
}

/// What else follows the outcome, without nesting inside it.
pub fn doubts(findings: &Findings) -> Vec<String> {
    let confounders = findings.confounders.iter().filter(|found| found.follows_label());
    let controls = findings.failed_controls().map(|(_, row)| control(row));
    let (nested, mut doubts) = (inseparable(findings), Vec::new());
    for doubt in confounders.map(|found| factor(&found.factor)).chain(controls) {
        if !nested.contains(&doubt) && !doubts.contains(&doubt) {
            doubts.push(doubt);
        }
    }
    doubts
}

fn control(row: &Row) -> String {
    format!("the {}", row.name.replace('_', " "))
}

/// That a control predicts the outcome, and what may follow from it.
pub fn failed_control(row: &Row) -> String {
    let meaning = match row.name.as_str() {
        "cell_count" => {
            "Blocks of equal size keep the number of cells out of the features, but whole samples do not."
        }
        "size" => "Length or area can show in the features too.",
        "acquisition_date" => "Instruments and reagents drift over time, which can look like biology.",
        _ => {
            "The samples may have been stained, barcoded or acquired differently, which can affect the markers too."
        }
    };
    format!("The outcome can be predicted from {} alone ({}). {meaning}", control(row), terms::evidence(row))
}

/// What was found of a confounder, and what became of the result when it was set aside.
pub fn confounder(confounder: &Confounder) -> String {
    let name = factor(&confounder.factor);
    let (flagged, what) = match &confounder.flagged[..] {
        [] => (String::new(), name.as_str()),
        names => (format!("These samples differ from the others in {name}: {}. ", in_prose(names)), "this"),
    };
    let how = if confounder.follows_label() { "follows" } else { "does not clearly follow" };
    let strength =
        format!("association {:.2} of 1, {}", confounder.association, p_equals(confounder.p_value));
    format!("{flagged}The outcome {how} {what} ({strength}). {}", recheck(confounder))
}

/// The result with a confounder set aside, or why there is none.
pub fn recheck(confounder: &Confounder) -> String {
    match &confounder.recheck {
        Recheck::Rows(rows) => {
            let how = if confounder.flagged.is_empty() { "With each of its values held out from training" } else { "Without them" };
            let figure = |row: &Row| match score(row) {
                Some(score) => format!("{} has {} {score}", row.name, measure_name(row.metric)),
                None => format!("{} has {}", row.name, terms::score(row)),
            };
            format!("{how}, {}.", in_prose(rows.iter().map(figure)))
        }
        Recheck::Inseparable => {
            "It nests inside the outcome, so the two cannot be separated: only new samples that mix them can tell.".into()
        }
        Recheck::Impossible(cause) => format!("The result could not be worked out again without it: {cause}."),
        Recheck::Untested if matches!(confounder.factor, Factor::Period) => {
            "Any drift over time could look like a real difference.".into()
        }
        Recheck::Untested => "To learn what the samples add to it, name it with `covariates`.".into(),
    }
}
