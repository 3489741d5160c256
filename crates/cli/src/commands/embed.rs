use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mscat::cohort::Slide;
use mscat::formats::write_ply;
use mscat::options::{CellOptions, GraphOptions, MethodOptions, ScatteringOptions, TextOptions};
use mscat::progress::watched;
use mscat_report::surface::colours;
use ndarray::{Array1, s};

use crate::destination::Destination;
use crate::graph::write_by_node;
use crate::note;
use crate::progress::shown;
use crate::slide::read_slide;
use crate::subject::{Geometry, Subject};

pub const ABOUT: &str = "Scattering values at each point of a cloud, or each node of a graph";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// The points: a table with one row per point (CSV, TSV, NPY, FCS, h5ad) or a shape (PLY, OBJ, OFF, STL, XYZ).
    /// With --graph, the signals
    #[arg(required_unless_present = "graph")]
    cloud: Option<PathBuf>,
    /// Where to write: CSV, NPY if it ends in .npy, or if it ends in .ply the shape coloured by one column,
    /// positive red and negative blue [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Apply the low-pass filter to every column
    #[arg(long)]
    low_pass: bool,
    /// Write each signal's wavelet coefficients and low-pass part, with their signs, in place of the cascade
    #[arg(long, conflicts_with_all = ["low_pass", "order", "nonlinearity"])]
    signed: bool,
    /// Write only this column, named as in the CSV header: 'x|j=3', say [default: all; for PLY, the first
    /// signal's finest wavelet]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    options: ScatteringOptions,
    #[command(flatten)]
    method: MethodOptions,
    #[command(flatten)]
    graph: GraphOptions,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { cloud, output, low_pass, signed, column, cells, text, options, method, graph } =
        arguments;
    let source = graph.source(&method)?;
    let transform = options.transform(&method)?;
    let destination = Destination::open(
        output.as_deref(),
        if source.is_some() { &["csv", "npy"] } else { &["csv", "npy", "ply"] },
        cells.files().chain(cloud.as_deref()).chain(graph.graph.as_deref()).chain(options.signal_file()),
    )?;
    let asks_for_cloud = source.is_some()
        || low_pass
        || signed
        || destination.has_extension("ply")
        || options != ScatteringOptions::default()
        || method != MethodOptions::default();
    if let Some(slide) = read_slide(cloud.as_deref(), &cells, &text, asks_for_cloud)? {
        return of_slide(&slide, column.as_deref(), destination);
    }
    let subject = Subject::read(cloud.as_deref(), source.as_ref(), &transform, &options, &cells, &text)?;
    let Subject { geometry, place, names, signals } = &subject;
    let is_ply = destination.has_extension("ply");
    if let (Geometry::Cloud(file), Some(path), true) = (geometry, &cloud, is_ply) {
        let dimensions = file.points.values.ncols();
        ensure!(dimensions == 3, "{} has {dimensions} columns, but a PLY file needs 3", path.display());
    }

    let scattering = &transform.scattering;
    let header = if signed { scattering.wavelet_names(names) } else { scattering.embedding_names(names) };
    let each = header.len() / names.len().max(1);
    let columns = match &column {
        Some(name) => find(&header, name).map(|at| at..at + 1)?,
        None if is_ply => find(&header, &format!("{}|j=0", names[0])).map_or(0..1, |at| at..at + 1),
        None => 0..header.len(),
    };
    // Signals are transformed independently, so only those that will be written are needed.
    let needed = columns.start / each..columns.end.div_ceil(each);
    if !signed {
        scattering.validate_embedding(signals.nrows(), needed.len())?;
    }
    let manifold = subject.prepare(&transform, &method)?;
    let signals = signals.slice(s![.., needed.clone()]);
    let values = shown(|watcher| match (signed, low_pass) {
        (true, _) => scattering.wavelet_transform(&manifold, watched(signals, watcher)),
        (_, true) => scattering.smoothed_embedding(&manifold, watched(signals, watcher)),
        _ => scattering.embedding(&manifold, watched(signals, watcher)),
    });
    let values = values.with_context(|| place.display().to_string())?;
    let values = values.into_shape_with_order((signals.nrows(), needed.len() * each))?;
    let values = if let Geometry::Cloud(file) = geometry { file.weld.spread(values) } else { values };
    let values = values.slice(s![.., columns.start % each..columns.start % each + columns.len()]);
    let cloud = match geometry {
        Geometry::Cloud(file) if is_ply => file.points.cloud(),
        Geometry::Graph(graph) if !destination.has_extension("npy") => {
            return destination.write(|output| write_by_node(output, graph, &header[columns], values));
        }
        _ => return destination.write_table(&header[columns], values),
    };
    if column.is_none() {
        note(format_args!("coloured by '{}'; --column picks another", header[columns.start]));
    }
    destination.write(|output| write_ply(output, cloud.points, cloud.triangles, &colours(values.column(0))))
}

/// Each cell's neighbourhoods, and then its niche, counted from 1.
fn of_slide(slide: &Slide, column: Option<&str>, destination: Destination) -> Result<()> {
    let header = [slide.neighbourhood_names(), vec!["niche".into()]].concat();
    let columns =
        column.map(|name| find(&header, name)).transpose()?.map_or(0..header.len(), |at| at..at + 1);
    let (_, niches) = shown(|watcher| slide.niches(watcher))?;
    let niches: Array1<f32> =
        niches.iter().map(|niche| niche.map_or(f32::NAN, |niche| niche as f32 + 1.0)).collect();
    let mut values = shown(|watcher| slide.neighbourhoods(watcher))?;
    values.push_column(niches.view())?;
    destination.write_table(&header[columns.clone()], values.slice(s![.., columns]))
}

fn find(header: &[String], name: &str) -> Result<usize> {
    header.iter().position(|column| column == name).with_context(|| {
        let some = [0, 1, header.len() - 1].map(|at| &header[at.min(header.len() - 1)]);
        format!(
            "there is no column {name:?}: they are {:?}, {:?} and so on to {:?}",
            some[0], some[1], some[2]
        )
    })
}
