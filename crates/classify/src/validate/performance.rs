use ndarray::{Array2, Axis, aview1};
use serde::{Deserialize, Serialize};

use super::evaluation::HeldOut;
use super::tally::Tally;
use super::trials::Trial;
use super::{Estimate, Evaluation, Gain, Resampling, mean};
use crate::calibration::{Pooled, calibration_curves};
use crate::design::pick;
use crate::linear::Output;
use crate::{Calibration, CalibrationPoint, Design, Fold, Measure, Predictions, RiskGroups, Target};

/// How well one method predicts rows that it did not learn from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    /// What `score` is.
    pub metric: Measure,
    /// Rows are compared only within a test fold, and in a paired design only within a group. Absent if no two
    /// such rows differ in their outcome.
    pub score: Option<Estimate>,
    /// The chance of a score this high if the features say nothing. Absent with no score or no permutations.
    pub p_value: Option<f64>,
    /// The permutations to which the model was fitted afresh. A large cohort, a tree or an SVM gets fewer than were
    /// asked for, and a p-value below what they can show then comes from shuffles within one test fold.
    pub refits: usize,
    /// Each row's held-out prediction, averaged over the times it was tested; zero if it never was.
    pub predictions: Predictions,
    /// For classes and ordered classes.
    pub classes: Option<Evaluation>,
    /// For each class, how often its probabilities came true.
    pub calibration: Vec<Vec<CalibrationPoint>>,
    /// For numbers, the share of their variance that `predictions` explain. It may be negative.
    pub r_squared: Option<f64>,
    /// For survival. The log-rank test knows nothing of training, so its p-value is raised to `p_value` if lower.
    pub survival: Option<RiskGroups>,
    /// The score in each bootstrap draw.
    #[serde(skip)]
    draws: Vec<Option<f64>>,
}

impl Performance {
    /// This score less another from the same [`crate::Comparison`]. Absent if either is.
    pub fn gain_over(&self, other: &Self) -> Option<Gain> {
        let both =
            self.draws.iter().zip(&other.draws).filter_map(|(ours, theirs)| Some([(*ours)?, (*theirs)?]));
        Some(Gain::new(self.score?, other.score?, &both.collect::<Vec<_>>()))
    }

    pub(super) fn cross_validated(
        design: &Design,
        folds: &[Fold],
        trial: &Trial,
        resampling: &Resampling,
    ) -> Self {
        let held_out = HeldOut::new(design, folds, trial.permuted(), resampling);
        let mut predictions = Predictions::default();
        if !design.classes().is_empty() {
            let pooled = Pooled::new(folds, trial.outputs.iter().map(|output| &output.classes));
            // Each fold is calibrated on the held-out scores of its training rows alone.
            let probabilities = |(fold, output): (&Fold, &Output)| {
                Calibration::balanced(design, &pooled.of_rows(&fold.train, design.rows()))
                    .softmax(output.classes.view())
            };
            let probabilities: Vec<_> = folds.iter().zip(&trial.outputs).map(probabilities).collect();
            let means = held_out.row_means(&Vec::from_iter(probabilities.iter().map(Array2::view)));
            predictions = Predictions::of_probabilities(means);
        }
        if design.target().measure() != Measure::Auc {
            let values = trial.outputs.iter().map(|output| aview1(&output.values).insert_axis(Axis(1)));
            predictions.values = held_out.row_means(&values.collect::<Vec<_>>()).into_iter().collect();
        }
        let mut performance =
            Self { refits: trial.permuted().len(), ..Self::new(&held_out, trial, predictions) };
        if let Some(log_rank) = performance.survival.as_mut().and_then(|groups| groups.log_rank.as_mut()) {
            log_rank.p_value = log_rank.p_value.max(performance.p_value.unwrap_or(0.0));
        }
        performance
    }

    pub(super) fn new(held_out: &HeldOut, trial: &Trial, predictions: Predictions) -> Self {
        let HeldOut { design, tested, .. } = held_out;
        let metric = design.target().measure();
        let mut performance = Self {
            metric,
            score: None,
            p_value: trial.p_value,
            refits: 0,
            predictions,
            classes: None,
            calibration: Vec::new(),
            r_squared: None,
            survival: None,
            draws: Vec::new(),
        };
        let Predictions { probabilities, values, .. } = &performance.predictions;
        if !design.classes().is_empty() {
            let scores: Vec<_> = trial.outputs.iter().map(|output| output.classes.view()).collect();
            let (evaluation, aucs) = Evaluation::of(held_out, &scores);
            (performance.score, performance.draws) = (evaluation.auc, aucs);
            performance.classes = Some(evaluation);
            let probabilities = probabilities.select(Axis(0), tested);
            performance.calibration =
                calibration_curves(&pick(design.labels(), tested), probabilities.view());
        }
        match design.target() {
            Target::Classes { .. } => {}
            Target::Ordered { .. } => {
                (performance.score, performance.draws) = spearman(held_out, &trial.outputs)
            }
            Target::Numbers(outcomes) => {
                (performance.score, performance.draws) = spearman(held_out, &trial.outputs);
                performance.r_squared = r_squared(&pick(outcomes, tested), &pick(values, tested));
            }
            Target::Survival { times, events } => {
                (performance.score, performance.draws) = c_index(held_out, &trial.outputs, events);
                performance.survival = Some(RiskGroups::new(values, times, events, tested));
            }
        }
        performance
    }
}

/// A score, and its value in each bootstrap draw.
type Scored = (Option<Estimate>, Vec<Option<f64>>);

fn spearman(held_out: &HeldOut, outputs: &[Output]) -> Scored {
    let ranking = held_out.ranking(|fold, place| outputs[fold].scores[place]);
    let ranks = ranking.ranks(held_out.design.levels(), held_out.design.is_paired());
    let (observed, draws) =
        held_out.bootstrap.figures(|weights| ranking.rank_moments(&ranks, |row| weights[row]).correlation());
    // Intervals are made for figures from 0 to 1.
    let place = |correlation: Option<f64>| Some((1.0 + correlation?) / 2.0);
    let estimate = |value: f64| {
        let permuted = |tally: &Tally| place(tally.score(Measure::Spearman));
        let Estimate { low, high, .. } =
            held_out.interval((1.0 + value) / 2.0, draws.iter().copied().map(place), permuted);
        Estimate { value, low: value.min(2.0 * low - 1.0), high: value.max(2.0 * high - 1.0) }
    };
    (observed.map(estimate), draws)
}

fn c_index(held_out: &HeldOut, outputs: &[Output], events: &[bool]) -> Scored {
    let ranking = held_out.ranking(|fold, place| outputs[fold].scores[place]);
    let levels = held_out.design.levels();
    let (observed, draws) =
        held_out.bootstrap.figures(|weights| ranking.concordance(levels, events, |row| weights[row]).value());
    let estimate =
        |value| held_out.interval(value, draws.iter().copied(), |tally| tally.score(Measure::CIndex));
    (observed.map(estimate), draws)
}

fn r_squared(outcomes: &[f64], predictions: &[f64]) -> Option<f64> {
    let centre = mean(outcomes.iter().copied())?;
    let total: f64 = outcomes.iter().map(|outcome| (outcome - centre).powi(2)).sum();
    let left: f64 =
        outcomes.iter().zip(predictions).map(|(outcome, predicted)| (outcome - predicted).powi(2)).sum();
    (total > 0.0).then(|| 1.0 - left / total)
}
