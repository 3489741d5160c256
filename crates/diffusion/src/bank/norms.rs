//! How large signals are beside their tolerances, which decides the degree and rank that they need.

use rayon::prelude::*;

use crate::algebra::simd::{update_row, vectorised};
use crate::algebra::{Block, Coefficients, Precision};

/// The largest norm among some signals, each measured in its own tolerance.
#[derive(Clone, Copy, Debug)]
pub(super) struct LargestNorm {
    pub whole: f64,
    /// Of the part outside a plan's eigenvectors.
    pub remainder: f64,
}

/// The sizes of a block's signals, each measured in its own tolerance.
pub(super) struct SignalNorms {
    /// One over each tolerance squared.
    strictness: Vec<f64>,
    energies: Vec<f64>,
    pub largest: f64,
}

impl SignalNorms {
    pub fn new<T: Precision>(signals: &Block<T>, weights: &[T], tolerances: &[f64]) -> Self {
        assert_eq!(tolerances.len(), signals.columns(), "one tolerance per signal");
        let width = signals.width();
        let stripes = signals.values().par_chunks(4096 * width).zip(weights.par_chunks(4096));
        let sums = stripes.map(|(signals, weights)| {
            let mut sums = vec![T::ZERO; width];
            vectorised(
                #[inline(always)]
                || {
                    for (row, &weight) in signals.chunks_exact(width).zip(weights) {
                        update_row(&mut sums, row, row, |sum, value, _| sum + weight * value * value);
                    }
                },
            );
            sums
        });
        let sums: Vec<Vec<T>> = sums.collect();
        let energy = |column: usize| sums.iter().map(|sums| sums[column].to_f64()).sum();
        let energies: Vec<f64> = (0..signals.columns()).map(energy).collect();
        let strictness: Vec<f64> = tolerances.iter().map(|tolerance| tolerance.powi(-2).min(1e200)).collect();
        let largest = largest_norm(&energies, &strictness);
        Self { strictness, energies, largest }
    }

    /// The largest norm once the first `rank` modes are taken out.
    pub fn without<T: Precision>(&self, coordinates: Option<&Coefficients<T>>, rank: usize) -> LargestNorm {
        // The margin covers the rounding in a difference of nearly equal energies.
        let mut rest: Vec<f64> =
            self.energies.iter().map(|energy| energy * (1.0 + 100.0 * T::ROUNDING)).collect();
        for row in coordinates.into_iter().flat_map(|coordinates| (0..rank).map(|mode| coordinates.row(mode)))
        {
            rest.iter_mut().zip(row).for_each(|(rest, coordinate)| *rest -= coordinate.to_f64().powi(2));
        }
        LargestNorm { whole: self.largest, remainder: largest_norm(&rest, &self.strictness) }
    }

    /// How many modes must stay for the rest to amount to less than `share` of every tolerance.
    pub fn rank_needed<T: Precision>(
        &self,
        coordinates: &Coefficients<T>,
        gains: &[f64],
        share: f64,
    ) -> usize {
        let mut dropped = vec![0.0; self.strictness.len()];
        let too_much = |&mode: &usize| {
            let mut over = false;
            for ((dropped, coordinate), strictness) in
                dropped.iter_mut().zip(coordinates.row(mode)).zip(&self.strictness)
            {
                *dropped += (gains[mode] * coordinate.to_f64()).powi(2) * strictness;
                over |= *dropped > share * share;
            }
            over
        };
        (0..gains.len()).rev().find(too_much).map_or(0, |last| last + 1)
    }
}

fn largest_norm(energies: &[f64], strictness: &[f64]) -> f64 {
    energies.iter().zip(strictness).map(|(energy, strictness)| energy * strictness).fold(0.0, f64::max).sqrt()
}
