//! A cohort's evaluation as one HTML page, which needs no other file and runs no script.

mod charts;
mod markup;
mod sections;
mod tables;

use mscat::Provenance;
use mscat::cohort::{Explanation, Findings};

use self::markup::{Text, each};

/// The whole page.
pub fn page(findings: &Findings, explanation: &Explanation) -> String {
    let (simulated, banner) = match findings.results.data {
        Provenance::Simulated => (
            " (simulated data)",
            "<p class=banner><b>Simulated data.</b> These figures say nothing about any real data set.</p>",
        ),
        Provenance::Real => ("", ""),
    };
    let tone = match (findings.is_predictive(), findings.doubts().is_empty()) {
        (_, false) => "doubt",
        (true, true) => "yes",
        (false, true) => "no",
    };
    let title = format!("{}{simulated}", Text(&findings.title()));
    let body = [
        sections::figures(findings),
        sections::methods(findings),
        sections::problems(findings),
        sections::errors(findings),
        sections::samples(findings, explanation),
        each(&explanation.importance, |importance| sections::importance(findings, importance)),
        each(&explanation.cells, |cells| sections::cells(findings, cells)),
        sections::protocol(findings),
    ];
    format!(
        "<!doctype html>\n<html lang=en-GB><head><meta charset=utf-8>\
         <meta name=viewport content='width=device-width, initial-scale=1'>\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{title}</title><style>{}</style></head>\n<body><main>{banner}\
         <header><p class=brand>mscat · cohort report</p><h1>{title}</h1><p class='verdict {tone}'>{}</p></header>\n\
         {}\n</main></body></html>\n",
        include_str!("style.css"),
        Text(&findings.verdict()),
        body.join("\n"),
    )
}
