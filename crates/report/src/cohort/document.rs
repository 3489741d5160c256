//! The findings as JSON. Scripts rely on these names, so a field may be added but never changed.

use std::collections::BTreeMap;

use mscat::atlas::{Direction, Population};
use mscat::classify::Gain;
use mscat::cohort::{
    Config, Confounder, Kind, Marker, Note, OutcomeKind, Protocol, Recheck, SampleScore, Scale, TypeResult,
};
use mscat::options::Spelling;
use mscat::{Provenance, Row};
use serde::Serialize;

use super::Report;
use super::tissue::{self, ArrangementRecord};
use super::words::populations::{Abundance, conditions};
use super::words::{problems, settings, terms};

#[derive(Serialize)]
struct Document<'a> {
    data: Provenance,
    verdict: String,
    description: String,
    rows: &'a [Row],
    kind: Kind,
    outcome: OutcomeKind,
    label: &'a str,
    event: Option<&'a String>,
    group: Option<&'a String>,
    classes: &'a [String],
    positive: Option<&'a String>,
    covariates: &'a [String],
    protocol: &'a Protocol,
    weights: BTreeMap<&'a str, f64>,
    gain_over_summary: Option<GainRecord>,
    gain_over_covariates: Option<GainRecord>,
    gain_from_position: Option<GainRecord>,
    log_rank_p_value: Option<f64>,
    populations: Vec<PopulationRecord<'a>>,
    cell_types: &'a [TypeResult],
    arrangements: Vec<ArrangementRecord<'a>>,
    confounders: Vec<ConfounderRecord<'a>>,
    notes: Vec<NoteRecord>,
    samples: &'a [SampleScore],
    markers: &'a [Marker],
    transform: &'a Scale,
    settings: Vec<(&'static str, String)>,
    config: &'a Config,
}

/// `value` and `estimate` are the same number.
#[derive(Serialize)]
struct GainRecord {
    estimate: f64,
    value: f64,
    low: f64,
    high: f64,
    p_value: Option<f64>,
}

#[derive(Serialize)]
struct PopulationRecord<'a> {
    name: &'a str,
    direction: Direction,
    class: Option<&'a String>,
    p_value: f64,
    effect: f64,
    markers: BTreeMap<&'a str, f64>,
    gate: Vec<String>,
    precision: Option<f64>,
    recall: Option<f64>,
    frequencies: &'a [f64],
    description: String,
}

#[derive(Serialize)]
struct ConfounderRecord<'a> {
    factor: String,
    levels: &'a [(String, Vec<usize>)],
    association: f64,
    p_value: f64,
    flagged: &'a [String],
    is_inseparable: bool,
    recheck: RecheckRecord<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum RecheckRecord<'a> {
    Rows(&'a [Row]),
    Impossible(String),
}

#[derive(Serialize)]
pub struct NoteRecord {
    pub is_warning: bool,
    pub text: String,
}

impl NoteRecord {
    pub fn new(note: &Note, spelling: Spelling) -> Self {
        Self { is_warning: note.is_warning(), text: spelling.respell(&super::note(note)) }
    }
}

impl From<&Gain> for GainRecord {
    fn from(&Gain { estimate, p_value }: &Gain) -> Self {
        Self {
            estimate: estimate.value,
            value: estimate.value,
            low: estimate.low,
            high: estimate.high,
            p_value,
        }
    }
}

impl<'a> PopulationRecord<'a> {
    fn new(report: &Report<'a>, population: &'a Population) -> Self {
        let Population { name, association, markers, gate, .. } = population;
        Self {
            name,
            direction: association.direction,
            class: association.class.map(|class| &report.findings.outcome.classes[class]),
            p_value: association.p_value,
            effect: association.effect,
            markers: markers.iter().map(|marker| (marker.name.as_str(), marker.deviation)).collect(),
            gate: conditions(population),
            precision: gate.as_ref().map(|gate| gate.precision),
            recall: gate.as_ref().map(|gate| gate.recall),
            frequencies: &association.frequencies,
            description: Abundance::from(population).sentence(report.findings),
        }
    }
}

impl<'a> ConfounderRecord<'a> {
    fn new(confounder: &'a Confounder, spelling: Spelling) -> Self {
        Self {
            factor: problems::factor(&confounder.factor),
            levels: &confounder.levels,
            association: confounder.association,
            p_value: confounder.p_value,
            flagged: &confounder.flagged,
            is_inseparable: problems::is_inseparable(confounder),
            recheck: match &confounder.recheck {
                Recheck::Rows(rows) => RecheckRecord::Rows(rows),
                _ => RecheckRecord::Impossible(spelling.respell(&problems::recheck(confounder))),
            },
        }
    }
}

pub fn json(report: &Report) -> String {
    let Report { findings, spelling, .. } = *report;
    let (outcome, risk_groups) = (&findings.outcome, findings.methods[0].performance.survival.as_ref());
    pretty(&Document {
        data: findings.data,
        verdict: report.verdict(),
        description: report.description(),
        rows: &findings.rows,
        kind: findings.kind,
        outcome: outcome.kind,
        label: terms::label(findings),
        event: outcome.columns.get(1),
        group: findings.group.as_ref(),
        classes: &outcome.classes,
        positive: outcome.positive.map(|class| &outcome.classes[class]),
        covariates: &findings.covariates,
        protocol: &findings.protocol,
        weights: findings.methods.iter().filter_map(|method| Some((method.name, method.weight?))).collect(),
        gain_over_summary: findings.gain_over_summary.as_ref().map(Into::into),
        gain_over_covariates: findings.gain_over_covariates.as_ref().map(Into::into),
        gain_from_position: findings.gain_from_position.as_ref().map(Into::into),
        log_rank_p_value: risk_groups.and_then(|groups| groups.log_rank.as_ref()).map(|test| test.p_value),
        populations: findings
            .populations
            .iter()
            .map(|population| PopulationRecord::new(report, population))
            .collect(),
        cell_types: &findings.cell_types,
        arrangements: tissue::records(findings),
        confounders: findings
            .confounders
            .iter()
            .map(|found| ConfounderRecord::new(found, spelling))
            .collect(),
        notes: findings.notes.iter().map(|note| NoteRecord::new(note, spelling)).collect(),
        samples: &findings.samples,
        markers: &findings.markers,
        transform: &findings.transform,
        settings: settings::of_all(&findings.featurisers),
        config: &findings.config,
    })
}

/// A document with its final newline.
pub fn pretty(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("every key and every path is text") + "\n"
}
