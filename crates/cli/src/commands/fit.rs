use std::path::PathBuf;

use anyhow::Result;

use crate::note;
use crate::options::{CohortOptions, Destination, FoldOptions, open_study, progress_bar};

const EXAMPLE: &str = "\
A model says nothing of how well it predicts: run `mscat evaluate` with the same options first.

Example:
  mscat demo demo
  mscat fit demo/samples.csv -o model.json
  mscat predict model.json demo/data/simulated-001.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Arguments {
    /// A sheet with the columns file, label and perhaps patient; or one long table; or an .h5ad file. The
    /// files hold cells, shapes, recordings (WAV) or images (PNG, JPEG)
    sheet: PathBuf,
    /// Where to save the model, as JSON
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    folds: FoldOptions,
    #[command(flatten)]
    options: CohortOptions,
}

pub fn run(Arguments { sheet, output, folds, options }: Arguments) -> Result<()> {
    let (config, watcher) = (folds.over(options.resolve()?), progress_bar());
    let cohort = options.read(&sheet, &config)?;
    let destination = Destination::open(Some(&output), &["json"], options.inputs(&cohort))?;
    cohort.design(&config)?;
    let study = open_study(&cohort, &config, &watcher)?;
    let model = study.fit()?;
    destination.write(|output| model.write(output))?;
    let (samples, classes) = (study.cohort().samples().len(), model.classes().join(", "));
    note(format_args!("saved {}: trained on {samples} samples, in the classes {classes}", output.display()));
    Ok(())
}
