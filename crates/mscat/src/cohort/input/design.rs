//! From a cohort's annotations to its classes and patients.

use std::collections::{HashMap, HashSet};

use mscat_classify::Design;

use super::Cohort;
use super::names::{self, BATCH, DESCRIPTIVE, PATIENT};
use crate::cohort::{Config, Error, Result, listed};

/// More different numbers than this are a measurement, not classes.
const MOST_NUMBERED_CLASSES: usize = 10;
/// A column with fewer values than this is a property of patients, not their names.
const FEWEST_PATIENTS: usize = 4;

/// A design, and the columns that it came from.
pub struct Labelling {
    pub design: Design,
    pub label: String,
    pub group: Option<String>,
}

impl Cohort {
    /// The classes and patients, if they can be cross-validated. This reads no sample, so it fails early.
    pub fn design(&self, config: &Config) -> Result<Design> {
        let design = self.labelling(config)?.design;
        config.folds_of(&design)?;
        Ok(design)
    }

    pub(in crate::cohort) fn labelling(&self, config: &Config) -> Result<Labelling> {
        let label = names::find(&self.columns(), &config.label, "--label")?;
        let labels = self.filled(label)?;
        let (distinct, numbers) = (count_distinct(&labels), as_numbers(&labels));
        let is_continuous = numbers.is_some_and(|numbers| {
            let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
            distinct > MOST_NUMBERED_CLASSES
                || (distinct > 2 && 2 * distinct > labels.len())
                || (distinct > 4 && has_fractions)
        });
        if is_continuous {
            return Err(Error::Continuous { column: label.into(), distinct });
        }
        let group = self.group(config, label)?;
        let patients = match group {
            Some(group) => self.filled(group)?,
            None => self.samples.iter().map(|sample| sample.name.as_str()).collect(),
        };
        Ok(Labelling {
            design: Design::new(labels, patients)?,
            label: label.into(),
            group: group.map(Into::into),
        })
    }

    /// A column's values. Those that differ only as `Ill` and `ill`, or `1` and `1.0`, take the first spelling.
    pub(in crate::cohort) fn column(&self, name: &str) -> Vec<&str> {
        let mut spellings = HashMap::new();
        let values = self.samples.iter().map(|sample| sample.annotation(name));
        values.map(|value| *spellings.entry(names::meaning(value)).or_insert(value)).collect()
    }

    fn filled(&self, name: &str) -> Result<Vec<&str>> {
        let values = self.column(name);
        match values.iter().position(|value| names::is_missing(value)) {
            Some(row) => Err(self.samples[row].blame(Error::Unfilled(name.into()))),
            None => Ok(values),
        }
    }

    /// The column of patients. Guessing wrongly would put one person on both sides of a fold, so doubt is an error.
    fn group(&self, config: &Config, label: &str) -> Result<Option<&str>> {
        let mut columns = self.columns();
        match config.group.as_deref() {
            Some("none") => return Ok(None),
            Some(name) => return names::find(&columns, name, "--group").map(Some),
            None => columns.retain(|&column| column != label),
        }
        let ask = |candidates: &[&str]| Error::Ambiguous {
            question: format!(
                "the column {} could name the patients, or other groups of related samples",
                listed(candidates)
            ),
            option: "--group COLUMN, or --group none if the samples are independent",
        };
        let distinct = |column: &str| count_distinct(&self.column(column));
        let named: Vec<_> =
            columns.iter().copied().filter(|column| names::is_one_of(PATIENT, column)).collect();
        if let Some(first) = names::first_of(PATIENT, &named) {
            let agree = named.iter().all(|column| distinct(column) >= distinct(first));
            return if agree { Ok(Some(first)) } else { Err(ask(&named)) };
        }
        columns.retain(|column| {
            let mut values = self.column(column);
            values.retain(|value| !names::is_missing(value));
            let is_measured = as_numbers(&values).is_some_and(|all| all.iter().any(|x| x.fract() != 0.0));
            let is_known = names::is_one_of(BATCH, column)
                || names::is_one_of(DESCRIPTIVE, column)
                || config.batches.iter().any(|batch| batch.eq_ignore_ascii_case(column));
            (FEWEST_PATIENTS..values.len()).contains(&count_distinct(&values)) && !is_measured && !is_known
        });
        if columns.is_empty() { Ok(None) } else { Err(ask(&columns)) }
    }
}

fn count_distinct(values: &[&str]) -> usize {
    values.iter().collect::<HashSet<_>>().len()
}

fn as_numbers(values: &[&str]) -> Option<Vec<f64>> {
    values.iter().map(|value| value.replace(',', ".").parse().ok()).collect()
}
