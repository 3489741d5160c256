//! Patients whose cells were stained in several tubes, each with a panel of its own.

use std::collections::{BTreeSet, HashMap};

use mscat_progress::in_parallel;

use super::tube::Tube;
use crate::cohort::config::Config;
use crate::cohort::design::{count_distinct, group_column, grouped_by};
use crate::cohort::error::{Error, Result};
use crate::cohort::input::Cohort;
use crate::cohort::note::Note;

/// Panels this alike are one panel, which changed a little during the study.
const ALIKE: f64 = 0.75;

/// The share of the markers of either panel that both have.
pub fn similarity(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}

/// Each tube's markers and samples: the whole cohort, unless most patients have a sample of each of several panels.
pub fn split(cohort: &Cohort, config: &Config) -> Result<Vec<(BTreeSet<String>, Cohort)>> {
    let whole = || Ok(vec![(BTreeSet::new(), cohort.clone())]);
    let (samples, units) = (cohort.samples(), units(cohort, config));
    let has_files = samples.iter().all(|sample| sample.source.rows().is_none());
    if 2 * units.iter().filter(|unit| unit.len() > 1).count() <= units.len() || !has_files {
        return whole();
    }
    // What is wrong with a file shows when it is read.
    let Ok(names) = in_parallel(samples, |sample| config.preparation.marker_names(&sample.source)) else {
        return whole();
    };
    let distinct: BTreeSet<&BTreeSet<String>> = names.iter().filter(|names| !names.is_empty()).collect();
    let mut panels = Vec::<&BTreeSet<String>>::new();
    for names in distinct {
        if panels.iter().all(|panel| similarity(panel, names) < ALIKE) {
            panels.push(names);
        }
    }
    let panel_of =
        |row: usize| panels.iter().position(|panel| similarity(panel, &names[row]) >= ALIKE).unwrap_or(0);
    let complete =
        units.iter().filter(|unit| count_distinct(unit.iter().map(|&row| panel_of(row))) == panels.len());
    if panels.len() < 2 || 2 * complete.count() <= units.len() {
        return whole();
    }
    let tube = |(number, &panel): (usize, &&BTreeSet<String>)| {
        let own = (0..samples.len()).filter(|&row| panel_of(row) == number);
        Ok((panel.clone(), Cohort::new(own.map(|row| samples[row].clone()))?))
    };
    panels.iter().enumerate().map(tube).collect()
}

/// Leaves out the patients who lack a tube, and names them.
pub fn keep_complete(tubes: &mut [Tube], cohort: &Cohort, config: &Config) -> Result<Option<Note>> {
    let samples = cohort.samples();
    let named = |(number, tube): (usize, &Tube)| {
        tube.samples.iter().map(|own| (own.name.clone(), number)).collect::<Vec<_>>()
    };
    let tube_of: HashMap<String, usize> = tubes.iter().enumerate().flat_map(named).collect();
    let is_incomplete = |unit: &Vec<usize>| {
        count_distinct(unit.iter().filter_map(|&row| tube_of.get(&samples[row].name))) < tubes.len()
    };
    let incomplete: Vec<Vec<usize>> = units(cohort, config).into_iter().filter(is_incomplete).collect();
    let dropped: BTreeSet<&String> = incomplete.iter().flatten().map(|&row| &samples[row].name).collect();
    tubes.iter_mut().for_each(|tube| tube.retain(|sample, _| !dropped.contains(&sample.name)));
    if tubes[0].samples.is_empty() {
        return Err(Error::Nothing("patients who have a usable sample of every tube"));
    }
    let column = group_column(cohort, config)?.unwrap_or_default();
    let groups: Vec<String> =
        incomplete.iter().map(|unit| samples[unit[0]].annotation(column).to_owned()).collect();
    Ok((!groups.is_empty()).then_some(Note::TubeMissing { groups }))
}

/// The samples of each patient and outcome; none if the patients are not known.
fn units(cohort: &Cohort, config: &Config) -> Vec<Vec<usize>> {
    match group_column(cohort, config) {
        Ok(Some(column)) => grouped_by(cohort.column(column).into_iter().zip(cohort.outcome_keys(config))),
        _ => Vec::new(),
    }
}
