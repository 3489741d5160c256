//! The transform of one cloud: its configuration, and the operator that it prepares.

mod method;
mod prepared;
mod signals;

pub use method::{Laplacian, Method, Spectrum};
use mscat_graph::Mesh;
use mscat_scatter::{Moments, Scattering};
use ndarray::ArrayView2;
pub use prepared::Manifold;
use serde::{Deserialize, Serialize};
pub use signals::SignalFamily;

/// Points, one a row, with the triangles between them if they are a mesh.
#[derive(Clone, Copy, Debug)]
pub struct Cloud<'a> {
    /// The coordinates.
    pub points: ArrayView2<'a, f64>,
    /// Rows of `points`. Only the mesh method reads them.
    pub triangles: &'a [[usize; 3]],
}

impl<'a> From<ArrayView2<'a, f64>> for Cloud<'a> {
    fn from(points: ArrayView2<'a, f64>) -> Self {
        Self { points, triangles: &[] }
    }
}

impl Cloud<'_> {
    fn mesh(&self) -> Result<Mesh, TransformError> {
        Ok(Mesh::new(self.points, self.triangles.iter().copied())?)
    }
}

/// Everything that decides a cloud's features.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transform {
    /// Where the diffusion comes from.
    pub method: Method,
    /// What is diffused.
    pub signals: SignalFamily,
    /// The wavelets, paths and moments.
    pub scattering: Scattering,
    /// Seeds the choice of Diracs.
    pub seed: u64,
}

impl Transform {
    /// The cloud's diffusion, for use with [`Self::scattering`] on signals of your own.
    pub fn prepare(&self, cloud: Cloud<'_>) -> Result<Manifold, TransformError> {
        self.scattering.validate_points(cloud.points.nrows())?;
        Manifold::new(self.method, cloud, self.scattering.tolerance)
    }

    /// The moments of the configured signals on a cloud.
    pub fn moments(&self, cloud: Cloud<'_>) -> Result<Moments, TransformError> {
        // Entering the thread pool once spares every parallel loop inside the cost of waking it.
        rayon::scope(|_| {
            let manifold = self.prepare(cloud)?;
            Ok(self.scattering.moments(&manifold, self.signals_on(cloud)?.view())?)
        })
    }

    /// The name of each moment, given the names of the coordinates.
    pub fn feature_names(&self, coordinates: &[String]) -> Vec<String> {
        self.scattering.feature_names(&self.signals.names(coordinates))
    }
}

/// Why a cloud could not be transformed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum TransformError {
    #[error(transparent)]
    Graph(#[from] mscat_graph::Error),
    #[error(transparent)]
    Diffusion(#[from] mscat_diffusion::Error),
    #[error(transparent)]
    Scatter(#[from] mscat_scatter::Error),
    #[error("the time unit is {0}, but must be positive and finite")]
    Time(f64),
    #[error(
        "all {0} eigenvalues are zero, so they give no time unit: ask for more eigenpairs or, if the graph has \
         fallen into pieces, a larger epsilon"
    )]
    NoTimeUnit(usize),
    #[error("a random walk has no Laplacian: choose the spectral or mesh method")]
    NoLaplacian,
    #[error("an approximate search needs a number of neighbours to search for")]
    SearchWithoutNeighbours,
    #[error("{0:?} is not a family of signals; choose coordinates, diracs:COUNT or shot:RADIUS")]
    UnknownSignals(String),
}
