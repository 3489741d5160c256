//! Columns that pass for markers by their names, and that their values show to be none.

use std::collections::{HashMap, HashSet};

use mscat_formats::is_missing;

use super::Inspector;
use super::content::{Content, Pattern};
use super::plan::Plan;
use super::survey::Survey;
use crate::columns::Reason;
use crate::error::{Error, Result};
use crate::values::quantile;

/// A column with more values than this names cells, not their types.
pub(super) const MOST_CELL_TYPES: usize = 256;
/// A marker that this share of cells have wherever it is measured is not absent from a whole sample by nature.
pub(super) const COMMON_SHARE: f64 = 0.5;
/// Nor are this many markers of the lesser share, all from the very same samples.
const BLOCK: usize = 3;
const BLOCK_SHARE: f64 = 0.2;
/// The cells that would have been expected to have it: alone, or beside a marker that is known to be missing.
const EXPECTED_ALONE: f64 = 15.0;
const EXPECTED_BESIDE: f64 = 5.0;

/// What the values have shown so far.
#[derive(Default)]
pub(super) struct Unmeasured {
    /// The columns of the plan's layout that are set aside.
    pub columns: HashMap<usize, Reason>,
    /// The samples in which zeros stand in for a marker.
    pub lacking: Vec<usize>,
}

impl Unmeasured {
    /// Adds what a pass over the samples shows of columns that were not asked for, and tells whether any is new.
    pub fn learn(&mut self, inspector: &Inspector<'_>, plan: &Plan, surveys: &[Result<Survey>]) -> bool {
        let (choice, known) = (&plan.choice, self.columns.len());
        let is_free = |column: usize| choice.uses[column].reason != Reason::Asked;
        let mut found = blank(plan, surveys);
        let sound: Vec<&Survey> = surveys.iter().flatten().collect();
        if sound.len() == surveys.len() && !choice.is_shape(&plan.layout) {
            let reasons = by_values(&sound, choice.markers.len(), inspector.purpose.are_signals);
            if reasons.contains(&None) || choice.cell_type.is_some() || !choice.positions.is_empty() {
                let is_gap = |&marker: &usize| {
                    reasons[marker] == Some(Reason::NeverMeasured) && is_free(choice.markers[marker])
                };
                let gaps: Vec<usize> = (0..reasons.len()).filter(is_gap).collect();
                let lacks = |content: &Content| gaps.iter().any(|&marker| content.share(marker) == 0.0);
                self.lacking.extend(
                    (0..sound.len()).filter(|&sample| sound[sample].content.as_ref().is_some_and(lacks)),
                );
                found.extend(
                    choice
                        .markers
                        .iter()
                        .zip(reasons)
                        .filter_map(|(&column, reason)| Some((column, reason?))),
                );
            }
            found.extend(choice.cell_type.zip(no_cell_types(&sound)));
        }
        self.columns.extend(found.into_iter().filter(|&(column, _)| is_free(column)));
        self.columns.len() > known
    }
}

/// For each marker, any reason that its values give to set it aside. A signal on a shared cloud may well be zero.
fn by_values(surveys: &[&Survey], markers: usize, are_signals: bool) -> Vec<Option<Reason>> {
    let judged: Vec<_> =
        surveys.iter().filter_map(|survey| Some((survey.stats.cells, survey.content.as_ref()?))).collect();
    let mut reasons: Vec<Option<Reason>> = (0..markers).map(|marker| by_pattern(&judged, marker)).collect();
    for marker in if are_signals { Vec::new() } else { never_measured(&judged, markers) } {
        reasons[marker].get_or_insert(Reason::NeverMeasured);
    }
    reasons
}

/// The columns that hold no value in some sample.
fn blank(plan: &Plan, surveys: &[Result<Survey>]) -> Vec<(usize, Reason)> {
    let names = surveys
        .iter()
        .filter_map(|survey| if let Err(Error::NoValues(names)) = survey { Some(names) } else { None });
    let names: HashSet<&String> = names.flatten().collect();
    let used = plan.choice.markers.iter().chain(&plan.choice.positions);
    let blank = used.filter(|&&column| names.contains(&plan.choice.uses[column].column.name));
    blank.map(|&column| (column, Reason::NoValues)).collect()
}

fn by_pattern(samples: &[(usize, &Content)], marker: usize) -> Option<Reason> {
    let patterns = || samples.iter().map(|(_, content)| content.pattern(marker));
    let first = patterns().next()?;
    if 2 * patterns().filter(|&pattern| pattern == Pattern::Counter).count() > samples.len() {
        return Some(Reason::RowNumbers);
    }
    let are_constant = patterns().all(|pattern| matches!(pattern, Pattern::Constant(_)));
    (are_constant && patterns().any(|other| other != first)).then_some(Reason::ConstantInSamples)
}

/// The markers for which zeros stand in, as they do when tables with different columns are joined.
fn never_measured(samples: &[(usize, &Content)], markers: usize) -> Vec<usize> {
    // The markers that are missing from the very same samples, with the share of cells that have each elsewhere.
    let mut gaps = HashMap::<Vec<usize>, Vec<(usize, f64)>>::new();
    let shares = |marker: usize| samples.iter().map(move |(_, content)| content.share(marker));
    let usual_share = |marker: usize| {
        let measured = || shares(marker).filter(|&share| share > 0.0);
        quantile(measured(), 0.25).filter(|_| measured().count() > 1).unwrap_or(0.0)
    };
    let usual: Vec<f64> = (0..markers)
        .map(|marker| if shares(marker).any(|x| x == 0.0) { usual_share(marker) } else { 0.0 })
        .collect();
    for marker in (0..markers).filter(|&marker| usual[marker] >= BLOCK_SHARE) {
        let empty = shares(marker).enumerate().filter(|&(_, share)| share == 0.0).map(|(sample, _)| sample);
        gaps.entry(empty.collect()).or_default().push((marker, usual[marker]));
    }
    let mut found = Vec::new();
    for (empty, block) in gaps {
        let cells = empty.iter().map(|&sample| samples[sample].0).sum::<usize>() as f64;
        let plain = || block.iter().filter(|(_, share)| share * cells >= EXPECTED_ALONE);
        found.extend(plain().filter(|(_, share)| *share >= COMMON_SHARE).map(|&(marker, _)| marker));
        if plain().count() >= BLOCK {
            // The samples had a shorter list, so rarer markers that they all lack were not on it either.
            let is_missing = |&marker: &usize| {
                usual[marker] * cells >= EXPECTED_BESIDE
                    && empty.iter().all(|&at| samples[at].1.share(marker) == 0.0)
            };
            found.extend((0..markers).filter(is_missing));
        }
    }
    found
}

/// Why the column of cell types holds none.
fn no_cell_types(surveys: &[&Survey]) -> Option<Reason> {
    fn types(survey: &Survey) -> impl Iterator<Item = &String> {
        survey.cell_types.iter().filter(|level| !is_missing(level))
    }
    let all: HashSet<&String> = surveys.iter().flat_map(|survey| types(survey)).collect();
    if all.is_empty() || all.len() > MOST_CELL_TYPES {
        return Some(Reason::Text);
    }
    surveys.iter().all(|survey| survey.cell_types.len() <= 1).then_some(Reason::ConstantInSamples)
}
