use mscat_diffusion::Eigenpairs;
use mscat_graph::{Cloud, Laplacian, Sparsity, estimate_geometry};
use mscat_progress::{UNWATCHED, Watchable, Watcher, watched};
use serde::{Deserialize, Serialize};

use super::error::TransformError;
use crate::quantile::median;

const DEFAULT_EIGENPAIRS: usize = 100;

/// A source of diffusion. What is left as `None` is estimated from the data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Method {
    /// A random walk on the adaptive kernel. It suits unevenly sampled data, such as cells.
    Markov {
        /// Each point's bandwidth reaches this many other locations.
        knn: usize,
        /// Which pairs of points are linked; by default, all.
        #[serde(default)]
        sparsity: Sparsity,
    },
    /// Heat flow through the lowest eigenpairs of a point cloud's Laplacian.
    Spectral {
        /// Which Laplacian.
        #[serde(default)]
        laplacian: LaplacianKind,
        /// The bandwidth ε in `exp(-d² / ε)`.
        epsilon: Option<f64>,
        /// The manifold's dimension, which only the paper's Laplacian uses.
        dimension: Option<usize>,
        /// The number of eigenpairs, and the time unit.
        #[serde(default)]
        spectrum: Spectrum,
    },
    /// Heat flow through the lowest eigenpairs of a mesh's cotangent Laplacian.
    Mesh {
        /// The number of eigenpairs, and the time unit.
        #[serde(default)]
        spectrum: Spectrum,
    },
}

/// A Laplacian for a point cloud.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LaplacianKind {
    /// With the sampling density divided out.
    #[default]
    Normalised,
    /// The paper's, which assumes even sampling.
    Paper,
}

/// The part of a spectrum that heat flows through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spectrum {
    /// How many eigenpairs; by default 100, or half the points if that is fewer.
    pub eigenpairs: Option<usize>,
    /// The time of one step; by default one over the last eigenvalue, or 1 with the paper's Laplacian.
    pub time: Option<f64>,
}

impl Default for Method {
    fn default() -> Self {
        Self::Markov { knn: Self::KNN, sparsity: Sparsity::default() }
    }
}

impl Method {
    /// The default number of other locations that a bandwidth reaches.
    pub const KNN: usize = 3;

    /// The method with every estimate fixed at its median over the clouds, so that their features compare.
    ///
    /// Each cloud may cost an eigensolve, so a handful from a large collection is enough.
    pub fn settled_on<'a, 'c, L: AsRef<[Cloud<'c>]> + ?Sized + 'a>(
        self,
        clouds: impl Watchable<&'a L>,
        tolerance: f64,
    ) -> Result<Self, TransformError> {
        let (clouds, watcher) = clouds.split();
        let clouds = clouds.as_ref();
        let mut method = self.with_geometry_of(watched(clouds, watcher))?;
        if matches!(method.spectrum(), Some(Spectrum { time: None, .. })) && !clouds.is_empty() {
            let time_of =
                |&cloud: &Cloud<'_>| natural_time(&method.eigenpairs_watched(cloud, tolerance, watcher)?);
            method.set_time(median(clouds.iter().map(time_of).collect::<Result<Vec<_>, _>>()?));
        }
        Ok(method)
    }

    /// The method with every estimate fixed that needs no eigensolve. Only the time unit may be left open.
    pub fn with_geometry_of<'a, 'c, L: AsRef<[Cloud<'c>]> + ?Sized + 'a>(
        mut self,
        clouds: impl Watchable<&'a L>,
    ) -> Result<Self, TransformError> {
        let (clouds, watcher) = clouds.split();
        let clouds = clouds.as_ref();
        let Some(fewest) = clouds.iter().map(|cloud| cloud.points.nrows()).min() else { return Ok(self) };
        if let Some(count) = self.spectrum().and_then(|spectrum| spectrum.eigenpairs) {
            // A cloud of one point gets a clearer error when its graph is built.
            let mut sizes = clouds.iter().map(|cloud| cloud.points.nrows()).filter(|&points| points > 1);
            sizes.try_for_each(|points| Eigenpairs::validate_count(points, count))?;
        }
        if let Self::Spectral { laplacian, epsilon, dimension, spectrum } = &mut self {
            if epsilon.is_none() || (dimension.is_none() && *laplacian == LaplacianKind::Paper) {
                let estimate = |cloud: &Cloud<'_>| {
                    estimate_geometry(watched(cloud.points, watcher)).map(|own| (own.epsilon, own.dimension))
                };
                let (epsilons, dimensions): (Vec<_>, Vec<_>) =
                    clouds.iter().map(estimate).collect::<Result<_, _>>()?;
                epsilon.get_or_insert(median(epsilons));
                dimension.get_or_insert(median(dimensions).round() as usize);
            }
            if *laplacian == LaplacianKind::Paper {
                spectrum.time.get_or_insert(1.0);
            }
        }
        if let Self::Spectral { spectrum, .. } | Self::Mesh { spectrum } = &mut self {
            spectrum.eigenpairs.get_or_insert((fewest / 2).clamp(2, DEFAULT_EIGENPAIRS));
        }
        Ok(self)
    }

    /// The spectrum's settings, unless this is a random walk.
    pub fn spectrum(&self) -> Option<Spectrum> {
        match *self {
            Self::Markov { .. } => None,
            Self::Spectral { spectrum, .. } | Self::Mesh { spectrum } => Some(spectrum),
        }
    }

    /// The lowest eigenpairs of the cloud's Laplacian, good enough for features of this tolerance.
    pub fn eigenpairs(self, cloud: Cloud<'_>, tolerance: f64) -> Result<Eigenpairs, TransformError> {
        self.eigenpairs_watched(cloud, tolerance, UNWATCHED)
    }

    /// Those eigenpairs, found under a watcher that can cancel the work.
    pub fn eigenpairs_watched(
        self,
        cloud: Cloud<'_>,
        tolerance: f64,
        watcher: Watcher,
    ) -> Result<Eigenpairs, TransformError> {
        let method = self.with_geometry_of(watched(&[cloud], watcher))?;
        let points = watched(cloud.points, watcher);
        let laplacian = match method {
            Self::Markov { .. } => return Err(TransformError::NoLaplacian),
            Self::Mesh { .. } => cloud.mesh()?.laplacian()?,
            Self::Spectral { laplacian, epsilon, dimension, .. } => {
                let (epsilon, dimension) = (epsilon.unwrap_or_default(), dimension.unwrap_or_default());
                match laplacian {
                    LaplacianKind::Normalised => Laplacian::normalised(points, epsilon, tolerance)?,
                    LaplacianKind::Paper => Laplacian::paper(points, epsilon, dimension, tolerance)?,
                }
            }
        };
        let count = method.spectrum().and_then(|spectrum| spectrum.eigenpairs).unwrap_or_default();
        Ok(Eigenpairs::lowest(watched(&laplacian, watcher), count, tolerance)?)
    }

    pub(super) fn set_time(&mut self, time: f64) {
        if let Self::Spectral { spectrum, .. } | Self::Mesh { spectrum } = self {
            spectrum.time = Some(time);
        }
    }
}

/// The time unit at which the scales span the kept spectrum.
pub(super) fn natural_time(eigenpairs: &Eigenpairs) -> Result<f64, TransformError> {
    let time = eigenpairs.values.last().map(|last| last.recip()).filter(|time| time.is_finite());
    time.ok_or(TransformError::NoTimeUnit(eigenpairs.values.len()))
}
