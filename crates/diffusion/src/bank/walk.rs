//! The random walk `H = D⁻¹W`, and polynomials in it by the Chebyshev recurrence.

use std::ops::Range;

use rayon::prelude::*;

use super::chebyshev::Interval;
use crate::Error;
use crate::algebra::simd::{update_row, vectorised};
use crate::algebra::{Block, Real, TILE};

/// A symmetric matrix `W` with no negative entries, known by its products.
pub trait Affinities<T>: Send + Sync {
    /// The number of rows.
    fn points(&self) -> usize;

    /// Overwrites `tile` with the given rows of `W · signals`, padded as the signals' rows are.
    ///
    /// `rows` starts at a multiple of [`TILE`] and is at most that long.
    fn multiply(&self, rows: Range<usize>, signals: &Block<T>, tile: &mut [T]);

    /// The row sums of `W`, if [`Self::multiply`] gives `Σ W[i, k] (x[k] - x[i])` in place of `W x`.
    ///
    /// That form is exact on constants, so single precision serves it for much smoother signals.
    fn degrees_if_differenced(&self) -> Option<Vec<f64>> {
        None
    }

    /// The cost of a product with one column, in the multiply-adds of a dense product.
    fn cost(&self) -> f64 {
        (self.points() as f64).powi(2)
    }

    /// The number of columns that a product should not exceed, for speed.
    fn batch(&self) -> usize {
        256
    }
}

pub(super) struct Walk<'a, T> {
    affinities: Box<dyn Affinities<T> + 'a>,
    pub degrees: Vec<f64>,
    /// Whether the products are those of `W - D`.
    pub is_differenced: bool,
}

impl<'a, T: Real> Walk<'a, T> {
    pub fn new(affinities: Box<dyn Affinities<T> + 'a>) -> Result<Self, Error> {
        let given = affinities.degrees_if_differenced();
        let is_differenced = given.is_some();
        // Summing by the same product that the walk will use makes its rows sum to 1 in spite of rounding.
        let degrees = given.unwrap_or_else(|| {
            let ones = Block::from_rows(affinities.points(), 1, |_, row| row[0] = T::from_f64(1.0));
            let mut sums = Block::zeros(ones.points(), 1);
            sums.tiles_mut().for_each(|(rows, tile)| affinities.multiply(rows, &ones, tile));
            (0..sums.points()).map(|point| sums.row(point)[0].to_f64()).collect()
        });
        match degrees.iter().position(|degree| !degree.is_normal()) {
            Some(point) => Err(Error::Isolated(point)),
            None => Ok(Self { affinities, degrees, is_differenced }),
        }
    }

    pub fn points(&self) -> usize {
        self.degrees.len()
    }

    pub fn cost(&self) -> f64 {
        self.affinities.cost()
    }

    pub fn batch(&self) -> usize {
        self.affinities.batch()
    }

    /// Some columns of `W`, but for the diagonal, with each entry times the scales of its row and column.
    pub fn scaled_columns(&self, columns: Range<usize>, scales: &[T]) -> Block<T> {
        let mut units = Block::zeros(self.points(), columns.len());
        columns.clone().enumerate().for_each(|(column, point)| units.row_mut(point)[column] = scales[point]);
        let mut products = Block::zeros(units.points(), units.columns());
        products.tiles_mut().for_each(|(rows, tile)| self.affinities.multiply(rows, &units, tile));
        products.scale_rows(scales)
    }

    /// Each point's share of the total degree. `H` is symmetric in the inner product with these weights.
    pub fn stationary(&self) -> Vec<f64> {
        let total: f64 = self.degrees.iter().sum();
        self.degrees.iter().map(|degree| degree / total).collect()
    }

    /// `D^(-1/2) W D^(-1/2) - I`. The shift puts the eigenvalues that matter near 0, where rounding is finest.
    pub fn symmetric_generator(&self) -> impl Fn(&Block<T>) -> Block<T> {
        let scales: Vec<T> = self.degrees.iter().map(|degree| T::from_f64(degree.sqrt().recip())).collect();
        let identity = T::from_f64(if self.is_differenced { 0.0 } else { 1.0 });
        move |vectors| {
            let (scaled, width) = (vectors.scale_rows(&scales), vectors.width());
            let mut image = Block::zeros(vectors.points(), vectors.columns());
            image.tiles_mut().for_each(|(rows, tile)| {
                self.affinities.multiply(rows.clone(), &scaled, tile);
                for (point, row) in rows.zip(tile.chunks_exact_mut(width)) {
                    let own = vectors.rows(point..point + 1);
                    update_row(row, own, own, |product, own, _| scales[point] * product - identity * own);
                }
            });
            image
        }
    }

    /// Replaces `older` with the Chebyshev vectors of the next degree, and adds their share to each sum.
    fn advance(
        &self,
        interval: Interval,
        first: bool,
        newer: &Block<T>,
        older: &mut Block<T>,
        sums: Vec<Term<'_, T>>,
    ) {
        let (factor, width) = (if first { 1.0 } else { 2.0 }, newer.width());
        let shift =
            T::from_f64(factor * (interval.shift - if self.is_differenced { interval.scale } else { 0.0 }));
        let mut shares: Vec<Vec<_>> =
            (0..newer.points().div_ceil(TILE)).map(|_| Vec::with_capacity(sums.len())).collect();
        for (weight, sum) in sums {
            let tiles = sum.values_mut().chunks_mut(TILE * width);
            shares.iter_mut().zip(tiles).for_each(|(shares, tile)| shares.push((weight, tile)));
        }
        let scratch = || Block::<T>::zeros(TILE, newer.columns());
        older.tiles_mut().zip(shares).for_each_init(scratch, |scratch, ((rows, tile), shares)| {
            let products = &mut scratch.values_mut()[..tile.len()];
            self.affinities.multiply(rows.clone(), newer, products);
            vectorised(
                #[inline(always)]
                || {
                    let inputs =
                        products.chunks_exact(width).zip(newer.rows(rows.clone()).chunks_exact(width));
                    for ((row, (products, newer)), degree) in
                        tile.chunks_exact_mut(width).zip(inputs).zip(&self.degrees[rows.clone()])
                    {
                        let scale = T::from_f64(factor * interval.scale / degree);
                        update_row(row, products, newer, |older, product, newer| {
                            scale * product - (shift * newer + older)
                        });
                    }
                    for ([last, next], sum) in shares {
                        update_row(sum, newer.rows(rows.clone()), tile, |sum, a, b| {
                            sum + (last * a + next * b)
                        });
                    }
                },
            );
        });
    }
}

/// The coefficients of the last degree and the next, and the sum that they belong to.
type Term<'a, T> = ([T; 2], &'a mut Block<T>);

/// Each Chebyshev series applied to the signals, by one shared recurrence. Constants need no walk.
pub(super) fn polynomials<T: Real>(
    walk: Option<&Walk<'_, T>>,
    interval: Interval,
    series: &[&[f64]],
    signals: &Block<T>,
) -> Vec<Option<Block<T>>> {
    let times = |factor: f64| signals.scale_rows(&vec![T::from_f64(factor); signals.points()]);
    let mut sums: Vec<_> = series.iter().map(|series| series.first().copied().map(times)).collect();
    let terms = series.iter().map(|series| series.len()).max().unwrap_or(0);
    if let Some(walk) = walk.filter(|_| terms > 1) {
        let (mut older, mut newer) = (Block::zeros(signals.points(), signals.columns()), times(1.0));
        for degree in 1..terms {
            // Terms are added two at a time, which halves the passes over the sums.
            let unfinished = series.iter().zip(&mut sums).filter_map(|(series, sum)| {
                let terms = match (degree % 2, series.get(degree - 1..)?) {
                    (0, [last, next, ..]) => [*last, *next],
                    (1, [_, final_term]) => [0.0, *final_term],
                    _ => return None,
                };
                Some((terms.map(T::from_f64), sum.as_mut()?))
            });
            walk.advance(interval, degree == 1, &newer, &mut older, unfinished.collect());
            std::mem::swap(&mut older, &mut newer);
        }
    }
    sums
}
