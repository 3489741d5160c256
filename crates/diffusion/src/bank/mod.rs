//! Filters of a semigroup, each applied as a polynomial in `H` plus a correction of low rank, or where
//! that is cheaper as a whole matrix.

mod chebyshev;
mod deflation;
mod demand;
mod filtered;
mod loads;
mod plan;
mod squares;
mod walk;

use std::ops::Range;

pub use demand::Demand;
pub use filtered::Filtered;
use loads::{Load, Loads};
use plan::{Plan, Truncation, degree};
use squares::Squares;
pub use walk::Affinities;
use walk::Walk;

use crate::algebra::{Block, Real, inner_products};
use crate::{Eigenpairs, Error, Filter};

/// About how much longer a job takes in double precision than in single.
const DOUBLE_COST: f64 = 1.5;

/// Filters ready to apply, in the precision `T`.
///
/// Norms and tolerances are root mean squares, weighted by the points' degrees (for a walk) or masses.
pub struct Bank<'a, T> {
    filters: Vec<Filter>,
    walk: Option<Walk<'a, T>>,
    /// Each point's share of the inner product.
    weights: Vec<T>,
    /// Leading eigenvectors of `H`, orthonormal in that inner product.
    modes: Block<T>,
    /// For each filter, its response to each mode.
    responses: Vec<Vec<f64>>,
    eigenvalues: Vec<f64>,
    /// The first reaches any tolerance.
    plans: Vec<Plan>,
    /// For a walk, the most that its second eigenvalue can be.
    second: Option<f64>,
    /// The error from entries left out of the walk.
    omitted: f64,
    order: Option<Vec<usize>>,
    /// If there are these, they serve in place of the plans.
    squares: Option<Squares<T>>,
    /// The most bytes that they may take.
    memory: usize,
}

impl<'a, T: Real> Bank<'a, T> {
    /// Powers of the random walk `H = D⁻¹W`. The filters' times must be whole.
    pub fn of_walk(affinities: impl Affinities<T> + 'a, demand: &Demand<'_>) -> Result<Self, Error> {
        let is_polynomial =
            |filter: &&Filter| !filter.square_root && filter.times().all(|time| time.fract() == 0.0);
        if let Some(&filter) = demand.filters.iter().find(|filter| !is_polynomial(filter)) {
            return Err(Error::NotAPolynomial(filter));
        }
        let walk = Walk::new(Box::new(affinities))?;
        Ok(Self {
            filters: demand.filters.to_vec(),
            weights: walk.stationary().into_iter().map(T::from_f64).collect(),
            modes: Block::zeros(walk.points(), 0),
            walk: Some(walk),
            responses: responses(demand.filters, &[]),
            eigenvalues: Vec::new(),
            plans: vec![Plan::polynomial(demand.filters, -1.0)],
            second: Some(1.0),
            omitted: 0.0,
            order: None,
            squares: None,
            memory: 0,
        })
    }

    /// Finds as many of a walk's leading eigenvectors as the demand repays or, on a small cloud, its whole powers.
    /// It only makes the bank faster.
    pub fn deflate(&mut self, demand: &Demand<'_>) -> Result<(), Error> {
        self.deflate_within(demand, f64::INFINITY)
    }

    /// The same for a caller that will start again in a finer precision if [`Self::noise`] ends above `noise`.
    pub fn deflate_within(&mut self, demand: &Demand<'_>, noise: f64) -> Result<(), Error> {
        let Some(walk) = &self.walk else { return Ok(()) };
        let demand = Demand { filters: &self.filters, ..demand.clone() };
        let is_accurate = || self.least_noise() + Squares::extra_noise(walk) <= noise;
        let squaring = match Squares::cost(walk, &demand, self.memory) {
            cost if cost.is_finite() && is_accurate() => cost,
            _ => f64::INFINITY,
        };
        // A kernel that could be pruned mixes slowly, and then eigenvectors only add to the noise.
        let is_hopeless = self.omitted > 0.0 && self.noise() > noise;
        if !is_hopeless && let Some(found) = deflation::deflate(walk, &demand, &self.plans, squaring)? {
            self.responses = responses(&self.filters, &found.eigenvalues);
            (self.modes, self.eigenvalues, self.plans) = (found.modes, found.eigenvalues, found.plans);
            self.second = Some(found.second);
        }
        let handicap = if self.noise() > noise { DOUBLE_COST } else { 1.0 };
        if squaring < handicap * deflation::work(walk, &demand, &self.plans) {
            self.squares = Some(Squares::new(walk, &demand));
        }
        Ok(())
    }

    /// Powers of the operator that multiplies each eigenvector by its decay, and the rest of the space by zero.
    pub(crate) fn of_eigenpairs(eigenpairs: &Eigenpairs, decays: &[f64], filters: &[Filter]) -> Self {
        let Eigenpairs { vectors, masses, .. } = eigenpairs;
        let total: f64 = masses.iter().sum();
        let modes = Block::from_rows(masses.len(), decays.len(), |point, row| {
            row.iter_mut()
                .zip(vectors.row(point))
                .for_each(|(to, from)| *to = T::from_f64(from * total.sqrt()));
        });
        Self {
            filters: filters.to_vec(),
            walk: None,
            weights: masses.iter().map(|mass| T::from_f64(mass / total)).collect(),
            modes,
            responses: responses(filters, decays),
            eigenvalues: decays.to_vec(),
            plans: vec![Plan::exact(filters, decays.len())],
            second: None,
            omitted: 0.0,
            order: None,
            squares: None,
            memory: 0,
        }
    }

    /// The bank of a walk whose points were reordered, and whose omitted entries may cause this much error.
    pub(crate) fn reordered(self, order: &[u32], omitted: f64) -> Self {
        let order = Some(order.iter().map(|&point| point as usize).collect());
        Self { order, omitted, ..self }
    }

    /// The bank of an adaptive kernel, which may take this many bytes for whole matrices.
    pub(crate) fn with_room_to_square(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// The point that each row of a block stands for, if the bank keeps its points in an order of its own.
    pub fn order(&self) -> Option<&[usize]> {
        self.order.as_deref()
    }

    /// Each row's weight in the bank's norm. They sum to 1.
    pub fn weights(&self) -> &[T] {
        &self.weights
    }

    /// The rounding error to expect, as a share of a centred signal's norm. No tolerance can go below it.
    pub fn noise(&self) -> f64 {
        if let Some(squares) = &self.squares {
            return self.least_noise() + squares.noise;
        }
        // Rounding moves the eigenvalues, and a power multiplies that by its slope.
        let slope = |second: f64, time: f64| time * second.clamp(0.5, 1.0).powf(time - 1.0);
        let times = self.filters.iter().flat_map(Filter::times);
        let steepest = times.filter_map(|time| Some(slope(self.second?, time))).fold(0.0, f64::max);
        // Where constants are exact there is only the recurrence's own rounding, which adds up like a random walk.
        let is_exact =
            self.eigenvalues.is_empty() && self.walk.as_ref().is_some_and(|walk| walk.is_differenced);
        self.least_noise() + T::ROUNDING * if is_exact { steepest.powf(0.75) } else { steepest } / 2.0
    }

    /// What [`Self::noise`] would be if deflation showed the walk to mix at once.
    pub fn least_noise(&self) -> f64 {
        self.omitted + 4.0 * T::ROUNDING
    }

    /// The number of columns that a block should not exceed, for speed.
    pub fn batch(&self) -> usize {
        self.walk.as_ref().map_or(4 * T::LANES, Walk::batch)
    }

    /// Applies a range of the filters to each column of `signals`, within that column's positive tolerance.
    pub fn apply(
        &self,
        signals: &Block<T>,
        filters: Range<usize>,
        tolerances: &[f64],
    ) -> Vec<Filtered<'_, T>> {
        if let Some(squares) = &self.squares {
            return squares.apply(signals, filters);
        }
        let weighted = signals.scale_rows(&self.weights);
        let analyse = |rank| inner_products(std::slice::from_ref(&self.modes), rank, &weighted);
        let loads = Loads::new(signals, &weighted, tolerances);

        // Where much is left for the polynomial, it pays to learn first how much of each signal that is.
        let mut choice = self.choose(&filters, |_| loads.without::<T>(None, 0));
        let mut coordinates = None;
        if degree(&choice.1) > 1 && !self.eigenvalues.is_empty() {
            let all = coordinates.insert(analyse(self.eigenvalues.len()));
            choice = self.choose(&filters, |plan| loads.without(Some(all), plan.rank));
        }
        let (plan, truncations) = choice;

        let corrections = filters.clone().zip(&truncations).map(|(filter, truncation)| {
            let modes = self.responses[filter].iter().zip(&self.eigenvalues).take(plan.rank);
            let mut gains: Vec<f64> =
                modes.map(|(f, &x)| f - plan.partial_sum(filter, truncation.terms, x)).collect();
            let matters = |gain: &f64| gain.abs() * loads.largest > truncation.slack / 2.0;
            gains.truncate(gains.iter().rposition(matters).map_or(0, |last| last + 1));
            gains
        });
        let corrections: Vec<Vec<f64>> = corrections.collect();
        let coordinates =
            coordinates.unwrap_or_else(|| analyse(corrections.iter().map(Vec::len).max().unwrap_or(0)));

        let series: Vec<&[f64]> =
            filters.zip(&truncations).map(|(f, kept)| &plan.series[f][..kept.terms]).collect();
        let polynomials = walk::polynomials(self.walk.as_ref(), plan.interval, &series, signals);
        let parts = polynomials.into_iter().zip(corrections).zip(truncations);
        let assemble = |((polynomial, gains), truncation): ((_, Vec<f64>), Truncation)| {
            let rank = loads.rank_needed(&coordinates, &gains, truncation.slack / 2.0);
            let gains: Vec<T> = gains[..rank].iter().copied().map(T::from_f64).collect();
            Filtered::new(
                polynomial,
                std::slice::from_ref(&self.modes),
                coordinates.scale_rows(&gains).into(),
            )
        };
        parts.map(assemble).collect()
    }

    /// The plan that needs the fewest products with `H`.
    fn choose(&self, filters: &Range<usize>, load: impl Fn(&Plan) -> Load) -> (&Plan, Vec<Truncation>) {
        let feasible =
            self.plans.iter().filter_map(|plan| Some((plan, plan.truncate(filters.clone(), load(plan))?)));
        feasible
            .min_by_key(|(_, truncations)| degree(truncations))
            .expect("the first plan reaches any tolerance")
    }
}

fn responses(filters: &[Filter], eigenvalues: &[f64]) -> Vec<Vec<f64>> {
    filters.iter().map(|filter| eigenvalues.iter().map(|&value| filter.response(value)).collect()).collect()
}
