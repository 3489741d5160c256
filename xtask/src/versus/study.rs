//! Whole studies, from their files to their results.

use anyhow::{Context, Result};
use serde_json::Value;

use super::print_row;
use super::workbench::Workbench;

const EVALUATE: &str = "evaluate study.csv --report report.html --json results.json";

/// Writes the study, and says what it is.
fn write_study(bench: &Workbench, cells: usize) -> Result<String> {
    let files = bench.shrunk(100).max(8);
    bench.write_from_data("study", &format!("{files} {cells}"))?;
    Ok(format!("`evaluate --report`, {files} files of {cells} resampled cells x 40"))
}

pub fn study(bench: &Workbench) -> Result<()> {
    write_study(bench, 20_000)?;
    let small = bench.process(EVALUATE)?;
    let job = write_study(bench, 200_000)?;
    let [ours, memory] = bench.footprint(EVALUATE)?;
    print_row(&format!("{job}, in {memory:.0} MB"), ours, "mscat on a tenth of the cells", small);
    if let Some(theirs) = bench.earlier_process(EVALUATE)? {
        print_row(&job, ours, "the earlier release", theirs);
    }
    print_row(&job, ours, "FlowSOM and a logistic model", bench.peer("flowsom_peer.py", "study.csv")?);
    Ok(())
}

/// What the limit on blocks saves, and what it costs.
pub fn blocks(bench: &Workbench) -> Result<()> {
    let job = write_study(bench, 200_000)?;
    let run = |more: &str| -> Result<(f64, Value)> {
        let seconds = bench.process(&format!("{EVALUATE} {more}"))?;
        Ok((seconds, serde_json::from_slice(&std::fs::read(bench.path("results.json"))?)?))
    };
    let ((ours, limited), (theirs, whole)) = (run("")?, run("--blocks all")?);
    print_row(&job, ours, "`--blocks all`", theirs);
    for (index, row) in limited["rows"].as_array().context("there are no rows")?.iter().enumerate() {
        let [auc, other] = [row, &whole["rows"][index]].map(|row| row["auc"].as_f64().unwrap_or(f64::NAN));
        println!(
            "| the AUC of {} | {auc:.3} | `--blocks all` | {other:.3} | {:+.3} |",
            row["name"],
            auc - other
        );
    }
    Ok(())
}

pub fn genes(bench: &Workbench) -> Result<()> {
    let cells = bench.shrunk(2_500);
    bench.write("genes", &format!("40 {cells} 20000"))?;
    let features = bench.process("features --cohort genes.h5ad -o features.npy")?;
    let job = format!("`features --cohort`, 40 samples of {cells} simulated cells x 20000 genes");
    print_row(&job, features, "`evaluate`", bench.process("evaluate genes.h5ad")?);
    Ok(())
}
