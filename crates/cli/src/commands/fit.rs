use std::path::PathBuf;

use anyhow::Result;
use mscat::Options;
use mscat_report::cohort::trained;

use crate::destination::Destination;
use crate::note;
use crate::progress::Monitor;
use crate::study::open_study;

pub const ABOUT: &str = "Train a model on a cohort and save it";
const EXAMPLE: &str = "\
A model says nothing of how well it predicts: run `mscat evaluate` with the same options first.

Example:
  mscat demo demo
  mscat fit demo/samples.csv -o model.json
  mscat predict model.json demo/data/simulated-001.csv";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLE)]
pub struct Arguments {
    /// A sheet with the columns file, label and perhaps patient; or one long table; or an .h5ad or .ts file. The
    /// files hold cells, shapes, recordings or images
    #[arg(value_name = "SHEET")]
    cohort: PathBuf,
    /// Where to save the model, as JSON
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub fn run(Arguments { cohort, output, options }: Arguments) -> Result<()> {
    let (cohort, config) = options.read(cohort.as_path().into())?;
    let destination = Destination::open(Some(&output), &["json"], cohort.files().chain(options.files()))?;
    // Faults in the outcome show before any sample is read.
    cohort.design(&config)?;

    let monitor = Monitor::default();
    let watcher = monitor.watcher();
    let study = open_study(&cohort, &config, &monitor, &watcher)?;
    let model = monitor.during(|| study.fit())?;
    destination.write(|output| model.write(output))?;
    let samples = study.cohort().samples().len();
    note(format_args!("saved {}: trained on {samples} samples, {}", output.display(), trained(&model)));
    Ok(())
}
