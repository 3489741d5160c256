//! The spatial features of one simulated slide.

use std::fs::File;
use std::io::BufWriter;

use anyhow::Result;
use mscat::formats::write_csv;
use mscat::tissue::{Scales, Signal, Spatial, Tissue};
use mscat_datasets::clouds::white_noise;
use mscat_datasets::tissue::{Image, SHARES, generator};
use ndarray::{Array2, Axis, aview1, concatenate};

use super::workbench::{Workbench, time};
use super::{print_row, seconds, unless_missing};

const CELLS: usize = 100_000;
const RUNS: usize = 3;
const MARKERS: usize = 40;

/// Nests of tumour, and markers that each follow one type.
fn slide(cells: usize) -> (Image, Array2<f64>) {
    let image = Image::structured(cells, &SHARES, &mut generator(0));
    let mut markers = white_noise(image.types.len(), MARKERS, 1);
    for ((cell, marker), value) in markers.indexed_iter_mut() {
        *value = (0.5 * *value + if image.types[cell] == marker % SHARES.len() { 3.0 } else { 0.6 }).abs();
    }
    (image, markers)
}

pub fn tissue(bench: &Workbench) -> Result<()> {
    let (image, markers) = slide(CELLS);
    let types: Vec<_> = image.types.iter().map(|&own| Some(own as u32)).collect();
    let tissue = Tissue::new(image.positions.view()).with_markers(markers.view()).with_types(&types);
    let scales = Scales::suiting(&[tissue.survey()?])?;

    let spatial = Spatial::new(scales.clone(), (0..MARKERS).map(Signal::Marker))?;
    bench.save("positions.npy", image.positions.view())?;
    bench.save("markers.npy", markers.view())?;
    bench.save("features.npy", aview1(&spatial.features(tissue)?))?;
    let radii: Vec<String> = Vec::from(scales.clone()).iter().map(f64::to_string).collect();
    let arguments = format!("positions.npy markers.npy {} --expect features.npy", radii.join(" "));
    let job = format!("spatial features of {CELLS} simulated cells x {MARKERS}");
    let ours = time(|| spatial.features(tissue))?;
    print_row(&job, ours, "tuned SciPy", bench.peer("tissue_peer.py", &arguments)?);

    let spatial = Spatial::new(scales, (0..SHARES.len() as u32).map(Signal::Type))?;
    let cell = |(at, &own): (ndarray::ArrayView1<f64>, &usize)| [0.0, at[0], at[1], own as f64];
    let cells: Vec<[f64; 4]> = image.positions.outer_iter().zip(&image.types).map(cell).collect();
    bench.save("cells.npy", Array2::from(cells).view())?;
    if let Some(theirs) = unless_missing(bench.peer("squidpy_peer.py", "cells.npy scores.npy"))? {
        let job = format!("spatial features of {CELLS} simulated cells of {} types", SHARES.len());
        print_row(&job, time(|| spatial.features(tissue))?, "Squidpy's enrichment, at one distance", theirs);
    }

    let ([short, small], [long, large]) = (footprint(bench, CELLS)?, footprint(bench, 10 * CELLS)?);
    eprintln!(
        "`mscat features` on a slide of {CELLS} cells x {MARKERS}: {} and {small:.0} MB; on ten times as many: {} \
         ({:.1}x) and {large:.0} MB",
        seconds(short),
        seconds(long),
        long / short,
    );
    Ok(())
}

/// The seconds and megabytes of the whole command, on a CSV file.
fn footprint(bench: &Workbench, cells: usize) -> Result<[f64; 2]> {
    let (image, markers) = slide(cells);
    let names = (1..=MARKERS).map(|marker| format!("CD{marker}"));
    let header: Vec<String> = ["x".into(), "y".into()].into_iter().chain(names).collect();
    let table = concatenate![Axis(1), image.positions, markers].mapv(|value| value as f32);
    write_csv(BufWriter::new(File::create(bench.path("slide.csv"))?), &header, table.view())?;
    // One long run beside the best of several short ones would overstate the growth.
    let faster = |best: [f64; 2], _| {
        let run = bench.footprint("features slide.csv -o features.npy")?;
        Ok(if run[0] < best[0] { run } else { best })
    };
    (0..RUNS).try_fold([f64::INFINITY; 2], faster)
}
