use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::bootstrap::Bootstrap;
use super::interval::Variation;
use super::ranking::Ranking;
use super::tally::{Share, Tally, Tested};
use super::{Estimate, Resampling, mean};
use crate::design::check_scores;
use crate::linalg::argmax;
use crate::{Design, Fold, Measure, Result};

/// How well held-out class scores match the labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The share of predictions that are right.
    pub accuracy: Estimate,
    /// The mean over classes of that share.
    pub balanced_accuracy: Estimate,
    /// The mean over classes of the one-against-rest AUC, comparing rows only within a test fold, and in a paired
    /// design only within a group. Absent if there are no such rows of two classes.
    pub auc: Option<Estimate>,
    /// The accuracy of always naming the commonest class.
    pub majority_rate: f64,
    /// Rows by true class (rows) and predicted class (columns), averaged over the times each was tested.
    pub confusion: Array2<f64>,
    /// For each class, the share of its rows that are named so. Absent if it has none.
    pub sensitivity: Vec<Option<f64>>,
    /// For each class, the share of the other rows that are not named so. Absent if there are none.
    pub specificity: Vec<Option<f64>>,
    /// Each class's ROC curve, as false-positive and true-positive rates; empty if it has no AUC.
    pub roc: Vec<Vec<[f64; 2]>>,
    /// Each row's mean held-out score for each class; zero for a row that no fold tests.
    pub mean_scores: Array2<f64>,
}

/// Folds whose predictions are to be judged.
pub(super) struct HeldOut<'a> {
    pub design: &'a Design,
    pub folds: &'a [Fold],
    /// The rows that some fold tests.
    pub tested: Vec<usize>,
    pub bootstrap: Bootstrap,
    variation: Variation<'a>,
}

impl<'a> HeldOut<'a> {
    pub fn new(
        design: &'a Design,
        folds: &'a [Fold],
        permuted: &'a [Tally],
        resampling: &Resampling,
    ) -> Self {
        let tested: BTreeSet<usize> = folds.iter().flat_map(|fold| fold.test.iter().copied()).collect();
        let is_crossed = folds.iter().flat_map(|fold| &fold.train).any(|row| tested.contains(row));
        let trained: usize = folds.iter().map(|fold| fold.train.len()).sum();
        let growth = is_crossed.then(|| (design.rows() * folds.len()) as f64 / trained as f64);
        let tested = Vec::from_iter(tested);
        let bootstrap = Bootstrap::new(design, &tested, resampling);
        Self { design, folds, tested, bootstrap, variation: Variation { permuted, growth } }
    }

    /// `score` is given a fold's position, and a row's place in that fold.
    pub fn ranking(&self, score: impl Fn(usize, usize) -> f64 + Copy) -> Ranking {
        Ranking::new(self.folds.iter().enumerate().flat_map(|(position, fold)| {
            let tested = Tested { design: self.design, fold: position, rows: &fold.test };
            tested.entries(move |place| score(position, place))
        }))
    }

    /// Each row's mean over the folds that test it, from one table per fold; zero if none does.
    pub fn row_means(&self, tables: &[ArrayView2<f64>]) -> Array2<f64> {
        let mut sums = Array2::<f64>::zeros((self.design.rows(), tables[0].ncols()));
        let mut times = Array2::<f64>::zeros((self.design.rows(), 1));
        for (fold, table) in self.folds.iter().zip(tables) {
            for (&row, values) in fold.test.iter().zip(table.rows()) {
                sums.row_mut(row).scaled_add(1.0, &values);
                times[(row, 0)] += 1.0;
            }
        }
        sums / times.mapv(|times| times.max(1.0))
    }

    /// The interval of a figure from 0 to 1, given its bootstrap draws and its value in a permutation.
    pub fn interval(
        &self,
        value: f64,
        draws: impl Iterator<Item = Option<f64>>,
        figure: impl Fn(&Tally) -> Option<f64>,
    ) -> Estimate {
        self.variation.interval(value, draws.flatten().collect(), self.bootstrap.groups(), figure)
    }
}

impl Evaluation {
    /// Judges one table of scores per fold, with a row for each of its test rows and a column for each class.
    pub fn new(
        design: &Design,
        folds: &[Fold],
        scores: &[Array2<f64>],
        resampling: &Resampling,
    ) -> Result<Self> {
        check_scores(design, folds, scores)?;
        resampling.check()?;
        let scores: Vec<_> = scores.iter().map(Array2::view).collect();
        Ok(Self::of(&HeldOut::new(design, folds, &[], resampling), &scores).0)
    }

    /// Also gives the AUC in each bootstrap draw.
    pub(super) fn of(held_out: &HeldOut, scores: &[ArrayView2<f64>]) -> (Self, Vec<Option<f64>>) {
        let labels = held_out.design.labels();
        let classes = held_out.design.classes().len();
        let decisions: Vec<_> = scores.iter().map(decisions).collect();
        let votes = held_out.row_means(&Vec::from_iter(decisions.iter().map(Array2::view)));
        let rankings: Vec<_> =
            (0..classes).map(|class| held_out.ranking(|fold, place| scores[fold][(place, class)])).collect();

        // The tested rows of each class, and how often each is named rightly.
        let mut rights = vec![Vec::new(); classes];
        held_out.tested.iter().for_each(|&row| rights[labels[row]].push((row, votes[(row, labels[row])])));

        let (observed, draws) = held_out.bootstrap.figures(|weights| {
            let recall = |rights: &Vec<(usize, f64)>| {
                rights
                    .iter()
                    .map(|&(row, right)| Share { part: weights[row] * right, whole: weights[row] })
                    .sum()
            };
            let recalls: Vec<Share> = rights.iter().map(recall).collect();
            let accuracy: Share = recalls.iter().copied().sum();
            let auc = |class: usize| {
                rankings[class].weighted_auc(|row| labels[row] == class, |row| weights[row]).value()
            };
            [
                accuracy.value(),
                mean(recalls.iter().filter_map(Share::value)),
                // Two classes have the same AUC.
                mean((usize::from(classes == 2)..classes).filter_map(auc)),
            ]
        });
        let permuted = [Tally::accuracy, Tally::balanced_accuracy, |tally: &Tally| tally.score(Measure::Auc)];
        let [accuracy, balanced_accuracy, auc] = std::array::from_fn(|figure| {
            Some(held_out.interval(
                observed[figure]?,
                draws.iter().map(|draw| draw[figure]),
                permuted[figure],
            ))
        });

        let mut confusion = Array2::<f64>::zeros([classes; 2]);
        held_out
            .tested
            .iter()
            .for_each(|&row| confusion.row_mut(labels[row]).scaled_add(1.0, &votes.row(row)));
        let sizes = confusion.sum_axis(Axis(1));
        let sensitivity =
            |class: usize| Share { part: confusion[(class, class)], whole: sizes[class] }.value();
        let specificity = |class: usize| {
            let others = || (0..classes).filter(|&other| other != class);
            let part = others().map(|other| sizes[other] - confusion[(other, class)]).sum();
            Share { part, whole: others().map(|other| sizes[other]).sum() }.value()
        };
        let evaluation = Self {
            accuracy: accuracy.expect("every fold tests a row"),
            balanced_accuracy: balanced_accuracy.expect("every fold tests a row"),
            auc,
            majority_rate: sizes.fold(0.0, |most, &size| size.max(most)) / confusion.sum(),
            sensitivity: (0..classes).map(sensitivity).collect(),
            specificity: (0..classes).map(specificity).collect(),
            confusion,
            roc: (0..classes).map(|class| rankings[class].curve(|row| labels[row] == class)).collect(),
            mean_scores: held_out.row_means(scores),
        };
        (evaluation, draws.into_iter().map(|[.., auc]| auc).collect())
    }
}

/// One for each row's class of highest score, and zero for the others.
fn decisions(scores: &ArrayView2<f64>) -> Array2<f64> {
    let mut decisions = Array2::zeros(scores.dim());
    scores.rows().into_iter().enumerate().for_each(|(row, scores)| decisions[(row, argmax(scores))] = 1.0);
    decisions
}
