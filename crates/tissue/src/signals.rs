//! The signals of one image, standardised within it.

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::tissue::Tissue;

/// Rows in one partial sum. It is fixed, so that results do not depend on the number of threads.
const CHUNK: usize = 4096;
/// A signal whose deviation is below this share of its mean is constant but for rounding.
const CONSTANT: f64 = 1e-11;

/// A value that each cell has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// 1 for a cell of this type, and 0 for any other.
    Type(u32),
    /// This column of the markers.
    Marker(usize),
}

/// Signals with a mean of 0 and a variance of 1. One that is constant, such as an absent type, is 0 throughout.
pub(crate) struct Standardised {
    /// One row per cell. A last column of ones makes each product count the cells too.
    pub values: Array2<f32>,
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
}

impl Standardised {
    pub fn new(tissue: &Tissue<'_>, rows: &[usize], signals: &[Signal]) -> Self {
        let value = |row: usize, signal: Signal| match (signal, &tissue.markers) {
            (Signal::Type(own), _) => f64::from(tissue.type_of(row) == Some(own)),
            (Signal::Marker(column), markers) => {
                markers.as_ref().map_or(0.0, |markers| markers[(row, column)])
            }
        };
        let average = |term: &(dyn Fn(usize, &mut [f64]) + Sync)| {
            let sum = |rows: &[usize]| {
                let mut sums = vec![0.0; signals.len()];
                rows.iter().for_each(|&row| term(row, &mut sums));
                sums
            };
            let parts: Vec<Vec<f64>> = rows.par_chunks(CHUNK).map(sum).collect();
            let total = |signal: usize| parts.iter().map(|part| part[signal]).sum::<f64>();
            (0..signals.len()).map(|signal| total(signal) / rows.len() as f64).collect::<Vec<_>>()
        };
        let means = average(&|row, sums| {
            sums.iter_mut().zip(signals).for_each(|(sum, &signal)| *sum += value(row, signal));
        });
        let variances = average(&|row, sums| {
            for ((sum, &signal), mean) in sums.iter_mut().zip(signals).zip(&means) {
                *sum += (value(row, signal) - mean).powi(2);
            }
        });
        let deviations: Vec<f64> = variances.into_iter().map(f64::sqrt).collect();
        let gain = |(deviation, mean): (&f64, &f64)| {
            if *deviation > CONSTANT * mean.abs() { deviation.recip() } else { 0.0 }
        };
        let gains: Vec<f64> = deviations.iter().zip(&means).map(gain).collect();

        let mut values = Array2::ones((rows.len(), signals.len() + 1));
        values.axis_iter_mut(Axis(0)).into_par_iter().zip(rows).with_min_len(CHUNK).for_each(
            |(mut cell, &row)| {
                for (place, &signal) in signals.iter().enumerate() {
                    cell[place] = ((value(row, signal) - means[place]) * gains[place]) as f32;
                }
            },
        );
        Self { values, means, deviations }
    }
}

pub(crate) fn check_markers(tissue: &Tissue<'_>, signals: &[Signal]) -> Result<()> {
    let markers = tissue.markers.map_or(0, |markers| markers.ncols());
    signals.iter().try_for_each(|&signal| match signal {
        Signal::Marker(marker) if marker >= markers => Err(Error::NoSuchMarker { marker, markers }),
        _ => Ok(()),
    })
}
