use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mscat::Options;
use mscat::formats::OutputFolder;
use mscat::options::Spelling;
use mscat_report::cohort::Report;

use crate::interrupt;
use crate::progress::Monitor;
use crate::study::{FindingsFiles, open_study, pass_on_notes};

pub const ABOUT: &str = "Test whether a cohort's samples predict an outcome, and find the cells that do";
const EXAMPLES: &str = "\
A sheet has one row per sample, with paths relative to it:
  sample,file,label,patient,batch
  pre_01,fcs/01a.fcs,responder,P01,1

Examples:
  mscat demo demo
  mscat evaluate demo/samples.csv --report report.html --export results
  mscat evaluate samples.csv --label response --where timepoint=pre --gate 'Cisplatin<20'
  mscat evaluate samples.xlsx --survival months,died --covariates age,sex
  mscat evaluate atlas.h5ad --sample library --label disease --group donor --layer counts";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub struct Arguments {
    /// A sheet with the columns file, label and perhaps patient; or one long table; or an .h5ad file. The
    /// files hold cells, shapes, recordings or images
    #[arg(value_name = "SHEET")]
    cohort: PathBuf,
    #[command(flatten)]
    files: FindingsFiles,
    /// Also write each cell's score and population, the tables, and every figure with its numbers, into this folder
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(Arguments { cohort: path, files, export, options }: Arguments) -> Result<()> {
    let (cohort, config) = options.read(path.as_path().into())?;
    let inputs: Vec<&Path> = cohort.files().chain(options.files()).collect();
    let outputs = files.open(&inputs)?;
    if let Some(folder) = &export {
        ensure!(!files.include(folder), "two outputs name the same file, {}", folder.display());
    }
    let mut export = export.map(|folder| OutputFolder::create(&folder, inputs)).transpose()?;
    // Faults in the outcome show before any sample is read.
    cohort.design(&config)?;

    let monitor = Monitor::default();
    let watcher = monitor.watcher();
    let study = open_study(&cohort, &config, &monitor, &watcher)?;
    let findings = monitor.during(|| study.evaluate())?;
    pass_on_notes(findings.notes.iter().skip(study.notes().len()));

    let has_figures = outputs.has_page() || export.is_some();
    let explanation = has_figures.then(|| monitor.during(|| study.explain(&findings))).transpose()?;
    let command =
        Spelling::Command.call("evaluate", &[Spelling::Command.quoted(&path.to_string_lossy())], &options);
    let mut report = Report::new(&findings).run_as(command);
    if let Some(explanation) = &explanation {
        report = report.explained(explanation);
    }
    if let Some(folder) = &mut export {
        monitor.during(|| report.export(folder, Some(&study)))?;
    }
    outputs.write(&report, || Ok(export.map_or(Ok(()), |folder| interrupt::deferred(|| folder.commit()))?))
}
