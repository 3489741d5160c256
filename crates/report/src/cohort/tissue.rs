//! The findings on tissue, as tables and as JSON.

use mscat::cohort::{Architecture, Findings, Niches, Relation};
use serde::Serialize;

use super::Report;
use crate::Table;
use crate::table::row;

/// An arrangement that passes the test.
#[derive(Serialize)]
pub struct ArrangementRecord<'a> {
    signals: &'a [String; 2],
    relation: Relation,
    class: Option<&'a String>,
    distance: f64,
    may_reach_further: bool,
    unit: Option<&'static str>,
    statistic: f64,
    p_value: f64,
}

pub fn records(findings: &Findings) -> Vec<ArrangementRecord<'_>> {
    let Some(architecture) = &findings.architecture else { return Vec::new() };
    let records = architecture.differing().iter().map(|found| ArrangementRecord {
        signals: &found.signals,
        relation: found.relation,
        class: found.class.map(|class| &findings.outcome.classes[class]),
        distance: found.distance,
        may_reach_further: found.may_reach_further,
        unit: architecture.unit,
        statistic: found.statistic,
        p_value: found.p_value,
    });
    records.collect()
}

/// One row per niche, counted from 1, with the share of each cell type in it or the mean of each marker.
pub fn niches(niches: &Niches) -> Table {
    let header = ["niche", "share"].into_iter().chain(niches.signals.iter().map(String::as_str));
    let rows = niches.each.iter().enumerate().map(|(place, niche)| {
        row![place + 1, niche.share].into_iter().chain(niche.means.iter().map(|&mean| mean.into())).collect()
    });
    Table::new(header, rows)
}

impl Report<'_> {
    /// One row per signal or pair of signals whose arrangement in tissue was tested, the clearest first.
    pub fn arrangements(&self) -> Table {
        let tested = self.findings.architecture.iter().flat_map(|Architecture { tested, .. }| tested);
        let rows = tested.map(|found| {
            let class = found.class.map(|class| &self.findings.outcome.classes[class]);
            let relation = format!("{:?}", found.relation).to_lowercase();
            row![
                &found.signals[0],
                &found.signals[1],
                relation,
                class,
                found.distance,
                found.statistic,
                found.p_value
            ]
        });
        self.marked(Table::new(
            ["first", "second", "relation", "class", "distance", "statistic", "p_value"],
            rows,
        ))
    }
}
