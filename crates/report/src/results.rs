//! Methods side by side, as text.

use mscat::classify::Measure;
use mscat::{Provenance, Results, Row};

use crate::Table;
use crate::prose::{p_value, percent, printable};
use crate::table::row;

/// The description and the table of several methods' scores.
pub fn results_text(results: &Results) -> String {
    text(results.data, &results.description, &results.rows)
}

pub fn text(data: Provenance, description: &str, rows: &[Row]) -> String {
    let banner = match data {
        Provenance::Simulated => "SIMULATED DATA: these figures say nothing about any real data set.\n",
        Provenance::Real => "",
    };
    let accuracy = |share: Option<f64>, interval: Option<[f64; 2]>| {
        let [low, high] = interval?.map(|end| 100.0 * end);
        Some(format!("{:.1}% ({low:.1}-{high:.1})", 100.0 * share?))
    };
    let line = |method: &Row| {
        row![
            &method.name,
            accuracy(method.accuracy, method.accuracy_interval),
            accuracy(method.balanced_accuracy, method.balanced_accuracy_interval),
            score(method),
            method.r_squared.map(|share| format!("{share:.2}")),
            method.p_value.map(p_value),
            method.majority_rate.map(|share| format!("{:.1}%", 100.0 * share)),
            method.paper.map(percent),
        ]
    };
    let measure = format!("{} (95% CI)", rows.first().map_or("", |row| measure_name(row.metric)));
    let header =
        ["method", "accuracy (95% CI)", "balanced accuracy", &measure, "R²", "p", "majority", "published"];
    let table = Table::new(header, rows.iter().map(line)).without_empty_columns();
    format!("{banner}{}\n\n{table}", printable(description))
}

pub fn measure_name(measure: Measure) -> &'static str {
    match measure {
        Measure::Auc => "AUC",
        Measure::Spearman => "Spearman",
        Measure::CIndex => "C-index",
    }
}

/// The score with its interval: `0.91 (0.75 to 1.00)`.
pub fn score(row: &Row) -> Option<String> {
    let [low, high] = row.score_interval?;
    Some(format!("{:.2} ({low:.2} to {high:.2})", row.score?))
}
