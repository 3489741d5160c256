//! The library on simulated inputs from the ends of each axis: points, dimensions, signals and speed of mixing.

use anyhow::Result;
use mscat::graph::{Search, nearest_neighbours};
use mscat::{LaplacianKind, Method, Spectrum, Transform};
use mscat_datasets::clouds::{Cloud, white_noise};
use mscat_datasets::surfaces::sphere::uniform_points;
use ndarray::Array2;

use super::print_row;
use super::workbench::{Workbench, time};

/// Our time and the baseline's. With no count of signals, the coordinates serve.
fn race(
    bench: &Workbench,
    method: Method,
    points: &Array2<f64>,
    signals: Option<usize>,
    peer: &str,
) -> Result<[f64; 2]> {
    let signals = signals.map_or_else(|| points.clone(), |count| white_noise(points.nrows(), count, 1));
    bench.save("points.npy", points.view())?;
    bench.save("signals.npy", signals.view())?;
    let transform = Transform { method, ..Transform::default() };
    let ours = time(|| {
        let manifold = transform.prepare(points.view().into())?;
        anyhow::Ok(transform.scattering.moments(&manifold, signals.view())?)
    })?;
    Ok([ours, bench.peer("baseline.py", &format!("{peer} points.npy --signals signals.npy"))?])
}

pub fn walks(bench: &Workbench) -> Result<()> {
    for (cloud, count, dimensions, signals) in [
        (Cloud::Cells, 50, 24, None),
        (Cloud::Cells, 50, 24, Some(10_000)),
        (Cloud::Cells, 700, 2, None),
        (Cloud::Cells, 3_000, 2, None),
        (Cloud::Cells, 3_000, 2_000, None),
        (Cloud::Cells, 1_500, 30, Some(1)),
        (Cloud::Cells, 1_500, 30, Some(10_000)),
        (Cloud::SwissRoll, 200, 3, None),
        (Cloud::SwissRoll, 1_000, 3, None),
        (Cloud::SwissRoll, 1_000, 200, None),
        (Cloud::SwissRoll, 1_000, 3, Some(10_000)),
        (Cloud::SwissRoll, 5_000, 3, None),
    ] {
        let points = cloud.sample(count, dimensions, 7);
        let [ours, theirs] = race(bench, Method::default(), &points, signals, "markov")?;
        let signals = signals.map_or(String::new(), |count| format!(", noise signals: {count}"));
        print_row(&format!("simulated {cloud:?}, {count} x {dimensions}{signals}"), ours, "NumPy", theirs);
    }
    Ok(())
}

pub fn spectra(bench: &Workbench) -> Result<()> {
    for (count, epsilon, eigenpairs) in
        [(300, 0.1, 100), (1_200, 0.03, 400), (1_200, 0.2, 100), (5_000, 0.005, 100)]
    {
        let method = Method::Spectral {
            laplacian: LaplacianKind::Paper,
            epsilon: Some(epsilon),
            dimension: Some(2),
            spectrum: Spectrum { eigenpairs: Some(eigenpairs), time: None },
        };
        let peer = format!("spectral --epsilon {epsilon} --eigenpairs {eigenpairs}");
        let [ours, theirs] = race(bench, method, &uniform_points(count, 7), None, &peer)?;
        let job = format!("{count} points of a sphere, epsilon {epsilon}, {eigenpairs} eigenpairs");
        print_row(&job, ours, "NumPy", theirs);
    }
    Ok(())
}

pub fn neighbours(bench: &Workbench) -> Result<()> {
    for (count, dimensions) in [(1_000_000, 2), (30_000, 30), (10_000, 2_000)] {
        let points = Cloud::Cells.sample(count, dimensions, 7);
        bench.save("points.npy", points.view())?;
        let ours = time(|| nearest_neighbours(points.view(), 15, Search::Exact))?;
        let theirs = bench.peer("neighbours_peer.py", "points.npy 15")?;
        let job = format!("15 neighbours of {count} simulated cells x {dimensions}");
        print_row(&job, ours, "pykdtree or scikit-learn", theirs);
    }
    Ok(())
}
