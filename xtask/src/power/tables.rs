//! The results, as Markdown tables.

use std::collections::BTreeMap;

use super::spikes::Kind;
use super::trial::Scores;

/// A population is found if `combined` has this mean AUC, and its cells have this mean precision and recall.
const FOUND: [f64; 2] = [0.9, 0.7];

/// All trials of one difference.
pub struct Series {
    pub kind: Kind,
    pub strength: f64,
    pub trials: Vec<Scores>,
}

/// A method and its mean AUC in each series, unless it was skipped.
pub struct Method {
    pub name: String,
    pub aucs: Option<Vec<f64>>,
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

impl Series {
    fn auc(&self, row: usize) -> f64 {
        mean(self.trials.iter().map(|scores| scores.aucs[row].1))
    }
}

pub fn our_methods(all: &[Series]) -> Vec<Method> {
    let method = |(row, (name, _)): (usize, &(String, f64))| Method {
        name: format!("`{name}`"),
        aucs: Some(all.iter().map(|series| series.auc(row)).collect()),
    };
    all[0].trials[0].aucs.iter().enumerate().map(method).collect()
}

pub fn peer_methods(scores: &[BTreeMap<String, Option<f64>>], trials: usize) -> Vec<Method> {
    let method = |name: &String| {
        let aucs: Option<Vec<f64>> = scores.iter().map(|trial| trial[name]).collect();
        Method {
            name: name.clone(),
            aucs: aucs.map(|aucs| aucs.chunks(trials).map(|series| mean(series.to_vec())).collect()),
        }
    };
    scores[0].keys().map(method).collect()
}

pub fn print_aucs(all: &[Series], methods: &[Method]) {
    let heads: String =
        all.iter().map(|series| format!(" {} {} |", series.kind.name(), series.strength)).collect();
    println!("\n| AUC |{heads} Mean |\n|---|{}", "---|".repeat(all.len() + 1));
    for Method { name, aucs } in methods {
        let cells: String = match aucs {
            Some(aucs) => {
                aucs.iter().chain([&mean(aucs.clone())]).map(|auc| format!(" {auc:.2} |")).collect()
            }
            None => " skipped |".repeat(all.len() + 1),
        };
        println!("| {name} |{cells}");
    }
}

pub fn print_populations(all: &[Series]) {
    println!(
        "\n| Population | Share in cases | AUC of `combined` | Cohorts that report one | Precision | Recall |"
    );
    println!("|---|---|---|---|---|---|");
    let mut smallest: Option<f64> = None;
    for series in all {
        let reported: Vec<[f64; 2]> = series.trials.iter().filter_map(|scores| scores.cells).collect();
        // A cohort that reports nothing has no precision, and a recall of zero.
        let precision = mean(reported.iter().map(|[precision, _]| *precision));
        let recall = mean(series.trials.iter().map(|scores| scores.cells.map_or(0.0, |[_, recall]| recall)));
        println!(
            "| {} | {:.2}% | {:.2} | {} of {} | {} | {recall:.2} |",
            series.kind.name(),
            100.0 * series.strength,
            series.auc(0),
            reported.len(),
            series.trials.len(),
            if reported.is_empty() { "none".into() } else { format!("{precision:.2}") },
        );
        if series.auc(0) >= FOUND[0] && precision >= FOUND[1] && recall >= FOUND[1] {
            smallest = Some(series.strength.min(smallest.unwrap_or(1.0)));
        }
    }
    let smallest = smallest.map_or("none of these".into(), |share| format!("{:.2}%", 100.0 * share));
    println!(
        "\nThe smallest share with an AUC of {} and a precision and recall of {}: {smallest}.",
        FOUND[0], FOUND[1]
    );
}
