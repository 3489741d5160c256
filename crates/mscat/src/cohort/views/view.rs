//! What a view is: one way to turn a sample into a row, with the model that reads such rows.

use std::sync::Arc;

use mscat_atlas::{Atlas, Counts};
use mscat_cells::Day;
use mscat_classify::Learner;
use ndarray::{Array2, Axis, s};
use serde::Serialize;

use crate::cohort::error::Result;
use crate::cohort::featurise::{Cells, Features, Featuriser};
use crate::cohort::preset::Recipe;

/// Baselines are fitted to about this many training cells.
const TRAINING_CELLS: usize = 2048;

/// What a row of the results is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The blend of the views.
    Combined,
    /// A description of the samples that the blend draws on.
    View,
    /// A method to compare with.
    Baseline,
    /// A check that a sound experiment leaves at chance.
    Control,
    /// The covariates alone.
    Covariates,
}

/// One way to turn a sample into a row. Saved models name their views, so what a name stands for never changes.
pub struct View {
    pub name: &'static str,
    pub role: Role,
    /// What its rows hold, as a phrase.
    pub reads: &'static str,
    pub applies: fn(&Context<'_>) -> bool,
    pub rows: Rows,
    pub learner: fn(&Context<'_>) -> Learner,
}

/// What decides whether a view applies, and how it learns.
pub struct Context<'a> {
    pub featuriser: &'a Featuriser,
    pub recipe: &'a Recipe,
    /// Whether the outcome is classes.
    pub has_classes: bool,
}

/// Where a view's rows come from.
#[derive(Clone, Copy)]
pub enum Rows {
    /// From each sample alone. If some sample cannot give one, the view is dropped.
    Own(OwnRow),
    /// As `Own`, with NaN for what a sample cannot give. The mean of the training samples fills such a gap.
    Gapped(OwnRow),
    /// As `Own`, for shares of a whole. They are pooled first, and then taken as log-ratios.
    Shares(OwnRow),
    /// Those of another view, for a second model to read.
    Of(&'static View),
    /// From each sample, by what was learnt from the cells of the training samples.
    Learnt(fn(&Training<'_>) -> Result<Describer>),
    /// From each sample's cells at the landmarks of an atlas.
    Atlas(fn(&Atlas, &[Counts]) -> mscat_atlas::Result<Array2<f64>>),
    /// From what is known of the samples without their values, if that is enough.
    Known(fn(&Featuriser, &[Known]) -> Option<Array2<f64>>),
}

impl Rows {
    /// How a sample alone gives its row, if it does.
    pub fn own(self) -> Option<OwnRow> {
        if let Self::Own(row) | Self::Gapped(row) | Self::Shares(row) = self { Some(row) } else { None }
    }
}

pub type OwnRow = fn(&Featuriser, &Features, &Cells) -> Option<Vec<f64>>;
pub type SampleRow = Arc<[f64]>;

/// Gives a sample's row for each of the [`Training::sets`], or one row for them all.
pub type Describer = Box<dyn Fn(&Features, &Cells) -> Result<Vec<SampleRow>> + Send + Sync>;

/// What is known of one row of the design without its values.
pub struct Known {
    pub points: usize,
    pub day: Option<Day>,
}

/// The cells that a view may learn from.
pub struct Training<'a> {
    pub featuriser: &'a Featuriser,
    pub recipe: &'a Recipe,
    /// A random draw of each sample's cells.
    pub pools: &'a [Array2<f64>],
    /// The samples of each training set.
    pub sets: &'a [Vec<usize>],
    pub seed: u64,
}

impl Training<'_> {
    /// Equally many cells of each sample of a set.
    pub fn cells(&self, set: &[usize]) -> Array2<f64> {
        let each = TRAINING_CELLS.div_ceil(set.len());
        let head = |&sample: &usize| self.pools[sample].slice(s![..each.min(self.pools[sample].nrows()), ..]);
        ndarray::concatenate(Axis(0), &set.iter().map(head).collect::<Vec<_>>())
            .expect("every pool has one width")
    }
}

pub fn ridge(_: &Context<'_>) -> Learner {
    Learner::default()
}
