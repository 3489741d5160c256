//! The HTML page, in the order in which a biologist asks: what is the answer, which cells, how sure, what could be
//! wrong, and how it was done.

mod biology;
mod markup;
mod methods;
mod models;
mod problems;
mod tissue;

use mscat::Provenance;
use mscat::cohort::Findings;

use super::Report;
use super::words::verdict::{self, Answer};
use super::words::{problems::doubts, terms};
use crate::markup::{Text, each};
use crate::prose::{counted, signed, thousands};
use crate::results::measure_name;

pub fn html(report: &Report) -> String {
    let findings = report.findings;
    let (simulated, banner) = match findings.data {
        Provenance::Simulated => (
            " (simulated data)",
            "<p class=banner><b>Simulated data.</b> These figures say nothing about any real data set.</p>",
        ),
        Provenance::Real => ("", ""),
    };
    let title = format!("{}{simulated}", Text(&terms::title(findings)));
    let kind = if findings.protocol.folds == 0 { "validation of a saved model" } else { "cohort report" };
    let sections = [
        tissue::arrangement(findings),
        biology::populations(findings, report.spelling),
        biology::map(findings),
        biology::cell_types(findings),
        Some(models::comparison(findings)),
        Some(models::performance(findings)),
        Some(models::samples(findings, report.explanation)),
        Some(problems::section(findings, report.spelling)),
        Some(methods::section(report)),
    ];
    format!(
        "<!doctype html>\n<html lang=en-GB><head><meta charset=utf-8>\
         <meta name=viewport content='width=device-width, initial-scale=1'>\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{title}</title><style>{}</style></head>\n<body><main>{banner}\
         <header><p class=brand>mscat · {kind}</p><h1>{title}</h1>{}{}</header>\n{}</main></body></html>\n",
        include_str!("style.css"),
        answer(findings),
        tiles(findings),
        each(sections.into_iter().flatten(), |section| section + "\n"),
    )
}

fn answer(findings: &Findings) -> String {
    let tone = match (verdict::answer(findings), doubts(findings).is_empty()) {
        (Answer::Confounded, _) | (_, false) => "doubt",
        (Answer::Yes, true) => "yes",
        (Answer::No, true) => "no",
    };
    let sentences = verdict::sentences(findings);
    format!(
        "<p class='verdict {tone}'><b>{}</b> {}</p>",
        Text(&sentences[0]),
        Text(&sentences[1..].join(" "))
    )
}

fn tiles(findings: &Findings) -> String {
    let (protocol, row) = (&findings.protocol, findings.headline());
    let measure = measure_name(row.metric);
    let tile = |value: String, name: &str, detail: String| {
        format!("<div><b>{value}</b>{name}<small>{detail}</small></div>")
    };
    let origin = match findings.group {
        Some(_) => format!("from {}", counted(protocol.groups, terms::group(findings))),
        None => "taken to be independent".into(),
    };
    let gain = match &findings.gain_over_covariates {
        Some(gain) => Some((gain.estimate, "covariates")),
        None => findings.gain_over_summary.as_ref().map(|gain| (gain.estimate, "summaries")),
    };
    let tiles = [
        tile(thousands(protocol.samples), "samples", origin),
        each(row.score.zip(row.score_interval), |(score, [low, high])| {
            tile(
                format!("{score:.2}"),
                measure,
                format!("{low:.2} to {high:.2}; chance is {}", row.metric.chance()),
            )
        }),
        each(gain, |(gain, rival)| {
            let interval = format!("{} to {}", signed(gain.low), signed(gain.high));
            tile(signed(gain.value), &format!("{measure} over {rival}"), interval)
        }),
        each(&findings.search, |search| {
            let name =
                if findings.populations.len() == 1 { "population differs" } else { "populations differ" };
            let tested = format!("{} tested", counted(search.neighbourhoods, "neighbourhood"));
            tile(findings.populations.len().to_string(), name, tested)
        }),
    ];
    format!("<div class=tiles>{}</div>", tiles.concat())
}
