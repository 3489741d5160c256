use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mscat::formats::write_ply;
use mscat::options::{CellOptions, MethodOptions, ScatteringOptions, TextOptions};
use mscat::progress::watched;
use mscat_report::surface::colours;
use ndarray::s;

use crate::cloud::CloudFile;
use crate::destination::Destination;
use crate::note;
use crate::progress::shown;

#[derive(clap::Args)]
pub struct Arguments {
    /// The points: a table with one row per point (CSV, TSV, NPY, FCS, h5ad) or a shape (PLY, OBJ, OFF, STL, XYZ)
    cloud: PathBuf,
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
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { cloud: path, output, low_pass, signed, column, cells, text, options, method } = arguments;
    let transform = options.transform(&method)?;
    let destination = Destination::open(
        output.as_deref(),
        &["csv", "npy", "ply"],
        cells.files().chain([path.as_path()]).chain(options.signal_file()),
    )?;
    let file = CloudFile::read(&path, &cells, &text)?;
    let cloud = file.points.cloud();
    let is_ply = destination.has_extension("ply");
    let dimensions = cloud.points.ncols();
    ensure!(
        !is_ply || dimensions == 3,
        "{} has {dimensions} columns, but a PLY file needs 3",
        path.display()
    );

    let (names, signals) = file.signals(&transform, options.signal_file())?;
    let scattering = &transform.scattering;
    let header = if signed { scattering.wavelet_names(&names) } else { scattering.embedding_names(&names) };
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
    let manifold = file.prepare(&transform, &method)?;
    let signals = signals.slice(s![.., needed.clone()]);
    let values = shown(|watcher| match (signed, low_pass) {
        (true, _) => scattering.wavelet_transform(&manifold, watched(signals, watcher)),
        (_, true) => scattering.smoothed_embedding(&manifold, watched(signals, watcher)),
        _ => scattering.embedding(&manifold, watched(signals, watcher)),
    });
    let values = values.with_context(|| options.signal_file().unwrap_or(&path).display().to_string())?;
    let values = file.weld.spread(values.into_shape_with_order((signals.nrows(), needed.len() * each))?);
    let values = values.slice(s![.., columns.start % each..columns.start % each + columns.len()]);
    if !is_ply {
        return destination.write_table(&header[columns], values);
    }
    if column.is_none() {
        note(format_args!("coloured by '{}'; --column picks another", header[columns.start]));
    }
    destination.write(|output| write_ply(output, cloud.points, cloud.triangles, &colours(values.column(0))))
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
