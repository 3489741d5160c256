//! The ways to apply filters of a walk, and the choice between them.

/// A first Lanczos run may cost this share of the work that would be done without it.
pub(crate) const LANCZOS_SHARE: f64 = 0.25;
/// About how much longer a job takes in double precision than in single.
const DOUBLE_COST: f64 = 1.5;

/// A way to apply filters. Each keeps the tolerance, so the choice affects only time and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// A Chebyshev series in `H`. It needs no preparation, and serves any walk.
    Chebyshev,
    /// The leading eigenvectors, and a shorter series for the rest. It suits a walk that mixes quickly.
    Deflation,
    /// Each filter as a whole matrix, by repeated squaring. It suits a small cloud that mixes slowly.
    Squaring,
}

/// What a workload would cost, in the multiply-adds of a dense product. A way that cannot serve costs infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// Applying the series, with the eigenvectors that are known so far.
    pub series: f64,
    /// Whether the series would round so much that the work must be done again in double precision.
    pub series_needs_double: bool,
    /// The first Lanczos run, which shows how much deflation can save.
    pub lanczos: f64,
    /// Squaring the walk, and applying the matrices.
    pub squaring: f64,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 3] = [Self::Chebyshev, Self::Deflation, Self::Squaring];

    /// The strategy that the forecast favours.
    pub fn choose(forecast: Forecast) -> Self {
        let Forecast { series, series_needs_double, lanczos, squaring } = forecast;
        if lanczos < LANCZOS_SHARE * series.min(squaring) {
            Self::Deflation
        } else if squaring < series * if series_needs_double { DOUBLE_COST } else { 1.0 } {
            Self::Squaring
        } else {
            Self::Chebyshev
        }
    }

    /// What a walk must have for this strategy to serve.
    pub(crate) fn needs(self) -> &'static str {
        match self {
            Self::Chebyshev => "whole times",
            Self::Deflation => "at least 96 points",
            Self::Squaring => {
                "the adaptive kernel, times that are powers of two, and memory for whole matrices"
            }
        }
    }
}
