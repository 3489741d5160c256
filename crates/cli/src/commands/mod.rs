//! One module per command.

mod completions;
mod condense;
mod convert;
mod demo;
mod embed;
mod evaluate;
mod features;
mod fit;
mod image;
mod inspect;
mod media;
mod predict;
mod series;
mod spectrum;
mod validate;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Show how a cohort or one file would be read: each column's role, each file's state, and the settings
    Inspect(inspect::Arguments),
    /// Test whether a cohort's samples predict an outcome, and find the cells that do
    Evaluate(evaluate::Arguments),
    /// Train a model on a cohort and save it
    Fit(fit::Arguments),
    /// Score new samples with a saved model
    Predict(predict::Arguments),
    /// Measure how well a saved model predicts in a new, labelled cohort
    Validate(validate::Arguments),
    /// Write a small simulated cohort to try the other commands on
    Demo(demo::Arguments),
    /// Scattering moments of one cloud or graph, or one comparable row for each sample of a cohort
    Features(features::Arguments),
    /// Scattering values at each point of a cloud, or each node of a graph
    Embed(embed::Arguments),
    /// The lowest eigenvalues of the Laplacian of a cloud, a mesh or a graph
    Spectrum(spectrum::Arguments),
    /// Merge cells into a few hundred clusters by diffusion condensation
    Condense(condense::Arguments),
    /// Turn an FCS file, or any other table, into CSV or NPY
    Convert(convert::Arguments),
    /// Wavelet scattering of time series
    Series(series::Arguments),
    /// Wavelet scattering of images
    Image(image::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Inspect(arguments) => inspect::run(arguments),
            Self::Evaluate(arguments) => evaluate::run(arguments),
            Self::Fit(arguments) => fit::run(arguments),
            Self::Predict(arguments) => predict::run(arguments),
            Self::Validate(arguments) => validate::run(arguments),
            Self::Demo(arguments) => demo::run(arguments),
            Self::Features(arguments) => features::run(arguments),
            Self::Embed(arguments) => embed::run(arguments),
            Self::Spectrum(arguments) => spectrum::run(arguments),
            Self::Condense(arguments) => condense::run(arguments),
            Self::Convert(arguments) => convert::run(arguments),
            Self::Series(arguments) => series::run(arguments),
            Self::Image(arguments) => image::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}
