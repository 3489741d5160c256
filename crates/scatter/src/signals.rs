//! Signals made ready for a bank: centred, scaled, and each given its tolerance.

use mscat_diffusion::lowlevel::{Block, FilterBank, Precision, TILE};
use mscat_progress::Watcher;
use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::error::Error;
use crate::nonlinearity::Nonlinearity;
use crate::paths::Tag;
use crate::settings::Scattering;
use crate::simd::{PowerSums, vectorised};

/// The part of the tolerance that is absolute, as a share of a signal's largest size.
const FLOOR: f64 = 1e-12;

/// The share of the contract's bound that one filter may use, in the bank's norm.
///
/// The contract is on plain means of powers, where an error weighs most if it all falls on one point of low degree.
/// A small separate population comes close to that, so that is the case provided for. A quarter is the most, which
/// leaves room for the other filters on a path, and for rounding.
fn filter_share<T: Precision>(bank: &FilterBank<'_, T>, weights: &[f64], moments: usize) -> f64 {
    let root = 1.0 / moments.max(2) as f64;
    let share = |(own, weight): (&T, &f64)| 0.7 * own.to_f64().sqrt() / weight.powf(root);
    bank.weights().iter().zip(weights).map(share).fold(0.25, f64::min)
}

/// Some signals in the bank's order of points.
pub(crate) struct Signals<T> {
    /// Each signal less its mean, in its unit. Wavelets annihilate constants, which would only cost precision.
    pub centred: Block<T>,
    /// The bank's first product with them, which measuring their roughness takes and the cascade needs again.
    pub first_product: Option<Block<T>>,
    pub means: Vec<f64>,
    /// Each signal's standard deviation; for a constant its size, and before a sigmoid at least 1.
    pub units: Vec<f64>,
    /// The accuracy contract's bound for each signal, in its unit.
    bounds: Vec<f64>,
    /// The least rounding error that would break one of those, as a share of the signal's norm.
    pub finest_bound: f64,
    /// What one filter may err by, in the signal's unit.
    pub tolerances: Vec<f64>,
    /// The moments of the signals as they were given.
    pub sums: PowerSums,
}

impl<T: Precision> Signals<T> {
    /// `first` is the number of the first signal, for messages. The output will hold the signals to this `power`.
    /// The `weights` sum to 1.
    pub fn new(
        values: ArrayView2<f64>,
        first: usize,
        power: usize,
        weights: &[f64],
        bank: &FilterBank<'_, T>,
        settings: &Scattering,
        watcher: Watcher,
    ) -> Result<Self, Error> {
        let (points, count) = values.dim();
        let given = Block::<f64>::from_rows(points, count, |row, to| {
            to.iter_mut().zip(values.row(bank.point(row))).for_each(|(to, &from)| *to = from);
        });
        let sums = power_sums(&given, weights, settings.moments);
        let (means, sizes) = means_and_peaks(&given, weights);
        let is_sound = |signal: usize| (1..=power).all(|q| (1e3 * sums.get(signal, q)).is_finite());
        if let Some(signal) = (0..count).find(|&signal| !is_sound(signal)) {
            return Err(
                match values.column(signal).iter().enumerate().find(|(_, value)| !value.is_finite()) {
                    Some((row, &value)) => Error::NotFinite { row, signal: first + signal, value },
                    None => Error::Overflow { signal: first + signal, size: sizes[signal] },
                },
            );
        }

        // Dividing by the peak first keeps the squares of very small signals from vanishing.
        let peaks: Vec<f64> = sizes.iter().map(|&peak| if peak.is_normal() { peak } else { 1.0 }).collect();
        let highest = settings.moments.max(2);
        let spreads = power_sums(&centre::<f64>(&given, &means, &peaks), weights, highest);
        let deviation = |signal: usize| spreads.get(signal, 2).sqrt() * peaks[signal];
        // A sigmoid gives about a half however small its input, and that must not overflow in the signal's unit.
        let is_sigmoid = settings.nonlinearity == Nonlinearity::Sigmoid;
        let unit = |signal: usize| match deviation(signal) {
            deviation if is_sigmoid => deviation.max(1.0),
            deviation if deviation.is_normal() => deviation,
            _ => peaks[signal],
        };
        let units: Vec<f64> = (0..count).map(unit).collect();
        let centred = centre(&given, &means, &units);

        let first_product = bank.first_product(&centred, watcher)?;
        let finest =
            bank.apply_after(&centred, first_product.as_ref(), 0..1, &vec![FLOOR; count], watcher)?;
        let roughness = power_sums(&finest[0].to_block(), weights, 2);
        let bound = |signal: usize| {
            settings.tolerance * roughness.get(signal, 2).sqrt().min(deviation(signal) / units[signal])
                + FLOOR * peaks[signal] / units[signal]
        };
        let bounds: Vec<f64> = (0..count).map(bound).collect();
        // Every moment that the contract resolves must be a normal number. A sigmoid's outputs are near a half.
        let finest_size = |signal: usize| match deviation(signal) {
            0.0 => sizes[signal],
            _ => bounds[signal] * units[signal],
        };
        let underflows = |&signal: &usize| {
            sizes[signal] > 0.0 && finest_size(signal).powi(power as i32) < f64::MIN_POSITIVE
        };
        if let Some(signal) = (0..count).filter(|_| !is_sigmoid).find(underflows) {
            return Err(Error::Underflow { signal: first + signal, size: sizes[signal] });
        }
        // The rounding error of a spiky signal is spiky too, and weighs more in a high moment.
        let spikiness = |signal: usize| {
            spreads.get(signal, highest).powf(1.0 / highest as f64) / spreads.get(signal, 2).sqrt()
        };
        let needed = |signal: usize| match is_sigmoid {
            true => bounds[signal].max(FLOOR / 10.0),
            // A constant's wavelets are zero in any precision, so it asks nothing of the bank.
            false if deviation(signal) == 0.0 => settings.tolerance,
            false => bounds[signal],
        };
        let share = filter_share(bank, weights, settings.moments);
        let tolerances = (0..count).map(|signal| share * needed(signal)).collect();
        let rounding = (0..count).map(|signal| needed(signal) / spikiness(signal).max(1.0));
        let finest_bound = rounding.fold(settings.tolerance, f64::min);
        Ok(Self { centred, first_product, means, units, bounds, finest_bound, tolerances, sums })
    }

    /// The accuracy contract's bound for each signal, as it was given.
    pub fn resolutions(&self) -> Vec<f64> {
        self.bounds.iter().zip(&self.units).map(|(bound, unit)| bound * unit).collect()
    }

    /// One tag per signal, all with the same path.
    pub fn tags(&self, path: usize) -> Vec<Tag> {
        (0..self.units.len()).map(|signal| Tag { path, signal }).collect()
    }
}

fn centre<T: Precision>(values: &Block<f64>, means: &[f64], units: &[f64]) -> Block<T> {
    let factors: Vec<f64> = units.iter().map(|unit| unit.recip()).collect();
    Block::from_rows(values.points(), values.columns(), |point, row| {
        for ((to, value), (mean, factor)) in
            row.iter_mut().zip(values.row(point)).zip(means.iter().zip(&factors))
        {
            *to = T::from_f64((value - mean) * factor);
        }
    })
}

/// Each column's mean, exact for a constant, and its largest size.
fn means_and_peaks(values: &Block<f64>, weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let origin = values.row(0);
    let (mut offsets, mut peaks) = (vec![0.0; origin.len()], vec![0.0; origin.len()]);
    vectorised(
        #[inline(always)]
        || {
            for (point, weight) in weights.iter().enumerate() {
                for ((offset, peak), (value, origin)) in
                    offsets.iter_mut().zip(&mut peaks).zip(values.row(point).iter().zip(origin))
                {
                    *offset += weight * (value - origin);
                    *peak = value.abs().max(*peak);
                }
            }
        },
    );
    (offsets.iter().zip(origin).map(|(offset, origin)| origin + offset).collect(), peaks)
}

fn power_sums<T: Precision>(values: &Block<T>, weights: &[f64], highest: usize) -> PowerSums {
    let (width, stripe) = (values.width(), 16 * TILE);
    let parts =
        values.values().par_chunks(stripe * width).zip(weights.par_chunks(stripe)).map(|(tile, weights)| {
            let mut sums = PowerSums::new(values.columns(), highest);
            vectorised(
                #[inline(always)]
                || sums.add_rows(tile, width, weights),
            );
            sums
        });
    PowerSums::total(parts.collect())
}
