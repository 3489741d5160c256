//! What else the label follows: batches, instruments, dates, and signs that files were processed differently.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use mscat_classify::{Design, Evaluation, Fold};
use ndarray::{Array2, Axis};
use serde::Serialize;

use super::findings::LEVEL;
use super::survey::Survey;
use super::tables::Tables;
use super::trial::{Plan, Trial};
use super::{Contender, Study};
use crate::Row;
use crate::cohort::input::names::{self, BATCH};
use crate::cohort::{Result, listed};
use crate::quantile::quantile;
use crate::results::p_text;

/// With this share of negative values in a usual file, none at all is no accident.
const COMMON_SHARE: f64 = 0.02;
/// A file whose largest value is this many times off the usual one is on another scale.
const OTHER_SCALE: f64 = 30.0;
/// More batches than this are not held out one by one, but in `SETS` sets.
const MOST_BATCHES: usize = 50;
const SETS: usize = 10;

/// Something about the samples other than their biology.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confounder {
    /// What it is, as a phrase.
    pub factor: String,
    /// Each of its values, with the number of samples of each class.
    pub levels: Vec<(String, Vec<usize>)>,
    /// How far the label follows it, from 0 to 1: Cramér's V.
    pub association: f64,
    /// How often shuffled labels follow it as far.
    pub p_value: f64,
    /// The samples that look differently processed; empty for a batch.
    pub flagged: Vec<String>,
    /// The result without the flagged samples, or with each batch held out in turn.
    pub recheck: Recheck,
}

/// The result with a confounder set aside.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recheck {
    /// The rows of the headline model and the marker summaries.
    Rows(Vec<Row>),
    /// Why there is none.
    Impossible(String),
}

/// Each sample's level of a factor, and the level that is odd, if the factor is a sign of processing.
pub struct Suspect {
    factor: String,
    levels: Vec<String>,
    odd: Option<&'static str>,
}

impl Study<'_> {
    pub(super) fn suspects(&self, label: &str) -> Result<Vec<Suspect>> {
        let mut columns = self.cohort.columns();
        let named = self.config.batches.iter().map(|name| names::find(&columns, name, "--batch"));
        let named = named.collect::<Result<Vec<_>>>()?;
        columns.retain(|&column| {
            let is_usual = names::is_one_of(BATCH, column) || names::squashed(column).contains("batch");
            named.contains(&column) || (is_usual && column != label)
        });
        let of_column = |column: &&str| {
            (format!("the column {column:?}"), self.cohort.column(column).into_iter().map(Some).collect())
        };
        let of_files = |part: fn(&Survey) -> Option<&str>| self.surveys.iter().map(part).collect::<Vec<_>>();
        let days = of_files(|survey| survey.date.as_deref());
        let dates = match days.iter().collect::<BTreeSet<_>>().len() * 2 > days.len() {
            true => ("the month of acquisition".into(), days.iter().map(|day| day.map(month)).collect()),
            false => ("the day of acquisition".into(), days),
        };
        let instruments = ("the instrument".into(), of_files(|survey| survey.instrument.as_deref()));
        let batch = |(factor, values): (String, Vec<Option<&str>>)| {
            let level = |value: Option<&str>| {
                value.filter(|value| !value.is_empty()).unwrap_or("not recorded").into()
            };
            let levels: Vec<String> = values.into_iter().map(level).collect();
            let mut sizes = HashMap::new();
            levels.iter().for_each(|level| *sizes.entry(level).or_insert(0) += 1);
            let shared = sizes.into_values().filter(|&size| size > 1).count();
            (shared >= 2).then_some(Suspect { factor, levels, odd: None })
        };
        let batches = columns.iter().map(of_column).chain([instruments, dates]).filter_map(batch);
        Ok(self.signs_of_processing().into_iter().chain(batches).collect())
    }

    fn signs_of_processing(&self) -> Vec<Suspect> {
        let (mut suspects, mut flagged) = (Vec::new(), Vec::new());
        let mut sign = |[yes, no]: [&'static str; 2], holds: &dyn Fn(&Survey) -> bool| {
            let count = self.surveys.iter().filter(|survey| holds(survey)).count();
            let odd = if 2 * count <= self.surveys.len() { yes } else { no };
            let levels: Vec<_> =
                self.surveys.iter().map(|survey| if holds(survey) { yes } else { no }).collect();
            let rows: Vec<usize> = (0..levels.len()).filter(|&row| levels[row] == odd).collect();
            // One cause often shows in several ways.
            if !rows.is_empty() && !flagged.contains(&rows) {
                flagged.push(rows);
                let levels = levels.into_iter().map(Into::into).collect();
                suspects.push(Suspect { factor: format!("processing ({odd})"), levels, odd: Some(odd) });
            }
        };
        let shares = self.surveys.iter().map(|survey| survey.values.negative_share);
        if shares.clone().any(|share| share > 0.0)
            && quantile(shares.filter(|&share| share > 0.0), 0.5) > COMMON_SHARE
        {
            let levels = ["no negative values", "some negative values"];
            sign(levels, &|survey| survey.values.negative_share == 0.0);
        }
        sign(["fractions", "whole numbers only"], &|s| s.values.has_fractions);
        let usual = quantile(self.surveys.iter().map(|survey| survey.values.peak), 0.5);
        sign(["values on another scale", "the usual scale"], &|survey| {
            !(usual / OTHER_SCALE..=usual * OTHER_SCALE).contains(&survey.values.peak)
        });
        sign(["compensation", "no compensation"], &|s| s.compensates == Some(true));
        sign(["other labels on the markers' channels", "the first sample's labels"], &|s| {
            s.relabelled.is_some()
        });
        sign(["markers on other detectors", "the first sample's detectors"], &|s| s.has_moved);
        suspects
    }

    pub(super) fn investigate(
        &self,
        suspect: Suspect,
        design: &Design,
        tables: &Tables,
    ) -> Result<Confounder> {
        let Suspect { factor, levels, odd } = suspect;
        let names: Vec<&String> = levels.iter().collect::<BTreeSet<_>>().into_iter().collect();
        let numbers: Vec<usize> =
            levels.iter().map(|level| names.partition_point(|&name| name < level)).collect();
        let counts = |labels: &[usize]| {
            let mut counts = Array2::zeros((names.len(), design.classes().len()));
            numbers.iter().zip(labels).for_each(|(&level, &label)| counts[(level, label)] += 1);
            counts
        };
        let observed = counts(design.labels());
        let (association, shuffles) = (cramers_v(&observed), self.config.permutations);
        let as_far = |&draw: &usize| {
            cramers_v(&counts(&design.permuted_labels(self.config.transform.seed, draw)))
                >= association - 1e-12
        };
        let p_value = (1 + (0..shuffles).filter(as_far).count()) as f64 / (1 + shuffles) as f64;

        let (flagged, others): (Vec<_>, Vec<_>) =
            (0..levels.len()).partition(|&row| Some(&*levels[row]) == odd);
        let among_all = |rows: Vec<usize>| rows.into_iter().map(|row| others[row]).collect();
        let widen = |Fold { train, test }| Fold { train: among_all(train), test: among_all(test) };
        let folds = match odd {
            Some(_) => design
                .subset(&others)
                .folds(&self.config.splitting())
                .map(|f| f.into_iter().map(widen).collect()),
            None if names.len() > MOST_BATCHES => {
                design.leave_groups_out(numbers.iter().map(|level| format!("set {}", 1 + level % SETS)))
            }
            None => design.leave_groups_out(&levels),
        };
        let recheck = match folds {
            Ok(folds) => Recheck::Rows(self.recheck(design, &folds, tables)?),
            Err(cause) => Recheck::Impossible(cause.to_string()),
        };
        Ok(Confounder {
            factor,
            levels: names.into_iter().cloned().zip(observed.outer_iter().map(|row| row.to_vec())).collect(),
            association,
            p_value,
            flagged: flagged.into_iter().map(|row| self.cohort.samples()[row].name.clone()).collect(),
            recheck,
        })
    }

    fn recheck(&self, design: &Design, folds: &[Fold], tables: &Tables) -> Result<Vec<Row>> {
        let methods = [self.config.preset.into(), Contender::summary_of(self.featuriser.kind())];
        let trials = self.trials(&Plan { methods: &methods, permuted: &[], design, folds }, tables)?;
        let row = |(method, Trial { scores, .. }): (Contender, Trial)| {
            Ok(Row::new(method.name(), &Evaluation::new(design, folds, &scores, &self.config.resampling())?))
        };
        trials.into_iter().map(row).collect()
    }
}

impl Confounder {
    /// Whether the label follows it further than chance would explain.
    pub fn follows_label(&self) -> bool {
        self.p_value < LEVEL
    }

    /// What was found, in a sentence or two.
    pub fn finding(&self) -> String {
        let flagged = match &self.flagged[..] {
            [] => String::new(),
            names => format!("These samples differ from the others in {}: {}. ", self.factor, listed(names)),
        };
        let how = if self.follows_label() { "follows" } else { "does not clearly follow" };
        let what = if flagged.is_empty() { &self.factor } else { "this" };
        format!(
            "{flagged}The label {how} {what} (Cramér's V {:.2}, p = {}).",
            self.association,
            p_text(self.p_value)
        )
    }

    /// What the recheck gave, in a sentence.
    pub fn consequence(&self) -> String {
        let how = match self.levels.len() {
            _ if !self.flagged.is_empty() => "Without them".to_owned(),
            ..=MOST_BATCHES => "With each of its values held out in turn".to_owned(),
            _ => format!("With its values held out in {SETS} sets"),
        };
        let figure = |row: &Row| match row.auc.zip(row.auc_interval) {
            Some((auc, [low, high])) => format!("{} has AUC {auc:.2} ({low:.2}-{high:.2})", row.name),
            None => format!("{} has balanced accuracy {:.0}%", row.name, 100.0 * row.balanced_accuracy),
        };
        match &self.recheck {
            Recheck::Rows(rows) => format!("{how}, {}.", listed(rows.iter().map(figure))),
            Recheck::Impossible(cause) => {
                format!("Its effect cannot be set apart from the label's: {cause}.")
            }
        }
    }
}

impl fmt::Display for Confounder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.finding(), self.consequence())
    }
}

/// The month of a date as FCS spells it: `20-Feb-2012`, or `2012-02-20`.
fn month(date: &str) -> &str {
    match date.split_once('-') {
        Some((year, _)) if year.len() == 4 => date.rsplit_once('-').map_or(date, |(month, _)| month),
        Some((_, month)) => month,
        None => date,
    }
}

fn cramers_v(counts: &Array2<usize>) -> f64 {
    let (rows, columns) = (counts.sum_axis(Axis(1)), counts.sum_axis(Axis(0)));
    let term = |((row, column), &count): ((usize, usize), &usize)| {
        (count * count) as f64 / (rows[row] * columns[column]).max(1) as f64
    };
    let freedom = rows.len().min(columns.len()).saturating_sub(1).max(1);
    ((counts.indexed_iter().map(term).sum::<f64>() - 1.0).max(0.0) / freedom as f64).sqrt()
}
