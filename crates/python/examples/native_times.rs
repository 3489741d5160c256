//! The Rust side of `benches/peers/python_overhead.py`.
//!
//! Each line of standard input names a case and an NPY file, with a tab between. Each line of output is the least
//! time in seconds of that case's library call.

use std::error::Error;
use std::time::Instant;

use mscat::cohort::{Cohort, Config, Sample, Study};
use mscat::euclidean::{FeatureSettings, ImageSettings, Network, SeriesSettings};
use mscat::graph::{self, Search, SparseGraph, Sparsity};
use mscat::{Method, Transform};
use ndarray::{ArrayD, Ix2, Ix3, s};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SECONDS: f64 = 0.15;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn time<T: Send>(call: impl Fn() -> Result<T> + Sync) -> Result<f64> {
    let (start, mut best) = (Instant::now(), f64::MAX);
    while start.elapsed().as_secs_f64() < SECONDS {
        let begun = Instant::now();
        // Entering the pool once is the fastest way to make the call.
        std::hint::black_box(rayon::scope(|_| call())?);
        best = best.min(begun.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn of_table(case: &str, input: ArrayD<f64>) -> Result<f64> {
    let input = input.into_dimensionality::<Ix2>()?;
    let (points, markov) = (input.view(), Transform::default());
    let method: Method = serde_json::from_str(r#"{"spectral": {"spectrum": {"eigenpairs": 40}}}"#)?;
    let spectral = Transform { method, ..Transform::default() };
    match case {
        "moments" => time(|| Ok(markov.moments(points.into())?)),
        "embed" => time(|| Ok(markov.scattering.embedding(&markov.prepare(points.into())?, points)?)),
        "nearest_neighbours" => time(|| Ok(graph::nearest_neighbours(points, 10, Search::Exact)?)),
        "affinities" => time(|| {
            Ok(SparseGraph::new(points, 3, Sparsity { neighbours: Some(15), ..Sparsity::default() })?)
        }),
        "condense" => time(|| Ok(mscat::diffusion::condensation::condense(points, 50)?)),
        "eigenpairs" => time(|| Ok(method.eigenpairs(points.into(), spectral.scattering.tolerance)?)),
        "shot" => time(|| Ok(graph::shot(points, graph::estimate_normals(points)?.view(), 0.3)?)),
        "SignalScattering" => {
            let manifold = spectral.prepare(points.slice(s![.., ..3]).into())?;
            let signals = points.slice(s![.., 3..]).to_owned();
            time(|| Ok(spectral.scattering.moments(&manifold, signals.view())?))
        }
        _ => {
            let network = Network::series(input.ncols(), &SeriesSettings::default())?;
            time(|| Ok(network.feature_rows(&input, &FeatureSettings::default())?))
        }
    }
}

fn of_batch(case: &str, input: ArrayD<f64>) -> Result<f64> {
    let input = input.into_dimensionality::<Ix3>()?;
    if case == "Scattering2D" {
        let network = Network::image([input.dim().1, input.dim().2], &ImageSettings::default())?;
        return time(|| Ok(network.feature_rows(&input, &FeatureSettings::default())?));
    }
    let sample = |(index, cells): (usize, ndarray::ArrayView2<f64>)| {
        Sample::new(index.to_string(), cells.to_owned()).with("label", ["a", "b"][index % 2])
    };
    let (cohort, config) = (Cohort::new(input.outer_iter().enumerate().map(sample))?, Config::default());
    match case {
        "ManifoldScattering" => time(|| Ok(Study::new(&cohort, &config)?.features()?)),
        "ScatteringClassifier" => time(|| Ok(Study::new(&cohort, &config)?.fit()?)),
        _ => time(|| {
            let study = Study::new(&cohort, &config)?;
            let findings = study.evaluate()?;
            Ok(mscat_report::cohort::page(&findings, &study.explain(&findings)?))
        }),
    }
}

fn main() -> Result<()> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let (case, file) = line.split_once('\t').ok_or("expected a case, a tab and a file")?;
        let input = mscat::formats::read_array(file)?;
        println!("{}", if input.ndim() == 2 { of_table(case, input) } else { of_batch(case, input) }?);
    }
    Ok(())
}
