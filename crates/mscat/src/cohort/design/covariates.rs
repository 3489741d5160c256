//! Columns of the sheet as numbers that a model can read.

use std::collections::BTreeSet;

use mscat_cells::{find_name, listed, meaning};
use mscat_formats::is_missing;
use ndarray::{Array2, aview1};
use serde::{Deserialize, Serialize};

use super::columns::{are_mostly_numbers, as_number, count_distinct};
use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::{Cohort, Sample};
use crate::cohort::note::Note;

/// A column with more different numbers than this is no set of codes, so text in it is a slip.
const MOST_CODES: usize = 5;

/// A column of the sheet, and how it becomes columns of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    pub column: String,
    coding: Coding,
    /// Whether some training samples lacked it. A last column then marks those that do.
    has_gaps: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Coding {
    /// One column, in which a gap takes the mean.
    Number { mean: f64 },
    /// One indicator for each category but the first.
    Categories(Vec<String>),
}

impl Covariate {
    pub(super) fn all(
        cohort: &Cohort,
        config: &Config,
        units: &[Vec<usize>],
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Self>> {
        let (columns, mut covariates) = (cohort.columns(), Vec::new());
        for name in &config.covariates {
            let column = find_name(&columns, name, "covariates")?;
            if covariates.iter().any(|earlier: &Self| earlier.column == column) {
                continue;
            }
            let refuse = |cause| Err(Error::Covariate { column: column.into(), cause });
            if config.outcome_columns().iter().any(|outcome| outcome.eq_ignore_ascii_case(column)) {
                return refuse("it is the outcome");
            }
            let mut values = cohort.column(column);
            let lacking = cohort.samples().iter().zip(&values).filter(|(_, value)| is_missing(value));
            let lacking: Vec<String> = lacking.map(|(sample, _)| sample.name.clone()).collect();
            values.retain(|value| !is_missing(value));
            let coding = match Coding::of(&values) {
                _ if values.is_empty() => return refuse("it is empty"),
                Coding::Categories(names) if names.len() > 2 && 2 * names.len() > units.len() => {
                    return refuse("it is not numbers, and has nearly as many values as there are patients");
                }
                coding => coding,
            };
            covariates.push(Self { column: column.into(), coding, has_gaps: !lacking.is_empty() });
            notes.extend(
                (!lacking.is_empty())
                    .then(|| Note::CovariateFilled { column: column.into(), samples: lacking }),
            );
        }
        Ok(covariates)
    }

    /// The name of each of its columns of numbers.
    pub(super) fn names(&self) -> Vec<String> {
        let of_value = |value: &str| format!("{}={value}", self.column);
        let mut names = match &self.coding {
            Coding::Number { .. } => vec![self.column.clone()],
            Coding::Categories(categories) => {
                categories.iter().skip(1).map(|category| of_value(category)).collect()
            }
        };
        names.extend(self.has_gaps.then(|| of_value("NA")));
        names
    }

    fn encode(&self, sample: &Sample) -> Result<Vec<f64>> {
        let columns: Vec<&str> = sample.annotations.keys().map(String::as_str).collect();
        let value = match find_name(&columns, &self.column, "covariates") {
            Ok(column) => sample.annotation(column),
            Err(_) if self.has_gaps && !columns.is_empty() => "",
            Err(_) => return Err(Error::MissingCovariate { column: self.column.clone() }),
        };
        let is_gap = is_missing(value);
        if is_gap && !self.has_gaps {
            return Err(Error::Unfilled(self.column.clone()));
        }
        let refuse = |requirement: String| Error::annotation(&self.column, value, requirement);
        let mut numbers = match &self.coding {
            Coding::Number { mean } if is_gap => vec![*mean],
            Coding::Number { .. } => {
                vec![as_number(value).ok_or_else(|| refuse("this covariate is a number".into()))?]
            }
            Coding::Categories(categories) => {
                let place = categories.iter().position(|category| meaning(category) == meaning(value));
                if place.is_none() && !is_gap {
                    return Err(refuse(format!("the model knows only {}", listed(categories))));
                }
                (1..categories.len()).map(|other| f64::from(place == Some(other))).collect()
            }
        };
        numbers.extend(self.has_gaps.then_some(f64::from(is_gap)));
        Ok(numbers)
    }
}

impl Coding {
    fn of(values: &[&str]) -> Self {
        let numbers: Vec<f64> = values.iter().filter_map(|value| as_number(value)).collect();
        if numbers.len() == values.len()
            || (are_mostly_numbers(values) && count_distinct(values) > MOST_CODES + 1)
        {
            Self::Number { mean: numbers.iter().sum::<f64>() / numbers.len() as f64 }
        } else {
            Self::Categories(
                values.iter().map(|&value| value.to_owned()).collect::<BTreeSet<_>>().into_iter().collect(),
            )
        }
    }
}

/// One row for each unit: the mean of its samples' covariates.
pub fn covariate_table(
    covariates: &[Covariate],
    samples: &[Sample],
    units: &[Vec<usize>],
) -> Result<Array2<f64>> {
    let width = covariates.iter().map(|covariate| covariate.names().len()).sum();
    let mut table = Array2::zeros((units.len(), width));
    for (mut row, unit) in table.outer_iter_mut().zip(units) {
        for sample in unit.iter().map(|&index| &samples[index]) {
            let encoded =
                covariates.iter().map(|covariate| covariate.encode(sample)).collect::<Result<Vec<_>>>();
            let encoded = encoded.map_err(|error| sample.blame(error))?.concat();
            row.scaled_add((unit.len() as f64).recip(), &aview1(&encoded));
        }
    }
    Ok(table)
}
