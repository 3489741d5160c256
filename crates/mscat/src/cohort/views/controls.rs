//! What should predict nothing.

use std::f64::consts::PI;

use mscat_classify::{Learner, Scaling};
use ndarray::Array2;

use super::view::{Known, Role, Rows, View, ridge};
use crate::cohort::featurise::{Featuriser, summary};

/// The half-waves that follow the outcome along the calendar: a trend, a middle period, and an alternation.
const WAVES: usize = 3;

pub const CELL_COUNT: View = View {
    name: "cell_count",
    role: Role::Control,
    reads: "the number of cells alone",
    applies: |context| context.featuriser.points().is_some(),
    rows: Rows::Known(sizes),
    learner: ridge,
};

pub const SIZE: View = View {
    name: "size",
    reads: "the length or area alone",
    applies: |context| context.featuriser.points().is_none(),
    ..CELL_COUNT
};

pub const TECHNICAL_CHANNELS: View = View {
    name: "technical_channels",
    reads: "time, barcodes, DNA and the like alone",
    applies: |context| context.featuriser.points().is_some_and(|points| !points.panel.technical.is_empty()),
    rows: Rows::Own(|_, _, cells| {
        let compressed = |value: f64| (value.abs() / 5.0).ln_1p().copysign(value);
        cells.technical.as_ref().map(|values| summary(values.mapv(compressed).view()))
    }),
    ..CELL_COUNT
};

pub const ACQUISITION_DATE: View = View {
    name: "acquisition_date",
    role: Role::Control,
    reads: "the order in which the samples were acquired alone",
    applies: |_| true,
    rows: Rows::Known(calendar),
    learner: |_| Learner { scaling: Scaling::Centre, ..Learner::default() },
};

fn sizes(featuriser: &Featuriser, units: &[Known]) -> Option<Array2<f64>> {
    let says_something = featuriser.holds_cells() || units.iter().any(|unit| unit.points != units[0].points);
    says_something
        .then(|| Array2::from_shape_fn((units.len(), 1), |(row, _)| (units[row].points as f64).ln()))
}

fn calendar(_: &Featuriser, units: &[Known]) -> Option<Array2<f64>> {
    let mut days: Vec<_> = units.iter().filter_map(|unit| unit.day).collect();
    days.sort_unstable();
    let wave = |(row, wave): (usize, usize)| {
        let Some(day) = units[row].day else { return 0.0 };
        let ranks = days.partition_point(|&other| other < day) + days.partition_point(|&other| other <= day);
        let number = (wave + 1) as f64;
        (number * PI * ranks as f64 / (2 * days.len()) as f64).cos() / number
    };
    (2 * days.len() > units.len() && days.first() != days.last())
        .then(|| Array2::from_shape_fn((units.len(), WAVES), wave))
}
