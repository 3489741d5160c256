//! The values of a cohort's annotations.

use std::collections::{HashMap, HashSet};

use mscat_cells::{find_name, meaning};
use mscat_formats::is_missing;

use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::Cohort;

impl Cohort {
    /// A column's values. Those that differ only as `Ill` and `ill`, or `1` and `1.0`, take the first spelling.
    pub(in crate::cohort) fn column(&self, name: &str) -> Vec<&str> {
        let mut spellings = HashMap::new();
        let values = self.samples().iter().map(|sample| sample.annotation(name));
        values.map(|value| *spellings.entry(meaning(value)).or_insert(value)).collect()
    }

    /// A column's values, none of which may be missing.
    pub(in crate::cohort) fn filled(&self, name: &str) -> Result<Vec<&str>> {
        let values = self.column(name);
        match values.iter().position(|value| is_missing(value)) {
            Some(row) => Err(self.samples()[row].blame(Error::Unfilled(name.into()))),
            None => Ok(values),
        }
    }

    /// For each sample, the values of those of the outcome's columns that the cohort has.
    pub(in crate::cohort) fn outcome_keys(&self, config: &Config) -> Vec<Vec<&str>> {
        let all = self.columns();
        let found = config.outcome_columns().iter().filter_map(|name| find_name(&all, name, "label").ok());
        let columns: Vec<Vec<&str>> = found.map(|name| self.column(name)).collect();
        (0..self.samples().len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
    }
}

pub fn count_distinct<T: Eq + std::hash::Hash>(values: impl IntoIterator<Item = T>) -> usize {
    values.into_iter().collect::<HashSet<_>>().len()
}

/// A finite number, written with a decimal point or comma.
pub fn as_number(value: &str) -> Option<f64> {
    value.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether the values are numbers, but perhaps for a few slips.
pub fn are_mostly_numbers(values: &[&str]) -> bool {
    5 * values.iter().filter(|value| as_number(value).is_some()).count() >= 4 * values.len()
}
