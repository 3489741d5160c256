use ndarray::{Array1, Array2, ArrayView2, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use crate::error::{check_count, check_table};
use crate::linalg::{argmax, product};
use crate::ridge::RidgePath;
use crate::scaling::all_rows;
use crate::tree::Trees;
use crate::{Components, Design, Error, Fold, Pca, Result, Scaler, Scaling, Svm, SvmGrid, SvmParameters};

/// A recipe for a classifier: scaling, then PCA if wanted, then a model. The default is standardised ridge.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learner {
    /// How the columns are scaled.
    pub scaling: Scaling,
    /// The principal components that replace the scaled columns, if any.
    pub pca: Option<Components>,
    /// What is fitted to the result.
    pub model: Model,
}

/// A kind of model, with the values to try for its parameters. They are chosen on held-out training patients.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Model {
    /// A linear model that treats the classes as equally likely, tuned by leaving out each patient in turn.
    Ridge {
        /// Multiples of the mean non-zero eigenvalue of the rows' inner products.
        penalties: Vec<f64>,
    },
    /// A decision tree on Gini impurity, one for each pair of classes.
    Tree {
        /// The most splits on the way to a leaf; unlimited if absent.
        depth: Option<usize>,
    },
    /// A support vector machine with a Gaussian kernel.
    Svm(SvmGrid),
}

impl Default for Model {
    fn default() -> Self {
        Self::Ridge { penalties: vec![100.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01, 0.001] }
    }
}

/// A fitted [`Learner`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    classes: Vec<String>,
    pca: Option<Pca>,
    scaler: Scaler,
    model: Fitted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fitted {
    Linear { weights: Array2<f64>, offsets: Array1<f64> },
    Trees(Trees),
    Svm(Svm),
}

/// The steps before the model, fitted to some rows, and the table that `scaler` is still to be applied to.
pub(crate) struct Inputs<'a> {
    pub pca: Option<Pca>,
    pub scaler: Scaler,
    pub table: CowArray<'a, f64, Ix2>,
}

impl Learner {
    /// Fits every step to these samples, one a row.
    pub fn fit(&self, features: ArrayView2<f64>, design: &Design) -> Result<Classifier> {
        check_samples(features, design)?;
        let fold = Fold { train: all_rows(features), test: Vec::new() };
        if let Some(class) = design.class_missing_from(&fold.train) {
            return Err(Error::ClassHeldOut { class, held_out: "the other samples".into() });
        }
        let Inputs { pca, scaler, table } = self.inputs(features, &fold.train)?;
        let scaled = || scaler.rows(table.view(), &fold.train);
        let model = match &self.model {
            Model::Ridge { penalties } => {
                let path = RidgePath::new(table.view(), &scaler, &fold, design, penalties)?;
                let (dual, offsets) = path.dual_weights(&path.fit(&[design.labels().to_vec()]));
                Fitted::Linear {
                    weights: scaler.combine_rows(table.view(), &fold.train, dual.view()),
                    offsets,
                }
            }
            Model::Tree { depth } => {
                Fitted::Trees(Trees::fit(scaled().view(), design.labels(), design.classes().len(), *depth)?)
            }
            Model::Svm(grid) => Fitted::Svm(Svm::tuned(scaled().view(), design, grid)?),
        };
        Ok(Classifier { classes: design.classes().to_vec(), pca, scaler, model })
    }

    pub(crate) fn inputs<'a>(&self, features: ArrayView2<'a, f64>, rows: &[usize]) -> Result<Inputs<'a>> {
        let Some(components) = self.pca else {
            let scaler = Scaler::fit_rows(features, rows, &self.scaling)?;
            return Ok(Inputs { pca: None, scaler, table: features.into() });
        };
        let pca = Pca::fit_rows(features, rows, &self.scaling, components)?;
        let table = pca.project(features);
        let scaler = Scaler::fit_rows(table.view(), rows, &Scaling::Centre)?;
        Ok(Inputs { pca: Some(pca), scaler, table: table.into() })
    }
}

pub(crate) fn check_samples(features: ArrayView2<f64>, design: &Design) -> Result<()> {
    check_count("rows of features, one a label", design.labels().len(), features.nrows())?;
    check_table(features)
}

impl Classifier {
    /// The names of the classes, in the order of the scores' columns.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// One score for each row and class; higher is likelier. [`crate::Calibration`] makes them probabilities.
    pub fn scores(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        let inputs = match &self.pca {
            Some(pca) => self.scaler.transform(pca.transform(features)?.view())?,
            None => self.scaler.transform(features)?,
        };
        Ok(match &self.model {
            Fitted::Linear { weights, offsets } => product(inputs.view(), weights.view()) - offsets,
            Fitted::Trees(trees) => trees.scores(inputs.view()),
            Fitted::Svm(svm) => svm.scores(inputs.view())?,
        })
    }

    /// Each row's class of highest score, as a position in [`Self::classes`].
    pub fn predict(&self, features: ArrayView2<f64>) -> Result<Vec<usize>> {
        Ok(self.scores(features)?.rows().into_iter().map(argmax).collect())
    }

    /// For a linear model, the weight of each scaled feature (rows) in each class's score (columns).
    pub fn weights(&self) -> Option<Array2<f64>> {
        let Fitted::Linear { weights, .. } = &self.model else { return None };
        Some(self.pca.as_ref().map_or_else(|| weights.clone(), |pca| product(pca.loadings(), weights.view())))
    }

    /// For a support vector machine, the parameters that were chosen.
    pub fn svm_parameters(&self) -> Option<SvmParameters> {
        if let Fitted::Svm(svm) = &self.model { Some(svm.parameters()) } else { None }
    }
}
