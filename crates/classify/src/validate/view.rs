use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::design::{Splines, check_samples};
use crate::{ColumnGroup, Design, Learner, Result, Scaling};

/// Given a fold's position, makes a table with a row for **every** sample, having learnt from that fold's training
/// rows alone. Its width may differ from fold to fold. If it reads the outcomes, no p-value is valid.
pub type FoldTables<'a> = Arc<dyn Fn(usize) -> Result<Arc<Array2<f64>>> + Send + Sync + 'a>;

/// One way of turning samples into rows, and the learner that suits it.
#[derive(Clone)]
pub struct FeatureView<'a> {
    /// What is fitted to the table.
    pub learner: Learner,
    /// One row per sample. Whatever it learnt from the samples, it learnt blind to their outcomes.
    pub table: Arc<Array2<f64>>,
    /// What stands in for `table` in each fold, if the features must themselves be learnt.
    pub fold_tables: Option<FoldTables<'a>>,
    /// Whether it is part of the headline, or is only reported beside it.
    pub blended: bool,
}

impl<'a> FeatureView<'a> {
    /// A part of the headline. One blended view alone is the headline.
    pub fn blended(learner: Learner, table: impl Into<Arc<Array2<f64>>>) -> Self {
        Self { learner, table: table.into(), fold_tables: None, blended: true }
    }

    /// A baseline or a control.
    pub fn reported(learner: Learner, table: impl Into<Arc<Array2<f64>>>) -> Self {
        Self { blended: false, ..Self::blended(learner, table) }
    }

    /// Sets [`Self::fold_tables`]. Each table is asked for once, and is dropped after its fold.
    pub fn with_fold_tables(
        self,
        tables: impl Fn(usize) -> Result<Arc<Array2<f64>>> + Send + Sync + 'a,
    ) -> Self {
        Self { fold_tables: Some(Arc::new(tables)), ..self }
    }

    /// A ridge in which every covariate has the same say, however many terms it has.
    pub(crate) fn of_covariates(splines: &Splines, values: ArrayView2<f64>) -> Self {
        let groups = splines.widths().map(|columns| ColumnGroup { columns, weight: 1.0 }).collect();
        Self::reported(
            Learner { scaling: Scaling::Grouped(groups), ..Learner::default() },
            splines.expand(values),
        )
    }

    pub(super) fn table_in(&self, fold: usize, design: &Design) -> Result<Arc<Array2<f64>>> {
        let Some(tables) = &self.fold_tables else { return Ok(self.table.clone()) };
        let table = tables(fold)?;
        check_samples(table.view(), design)?;
        Ok(table)
    }
}
