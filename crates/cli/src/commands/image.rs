use std::path::PathBuf;

use anyhow::Result;
use mscat::euclidean::{FeatureSettings, ImageSettings};
use mscat::media::{Domain, MediaTransform};

use super::media::{MediaOptions, scatter};

const EXAMPLES: &str = "Examples:
  mscat image photo.jpg --invariance 32 -o photo.npy --plots figures
  mscat image *.png --grey --invariance 32 --log --segments 1 --pool-rotations -o rows.csv
  mscat image batch.npy --filters kymatio --scales 2 -o coefficients.npy";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Images (PNG, JPEG, NPY), or one NPY batch whose first axis is the items
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Average the colours
    #[arg(long)]
    grey: bool,
    /// Crop each image, or pad it with black, about its centre
    #[arg(long, value_name = "ROWSxCOLUMNS", value_delimiter = 'x')]
    size: Option<Vec<usize>>,
    /// Angles over half a turn, up to 32: one count, or one for each bank [default: 6; 8 with Kymatio's filters]
    #[arg(long, value_name = "L", value_delimiter = ',', help_heading = "Network")]
    rotations: Option<Vec<usize>>,
    /// Average the paths that differ only by a rotation
    #[arg(long, help_heading = "Features")]
    pool_rotations: bool,
    #[command(flatten)]
    shared: MediaOptions,
}

pub fn run(Arguments { files, grey, size, rotations, pool_rotations, shared }: Arguments) -> Result<()> {
    let MediaOptions { network, features, outputs } = shared;
    let defaults = network.scales()?.map_or_else(ImageSettings::default, ImageSettings::kymatio);
    let settings = ImageSettings {
        invariance: network.invariance,
        quality: network.quality(&defaults.quality)?,
        rotations: rotations.unwrap_or(defaults.rotations),
        filters: defaults.filters,
        border: network.border(),
        oversampling: network.oversampling,
        prune: !network.no_prune,
    };
    let features = FeatureSettings { pool_rotations, ..features.resolve() };
    let transform =
        MediaTransform { mix_channels: grey, size, ..MediaTransform::new(Domain::Image(settings), features) };
    scatter(&files, transform, network.precision, &outputs)
}
