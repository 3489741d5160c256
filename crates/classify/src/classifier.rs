use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::design::check_samples;
use crate::learner::Inputs;
use crate::linalg::{argmax, product};
use crate::linear::{Discriminant, LinearModel, Responses, Tails};
use crate::scaling::all_rows;
use crate::tree::Trees;
use crate::{Design, Error, Learner, Model, Pca, Result, Scaler, Svm, SvmParameters};

/// A [`Learner`] fitted to classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    classes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tails: Option<Tails>,
    pca: Option<Pca>,
    scaler: Scaler,
    model: Fitted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fitted {
    /// One output per class, as version 1 of the model format holds it.
    Linear {
        weights: Array2<f64>,
        offsets: Array1<f64>,
    },
    Discriminant {
        weights: Array2<f64>,
        rule: Discriminant,
    },
    Trees(Trees),
    Svm(Svm),
}

impl Learner {
    /// Fits every step to these rows, whose outcomes are classes. [`crate::Predictor`] serves any outcome.
    pub fn fit(&self, features: ArrayView2<f64>, design: &Design) -> Result<Classifier> {
        design.require_classes("a classifier")?;
        check_samples(features, design)?;
        let rows = all_rows(features);
        if let Some(class) = design.class_missing_from(&rows) {
            return Err(Error::ClassHeldOut { class, held_out: "the other samples".into() });
        }
        let classes = design.classes().to_vec();
        let on_scaled_rows = |fit: &dyn Fn(ArrayView2<f64>) -> Result<Fitted>| {
            let Inputs { pca, scaler, table } = self.inputs(features, &rows)?;
            let model = fit(scaler.rows(table.view(), &rows).view())?;
            Ok(Classifier { classes: classes.clone(), tails: None, pca, scaler, model })
        };
        match &self.model {
            Model::Tree { depth } => on_scaled_rows(&|rows| {
                Trees::fit(rows, design.labels(), classes.len(), *depth).map(Fitted::Trees)
            }),
            Model::Svm(grid) => on_scaled_rows(&|rows| Svm::tuned(rows, design, grid).map(Fitted::Svm)),
            Model::Ridge { .. } | Model::Sparse => {
                let (LinearModel { tails, pca, scaler, weights }, scores) =
                    LinearModel::fit(self, features, design, &Responses::observed(design))?;
                let rule =
                    Discriminant::fit(design.target(), design.labels(), scores.inner.index_axis(Axis(0), 0));
                Ok(Classifier { classes, tails, pca, scaler, model: Fitted::Discriminant { weights, rule } })
            }
        }
    }
}

impl Classifier {
    /// The names of the classes, in the order of the scores' columns.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// One score for each row and class; higher is likelier. [`crate::Calibration`] makes them probabilities.
    pub fn scores(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        let inputs = Inputs::of_new_rows(self.tails.as_ref(), self.pca.as_ref(), &self.scaler, features)?;
        Ok(match &self.model {
            Fitted::Linear { weights, offsets } => product(inputs.view(), weights.view()) - offsets,
            Fitted::Discriminant { weights, rule } => rule.scores(product(inputs.view(), weights.view()).t()),
            Fitted::Trees(trees) => trees.scores(inputs.view()),
            Fitted::Svm(svm) => svm.scores(inputs.view())?,
        })
    }

    /// Each row's class of highest score, as a position in [`Self::classes`].
    pub fn predict(&self, features: ArrayView2<f64>) -> Result<Vec<usize>> {
        Ok(self.scores(features)?.rows().into_iter().map(argmax).collect())
    }

    /// For a linear model, the weight of each scaled feature (rows) in each class's direction (columns).
    pub fn weights(&self) -> Option<Array2<f64>> {
        let weights = match &self.model {
            Fitted::Linear { weights, .. } => weights.clone(),
            Fitted::Discriminant { weights, rule } => product(weights.view(), rule.directions().t()),
            Fitted::Trees(_) | Fitted::Svm(_) => return None,
        };
        Some(self.pca.as_ref().map(|pca| product(pca.loadings(), weights.view())).unwrap_or(weights))
    }

    /// For a support vector machine, the parameters that were chosen.
    pub fn svm_parameters(&self) -> Option<SvmParameters> {
        if let Fitted::Svm(svm) = &self.model { Some(svm.parameters()) } else { None }
    }
}
