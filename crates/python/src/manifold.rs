//! One cloud's diffusion, and signals on it.

use std::sync::{Arc, OnceLock};

use mscat::diffusion::{Diffusion, Markov, Watched};
use mscat::scatter::Scattering;
use mscat::{Method, Transform};
use ndarray::{ArrayView2, Ix1};
use pyo3::prelude::*;
use serde::Deserialize;
use sprs::CsMatI;

use crate::arrays::{Borrowed, Owned, SharedCloud, Table};
use crate::failure::Result;
use crate::pool::{Caller, run};
use crate::settings::Json;

/// A SciPy matrix of compressed rows: its width, `indptr`, `indices` and `data`.
type Adjacency = (usize, Borrowed<usize, Ix1>, Borrowed<u32, Ix1>, Borrowed<f64, Ix1>);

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

impl Output {
    fn of(
        self,
        settings: &Scattering,
        diffusion: &impl Diffusion,
        signals: ArrayView2<f64>,
        caller: &Caller,
    ) -> Result<Owned<f64>> {
        let on = &Watched { diffusion, watcher: |_, _| caller.waits() };
        Ok(match self {
            Self::Moments => settings.moments(on, signals)?.values.into(),
            Self::Roots => settings.moments(on, signals)?.roots().into(),
            Self::Correlations => settings.covariances(on, signals)?.correlations().into(),
            Self::Embedding => settings.embedding(on, signals)?.into(),
            Self::SmoothedEmbedding => settings.smoothed_embedding(on, signals)?.into(),
            Self::Wavelets => settings.wavelet_transform(on, signals)?.into(),
        })
    }
}

enum Operator {
    Built(mscat::Manifold),
    Given(Markov),
}

struct Inputs {
    transform: Transform,
    cloud: SharedCloud,
    adjacency: Option<Adjacency>,
    operator: OnceLock<Operator>,
}

impl Inputs {
    fn operator(&self) -> Result<&Operator> {
        if let Some(operator) = self.operator.get() {
            return Ok(operator);
        }
        // Built outside the cell: a thread that waits in parallel work may take up another call on this manifold.
        let operator = match &self.adjacency {
            None => Operator::Built(self.transform.prepare(self.cloud.cloud())?),
            Some((width, starts, columns, values)) => {
                let (starts, columns) = (starts.view().to_vec(), columns.view().to_vec());
                let shape = (starts.len().saturating_sub(1), *width);
                let matrix = CsMatI::try_new(shape, starts, columns, values.view().to_vec());
                Operator::Given(Markov::from_affinities(matrix.map_err(|(.., cause)| cause)?)?)
            }
        };
        Ok(self.operator.get_or_init(|| operator))
    }
}

/// A cloud with a transform. Its diffusion is prepared on first use, and kept.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Manifold(Arc<Inputs>);

#[pymethods]
impl Manifold {
    #[new]
    fn new(transform: Json<Transform>, cloud: SharedCloud, adjacency: Option<Adjacency>) -> Result<Self> {
        transform.0.scattering.validate()?;
        Ok(Self(Arc::new(Inputs { transform: transform.0, cloud, adjacency, operator: OnceLock::new() })))
    }

    /// Prepares the diffusion, and gives the method with its estimates filled in.
    fn prepare(&self, py: Python<'_>) -> PyResult<Json<Option<Method>>> {
        let inputs = self.0.clone();
        run(py, move |_| match inputs.operator()? {
            Operator::Built(manifold) => Ok(Json(Some(manifold.method()))),
            Operator::Given(_) => Ok(Json(None)),
        })
    }

    /// An output for these signals, or else for the transform's own.
    fn scatter(&self, py: Python<'_>, output: Json<Output>, signals: Option<Table>) -> PyResult<Owned<f64>> {
        let inputs = self.0.clone();
        run(py, move |caller| {
            let (operator, Inputs { transform, cloud, .. }) = (inputs.operator()?, &*inputs);
            let signals = match &signals {
                Some(signals) => signals.view().into(),
                None => transform.signals_on(cloud.cloud())?,
            };
            match operator {
                Operator::Built(manifold) => {
                    output.0.of(&transform.scattering, manifold, signals.view(), caller)
                }
                Operator::Given(walk) => output.0.of(&transform.scattering, walk, signals.view(), caller),
            }
        })
    }

    /// The eigenvalues, the eigenvectors and the masses.
    fn eigenpairs(&self, py: Python<'_>) -> PyResult<(Owned<f64>, Owned<f64>, Owned<f64>)> {
        let inputs = self.0.clone();
        run(py, move |_| {
            let Inputs { transform, cloud, .. } = &*inputs;
            let pairs = transform.method.eigenpairs(cloud.cloud(), transform.scattering.tolerance)?;
            Ok((pairs.values.into(), pairs.vectors.into(), pairs.masses.into()))
        })
    }

    /// The names of an output's columns, given those of the coordinates.
    #[staticmethod]
    fn names(
        transform: Json<Transform>,
        coordinates: Vec<String>,
        output: Json<Output>,
    ) -> Result<Vec<String>> {
        let Json(Transform { scattering, signals, .. }) = transform;
        scattering.validate()?;
        let signals = signals.names(&coordinates);
        Ok(match output.0 {
            Output::Moments | Output::Roots => scattering.feature_names(&signals),
            Output::Correlations => scattering.correlation_names(&signals),
            _ => scattering.embedding_names(&signals),
        })
    }
}
