use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::algebra::{Block, Coefficients, Precision, add_combination};

/// A filter's output, still in factored form, so that its reader can expand a few rows at a time, in cache.
#[derive(Debug)]
pub struct Filtered<'a, T> {
    polynomial: Option<Block<T>>,
    /// Side by side, the columns that the amplitudes weight.
    basis: &'a [Block<T>],
    amplitudes: Arc<Coefficients<T>>,
}

impl<'a, T: Precision> Filtered<'a, T> {
    pub(super) fn new(
        polynomial: Option<Block<T>>,
        basis: &'a [Block<T>],
        amplitudes: Arc<Coefficients<T>>,
    ) -> Self {
        Self { polynomial, basis, amplitudes }
    }

    /// Whether every value is zero, because all that the filter lets through is within the tolerance.
    pub fn is_zero(&self) -> bool {
        self.polynomial.is_none() && self.amplitudes.points() == 0
    }

    /// Writes the given rows, padded as the signals' were.
    pub fn write(&self, rows: Range<usize>, tile: &mut [T]) {
        match &self.polynomial {
            Some(polynomial) => tile.copy_from_slice(polynomial.rows(rows.clone())),
            None => tile.fill(T::ZERO),
        }
        add_combination(tile, rows, self.basis, &self.amplitudes);
    }

    /// Every row.
    pub fn to_block(&self) -> Block<T> {
        let mut block = Block::zeros(self.basis[0].points(), self.amplitudes.columns());
        block.tiles_mut().for_each(|(rows, tile)| self.write(rows, tile));
        block
    }
}
