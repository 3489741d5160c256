use std::collections::{BTreeMap, BTreeSet};

use ndarray::{Array2, Axis};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::design::generator;
use crate::error::{check_count, check_setting, check_table};
use crate::linalg::argmax;
use crate::ranking::{Ranking, mean};
use crate::{Design, Fold, Result};

/// The share left outside each end of an interval.
const TAIL: f64 = 0.025;

/// How patients are resampled for intervals.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resampling {
    /// The number of bootstrap cohorts.
    pub draws: usize,
    /// Seeds them.
    pub seed: u64,
}

impl Default for Resampling {
    fn default() -> Self {
        Self { draws: 1000, seed: 0 }
    }
}

impl Resampling {
    fn check(&self) -> Result<()> {
        let allowed = (1..=1_000_000).contains(&self.draws);
        check_setting(allowed, "the number of bootstrap draws", self.draws, "from 1 to 1,000,000")
    }
}

/// A fraction with its 95% interval over patients.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The figure on the patients at hand.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// How well held-out scores match the labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The share of predictions that are right.
    pub accuracy: Estimate,
    /// The mean over classes of that share.
    pub balanced_accuracy: Estimate,
    /// The mean over classes of the one-against-rest AUC, comparing samples only within a test fold.
    /// Absent if no test fold holds two classes.
    pub auc: Option<Estimate>,
    /// The accuracy of always naming the commonest class.
    pub majority_rate: f64,
    /// Samples by true class (rows) and predicted class (columns), averaged over the times each was tested.
    pub confusion: Array2<f64>,
    /// Each class's ROC curve, as false-positive and true-positive rates; empty if it has no AUC.
    pub roc: Vec<Vec<[f64; 2]>>,
    /// Each sample's mean held-out score for each class; zero for a sample that no fold tests.
    pub mean_scores: Array2<f64>,
}

pub(crate) fn check_scores(design: &Design, folds: &[Fold], scores: &[Array2<f64>]) -> Result<()> {
    design.check_folds(folds)?;
    check_count("tables of scores, one a fold", folds.len(), scores.len())?;
    folds.iter().zip(scores).try_for_each(|(fold, scores)| {
        check_count("rows of scores, one a test sample", fold.test.len(), scores.nrows())?;
        check_count("columns of scores, one a class", design.classes().len(), scores.ncols())?;
        check_table(scores.view())
    })
}

impl Evaluation {
    /// Judges one table of scores a fold, with a row for each of its test samples and a column for each class.
    pub fn new(
        design: &Design,
        folds: &[Fold],
        scores: &[Array2<f64>],
        resampling: &Resampling,
    ) -> Result<Self> {
        check_scores(design, folds, scores)?;
        resampling.check()?;

        let shape = (design.labels().len(), design.classes().len());
        let (mut votes, mut sums) = (Array2::<f64>::zeros(shape), Array2::<f64>::zeros(shape));
        for (fold, scores) in folds.iter().zip(scores) {
            for (&row, scores) in fold.test.iter().zip(scores.rows()) {
                votes[(row, argmax(scores))] += 1.0;
                sums.row_mut(row).scaled_add(1.0, &scores);
            }
        }
        let times_tested = votes.sum_axis(Axis(1));
        let tested: Vec<usize> = (0..shape.0).filter(|&row| times_tested[row] > 0.0).collect();
        let divisor = times_tested.mapv(|times| times.max(1.0)).insert_axis(Axis(1));
        votes /= &divisor;
        let ranking = Ranking::new(design.labels(), folds, scores.iter());
        let figures_under = |weights: &[f64]| {
            let (mut rights, mut sizes) = (vec![0.0; shape.1], vec![0.0; shape.1]);
            for &row in &tested {
                let label = design.labels()[row];
                rights[label] += weights[row] * votes[(row, label)];
                sizes[label] += weights[row];
            }
            let accuracy = rights.iter().sum::<f64>() / sizes.iter().sum::<f64>();
            let recalls = rights.iter().zip(&sizes).filter(|(_, size)| **size > 0.0);
            let balanced = mean(recalls.map(|(right, size)| right / size));
            [Some(accuracy), balanced, ranking.auc(|row| weights[row])]
        };

        let bootstrap = Bootstrap::new(design, &tested);
        let resampled: Vec<_> = (0..resampling.draws)
            .into_par_iter()
            .map(|draw| figures_under(&bootstrap.weights(resampling.seed, draw)))
            .collect();
        let (observed, mut confusion) =
            (figures_under(&vec![1.0; shape.0]), Array2::<f64>::zeros([shape.1; 2]));
        tested
            .iter()
            .for_each(|&row| confusion.row_mut(design.labels()[row]).scaled_add(1.0, &votes.row(row)));
        let [accuracy, balanced_accuracy, auc] = std::array::from_fn(|figure| {
            let draws = resampled.iter().filter_map(|figures| figures[figure]).collect();
            observed[figure].map(|value| bootstrap.interval(value, draws))
        });
        Ok(Self {
            accuracy: accuracy.expect("every fold tests a sample"),
            balanced_accuracy: balanced_accuracy.expect("every fold tests a sample"),
            auc,
            majority_rate: confusion.sum_axis(Axis(1)).fold(0.0, |most, &size| size.max(most))
                / confusion.sum(),
            confusion,
            roc: ranking.curves(),
            mean_scores: sums / divisor,
        })
    }

    /// The AUC of `scores` less that of `others`, with an interval from resampling the same patients for both.
    pub fn auc_gain(
        design: &Design,
        folds: &[Fold],
        scores: &[Array2<f64>],
        others: &[Array2<f64>],
        resampling: &Resampling,
    ) -> Result<Option<Estimate>> {
        check_scores(design, folds, scores)?;
        check_scores(design, folds, others)?;
        resampling.check()?;
        let [ours, theirs] =
            [scores, others].map(|scores| Ranking::new(design.labels(), folds, scores.iter()));
        let gain = |weights: &[f64]| Some(ours.auc(|row| weights[row])? - theirs.auc(|row| weights[row])?);
        let tested: BTreeSet<usize> = folds.iter().flat_map(|fold| fold.test.iter().copied()).collect();
        let bootstrap = Bootstrap::new(design, &Vec::from_iter(tested));
        let draw = |draw| gain(&bootstrap.weights(resampling.seed, draw));
        let draws = (0..resampling.draws).into_par_iter().filter_map(draw).collect();
        Ok(gain(&vec![1.0; design.labels().len()]).map(|value| percentiles(value, draws)))
    }
}

/// Draws tested patients with replacement, each from among those with the same classes.
struct Bootstrap {
    samples: usize,
    /// The rows of each patient of each stratum.
    strata: Vec<Vec<Vec<usize>>>,
}

impl Bootstrap {
    fn new(design: &Design, tested: &[usize]) -> Self {
        let subset = design.subset(tested);
        let mut strata = BTreeMap::<_, Vec<_>>::new();
        for (classes, rows) in subset.patient_classes().into_iter().zip(subset.patient_rows()) {
            strata.entry(classes).or_default().push(crate::design::pick(tested, &rows));
        }
        Self { samples: design.labels().len(), strata: strata.into_values().collect() }
    }

    fn weights(&self, seed: u64, draw: usize) -> Vec<f64> {
        let (mut generator, mut weights) = (generator(seed, draw), vec![0.0; self.samples]);
        for patients in &self.strata {
            for _ in patients {
                patients[generator.gen_range(0..patients.len())].iter().for_each(|&row| weights[row] += 1.0);
            }
        }
        weights
    }

    fn interval(&self, value: f64, draws: Vec<f64>) -> Estimate {
        let Estimate { low, high, .. } = percentiles(value, draws);
        // Resampling a faultless result gives an interval of no width. Yet a cohort of this size can miss a kind
        // of patient altogether, so the interval leaves room for the largest share that it might have missed.
        let seen = TAIL.powf((self.strata.iter().map(Vec::len).sum::<usize>() as f64).recip());
        Estimate { value, low: low.min(value * seen), high: high.max(1.0 - (1.0 - value) * seen) }
    }
}

fn percentiles(value: f64, mut draws: Vec<f64>) -> Estimate {
    draws.sort_by(f64::total_cmp);
    let quantile = |share: f64| draws.get((share * draws.len() as f64) as usize).copied().unwrap_or(value);
    Estimate { value, low: quantile(TAIL), high: quantile(1.0 - TAIL) }
}
