use std::path::{Path, PathBuf};

use anyhow::Result;
use mscat::options::{NewSampleOptions, Spelling};
use mscat_report::cohort::Report;

use crate::progress::shown;
use crate::study::{FindingsFiles, open_model, pass_on_notes, read_new};

pub const ABOUT: &str = "Measure how well a saved model predicts in a new, labelled cohort";
const EXAMPLES: &str = "\
The sheet needs the outcome, and any covariates, under the names that they had in training. Samples that the model
was trained on are left out.

Example:
  mscat fit first/samples.csv -o model.json
  mscat validate model.json second/samples.csv --report validation.html";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub struct Arguments {
    /// A model from `mscat fit`
    model: PathBuf,
    /// The new samples: a sheet, a long table or an .h5ad file
    #[arg(value_name = "SHEET")]
    cohort: PathBuf,
    #[command(flatten)]
    files: FindingsFiles,
    #[command(flatten)]
    options: NewSampleOptions,
}

pub fn run(Arguments { model: model_path, cohort: path, files, options }: Arguments) -> Result<()> {
    let model = open_model(&model_path)?;
    let cohort = read_new(&model, path.as_path().into(), &options)?;
    let inputs: Vec<&Path> = cohort.files().chain([model_path.as_path()]).collect();
    let outputs = files.open(&inputs)?;

    let findings = shown(|watcher| model.validate(&cohort, watcher))?;
    pass_on_notes(&findings.notes);
    let paths = [&model_path, &path].map(|path| Spelling::Command.quoted(&path.to_string_lossy()));
    let command = Spelling::Command.call("validate", &paths, &options);
    outputs.write(&Report::new(&findings).run_as(command), || Ok(()))
}
