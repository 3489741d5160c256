//! One way to split the filters between a polynomial and the leading eigenvectors, with its error bounds.
//!
//! A filter f is applied as `p(H) + V (f - p)(Θ) Vᵀ`, where p is a truncated Chebyshev series of f on the part of
//! the spectrum that the eigenpairs (Θ, V) leave over. Two errors remain: the series' tail on that part, and the
//! correction `f - p` leaking through eigenvectors that have not converged. The correction vanishes towards the
//! cut, which is where they have converged least.

use std::ops::Range;

use super::chebyshev::Interval;
use super::norms::LargestNorm;
use crate::filter::Filter;
use crate::lanczos::Ritz;

#[derive(Debug)]
pub(super) struct Plan {
    /// How many eigenpairs the plan corrects.
    pub rank: usize,
    pub interval: Interval,
    /// For each filter, its series on the interval.
    pub series: Vec<Vec<f64>>,
    /// For each filter and number of terms, from none to all.
    errors: Vec<Vec<ErrorBounds>>,
}

/// Error bounds for a signal of unit norm.
#[derive(Clone, Copy, Debug, Default)]
struct ErrorBounds {
    /// Acts on the part of the signal outside the eigenvectors.
    tail: f64,
    /// Acts on the whole signal.
    leak: f64,
}

/// How much of a filter's series to apply.
#[derive(Clone, Copy, Debug)]
pub(super) struct Truncation {
    pub terms: usize,
    /// The share of the tolerance that this leaves for dropping eigenvectors.
    pub slack: f64,
}

impl Plan {
    /// For a semigroup that is zero outside `rank` exact eigenvectors.
    pub fn exact(filters: &[Filter], rank: usize) -> Self {
        let constant = |filter: &Filter| Some(filter.response(0.0)).filter(|&value| value != 0.0);
        let series = filters.iter().map(|filter| Vec::from_iter(constant(filter))).collect();
        Self::new(rank, Interval::covering(-1.0, 1.0), series)
    }

    /// With no eigenvectors, for a spectrum within [lowest, 1]. It reaches any tolerance.
    pub fn polynomial(filters: &[Filter], lowest: f64) -> Self {
        Self::ideal(filters, lowest, 1.0)
    }

    /// What a plan would need if every eigenpair above `cut` were known exactly.
    pub fn ideal(filters: &[Filter], lowest: f64, cut: f64) -> Self {
        let interval = Interval::covering(lowest, cut);
        Self::new(0, interval, interval.expand(filters))
    }

    /// With the first `rank` of the approximate eigenpairs, whose values are known to within `rounding`.
    pub fn deflated(filters: &[Filter], ritz: &Ritz, rank: usize, rounding: f64) -> Self {
        let cut = (ritz.values[rank] + ritz.residuals[rank]).min(1.0);
        let interval = Interval::covering(lowest_bound(ritz, cut), cut);
        let mut plan = Self::new(rank, interval, interval.expand(filters));
        // A band-pass filter vanishes at 1 but peaks just below, so its two powers are bounded one by one.
        let mut times: Vec<f64> = filters.iter().flat_map(Filter::times).collect();
        times.dedup();
        let powers: Vec<Filter> = times.into_iter().map(Filter::low_pass).collect();
        let ritz_errors: Vec<RitzError> =
            (0..rank).map(|index| RitzError::new(ritz, index, cut, rounding)).collect();
        let leaks = powers.iter().zip(interval.expand(&powers));
        let leaks: Vec<_> = leaks
            .map(|(power, series)| (power.from, leaks_of(power, &series, interval, &ritz_errors)))
            .collect();
        for (filter, errors) in filters.iter().zip(&mut plan.errors) {
            for (_, leaks) in leaks.iter().filter(|(time, _)| filter.times().any(|own| own == *time)) {
                for (terms, errors) in errors.iter_mut().enumerate() {
                    errors.leak += leaks[terms.min(leaks.len() - 1)];
                }
            }
        }
        plan
    }

    fn new(rank: usize, interval: Interval, series: Vec<Vec<f64>>) -> Self {
        let tails = |series: &Vec<f64>| {
            let mut errors = vec![ErrorBounds::default(); series.len() + 1];
            for (index, term) in series.iter().enumerate().rev() {
                errors[index].tail = errors[index + 1].tail + term.abs();
            }
            errors
        };
        Self { rank, interval, errors: series.iter().map(tails).collect(), series }
    }

    /// The fewest terms that keep each of the filters within tolerance, if the plan can.
    pub fn truncate(&self, filters: Range<usize>, norm: LargestNorm) -> Option<Vec<Truncation>> {
        let truncate = |errors: &Vec<ErrorBounds>| {
            errors.iter().enumerate().find_map(|(terms, errors)| {
                let used = norm.remainder * errors.tail + norm.whole * errors.leak;
                (used < 1.0).then(|| Truncation { terms, slack: (1.0 - used * used).sqrt() })
            })
        };
        self.errors[filters].iter().map(truncate).collect()
    }

    /// What the first `terms` of a filter's series give at `x`.
    pub fn partial_sum(&self, filter: usize, terms: usize, x: f64) -> f64 {
        self.series[filter][..terms]
            .iter()
            .zip(self.interval.polynomials(x))
            .map(|(term, value)| term * value)
            .sum()
    }
}

/// How far an approximate eigenpair may be from a true one.
struct RitzError {
    /// The most that the eigenvalue can be.
    highest: f64,
    /// The sine of the angle to the true eigenspace, by the sin θ theorem (Davis and Kahan, 1970).
    angle: f64,
}

impl RitzError {
    fn new(ritz: &Ritz, index: usize, cut: f64, rounding: f64) -> Self {
        let (value, residual) = (ritz.values[index], ritz.residuals[index]);
        let gap = (value - cut).min(ritz.separation(index)) - rounding;
        Self {
            // A walk's largest eigenvalue is 1, however little Lanczos has seen of it.
            highest: if index == 0 { 1.0 } else { (value + residual).min(1.0) },
            angle: if gap > residual { residual / gap } else { 1.0 },
        }
    }
}

/// The leak of one power of `H`, for each number of its series' terms.
fn leaks_of(power: &Filter, series: &[f64], interval: Interval, errors: &[RitzError]) -> Vec<f64> {
    let mut squares = vec![0.0; series.len() + 1];
    for error in errors {
        let mut correction = power.response(error.highest);
        let terms = series.iter().chain([&0.0]).zip(interval.polynomials(error.highest));
        for (square, (term, polynomial)) in squares.iter_mut().zip(terms) {
            *square += (error.angle * correction).powi(2);
            correction -= term * polynomial;
        }
    }
    squares.into_iter().map(f64::sqrt).collect()
}

/// A number below the whole spectrum. The margin covers an end that Lanczos has not quite reached.
pub(super) fn lowest_bound(ritz: &Ritz, top: f64) -> f64 {
    let ends = ritz.values.iter().zip(&ritz.residuals).rev().take(2);
    let lowest = ends.map(|(value, residual)| value - residual).fold(0.0, f64::min);
    (lowest - 0.05 * (top - lowest)).max(-1.0)
}

/// The number of products with `H` that the truncations need.
pub(super) fn degree(truncations: &[Truncation]) -> usize {
    truncations.iter().map(|truncation| truncation.terms).max().unwrap_or(0).saturating_sub(1)
}
