//! Time and peak memory of the `mscat` command at a usual size and at ten times that, on simulated inputs.

use std::fs::File;
use std::io::BufWriter;

use anyhow::Result;
use mscat::formats::CsvWriter;
use mscat_datasets::clouds::{Cloud, white_noise};
use mscat_datasets::surfaces::sphere::uniform_points;

use super::workbench::Workbench;
use super::{Setup, seconds};

/// What grows, its usual size, and what writes an input of some size and gives the command's arguments.
type Axis = (&'static str, usize, fn(&Workbench, usize) -> Result<String>);

const AXES: &[Axis] = &[
    ("cells x 24, all pairs", 2_000, |bench, size| on(bench, Cloud::Cells, [size, 24], "features")),
    ("points of a surface, all pairs", 5_000, |bench, size| {
        on(bench, Cloud::SwissRoll, [size, 3], "features")
    }),
    ("cells x 14, 15 neighbours", 100_000, |bench, size| {
        on(bench, Cloud::Cells, [size, 14], "features --neighbours 15")
    }),
    ("cells x 14, embedded", 1_000, |bench, size| on(bench, Cloud::Cells, [size, 14], "embed")),
    ("cells x 14, condensed", 100_000, |bench, size| on(bench, Cloud::Cells, [size, 14], "condense")),
    ("dimensions of 2000 cells", 200, |bench, size| on(bench, Cloud::Cells, [2_000, size], "features")),
    ("signals on 2000 cells", 1_000, |bench, size| {
        bench.save("signals.npy", white_noise(2_000, size, 1).view())?;
        on(bench, Cloud::Cells, [2_000, 24], "features --signals signals.npy")
    }),
    ("points of a sphere, spectral", 5_000, |bench, size| on_sphere(bench, size, 100)),
    ("eigenpairs on 10000 points", 50, |bench, size| on_sphere(bench, 10_000, size)),
    ("samples of 300 cells x 12, features", 200, |bench, size| {
        on_cohort(bench, size, "features -o out.npy --cohort")
    }),
    ("samples of 300 cells x 12, evaluated", 200, |bench, size| on_cohort(bench, size, "evaluate")),
    ("values in each of 8 series", 100_000, |bench, size| on_batch(bench, &[8, size], "series")),
    ("images of 64 x 64", 200, |bench, size| on_batch(bench, &[size, 64, 64], "image")),
];

pub fn run(setup: &Setup) -> Result<()> {
    let bench = Workbench::new(setup)?;
    println!(
        "| simulated, on {} threads | time | ten times as many | peak memory |\n|---|---|---|---|",
        bench.threads
    );
    for &(name, size, prepare) in AXES {
        let [time, memory] = bench.footprint(&prepare(&bench, size)?)?;
        let [long, large] = bench.footprint(&prepare(&bench, 10 * size)?)?;
        let (ratio, time, long) = (long / time, seconds(time), seconds(long));
        println!("| {size} {name} | {time} | {long} ({ratio:.0}x) | {memory:.0} MB, {large:.0} MB |");
    }
    Ok(())
}

fn on(bench: &Workbench, cloud: Cloud, [points, dimensions]: [usize; 2], command: &str) -> Result<String> {
    bench.save("points.npy", cloud.sample(points, dimensions, 0).view())?;
    Ok(format!("{command} points.npy -o out.npy"))
}

fn on_sphere(bench: &Workbench, points: usize, eigenpairs: usize) -> Result<String> {
    bench.save("points.npy", uniform_points(points, 0).view())?;
    Ok(format!("features points.npy --method spectral --eigenpairs {eigenpairs} -o out.npy"))
}

fn on_cohort(bench: &Workbench, samples: usize, command: &str) -> Result<String> {
    let markers = (0..12).map(|marker| format!("CD{marker}"));
    let header: Vec<String> = ["sample".into(), "label".into()].into_iter().chain(markers).collect();
    let mut table = CsvWriter::new(BufWriter::new(File::create(bench.path("cohort.csv"))?), &header)?;
    for sample in 0..samples {
        let names = [format!("simulated-{sample}"), ["control", "case"][sample % 2].into()];
        for cell in Cloud::Cells.sample(300, 12, 2 * sample as u64).outer_iter() {
            table.row(&names, cell.iter().copied())?;
        }
    }
    Ok(format!("{command} cohort.csv"))
}

fn on_batch(bench: &Workbench, shape: &[usize], command: &str) -> Result<String> {
    let noise = white_noise(shape.iter().product(), 1, 0).mapv(|value| value as f32);
    bench.save("batch.npy", noise.into_shape_with_order(shape)?.view())?;
    Ok(format!("{command} batch.npy -o out.npy"))
}
