use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::design::pick;
use crate::learner::{Inputs, check_samples};
use crate::ranking::Ranking;
use crate::ridge::RidgePath;
use crate::svm::rotate_split;
use crate::tree::Trees;
use crate::{
    Design, Error, Evaluation, Fold, Learner, Model, PermutationTest, Resampling, Result, Svm, SvmGrid,
};

/// A learner made ready on every fold. Whatever does not depend on the labels is done once, here.
///
/// For the ridge, each fold holds a number for every sample and training sample, or for every sample and feature if
/// those are fewer. Where that is too much, prepare a few folds at a time, with a [`PermutationTest`].
pub struct CrossValidation {
    design: Design,
    folds: Vec<Fold>,
    prepared: Vec<Prepared>,
}

enum Prepared {
    Ridge(RidgePath),
    Tree(Split, Option<usize>),
    Svm(Split, SvmGrid),
}

struct Split {
    design: Design,
    train: Array2<f64>,
    test: Array2<f64>,
}

impl CrossValidation {
    /// Prepares the folds from one table, one row a sample.
    pub fn new(
        learner: &Learner,
        design: &Design,
        folds: &[Fold],
        features: ArrayView2<f64>,
    ) -> Result<Self> {
        check_samples(features, design)?;
        Self::prepare(design, folds, |_, fold| Prepared::new(learner, design, fold, features))
    }

    /// Prepares the folds from features that must themselves be learnt, such as cluster proportions.
    ///
    /// `features` is given each fold and its position. It returns one row for **every** sample, having learnt
    /// from the fold's training rows alone. If it reads the labels, [`Self::p_value`] is not valid.
    pub fn with_features<E: From<Error> + Send>(
        learner: &Learner,
        design: &Design,
        folds: &[Fold],
        features: impl Fn(usize, &Fold) -> std::result::Result<Array2<f64>, E> + Sync,
    ) -> std::result::Result<Self, E> {
        Self::prepare(design, folds, |index, fold| {
            let features = features(index, fold)?;
            check_samples(features.view(), design)?;
            Ok(Prepared::new(learner, design, fold, features.view())?)
        })
    }

    /// For each fold, the class scores of its test rows under a model fitted and tuned on its training rows.
    pub fn scores(&self) -> Result<Vec<Array2<f64>>> {
        Ok(self.scores_under(&[self.design.labels().to_vec()])?.into_iter().flatten().collect())
    }

    /// Judges [`Self::scores`].
    pub fn evaluate(&self, resampling: &Resampling) -> Result<Evaluation> {
        Evaluation::new(&self.design, &self.folds, &self.scores()?, resampling)
    }

    /// The chance of an AUC this high if the features say nothing, or `None` if there is no AUC.
    ///
    /// The model is fitted and tuned afresh on the same folds for each of [`Design::permuted_labels`]. That
    /// costs little for the ridge, and a whole cross-validation a permutation for the other models.
    pub fn p_value(&self, permutations: usize, seed: u64) -> Result<Option<f64>> {
        let mut test = PermutationTest::new(&self.design, permutations, seed)?;
        test.add(self)?;
        Ok(test.p_value())
    }

    pub(crate) fn design(&self) -> &Design {
        &self.design
    }

    /// [`Ranking::pairs`] under each label vector.
    pub(crate) fn ranked_pairs(&self, labellings: &[Vec<usize>]) -> Result<Vec<Array2<f64>>> {
        let scores = self.scores_under(labellings)?;
        let pairs = |(index, labels): (usize, &Vec<usize>)| {
            Ranking::new(labels, &self.folds, scores.iter().map(|fold| &fold[index])).pairs(|_| 1.0)
        };
        Ok(labellings.iter().enumerate().map(pairs).collect())
    }

    fn prepare<E: From<Error> + Send>(
        design: &Design,
        folds: &[Fold],
        prepare: impl Fn(usize, &Fold) -> std::result::Result<Prepared, E> + Sync,
    ) -> std::result::Result<Self, E> {
        design.check_folds(folds)?;
        let prepared: Vec<_> =
            folds.par_iter().enumerate().map(|(index, fold)| prepare(index, fold)).collect();
        let prepared = prepared.into_iter().collect::<std::result::Result<_, E>>()?;
        Ok(Self { design: design.clone(), folds: folds.to_vec(), prepared })
    }

    /// Test scores by fold, then by label vector.
    fn scores_under(&self, labellings: &[Vec<usize>]) -> Result<Vec<Vec<Array2<f64>>>> {
        let scores = |(prepared, fold): (&Prepared, &Fold)| {
            prepared.scores(labellings.iter().map(|labels| pick(labels, &fold.train)).collect())
        };
        self.prepared.par_iter().zip(&self.folds).map(scores).collect()
    }
}

impl Prepared {
    fn new(learner: &Learner, design: &Design, fold: &Fold, features: ArrayView2<f64>) -> Result<Self> {
        let Inputs { scaler, table, .. } = learner.inputs(features, &fold.train)?;
        let (table, design) = (table.view(), design.subset(&fold.train));
        let split = |design| Split {
            design,
            train: scaler.rows(table, &fold.train),
            test: scaler.rows(table, &fold.test),
        };
        Ok(match &learner.model {
            Model::Ridge { penalties } => {
                Self::Ridge(RidgePath::new(table, &scaler, fold, &design, penalties)?)
            }
            Model::Tree { depth } => Self::Tree(split(design), *depth),
            Model::Svm(grid) => {
                let Split { design, train, test } = split(design);
                let (train, test) = rotate_split(train, test)?;
                Self::Svm(Split { design, train, test }, grid.clone())
            }
        })
    }

    fn scores(&self, labellings: Vec<Vec<usize>>) -> Result<Vec<Array2<f64>>> {
        match self {
            Self::Ridge(path) => Ok(path.test_scores(&path.fit(&labellings))),
            Self::Tree(Split { design, train, test }, depth) => {
                let scores = |labels: &Vec<usize>| {
                    Ok(Trees::fit(train.view(), labels, design.classes().len(), *depth)?.scores(test.view()))
                };
                labellings.iter().map(scores).collect()
            }
            Self::Svm(Split { design, train, test }, grid) => {
                let scores =
                    |labels| Svm::tuned(train.view(), &design.relabelled(labels), grid)?.scores(test.view());
                labellings.into_iter().map(scores).collect()
            }
        }
    }
}
