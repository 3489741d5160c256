use mscat_diffusion::lowlevel::{FilterBank, Precision, Workload};
use mscat_diffusion::sprs::CsMatI;
use mscat_diffusion::{Diffusion, Eigenpairs, Heat, Markov};
use mscat_graph::{Cloud, Search, SparseGraph, Sparsity, connected_components};
use mscat_progress::{Watcher, watched};

use super::error::TransformError;
use super::method::{Method, natural_time};

/// The diffusion on a cloud or a given graph, prepared once for any number of signals.
#[derive(Clone, Debug)]
pub struct Manifold {
    method: Option<Method>,
    operator: Operator,
}

#[derive(Clone, Debug)]
enum Operator {
    Walk(Markov),
    Heat(Heat),
}

impl Manifold {
    pub(super) fn new(
        method: Method,
        cloud: Cloud<'_>,
        tolerance: f64,
        watcher: Watcher,
    ) -> Result<Self, TransformError> {
        let mut method = method.with_geometry_of(watched(&[cloud], watcher))?;
        let operator = match method {
            Method::Markov { knn, sparsity } => Operator::Walk(walk(cloud, knn, sparsity, watcher)?),
            Method::Spectral { spectrum, .. } | Method::Mesh { spectrum } => {
                if let Some(time) = spectrum.time.filter(|time| !(time.is_finite() && *time > 0.0)) {
                    return Err(TransformError::Time(time));
                }
                let eigenpairs = method.eigenpairs_watched(cloud, tolerance, watcher)?;
                let time = spectrum.time.map_or_else(|| natural_time(&eigenpairs), Ok)?;
                method.set_time(time);
                Operator::Heat(Heat::new(eigenpairs, time)?)
            }
        };
        Ok(Self { method: Some(method), operator })
    }

    /// The random walk on a matrix of your own, which must be symmetric, with no negative entry and no empty row.
    pub fn from_affinities(affinities: CsMatI<f64, u32, usize>) -> Result<Self, TransformError> {
        Ok(Self { method: None, operator: Operator::Walk(Markov::from_affinities(affinities)?) })
    }

    /// The method that built it, with the estimates that were made; none if the affinities were given.
    pub fn method(&self) -> Option<Method> {
        self.method
    }

    /// The number of connected components, for a walk on a sparse graph.
    pub fn components(&self) -> Option<usize> {
        let Operator::Walk(walk) = &self.operator else { return None };
        walk.graph().map(|graph| connected_components(graph.weights.view()).sizes.len())
    }

    /// As [`Markov::rough_seconds`], for a walk.
    pub fn rough_seconds(&self) -> Option<f64> {
        if let Operator::Walk(walk) = &self.operator { walk.rough_seconds() } else { None }
    }

    /// The eigenpairs and the time of one step, if heat flows by them.
    pub(super) fn heat(&self) -> Option<(&Eigenpairs, f64)> {
        let Operator::Heat(heat) = &self.operator else { return None };
        Some((heat.eigenpairs(), self.method?.spectrum()?.time?))
    }
}

impl Diffusion for Manifold {
    fn points(&self) -> usize {
        match &self.operator {
            Operator::Walk(walk) => walk.points(),
            Operator::Heat(heat) => heat.points(),
        }
    }

    fn masses(&self) -> Option<&[f64]> {
        match &self.operator {
            Operator::Walk(walk) => walk.masses(),
            Operator::Heat(heat) => heat.masses(),
        }
    }

    fn bank<T: Precision>(
        &self,
        workload: &Workload<'_>,
        watcher: Watcher,
    ) -> Result<FilterBank<'_, T>, mscat_diffusion::Error> {
        match &self.operator {
            Operator::Walk(walk) => walk.bank(workload, watcher),
            Operator::Heat(heat) => heat.bank(workload, watcher),
        }
    }
}

fn walk(
    cloud: Cloud<'_>,
    knn: usize,
    sparsity: Sparsity,
    watcher: Watcher,
) -> Result<Markov, TransformError> {
    let points = watched(cloud.points, watcher);
    match sparsity {
        Sparsity { neighbours: None, search: Search::Hnsw, .. } => {
            Err(TransformError::SearchWithoutNeighbours)
        }
        Sparsity { neighbours: None, threshold: None, .. } => Ok(Markov::all_pairs(points, knn)?),
        _ => Ok(SparseGraph::new(points, knn, sparsity)?.into()),
    }
}
