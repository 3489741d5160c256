//! The views' tables, with one row for each row of the design.

use std::collections::BTreeMap;
use std::sync::Arc;

use mscat_atlas::{Atlas, Counts};
use mscat_classify::{Learner, Scaling};
use ndarray::{Array2, Axis, aview1};

use super::cell_types::take_log_ratios;
use super::view::{Rows, View};
use crate::cohort::error::Result;
use crate::cohort::featurise::Features;

/// What the views made of one tube's samples.
///
/// Whatever is learnt from cells is here once for each *fit*: first from all samples, then from each fold's
/// training samples. What is not learnt is here once.
#[derive(Default)]
pub struct Measurements {
    pub(super) tables: BTreeMap<&'static str, Vec<Arc<Array2<f64>>>>,
    /// Each fit's atlas, and each row's cells at its landmarks.
    pub atlases: Vec<(Atlas, Vec<Counts>)>,
    /// For each view that may have gaps, what fills them.
    pub fillings: BTreeMap<String, Vec<f64>>,
    /// Each sample's features under the first fit, where they were asked for.
    pub features: Vec<Features>,
}

impl Measurements {
    /// The rows of a model's views, for units of samples that [`Features::views`] and [`Features::counts`] describe.
    pub fn of_features(
        views: &[&'static View],
        atlas: Option<&Atlas>,
        units: &[Vec<(&Features, usize)>],
    ) -> Self {
        let mut measurements = Self::default();
        for view in views {
            let rows = |unit: &Vec<(&'_ Features, usize)>| -> Option<Vec<f64>> {
                let rows = unit
                    .iter()
                    .map(|(features, points)| Some((&features.views.get(view.name)?[..], *points)));
                Some(pooled(&rows.collect::<Option<Vec<_>>>()?))
            };
            let rows = units.iter().map(rows).collect::<Option<Vec<_>>>();
            measurements.tables.extend(rows.and_then(stacked).map(|table| (view.name, vec![table.into()])));
        }
        let counts = units.iter().map(|unit| summed(unit.iter().map(|(features, _)| &features.counts[..])));
        measurements.atlases.extend(atlas.map(|atlas| (atlas.clone(), counts.collect())));
        measurements
    }

    pub fn has(&self, view: &View) -> bool {
        self.fits(view) > 0
    }

    /// How many different tables the view has.
    pub fn fits(&self, view: &View) -> usize {
        match view.rows {
            Rows::Atlas(_) => self.atlases.len(),
            Rows::Of(other) => self.fits(other),
            _ => self.tables.get(view.name).map_or(0, Vec::len),
        }
    }

    /// A view's rows under the first fit, as its samples gave them.
    pub fn as_measured(&self, view: &View) -> Option<&Array2<f64>> {
        self.tables.get(view.name).map(|each| &*each[0])
    }

    /// What the model of a view that this [has](Self::has) reads, under one fit.
    pub fn table(&self, view: &View, fit: usize) -> Result<Arc<Array2<f64>>> {
        let fit = fit.min(self.fits(view) - 1);
        Ok(match view.rows {
            Rows::Atlas(abundances) => abundances(&self.atlases[fit].0, &self.atlases[fit].1)?.into(),
            Rows::Of(other) => self.table(other, fit)?,
            Rows::Shares(_) => {
                let mut table = Array2::clone(&self.tables[view.name][fit]);
                table.outer_iter_mut().for_each(take_log_ratios);
                table.into()
            }
            _ => self.tables[view.name][fit].clone(),
        })
    }
}

/// A view's tables of all the tubes that have it, side by side.
pub fn joined(tubes: &[Measurements], view: &View, fit: usize) -> Result<Arc<Array2<f64>>> {
    let tables = tubes.iter().filter(|tube| tube.has(view)).map(|tube| tube.table(view, fit));
    match &tables.collect::<Result<Vec<_>>>()?[..] {
        [only] => Ok(only.clone()),
        tables => {
            let views: Vec<_> = tables.iter().map(|table| table.view()).collect();
            Ok(ndarray::concatenate(Axis(1), &views).expect("every tube has every row").into())
        }
    }
}

/// The learner for such a table, given that of each part.
pub fn joined_learner(parts: impl IntoIterator<Item = Learner>) -> Option<Learner> {
    parts.into_iter().reduce(|mut whole, part| {
        if let (Scaling::Grouped(groups), Scaling::Grouped(more)) = (&mut whole.scaling, part.scaling) {
            groups.extend(more);
        }
        whole
    })
}

/// The mean of some samples' rows, each weighted by its points.
pub(super) fn pooled(rows: &[(&[f64], usize)]) -> Vec<f64> {
    if let [(only, _)] = rows {
        return only.to_vec();
    }
    let total: usize = rows.iter().map(|(_, points)| points).sum();
    let mut mean = vec![0.0; rows[0].0.len()];
    for &(row, points) in rows {
        let weight = points as f64 / total as f64;
        mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += weight * value);
    }
    mean
}

pub(super) fn summed<'a>(samples: impl Iterator<Item = &'a [u32]>) -> Counts {
    let mut sums = Vec::new();
    for counts in samples {
        sums.resize(counts.len(), 0);
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    Counts(sums)
}

/// The rows as a table, if they are of one length.
pub(super) fn stacked(rows: Vec<Vec<f64>>) -> Option<Array2<f64>> {
    let mut table = Array2::zeros((0, rows.first()?.len()));
    table.reserve_rows(rows.len()).ok()?;
    rows.into_iter().try_for_each(|row| table.push_row(aview1(&row))).ok()?;
    Some(table)
}

/// Each column's mean over the rows that have a value there.
pub(super) fn filling(rows: &[&[f64]]) -> Vec<f64> {
    let mean = |column: usize| {
        let known = || rows.iter().map(|row| row[column]).filter(|value| !value.is_nan());
        known().sum::<f64>() / known().count().max(1) as f64
    };
    (0..rows[0].len()).map(mean).collect()
}

pub fn fill_gaps(row: &mut [f64], filling: &[f64]) {
    row.iter_mut().zip(filling).filter(|(value, _)| value.is_nan()).for_each(|(value, &mean)| *value = mean);
}
