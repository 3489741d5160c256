//! The experiments, each beside its published figures.

mod cells;
mod euclidean;
mod surfaces;
mod tissue;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use mscat::formats::Output;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Experiment {
    Melanoma,
    Covid,
    SphereMnist,
    Faust,
    SpokenDigits,
    Mnist,
    Tissue,
}

#[derive(clap::Args)]
pub struct Arguments {
    experiment: Experiment,
    /// The folder with the data [default: a simulated stand-in]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Also write the results here
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Run on less data, in a minute or less
    #[arg(long)]
    quick: bool,
    /// Only these parts of the tissue experiment [default: all]
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    parts: Vec<tissue::Part>,
    /// Where an experiment that draws a figure puts it
    #[arg(long, value_name = "DIR", default_value = "target/figures")]
    figures: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let create =
        |path: &PathBuf| Output::create(path).with_context(|| format!("cannot write {}", path.display()));
    let json = arguments.json.as_ref().map(create).transpose()?;
    let results = match arguments.experiment {
        Experiment::Melanoma => cells::melanoma(arguments),
        Experiment::Covid => cells::covid(arguments),
        Experiment::SphereMnist => surfaces::sphere_mnist(arguments),
        Experiment::Faust => surfaces::faust(arguments),
        Experiment::SpokenDigits => euclidean::spoken_digits(arguments),
        Experiment::Mnist => euclidean::mnist(arguments),
        Experiment::Tissue => tissue::tissue(arguments),
    }?;
    if let Some(mut output) = json {
        serde_json::to_writer_pretty(&mut output, &results)?;
        output.commit()?;
    }
    Ok(write!(std::io::stdout(), "{}", mscat_report::results_text(&results))?)
}
