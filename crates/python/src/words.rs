//! The report's sentences and tables, as values for Python.

use mscat::cohort::{Featuriser, Note};
use mscat_report::Table;
use mscat_report::cohort::{self as report, Report};
use pyo3::prelude::*;

use crate::settings::{Json, respell};

/// The notes that Python passes on as warnings.
pub fn warnings(notes: &[Note]) -> Vec<String> {
    notes.iter().filter(|note| note.is_warning()).map(|note| respell(&report::note(note))).collect()
}

/// Each setting's name and its value in words.
pub type Settings = Vec<(&'static str, String)>;

pub fn settings<'a>(featurisers: impl Iterator<Item = &'a Featuriser>) -> Settings {
    featurisers.flat_map(report::settings).map(|(name, value)| (name, respell(&value))).collect()
}

/// The arguments of Python's `Evaluation`.
#[derive(IntoPyObject)]
pub struct Evaluation {
    findings: String,
    verdict: String,
    text: String,
    report: String,
    populations: Json<Table>,
    frequencies: Json<Table>,
    cell_types: Json<Table>,
    arrangements: Json<Table>,
}

impl From<&Report<'_>> for Evaluation {
    fn from(report: &Report<'_>) -> Self {
        Self {
            findings: report.json(),
            verdict: report.verdict(),
            text: report.to_string(),
            report: report.page(),
            populations: Json(report.populations()),
            frequencies: Json(report.frequencies()),
            cell_types: Json(report.cell_types()),
            arrangements: Json(report.arrangements()),
        }
    }
}
