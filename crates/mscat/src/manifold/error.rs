use mscat_progress::Cancelled;

/// Why a cloud could not be transformed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum TransformError {
    #[error(transparent)]
    Graph(mscat_graph::Error),
    #[error(transparent)]
    Diffusion(mscat_diffusion::Error),
    #[error(transparent)]
    Scatter(mscat_scatter::Error),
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
    #[error("{0:?} is not a family of signals; choose {all}", all = super::SignalFamily::SPELLINGS)]
    UnknownSignals(String),
    #[error(
        "heat kernel signatures need a Laplacian: set `method=mesh` or `method=spectral`, or `signals=extrinsic`"
    )]
    NoHeatKernel,
    #[error(
        "cloud {cloud} has a different number of signals from the first, so their features do not compare"
    )]
    UnequalSignals { cloud: usize },
    /// The watcher asked for the work to end, in whichever layer it was.
    #[error("{}", Cancelled)]
    Cancelled,
}

impl From<mscat_graph::Error> for TransformError {
    fn from(error: mscat_graph::Error) -> Self {
        match error {
            mscat_graph::Error::Cancelled => Self::Cancelled,
            error => Self::Graph(error),
        }
    }
}

impl From<mscat_diffusion::Error> for TransformError {
    fn from(error: mscat_diffusion::Error) -> Self {
        match error {
            mscat_diffusion::Error::Cancelled => Self::Cancelled,
            error => Self::Diffusion(error),
        }
    }
}

impl From<mscat_scatter::Error> for TransformError {
    fn from(error: mscat_scatter::Error) -> Self {
        match error {
            mscat_scatter::Error::Cancelled => Self::Cancelled,
            error => Self::Scatter(error),
        }
    }
}
