use std::path::PathBuf;

use anyhow::Result;
use mscat::media::{ArrayAxis, MediaTransform};
use mscat::options::{MediaOptions, TextOptions};

use super::media::{OutputOptions, scatter};

pub const ABOUT: &str = "Wavelet scattering of time series";
const EXAMPLES: &str = "Examples:
  mscat series speech.wav --invariance 0.064 -o speech.npy --plots figures
  mscat series *.wav --invariance 0.064 --log --segments 4 -o rows.csv
  mscat series batch.npy --filters kymatio --scales 8 --quality 12 -o coefficients.npy";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub struct Arguments {
    /// Recordings (WAV, FLAC; CSV with one column per channel; NPY), or one NPY batch with one row per item
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Samples per second, for CSV and NPY [default: a WAV file's own, or else 1]
    #[arg(long, value_name = "HERTZ", allow_negative_numbers = true)]
    sample_rate: Option<f64>,
    /// The columns of a CSV file to use [default: all numbers but times and counters]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The axes of an array, such as item,time,channel [default: as its shape shows]
    #[arg(long, value_name = "AXES", value_delimiter = ',')]
    axes: Option<Vec<ArrayAxis>>,
    /// Average the channels
    #[arg(long)]
    mono: bool,
    /// Crop each recording, or pad it with silence, about its centre
    #[arg(long, value_name = "SAMPLES")]
    length: Option<usize>,
    #[command(flatten)]
    network: MediaOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    outputs: OutputOptions,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { files, sample_rate, columns, axes, mono, length, network, text, outputs } = arguments;
    let transform = MediaTransform {
        columns,
        axes,
        mix_channels: mono,
        size: length.map(|length| vec![length]),
        dialect: text.dialect(),
        ..network.series(sample_rate)?
    };
    scatter(&files, transform, network.floor.is_some(), &outputs)
}
