use std::cmp::Ordering;
use std::fmt::Display;

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{number, pick};
use crate::error::is_usable;
use crate::survival::{check_times, martingale_residuals};
use crate::{Error, Result};

/// What is to be predicted, with one value per row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Classes with no order.
    Classes {
        /// Positions in `names`.
        labels: Vec<usize>,
        /// Two or more. Only [`crate::judge`] allows a class that no row has.
        names: Vec<String>,
    },
    /// Grades, such as healthy, mild and severe.
    Ordered {
        /// Positions in `names`.
        labels: Vec<usize>,
        /// From the lowest to the highest.
        names: Vec<String>,
    },
    /// A quantity, such as age.
    Numbers(Vec<f64>),
    /// The time to an event.
    Survival {
        /// When the event happened, or when follow-up ended without it.
        times: Vec<f64>,
        /// Whether it happened.
        events: Vec<bool>,
    },
}

/// The score by which predictions of a [`Target`] are judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The area under the ROC curve, averaged over the classes.
    Auc,
    /// Spearman's rank correlation.
    Spearman,
    /// Harrell's concordance index.
    CIndex,
}

impl Measure {
    /// `auc`, `spearman` or `c_index`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auc => "auc",
            Self::Spearman => "spearman",
            Self::CIndex => "c_index",
        }
    }

    /// The score of predictions that say nothing.
    pub fn chance(self) -> f64 {
        if self == Self::Spearman { 0.0 } else { 0.5 }
    }
}

impl Target {
    /// Classes from one name or number per row, in sorted order.
    pub fn classes(labels: impl IntoIterator<Item: Ord + Display>) -> Self {
        let (labels, names) = number(labels);
        Self::Classes { labels, names }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Classes { labels, .. } | Self::Ordered { labels, .. } => labels.len(),
            Self::Numbers(values) | Self::Survival { times: values, .. } => values.len(),
        }
    }

    /// The score that suits this outcome.
    pub fn measure(&self) -> Measure {
        match self {
            Self::Classes { .. } => Measure::Auc,
            Self::Ordered { .. } | Self::Numbers(_) => Measure::Spearman,
            Self::Survival { .. } => Measure::CIndex,
        }
    }

    pub(crate) fn labels(&self) -> &[usize] {
        if let Self::Classes { labels, .. } | Self::Ordered { labels, .. } = self { labels } else { &[] }
    }

    pub(crate) fn names(&self) -> &[String] {
        if let Self::Classes { names, .. } | Self::Ordered { names, .. } = self { names } else { &[] }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Classes { labels, names } | Self::Ordered { labels, names } => {
                if names.len() < 2 {
                    return Err(Error::OneClass { found: names.clone() });
                }
                let Some(row) = labels.iter().position(|&label| label >= names.len()) else { return Ok(()) };
                let cause = format!("its class is number {}, of {} classes", labels[row], names.len());
                Err(Error::Row { row, cause })
            }
            Self::Numbers(values) => {
                if let Some(row) = values.iter().position(|&value| !is_usable(value)) {
                    let cause = format!("its outcome is {:e}, but must be a finite number", values[row]);
                    return Err(Error::Row { row, cause });
                }
                match values.first() {
                    Some(&value) if values.iter().all(|&other| other == value) => {
                        Err(Error::ConstantOutcome { value })
                    }
                    _ => Ok(()),
                }
            }
            Self::Survival { times, events } => {
                check_times(times, events)?;
                if !events.contains(&true) {
                    return Err(Error::NoEvents);
                }
                if !events.contains(&false) && times.iter().all(|&time| time == times[0]) {
                    return Err(Error::ConstantOutcome { value: times[0] });
                }
                Ok(())
            }
        }
    }

    pub(super) fn subset(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { labels, names } => {
                Self::Classes { labels: pick(labels, rows), names: names.clone() }
            }
            Self::Ordered { labels, names } => {
                Self::Ordered { labels: pick(labels, rows), names: names.clone() }
            }
            Self::Numbers(values) => Self::Numbers(pick(values, rows)),
            Self::Survival { times, events } => {
                Self::Survival { times: pick(times, rows), events: pick(events, rows) }
            }
        }
    }

    /// Each row's place among the distinct outcomes. An event comes before a censoring at the same time.
    pub(super) fn levels(&self) -> Vec<usize> {
        match self {
            Self::Classes { labels, .. } | Self::Ordered { labels, .. } => labels.clone(),
            Self::Numbers(values) => dense_ranks(values),
            Self::Survival { times, events } => {
                dense_ranks(&times.iter().zip(events).map(|(time, event)| (time, !event)).collect::<Vec<_>>())
            }
        }
    }

    /// The point that stands for each class (rows) in a linear model's output: Helmert's orthonormal contrasts,
    /// which treat all classes alike, or equal steps along a line for ordered classes.
    pub(crate) fn class_codes(&self) -> Array2<f64> {
        let classes = self.names().len();
        if !matches!(self, Self::Classes { .. }) {
            return Array2::from_shape_fn((classes, 1), |(class, _)| class as f64);
        }
        Array2::from_shape_fn((classes, classes - 1), |(class, contrast)| {
            let earlier = (contrast + 1) as f64;
            let weight = match class.cmp(&(contrast + 1)) {
                Ordering::Less => -1.0,
                Ordering::Equal => earlier,
                Ordering::Greater => 0.0,
            };
            weight / (earlier * (earlier + 1.0)).sqrt()
        })
    }

    /// The outcomes of these rows (columns) as the numbers that a linear model is fitted to.
    ///
    /// Classes are weighted so that each counts equally, however few rows it has.
    pub(crate) fn response(&self, rows: &[usize]) -> Array2<f64> {
        let single = |values: Vec<f64>| Array1::from(values).insert_axis(Axis(0));
        match self {
            Self::Classes { labels, names } => {
                let mut sizes = vec![0_usize; names.len()];
                rows.iter().for_each(|&row| sizes[labels[row]] += 1);
                let mut codes = self.class_codes();
                for mut contrast in codes.columns_mut() {
                    let present = || contrast.iter().zip(&sizes).filter(|(_, size)| **size > 0);
                    let mean = present().map(|(code, _)| code).sum::<f64>() / present().count() as f64;
                    for (code, &size) in contrast.iter_mut().zip(&sizes) {
                        *code = (*code - mean) / size.max(1) as f64;
                    }
                }
                let code = |(contrast, place): (usize, usize)| codes[(labels[rows[place]], contrast)];
                Array2::from_shape_fn((codes.ncols(), rows.len()), code)
            }
            Self::Ordered { labels, .. } => single(rows.iter().map(|&row| labels[row] as f64).collect()),
            Self::Numbers(values) => single(pick(values, rows)),
            Self::Survival { times, events } => {
                single(martingale_residuals(&pick(times, rows), &pick(events, rows)))
            }
        }
    }

    /// The outcomes of all rows (columns) for tests of association: an indicator for each class, or else one row.
    pub(crate) fn indicators(&self) -> Array2<f64> {
        match self {
            Self::Classes { labels, names } => {
                let shape = (names.len(), labels.len());
                Array2::from_shape_fn(shape, |(class, row)| f64::from(labels[row] == class))
            }
            _ => self.response(&Vec::from_iter(0..self.rows())),
        }
    }
}

fn dense_ranks<T: PartialOrd + Copy>(values: &[T]) -> Vec<usize> {
    let mut distinct = values.to_vec();
    distinct.sort_by(|a, b| a.partial_cmp(b).expect("the values were checked"));
    distinct.dedup();
    values.iter().map(|value| distinct.partition_point(|other| other < value)).collect()
}
