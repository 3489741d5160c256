use std::sync::Arc;

use mscat_progress::{Meter, Stage, UNWATCHED, in_parallel};
use ndarray::{Array2, ArrayView2};

use super::schedule::{Schedule, Splits};
use super::trials::Trials;
use super::{Evaluation, FeatureView, Resampling};
use crate::error::check_setting;
use crate::{Design, Error, Fold, Learner, Result};

/// One classifier tested on given folds. [`crate::compare`] does the same for several, and for any outcome.
pub struct CrossValidation {
    design: Design,
    folds: Vec<Fold>,
    view: FeatureView<'static>,
    scores: Vec<Array2<f64>>,
}

impl CrossValidation {
    /// Tests the learner on one table, with one row per sample. The design's covariates are ignored.
    pub fn new(
        learner: &Learner,
        design: &Design,
        folds: &[Fold],
        features: ArrayView2<f64>,
    ) -> Result<Self> {
        design.check_folds(folds)?;
        Self::of(design, folds, FeatureView::blended(learner.clone(), features.to_owned()))
    }

    /// Tests the learner on features that must themselves be learnt, such as cluster proportions.
    ///
    /// `features` is given each fold and its position. It returns one row for **every** sample, having learnt
    /// from the fold's training rows alone. If it reads the labels, [`Self::p_value`] is not valid.
    pub fn with_features<E: From<Error> + Send>(
        learner: &Learner,
        design: &Design,
        folds: &[Fold],
        features: impl Fn(usize, &Fold) -> std::result::Result<Array2<f64>, E> + Sync,
    ) -> std::result::Result<Self, E> {
        design.check_folds(folds)?;
        let positions: Vec<usize> = (0..folds.len()).collect();
        let tables = in_parallel(&positions, |&position| features(position, &folds[position]).map(Arc::new))?;
        let view = FeatureView::blended(learner.clone(), tables[0].clone());
        Ok(Self::of(design, folds, view.with_fold_tables(move |position| Ok(tables[position].clone())))?)
    }

    fn of(design: &Design, folds: &[Fold], view: FeatureView<'static>) -> Result<Self> {
        design.require_classes("a classifier")?;
        let design = design.clone().without_covariates();
        let outputs = Trials::new(&design, std::slice::from_ref(&view))?.held_out(folds, UNWATCHED)?;
        let scores = outputs.into_iter().map(|output| output.classes).collect();
        Ok(Self { design, folds: folds.to_vec(), view, scores })
    }

    /// For each fold, the class scores of its test rows under a model fitted and tuned on its training rows.
    pub fn scores(&self) -> Result<Vec<Array2<f64>>> {
        Ok(self.scores.clone())
    }

    /// Judges [`Self::scores`].
    pub fn evaluate(&self, resampling: &Resampling) -> Result<Evaluation> {
        Evaluation::new(&self.design, &self.folds, &self.scores, resampling)
    }

    /// The chance of a score this high if the features say nothing, or `None` if there is no score.
    ///
    /// The model is fitted and tuned afresh for each of [`Design::permuted_labels`]. A large cohort, a tree or an
    /// SVM gets fewer: see [`crate::Performance::refits`].
    pub fn p_value(&self, permutations: usize, seed: u64) -> Result<Option<f64>> {
        check_setting(permutations > 0, "the number of permutations", permutations, "at least 1")?;
        let trials = Trials::new(&self.design, std::slice::from_ref(&self.view))?;
        let schedule = Schedule::new(&self.design, &Splits::Given(self.folds.clone()), permutations)?;
        let run =
            schedule.run(&trials, seed, &Meter::start(UNWATCHED, Stage::Validating, schedule.steps())?)?;
        Ok(run.trials[0].p_value)
    }
}
