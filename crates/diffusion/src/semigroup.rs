//! What every source of diffusion offers.

use mscat_progress::{Meter, Stage, Watchable, Watcher};
use ndarray::parallel::prelude::*;
use ndarray::{Array3, ArrayView1, ArrayView2, ArrayViewMut3, Axis, Zip, s};

use crate::algebra::{Block, Precision};
use crate::bank::{FilterBank, Workload};
use crate::error::Error;
use crate::filter::Filter;

/// A source of the semigroup `H^t`, which keeps constants as they are.
pub trait Diffusion: Sync {
    /// The number of points.
    fn points(&self) -> usize;

    /// The points' weights in a mean, if they are unequal.
    fn masses(&self) -> Option<&[f64]> {
        None
    }

    /// Prepares to apply the workload's filters in the precision `T`. See [`lowlevel`](crate::lowlevel).
    fn bank<T: Precision>(
        &self,
        workload: &Workload<'_>,
        watcher: Watcher,
    ) -> Result<FilterBank<'_, T>, Error>;

    /// Each filter applied to each signal (a column), indexed by point, signal and filter.
    ///
    /// The root mean square of each output's error is at most `tolerance` times the signal's standard deviation, plus
    /// 1e-12 times its largest size. The work is in double precision. Its preparation is shared, so pass many signals
    /// in one call.
    ///
    /// # Errors
    /// If the tolerance is not from 1e-10 to 1e-2, a time is not from 0 to [`Filter::LONGEST`], the signals are not
    /// finite with one row per point, or this diffusion cannot give a filter.
    fn apply<'a>(
        &self,
        filters: &[Filter],
        signals: impl Watchable<ArrayView2<'a, f64>>,
        tolerance: f64,
    ) -> Result<Array3<f64>, Error> {
        let (signals, watcher) = signals.split();
        validate(filters, signals, self.points(), tolerance)?;
        let workload = Workload::once(filters, signals.ncols(), tolerance / 2.0);
        apply_in_batches(self.bank(&workload, watcher)?, &workload, signals, watcher)
    }
}

fn validate(
    filters: &[Filter],
    signals: ArrayView2<f64>,
    points: usize,
    tolerance: f64,
) -> Result<(), Error> {
    if !(1e-10..=1e-2).contains(&tolerance) {
        return Err(Error::Tolerance(tolerance));
    }
    if let Some(time) =
        filters.iter().flat_map(Filter::times).find(|time| !(0.0..=Filter::LONGEST).contains(time))
    {
        return Err(Error::Time(time));
    }
    if signals.nrows() != points {
        return Err(Error::WrongLength { rows: signals.nrows(), points });
    }
    match signals.indexed_iter().find(|(_, value)| !value.is_finite()) {
        Some(((row, signal), &value)) => Err(Error::NotFinite { row, signal, value }),
        None => Ok(()),
    }
}

fn apply_in_batches(
    mut bank: FilterBank<'_, f64>,
    workload: &Workload<'_>,
    signals: ArrayView2<f64>,
    watcher: Watcher,
) -> Result<Array3<f64>, Error> {
    // The bank's norm weights the points, and the whole error may fall on the lightest.
    let lightest = bank.weights().iter().copied().fold(1.0, f64::min);
    let accuracy = workload.accuracy * (lightest * signals.nrows() as f64).sqrt();
    bank.optimise(&Workload { accuracy, ..workload.clone() }, f64::INFINITY, watcher)?;

    let meter = Meter::start(watcher, Stage::Scattering, signals.ncols())?;
    let mut outputs = Array3::zeros((signals.nrows(), signals.ncols(), workload.filters.len()));
    let batches = signals.axis_chunks_iter(Axis(1), bank.batch());
    for (batch, outputs) in batches.zip(outputs.axis_chunks_iter_mut(Axis(1), bank.batch())) {
        apply_to_batch(&bank, workload.filters, batch, accuracy, outputs, &meter.within())?;
        meter.advance(batch.ncols())?;
    }
    Ok(outputs)
}

/// Filters standardised signals, so that a large mean costs no accuracy, and restores their units.
fn apply_to_batch(
    bank: &FilterBank<'_, f64>,
    filters: &[Filter],
    signals: ArrayView2<f64>,
    accuracy: f64,
    mut outputs: ArrayViewMut3<f64>,
    watcher: Watcher,
) -> Result<(), Error> {
    let scalings: Vec<Scaling> = signals.axis_iter(Axis(1)).into_par_iter().map(Scaling::of).collect();
    let standardised = Block::from_rows(signals.nrows(), signals.ncols(), |row, values| {
        for ((value, &given), scaling) in values.iter_mut().zip(signals.row(bank.point(row))).zip(&scalings) {
            *value = (given / scaling.peak - scaling.mean) / scaling.deviation;
        }
    });
    let filtered = bank.apply(&standardised, 0..filters.len(), &vec![accuracy; signals.ncols()], watcher)?;
    let rows = bank.rows();
    for (index, (filter, filtered)) in filters.iter().zip(filtered).enumerate() {
        let (block, gain) = (filtered.to_block(), filter.response(1.0));
        Zip::indexed(outputs.slice_mut(s![.., .., index])).par_for_each(|(point, signal), output| {
            let Scaling { peak, mean, deviation } = scalings[signal];
            *output = (block.row(rows[point])[signal] * deviation + gain * mean) * peak;
        });
    }
    Ok(())
}

/// A signal's largest size, and its mean and standard deviation as shares of that, where no square overflows.
#[derive(Clone, Copy)]
struct Scaling {
    peak: f64,
    mean: f64,
    deviation: f64,
}

impl Scaling {
    fn of(signal: ArrayView1<f64>) -> Self {
        let peak = signal.fold(f64::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        let shares = &signal / peak;
        let mean = shares.sum() / shares.len() as f64;
        let variance = shares.fold(0.0, |sum, share| sum + (share - mean).powi(2)) / shares.len() as f64;
        Self { peak, mean, deviation: variance.sqrt().max(f64::EPSILON) }
    }
}
