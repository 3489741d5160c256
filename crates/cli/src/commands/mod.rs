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

// Only the chosen command's options are built. They then say `ABOUT` again, or a flattened struct's comment would win.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(about = inspect::ABOUT)]
    Inspect(inspect::Arguments),
    #[command(about = evaluate::ABOUT)]
    Evaluate(evaluate::Arguments),
    #[command(about = fit::ABOUT)]
    Fit(fit::Arguments),
    #[command(about = predict::ABOUT)]
    Predict(predict::Arguments),
    #[command(about = validate::ABOUT)]
    Validate(validate::Arguments),
    #[command(about = demo::ABOUT)]
    Demo(demo::Arguments),
    #[command(about = features::ABOUT)]
    Features(features::Arguments),
    #[command(about = embed::ABOUT)]
    Embed(embed::Arguments),
    #[command(about = spectrum::ABOUT)]
    Spectrum(spectrum::Arguments),
    #[command(about = condense::ABOUT)]
    Condense(condense::Arguments),
    #[command(about = convert::ABOUT)]
    Convert(convert::Arguments),
    #[command(about = series::ABOUT)]
    Series(series::Arguments),
    #[command(about = image::ABOUT)]
    Image(image::Arguments),
    #[command(about = completions::ABOUT)]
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
