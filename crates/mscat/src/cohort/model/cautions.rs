//! Whether a new sample is enough like the training samples for a verdict.

use mscat_cells::Scale;
use serde::{Deserialize, Serialize};

use crate::cohort::featurise::{Domain, Features, Featuriser};

/// A summary is far outside the training range once it is this many of the range's widths beyond an end.
const FAR: f64 = 2.0;
/// The moments are, once this share of them is one width beyond.
const MANY: f64 = 0.2;

/// Why a model gives no verdict on a sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caution {
    /// Its file differs from the training files.
    Cells(mscat_cells::Caution),
    /// It has too few points.
    SmallerThanBlock {
        /// Its points.
        points: usize,
        /// Those of the model's blocks.
        block: usize,
    },
    /// It holds fractions, but the model takes raw counts.
    Fractions,
    /// Some summaries are far outside the training range.
    OutOfRange {
        /// The markers whose mean is.
        means: Vec<String>,
        /// Those whose deviation is.
        spreads: Vec<String>,
    },
    /// Many of its features are outside the training range.
    UnusualFeatures {
        /// Their share of all.
        share: f64,
    },
}

/// What the training samples were like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub summary_range: Range,
    pub input_range: Range,
    /// Whether logarithms are taken of what were all whole numbers.
    pub takes_counts: bool,
}

/// The least and greatest value of each column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range(pub Vec<[f64; 2]>);

impl Training {
    pub fn of(featuriser: &Featuriser, samples: &[Features]) -> Self {
        let takes_logs = featuriser.points().map(|points| &points.panel.scale).is_some_and(Scale::takes_logs);
        Self {
            summary_range: Range::of(samples.iter().map(|sample| &sample.summary[..])),
            input_range: Range::of(samples.iter().map(|sample| &sample.inputs[..])),
            takes_counts: takes_logs && !samples.iter().any(|sample| sample.has_fractions),
        }
    }

    pub fn cautions(&self, featuriser: &Featuriser, sample: &Features) -> Vec<Caution> {
        let mut cautions: Vec<_> = sample.cautions.iter().cloned().map(Caution::Cells).collect();
        if let Some(&Domain::Blocks(block)) = featuriser.points().map(|points| &points.domain)
            && sample.points < block
        {
            cautions.push(Caution::SmallerThanBlock { points: sample.points, block });
        }
        if self.takes_counts && sample.has_fractions {
            cautions.push(Caution::Fractions);
        }
        let far: Vec<usize> = self.summary_range.beyond(&sample.summary, FAR).collect();
        let share =
            self.input_range.beyond(&sample.inputs, 1.0).count() as f64 / sample.inputs.len().max(1) as f64;
        if !far.is_empty() {
            let names = featuriser.columns();
            let named = |first: usize| {
                far.iter().filter_map(|at| names.get(at.checked_sub(first)?)).cloned().collect()
            };
            cautions.push(Caution::OutOfRange { means: named(0), spreads: named(names.len()) });
        } else if share > MANY {
            cautions.push(Caution::UnusualFeatures { share });
        }
        cautions
    }
}

impl Range {
    fn of<'a>(rows: impl Iterator<Item = &'a [f64]>) -> Self {
        let mut ranges = Vec::new();
        for row in rows {
            ranges.resize(row.len(), [f64::MAX, f64::MIN]);
            ranges
                .iter_mut()
                .zip(row)
                .for_each(|([low, high], &value)| (*low, *high) = (low.min(value), high.max(value)));
        }
        Self(ranges)
    }

    /// The columns whose values lie more than `widths` of the range beyond its ends.
    fn beyond(&self, values: &[f64], widths: f64) -> impl Iterator<Item = usize> {
        self.0.iter().zip(values).enumerate().filter_map(move |(column, (&[low, high], value))| {
            let margin = widths * (high - low) + 1e-6 * high.abs();
            (!(low - margin..=high + margin).contains(value)).then_some(column)
        })
    }
}
