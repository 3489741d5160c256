//! Methods side by side: what evaluations and experiments report.

use mscat_classify::{Estimate, Evaluation, Measure, Performance};
use serde::{Deserialize, Serialize};

/// A p-value below this is taken as evidence.
pub const LEVEL: f64 = 0.05;

/// Whether figures come from measurements or from a simulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// Measured data.
    Real,
    /// Simulated data, whose figures say nothing about any real set.
    Simulated,
}

/// The scores of several methods on the same data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// Whether the data is real.
    pub data: Provenance,
    /// The data and the protocol, in a sentence or two.
    pub description: String,
    /// One row per method.
    pub rows: Vec<Row>,
}

/// One method's scores, as fractions. Intervals are 95%. What does not apply to the outcome is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The method.
    pub name: String,
    /// What `score` measures.
    pub metric: Measure,
    /// How well held-out predictions rank the samples, if any could be compared.
    pub score: Option<f64>,
    /// The score's interval.
    pub score_interval: Option<[f64; 2]>,
    /// How often shuffled outcomes score as well.
    pub p_value: Option<f64>,
    /// The share of held-out predictions that are right.
    pub accuracy: Option<f64>,
    /// The accuracy's interval.
    pub accuracy_interval: Option<[f64; 2]>,
    /// The mean over classes of that share.
    pub balanced_accuracy: Option<f64>,
    /// The balanced accuracy's interval.
    pub balanced_accuracy_interval: Option<[f64; 2]>,
    /// The area under the ROC curve.
    pub auc: Option<f64>,
    /// The AUC's interval.
    pub auc_interval: Option<[f64; 2]>,
    /// The accuracy of always naming the commonest class.
    pub majority_rate: Option<f64>,
    /// The share of the positive class that is found.
    pub sensitivity: Option<f64>,
    /// The share of the other samples that are not taken for it.
    pub specificity: Option<f64>,
    /// The share of a number's variance that is predicted. It is negative if the mean would have done better.
    pub r_squared: Option<f64>,
    /// The published accuracy, where there is one.
    pub paper: Option<f64>,
}

impl Row {
    /// The scores of classes, with no published figure or p-value.
    pub fn new(name: &str, evaluation: &Evaluation) -> Self {
        Self::with_classes(name, Measure::Auc, evaluation.auc, Some(evaluation), None)
    }

    /// The scores of any outcome. Sensitivity and specificity are those for the `positive` class.
    pub fn of(name: &str, performance: &Performance, positive: Option<usize>) -> Self {
        let Performance { metric, score, p_value, classes, r_squared, .. } = performance;
        Self {
            p_value: *p_value,
            r_squared: *r_squared,
            ..Self::with_classes(name, *metric, *score, classes.as_ref(), positive)
        }
    }

    /// Whether the method does better than chance, and better than shuffled outcomes would.
    pub fn beats_chance(&self) -> bool {
        self.p_value.is_some_and(|p| p < LEVEL)
            && self.score.is_some_and(|score| score > self.metric.chance())
    }

    fn with_classes(
        name: &str,
        metric: Measure,
        score: Option<Estimate>,
        classes: Option<&Evaluation>,
        positive: Option<usize>,
    ) -> Self {
        let value = |estimate: Option<Estimate>| estimate.map(|own| own.value);
        let interval = |estimate: Option<Estimate>| estimate.map(|own| [own.low, own.high]);
        let accuracy = classes.map(|classes| classes.accuracy);
        let balanced = classes.map(|classes| classes.balanced_accuracy);
        let auc = classes.and_then(|classes| classes.auc);
        Self {
            name: name.to_owned(),
            metric,
            score: value(score),
            score_interval: interval(score),
            p_value: None,
            accuracy: value(accuracy),
            accuracy_interval: interval(accuracy),
            balanced_accuracy: value(balanced),
            balanced_accuracy_interval: interval(balanced),
            auc: value(auc),
            auc_interval: interval(auc),
            majority_rate: classes.map(|classes| classes.majority_rate),
            sensitivity: classes.zip(positive).and_then(|(classes, class)| classes.sensitivity[class]),
            specificity: classes.zip(positive).and_then(|(classes, class)| classes.specificity[class]),
            r_squared: None,
            paper: None,
        }
    }
}
