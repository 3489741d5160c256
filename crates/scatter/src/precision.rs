//! Runs a job over the signals in batches: in single precision where that keeps the tolerance, else in double.

use std::ops::Range;
use std::sync::Mutex;

use mscat_diffusion::lowlevel::{FilterBank, Precision, Workload};
use mscat_progress::{Cancelled, Meter, Stage, Watcher, in_parallel};
use ndarray::{ArrayView2, Axis};

use crate::banks::{Banks, Working};
use crate::cascade::{Cascade, even_width};
use crate::error::Error;
use crate::nonlinearity::Nonlinearity;
use crate::paths::PathTree;
use crate::settings::Scattering;
use crate::signals::Signals;

/// The most that one batch's stored paths may take.
const BATCH_BYTES: usize = 1 << 30;
/// Batches smaller than this run side by side.
const SMALL_BATCH: usize = 32 << 20;
/// Rounding may use this share of the tolerance.
const ROUNDING_SHARE: f64 = 0.5;

/// What to compute for a batch of signals.
pub(crate) trait Job: Sync {
    type Output: Send;

    fn run<T: Precision>(
        &self,
        cascade: &Cascade<'_, T>,
        signals: &Signals<T>,
    ) -> Result<Self::Output, Cancelled>;

    /// The highest power of a signal's unit in the output, which must neither overflow nor underflow.
    fn highest_power(&self, _: &Scattering) -> usize {
        1
    }

    /// For each filter, how many columns a signal sends through it and all that follow.
    fn columns(&self, tree: &PathTree) -> Vec<usize> {
        tree.parents_by_next_scale()
    }
}

/// A batch's result, or the tolerance that single precision could not keep for it.
type BatchResult<Output> = (Range<usize>, Result<Output, f64>);

/// The job's outputs for consecutive batches of the signals.
pub(crate) fn run<J: Job>(
    job: &J,
    settings: &Scattering,
    diffusion: &dyn Banks,
    signals: ArrayView2<f64>,
    watcher: Watcher,
) -> Result<Vec<J::Output>, Error> {
    if signals.nrows() != diffusion.points() {
        return Err(Error::WrongLength { rows: signals.nrows(), points: diffusion.points() });
    }
    if signals.is_empty() {
        return Err(Error::NoSignals);
    }
    settings.validate_points(diffusion.points())?;
    let all = 0..signals.len_of(Axis(1));
    let mut remaining = vec![all];
    let mut done = Vec::new();
    // Until a signal is measured, suppose that it is as rough as a marker on cells.
    let mut bound = settings.tolerance / 2.0;
    // A sigmoid's output is a half plus what may be a tiny variation, which single precision would lose.
    let mut single = settings.nonlinearity != Nonlinearity::Sigmoid && settings.tolerance >= 1e-5;
    while !remaining.is_empty() {
        // Entering the pool once spares every parallel loop inside the cost of waking it.
        let outcomes = rayon::scope(|_| match single {
            true => attempt::<f32, J>(job, settings, diffusion, signals, &remaining, bound, watcher),
            false => attempt::<f64, J>(job, settings, diffusion, signals, &remaining, bound, watcher),
        })?;
        single = false;
        remaining.clear();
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

fn attempt<T: Working, J: Job>(
    job: &J,
    settings: &Scattering,
    diffusion: &dyn Banks,
    values: ArrayView2<f64>,
    ranges: &[Range<usize>],
    bound: f64,
    watcher: Watcher,
) -> Result<Vec<BatchResult<J::Output>>, Error> {
    let (points, filters) = (diffusion.points(), settings.filters());
    let tree = PathTree::new(settings.wavelet_count(), settings.order);
    let columns = job.columns(&tree);
    let count: usize = ranges.iter().map(Range::len).sum();
    let signals = columns.iter().map(|columns| count * columns).collect();
    let workload = Workload { filters: &filters, signals, accuracy: bound / 4.0 };
    let meter = Meter::start(watcher, Stage::Scattering, workload.signals.iter().sum())?;
    let step = &meter.within();
    let mut bank = T::bank(diffusion, &workload, step)?;
    let weights = weights(diffusion.masses(), &bank);

    let signal_bytes = (columns.iter().sum::<usize>() + filters.len()) * points * size_of::<T>();
    let most = (BATCH_BYTES / signal_bytes).clamp(1, bank.batch());
    let batches = cut::<T>(ranges, most);
    let load = |batch: &Range<usize>, bank: &FilterBank<'_, T>| {
        Signals::new(
            values.slice_axis(Axis(1), batch.clone().into()),
            batch.start,
            job.highest_power(settings),
            &weights,
            bank,
            settings,
            step,
        )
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
    bank.optimise(&Workload { accuracy, ..workload }, most_noise(first.finest_bound), step)?;

    let cascade = Cascade { bank: &bank, settings, tree: &tree, weights: &weights, meter: &meter };
    let first = Mutex::new(Some(first));
    let run = |batch: &Range<usize>| {
        let loaded = first.lock().expect("no thread panics with it").take_if(|_| *batch == batches[0]);
        let signals = loaded.map_or_else(|| load(batch, &bank), Ok)?;
        let needed = signals.finest_bound;
        let outcome =
            if bank.noise() > most_noise(needed) { Err(needed) } else { Ok(job.run(&cascade, &signals)?) };
        Ok((batch.clone(), outcome))
    };
    if most * signal_bytes < SMALL_BATCH {
        in_parallel(&batches, run)
    } else {
        batches.iter().map(run).collect()
    }
}

/// The ranges in even batches of at most `most` signals.
fn cut<T: Precision>(ranges: &[Range<usize>], most: usize) -> Vec<Range<usize>> {
    let most = if most > T::LANES { most - most % T::LANES } else { most };
    let cut = |range: &Range<usize>| {
        let (width, end) = (even_width::<T>(range.len(), most), range.end);
        range.clone().step_by(width).map(move |start| start..end.min(start + width))
    };
    ranges.iter().flat_map(cut).collect()
}

/// The points' weights in a mean, summing to 1, in the bank's order.
fn weights<T: Precision>(masses: Option<&[f64]>, bank: &FilterBank<'_, T>) -> Vec<f64> {
    let rows = 0..bank.weights().len();
    let mass = |row: usize| masses.map_or(1.0, |masses| masses[bank.point(row)]);
    let total: f64 = rows.clone().map(mass).sum();
    rows.map(|row| mass(row) / total).collect()
}
