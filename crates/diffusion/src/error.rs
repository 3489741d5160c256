use mscat_progress::Cancelled;

use crate::filter::Filter;
use crate::strategy::Strategy;

/// Why a diffusion could not be built or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{count} eigenpairs were asked for, but {points} points allow from 1 to {most}")]
    EigenpairCount { count: usize, points: usize, most: usize },
    #[error(
        "an eigenvalue near {value:.3e} is repeated more than {copies} times; if it is 0, the graph has fallen \
         into that many pieces, and needs a larger epsilon"
    )]
    TooManyCopies { value: f64, copies: usize },
    #[error("the Laplacian is not positive semi-definite, or there is no memory to factorise it")]
    Factorisation,
    #[error(
        "the Laplacian's Cholesky factor would hold {values} values, and the limit is {limit}: use fewer points, a \
         smaller epsilon or the Markov method"
    )]
    FactorTooLarge { values: usize, limit: usize },
    #[error(
        "{points} points are too many to link in all pairs (the limit is {limit}): ask for 15 neighbours or so"
    )]
    TooManyPairs { points: usize, limit: usize },
    #[error(transparent)]
    Graph(mscat_graph::Error),
    #[error("{0} did not converge")]
    NoConvergence(&'static str),
    #[error(
        "a random walk takes whole steps and has no square root, so it cannot give {0}; use the spectral or mesh method"
    )]
    NotAPolynomial(Filter),
    #[error("the spectral function is {value} at {at}, but must fall from 1 at 0 and never be negative")]
    SpectralFunction { at: f64, value: f64 },
    #[error("the affinity matrix is {rows} x {columns}, but must be square and not empty")]
    NotSquare { rows: usize, columns: usize },
    #[error("the affinity in row {row}, column {column} is {value}, but must be finite and not negative")]
    BadAffinity { row: usize, column: usize, value: f64 },
    #[error(
        "the affinity matrix is asymmetric: entry ({row}, {column}) is {value}, but ({column}, {row}) is {mirror}"
    )]
    Asymmetric { row: usize, column: usize, value: f64, mirror: f64 },
    #[error("row {0} of the affinity matrix is all zeros, so a walk from that point has nowhere to go")]
    Isolated(usize),
    #[error("the strategy {:?} was forced, but needs {}", .0, .0.needs())]
    Strategy(Strategy),
    #[error("the tolerance is {0}, but must be from 1e-10 to 1e-2")]
    Tolerance(f64),
    #[error("a filter's time is {0}, but must be from 0 to {longest}", longest = Filter::LONGEST)]
    Time(f64),
    #[error("the signals have {rows} rows, but there are {points} points")]
    WrongLength { rows: usize, points: usize },
    #[error("signal {}, row {} is {value}: signals must be finite", signal + 1, row + 1)]
    NotFinite { row: usize, signal: usize, value: f64 },
    #[error("{}", Cancelled)]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<mscat_graph::Error> for Error {
    fn from(error: mscat_graph::Error) -> Self {
        match error {
            mscat_graph::Error::Cancelled => Self::Cancelled,
            error => Self::Graph(error),
        }
    }
}
