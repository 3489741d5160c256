//! Results for each of the user's own cell types.

use mscat_classify::associate_columns;
use mscat_progress::Watcher;
use ndarray::{Array2, Axis};
use serde::Serialize;

use crate::cohort::LEVEL;
use crate::cohort::config::Config;
use crate::cohort::design::Labelling;
use crate::cohort::error::Result;
use crate::cohort::inspect::Tube;
use crate::cohort::views::{CELL_TYPE_MEANS, CELL_TYPES, Measurements, log_share};

/// How one cell type follows the outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TypeResult {
    /// The type.
    pub name: String,
    /// Its share of the cells in each of [`Findings::samples`](super::Findings::samples).
    pub shares: Vec<f64>,
    /// The t statistic of its share, which is positive if that is higher in `class`, or with the number or the risk.
    pub statistic: f64,
    /// The class that the statistic is about, if the outcome is classes with no order.
    pub class: Option<usize>,
    /// Its p-value, allowing for all the types that were tested.
    pub p_value: f64,
    /// The markers whose mean within this type follows the outcome, allowing for all types and markers.
    pub markers: Vec<MarkerResult>,
}

/// How a marker's mean within one cell type follows the outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MarkerResult {
    /// The marker.
    pub name: String,
    /// As [`TypeResult::statistic`].
    pub statistic: f64,
    /// As [`TypeResult::class`].
    pub class: Option<usize>,
    /// Its family-wise p-value.
    pub p_value: f64,
}

pub fn by_type(
    tube: &Tube,
    measurements: &Measurements,
    labelling: &Labelling,
    config: &Config,
    watcher: Watcher<'_>,
) -> Result<Vec<TypeResult>> {
    let Some(shares) = measurements.as_measured(&CELL_TYPES) else { return Ok(Vec::new()) };
    let design = labelling.facing_positive()?;
    // Each column's strongest contrast, under one of `names` in turn.
    let test = |table: &Array2<f64>, names: &[String]| -> Result<Vec<MarkerResult>> {
        let found =
            associate_columns(&design, table.view(), config.permutations, config.transform.seed, watcher)?;
        let columns =
            found.statistics.outer_iter().zip(found.p_values.outer_iter()).zip(names.iter().cycle());
        let strongest = columns.map(|((statistics, p_values), name)| {
            let by_size = |a: &usize, b: &usize| statistics[*a].abs().total_cmp(&statistics[*b].abs());
            let contrast = (0..statistics.len()).max_by(by_size).unwrap_or(0);
            let class = labelling.class_of(contrast);
            MarkerResult {
                name: name.clone(),
                statistic: statistics[contrast],
                class,
                p_value: p_values[contrast],
            }
        });
        Ok(strongest.collect())
    };
    let markers = tube.featuriser.columns();
    let within = measurements.as_measured(&CELL_TYPE_MEANS).map(|means| test(means, &markers)).transpose()?;
    let mut within = within.iter().flat_map(|all| all.chunks(markers.len()));
    let types = test(&shares.mapv(log_share), tube.featuriser.cell_types())?;
    let results = types.into_iter().zip(shares.axis_iter(Axis(1))).map(|(own, shares)| TypeResult {
        name: own.name,
        shares: shares.to_vec(),
        statistic: own.statistic,
        class: own.class,
        p_value: own.p_value,
        markers: within
            .next()
            .unwrap_or_default()
            .iter()
            .filter(|marker| marker.p_value < LEVEL)
            .cloned()
            .collect(),
    });
    Ok(results.collect())
}
