use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::options::{CohortOptions, Destination, FoldOptions, open_study, progress_bar};

const EXAMPLES: &str = "\
A sheet has one row a sample, with paths relative to it:
  sample,file,label,patient,batch
  pre_01,fcs/01a.fcs,responder,P01,1

Examples:
  mscat demo demo
  mscat evaluate demo/samples.csv --report report.html
  mscat evaluate samples.csv --label response --where timepoint=pre --gate 'Cisplatin<20'
  mscat evaluate atlas.h5ad --sample library --label disease --group donor --layer counts";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A sheet with the columns file, label and perhaps patient; or one long table; or an .h5ad file. The
    /// files hold cells, shapes, recordings (WAV) or images (PNG, JPEG)
    sheet: PathBuf,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write a report: one HTML page that needs no other file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Check this column as a confounder, as is done for batch, site and the like; may be repeated
    #[arg(long, value_name = "COLUMN")]
    batch: Vec<String>,
    /// How many shuffles of the labels give a p-value; times --repeats, at most 1000000 [default: 999; 199 with the paper's preset]
    #[arg(long, value_name = "COUNT")]
    permutations: Option<usize>,
    #[command(flatten)]
    folds: FoldOptions,
    #[command(flatten)]
    options: CohortOptions,
}

pub fn run(Arguments { sheet, json, report, batch, permutations, folds, options }: Arguments) -> Result<()> {
    let (mut config, watcher) = (folds.over(options.resolve()?), progress_bar());
    config.batches = batch;
    config.permutations = permutations.unwrap_or(config.permutations);
    let cohort = options.read(&sheet, &config)?;
    let open =
        |path: PathBuf, formats: &[&str]| Destination::open(Some(&path), formats, options.inputs(&cohort));
    let json = json.map(|path| open(path, &["json"])).transpose()?;
    let report = report.map(|path| open(path, &["html", "htm"])?.apart_from(&json)).transpose()?;
    cohort.design(&config)?;

    let study = open_study(&cohort, &config, &watcher)?;
    let findings = study.evaluate()?;

    if let Some(report) = report {
        let page = mscat_report::cohort::page(&findings, &study.explain(&findings)?);
        report.write(|output| output.write_all(page.as_bytes()))?;
    }
    if let Some(json) = json {
        json.write(|output| Ok(serde_json::to_writer_pretty(output, &findings)?))?;
    }
    Destination::stdout().write(|output| write!(output, "{findings}"))
}
