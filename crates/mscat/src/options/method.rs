//! The options that choose a diffusion.

use serde::{Deserialize, Serialize};

use super::values::given;
#[cfg(feature = "clap")]
use super::values::one_of;
use super::{Error, Result};
use crate::graph::{Search, Sparsity};
use crate::{LaplacianKind, Method, Spectrum};

/// A [`Method`] without its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum MethodName {
    /// A random walk with adaptive bandwidths, for unevenly sampled data such as cells
    Markov,
    /// Heat flow by a point cloud's Laplacian
    Spectral,
    /// Heat flow by a mesh's cotangent Laplacian
    Mesh,
}

impl MethodName {
    const ALL: [Self; 3] = [Self::Markov, Self::Spectral, Self::Mesh];

    fn takes(self, option: &str) -> bool {
        let own: &[&str] = match self {
            Self::Markov => &["knn", "neighbours", "threshold", "search"],
            Self::Spectral => &["laplacian", "epsilon", "dimension", "eigenpairs", "time"],
            Self::Mesh => &["eigenpairs", "time"],
        };
        option == "method" || own.contains(&option)
    }

    fn as_option(self) -> &'static str {
        match self {
            Self::Markov => "`method=markov`",
            Self::Spectral => "`method=spectral`",
            Self::Mesh => "`method=mesh`",
        }
    }
}

/// Where the diffusion comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Diffusion"))]
#[serde(default)]
pub struct MethodOptions {
    /// Where the diffusion comes from [default: markov; for a cohort of meshes, mesh; for a spectrum, spectral]
    #[cfg_attr(feature = "clap", arg(long))]
    pub method: Option<MethodName>,
    /// markov: each point's bandwidth reaches its K-th nearest other location [default: 3]
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub knn: Option<usize>,
    /// markov: link each point only to its M nearest [default: all pairs]
    #[cfg_attr(feature = "clap", arg(long, value_name = "M"))]
    pub neighbours: Option<usize>,
    /// markov: drop affinities below T
    #[cfg_attr(feature = "clap", arg(long, value_name = "T", allow_negative_numbers = true))]
    pub threshold: Option<f64>,
    /// markov: how to find the M nearest [default: exact]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Search>(["exact", "hnsw"])))]
    pub search: Option<Search>,
    /// spectral: which Laplacian [default: normalised]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<LaplacianKind>(["normalised", "paper"])))]
    pub laplacian: Option<LaplacianKind>,
    /// spectral: the bandwidth in exp(-d²/E) [default: from the data]
    #[cfg_attr(feature = "clap", arg(long, value_name = "E", allow_negative_numbers = true))]
    pub epsilon: Option<f64>,
    /// spectral: the manifold's dimension, for the paper's Laplacian [default: from the data]
    #[cfg_attr(feature = "clap", arg(long, value_name = "D"))]
    pub dimension: Option<usize>,
    /// spectral, mesh: how many eigenpairs [default: 100, or half the points if fewer]
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub eigenpairs: Option<usize>,
    /// spectral, mesh: the time of one step [default: 1 / the last eigenvalue; 1 with the paper's Laplacian]
    #[cfg_attr(feature = "clap", arg(long, value_name = "T", allow_negative_numbers = true))]
    pub time: Option<f64>,
}

impl MethodOptions {
    /// The method, unless an option was given that it would ignore.
    pub fn resolve(&self, default: MethodName) -> Result<Method> {
        let name = self.method.unwrap_or(default);
        if let Some(option) = given(self).into_iter().find(|option| !name.takes(option)) {
            let takers = MethodName::ALL.into_iter().filter(|other| other.takes(&option));
            let takers: Vec<_> = takers.map(MethodName::as_option).collect();
            let subject = format!("{}; it is for {}", name.as_option(), takers.join(" or "));
            return Err(Error::Inapplicable { option, subject });
        }
        let spectrum = Spectrum { eigenpairs: self.eigenpairs, time: self.time };
        Ok(match name {
            MethodName::Markov => Method::Markov {
                knn: self.knn.unwrap_or(Method::KNN),
                sparsity: Sparsity {
                    neighbours: self.neighbours,
                    threshold: self.threshold,
                    search: self.search.unwrap_or_default(),
                },
            },
            MethodName::Spectral => Method::Spectral {
                laplacian: self.laplacian.unwrap_or_default(),
                epsilon: self.epsilon,
                dimension: self.dimension,
                spectrum,
            },
            MethodName::Mesh => Method::Mesh { spectrum },
        })
    }

    /// What a settled method estimated, as the options to add to these in order to repeat it.
    pub fn estimates(&self, settled: &Method) -> Self {
        let (epsilon, dimension) = match *settled {
            Method::Spectral { epsilon, dimension, .. } => (epsilon, dimension),
            _ => (None, None),
        };
        let Spectrum { eigenpairs, time } = settled.spectrum().unwrap_or_default();
        Self {
            epsilon: epsilon.filter(|_| self.epsilon.is_none()),
            dimension: dimension.filter(|_| self.dimension.is_none()),
            eigenpairs: eigenpairs.filter(|_| self.eigenpairs.is_none()),
            time: time.filter(|_| self.time.is_none()),
            ..Self::default()
        }
    }
}
