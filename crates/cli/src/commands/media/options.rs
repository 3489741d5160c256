//! The options that `series` and `image` both take.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use mscat::euclidean::{Border, FeatureSettings, limits};

#[derive(clap::Args)]
pub struct MediaOptions {
    #[command(flatten)]
    pub network: NetworkOptions,
    #[command(flatten)]
    pub features: FeatureOptions,
    #[command(flatten)]
    pub outputs: OutputOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum FilterFamily {
    Morlet,
    Kymatio,
}

#[derive(Clone, Copy, ValueEnum)]
enum BorderName {
    Reflect,
    Periodic,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
pub struct NetworkOptions {
    /// The averaging scale, in seconds or pixels. Set it for a large input: the cost grows with it [default: half the
    /// length, or half the smaller side]
    #[arg(long, value_name = "SCALE", allow_negative_numbers = true)]
    pub invariance: Option<f64>,
    /// Wavelets an octave in each bank, up to 64; later banks have 1 [default: 8,1 for series, but 1,1 for images
    /// and Kymatio's filters]
    #[arg(long, value_name = "Q1,Q2", value_delimiter = ',')]
    quality: Option<Vec<usize>>,
    /// The number of filter banks, up to 8 [default: 2, or as many as there are quality factors]
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=limits::BANKS as i64))]
    order: Option<u8>,
    /// `kymatio` gives the numbers and layout of Kymatio 0.3.0
    #[arg(long, default_value = "morlet")]
    filters: FilterFamily,
    /// Kymatio's J, for its filters: up to 24, and 2^J must fit in the input
    #[arg(long, value_name = "J")]
    scales: Option<usize>,
    /// How the input continues beyond its ends
    #[arg(long, default_value = "reflect")]
    border: BorderName,
    /// Each step doubles the rate of the results, up to the input's
    #[arg(long, value_name = "STEPS", default_value_t = 0)]
    pub oversampling: u32,
    /// Keep the paths that carry almost no energy
    #[arg(long)]
    pub no_prune: bool,
    /// The type of the arithmetic and the results
    #[arg(long, default_value = "f32")]
    pub precision: Precision,
}

impl NetworkOptions {
    /// Kymatio's J, if its filters are chosen.
    pub fn scales(&self) -> Result<Option<usize>> {
        match (self.filters, self.scales) {
            (FilterFamily::Morlet, None) | (FilterFamily::Kymatio, Some(_)) => Ok(self.scales),
            (FilterFamily::Kymatio, None) => bail!("--filters kymatio needs --scales J"),
            (FilterFamily::Morlet, Some(_)) => {
                bail!("--scales is Kymatio's J: add --filters kymatio, or set --invariance instead")
            }
        }
    }

    /// One quality factor a bank.
    pub fn quality(&self, default: &[usize]) -> Result<Vec<usize>> {
        let mut quality = self.quality.clone().unwrap_or(vec![default[0]]);
        let banks = self.order.map_or(quality.len().max(default.len()), usize::from);
        ensure!(quality.len() <= banks, "--quality names {} banks, but --order is {banks}", quality.len());
        quality.resize(banks, 1);
        Ok(quality)
    }

    pub fn border(&self) -> Border {
        match self.border {
            BorderName::Reflect => Border::Reflect,
            BorderName::Periodic => Border::Periodic,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Features")]
pub struct FeatureOptions {
    /// Divide each path by its parent
    #[arg(long)]
    normalise: bool,
    /// Take the natural logarithm
    #[arg(long)]
    log: bool,
    /// Average over this many stretches of time, or a grid with this many cells a side [default: keep every frame]
    #[arg(long, value_name = "COUNT")]
    segments: Option<usize>,
    /// Added before a division or logarithm, so that silence stays finite
    #[arg(long, default_value_t = FeatureSettings::default().floor, allow_negative_numbers = true)]
    floor: f64,
}

impl FeatureOptions {
    pub fn resolve(&self) -> FeatureSettings {
        let &Self { normalise, log, segments, floor } = self;
        FeatureSettings { normalise, log, segments, floor, pool_rotations: false }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Where to write: CSV with one row an item or, if it ends in .npy, the whole array [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a CSV table that describes each path
    #[arg(long, value_name = "FILE")]
    pub paths: Option<PathBuf>,
    /// Also draw the filter bank, the Littlewood-Paley sum and the first item's scattergram here, as SVG
    #[arg(long, value_name = "DIR")]
    pub plots: Option<PathBuf>,
    /// Also write each path's modulus before averaging here, as NPY; for one input file
    #[arg(long, value_name = "DIR")]
    pub scalograms: Option<PathBuf>,
}
