//! What `series` and `image` share: the run and its outputs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use mscat::euclidean::{self, Network, Real};
use mscat::formats::{CsvWriter, NpyElement, write_npy};
use mscat::media::{Featuriser, Media, MediaError, MediaTransform, Mismatch, spell_axes};
use mscat_report::filters::{filter_bank, littlewood_paley, scattergram};
use ndarray::{ArrayD, Axis, stack};

use crate::destination::Destination;
use crate::note;

/// Below this peak, the default floor is a share of the peak. Above it the floor is fixed, so that the features of
/// separate runs compare.
const SMALL: f64 = 0.01;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Precision {
    F32,
    F64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Where to write: CSV with one row per item or, if it ends in .npy, the whole array [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The type of the arithmetic and the results
    #[arg(long, default_value = "f32")]
    precision: Precision,
    /// Also write a CSV table that describes each path
    #[arg(long, value_name = "FILE")]
    paths: Option<PathBuf>,
    /// Also draw the filter bank, the Littlewood-Paley sum and the first item's scattergram here, as SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// Also write each path's modulus before averaging here, as NPY; for one input file
    #[arg(long, value_name = "DIR")]
    scalograms: Option<PathBuf>,
}

/// Scatters the files, and writes all that was asked for.
pub fn scatter(
    files: &[PathBuf],
    transform: MediaTransform,
    has_floor: bool,
    outputs: &OutputOptions,
) -> Result<()> {
    ensure!(files.len() == 1 || outputs.scalograms.is_none(), "--scalograms takes one input file at a time");
    match outputs.precision {
        Precision::F32 => scatter_as::<f32>(files, transform, has_floor, outputs),
        Precision::F64 => scatter_as::<f64>(files, transform, has_floor, outputs),
    }
}

fn scatter_as<T: Real + NpyElement>(
    files: &[PathBuf],
    mut transform: MediaTransform,
    has_floor: bool,
    outputs: &OutputOptions,
) -> Result<()> {
    let open = |path: Option<&Path>, formats: &[&str]| {
        Destination::open(path, formats, files.iter().map(PathBuf::as_path))
    };
    let destination = open(outputs.output.as_deref(), &["csv", "npy"])?;
    let table_of_paths = outputs
        .paths
        .as_deref()
        .map(|path| open(Some(path), &["csv"])?.apart_from([&destination]))
        .transpose()?;
    let open_inside = |folder: &Path, name: &str| {
        open(Some(&inside(folder, name)?), &["svg", "npy"])?
            .apart_from(table_of_paths.iter().chain([&destination]))
    };

    let first = if files.len() == 1 { transform.read_batch(&files[0]) } else { transform.read(&files[0]) }?;
    let peak = first.peak();
    if !has_floor && peak.is_normal() && peak < SMALL {
        transform.features.unit = peak;
    }
    let axes = spell_axes(first.stored_axes());
    let (items, featuriser) = (first.items(), Featuriser::like(transform, &first));
    let prepared =
        featuriser.prepare::<T>().map_err(with_remedy).with_context(|| files[0].display().to_string())?;
    let (network, transform) = (prepared.network(), featuriser.transform());
    // Too many columns are refused before the work.
    let names = (!destination.has_extension("npy")).then(|| prepared.names()).transpose()?;
    let kept = (outputs.plots.is_some() || outputs.scalograms.is_some()).then(|| first.clone());
    let features = match files {
        [_] => prepared.features(first).map_err(with_remedy)?,
        _ => stacked(&prepared.features_of_files(files).map_err(with_remedy)?)?,
    };
    let paths = network.feature_paths(&transform.features);
    note(format_args!(
        "items: {}, channels: {}, paths: {}, invariance scale: {}, shape: {:?}, axes read: {axes}",
        items * files.len(),
        featuriser.channels(),
        paths.len(),
        network.invariance(),
        features.shape()
    ));

    if let Some((folder, media)) = outputs.plots.as_deref().zip(kept.as_ref()) {
        for (name, figure) in figures(network, transform.domain.sample_rate(), media)? {
            open_inside(folder, name)?.write(|output| output.write_all(figure.as_bytes()))?;
        }
    }
    if let Some((folder, media)) = outputs.scalograms.as_deref().zip(kept.as_ref()) {
        for (path, scalogram) in network.paths().iter().zip(network.scalograms(&media.to_array::<T>())?) {
            open_inside(folder, &format!("{path}.npy"))?
                .write(|output| write_npy(output, scalogram.view()))?;
        }
    }
    if let Some(table) = table_of_paths {
        table.write(|output| write_paths(output, &paths, network.paths()))?;
    }
    let Some(names) = names else { return destination.write(|output| write_npy(output, features.view())) };
    let (label, labels): (_, Vec<_>) = match items {
        1 => ("file", files.iter().map(|file| file.display().to_string()).collect()),
        _ => ("item", (0..items).map(|item| item.to_string()).collect()),
    };
    let header = [vec![label.to_owned()], names].concat();
    let values = features.as_slice().expect("the layout is standard");
    destination.write(|output| {
        let mut csv = CsvWriter::new(output, &header)?;
        let mut rows = labels.iter().zip(values.chunks(header.len() - 1));
        rows.try_for_each(|(label, row)| csv.row(&[label], row.iter().map(|&value| value.into())))
    })
}

/// Adds the options that would help.
fn with_remedy(error: MediaError) -> anyhow::Error {
    let remedy = match &error {
        MediaError::Mismatch { cause: Mismatch::Channels { .. }, .. } => "--mono or --grey averages them",
        MediaError::Mismatch { cause: Mismatch::Columns { .. }, .. } => "--columns chooses them by name",
        MediaError::Mismatch { cause: Mismatch::Size { .. }, .. } => "--length or --size makes them equal",
        MediaError::Network(euclidean::Error::InvarianceTooLong { unit: "samples", .. }) => {
            "--invariance is in seconds if there is a sample rate, and --length pads"
        }
        _ => return error.into(),
    };
    anyhow!("{error} ({remedy})")
}

/// One array, whose first axis is the files.
fn stacked<T: Real>(features: &[ArrayD<T>]) -> Result<ArrayD<T>> {
    let shaped_alike: Result<Vec<_>, _> =
        features.iter().map(|each| each.view().into_shape_with_order(features[0].shape())).collect();
    Ok(stack(Axis(0), &shaped_alike?)?)
}

fn inside(folder: &Path, name: &str) -> Result<PathBuf> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder.join(name))
}

/// The scattergram is of the first item's first channel.
fn figures<T: Real>(
    network: &Network<T>,
    sample_rate: f64,
    media: &Media,
) -> Result<[(&'static str, String); 3]> {
    let mut input = media.to_array::<T>();
    while input.ndim() > media.size().len() {
        input = input.index_axis_move(Axis(0), 0);
    }
    Ok([
        ("filters.svg", filter_bank(network, sample_rate)?),
        ("littlewood-paley.svg", littlewood_paley(network, sample_rate)?),
        ("scattergram.svg", scattergram(network, sample_rate, input.view())?),
    ])
}

/// One line for each row of the feature matrix. Parents are named as in `all`, the paths before any pooling.
fn write_paths(output: impl Write, paths: &[&euclidean::Path], all: &[euclidean::Path]) -> io::Result<()> {
    let banks = all.last().map_or(0, euclidean::Path::order);
    let has_angles = all.iter().flat_map(|path| &path.wavelets).any(|wavelet| wavelet.angle.is_some());
    let fields = &["scale", "frequency", "bandwidth", "angle"][..3 + usize::from(has_angles)];
    let mut header = ["row", "name", "order", "parent", "stride"].map(String::from).to_vec();
    header.extend((1..=banks).flat_map(|bank| fields.iter().map(move |field| format!("{field}{bank}"))));

    let mut csv = CsvWriter::new(output, &header)?;
    for (row, path) in paths.iter().enumerate() {
        let parent = path.parent.map(|parent| all[parent].to_string()).unwrap_or_default();
        let mut line = vec![
            row.to_string(),
            path.to_string(),
            path.order().to_string(),
            parent,
            path.stride.to_string(),
        ];
        for wavelet in &path.wavelets {
            let values =
                [wavelet.scale as f64, wavelet.frequency, wavelet.bandwidth].into_iter().chain(wavelet.angle);
            line.extend(values.map(|value| value.to_string()));
        }
        line.resize(header.len(), String::new());
        csv.text_row(&line)?;
    }
    Ok(())
}
