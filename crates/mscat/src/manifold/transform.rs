use mscat_diffusion::Diffusion;
use mscat_graph::{Cloud, estimate_normals, rigid_invariants, shot};
use mscat_progress::{UNWATCHED, Watchable, Watcher, watched};
use mscat_scatter::{Moments, Scattering, diracs};
use ndarray::{Axis, CowArray, Ix2, concatenate};
use serde::{Deserialize, Serialize};

use super::error::TransformError;
use super::heat_signatures::heat_signatures;
use super::method::Method;
use super::prepared::Manifold;
use super::signals::SignalFamily;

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
        self.prepare_watched(cloud, UNWATCHED)
    }

    /// The cloud's diffusion, built under a watcher that can cancel the work.
    pub fn prepare_watched(&self, cloud: Cloud<'_>, watcher: Watcher) -> Result<Manifold, TransformError> {
        self.scattering.validate_points(cloud.points.nrows())?;
        Manifold::new(self.method, cloud, self.scattering.tolerance, watcher)
    }

    /// The moments of the configured signals on a cloud.
    pub fn moments(&self, cloud: Cloud<'_>) -> Result<Moments, TransformError> {
        self.moments_watched(cloud, UNWATCHED)
    }

    /// The moments of the configured signals, computed under a watcher that can cancel the work.
    pub fn moments_watched(&self, cloud: Cloud<'_>, watcher: Watcher) -> Result<Moments, TransformError> {
        // Entering the thread pool once spares every parallel loop inside the cost of waking it.
        rayon::scope(|_| {
            let manifold = self.prepare_watched(cloud, watcher)?;
            let signals = self.signals_with(watched(cloud, watcher), &manifold)?;
            Ok(self.scattering.moments(&manifold, watched(signals.view(), watcher))?)
        })
    }

    /// The configured signals, one row per point.
    pub fn signals_on<'a>(
        &self,
        cloud: impl Watchable<Cloud<'a>>,
    ) -> Result<CowArray<'a, f64, Ix2>, TransformError> {
        let (cloud, watcher) = cloud.split();
        let needs_heat = self.signals.describes_shape() && self.method.spectrum().is_some();
        let manifold = needs_heat.then(|| self.prepare_watched(cloud, watcher)).transpose()?;
        self.signals(cloud, manifold.as_ref(), watcher)
    }

    /// As [`Self::signals_on`], given the cloud's diffusion, which a shape's signals would otherwise prepare again.
    pub fn signals_with<'a>(
        &self,
        cloud: impl Watchable<Cloud<'a>>,
        manifold: &Manifold,
    ) -> Result<CowArray<'a, f64, Ix2>, TransformError> {
        let (cloud, watcher) = cloud.split();
        self.signals(cloud, Some(manifold), watcher)
    }

    fn signals<'a>(
        &self,
        cloud: Cloud<'a>,
        manifold: Option<&Manifold>,
        watcher: Watcher,
    ) -> Result<CowArray<'a, f64, Ix2>, TransformError> {
        let points = watched(cloud.points, watcher);
        let extrinsic = || rigid_invariants(points, manifold.and_then(Manifold::masses));
        let intrinsic = || match manifold.and_then(Manifold::heat) {
            Some((eigenpairs, step)) => Ok(heat_signatures(eigenpairs, step)),
            None => Err(TransformError::NoHeatKernel),
        };
        Ok(match self.signals {
            SignalFamily::Coordinates => cloud.points.into(),
            SignalFamily::Diracs(count) => diracs(cloud.points, count, self.seed)?.into(),
            SignalFamily::Shot(radius) => {
                // The other methods promise to use the points alone.
                let normals = match self.method {
                    Method::Mesh { .. } => cloud.mesh()?.normals(),
                    _ => estimate_normals(points)?,
                };
                shot(points, normals.view(), radius)?.into()
            }
            SignalFamily::Extrinsic => extrinsic()?.into(),
            SignalFamily::Intrinsic => intrinsic()?.into(),
            SignalFamily::Shape => concatenate![Axis(1), extrinsic()?, intrinsic()?].into(),
        })
    }

    /// The name of each moment, given the names of the coordinates.
    pub fn feature_names(&self, coordinates: &[String]) -> Vec<String> {
        self.scattering.feature_names(&self.signals.names(coordinates))
    }
}

#[cfg(test)]
mod tests {
    use mscat_graph::{Sparsity, icosphere};
    use mscat_progress::testing::assert_cancellable;

    use super::super::method::{LaplacianKind, Spectrum};
    use super::*;

    #[test]
    fn every_method_is_cancelled_with_one_error() {
        let mesh = icosphere(2).unwrap();
        let cloud = Cloud { points: mesh.vertices().reborrow(), triangles: mesh.faces() };
        let spectrum = Spectrum { eigenpairs: Some(16), time: None };
        let laplacian = LaplacianKind::Normalised;
        for (method, signals) in [
            (Method::default(), SignalFamily::Coordinates),
            (
                Method::Spectral { laplacian, epsilon: None, dimension: None, spectrum },
                SignalFamily::Diracs(2),
            ),
            (Method::Mesh { spectrum }, SignalFamily::Shot(0.6)),
        ] {
            let transform = Transform { method, signals, ..Transform::default() };
            let is_cancelled = |error: &TransformError| matches!(error, TransformError::Cancelled);
            assert_cancellable(8, is_cancelled, |watcher| transform.moments_watched(cloud, watcher));
        }
    }

    #[test]
    fn given_affinities_have_the_features_of_the_graph_that_they_came_from() {
        let points = mscat_datasets::clouds::white_noise(200, 3, 0);
        let sparsity = Sparsity { neighbours: Some(8), ..Sparsity::default() };
        let transform = Transform { method: Method::Markov { knn: 3, sparsity }, ..Transform::default() };
        let built = transform.moments(points.view().into()).unwrap();
        let graph = mscat_graph::SparseGraph::new(points.view(), 3, sparsity).unwrap();
        let manifold = Manifold::from_affinities(graph.weights).unwrap();
        let given = transform.scattering.moments(&manifold, points.view()).unwrap();
        assert_eq!(manifold.method(), None);
        assert!((given.roots() - built.roots()).iter().all(|error| error.abs() < 2e-4));
    }
}
