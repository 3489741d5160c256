//! The model that [`crate::compare`] judges as its headline, fitted to all rows.

use mscat_progress::{Watcher, in_parallel};
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::calibration::Pooled;
use crate::design::Splines;
use crate::error::check_count;
use crate::linear::{Blend, LinearModel, Output, Readout, Responses, Scores};
use crate::validate::Trials;
use crate::{
    Calibration, Classifier, Covariates, Design, FeatureView, Measure, Predictions, Result, Splitting,
};

/// Probabilities have one slope to fit, so the folds are repeated only until they have tested this many groups.
const CALIBRATED_GROUPS: usize = 100;

/// A blend of views fitted to all rows, which scores new rows by the rule that [`crate::compare`] judged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    measure: Measure,
    classes: Vec<String>,
    covariates: Vec<String>,
    weights: Vec<f64>,
    model: Headline,
    calibration: Option<Calibration>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Headline {
    Blend(LinearBlend),
    Classifier(Classifier),
}

/// Linear models whose scores are added. Their weights in the blend are part of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct LinearBlend {
    views: Vec<LinearModel>,
    covariates: Option<(Splines, LinearModel)>,
    readout: Readout,
}

impl Predictor {
    /// Fits the blended views, with the design's covariates. Views that are only reported are ignored.
    ///
    /// The probabilities of classes are calibrated on the folds of `splitting`.
    pub fn fit(
        design: &Design,
        views: &[FeatureView],
        splitting: &Splitting,
        watcher: Watcher,
    ) -> Result<Self> {
        let views: Vec<FeatureView> = views.iter().filter(|view| view.blended).cloned().collect();
        let trials = Trials::new(design, &views)?;
        let repeats = CALIBRATED_GROUPS.div_ceil(design.patient_names().len()).min(splitting.repeats);
        let folds = design.folds(&Splitting { repeats, ..*splitting })?;
        let mut calibration = None;
        if !design.classes().is_empty() {
            let held_out = trials.held_out(&folds, watcher)?;
            let pooled = Pooled::new(&folds, held_out.iter().map(|output| &output.classes));
            calibration = Some(Calibration::balanced(design, &pooled));
        }
        let (model, weights) = match &views[..] {
            [view] if !view.learner.model.is_linear() => {
                (Headline::Classifier(view.learner.fit(view.table.view(), design)?), vec![1.0])
            }
            _ => {
                let (blend, weights) = LinearBlend::fit(design, &views)?;
                (Headline::Blend(blend), weights)
            }
        };
        Ok(Self {
            measure: design.target().measure(),
            classes: design.classes().to_vec(),
            covariates: design.covariates().map(|covariates| covariates.names.clone()).unwrap_or_default(),
            weights,
            model,
            calibration,
        })
    }

    /// Takes one table per blended view, in their order, and the [`Self::covariates`] if there are any.
    pub fn predict(
        &self,
        tables: &[ArrayView2<f64>],
        covariates: Option<ArrayView2<f64>>,
    ) -> Result<Predictions> {
        check_count("tables, one per blended view", self.weights.len(), tables.len())?;
        let rows = tables.first().map_or(0, ArrayView2::nrows);
        tables.iter().try_for_each(|table| check_count("rows in every table", rows, table.nrows()))?;
        let none = Array2::zeros((rows, 0));
        let covariates = covariates.map_or(none.view(), ArrayView2::reborrow);
        Covariates::check(&self.covariates, covariates, rows)?;

        let output = match &self.model {
            Headline::Blend(blend) => blend.output(tables, covariates)?,
            Headline::Classifier(model) => Output::of_classes(model.scores(tables[0])?, self.measure),
        };
        let probabilities = self.calibration.as_ref().map(|rule| rule.probabilities(output.classes.view()));
        let classes = Predictions::of_probabilities(probabilities.transpose()?.unwrap_or_default());
        Ok(Predictions { values: output.values, ..classes })
    }

    /// The score that suits the outcome.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The names of the classes. Empty for numbers and survival.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The names of the covariates that [`Self::predict`] needs, in order.
    pub fn covariates(&self) -> &[String] {
        &self.covariates
    }

    /// Each blended view's share of the blend.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }
}

impl LinearBlend {
    /// Also gives each view's share.
    fn fit(design: &Design, views: &[FeatureView]) -> Result<(Self, Vec<f64>)> {
        let responses = Responses::observed(design);
        let groups = design.patient_names().len();
        let fit = |view: &FeatureView| LinearModel::fit(&view.learner, view.table.view(), design, &responses);
        let (mut models, scores): (Vec<_>, Vec<Scores>) = in_parallel(views, fit)?.into_iter().unzip();
        let parts = Vec::from_iter(&scores);
        let mut blend = Blend::of_views(&parts, &responses, groups);
        let shares = blend.shares(&parts);
        models.iter_mut().zip(&blend.factors).for_each(|(model, factor)| model.weigh(factor));

        let mut covariates = None;
        if let Some(Covariates { values, .. }) = design.covariates() {
            let splines = Splines::fit(values.view(), groups);
            let (mut model, scores) = fit(&FeatureView::of_covariates(&splines, values.view()))?;
            blend = Blend::with_covariates(&blend.scores, &scores, &responses);
            models.iter_mut().for_each(|model| model.weigh(&blend.factors[0]));
            model.weigh(&blend.factors[1]);
            covariates = Some((splines, model));
        }

        let rows: Vec<usize> = (0..design.rows()).collect();
        let inner = blend.scores.inner.index_axis(Axis(0), 0);
        let readout = Readout::fit(design.target(), &rows, inner, responses.draw(0));
        Ok((Self { views: models, covariates, readout }, shares))
    }

    fn output(&self, tables: &[ArrayView2<f64>], covariates: ArrayView2<f64>) -> Result<Output> {
        let of_views = self.views.iter().zip(tables).map(|(model, table)| model.scores(table.view()));
        let of_covariates =
            self.covariates.iter().map(|(splines, model)| model.scores(splines.expand(covariates).view()));
        let parts: Vec<Array2<f64>> = of_views.chain(of_covariates).collect::<Result<_>>()?;
        let sum = parts.into_iter().reduce(|sum, part| sum + part).unwrap_or_default();
        Ok(self.readout.apply(sum.view()))
    }
}
