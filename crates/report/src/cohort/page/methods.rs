//! All that is needed to describe and repeat the analysis.

use super::markup::{self, code, folded, paragraph};
use crate::cohort::words::{methods, settings};
use crate::cohort::{Report, note};
use crate::markup::{Text, each};

pub fn section(report: &Report) -> String {
    let findings = report.findings;
    let mut references = methods::References::default();
    let paragraphs = methods::paragraphs(findings, &mut references);
    let choices = findings.notes.iter().filter(|note| !note.is_warning());
    let choices = choices.map(|choice| ("note", note(choice)));
    let settings =
        each(settings::of_all(&findings.featurisers).into_iter().chain(choices), |(name, value)| {
            format!("<dt>{name}</dt><dd>{}</dd>", Text(&report.spelling.respell(&value)))
        });
    let body = [
        each(paragraphs, |text| paragraph(&text)),
        each(&report.command, |command| paragraph("The analysis was run as:") + &code(command)),
        format!(
            "<ol class=references>{}</ol>",
            each(references.0, |work| format!("<li>{}</li>", Text(work)))
        ),
        format!("<div class=settings>{}</div>", folded("Every setting", &format!("<dl>{settings}</dl>"))),
    ];
    markup::section(
        "protocol",
        "Methods",
        "How the results were reached, in words that can go into a paper.",
        &body.concat(),
    )
}
