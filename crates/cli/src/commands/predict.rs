use std::path::PathBuf;

use anyhow::Result;
use mscat::Provenance;
use mscat::cohort::{Cohort, Model, Sample};
use mscat::formats::CsvWriter;

use crate::note;
use crate::options::{Destination, progress_bar};

const EXAMPLES: &str = "\
Each sample gets a row: its likeliest class, each class's probability, its number of cells, and any caution.
With a caution the class is left empty. Markers are found by name, and treated as they were in training.

Examples:
  mscat predict model.json new/*.fcs
  mscat predict model.json --cohort new/samples.csv -o predictions.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A model from `mscat fit`
    model: PathBuf,
    /// The samples, one a file
    #[arg(value_name = "FILE", required_unless_present = "cohort")]
    files: Vec<PathBuf>,
    /// Score every sample of a sheet, a long table or an .h5ad file, under the model's --where
    #[arg(long, value_name = "SHEET", conflicts_with = "files")]
    cohort: Option<PathBuf>,
    /// Where to write the CSV table [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// With --cohort: do not apply the model's --where
    #[arg(long, requires = "cohort")]
    unfiltered: bool,
}

pub fn run(Arguments { model: path, files, cohort, output, unfiltered }: Arguments) -> Result<()> {
    let model = Model::load(&path)?;
    let cohort = cohort.map(|sheet| model.read_cohort(sheet, !unfiltered)).transpose()?;
    let samples: Vec<Sample> = match &cohort {
        Some(cohort) => cohort.samples().to_vec(),
        None => files.iter().map(|file| Sample::new(file.to_string_lossy(), file.as_path())).collect(),
    };
    let inputs =
        files.iter().chain([&path]).map(PathBuf::as_path).chain(cohort.iter().flat_map(Cohort::files));
    let destination = Destination::open(output.as_deref(), &["csv"], inputs)?;
    if model.provenance() == Provenance::Simulated {
        note("warning: this model was trained on simulated data");
    }
    let predictions = model.predict_all(&samples, &progress_bar())?;
    for (sample, prediction) in samples.iter().zip(&predictions) {
        prediction
            .cautions
            .iter()
            .for_each(|why| note(format_args!("warning: no verdict on {}: {why}", sample.name)));
    }

    let classes = model.classes().iter().map(|class| format!("p_{class}"));
    let header = ["sample", "prediction"].map(String::from).into_iter().chain(classes);
    let header: Vec<String> = header.chain(["points", "caution"].map(String::from)).collect();
    destination.write(|output| {
        let mut csv = CsvWriter::new(output, &header)?;
        samples.iter().zip(predictions).try_for_each(|(sample, prediction)| {
            let mut row = vec![sample.name.clone(), prediction.class.unwrap_or_default()];
            row.extend(prediction.probabilities.iter().map(f64::to_string));
            row.extend([prediction.points.to_string(), prediction.cautions.join("; ")]);
            csv.text_row(&row)
        })
    })
}
