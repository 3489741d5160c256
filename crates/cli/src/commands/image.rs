use std::path::PathBuf;

use anyhow::Result;
use mscat::media::{ArrayAxis, MediaTransform};
use mscat::options::MediaOptions;

use super::media::{OutputOptions, scatter};

pub const ABOUT: &str = "Wavelet scattering of images";
const EXAMPLES: &str = "Examples:
  mscat image photo.jpg --invariance 32 -o photo.npy --plots figures
  mscat image *.png --grey --invariance 32 --log --segments 1 --pool-rotations -o rows.csv
  mscat image batch.npy --filters kymatio --scales 2 -o coefficients.npy";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub struct Arguments {
    /// Images (PNG, JPEG, NPY), or one NPY batch whose first axis is the items
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The axes of an array, such as item,row,column,channel [default: as its shape shows]
    #[arg(long, value_name = "AXES", value_delimiter = ',')]
    axes: Option<Vec<ArrayAxis>>,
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
    network: MediaOptions,
    #[command(flatten)]
    outputs: OutputOptions,
}

pub fn run(
    Arguments { files, axes, grey, size, rotations, pool_rotations, network, outputs }: Arguments,
) -> Result<()> {
    let transform =
        MediaTransform { axes, mix_channels: grey, size, ..network.image(rotations, pool_rotations)? };
    scatter(&files, transform, network.floor.is_some(), &outputs)
}
