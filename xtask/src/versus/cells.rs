//! The random walk, on cells and on hard clouds.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mscat::Transform;
use mscat::formats::{Sheet, TableFile, read_table};
use mscat::scatter::content_order;
use mscat_datasets::clouds::Cloud;
use ndarray::{Array2, Axis, s};

use super::print_row;
use super::workbench::{NO_DATA, Workbench, time};

const COHORT: &str = "cohorts/bcrxl_bodenmiller";

/// The real cohort's samples, largest first.
fn samples(data: &Path, markers: usize) -> Result<Vec<Array2<f64>>> {
    let names = std::fs::read_to_string(data.join(COHORT).join("markers.txt"))?;
    let read = |path| {
        let file = TableFile::open(path)?;
        let columns =
            names.lines().take(markers).map(|name| file.find(name)).collect::<Result<Vec<_>, _>>()?;
        Ok(file.read(&columns, &[])?.values.mapv(|ions| (ions / 5.0).asinh()))
    };
    let files = Sheet::read(data.join(COHORT).join("samples.csv"))?.files()?;
    let mut samples = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    samples.sort_by_key(|sample| std::cmp::Reverse(sample.nrows()));
    Ok(samples)
}

/// Cells and a word for what they are. Real ones come from the largest sample, then the next largest.
pub fn cells(bench: &Workbench, count: usize, markers: usize) -> Result<(Array2<f64>, &'static str)> {
    let Some(data) = &bench.data else { return Ok((Cloud::Cells.sample(count, markers, 0), "simulated")) };
    let samples = samples(data, markers)?;
    let pooled = ndarray::concatenate(Axis(0), &samples.iter().map(Array2::view).collect::<Vec<_>>())?;
    ensure!(pooled.nrows() >= count, "{COHORT} has fewer than {count} cells");
    Ok((pooled.slice(s![..count, ..]).to_owned(), "real"))
}

/// Blocks differ, so each row is the mean of several, from as many samples.
pub fn block(bench: &Workbench) -> Result<()> {
    const BLOCKS: usize = 4;
    let data = bench.data.as_ref().context(NO_DATA)?;
    let drawn = |cells: &Array2<f64>| cells.select(Axis(0), &content_order(cells.view(), 0)[..1_000]);
    let blood = |markers| anyhow::Ok(samples(data, markers)?[..BLOCKS].iter().map(drawn).collect::<Vec<_>>());
    let files = Sheet::read(data.join("cohorts/gbm_cytof_survival/samples.csv"))?.files()?;
    let tumours = files[..BLOCKS].iter().map(|file| anyhow::Ok(drawn(&read_table(file)?.values)));
    // Six populations of unequal size, each moved far from the others in a few markers.
    let apart = |cells: &Array2<f64>| {
        let offset =
            |(cell, marker): (usize, usize)| 8.0 * f64::from((cell % 63 + 1).ilog2() as usize == marker % 6);
        cells + &Array2::from_shape_fn(cells.dim(), offset)
    };
    // Many of equal size, each moved in two markers. So few pairs then matter that the kernel is pruned.
    let scattered = |count: usize| {
        let offset = move |(cell, marker): (usize, usize)| {
            12.0 * f64::from([cell % count, (cell % count + 7) % 24].contains(&marker))
        };
        anyhow::Ok(Vec::from_iter(
            blood(24)?.iter().map(|cells| cells + &Array2::from_shape_fn(cells.dim(), offset)),
        ))
    };
    for (kind, blocks) in [
        ("real cells", blood(10)?),
        ("real cells", blood(24)?),
        ("real cells", tumours.collect::<Result<_>>()?),
        ("real cells, moved into six far populations,", blood(24)?.iter().map(apart).collect()),
        ("real cells, moved into 14 far populations,", scattered(14)?),
    ] {
        bench.save(
            "blocks.npy",
            ndarray::stack(Axis(0), &blocks.iter().map(Array2::view).collect::<Vec<_>>())?.view(),
        )?;
        for order in [2, 3] {
            let mut transform = Transform::default();
            transform.scattering.order = order;
            let ours = time(|| {
                blocks.iter().try_for_each(|cells| transform.moments(cells.view().into()).map(drop))
            })?;
            let theirs = bench.peer("blocks_peer.py", &format!("blocks.npy --order {order}"))?;
            let job = format!("a block of 1000 {kind} x {}, order {order}", blocks[0].ncols());
            print_row(&job, ours / BLOCKS as f64, "NumPy", theirs / BLOCKS as f64);
        }
    }
    Ok(())
}

pub fn markov(bench: &Workbench) -> Result<()> {
    for count in [1_000, 4_000, bench.shrunk(12_000)] {
        let (cells, kind) = cells(bench, count, 24)?;
        bench.save("cells.npy", cells.view())?;
        let ours = bench.process("features cells.npy --order 3")?;
        let theirs = bench.peer("baseline.py", "markov cells.npy --order 3")?;
        print_row(&format!("{count} {kind} cells x 24, order 3"), ours, "NumPy", theirs);
    }
    Ok(())
}

pub fn hard(bench: &Workbench) -> Result<()> {
    for dimensions in [3, 24] {
        // The baseline suits only ordinary data, so it is timed on cells of the same shape.
        bench.save("cells.npy", cells(bench, 2_000, dimensions)?.0.view())?;
        let theirs = bench.peer("baseline.py", "markov cells.npy --order 3")?;
        for cloud in Cloud::ALL {
            bench.save("cloud.npy", cloud.sample(2_000, dimensions, 0).view())?;
            let ours = bench.process("features cloud.npy --order 3")?;
            print_row(
                &format!("simulated {cloud:?}, 2000 x {dimensions}, order 3"),
                ours,
                "NumPy on cells",
                theirs,
            );
        }
    }
    Ok(())
}

pub fn sparse(bench: &Workbench) -> Result<()> {
    let (cells, kind) = cells(bench, 100_000, 14)?;
    bench.save("cells.npy", cells.view())?;
    let ours = bench.process("features cells.npy --neighbours 15")?;
    let theirs = bench.peer("sparse_peer.py", "cells.npy --neighbours 15")?;
    print_row(&format!("100000 {kind} cells x 14, 15 neighbours"), ours, "SciPy", theirs);
    Ok(())
}

pub fn condense(bench: &Workbench) -> Result<()> {
    let (cells, kind) = cells(bench, 16_725, 24)?;
    bench.save("cells.npy", cells.view())?;
    let ours = bench.process("condense cells.npy --below 500")?;
    let theirs = bench.peer("condensation_peer.py", "cells.npy --below 500")?;
    print_row(&format!("16725 {kind} cells x 24, condensed below 500"), ours, "multiscale-phate", theirs);
    Ok(())
}

pub fn cohort(bench: &Workbench) -> Result<()> {
    const BLOCK: usize = 1_000;
    let data = bench.data.as_ref().context(NO_DATA)?;
    let blocks_of = |cells: &Array2<f64>| {
        let rows: Vec<usize> = content_order(cells.view(), 0)
            .into_iter()
            .cycle()
            .take(cells.nrows().next_multiple_of(BLOCK))
            .collect();
        rows.chunks(BLOCK).map(|rows| cells.select(Axis(0), rows)).collect::<Vec<_>>()
    };
    let blocks: Vec<Array2<f64>> = samples(data, 24)?.iter().flat_map(blocks_of).collect();
    bench.save(
        "blocks.npy",
        ndarray::stack(Axis(0), &blocks.iter().map(Array2::view).collect::<Vec<_>>())?.view(),
    )?;
    let theirs = bench.peer("blocks_peer.py", "blocks.npy")?;
    let sheet = data.join(COHORT).join("samples.csv");
    for (job, arguments) in
        [("features", "features --cohort"), ("evaluation and report", "evaluate --report report.html")]
    {
        let ours = bench.process_on(arguments, &[&sheet])?;
        print_row(
            &format!("{job} of a real cohort, {} blocks", blocks.len()),
            ours,
            "NumPy, features alone",
            theirs,
        );
    }
    Ok(())
}
