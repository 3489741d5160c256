//! The random walk `H = D⁻¹W`, and polynomials in it by the Chebyshev recurrence (Hammond, Vandergheynst and
//! Gribonval, 2011).

use std::ops::Range;

use mscat_progress::{Cancelled, Watcher, poll};
use rayon::prelude::*;

use super::chebyshev::Interval;
use crate::algebra::simd::{update_row, vectorised};
use crate::algebra::{Block, Precision, TILE};
use crate::error::Error;
use crate::strategy::Strategy;

/// A product asks the watcher once, and again after this many multiply-adds per column: some milliseconds.
const POLL_COST: f64 = 4e6;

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

    /// Only this crate's kernel of a small cloud has them. Its products also pay nothing for a block's padding.
    #[doc(hidden)]
    fn differences(&self) -> Option<&dyn Differences<T>> {
        None
    }
}

/// Products with `W - D` that are exact on constants.
pub trait Differences<T> {
    /// `Σ W[i, k] (x[k] - x[i])` for a few signals.
    fn of(&self, signals: &Block<T>) -> Block<T>;
}

/// What the maker of a walk knows beyond its products.
#[derive(Default)]
pub(crate) struct WalkOptions {
    /// The point that each row stands for, if they were renumbered.
    pub order: Option<Vec<u32>>,
    /// The error from entries that were left out.
    pub pruning_error: f64,
    /// The number of connected components, or zero if they were not counted.
    pub components: usize,
    /// The most bytes for whole powers. Only the adaptive kernel, which is safe to square, has any.
    pub squaring_memory: usize,
    /// The strategy, if it is forced.
    pub strategy: Option<Strategy>,
}

pub(super) struct Walk<'a, T> {
    affinities: Box<dyn Affinities<T> + 'a>,
    pub degrees: Vec<f64>,
    /// Whether the products are those of `W - D`.
    pub is_differenced: bool,
    pub options: WalkOptions,
    tiles_per_poll: usize,
}

impl<'a, T: Precision> Walk<'a, T> {
    pub fn new(
        affinities: Box<dyn Affinities<T> + 'a>,
        options: WalkOptions,
        watcher: Watcher,
    ) -> Result<Self, Error> {
        let points = affinities.points();
        let tile_cost = affinities.cost() * TILE as f64 / points as f64;
        let degrees = affinities.degrees_if_differenced();
        let mut walk = Self {
            affinities,
            is_differenced: degrees.is_some(),
            degrees: degrees.unwrap_or_default(),
            options,
            tiles_per_poll: ((POLL_COST / tile_cost) as usize).max(1),
        };
        if !walk.is_differenced {
            // Summing by the same product that the walk will use makes its rows sum to 1 in spite of rounding.
            let sums =
                walk.product(&Block::from_rows(points, 1, |_, row| row[0] = T::from_f64(1.0)), watcher)?;
            walk.degrees = (0..points).map(|point| sums.row(point)[0].to_f64()).collect();
        }
        match walk.degrees.iter().position(|degree| !degree.is_normal()) {
            Some(point) => Err(Error::Isolated(point)),
            None => Ok(walk),
        }
    }

    /// One tile of a product. Every product goes through here, and so can be cancelled.
    fn multiply(
        &self,
        rows: Range<usize>,
        signals: &Block<T>,
        tile: &mut [T],
        watcher: Watcher,
    ) -> Result<(), Cancelled> {
        if (rows.start / TILE).is_multiple_of(self.tiles_per_poll) {
            poll(watcher)?;
        }
        self.affinities.multiply(rows, signals, tile);
        Ok(())
    }

    pub fn product(&self, signals: &Block<T>, watcher: Watcher) -> Result<Block<T>, Cancelled> {
        let mut product = Block::zeros(signals.points(), signals.columns());
        product.tiles_mut().try_for_each(|(rows, tile)| self.multiply(rows, signals, tile, watcher))?;
        Ok(product)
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

    /// Whether it is on the kernel of a small cloud, whose products suit any number of columns.
    pub fn is_small(&self) -> bool {
        self.affinities.differences().is_some()
    }

    /// Whether it is on the adaptive kernel, small or pruned, and so has [`Self::differences`].
    pub fn has_differences(&self) -> bool {
        self.is_small() || (self.is_differenced && self.options.pruning_error > 0.0)
    }

    /// `Σ W[i, k] (x[k] - x[i])` for a few signals.
    pub fn differences(&self, signals: &Block<T>, watcher: Watcher) -> Result<Block<T>, Cancelled> {
        self.affinities
            .differences()
            .map_or_else(|| self.product(signals, watcher), |own| Ok(own.of(signals)))
    }

    /// Some columns of `W`, but for the diagonal, with each entry times the scales of its row and column.
    pub fn scaled_columns(
        &self,
        columns: Range<usize>,
        scales: &[T],
        watcher: Watcher,
    ) -> Result<Block<T>, Cancelled> {
        let mut units = Block::zeros(self.points(), columns.len());
        columns.clone().enumerate().for_each(|(column, point)| units.row_mut(point)[column] = scales[point]);
        Ok(self.product(&units, watcher)?.scale_rows(scales))
    }

    /// Each point's share of the total degree. `H` is symmetric in the inner product with these weights.
    pub fn stationary(&self) -> Vec<f64> {
        let total: f64 = self.degrees.iter().sum();
        self.degrees.iter().map(|degree| degree / total).collect()
    }

    /// `D^(-1/2) W D^(-1/2) - I`. The shift puts the eigenvalues that matter near 0, where rounding is finest.
    pub fn symmetric_generator(&self, watcher: Watcher) -> impl Fn(&Block<T>) -> Result<Block<T>, Cancelled> {
        let scales: Vec<T> = self.degrees.iter().map(|degree| T::from_f64(degree.sqrt().recip())).collect();
        let identity = T::from_f64(if self.is_differenced { 0.0 } else { 1.0 });
        move |vectors| {
            let (scaled, width) = (vectors.scale_rows(&scales), vectors.width());
            let mut image = Block::zeros(vectors.points(), vectors.columns());
            image.tiles_mut().try_for_each(|(rows, tile)| {
                self.multiply(rows.clone(), &scaled, tile, watcher)?;
                for (point, row) in rows.zip(tile.chunks_exact_mut(width)) {
                    let own = vectors.rows(point..point + 1);
                    update_row(row, own, own, |product, own, _| scales[point] * product - identity * own);
                }
                Ok(())
            })?;
            Ok(image)
        }
    }

    /// Replaces `older` with the Chebyshev vectors of the next degree, and adds their share to each sum.
    /// `known` is the product with `newer`, if that has been taken already.
    fn advance(
        &self,
        interval: Interval,
        first: bool,
        (newer, known): (&Block<T>, Option<&Block<T>>),
        older: &mut Block<T>,
        sums: Vec<Term<'_, T>>,
        watcher: Watcher,
    ) -> Result<(), Cancelled> {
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
        older.tiles_mut().zip(shares).try_for_each_init(scratch, |scratch, ((rows, tile), shares)| {
            let products = match known {
                Some(known) => known.rows(rows.clone()),
                None => {
                    let products = &mut scratch.values_mut()[..tile.len()];
                    self.multiply(rows.clone(), newer, products, watcher).map(|()| &*products)?
                }
            };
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
            Ok(())
        })
    }
}

/// The coefficients of the last degree and the next, and the sum that they belong to.
type Term<'a, T> = ([T; 2], &'a mut Block<T>);

/// Each Chebyshev series applied to the signals, by one shared recurrence. Constants need no walk.
pub(super) fn polynomials<T: Precision>(
    walk: Option<&Walk<'_, T>>,
    interval: Interval,
    series: &[&[f64]],
    (signals, mut known): (&Block<T>, Option<&Block<T>>),
    watcher: Watcher,
) -> Result<Vec<Option<Block<T>>>, Cancelled> {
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
            walk.advance(
                interval,
                degree == 1,
                (&newer, known.take()),
                &mut older,
                unfinished.collect(),
                watcher,
            )?;
            std::mem::swap(&mut older, &mut newer);
        }
    }
    Ok(sums)
}
