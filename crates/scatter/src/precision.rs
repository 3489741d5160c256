//! Runs a job over the signals in batches: in single precision where that keeps the tolerance, else in double.

use std::ops::Range;

use mscat_diffusion::{Bank, Demand, Diffusion, Real};
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::cascade::{Cascade, even_width};
use crate::paths::Tree;
use crate::progress::Meter;
use crate::signals::{Signals, filter_share};
use crate::{Error, Nonlinearity, Scattering};

/// The most that one batch's stored paths may take.
const BATCH_BYTES: usize = 1 << 30;
/// Batches smaller than this run side by side.
const SMALL_BATCH: usize = 32 << 20;
/// Rounding may use this share of the tolerance.
const ROUNDING_SHARE: f64 = 0.5;

/// What to compute for a batch of signals.
pub(crate) trait Job: Sync {
    type Output: Send;

    fn run<T: Real>(&self, cascade: &Cascade<'_, T>, signals: &Signals<T>) -> Self::Output;

    /// For each filter, how many columns a signal sends through it and all that follow.
    fn columns(&self, tree: &Tree) -> Vec<usize> {
        tree.parents_by_next_scale()
    }
}

/// A batch's result, or the tolerance that single precision could not keep for it.
type Outcome<Output> = (Range<usize>, Result<Output, f64>);

/// The job's outputs for consecutive batches of the signals.
pub(crate) fn run<J: Job>(
    job: &J,
    settings: &Scattering,
    diffusion: &impl Diffusion,
    signals: ArrayView2<f64>,
) -> Result<Vec<J::Output>, Error> {
    if signals.nrows() != diffusion.points() {
        return Err(Error::WrongLength { rows: signals.nrows(), points: diffusion.points() });
    }
    if signals.is_empty() {
        return Err(Error::NoSignals);
    }
    settings.validate_points(diffusion.points())?;
    let all = 0..signals.len_of(Axis(1));
    let mut done = Vec::new();
    // Until a signal is measured, suppose that it is as rough as a marker on cells.
    let (mut remaining, mut bound) = (vec![all], settings.tolerance / 2.0);
    // A sigmoid adds a half to values that may be tiny.
    let mut single = settings.nonlinearity != Nonlinearity::Sigmoid && settings.tolerance >= 1e-5;
    while !remaining.is_empty() {
        // Entering the pool once spares every parallel loop inside the cost of waking it.
        let outcomes = rayon::scope(|_| match single {
            true => attempt::<f32, J>(job, settings, diffusion, signals, &remaining, bound),
            false => attempt::<f64, J>(job, settings, diffusion, signals, &remaining, bound),
        })?;
        (single, remaining) = (false, Vec::new());
        for (batch, outcome) in outcomes {
            match outcome {
                Ok(output) => done.push((batch.start, output)),
                Err(needed) => {
                    remaining.push(batch);
                    bound = bound.min(needed / 2.0);
                }
            }
        }
    }
    done.sort_by_key(|(start, _)| *start);
    Ok(done.into_iter().map(|(_, output)| output).collect())
}

fn attempt<T: Real, J: Job>(
    job: &J,
    settings: &Scattering,
    diffusion: &impl Diffusion,
    values: ArrayView2<f64>,
    ranges: &[Range<usize>],
    bound: f64,
) -> Result<Vec<Outcome<J::Output>>, Error> {
    let (points, filters) = (diffusion.points(), settings.filters());
    let tree = Tree::new(settings.wavelet_count(), settings.order);
    let columns = job.columns(&tree);
    let count: usize = ranges.iter().map(Range::len).sum();
    let signals = columns.iter().map(|columns| count * columns).collect();
    let demand = Demand { filters: &filters, signals, accuracy: bound / 4.0 };
    let watcher = |done, total| diffusion.progress(done, total);
    let meter = Meter::start(&watcher, demand.signals.iter().sum());
    let mut bank = diffusion.bank::<T>(&demand)?;
    let weights = weights(diffusion, bank.order());
    let share = filter_share(&bank, &weights, settings.moments);

    let signal_bytes = (columns.iter().sum::<usize>() + filters.len()) * points * size_of::<T>();
    let most = (BATCH_BYTES / signal_bytes).clamp(1, bank.batch());
    let batches = cut::<T>(ranges, most);
    let load = |batch: &Range<usize>, bank: &Bank<'_, T>| {
        Signals::new(values.slice(s![.., batch.clone()]), batch.start, &weights, share, bank, settings)
    };
    let most_noise = |needed: f64| {
        let can_improve = T::ROUNDING > f64::ROUNDING || needed < bound;
        if can_improve { ROUNDING_SHARE * needed } else { f64::INFINITY }
    };

    // The first batch shows what accuracy to prepare for, and whether this precision has any chance.
    let first = load(&batches[0], &bank)?;
    if bank.least_noise() > most_noise(first.finest_bound) {
        return Ok(ranges.iter().map(|range| (range.clone(), Err(first.finest_bound))).collect());
    }
    let accuracy = first.tolerances.iter().copied().fold(settings.tolerance, f64::min);
    bank.deflate_within(&Demand { accuracy, ..demand }, most_noise(first.finest_bound))?;

    let cascade = Cascade { bank: &bank, settings, tree: &tree, weights: &weights, meter: &meter };
    let run = |(batch, loaded): (Range<usize>, Option<Signals<T>>)| {
        if meter.is_stopped() {
            return Err(Error::Cancelled);
        }
        let signals = loaded.map_or_else(|| load(&batch, &bank), Ok)?;
        let needed = signals.finest_bound;
        let outcome =
            if bank.noise() > most_noise(needed) { Err(needed) } else { Ok(job.run(&cascade, &signals)) };
        if meter.is_stopped() { Err(Error::Cancelled) } else { Ok((batch, outcome)) }
    };
    let mut first = Some(first);
    let batches: Vec<_> = batches.into_iter().map(|batch| (batch, first.take())).collect();
    if most * signal_bytes < SMALL_BATCH {
        batches.into_par_iter().map(run).collect::<Vec<_>>().into_iter().collect()
    } else {
        batches.into_iter().map(run).collect()
    }
}

/// The ranges in even batches of at most `most` signals.
fn cut<T: Real>(ranges: &[Range<usize>], most: usize) -> Vec<Range<usize>> {
    let most = if most > T::LANES { most - most % T::LANES } else { most };
    let cut = |range: &Range<usize>| {
        let (width, end) = (even_width::<T>(range.len(), most), range.end);
        range.clone().step_by(width).map(move |start| start..end.min(start + width))
    };
    ranges.iter().flat_map(cut).collect()
}

/// The points' weights in a mean, summing to 1, in the given order.
fn weights(diffusion: &impl Diffusion, order: Option<&[usize]>) -> Vec<f64> {
    let points = diffusion.points();
    let mass =
        |row: usize| diffusion.masses().map_or(1.0, |masses| masses[order.map_or(row, |order| order[row])]);
    let total: f64 = (0..points).map(mass).sum();
    (0..points).map(|row| mass(row) / total).collect()
}
