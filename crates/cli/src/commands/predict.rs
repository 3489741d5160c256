use std::path::PathBuf;

use anyhow::Result;
use mscat::cohort::Sample;
use mscat::options::{Input, NewSampleOptions};
use mscat_report::cohort::{prediction_warnings, predictions};

use crate::destination::Destination;
use crate::pass_on;
use crate::progress::shown;
use crate::study::{open_model, read_new};

pub const ABOUT: &str = "Score new samples with a saved model";
const EXAMPLES: &str = "\
Each sample gets a row: its class with each class's probability, or its number, or its risk; its number of cells; any
caution; whether the model was trained on it; and the frequency of each population. With a caution the prediction is
left empty. Markers are found by name, and treated as they were in training.

Examples:
  mscat predict model.json new/*.fcs
  mscat predict model.json --cohort new/samples.csv --where timepoint=post -o predictions.csv";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub struct Arguments {
    /// A model from `mscat fit`
    model: PathBuf,
    /// The samples, one per file
    #[arg(value_name = "FILE", required_unless_present = "cohort")]
    files: Vec<PathBuf>,
    /// Score the samples of a sheet, a long table or an .h5ad file
    #[arg(long, value_name = "SHEET", conflicts_with = "files")]
    cohort: Option<PathBuf>,
    /// Where to write the CSV table [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: NewSampleOptions,
}

pub fn run(Arguments { model: path, files, cohort, output, options }: Arguments) -> Result<()> {
    let model = open_model(&path)?;
    let sample = |file: &PathBuf| Sample::new(file.to_string_lossy(), file.as_path());
    let input = cohort.map_or_else(|| Input::List(files.iter().map(sample).collect()), Input::File);
    let cohort = read_new(&model, input, &options)?;
    let destination = Destination::open(output.as_deref(), &["csv"], cohort.files().chain([path.as_path()]))?;

    let samples = cohort.samples();
    let predicted = shown(|watcher| model.predict_all(samples, watcher))?;
    prediction_warnings(samples, &predicted).iter().for_each(|warning| pass_on(warning, true));
    destination.write(|output| predictions(&model, samples, &predicted).write_csv(output))
}
