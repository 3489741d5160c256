//! Single steps, and readers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mscat::cohort::{Note, Preparation};
use mscat::formats::Fcs;
use mscat::graph::{self, Mesh, Search, SparseGraph};
use mscat::{Cloud, Method, Transform, diffusion};
use ndarray::Array2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Owned, SharedCloud, Table, signed};
use crate::pool::run;
use crate::settings::Json;

/// The neighbours' rows and distances.
#[pyfunction]
pub fn nearest_neighbours(
    py: Python<'_>,
    points: Table,
    count: Json<usize>,
    search: Json<Search>,
) -> PyResult<(Owned<i64>, Owned<f64>)> {
    run(py, move |_| {
        let found = graph::nearest_neighbours(points.view(), count.0, search.0)?;
        Ok((signed(found.indices), found.distances.into()))
    })
}

/// The adaptive kernel as SciPy's `data`, `indices` and `indptr`.
#[pyfunction]
pub fn affinities(
    py: Python<'_>,
    points: Table,
    transform: Json<Transform>,
) -> PyResult<(Owned<f64>, Owned<i32>, Owned<i32>)> {
    let Method::Markov { knn, sparsity } = transform.0.method else {
        return Err(PyValueError::new_err("only the method markov has affinities"));
    };
    run(py, move |_| {
        let graph = SparseGraph::new(points.view(), knn, sparsity)?;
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
    run(py, move |_| {
        let condensed = diffusion::condensation::condense(points.view(), below.0)?;
        Ok((condensed.centroids.into(), signed(condensed.sizes), signed(condensed.clusters)))
    })
}

/// SHOT descriptors by the given normals, or else the mesh's, or else estimated ones.
#[pyfunction]
pub fn shot(py: Python<'_>, cloud: SharedCloud, radius: f64, normals: Option<Table>) -> PyResult<Owned<f64>> {
    run(py, move |_| {
        let Cloud { points, triangles } = cloud.cloud();
        let normals: ndarray::CowArray<_, _> = match (&normals, triangles) {
            (Some(normals), _) => normals.view().into(),
            (None, []) => graph::estimate_normals(points)?.into(),
            (None, _) => Mesh::new(points, triangles.iter().copied())?.normals().into(),
        };
        Ok(graph::shot(points, normals.view(), radius)?.into())
    })
}

/// The points, the triangles, the columns' names, and notes on what was done.
type CloudFile = (Owned<f64>, Owned<usize>, Vec<String>, Json<Vec<Note>>);

#[pyfunction]
pub fn read_cloud(py: Python<'_>, path: PathBuf, preparation: Json<Preparation>) -> PyResult<CloudFile> {
    run(py, move |_| {
        let (points, notes) = preparation.0.read(&path.into())?;
        Ok((points.values.into(), Array2::from(points.triangles).into(), points.columns, Json(notes)))
    })
}

/// The events, each channel's name and label, the keywords, and the spillover's channels and matrix.
type FcsFile =
    (Owned<f64>, Vec<(String, Option<String>)>, BTreeMap<String, String>, Option<(Vec<usize>, Owned<f64>)>);

#[pyfunction]
pub fn read_fcs(py: Python<'_>, path: PathBuf, raw: bool) -> PyResult<FcsFile> {
    run(py, move |_| {
        let file = Fcs::open(path)?;
        let every: Vec<usize> = (0..file.channels().len()).collect();
        let events = if raw { file.stored() } else { file.decoded(&every) }?;
        let names = file.channels().iter().map(|channel| (channel.name.clone(), channel.label.clone()));
        let spillover = file.spillover()?.map(|found| (found.channels, found.matrix.into()));
        Ok((events.into(), names.collect(), file.keywords().clone(), spillover))
    })
}
