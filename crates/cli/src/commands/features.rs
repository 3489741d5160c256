use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mscat::formats::{CsvWriter, write_npy};
use mscat::progress::watched;
use mscat::{Options, scatter};
use ndarray::{Array2, ArrayView2, Axis, aview1};

use crate::destination::Destination;
use crate::progress::{Monitor, shown};
use crate::slide::read_slide;
use crate::study::open_study;
use crate::subject::Subject;

pub const ABOUT: &str =
    "Scattering moments of one cloud or graph, or one comparable row for each sample of a cohort";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// The points: a table with one row per point (CSV, TSV, NPY, FCS, h5ad) or a shape (PLY, OBJ, OFF, STL, XYZ).
    /// With --graph, the signals
    #[arg(value_name = "CLOUD", required_unless_present_any = ["cohort", "graph"])]
    points: Option<PathBuf>,
    /// Give one comparable row for each sample of a sheet, a long table or an .h5ad file
    #[arg(long, value_name = "SHEET", conflicts_with = "points")]
    cohort: Option<PathBuf>,
    /// Where to write, as CSV or, if it ends in .npy, as NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In place of moments, write the correlations between paths through each wavelet
    #[arg(long, conflicts_with_all = ["cohort", "moments"])]
    covariances: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(Arguments { points, cohort, output, covariances, options }: Arguments) -> Result<()> {
    match cohort {
        Some(sheet) => of_cohort(&sheet, output.as_deref(), &options),
        None => of_cloud(points.as_deref(), output.as_deref(), covariances, &options),
    }
}

fn of_cloud(path: Option<&Path>, output: Option<&Path>, covariances: bool, options: &Options) -> Result<()> {
    let graph = options.graph.source(&options.method)?;
    let transform = options.transform()?;
    let destination = Destination::table(output, options.files().chain(path))?;
    let asks_for_cloud = graph.is_some()
        || covariances
        || options.scattering != Default::default()
        || options.method != Default::default();
    if let Some(slide) = read_slide(path, &options.cells, &options.text, asks_for_cloud)? {
        let values = shown(|watcher| slide.features(watcher))?;
        return write(
            destination,
            || slide.featuriser().spatial_names(),
            &[slide.name()],
            aview1(&values).insert_axis(Axis(0)),
        );
    }
    let subject =
        Subject::read(path, graph.as_ref(), &transform, &options.scattering, &options.cells, &options.text)?;
    let manifold = subject.prepare(&transform, &options.method)?;
    let Subject { place, names, signals, .. } = subject;
    let scattering = &transform.scattering;
    let values: Result<Vec<f64>, scatter::Error> = shown(|watcher| {
        let signals = watched(signals.view(), watcher);
        Ok(match covariances {
            true => scattering.covariances(&manifold, signals)?.correlations().into_iter().collect(),
            false => scattering.moments(&manifold, signals)?.values.into_raw_vec_and_offset().0,
        })
    });
    let values = values.with_context(|| place.display().to_string())?;
    let header =
        || if covariances { scattering.correlation_names(&names) } else { scattering.feature_names(&names) };
    let sample = path.or(options.graph.graph.as_deref()).unwrap_or(&place);
    write(destination, header, &[&sample.to_string_lossy()], aview1(&values).insert_axis(Axis(0)))
}

fn of_cohort(sheet: &Path, output: Option<&Path>, options: &Options) -> Result<()> {
    let (cohort, config) = options.read(sheet.into())?;
    let destination = Destination::table(output, cohort.files().chain(options.files()))?;
    let monitor = Monitor::default();
    let watcher = monitor.watcher();
    let study = open_study(&cohort, &config, &monitor, &watcher)?;
    let features = monitor.during(|| study.features())?;
    let shape = (features.len(), features.first().map_or(0, |row| row.moments.len()));
    let values = Array2::from_shape_vec(shape, features.into_iter().flat_map(|row| row.moments).collect())?;
    let samples: Vec<&str> = study.cohort().samples().iter().map(|sample| sample.name.as_str()).collect();
    write(destination, || study.featuriser().names(), &samples, values.view())
}

fn write(
    destination: Destination,
    names: impl FnOnce() -> Vec<String>,
    samples: &[&str],
    values: ArrayView2<f64>,
) -> Result<()> {
    if destination.has_extension("npy") {
        return destination.write(|output| write_npy(output, values));
    }
    let mut header = names();
    header.insert(0, "sample".to_owned());
    destination.write(|output| {
        let mut csv = CsvWriter::new(output, &header)?;
        samples.iter().zip(values.rows()).try_for_each(|(name, row)| csv.row(&[name], row.iter().copied()))
    })
}
