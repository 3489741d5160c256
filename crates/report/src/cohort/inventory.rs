//! What a study found in its files, before any analysis.

use std::fmt;

use mscat::Provenance;
use mscat::cells::{ChannelState, ColumnUse, SampleStats, Spill};
use mscat::cohort::Study;
use mscat::options::Spelling;
use serde_json::{Map, json};

use super::document::{NoteRecord, pretty};
use super::words::{columns, settings};
use crate::prose::printable;
use crate::table::row;
use crate::{Table, Value};

/// The text lists this many columns of one role and reason at most, since there may be thousands of genes.
const MOST_ALIKE: usize = 100;

/// Each column's role, each sample's state, and the settings that would be used. It displays as the text that the
/// command prints.
#[derive(Clone, Copy)]
pub struct Inventory<'a> {
    study: &'a Study<'a>,
    spelling: Spelling,
}

impl<'a> Inventory<'a> {
    /// The inventory of a study.
    pub fn new(study: &'a Study<'a>) -> Self {
        Self { study, spelling: Spelling::Command }
    }

    /// Spells options for this front end, rather than for the command.
    pub fn spelt_for(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// One row per column of the files, with its role and why.
    pub fn columns(&self) -> Table {
        let tubes = self.study.inspections().enumerate();
        let rows = tubes.flat_map(|(tube, (_, inspection))| {
            inspection.columns.iter().map(move |ColumnUse { column, role, reason }| {
                row![
                    &column.name,
                    column.detector.as_ref(),
                    self.tube(tube),
                    columns::role(*role),
                    columns::reason(reason)
                ]
            })
        });
        Table::new(["name", "detector", "tube", "role", "reason"], rows).without_empty_columns()
    }

    /// One row per sample, with its cells and the state of its file.
    pub fn samples(&self) -> Table {
        let line = |tube: usize, name: &String, stats: &SampleStats| {
            row![
                name,
                self.tube(tube),
                stats.cells,
                Some(stats.non_finite).filter(|&cells| cells > 0),
                spillover(&stats.states),
                some_of(&stats.states, |state| state.is_transformed).map(|some| format!("already{some}")),
                stats.instrument.as_ref(),
                stats.date.map(|day| day.to_string()),
            ]
        };
        let tubes = self.study.inspections().enumerate();
        let rows = tubes.flat_map(|(tube, (names, inspection))| {
            names.iter().zip(&inspection.samples).map(move |(name, stats)| line(tube, name, stats))
        });
        let header =
            ["sample", "tube", "cells", "not_finite", "compensated", "transformed", "instrument", "date"];
        Table::new(header, rows).without_empty_columns()
    }

    /// All of it as a JSON document.
    pub fn json(&self) -> String {
        let records = |Table { header, rows }: Table| {
            let record =
                |row: Vec<Value>| header.iter().cloned().zip(row.iter().map(|value| json!(value))).collect();
            rows.into_iter().map(record).collect::<Vec<Map<_, _>>>()
        };
        let points = self.study.featuriser().points();
        pretty(&json!({
            "data": self.study.cohort().provenance(),
            "kind": self.study.featuriser().kind(),
            "columns": records(self.columns()),
            "samples": records(self.samples()),
            "markers": points.map(|points| &points.panel.markers),
            "transform": points.map(|points| &points.panel.scale),
            "settings": settings::of_all(self.study.featurisers()),
            "notes": self.notes().collect::<Vec<_>>(),
        }))
    }

    /// A tube's number, if there are several.
    fn tube(&self, index: usize) -> Option<usize> {
        self.study.featurisers().nth(1).map(|_| index + 1)
    }

    fn notes(&self) -> impl Iterator<Item = NoteRecord> {
        self.study.notes().iter().map(|note| NoteRecord::new(note, self.spelling))
    }
}

/// If any marker is in a state: nothing more where all are, and otherwise how many.
fn some_of(states: &[ChannelState], holds: impl Fn(&ChannelState) -> bool) -> Option<String> {
    match states.iter().filter(|state| holds(state)).count() {
        0 => None,
        count if count == states.len() => Some(String::new()),
        count => Some(format!(" ({count} of {})", states.len())),
    }
}

fn spillover(states: &[ChannelState]) -> Option<String> {
    let applied =
        some_of(states, |state| state.spillover == Spill::Applied).map(|some| format!("by mscat{some}"));
    let done = some_of(states, |state| state.spillover == Spill::Done).map(|some| format!("already{some}"));
    applied.into_iter().chain(done).reduce(|applied, done| format!("{applied}, {done}"))
}

/// The table of columns with each long run of one role and reason cut short.
fn abridged(Table { header, rows }: Table) -> Table {
    let mut kept = Vec::new();
    for run in rows.chunk_by(|a, b| a.last_chunk::<2>() == b.last_chunk::<2>()) {
        kept.extend(run.iter().take(if run.len() > MOST_ALIKE { 3 } else { run.len() }).cloned());
        if run.len() > MOST_ALIKE {
            let mut others = vec![Value::Empty; header.len()];
            others[0] = format!("and {} more", run.len() - 3).into();
            kept.push(others);
        }
    }
    Table { header, rows: kept }
}

impl fmt::Display for Inventory<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.study.cohort().provenance() == Provenance::Simulated {
            writeln!(f, "SIMULATED DATA\n")?;
        }
        for table in [abridged(self.columns()), self.samples()].iter().filter(|table| !table.rows.is_empty())
        {
            writeln!(f, "{table}")?;
        }
        for (name, value) in settings::of_all(self.study.featurisers()) {
            writeln!(f, "{name}: {}", printable(&self.spelling.respell(&value)))?;
        }
        self.notes().try_for_each(|NoteRecord { is_warning, text }| {
            writeln!(f, "{}: {}", if is_warning { "warning" } else { "note" }, printable(&text))
        })
    }
}
