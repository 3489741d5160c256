use std::path::PathBuf;

use anyhow::{Context, Result};
use mscat::diffusion::condensation::condense;
use mscat::options::{CellOptions, TextOptions};
use mscat::progress::watched;
use ndarray::{Array2, Axis, concatenate};

use crate::cloud::read_points;
use crate::destination::Destination;
use crate::note;
use crate::progress::shown;

pub const ABOUT: &str = "Merge cells into a few hundred clusters by diffusion condensation";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// The cells: a table with one row per cell (CSV, TSV, NPY, FCS, h5ad)
    cloud: PathBuf,
    /// Stop once there are fewer clusters than this
    #[arg(long, value_name = "COUNT", default_value_t = 500)]
    below: usize,
    /// Where to write each cluster's centroid and size, as CSV or NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write each cell's cluster, as a row of the centroids counted from 0
    #[arg(long, value_name = "FILE")]
    clusters: Option<PathBuf>,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    text: TextOptions,
}

pub fn run(Arguments { cloud: path, below, output, clusters, cells, text }: Arguments) -> Result<()> {
    let inputs = || [path.as_path()].into_iter().chain(cells.files());
    let destination = Destination::table(output.as_deref(), inputs())?;
    let membership = clusters
        .map(|file| Destination::table(Some(&file), inputs())?.apart_from([&destination]))
        .transpose()?;
    let cells = read_points(&path, &cells, &text)?;
    let condensed = shown(|watcher| condense(watched(cells.values.view(), watcher), below))
        .with_context(|| path.display().to_string())?;
    note(format_args!(
        "cells: {}, clusters: {}, steps: {}",
        condensed.clusters.len(),
        condensed.sizes.len(),
        condensed.steps
    ));

    if let Some(membership) = membership {
        membership.write_table(&["cluster"], column(&condensed.clusters).view())?;
    }
    let header = [cells.columns, vec!["size".to_owned()]].concat();
    destination
        .write_table(&header, concatenate![Axis(1), condensed.centroids, column(&condensed.sizes)].view())
}

fn column(counts: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((counts.len(), 1), |(row, _)| counts[row] as f64)
}
