//! From a file's columns to points: markers, compensation, gates, the scale and, for genes, components.

mod choice;
mod compensation;
mod differences;
mod locate;
mod marker;
mod reduction;
mod scale;

use std::collections::BTreeMap;

use mscat_scatter::content_order;
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

pub(super) use self::choice::unused;
pub use self::compensation::Compensation;
pub(super) use self::locate::{Index, find_column, locate};
pub use self::marker::Marker;
pub(super) use self::reduction::Reduction;
pub use self::scale::Scale;
use super::input::{Opened, SparseRows};
use super::progress::in_parallel;
use super::{Condition, Error, Matrix, Points, Result, Source};

/// How a file's columns become points. What is left as `None` is settled from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// The matrix to take from an `.h5ad` file.
    pub matrix: Matrix,
    /// The columns to use, by either name.
    pub markers: Option<Vec<String>>,
    /// How spillover is undone.
    pub compensation: Compensation,
    /// What a cell must satisfy to be kept, after compensation and before the scale. Any channel may be tested.
    pub gates: Vec<Condition>,
    /// What is done to the values.
    pub scale: Option<Scale>,
    /// In a cohort, the principal components that replace the markers; 0 for none. By default, up to 20 where
    /// there are more than 100 markers.
    pub components: Option<usize>,
}

/// A [`Preparation`] with everything settled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The matrix that is taken from an `.h5ad` file.
    pub matrix: Matrix,
    /// The columns that are used.
    pub markers: Vec<Marker>,
    /// How spillover is undone.
    pub compensation: Compensation,
    /// What a cell must satisfy to be kept.
    pub gates: Vec<Condition>,
    /// What is done to the values.
    pub scale: Scale,
    /// For files that name no column, how many they must have.
    unnamed_width: Option<usize>,
    components: usize,
    reduction: Option<Reduction>,
    /// The `$PnS` of markers that are named after their detectors, as other channels had it too.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<String, String>,
    /// Where compensation was left to mscat: whether it changed every file, or none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) compensated: Option<bool>,
    /// Whether every sample was seen to label its markers alike, so that another label means another antibody.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) labels_agree: bool,
}

/// What a file gave.
pub(super) struct Reading {
    /// Its points, under each reduction.
    pub clouds: Vec<Points>,
    /// Whether it held fractions before the scale.
    pub has_fractions: bool,
    pub cautions: Vec<String>,
}

/// Markers' values after compensation and gates. They are sparse where components are taken.
#[derive(Clone, PartialEq)]
pub(super) enum Values {
    Dense(Array2<f64>),
    Sparse(SparseRows),
}

impl Values {
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(values) => values.nrows(),
            Self::Sparse(rows) => rows.len(),
        }
    }

    /// The values as points, of which sparse ones need a reduction.
    pub fn points(&self, reduction: Option<&Reduction>) -> Result<Array2<f64>> {
        match self {
            Self::Dense(values) => Ok(values.clone()),
            Self::Sparse(rows) => reduction.ok_or(Error::Nothing("fitted components"))?.project(rows),
        }
    }

    pub fn has_fractions(&self) -> bool {
        match self {
            Self::Dense(values) => values.iter().any(|value| value.fract() != 0.0),
            Self::Sparse(rows) => rows.iter().flatten().any(|(_, value)| value.fract() != 0.0),
        }
    }
}

impl Panel {
    /// A sample's points.
    pub fn points(&self, source: &Source) -> Result<Points> {
        Ok(self.read(source.open(&self.matrix)?, &[])?.clouds.remove(0))
    }

    /// The name of each column of the points: the markers, or their components.
    pub fn names(&self) -> Vec<String> {
        match &self.reduction {
            Some(reduction) => (1..=reduction.components()).map(|number| format!("PC{number}")).collect(),
            None => self.markers.iter().map(|marker| marker.name.clone()).collect(),
        }
    }

    /// Whether the points depend on what was learnt from other samples' cells.
    pub(super) fn is_learnt(&self) -> bool {
        self.components > 0
    }

    /// The number of variable genes, where components are taken.
    pub(super) fn variable_genes(&self) -> Option<usize> {
        self.reduction.as_ref().map(Reduction::genes)
    }

    /// Fits the components, if there are any, to scaled cells of every sample. If their number is open, those
    /// that are only noise are dropped.
    pub(super) fn learn(&mut self, pools: &[&Values], is_open: bool) -> Result<()> {
        if self.is_learnt() {
            let (cells, width) = (pooled(pools), self.markers.len());
            if is_open {
                self.components = Reduction::reproducible(&cells, width, self.components)?;
            }
            self.reduction = Some(Reduction::fit(&cells, width, self.components)?);
        }
        Ok(())
    }

    /// As many components again, from the scaled cells of some samples only.
    pub(super) fn relearnt(&self, pools: &[&Values]) -> Result<Reduction> {
        let reduction = Reduction::fit(&pooled(pools), self.markers.len(), self.components)?;
        let all = self.reduction.as_ref().map_or(0, Reduction::components);
        Error::check_count(
            "components in a training fold; ask for fewer with --components",
            all,
            reduction.components(),
        )?;
        Ok(reduction)
    }

    /// A file's points under each of these reductions or, given none, as the panel itself has them.
    pub(super) fn read(&self, file: Opened, reductions: &[Reduction]) -> Result<Reading> {
        let columns = self.columns(&file)?;
        let (triangles, cautions) = (file.triangles(), self.cautions(&file, &columns));
        let mut values = self.values(file, columns)?;
        if values.rows() == 0 {
            return Err(Error::Nothing(if self.gates.is_empty() {
                "points"
            } else {
                "cells that pass --gate"
            }));
        }
        let has_fractions = values.has_fractions();
        self.rescale(&mut values)?;
        let each = match (values, if reductions.is_empty() { self.reduction.as_slice() } else { reductions })
        {
            (Values::Dense(values), _) => vec![values],
            (Values::Sparse(_), []) => return Err(Error::Nothing("fitted components")),
            (Values::Sparse(rows), each) => in_parallel(each, |reduction| reduction.project(&rows))?,
        };
        let points = |values| Points { columns: self.names(), values, triangles: triangles.clone() };
        Ok(Reading { clouds: each.into_iter().map(points).collect(), has_fractions, cautions })
    }

    /// Whether a matrix of spillover applies to the file, and if so whether it changes anything.
    pub(super) fn compensates(&self, file: &Opened) -> Result<Option<bool>> {
        Ok(self.compensation.of(file)?.map(|found| found.matrix != Array2::<f64>::eye(found.channels.len())))
    }

    /// Each marker's column in a file.
    pub(super) fn columns(&self, file: &Opened) -> Result<Vec<usize>> {
        if let Some(width) = self.unnamed_width.filter(|_| !file.has_names) {
            Error::check_count("columns, as the file names none", width, file.columns.len())?;
        }
        locate(&self.markers, file)
    }

    /// Reads the markers' `columns`, and compensates and gates them.
    pub(super) fn values(&self, file: Opened, mut columns: Vec<usize>) -> Result<Values> {
        let mut place_of = |column: usize| {
            columns.iter().position(|&known| known == column).unwrap_or_else(|| {
                columns.push(column);
                columns.len() - 1
            })
        };
        let gate =
            |gate: &Condition| Ok((place_of(find_column(&file.columns, &gate.column)?), gate.on_numbers()?));
        let gates = self.gates.iter().map(gate).collect::<Result<Vec<_>>>()?;
        let width = self.markers.len();
        let mut unmixing = None;
        if let Some(spillover) = self.compensation.of(&file)?
            && let Some(matrix) = compensation::unmixing(&spillover.matrix)?
        {
            unmixing = Some((spillover.channels.into_iter().map(place_of).collect::<Vec<_>>(), matrix));
        }
        if self.is_learnt() {
            if unmixing.is_some() {
                return Err(Error::setting(
                    "--components",
                    self.components,
                    "0 for files that need compensation",
                ));
            }
            let mut rows = file.read_sparse(&columns)?;
            let value = |row: &[(u32, f32)], place: usize| {
                row.iter().find(|entry| entry.0 as usize == place).map_or(0.0, |entry| entry.1.into())
            };
            rows.retain(|row| gates.iter().all(|(place, admits)| admits(value(row, *place))));
            rows.iter_mut()
                .for_each(|row| row.truncate(row.partition_point(|entry| (entry.0 as usize) < width)));
            return Ok(Values::Sparse(rows));
        }
        let mut values = file.read(&columns)?;
        if let Some((places, matrix)) = unmixing {
            let unmixed = values.select(Axis(1), &places).dot(&matrix);
            places
                .iter()
                .zip(unmixed.columns())
                .for_each(|(&place, new)| values.column_mut(place).assign(&new));
        }
        if !gates.is_empty() || columns.len() > width {
            let passes = |&row: &usize| gates.iter().all(|(place, admits)| admits(values[(row, *place)]));
            let kept: Vec<usize> = (0..values.nrows()).filter(passes).collect();
            values = values.slice(s![.., ..width]).select(Axis(0), &kept);
        }
        Ok(Values::Dense(values))
    }

    /// Applies the scale.
    pub(super) fn rescale(&self, values: &mut Values) -> Result<()> {
        let scaler = self.scale.on(&self.markers)?;
        match values {
            Values::Dense(values) => values.outer_iter_mut().enumerate().try_for_each(|(index, row)| {
                scaler.apply(index, row.into_slice().expect("rows are contiguous"), |place| place)
            }),
            Values::Sparse(rows) => rows.iter_mut().enumerate().try_for_each(|(index, row)| {
                let mut values: Vec<f64> = row.iter().map(|&(_, value)| value.into()).collect();
                scaler.apply(index, &mut values, |place| row[place].0 as usize)?;
                row.iter_mut().zip(values).for_each(|(entry, value)| entry.1 = value as f32);
                Ok(())
            }),
        }
    }

    /// The first `count` cells of a random order that depends only on their values.
    pub(super) fn draw(&self, values: &Values, count: usize, seed: u64) -> Values {
        match values {
            Values::Dense(values) => Values::Dense(drawn(values, &self.names(), count, seed)),
            Values::Sparse(rows) => {
                let key =
                    |row: usize, power| rows[row].iter().map(|&(_, x)| f64::from(x).powi(power)).sum::<f64>();
                let keys = Array2::from_shape_fn((rows.len(), 3), |(row, power)| key(row, power as i32));
                let order = content_order(keys.view(), seed);
                Values::Sparse(order.into_iter().take(count).map(|row| rows[row].clone()).collect())
            }
        }
    }
}

fn pooled<'a>(pools: &[&'a Values]) -> Vec<&'a [(u32, f32)]> {
    let sparse =
        pools.iter().filter_map(|pool| if let Values::Sparse(rows) = pool { Some(rows) } else { None });
    sparse.flatten().map(Vec::as_slice).collect()
}

/// The first `count` rows of [`shuffled`].
pub(super) fn drawn(values: &Array2<f64>, names: &[String], count: usize, seed: u64) -> Array2<f64> {
    let order = shuffled(values, names, seed);
    values.select(Axis(0), &order[..count.min(order.len())])
}

/// The rows in a random order that depends on the order of neither rows nor columns.
pub(super) fn shuffled(values: &Array2<f64>, names: &[String], seed: u64) -> Vec<usize> {
    let mut columns: Vec<usize> = (0..names.len()).collect();
    columns.sort_by_cached_key(|&column| names[column].to_lowercase());
    // In single precision, the last digits that a spreadsheet or another CPU rounds differently do not count.
    let key = |(row, place): (usize, usize)| f64::from(values[(row, columns[place])] as f32);
    content_order(Array2::from_shape_fn(values.dim(), key).view(), seed)
}
