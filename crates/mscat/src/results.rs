//! Methods side by side: what evaluations and experiments print, and write as JSON.

use std::fmt;

use mscat_classify::{Estimate, Evaluation};
use serde::{Deserialize, Serialize};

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
    /// One row a method.
    pub rows: Vec<Row>,
}

/// One method's scores, as fractions. Intervals are 95%.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The method.
    pub name: String,
    /// The share of held-out predictions that are right.
    pub accuracy: f64,
    /// The mean over classes of that share.
    pub balanced_accuracy: f64,
    /// The area under the ROC curve, where it applies.
    pub auc: Option<f64>,
    /// The published accuracy, where there is one.
    pub paper: Option<f64>,
    /// The accuracy's interval.
    pub accuracy_interval: [f64; 2],
    /// The balanced accuracy's interval.
    pub balanced_accuracy_interval: [f64; 2],
    /// The AUC's interval.
    pub auc_interval: Option<[f64; 2]>,
    /// The accuracy of always naming the commonest class.
    pub majority_rate: f64,
    /// How often shuffled labels do as well, where that was tried.
    pub p_value: Option<f64>,
}

impl Row {
    /// An evaluation's scores, with no published figure or p-value.
    pub fn new(name: &str, evaluation: &Evaluation) -> Self {
        let interval = |estimate: Estimate| [estimate.low, estimate.high];
        Self {
            name: name.to_owned(),
            accuracy: evaluation.accuracy.value,
            balanced_accuracy: evaluation.balanced_accuracy.value,
            auc: evaluation.auc.map(|auc| auc.value),
            paper: None,
            accuracy_interval: interval(evaluation.accuracy),
            balanced_accuracy_interval: interval(evaluation.balanced_accuracy),
            auc_interval: evaluation.auc.map(interval),
            majority_rate: evaluation.majority_rate,
            p_value: None,
        }
    }

    /// The p-value as it is printed.
    pub fn p_text(&self) -> Option<String> {
        self.p_value.map(p_text)
    }

    fn cells(&self) -> [String; 7] {
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let within = |share, [low, high]: [f64; 2]| {
            format!("{} ({:.1}-{:.1})", percent(share), 100.0 * low, 100.0 * high)
        };
        let auc = self
            .auc
            .zip(self.auc_interval)
            .map(|(auc, [low, high])| format!("{auc:.2} ({low:.2}-{high:.2})"));
        [
            self.name.clone(),
            within(self.accuracy, self.accuracy_interval),
            within(self.balanced_accuracy, self.balanced_accuracy_interval),
            auc.unwrap_or_default(),
            self.p_text().unwrap_or_default(),
            percent(self.majority_rate),
            self.paper.map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default(),
        ]
    }
}

/// Three decimals, or as many more as keep the value from reading as zero.
pub(crate) fn p_text(p: f64) -> String {
    let decimals = (-1e-9 - p.log10()).ceil().clamp(3.0, 9.0) as usize;
    format!("{p:.decimals$}")
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.data == Provenance::Simulated {
            writeln!(f, "SIMULATED DATA: these figures say nothing about any real data set.")?;
        }
        writeln!(f, "{}\n", self.description)?;
        let header =
            ["method", "accuracy (95% CI)", "balanced accuracy", "AUC", "p", "majority", "published"];
        let rows: Vec<_> = self.rows.iter().map(Row::cells).collect();
        // A column that no row fills is left out.
        let width = |column: usize| {
            let widest =
                rows.iter().map(|row| row[column].chars().count()).max().filter(|&widest| widest > 0);
            Some((column, widest?.max(header[column].len())))
        };
        let widths: Vec<_> = (0..header.len()).filter_map(width).collect();
        for row in std::iter::once(&header.map(String::from)).chain(&rows) {
            let cells: Vec<_> =
                widths.iter().map(|&(column, width)| format!("{:width$}", row[column])).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}
