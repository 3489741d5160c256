//! The default model beside plain marker summaries, on public cohorts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mscat::Row;
use mscat::classify::Measure;
use mscat::cohort::{Findings, Role, Study};
use mscat::options::Options;

use crate::versus::workbench::or_variable;

/// Each task's cohort, its outcome, and the options that name that outcome.
const TASKS: [(&str, &str, &str); 15] = [
    ("aml_flowcap", "leukaemia", "{}"),
    ("ball_good", "relapse", "{}"),
    ("ball_relapse_flow", "relapse", "{}"),
    ("ball_relapse_flow", "risk group", r#"{"label": "risk", "levels": "Low,Intermediate,High"}"#),
    ("bcrxl_bodenmiller", "stimulation", "{}"),
    ("breast_ki67_spatial", "time to recurrence", r#"{"survival": "time,event"}"#),
    ("breast_ki67_spatial", "grade", r#"{"label": "grade", "outcome": "ordinal", "where": ["grade>0"]}"#),
    ("covid_debiasi", "COVID-19", "{}"),
    ("gbm_cytof_survival", "survival", r#"{"survival": "time,event"}"#),
    ("gbm_cytof_survival", "time to progression", r#"{"survival": "pfs_time,pfs_event"}"#),
    ("gbm_cytof_survival", "alive at one year", "{}"),
    ("kidney_igan_glomeruli", "kidney function", r#"{"label": "egfr_rank", "outcome": "ordinal"}"#),
    ("kidney_igan_glomeruli", "age", r#"{"label": "age"}"#),
    ("melanoma_imc_spatial", "response", "{}"),
    ("melanoma_sadefeldman", "response", "{}"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the cohorts whose names contain one of these
    names: Vec<String>,
    /// The folder that holds cohorts/NAME/samples.csv [default: $MSCAT_DATA]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let data =
        or_variable(&arguments.data, "MSCAT_DATA").context("name the cohorts' folder with `--data`")?;
    let is_wanted =
        |cohort: &str| arguments.names.is_empty() || arguments.names.iter().any(|name| cohort.contains(name));
    let tasks: Vec<_> = TASKS.into_iter().filter(|task| is_wanted(task.0)).collect();
    ensure!(!tasks.is_empty(), "no cohort has such a name");

    println!(
        "| Cohort | Outcome | Signal | `combined` | `marker_summary` | Gain | Best view | Populations |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut gains = Vec::new();
    for (cohort, outcome, options) in tasks {
        let findings = evaluate(&data.join("cohorts").join(cohort), options)
            .with_context(|| format!("cannot evaluate {cohort}"))?;
        let combined = findings.headline();
        let summary = findings.row("marker_summary").context("the cohort has no markers")?;
        let views = findings.methods.iter().zip(&findings.rows).filter(|(own, _)| own.role == Role::View);
        let (_, best) = views.max_by(|a, b| merit(a.1).total_cmp(&merit(b.1))).context("there is no view")?;
        // Either method may show the signal, so that the choice of tasks favours neither.
        let has_signal = combined.beats_chance() || summary.beats_chance();
        let gain = merit(combined) - merit(summary);
        gains.extend(has_signal.then_some(gain));
        println!(
            "| {cohort} | {outcome} | {} | {:.3} | {:.3} | {gain:+.3} | `{}`, {:.3} | {} |",
            if has_signal { "yes" } else { "no" },
            merit(combined),
            merit(summary),
            best.name,
            merit(best),
            findings.populations.len(),
        );
    }
    if let Some(least) = gains.iter().copied().min_by(f64::total_cmp) {
        let (count, sum) = (gains.len(), gains.iter().sum::<f64>());
        println!(
            "\nOn the {count} with a signal, the mean gain is {:+.4} and the least {least:+.4}.",
            sum / count as f64
        );
    }
    Ok(())
}

fn evaluate(folder: &Path, options: &str) -> Result<Findings> {
    let (cohort, config) = serde_json::from_str::<Options>(options)?.read(folder.into())?;
    Ok(Study::new(&cohort, &config)?.evaluate_beside(&[])?)
}

/// The AUC, the concordance or (1 + Spearman's correlation) / 2, for all of which a half is chance.
fn merit(row: &Row) -> f64 {
    let score = row.score.unwrap_or(row.metric.chance());
    if row.metric == Measure::Spearman { score.midpoint(1.0) } else { score }
}
