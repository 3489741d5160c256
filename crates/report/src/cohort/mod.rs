//! A cohort's results for people: sentences, tables, figures, and one HTML page that needs no other file and runs no
//! script.
//!
//! Sentences name options in backticks, such as `` `markers` ``. The functions here leave them so, and a [`Report`] or
//! an [`Inventory`] spells them for its front end.

mod document;
mod export;
mod figures;
mod inventory;
mod page;
mod predictions;
mod tables;
mod tissue;
mod words;

use std::fmt;

pub use export::ExportError;
pub use inventory::Inventory;
use mscat::Provenance;
use mscat::cohort::{Explanation, Findings};
use mscat::options::Spelling;
pub use predictions::{filtering, prediction_warnings, predictions, trained};
pub use tissue::niches;
pub use words::columns::cell_note;
pub use words::graph::graph_summary;
pub use words::notes::{caution, note};
pub use words::settings::settings;

use self::words::populations::{self, Abundance};
use self::words::{problems, protocol, verdict};
use crate::prose::printable;
use crate::{Figure, Table, results};

/// The findings of an evaluation or a validation, in every form that people read. It displays as the text that the
/// command prints.
#[derive(Clone)]
pub struct Report<'a> {
    findings: &'a Findings,
    explanation: Option<&'a Explanation>,
    spelling: Spelling,
    command: Option<String>,
}

/// The page of an evaluation.
pub fn page(findings: &Findings, explanation: &Explanation) -> String {
    Report::new(findings).explained(explanation).page()
}

impl<'a> Report<'a> {
    /// The report of these findings.
    pub fn new(findings: &'a Findings) -> Self {
        Self { findings, explanation: None, spelling: Spelling::Command, command: None }
    }

    /// Adds a map of the samples, and the markers that scattering goes by.
    pub fn explained(self, explanation: &'a Explanation) -> Self {
        Self { explanation: Some(explanation), ..self }
    }

    /// Spells options and gates for this front end, rather than for the command.
    pub fn spelt_for(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// Adds the command line or the call that made the findings, for the page's methods.
    pub fn run_as(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    /// The answer, in a few sentences.
    pub fn verdict(&self) -> String {
        verdict::sentences(self.findings).join(" ")
    }

    /// The samples and how they were tested, in two sentences.
    pub fn description(&self) -> String {
        protocol::description(self.findings)
    }

    /// The findings as a JSON document.
    pub fn json(&self) -> String {
        document::json(self)
    }

    /// The HTML page.
    pub fn page(&self) -> String {
        page::html(self)
    }

    /// One row per method.
    pub fn results(&self) -> Table {
        self.marked(tables::results(self.findings))
    }

    /// One row per population.
    pub fn populations(&self) -> Table {
        self.marked(tables::populations(self.findings))
    }

    /// One row per sample, and one column per population.
    pub fn frequencies(&self) -> Table {
        self.marked(tables::frequencies(self.findings))
    }

    /// One row per cell type.
    pub fn cell_types(&self) -> Table {
        self.marked(tables::cell_types(self.findings))
    }

    /// Every figure of the page.
    pub fn figures(&self) -> Vec<Figure> {
        figures::all(self.findings, self.explanation)
    }

    fn marked(&self, table: Table) -> Table {
        match self.findings.data {
            Provenance::Simulated => table.simulated(),
            Provenance::Real => table,
        }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let findings = self.findings;
        f.write_str(&results::text(findings.data, &self.description(), &findings.rows))?;
        let mut paragraph = |lines: &[String]| match lines {
            [] => Ok(()),
            _ => writeln!(f, "\n{}", lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")),
        };
        paragraph(&Vec::from_iter(protocol::decision(findings)))?;
        for (index, population) in findings.populations.iter().enumerate() {
            let mut lines = vec![
                format!("{}. {}", index + 1, Abundance::from(population).sentence(findings)),
                format!("   {}", populations::gate_quality(findings, population)),
            ];
            lines.extend(
                population
                    .gate
                    .as_ref()
                    .map(|_| format!("   {}", populations::gate_arguments(population, self.spelling))),
            );
            paragraph(&lines)?;
        }
        paragraph(&populations::of_types(findings))?;
        paragraph(&words::tissue::arrangements(findings))?;
        for confounder in &findings.confounders {
            paragraph(&[self.spelling.respell(&problems::confounder(confounder))])?;
        }
        paragraph(&[self.verdict()])
    }
}
