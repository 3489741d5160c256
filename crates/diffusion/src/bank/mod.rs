//! Filters of a semigroup, prepared for one [`Strategy`].

mod chebyshev;
mod deflation;
mod filtered;
mod norms;
mod plan;
mod powers;
mod series;
mod slow_modes;
mod walk;
mod workload;

use std::ops::Range;

use deflation::CostModel;
pub use filtered::Filtered;
use mscat_progress::{Cancelled, Watcher};
use powers::DensePowers;
use series::Series;
pub use walk::Affinities;
use walk::Walk;
pub(crate) use walk::{Differences, WalkOptions};
pub use workload::Workload;

use crate::algebra::{Block, Precision};
use crate::eigen::Eigenpairs;
use crate::error::Error;
use crate::filter::Filter;
use crate::strategy::{Forecast, Strategy};

/// Filters ready to apply, in the precision `T`. It can be shared across threads.
///
/// Its rows are in an order of its own: see [`Self::point`]. Norms and tolerances are root mean squares, weighted by
/// the points' degrees (for a walk) or masses.
pub struct FilterBank<'a, T> {
    filters: Vec<Filter>,
    /// None if the eigenvectors are the whole operator.
    walk: Option<Walk<'a, T>>,
    /// Each row's share of the inner product.
    weights: Vec<T>,
    form: Form<T>,
}

/// How the filters are held.
enum Form<T> {
    Series(Series<T>),
    Powers(DensePowers<T>),
}

impl<'a, T: Precision> FilterBank<'a, T> {
    /// Powers of the random walk `H = D⁻¹W`, as Chebyshev series. The filters' times must be whole.
    pub fn of_walk(
        affinities: impl Affinities<T> + 'a,
        filters: &[Filter],
        watcher: Watcher,
    ) -> Result<Self, Error> {
        Self::with_options(Box::new(affinities), filters, WalkOptions::default(), watcher)
    }

    pub(crate) fn with_options(
        affinities: Box<dyn Affinities<T> + 'a>,
        filters: &[Filter],
        options: WalkOptions,
        watcher: Watcher,
    ) -> Result<Self, Error> {
        let is_polynomial =
            |filter: &&Filter| !filter.square_root && filter.times().all(|time| time.fract() == 0.0);
        if let Some(&filter) = filters.iter().find(|filter| !is_polynomial(filter)) {
            return Err(Error::NotAPolynomial(filter));
        }
        let walk = Walk::new(affinities, options, watcher)?;
        Ok(Self {
            filters: filters.to_vec(),
            weights: walk.stationary().into_iter().map(T::from_f64).collect(),
            form: Form::Series(Series::polynomial(filters, walk.points())),
            walk: Some(walk),
        })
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
            form: Form::Series(Series::exact(filters, modes, decays)),
        }
    }

    /// Moves to the strategy that is forced, or else to the one that should be fastest for the workload.
    ///
    /// A caller that will start again in a finer precision if [`Self::noise`] ends too high says so in `most_noise`.
    /// Any other passes infinity.
    pub fn optimise(
        &mut self,
        workload: &Workload<'_>,
        most_noise: f64,
        watcher: Watcher,
    ) -> Result<(), Error> {
        let (Some(walk), Form::Series(series)) = (&self.walk, &self.form) else { return Ok(()) };
        let workload = Workload { filters: &self.filters, ..workload.clone() };
        let mut forecast = self.forecast(walk, series, &workload, most_noise);
        let forced = walk.options.strategy;
        let mut strategy = forced.unwrap_or_else(|| Strategy::choose(forecast));
        if strategy == Strategy::Deflation {
            let series = deflation::deflate(
                walk,
                &workload,
                forecast.squaring,
                most_noise - self.least_noise(),
                watcher,
            )?;
            // Now that the spectrum is known, squaring may turn out to be cheaper after all.
            forecast =
                Forecast { lanczos: f64::INFINITY, ..self.forecast(walk, &series, &workload, most_noise) };
            strategy = forced.unwrap_or_else(|| Strategy::choose(forecast));
            self.form = Form::Series(series);
        }
        if strategy == Strategy::Squaring {
            self.form = Form::Powers(DensePowers::new(walk, &workload, watcher)?);
        }
        Ok(())
    }

    fn forecast(
        &self,
        walk: &Walk<'_, T>,
        series: &Series<T>,
        workload: &Workload<'_>,
        most_noise: f64,
    ) -> Forecast {
        let costs = CostModel::new(walk, workload, f64::INFINITY);
        let series_needs_double = self.least_noise() + series.noise(&self.filters, Some(walk)) > most_noise;
        let squaring = DensePowers::cost(walk, workload)
            .filter(|_| self.least_noise() + DensePowers::extra_noise(walk) <= most_noise);
        Forecast {
            series: costs.work(&series.plans),
            series_needs_double,
            lanczos: costs.first_run().unwrap_or(f64::INFINITY),
            squaring: squaring.unwrap_or(f64::INFINITY),
        }
    }

    /// The strategy in use.
    pub fn strategy(&self) -> Strategy {
        match &self.form {
            Form::Series(series) if series.rank() == 0 => Strategy::Chebyshev,
            Form::Series(_) => Strategy::Deflation,
            Form::Powers(_) => Strategy::Squaring,
        }
    }

    /// The point that a row of a block stands for.
    #[inline]
    pub fn point(&self, row: usize) -> usize {
        let order = self.walk.as_ref().and_then(|walk| walk.options.order.as_ref());
        order.map_or(row, |order| order[row] as usize)
    }

    /// Each point's row in a block: the inverse of [`Self::point`].
    pub fn rows(&self) -> Vec<usize> {
        let mut rows = vec![0; self.weights.len()];
        (0..rows.len()).for_each(|row| rows[self.point(row)] = row);
        rows
    }

    /// Each row's weight in the bank's norm. They sum to 1.
    pub fn weights(&self) -> &[T] {
        &self.weights
    }

    /// The rounding error to expect, as a share of a centred signal's norm. No tolerance can go below it.
    pub fn noise(&self) -> f64 {
        self.least_noise()
            + match &self.form {
                Form::Series(series) => series.noise(&self.filters, self.walk.as_ref()),
                Form::Powers(powers) => powers.noise,
            }
    }

    /// The least that [`Self::noise`] can be, whatever the strategy.
    pub fn least_noise(&self) -> f64 {
        self.walk.as_ref().map_or(0.0, |walk| walk.options.pruning_error) + 4.0 * T::ROUNDING
    }

    /// The number of columns that a block should not exceed, for speed.
    pub fn batch(&self) -> usize {
        self.walk.as_ref().map_or(4 * T::LANES, Walk::batch)
    }

    /// The number of columns that a block needs, for speed.
    pub fn full_width(&self) -> usize {
        if self.walk.as_ref().is_some_and(Walk::is_small) { 8 } else { 48 }
    }

    /// The product that every filter of a walk starts with, for signals that will be filtered more than once.
    pub fn first_product(&self, signals: &Block<T>, watcher: Watcher) -> Result<Option<Block<T>>, Cancelled> {
        let is_series = |_: &&Walk<'_, T>| matches!(self.form, Form::Series(_));
        self.walk.as_ref().filter(is_series).map(|walk| walk.product(signals, watcher)).transpose()
    }

    /// Applies a range of the filters to each column of `signals`, within that column's positive tolerance.
    ///
    /// The rows of the signals and of the outputs are in the bank's order: see [`Self::point`].
    pub fn apply(
        &self,
        signals: &Block<T>,
        filters: Range<usize>,
        tolerances: &[f64],
        watcher: Watcher,
    ) -> Result<Vec<Filtered<'_, T>>, Cancelled> {
        self.apply_after(signals, None, filters, tolerances, watcher)
    }

    /// As [`Self::apply`], given the signals' [`Self::first_product`].
    pub fn apply_after(
        &self,
        signals: &Block<T>,
        first_product: Option<&Block<T>>,
        filters: Range<usize>,
        tolerances: &[f64],
        watcher: Watcher,
    ) -> Result<Vec<Filtered<'_, T>>, Cancelled> {
        match &self.form {
            Form::Series(series) => {
                let signals = (signals, first_product);
                series.apply(self.walk.as_ref(), &self.weights, signals, filters, tolerances, watcher)
            }
            Form::Powers(powers) => Ok(powers.apply(signals, filters)),
        }
    }
}
