//! Which samples belong to one patient, and which of those count once.

use std::collections::HashMap;
use std::hash::Hash;

use mscat_cells::{Day, Topic, find_name};
use mscat_formats::is_missing;

use super::columns::{as_number, count_distinct};
use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::{CUT_FROM, Cohort};

/// A column with fewer values than this is a property of patients, not their names.
const FEWEST_PATIENTS: usize = 4;

/// The column of patients. Guessing wrongly would put one person on both sides of a fold, so doubt is an error.
pub fn group_column<'a>(cohort: &'a Cohort, config: &Config) -> Result<Option<&'a str>> {
    let mut columns = cohort.columns();
    // The windows of one recording are never independent.
    let recordings = cohort.has_windows().then_some(CUT_FROM);
    match config.group.as_deref() {
        Some("none") => return Ok(recordings),
        Some(name) => return Ok(Some(find_name(&columns, name, "group")?)),
        None => {
            columns.retain(|column| !config.design_columns().any(|name| name.eq_ignore_ascii_case(column)))
        }
    }
    let ask =
        |candidates: &[&str]| Error::UnknownGroups(candidates.iter().map(|&name| name.into()).collect());
    let distinct = |column: &str| count_distinct(cohort.column(column));
    let named: Vec<_> =
        columns.iter().copied().filter(|column| Topic::of(column) == Some(Topic::Patient)).collect();
    if let Some(first) = Topic::Patient.first(&named) {
        let agree = named.iter().all(|column| distinct(column) >= distinct(first));
        return if agree { Ok(Some(first)) } else { Err(ask(&named)) };
    }
    columns.retain(|column| {
        matches!(Topic::of(column), None | Some(Topic::Index)) && could_name(cohort.column(column))
    });
    columns.retain(|column| {
        recordings.is_none_or(|own| !column.starts_with("window_") && distinct(column) < distinct(own))
    });
    if columns.is_empty() { Ok(recordings) } else { Err(ask(&columns)) }
}

/// Whether the values repeat as names do, and are neither measurements nor dates.
fn could_name(mut values: Vec<&str>) -> bool {
    values.retain(|value| !is_missing(value));
    let numbers: Option<Vec<f64>> = values.iter().map(|value| as_number(value)).collect();
    let says_otherwise = match numbers {
        Some(numbers) => numbers.iter().any(|number| number.fract() != 0.0),
        None => Day::parse_all(&values).iter().all(Option::is_some),
    };
    (FEWEST_PATIENTS..values.len()).contains(&count_distinct(&values)) && !says_otherwise
}

/// The positions that share each key, in the order that the keys first come.
pub fn grouped_by<K: Eq + Hash>(keys: impl IntoIterator<Item = K>) -> Vec<Vec<usize>> {
    let mut places = HashMap::new();
    let mut groups = Vec::<Vec<usize>>::new();
    for (position, key) in keys.into_iter().enumerate() {
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(position);
    }
    groups
}

/// The samples of each row of the design.
///
/// Samples with one patient and one outcome are pooled. Where most groups have several outcomes, as a speaker has
/// many words, the outcome belongs to the sample, and each stands alone.
pub fn units(patients: &[&str], outcomes: &[Vec<&str>], must_pool: bool) -> Vec<Vec<usize>> {
    let several: Vec<_> = grouped_by(patients).into_iter().filter(|rows| rows.len() > 1).collect();
    let mixed = several.iter().filter(|rows| rows.iter().any(|&row| outcomes[row] != outcomes[rows[0]]));
    if must_pool || 2 * mixed.count() <= several.len() {
        grouped_by(patients.iter().zip(outcomes))
    } else {
        grouped_by(0..patients.len())
    }
}

/// Each sample's patient, where patients who share a sample's values count as one.
pub fn merged<'a>(mut patients: Vec<&'a str>, copies: &[[usize; 2]]) -> Vec<&'a str> {
    for &[first, copy] in copies {
        let (kept, merged) = (patients[first], patients[copy]);
        patients.iter_mut().filter(|patient| **patient == merged).for_each(|patient| *patient = kept);
    }
    patients
}
