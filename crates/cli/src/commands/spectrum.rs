use std::path::PathBuf;

use anyhow::{Context, Result};
use mscat::options::{CellOptions, MethodName, MethodOptions, TextOptions};
use mscat::progress::watched;
use mscat::scatter::Scattering;
use ndarray::{Axis, aview1};

use crate::cloud::{CloudFile, report_estimates};
use crate::destination::Destination;
use crate::progress::shown;

#[derive(clap::Args)]
pub struct Arguments {
    /// The points: a table with one row per point (CSV, TSV, NPY, FCS) or a shape (PLY, OBJ, OFF, STL, XYZ)
    cloud: PathBuf,
    /// Where to write, as CSV or, if it ends in .npy, as NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    method: MethodOptions,
}

pub fn run(Arguments { cloud: path, output, cells, text, method: asked }: Arguments) -> Result<()> {
    let method = asked.resolve(MethodName::Spectral)?;
    let destination = Destination::table(output.as_deref(), cells.files().chain([path.as_path()]))?;
    let file = CloudFile::read(&path, &cells, &text)?;
    let place = || path.display().to_string();
    let method = shown(|watcher| method.with_geometry_of(watched(&[file.cloud()][..], watcher)))
        .with_context(place)?;
    report_estimates(&asked, &method);
    let tolerance = Scattering::default().tolerance;
    let pairs =
        shown(|watcher| method.eigenpairs(watched(file.cloud(), watcher), tolerance)).with_context(place)?;
    destination.write_table(&["eigenvalue"], aview1(&pairs.values).insert_axis(Axis(1)))
}
