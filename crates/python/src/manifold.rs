//! One cloud's diffusion, and signals on it.

use std::sync::OnceLock;

use mscat::progress::{Watcher, watched};
use mscat::{Method, Options, SignalFamily, Transform, Weld};
use ndarray::{Array2, Array3, Ix1};
use pyo3::prelude::*;
use serde::Deserialize;
use sprs::CsMatI;

use crate::arrays::{Borrowed, Owned, SharedCloud, Table};
use crate::failure::Result;
use crate::pool::run;
use crate::settings::{Json, Keywords};

/// A SciPy matrix of compressed rows: its width, `indptr`, `indices` and `data`.
pub type Adjacency = (usize, Borrowed<usize, Ix1>, Borrowed<u32, Ix1>, Borrowed<f64, Ix1>);

pub fn compressed((width, starts, columns, values): &Adjacency) -> Result<CsMatI<f64, u32, usize>> {
    let (starts, columns) = (starts.view().to_vec(), columns.view().to_vec());
    let shape = (starts.len().saturating_sub(1), *width);
    Ok(CsMatI::try_new(shape, starts, columns, values.view().to_vec()).map_err(|(.., cause)| cause)?)
}

/// What is wanted of the signals.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Output {
    Moments,
    Roots,
    Correlations,
    Embedding,
    SmoothedEmbedding,
    Wavelets,
}

/// The transform that keywords ask for. Signals of one's own come as an array, so text must name a family.
pub fn transform_of(options: &Options, has_graph: bool) -> Result<Transform> {
    options.scattering.signals.as_deref().map(str::parse::<SignalFamily>).transpose()?;
    Ok(if has_graph { options.transform_on_graph() } else { options.transform() }?)
}

/// A cloud with a transform. Its diffusion is prepared on first use, and kept.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Manifold {
    transform: Transform,
    given: SharedCloud,
    weld: Weld,
    adjacency: Option<Adjacency>,
    prepared: OnceLock<mscat::Manifold>,
}

impl Manifold {
    fn cloud(&self) -> mscat::Cloud<'_> {
        self.weld.cloud(self.given.cloud())
    }

    fn prepared(&self, watcher: Watcher<'_>) -> Result<&mscat::Manifold> {
        if let Some(manifold) = self.prepared.get() {
            return Ok(manifold);
        }
        // Built outside the cell: a thread that waits in parallel work may take up another call on this manifold.
        let manifold = match &self.adjacency {
            None => self.transform.prepare_watched(self.cloud(), watcher)?,
            Some(matrix) => mscat::Manifold::from_affinities(compressed(matrix)?)?,
        };
        Ok(self.prepared.get_or_init(|| manifold))
    }

    /// Values by point, signal and filter, with the points as they were given.
    fn in_given_order(&self, values: Array3<f64>) -> Result<Owned<f64>> {
        let (points, signals, filters) = values.dim();
        let rows: Array2<f64> = self.weld.spread(values.into_shape_with_order((points, signals * filters))?);
        let shape = (rows.nrows(), signals, filters);
        Ok(rows.into_shape_with_order(shape)?.into())
    }
}

#[pymethods]
impl Manifold {
    #[new]
    fn new(options: Keywords<Options>, cloud: SharedCloud, adjacency: Option<Adjacency>) -> Result<Self> {
        let transform = transform_of(&options.0, adjacency.is_some())?;
        // A given graph has one node per given point.
        let weld = if adjacency.is_some() { Weld::default() } else { Weld::of(cloud.cloud()) };
        Ok(Self { transform, given: cloud, weld, adjacency, prepared: OnceLock::new() })
    }

    /// Prepares the diffusion, and gives the method with its estimates filled in.
    fn prepare(&self, py: Python<'_>) -> PyResult<Json<Option<Method>>> {
        run(py, |watcher| Ok(Json(self.prepared(watcher)?.method())))
    }

    /// An output for these signals, or else for the transform's own.
    fn scatter(&self, py: Python<'_>, output: Json<Output>, signals: Option<Table>) -> PyResult<Owned<f64>> {
        run(py, |watcher| {
            let manifold = self.prepared(watcher)?;
            let signals = match &signals {
                Some(signals) => self.weld.gather(signals.view())?,
                None => self.transform.signals_with(watched(self.cloud(), watcher), manifold)?,
            };
            let signals = watched(signals.view(), watcher);
            let scattering = &self.transform.scattering;
            match output.0 {
                Output::Moments => Ok(scattering.moments(manifold, signals)?.values.into()),
                Output::Roots => Ok(scattering.moments(manifold, signals)?.roots().into()),
                Output::Correlations => Ok(scattering.covariances(manifold, signals)?.correlations().into()),
                Output::Embedding => self.in_given_order(scattering.embedding(manifold, signals)?),
                Output::SmoothedEmbedding => {
                    self.in_given_order(scattering.smoothed_embedding(manifold, signals)?)
                }
                Output::Wavelets => self.in_given_order(scattering.wavelet_transform(manifold, signals)?),
            }
        })
    }

    /// The eigenvalues, the eigenvectors and the masses.
    fn eigenpairs(&self, py: Python<'_>) -> PyResult<(Owned<f64>, Owned<f64>, Owned<f64>)> {
        run(py, |watcher| {
            let Transform { method, scattering, .. } = &self.transform;
            let pairs = method.eigenpairs_watched(self.cloud(), scattering.tolerance, watcher)?;
            let masses = self.weld.spread_masses(pairs.masses);
            Ok((pairs.values.into(), self.weld.spread(pairs.vectors).into(), masses.into()))
        })
    }

    /// The names of an output's columns, given those of the coordinates.
    #[staticmethod]
    fn names(
        options: Keywords<Options>,
        coordinates: Vec<String>,
        output: Json<Output>,
    ) -> Result<Vec<String>> {
        let Transform { scattering, signals, .. } = transform_of(&options.0, false)?;
        let signals = signals.names(&coordinates);
        Ok(match output.0 {
            Output::Moments | Output::Roots => scattering.feature_names(&signals),
            Output::Correlations => scattering.correlation_names(&signals),
            _ => scattering.embedding_names(&signals),
        })
    }
}
