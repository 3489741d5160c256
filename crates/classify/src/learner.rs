use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use crate::linear::Tails;
use crate::{Components, Pca, Result, Scaler, Scaling, SvmGrid};

/// A recipe for a model: scaling, then PCA if wanted, then the model itself. The default is standardised ridge.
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

/// A kind of model, with the values to try for its parameters. They are chosen on held-out training groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Model {
    /// A linear model that treats the classes as equally likely, tuned by leaving out each group in turn.
    Ridge {
        /// Multiples of the mean non-zero eigenvalue of the rows' inner products.
        penalties: Vec<f64>,
        /// A table with over 1.5 times this many training rows and columns is first projected onto this many
        /// directions, which hold about its leading components. Time is then linear in the rows, and not cubic.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rank: Option<usize>,
        /// Whether each column is first standardised and its far values drawn in, from z to z / (1 + z²/4)^¼, so
        /// that one odd row counts for less.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        soft_tails: bool,
    },
    /// A linear model for wide tables in which a handful of columns hold everything. Each column is weighted by
    /// about exp(t²/4) of its association with the outcome. Whatever the scaling, columns are standardised and
    /// have soft tails.
    Sparse,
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
        let penalties = vec![100.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01, 0.001];
        Self::Ridge { penalties, rank: None, soft_tails: false }
    }
}

impl Model {
    /// Linear models serve every target and can be blended. The others only classify, and only alone.
    pub(crate) fn is_linear(&self) -> bool {
        matches!(self, Self::Ridge { .. } | Self::Sparse)
    }

    pub(crate) fn softens_tails(&self) -> bool {
        matches!(self, Self::Ridge { soft_tails: true, .. } | Self::Sparse)
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Ridge { .. } => "a ridge",
            Self::Sparse => "a sparse model",
            Self::Tree { .. } => "a tree",
            Self::Svm(_) => "an SVM",
        }
    }
}

/// The steps before the model, fitted to some rows, and the table that `scaler` is still to be applied to.
pub(crate) struct Inputs<'a> {
    pub pca: Option<Pca>,
    pub scaler: Scaler,
    pub table: CowArray<'a, f64, Ix2>,
}

impl Inputs<'_> {
    /// What the model is given for new rows.
    pub fn of_new_rows(
        tails: Option<&Tails>,
        pca: Option<&Pca>,
        scaler: &Scaler,
        features: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        let softened = tails.map(|tails| tails.soften_new(features)).transpose()?;
        let features = softened.as_ref().map_or(features.view(), Array2::view);
        match pca {
            Some(pca) => scaler.transform(pca.transform(features)?.view()),
            None => scaler.transform(features),
        }
    }
}

impl Learner {
    /// The learner with [`Model::Sparse`].
    pub fn sparse() -> Self {
        Self { model: Model::Sparse, ..Self::default() }
    }

    /// Sets the `rank` of [`Model::Ridge`]. Any other model stays as it is.
    pub fn with_rank(mut self, most: usize) -> Self {
        if let Model::Ridge { rank, .. } = &mut self.model {
            *rank = Some(most);
        }
        self
    }

    pub(crate) fn inputs<'a>(&self, features: ArrayView2<'a, f64>, rows: &[usize]) -> Result<Inputs<'a>> {
        let fit_pca = |components| Pca::fit_rows(features, rows, &self.scaling, components);
        let pca = match self.model {
            Model::Ridge { rank: Some(rank), .. }
                if self.pca.is_none() && 2 * rows.len().min(features.ncols()) > rank.saturating_mul(3) =>
            {
                Some(Pca::sketch(features, rows, &self.scaling, rank)?)
            }
            _ => self.pca.map(fit_pca).transpose()?,
        };
        let table: CowArray<_, _> = pca.as_ref().map_or(features.into(), |pca| pca.project(features).into());
        let scaling = match (&self.model, &pca) {
            (Model::Sparse, _) => &Scaling::Standard,
            (_, Some(_)) => &Scaling::Centre,
            (_, None) => &self.scaling,
        };
        Ok(Inputs { scaler: Scaler::fit_rows(table.view(), rows, scaling)?, pca, table })
    }
}
