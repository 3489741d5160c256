use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mscat::GraphSource;
use mscat::options::{CellOptions, GraphOptions, MethodName, MethodOptions, TextOptions};
use mscat::progress::watched;
use mscat::scatter::Scattering;
use ndarray::{Axis, aview1};

use crate::cloud::{CloudFile, report_estimates};
use crate::destination::Destination;
use crate::graph::read_graph;
use crate::progress::shown;

pub const ABOUT: &str = "The lowest eigenvalues of the Laplacian of a cloud, a mesh or a graph";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// The points: a table with one row per point (CSV, TSV, NPY, FCS) or a shape (PLY, OBJ, OFF, STL, XYZ)
    #[arg(required_unless_present = "graph", conflicts_with = "graph")]
    cloud: Option<PathBuf>,
    /// Where to write, as CSV or, if it ends in .npy, as NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    method: MethodOptions,
    #[command(flatten)]
    graph: GraphOptions,
}

pub fn run(Arguments { cloud, output, cells, text, method, graph }: Arguments) -> Result<()> {
    let inputs = cells.files().chain(cloud.as_deref()).chain(graph.graph.as_deref());
    let destination = Destination::table(output.as_deref(), inputs)?;
    let values = match graph.source(&MethodOptions::default())? {
        Some(source) => {
            let is_plain = cells == CellOptions::default() && text == TextOptions::default();
            ensure!(is_plain, "the options on cells and text tables do not apply to --graph");
            of_graph(&source, &method)?
        }
        None => of_cloud(&cloud.unwrap_or_default(), &cells, &text, &method)?,
    };
    destination.write_table(&["eigenvalue"], aview1(&values).insert_axis(Axis(1)))
}

fn of_graph(source: &GraphSource, asked: &MethodOptions) -> Result<Vec<f64>> {
    let laplacian = asked.graph_laplacian()?;
    let graph = read_graph(source, None)?;
    shown(|watcher| graph.eigenvalues(laplacian, asked.eigenpairs, Scattering::default().tolerance, watcher))
        .with_context(|| source.path.display().to_string())
}

fn of_cloud(path: &Path, cells: &CellOptions, text: &TextOptions, asked: &MethodOptions) -> Result<Vec<f64>> {
    let method = asked.resolve(MethodName::Spectral)?;
    let file = CloudFile::read(path, cells, text)?;
    let place = || path.display().to_string();
    let method = shown(|watcher| method.with_geometry_of(watched(&[file.cloud()][..], watcher)))
        .with_context(place)?;
    report_estimates(asked, &method);
    let tolerance = Scattering::default().tolerance;
    let pairs =
        shown(|watcher| method.eigenpairs_watched(file.cloud(), tolerance, watcher)).with_context(place)?;
    Ok(pairs.values)
}
