//! Single steps, and readers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mscat::formats::Fcs;
use mscat::graph::{self, Mesh, Search, SparseGraph};
use mscat::progress::watched;
use mscat::{Cloud, Method, Options, Weld, diffusion};
use mscat_report::cohort::cell_note;
use ndarray::Array2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Owned, SharedCloud, Table, signed};
use crate::failure::Failure;
use crate::pool::run;
use crate::samples::source_of;
use crate::settings::{Json, Keywords, respell};

/// The neighbours' rows and distances.
#[pyfunction]
pub fn nearest_neighbours(
    py: Python<'_>,
    points: Table,
    count: Json<usize>,
    search: Json<Search>,
) -> PyResult<(Owned<i64>, Owned<f64>)> {
    run(py, |watcher| {
        let found = graph::nearest_neighbours(watched(points.view(), watcher), count.0, search.0)?;
        Ok((signed(found.indices), found.distances.into()))
    })
}

/// The adaptive kernel as SciPy's `data`, `indices` and `indptr`.
#[pyfunction]
pub fn affinities(
    py: Python<'_>,
    points: Table,
    options: Keywords<Options>,
) -> PyResult<(Owned<f64>, Owned<i32>, Owned<i32>)> {
    let Method::Markov { knn, sparsity } = options.0.transform().map_err(Failure::from)?.method else {
        return Err(PyValueError::new_err("only the method markov has affinities"));
    };
    run(py, |watcher| {
        let graph = SparseGraph::new(watched(points.view(), watcher), knn, sparsity)?;
        let (starts, columns, values) = graph.weights.into_raw_storage();
        // A graph's limit on entries keeps both within 31 bits.
        let columns: Vec<i32> = columns.into_iter().map(u32::cast_signed).collect();
        let starts: Vec<i32> = starts.into_iter().map(|start| start as i32).collect();
        Ok((values.into(), columns.into(), starts.into()))
    })
}

/// The centroids, their sizes and each point's cluster.
#[pyfunction]
pub fn condense(
    py: Python<'_>,
    points: Table,
    below: Json<usize>,
) -> PyResult<(Owned<f64>, Owned<i64>, Owned<i64>)> {
    run(py, |watcher| {
        let condensed = diffusion::condensation::condense(watched(points.view(), watcher), below.0)?;
        Ok((condensed.centroids.into(), signed(condensed.sizes), signed(condensed.clusters)))
    })
}

/// SHOT descriptors by the given normals, or else the mesh's, or else estimated ones.
#[pyfunction]
pub fn shot(py: Python<'_>, cloud: SharedCloud, radius: f64, normals: Option<Table>) -> PyResult<Owned<f64>> {
    run(py, |watcher| {
        let weld = Weld::of(cloud.cloud());
        let Cloud { points, triangles } = weld.cloud(cloud.cloud());
        let normals = match (&normals, triangles) {
            (Some(normals), _) => weld.gather(normals.view())?,
            (None, []) => graph::estimate_normals(watched(points, watcher))?.into(),
            (None, _) => Mesh::new(points, triangles.iter().copied())?.normals().into(),
        };
        Ok(weld.spread(graph::shot(watched(points, watcher), normals.view(), radius)?).into())
    })
}

/// The points, the triangles, the columns' names, and warnings.
type CloudFile = (Owned<f64>, Owned<usize>, Vec<String>, Vec<String>);

/// Reads a file or an AnnData as one cloud.
#[pyfunction]
pub fn read_cloud(
    py: Python<'_>,
    input: &Bound<'_, PyAny>,
    options: Keywords<Options>,
) -> PyResult<CloudFile> {
    let preparation = options.0.cells.preparation(&options.0.text).map_err(Failure::from)?;
    let source = source_of(input, &preparation.matrix)?;
    run(py, |_| {
        let (points, notes) = preparation.read(&source)?;
        let warnings = notes.iter().filter(|note| note.is_warning()).map(|note| respell(&cell_note(note)));
        Ok((points.values.into(), Array2::from(points.triangles).into(), points.columns, warnings.collect()))
    })
}

/// The events, each channel's name and label, the keywords, and the spillover's channels and matrix.
type FcsFile =
    (Owned<f64>, Vec<(String, Option<String>)>, BTreeMap<String, String>, Option<(Vec<usize>, Owned<f64>)>);

#[pyfunction]
pub fn read_fcs(py: Python<'_>, path: PathBuf, raw: bool, data_set: Json<usize>) -> PyResult<FcsFile> {
    run(py, |_| {
        let file = Fcs::open(path)?.data_set(Some(data_set.0))?;
        let every: Vec<usize> = (0..file.channels().len()).collect();
        let events = if raw { file.stored() } else { file.decoded(&every) }?;
        let names = file.channels().iter().map(|channel| (channel.name.clone(), channel.label.clone()));
        let spillover = file.spillover()?.map(|found| (found.channels, found.matrix.into()));
        Ok((events.into(), names.collect(), file.keywords().clone(), spillover))
    })
}

/// Harrell's concordance index.
#[pyfunction]
pub fn concordance(times: Vec<f64>, events: Vec<bool>, risks: Vec<f64>) -> Result<f64, Failure> {
    Ok(mscat::classify::concordance_index(&times, &events, &risks)?)
}
