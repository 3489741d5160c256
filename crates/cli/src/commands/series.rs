use std::path::PathBuf;

use anyhow::Result;
use mscat::euclidean::SeriesSettings;
use mscat::media::{Domain, MediaTransform};

use super::media::{MediaOptions, scatter};

const EXAMPLES: &str = "Examples:
  mscat series speech.wav --invariance 0.064 -o speech.npy --plots figures
  mscat series *.wav --invariance 0.064 --log --segments 4 -o rows.csv
  mscat series batch.npy --filters kymatio --scales 8 --quality 12 -o coefficients.npy";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Recordings (WAV; CSV with one column a channel; NPY), or one NPY batch with one row an item
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Samples a second, for CSV and NPY [default: a WAV file's own, or else 1]
    #[arg(long, value_name = "HERTZ", allow_negative_numbers = true)]
    sample_rate: Option<f64>,
    /// The columns of a CSV file to use [default: every numeric one but t, time and timestamp]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// Average the channels
    #[arg(long)]
    mono: bool,
    /// Crop each recording, or pad it with silence, about its centre
    #[arg(long, value_name = "SAMPLES")]
    length: Option<usize>,
    #[command(flatten)]
    shared: MediaOptions,
}

pub fn run(Arguments { files, sample_rate, columns, mono, length, shared }: Arguments) -> Result<()> {
    let MediaOptions { network, features, outputs } = shared;
    let defaults = network.scales()?.map_or_else(SeriesSettings::default, SeriesSettings::kymatio);
    let settings = SeriesSettings {
        sample_rate: sample_rate.unwrap_or(defaults.sample_rate),
        invariance: network.invariance,
        quality: network.quality(&defaults.quality)?,
        filters: defaults.filters,
        border: network.border(),
        oversampling: network.oversampling,
        prune: !network.no_prune,
    };
    let transform = MediaTransform {
        columns,
        mix_channels: mono,
        size: length.map(|length| vec![length]),
        ..MediaTransform::new(Domain::Series(settings), features.resolve())
    };
    scatter(&files, transform, network.precision, &outputs)
}
