//! Filters as a Chebyshev series in `H`, plus a correction along its leading eigenvectors.

use std::ops::Range;

use mscat_progress::{Cancelled, Watcher};

use super::filtered::Filtered;
use super::norms::{LargestNorm, SignalNorms};
use super::plan::{Plan, Truncation, degree};
use super::walk::{self, Walk};
use crate::algebra::{Block, Precision, inner_products};
use crate::filter::Filter;

pub(super) struct Series<T> {
    /// Leading eigenvectors of `H`, orthonormal in the bank's inner product.
    modes: Block<T>,
    eigenvalues: Vec<f64>,
    /// For each filter, its response to each mode.
    responses: Vec<Vec<f64>>,
    /// The first reaches any tolerance.
    pub plans: Vec<Plan>,
    /// For a walk, the most that its second eigenvalue can be.
    second: f64,
}

impl<T: Precision> Series<T> {
    pub fn new(
        filters: &[Filter],
        modes: Block<T>,
        eigenvalues: Vec<f64>,
        plans: Vec<Plan>,
        second: f64,
    ) -> Self {
        let responses = |filter: &Filter| eigenvalues.iter().map(|&value| filter.response(value)).collect();
        Self { responses: filters.iter().map(responses).collect(), modes, eigenvalues, plans, second }
    }

    /// For a walk whose spectrum is not known.
    pub fn polynomial(filters: &[Filter], points: usize) -> Self {
        Self::new(filters, Block::zeros(points, 0), Vec::new(), vec![Plan::polynomial(filters, -1.0)], 1.0)
    }

    /// For an operator that is zero outside these eigenvectors.
    pub fn exact(filters: &[Filter], modes: Block<T>, eigenvalues: &[f64]) -> Self {
        Self::new(filters, modes, eigenvalues.to_vec(), vec![Plan::exact(filters, eigenvalues.len())], 1.0)
    }

    pub fn rank(&self) -> usize {
        self.eigenvalues.len()
    }

    /// The rounding error that products with the walk add, as a share of a centred signal's norm.
    pub fn noise(&self, filters: &[Filter], walk: Option<&Walk<'_, T>>) -> f64 {
        walk.map_or(0.0, |walk| noise::<T>(filters, self.second, self.rank() == 0 && walk.is_differenced))
    }

    pub fn apply(
        &self,
        walk: Option<&Walk<'_, T>>,
        weights: &[T],
        (signals, first_product): (&Block<T>, Option<&Block<T>>),
        filters: Range<usize>,
        tolerances: &[f64],
        watcher: Watcher,
    ) -> Result<Vec<Filtered<'_, T>>, Cancelled> {
        let modes = std::slice::from_ref(&self.modes);
        let project = |rank| inner_products(modes, rank, signals, Some(weights));
        let norms = SignalNorms::new(signals, weights, tolerances);

        // A high degree may fall once it is known how little of each signal lies outside the eigenvectors.
        let mut choice = self.choose(&filters, |_| norms.without::<T>(None, 0));
        let mut coordinates = None;
        if degree(&choice.1) > 1 && self.rank() > 0 {
            let all = coordinates.insert(project(self.rank()));
            choice = self.choose(&filters, |plan| norms.without(Some(all), plan.rank));
        }
        let (plan, truncations) = choice;

        let corrections = filters.clone().zip(&truncations).map(|(filter, truncation)| {
            let modes = self.responses[filter].iter().zip(&self.eigenvalues).take(plan.rank);
            let mut gains: Vec<f64> =
                modes.map(|(f, &x)| f - plan.partial_sum(filter, truncation.terms, x)).collect();
            let matters = |gain: &f64| gain.abs() * norms.largest > truncation.slack / 2.0;
            gains.truncate(gains.iter().rposition(matters).map_or(0, |last| last + 1));
            gains
        });
        let corrections: Vec<Vec<f64>> = corrections.collect();
        let coordinates =
            coordinates.unwrap_or_else(|| project(corrections.iter().map(Vec::len).max().unwrap_or(0)));

        let series: Vec<&[f64]> =
            filters.zip(&truncations).map(|(f, kept)| &plan.series[f][..kept.terms]).collect();
        let polynomials = walk::polynomials(walk, plan.interval, &series, (signals, first_product), watcher)?;
        let parts = polynomials.into_iter().zip(corrections).zip(truncations);
        let assemble = |((polynomial, gains), truncation): ((_, Vec<f64>), Truncation)| {
            let rank = norms.rank_needed(&coordinates, &gains, truncation.slack / 2.0);
            let gains: Vec<T> = gains[..rank].iter().copied().map(T::from_f64).collect();
            Filtered::new(polynomial, modes, coordinates.scale_rows(&gains).into())
        };
        Ok(parts.map(assemble).collect())
    }

    /// The plan that needs the fewest products with `H`.
    fn choose(
        &self,
        filters: &Range<usize>,
        norm: impl Fn(&Plan) -> LargestNorm,
    ) -> (&Plan, Vec<Truncation>) {
        let feasible =
            self.plans.iter().filter_map(|plan| Some((plan, plan.truncate(filters.clone(), norm(plan))?)));
        feasible
            .min_by_key(|(_, truncations)| degree(truncations))
            .expect("the first plan reaches any tolerance")
    }
}

/// The [`Series::noise`] of a walk with this `second` eigenvalue.
pub(super) fn noise<T: Precision>(filters: &[Filter], second: f64, keeps_constants: bool) -> f64 {
    // Rounding moves the eigenvalues, and a power multiplies that by its slope.
    let slope = |time: f64| time * second.clamp(0.5, 1.0).powf(time - 1.0);
    let steepest = filters.iter().flat_map(Filter::times).map(slope).fold(0.0, f64::max);
    // Where constants are exact, the errors of the recurrence's steps are independent, and add up more slowly.
    T::ROUNDING * if keeps_constants { steepest.powf(0.75) } else { steepest } / 2.0
}
