//! A graph that the user gives.

use std::path::PathBuf;

use mscat::formats::{Edge, GraphFile, GraphFormat, TextColumn};
use mscat::options::GraphOptions;
use mscat::scatter::Scattering;
use mscat::{Options, RowNames};
use mscat_report::cohort::graph_summary;
use pyo3::prelude::*;
use sprs::CsMatI;

use crate::arrays::{Owned, Table, signed};
use crate::failure::Result;
use crate::manifold::{Adjacency, compressed};
use crate::pool::run;
use crate::settings::{Keywords, respell};

/// SciPy's `data`, `indices` and `indptr`.
type Compressed = (Owned<f64>, Owned<i64>, Owned<i64>);

#[derive(FromPyObject)]
enum Given {
    File(PathBuf),
    /// With its nodes' names, or none.
    Matrix(Adjacency, Vec<String>),
}

#[pyclass(frozen, module = "mscat._mscat")]
pub struct Graph(mscat::Graph);

#[pymethods]
impl Graph {
    /// `rows` is the number of the signals' rows, with their names if they have any.
    #[new]
    fn new(
        py: Python<'_>,
        given: Given,
        options: Keywords<GraphOptions>,
        rows: Option<(usize, Option<Vec<String>>)>,
    ) -> PyResult<Self> {
        let rows = rows.map(|(count, names)| RowNames {
            count,
            columns: Vec::from_iter(names.map(|values| TextColumn { name: String::new(), values })),
        });
        run(py, |_| match &given {
            Given::File(path) => Ok(Self(options.0.source_at(path)?.read(rows.as_ref())?)),
            Given::Matrix(matrix, names) => {
                let file = as_file(&compressed(matrix)?, names)?;
                Ok(Self(mscat::Graph::new(file, &options.0.settings_of_matrix()?, rows.as_ref())?))
            }
        })
    }

    fn nodes(&self) -> Vec<String> {
        self.0.nodes().to_vec()
    }

    fn components(&self) -> Owned<i64> {
        signed(self.0.components().labels)
    }

    fn summary(&self) -> String {
        respell(&graph_summary(&self.0))
    }

    /// The weights, or the affinities of the lazy walk.
    fn matrix(&self, is_lazy: bool) -> Compressed {
        let matrix = if is_lazy { self.0.lazy_affinities() } else { self.0.adjacency() };
        let (starts, columns, values) = matrix.into_raw_storage();
        (values.into(), Vec::from_iter(columns.into_iter().map(i64::from)).into(), signed(starts))
    }

    /// The signals that the keywords ask for.
    fn signals(&self, py: Python<'_>, options: Keywords<Options>) -> PyResult<Owned<f64>> {
        run(py, |watcher| {
            Ok(self.0.signals(&crate::manifold::transform_of(&options.0, true)?, watcher)?.into())
        })
    }

    fn eigenvalues(&self, py: Python<'_>, options: Keywords<Options>) -> PyResult<Owned<f64>> {
        let method = options.0.method;
        let tolerance = Scattering::default().tolerance;
        run(py, |watcher| {
            Ok(self.0.eigenvalues(method.graph_laplacian()?, method.eigenpairs, tolerance, watcher)?.into())
        })
    }

    /// Whether a table is more likely a graph's matrix than points.
    #[staticmethod]
    fn resembles(table: Table) -> bool {
        mscat::Graph::resembles(table.view())
    }
}

fn as_file(matrix: &CsMatI<f64, u32, usize>, names: &[String]) -> Result<GraphFile> {
    let (rows, columns) = matrix.shape();
    if rows != columns || rows == 0 {
        return Err(mscat::diffusion::Error::NotSquare { rows, columns }.into());
    }
    let edges = matrix.iter().map(|(&weight, (from, to))| Edge { from, to, weight }).collect();
    Ok(GraphFile { format: GraphFormat::Matrix, nodes: rows, names: names.to_vec(), edges })
}
