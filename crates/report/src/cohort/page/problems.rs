//! What could make the result wrong.

use mscat::cohort::{Confounder, Findings, Kind};
use mscat::options::Spelling;

use super::markup::{self, card, folded, long_table, paragraph};
use crate::cohort::note;
use crate::cohort::words::{problems, terms};
use crate::markup::each;
use crate::prose::{capitalised, counted};
use crate::{Table, Value};

/// A warning longer than this many bytes is mostly a list of names, and is folded away.
const LONGEST_WARNING: usize = 500;
const OPENING: usize = 120;

pub fn section(findings: &Findings, spelling: Spelling) -> String {
    let confounder = |found: &Confounder| {
        let words = paragraph(&spelling.respell(&problems::confounder(found)));
        card(problems::is_serious(found), &(words + &long_table("Its values", &levels(findings, found))))
    };
    let (serious, others): (Vec<_>, Vec<_>) =
        findings.confounders.iter().partition(|found| problems::is_serious(found));
    let controls =
        each(findings.failed_controls(), |(_, row)| card(true, &paragraph(&problems::failed_control(row))));
    let warnings = each(findings.notes.iter().filter(|note| note.is_warning()), |found| {
        warning(&spelling.respell(&note(found)))
    });
    let mut body = each(serious, confounder) + &controls + &warnings;
    if body.is_empty() {
        body = card(false, &paragraph("None was found."));
    }
    if !others.is_empty() {
        body += &folded(
            &format!("{} that found nothing", counted(others.len(), "check")),
            &each(others, confounder),
        );
    }
    let lead = match (findings.protocol.folds, findings.kind) {
        (0, _) => {
            "A validation checks that the samples are new, and like the training samples. It looks for no confounder."
        }
        (_, Kind::Points) => {
            "The checks cover the sheet's columns, instruments, dates, signs of different processing, technical channels, \
             copies and sizes. What was not recorded cannot be checked."
        }
        (_, Kind::Recordings | Kind::Images) => {
            "The checks cover the sheet's columns, copies and sizes. What was not recorded cannot be checked."
        }
    };
    markup::section("problems", "Problems", lead, &body)
}

fn warning(text: &str) -> String {
    match text.len() {
        ..=LONGEST_WARNING => card(true, &paragraph(text)),
        _ => {
            card(true, &folded(&format!("{}…", &text[..text.floor_char_boundary(OPENING)]), &paragraph(text)))
        }
    }
}

/// How many of each class have each value of a confounder.
fn levels(findings: &Findings, confounder: &Confounder) -> Table {
    let mut columns = terms::classes(findings);
    if columns.is_empty() {
        columns.push(capitalised(terms::unit(findings)) + "s");
    }
    let line = |(level, counts): &(String, Vec<usize>)| {
        [level.into()].into_iter().chain(counts.iter().copied().map(Value::from)).collect()
    };
    Table::new(["Value".into()].into_iter().chain(columns), confounder.levels.iter().map(line))
}
