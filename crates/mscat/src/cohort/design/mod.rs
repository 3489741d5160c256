//! From a cohort's annotations to a design: its outcome, its patients and its covariates. No sample is read here.

mod columns;
mod covariates;
mod groups;
mod levels;
mod outcome;

pub(super) use columns::{as_number, count_distinct};
pub(super) use covariates::{Covariate, covariate_table};
pub(super) use groups::{group_column, grouped_by};
use mscat_classify::{Covariates, Design, Target};
pub use outcome::Outcome;

use super::config::Config;
use super::error::{Error, Result};
use super::input::Cohort;
use super::note::Note;

/// A design, and how it came from the samples.
#[derive(Clone, Debug)]
pub(super) struct Labelling {
    pub design: Design,
    pub outcome: Outcome,
    pub group: Option<String>,
    pub covariates: Vec<Covariate>,
    /// The samples of each of the design's rows: one, or those of a patient that are pooled.
    pub units: Vec<Vec<usize>>,
    pub notes: Vec<Note>,
}

/// What is known of the samples besides their annotations.
#[derive(Clone, Copy, Default)]
pub(super) struct Structure<'a> {
    /// Pairs of samples that hold the same values.
    pub copies: &'a [[usize; 2]],
    /// Whether each patient has several tubes, which make one row.
    pub has_tubes: bool,
    /// Whether patients with several outcomes are to be compared with themselves.
    pub may_pair: bool,
    /// The outcome as a saved model knows it.
    pub outcome: Option<&'a Outcome>,
}

impl Cohort {
    /// The outcome, patients and covariates, if they can be cross-validated. This reads no sample, so it fails early.
    pub fn design(&self, config: &Config) -> Result<Design> {
        let config = &self.declared_in(config);
        let design = Labelling::new(self, config, Structure::default())?.design;
        config.folds_of(&design)?;
        Ok(design)
    }
}

impl Labelling {
    pub fn new(cohort: &Cohort, config: &Config, structure: Structure<'_>) -> Result<Self> {
        let mut notes = Vec::new();
        let outcome = match structure.outcome {
            Some(known) => known.located_in(cohort)?,
            None => Outcome::of(cohort, config, &mut notes)?,
        };
        let group = group_column(cohort, config)?;
        let patients = match group {
            Some(group) => cohort.filled(group)?,
            None => cohort.samples().iter().map(|sample| sample.name.as_str()).collect(),
        };
        let units = match cohort.has_windows() {
            true => grouped_by(0..patients.len()),
            false => groups::units(&patients, &cohort.outcome_keys(config), structure.has_tubes),
        };
        if units.len() < patients.len() && !structure.has_tubes {
            notes.push(Note::Pooled { samples: patients.len(), groups: units.len() });
        }

        let merged = groups::merged(patients, structure.copies);
        let firsts: Vec<usize> = units.iter().map(|unit| unit[0]).collect();
        let design = Design::of(outcome.target(cohort, &firsts)?, firsts.iter().map(|&row| merged[row]));
        let in_column = |place: usize, error| {
            Error::Classify(error).at(format_args!("the column {:?}", outcome.columns[place]))
        };
        let located = |error| match error {
            mscat_classify::Error::Row { row, cause } => {
                cohort.samples()[firsts[row]].blame(Error::Row(cause))
            }
            mscat_classify::Error::NoEvents => in_column(1, error),
            mscat_classify::Error::ConstantOutcome { .. } => in_column(0, error),
            other => other.into(),
        };
        let design = design.map_err(located)?;
        let is_paired = structure.may_pair && 2 * design.mixed_groups() > design.patient_names().len();
        notes.extend(is_paired.then_some(Note::Paired));

        let covariates = match structure.outcome {
            Some(_) => Vec::new(),
            None => Covariate::all(cohort, config, &units, &mut notes)?,
        };
        let table = Covariates {
            names: covariates.iter().flat_map(Covariate::names).collect(),
            values: covariate_table(&covariates, cohort.samples(), &units)?,
        };
        let design = design.with_pairing(is_paired).with_covariates(table).map_err(located)?;
        Ok(Self { design, outcome, group: group.map(Into::into), covariates, units, notes })
    }

    /// Whether some row is several samples.
    pub fn pools(&self) -> bool {
        self.units.iter().any(|unit| unit.len() > 1)
    }

    /// The design in which a positive association is one with the positive class, where there are two classes.
    pub fn facing_positive(&self) -> Result<Design> {
        let (Target::Classes { labels, names }, Some(0)) = (self.design.target(), self.outcome.positive)
        else {
            return Ok(self.design.clone());
        };
        if names.len() != 2 {
            return Ok(self.design.clone());
        }
        let labels = labels.iter().map(|label| 1 - label).collect();
        let swapped = Target::Classes { labels, names: names.iter().rev().cloned().collect() };
        let design = Design::of(swapped, self.design.patients())?.with_pairing(self.design.is_paired());
        Ok(match self.design.covariates() {
            Some(covariates) => design.with_covariates(covariates.clone())?,
            None => design,
        })
    }

    /// The class that a contrast of [`Self::facing_positive`] is about.
    pub fn class_of(&self, contrast: usize) -> Option<usize> {
        match self.design.target() {
            Target::Classes { names, .. } if names.len() == 2 => self.outcome.positive,
            Target::Classes { .. } => Some(contrast),
            _ => None,
        }
    }
}
