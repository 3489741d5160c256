//! What is predicted, and each sample's value of it.

use std::collections::BTreeSet;

use mscat_cells::{find_name, listed, meaning};
use mscat_classify::Target;
use serde::{Deserialize, Serialize};

use super::columns::{are_mostly_numbers, as_number, count_distinct};
use super::levels::{as_event, in_order, is_reference, is_unknown};
use crate::cohort::config::{Config, OutcomeKind};
use crate::cohort::error::{Error, Result};
use crate::cohort::input::Cohort;
use crate::cohort::note::Note;

/// More different numbers than this are a measurement, not classes.
const MOST_NUMBERED_CLASSES: usize = 10;

/// What is predicted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its kind.
    pub kind: OutcomeKind,
    /// The column of labels, or those of times and of events.
    pub columns: Vec<String>,
    /// The classes: by name or, if they are ordered, from lowest to highest. Empty for numbers and survival.
    pub classes: Vec<String>,
    /// The class that sensitivities and directions are about.
    pub positive: Option<usize>,
}

impl Outcome {
    pub(super) fn of(cohort: &Cohort, config: &Config, notes: &mut Vec<Note>) -> Result<Self> {
        let unsettled = Self {
            kind: if config.survival.is_some() { OutcomeKind::Survival } else { OutcomeKind::Class },
            columns: config.outcome_columns().to_vec(),
            classes: Vec::new(),
            positive: None,
        };
        let mut outcome = unsettled.located_in(cohort)?;
        if config.survival.is_none() {
            let column = &outcome.columns[0];
            let labels = cohort.filled(column)?;
            outcome.kind = kind_of(&labels, config);
            if config.outcome != Some(OutcomeKind::Class)
                && config.levels.is_empty()
                && let Some(row) = labels.iter().position(|label| is_unknown(label, &labels))
            {
                let error = Error::UnknownOutcome { column: column.clone(), value: labels[row].into() };
                return Err(cohort.samples()[row].blame(error));
            }
            outcome.classes = classes_of(&labels, outcome.kind, config)?;
            let was_told = config.outcome == Some(OutcomeKind::Number) || !config.levels.is_empty();
            if outcome.kind != OutcomeKind::Class && !was_told {
                notes.push(Note::Outcome {
                    column: column.clone(),
                    kind: outcome.kind,
                    levels: outcome.classes.clone(),
                });
            }
        }
        outcome.positive = match &config.positive {
            Some(name) if outcome.classes.is_empty() => {
                return Err(Error::setting("positive", name, "left out, since the outcome has no classes"));
            }
            Some(name) => Some(outcome.class(name).ok_or_else(|| Error::UnknownClass {
                option: "positive",
                name: name.clone(),
                classes: outcome.classes.clone(),
            })?),
            None => outcome.usual_positive(),
        };
        Ok(outcome)
    }

    /// This outcome, with its columns spelt as the cohort spells them.
    pub(super) fn located_in(&self, cohort: &Cohort) -> Result<Self> {
        let all = cohort.columns();
        let option = if self.kind == OutcomeKind::Survival { "survival" } else { "label" };
        let columns = self.columns.iter().map(|name| Ok(find_name(&all, name, option)?.to_owned()));
        Ok(Self { columns: columns.collect::<Result<_>>()?, ..self.clone() })
    }

    /// Of two classes, the second, unless only that one is named as a control is.
    pub(in crate::cohort) fn usual_positive(&self) -> Option<usize> {
        let [first, second] = &self.classes[..] else { return None };
        Some(usize::from(self.kind == OutcomeKind::Ordinal || is_reference(first) || !is_reference(second)))
    }

    fn class(&self, label: &str) -> Option<usize> {
        let wanted = meaning(label.trim());
        self.classes.iter().position(|class| meaning(class) == wanted)
    }

    /// The outcome of these samples.
    pub(super) fn target(&self, cohort: &Cohort, rows: &[usize]) -> Result<Target> {
        let (column, names) = (&self.columns[0], self.classes.clone());
        let labels = || {
            let requirement = format!("the classes are {}", listed(&self.classes));
            parsed(cohort, column, rows, &requirement, |label| self.class(label))
        };
        Ok(match self.kind {
            OutcomeKind::Class => Target::Classes { labels: labels()?, names },
            OutcomeKind::Ordinal => Target::Ordered { labels: labels()?, names },
            OutcomeKind::Number => {
                Target::Numbers(parsed(cohort, column, rows, "the outcome is a number", as_number)?)
            }
            OutcomeKind::Survival => {
                let time = |value: &str| as_number(value).filter(|&time| time >= 0.0);
                let event_codes = "an event is 1, and 0 stands for censored";
                Target::Survival {
                    times: parsed(cohort, column, rows, "a time is a number, and never negative", time)?,
                    events: parsed(cohort, &self.columns[1], rows, event_codes, as_event)?,
                }
            }
        })
    }
}

fn parsed<T>(
    cohort: &Cohort,
    column: &str,
    rows: &[usize],
    requirement: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let values = cohort.filled(column)?;
    let refuse =
        |row: usize| cohort.samples()[row].blame(Error::annotation(column, values[row], requirement));
    rows.iter().map(|&row| parse(values[row]).ok_or_else(|| refuse(row))).collect()
}

fn kind_of(labels: &[&str], config: &Config) -> OutcomeKind {
    let distinct = count_distinct(labels);
    let has_fractions =
        labels.iter().filter_map(|label| as_number(label)).any(|number| number.fract() != 0.0);
    let are_many = distinct > MOST_NUMBERED_CLASSES
        || (distinct > 2 && 2 * distinct > labels.len())
        || (distinct > 4 && has_fractions);
    match config.outcome {
        Some(kind) => kind,
        None if !config.levels.is_empty() => OutcomeKind::Ordinal,
        None if are_many && are_mostly_numbers(labels) => OutcomeKind::Number,
        None => OutcomeKind::Class,
    }
}

fn classes_of(labels: &[&str], kind: OutcomeKind, config: &Config) -> Result<Vec<String>> {
    let owned = |classes: &[&str]| classes.iter().map(|&class| class.to_owned()).collect::<Vec<_>>();
    let distinct: Vec<&str> = labels.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
    match kind {
        OutcomeKind::Number | OutcomeKind::Survival => Ok(Vec::new()),
        _ if distinct.len() < 2 => Err(mscat_classify::Error::OneClass { found: owned(&distinct) }.into()),
        OutcomeKind::Class => Ok(owned(&distinct)),
        OutcomeKind::Ordinal if config.levels.is_empty() => in_order(&distinct)
            .map(|classes| owned(&classes))
            .ok_or_else(|| Error::UnknownOrder(owned(&distinct))),
        OutcomeKind::Ordinal
            if count_distinct(config.levels.iter().map(|level| meaning(level))) < config.levels.len() =>
        {
            Err(Error::setting("levels", &config.levels, "a list that names each class once"))
        }
        OutcomeKind::Ordinal => {
            let spelt = |level: &String| {
                let class = distinct.iter().find(|class| meaning(class) == meaning(level.trim()));
                let unknown = || Error::UnknownClass {
                    option: "levels",
                    name: level.clone(),
                    classes: owned(&distinct),
                };
                class.map(|&class| class.to_owned()).ok_or_else(unknown)
            };
            config.levels.iter().map(spelt).collect()
        }
    }
}
