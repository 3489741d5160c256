//! Every method in one fold.

use mscat_progress::in_parallel;
use ndarray::{Array2, ArrayView2, Axis};

use super::FeatureView;
use crate::design::pick;
use crate::learner::Inputs;
use crate::linear::{Blend, Output, Path, Readout, Responses, Scores};
use crate::svm::rotate_split;
use crate::tree::Trees;
use crate::{Design, Fold, Learner, Model, Result, Svm, SvmGrid};

/// A learner made ready on a fold: whatever does not depend on the outcomes is done.
enum Prepared {
    Linear(Path),
    Tree(Scaled, Option<usize>),
    Svm(Scaled, SvmGrid),
}

struct Scaled {
    train: Array2<f64>,
    test: Array2<f64>,
}

impl Prepared {
    fn new(learner: &Learner, table: ArrayView2<f64>, fold: &Fold, training: &Design) -> Result<Self> {
        let scaled = || -> Result<Scaled> {
            let Inputs { scaler, table, .. } = learner.inputs(table, &fold.train)?;
            Ok(Scaled {
                train: scaler.rows(table.view(), &fold.train),
                test: scaler.rows(table.view(), &fold.test),
            })
        };
        Ok(match &learner.model {
            Model::Ridge { .. } | Model::Sparse => Self::Linear(Path::new(learner, table, fold, training)?),
            Model::Tree { depth } => Self::Tree(scaled()?, *depth),
            Model::Svm(grid) => {
                let Scaled { train, test } = scaled()?;
                let (train, test) = rotate_split(train, test)?;
                Self::Svm(Scaled { train, test }, grid.clone())
            }
        })
    }
}

/// The methods of one fold, ready for any outcomes.
///
/// The methods are each view, then the covariates alone if there are any, then the blend of the views, and last
/// that blend with the covariates.
pub(super) struct FoldMethods<'a> {
    design: &'a Design,
    fold: &'a Fold,
    training: Design,
    /// The views, and then the covariates.
    prepared: Vec<Prepared>,
    blended: Vec<usize>,
}

/// What a batch of draws gave.
pub(super) struct Fits {
    /// For each method, in each draw that it can afford.
    pub outputs: Vec<Vec<Output>>,
    /// Each blended view's share of the blend, in the first draw.
    pub shares: Vec<f64>,
}

impl<'a> FoldMethods<'a> {
    /// `views` end with that of the covariates, if the design has any.
    pub fn new(design: &'a Design, views: &[FeatureView], position: usize, fold: &'a Fold) -> Result<Self> {
        let training = design.subset(&fold.train);
        let prepare = |view: &FeatureView| {
            Prepared::new(&view.learner, view.table_in(position, design)?.view(), fold, &training)
        };
        let prepared = in_parallel(views, prepare)?;
        let blended = (0..views.len()).filter(|&view| views[view].blended).collect();
        Ok(Self { design, fold, training, prepared, blended })
    }

    /// Fits and tunes every method afresh for each draw, given the row whose outcome each row takes. Trees and SVMs
    /// are fitted to the first `slow` draws only.
    pub fn fit(&self, sources: &[Vec<usize>], slow: usize) -> Result<Fits> {
        let target = self.design.target();
        let trained: Vec<Vec<usize>> =
            sources.iter().map(|sources| pick(sources, &self.fold.train)).collect();
        let responses =
            Responses::new(trained.iter().map(|rows| target.response(rows)), &self.training.strata());
        let read = |scores: &Scores| -> Vec<Output> {
            let output = |(draw, rows): (usize, &Vec<usize>)| {
                let readout =
                    Readout::fit(target, rows, scores.inner.index_axis(Axis(0), draw), responses.draw(draw));
                readout.apply(scores.test.index_axis(Axis(0), draw))
            };
            trained.iter().enumerate().map(output).collect()
        };

        let affordable = &trained[..trained.len().min(slow)];
        let mut scores = Vec::new();
        let mut outputs = Vec::new();
        for prepared in &self.prepared {
            let own =
                if let Prepared::Linear(path) = prepared { Some(path.scores(&responses)) } else { None };
            outputs.push(match &own {
                Some(own) => read(own),
                None => in_parallel(affordable, |rows| self.classify(prepared, rows))?,
            });
            scores.push(own);
        }

        let Some(parts) = self.blended.iter().map(|&view| scores[view].as_ref()).collect::<Option<Vec<_>>>()
        else {
            outputs.push(outputs[self.blended[0]].clone());
            return Ok(Fits { outputs, shares: vec![1.0] });
        };
        let blend = Blend::of_views(&parts, &responses, self.training.patient_names().len());
        // A view that is the headline must agree with it to the last bit.
        outputs.push(if let [view] = self.blended[..] { outputs[view].clone() } else { read(&blend.scores) });
        if let (Some(_), Some(Some(covariates))) = (self.design.covariates(), scores.last()) {
            outputs.push(read(&Blend::with_covariates(&blend.scores, covariates, &responses).scores));
        }
        Ok(Fits { outputs, shares: blend.shares(&parts) })
    }

    /// Fits a tree or an SVM to the classes of these rows.
    fn classify(&self, prepared: &Prepared, rows: &[usize]) -> Result<Output> {
        let labels = pick(self.design.labels(), rows);
        let classes = match prepared {
            Prepared::Tree(Scaled { train, test }, depth) => {
                Trees::fit(train.view(), &labels, self.design.classes().len(), *depth)?.scores(test.view())
            }
            Prepared::Svm(Scaled { train, test }, grid) => {
                Svm::tuned(train.view(), &self.training.relabelled(labels), grid)?.scores(test.view())?
            }
            Prepared::Linear(_) => unreachable!("linear models are fitted in batches"),
        };
        Ok(Output::of_classes(classes, self.design.target().measure()))
    }
}
