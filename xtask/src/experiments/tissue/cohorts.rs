//! Whole cohorts with their own outcomes, beside shares of types and Squidpy's neighbourhood enrichment.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use mscat::Row;
use mscat::classify::{FeatureView, KMeans, Learner, Splits, Splitting, ValidationPlan, compare};
use mscat::cohort::{Cohort, Config, Findings, Sample, Study};
use mscat::formats::read_array;
use mscat::progress::UNWATCHED;
use mscat_datasets::tissue::{self, Image};
use ndarray::{Array1, Array2, Axis, Ix2, concatenate, s};

use super::images::{score, source};
use super::mean;
use crate::versus::{Workbench, unless_missing};

/// Each public cohort, and whether its outcome is the time to an event.
const COHORTS: [(&str, bool); 5] = [
    ("crc_codex_spatial", false),
    ("diabetes_imc_spatial", false),
    ("melanoma_imc_spatial", false),
    ("lung_vectra_spatial", true),
    ("breast_ki67_spatial", true),
];
/// The peers need types. Cells that have none get this many k-means clusters, or three per marker if that is fewer.
const MOST_CLUSTERS: usize = 12;
const CLUSTERED_CELLS: usize = 20_000;

/// Prints a table, and gives each cohort's rows.
pub fn run(data: Option<&Path>, bench: Option<&Workbench>, quick: bool) -> Result<Vec<Row>> {
    println!(
        "| cohort | score | patients | `spatial` | `combined` | shares | Squidpy | gain from position |\n\
         |---|---|---|---|---|---|---|---|"
    );
    let (mut rows, mut scores) = (Vec::new(), Vec::new());
    for (name, is_survival) in if data.is_some() && !quick { &COHORTS[..] } else { &COHORTS[..1] } {
        let survival = is_survival.then(|| ["time", "event"].map(String::from));
        let config = Config { survival, permutations: 199, ..Config::default() };
        let (name, cohort) = match data {
            Some(folder) => (*name, Cohort::read(folder.join(name), &config)?),
            None => ("simulated", demo()?),
        };
        let study = Study::new(&cohort, &config)?;
        let findings = study.evaluate_beside(&["spatial_shuffled"])?;
        let peers = peers(&study, &findings, bench)?;
        let of_peer = |place: usize| peers.get(place).and_then(|row| row.score).unwrap_or(f64::NAN);
        let own = [score(&findings, "spatial"), score(&findings, "combined"), of_peer(0), of_peer(1)];
        let gain = findings.gain_from_position.context("there is no gain from position")?;
        println!(
            "| {name} | {:?} | {} | {} | {:+.2} (p = {:.2}) |",
            findings.headline().metric,
            findings.protocol.groups,
            cells(own),
            gain.estimate.value,
            gain.p_value.unwrap_or(f64::NAN),
        );
        scores.push(own);
        let named = |row: &Row| Row { name: format!("{name}/{}", row.name), ..row.clone() };
        rows.extend(findings.rows.iter().chain(&peers).map(named));
    }
    println!("| mean | | | {} | |\n", cells([0, 1, 2, 3].map(|at| mean(scores.iter().map(|own| own[at])))));
    Ok(rows)
}

fn cells(scores: [f64; 4]) -> String {
    scores.map(|score| if score.is_nan() { "not run".into() } else { format!("{score:.3}") }).join(" | ")
}

fn demo() -> Result<Cohort> {
    let sample = |(place, (class, image)): (usize, (usize, Image))| {
        let source = source(&image, &tissue::TYPES.map(String::from));
        Sample::new(format!("image-{place}"), source).with("label", tissue::LABELS[class])
    };
    Ok(Cohort::new(tissue::demo(0).enumerate().map(sample))?)
}

/// Ridge on the log-ratios of the types' shares, and on Squidpy's z-scores if it is installed, on the study's folds.
fn peers(study: &Study<'_>, findings: &Findings, bench: Option<&Workbench>) -> Result<Vec<Row>> {
    let images = typed_images(study)?;
    let types = images.iter().flat_map(|image| &image.types).max().map_or(0, |last| last + 1);
    let names = study.cohort().samples().iter().map(|sample| &sample.name);
    let places: HashMap<&String, usize> = names.zip(0..).collect();
    let pooled = |table: Array2<f64>| {
        let mut rows = Array2::zeros((findings.samples.len(), table.ncols()));
        for (mut row, unit) in rows.outer_iter_mut().zip(&findings.samples) {
            for place in unit.samples.iter().map(|name| places[name]) {
                row.scaled_add(images[place].types.len() as f64 / unit.points as f64, &table.row(place));
            }
        }
        rows
    };
    let share =
        |(image, own): (usize, usize)| mean(images[image].types.iter().map(|&other| f64::from(other == own)));
    let logs = (pooled(Array2::from_shape_fn((images.len(), types), share)) + 1e-3).ln();
    let mut tables = vec![&logs - &(logs.sum_axis(Axis(1)) / types as f64).insert_axis(Axis(1))];
    if let Some(bench) = bench {
        tables.extend(unless_missing(enrichment(bench, &images))?.map(pooled));
    }

    let Config { folds, permutations, transform, .. } = &findings.config;
    let splits =
        Splits::Dealt(Splitting { folds: *folds, repeats: findings.protocol.repeats, seed: transform.seed });
    let plan = ValidationPlan { splits, permutations: *permutations, ..ValidationPlan::default() };
    let row = |(name, table)| {
        let views = [FeatureView::blended(Learner::default(), table)];
        Ok(Row::of(name, &compare(&findings.design, &views, &plan, UNWATCHED)?.headline, None))
    };
    ["shares", "squidpy"].into_iter().zip(tables).map(row).collect()
}

/// Each sample's cells with their own types, or else with clusters of their standardised markers.
fn typed_images(study: &Study<'_>) -> Result<Vec<Image>> {
    let panel = &study.featuriser().points().context("the samples are not tables of cells")?.panel;
    let (mut images, mut markers) = (Vec::new(), Vec::new());
    for sample in study.cohort().samples() {
        let reading = panel.read(&sample.source)?;
        let code = |own: &Option<u32>| own.map_or(panel.cell_types.len(), |own| own as usize);
        let types = reading.cell_types.iter().flatten().map(code).collect();
        images.push(Image { positions: reading.positions.context("there are no positions")?, types });
        markers.push(reading.values.into_points(None)?);
    }
    if panel.cell_types.is_empty() {
        let all = concatenate(Axis(0), &Vec::from_iter(markers.iter().map(Array2::view)))?;
        let units: Array1<f64> = all.std_axis(Axis(0), 0.0);
        let drawn = &all.slice(s![..;all.nrows().div_ceil(CLUSTERED_CELLS), ..]) / &units;
        let clusters = KMeans::fit(drawn.view(), MOST_CLUSTERS.min(3 * units.len()), 0)?;
        for (image, markers) in images.iter_mut().zip(markers) {
            image.types = clusters.assign((markers / &units).view())?;
        }
    }
    Ok(images)
}

/// One row of z-scores per image.
fn enrichment(bench: &Workbench, images: &[Image]) -> Result<Array2<f64>> {
    let mut cells = Vec::new();
    for (place, image) in images.iter().enumerate() {
        let each = image.positions.outer_iter().zip(&image.types);
        cells.extend(each.map(|(at, &own)| [place as f64, at[0], at[1], own as f64]));
    }
    bench.save("cells.npy", Array2::from(cells).view())?;
    bench.peer("squidpy_peer.py", "cells.npy scores.npy")?;
    Ok(read_array(bench.path("scores.npy"))?.into_dimensionality::<Ix2>()?)
}
