use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mscat::formats::{CsvWriter, write_npy};
use mscat::scatter;
use ndarray::Array2;

use crate::options::{
    CloudFile, CohortOptions, Destination, SampleOptions, open_study, progress_bar, scattering_with_bar,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The points: a table with one row a point (CSV, TSV, NPY, FCS, h5ad) or a shape (PLY, OBJ, OFF, XYZ)
    #[arg(required_unless_present = "cohort")]
    cloud: Option<PathBuf>,
    /// Give one comparable row for each sample of a sheet, a long table or an .h5ad file
    #[arg(long, value_name = "SHEET", conflicts_with = "cloud")]
    cohort: Option<PathBuf>,
    /// Where to write, as CSV or, if it ends in .npy, as NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In place of moments, write the correlations between paths through each wavelet
    #[arg(long, conflicts_with_all = ["cohort", "moments"])]
    covariances: bool,
    #[command(flatten)]
    options: CohortOptions,
}

pub fn run(Arguments { cloud, cohort, output, covariances, options }: Arguments) -> Result<()> {
    match cohort {
        Some(sheet) => of_cohort(&sheet, output.as_deref(), &options),
        None => of_cloud(&cloud.unwrap_or_default(), output.as_deref(), covariances, &options),
    }
}

fn of_cloud(path: &Path, output: Option<&Path>, covariances: bool, options: &CohortOptions) -> Result<()> {
    let CohortOptions { samples, preparation, transform: options, .. } = options;
    ensure!(
        *samples == SampleOptions::default(),
        "the options listed under Cohort in --help need --cohort SHEET"
    );
    let transform = options.resolve()?;
    let destination =
        Destination::table(output, preparation.files().chain([path]).chain(options.signal_file()))?;
    let file = CloudFile::read_with(path, preparation)?;
    let (names, signals) = file.signals(&transform, options.signal_file())?;
    let (manifold, scattering) = (file.prepare(&transform)?, &transform.scattering);
    let values: Result<_, scatter::Error> = scattering_with_bar(&manifold, |manifold| match covariances {
        true => Ok(scattering.covariances(manifold, signals.view())?.correlations().into_iter().collect()),
        false => Ok(scattering.moments(manifold, signals.view())?.values.into_raw_vec_and_offset().0),
    });
    let values = values.with_context(|| options.signal_file().unwrap_or(path).display().to_string())?;
    let header =
        || if covariances { scattering.correlation_names(&names) } else { scattering.feature_names(&names) };
    write(destination, header, vec![(path.to_string_lossy().into_owned(), values)])
}

fn of_cohort(sheet: &Path, output: Option<&Path>, options: &CohortOptions) -> Result<()> {
    let (config, watcher) = (options.resolve()?, progress_bar());
    let cohort = options.read(sheet, &config)?;
    let destination = Destination::table(output, options.inputs(&cohort))?;
    let study = open_study(&cohort, &config, &watcher)?;
    let rows = study.cohort().samples().iter().zip(study.features()?);
    let rows = rows.map(|(sample, features)| (sample.name.clone(), features.moments)).collect();
    write(destination, || study.featuriser().names(), rows)
}

fn write(
    destination: Destination,
    names: impl FnOnce() -> Vec<String>,
    rows: Vec<(String, Vec<f64>)>,
) -> Result<()> {
    if destination.has_extension("npy") {
        let table = Array2::from_shape_fn((rows.len(), rows[0].1.len()), |(row, column)| rows[row].1[column]);
        return destination.write(|output| write_npy(output, table.view()));
    }
    let mut header = names();
    header.insert(0, "sample".to_owned());
    destination.write(|output| {
        let mut csv = CsvWriter::new(output, &header)?;
        rows.into_iter().try_for_each(|(name, moments)| csv.row(&[name], moments))
    })
}
