//! Each filter as a whole matrix, by repeated squaring. On a small cloud that mixes slowly, nothing is faster.
//!
//! No entry of a power is negative, so squaring cancels nothing, and each entry stays right to a few roundings. An
//! error in a row's sum would double with every squaring, so the diagonal is corrected each time. Single precision
//! then serves for much smoother signals than in a recurrence.
//!
//! That holds for the adaptive kernel, whose degrees lie between 1 and N and whose eigenvalues are far from -1. It
//! does not hold for every graph.

use std::sync::Arc;

use mscat_progress::{Cancelled, Watcher, poll};
use rayon::prelude::*;

use super::filtered::Filtered;
use super::walk::Walk;
use super::workload::Workload;
use crate::algebra::simd::{update_row, vectorised};
use crate::algebra::{Block, Precision, TILE, add_combination, tile_rows};
use crate::error::Error;
use crate::filter::Filter;
use crate::strategy::Strategy;

/// What the passes between two squarings cost an entry, in the multiply-adds of a dense product.
const PASS_COST: f64 = 70.0;

/// A square matrix, as blocks of [`TILE`] columns.
type Panels<T> = Vec<Block<T>>;

pub(super) struct DensePowers<T> {
    /// The square roots of the degrees. Scaled by them, the walk is symmetric.
    roots: Vec<T>,
    /// Each filter's matrix, which acts on signals times the roots.
    filters: Vec<Panels<T>>,
    /// Their [`Self::extra_noise`].
    pub noise: f64,
}

impl<T: Precision> DensePowers<T> {
    /// What building them and doing the workload would cost, if they can serve.
    pub fn cost(walk: &Walk<'_, T>, workload: &Workload<'_>) -> Option<f64> {
        let points = walk.points();
        let (area, tiles) = ((points as f64).powi(2), points.div_ceil(TILE) as f64);
        let mut times = workload.filters.iter().flat_map(Filter::times);
        let bytes = area * (size_of::<T>() * (workload.filters.len() + 2)) as f64;
        if bytes > walk.options.squaring_memory as f64
            || !times.all(|time| time == 0.0 || (time as u64).is_power_of_two())
        {
            return None;
        }
        let squaring = points as f64 * (tiles + 1.0) / (2.0 * tiles) + PASS_COST;
        let passes = workload.widths(T::LANES).map(|(first, width)| width * (workload.filters.len() - first));
        let per_entry = workload.duration().log2() * squaring + PASS_COST + passes.sum::<usize>() as f64;
        Some(walk.cost() * points as f64 + area * per_entry)
    }

    /// The rounding error to expect beyond the least. Repeated points put equal terms into a sum, whose errors add
    /// up and do not cancel. Such points have equal degrees, so the longest run of those bounds their number.
    pub fn extra_noise(walk: &Walk<'_, T>) -> f64 {
        let mut degrees = walk.degrees.clone();
        degrees.sort_unstable_by(f64::total_cmp);
        let copies = degrees.chunk_by(|a, b| b - a < 1e-6 * a).map(<[f64]>::len).max().unwrap_or(1);
        (copies - 1).min(TILE) as f64 * T::ROUNDING / 2.0
    }

    pub fn new(walk: &Walk<'_, T>, workload: &Workload<'_>, watcher: Watcher) -> Result<Self, Error> {
        Self::cost(walk, workload).ok_or(Error::Strategy(Strategy::Squaring))?;
        let points = walk.points();
        let roots: Vec<T> = walk.degrees.iter().map(|degree| T::from_f64(degree.sqrt())).collect();
        let scales: Vec<T> = roots.iter().map(|root| T::from_f64(root.to_f64().recip())).collect();
        let panels = || (0..points.div_ceil(TILE)).into_par_iter().map(|index| tile_rows(index, points));
        let zeros = || panels().map(|columns| Block::zeros(points, columns.len())).collect::<Panels<T>>();
        let mut filters: Vec<Panels<T>> = workload.filters.iter().map(|_| zeros()).collect();

        let power = panels().map(|columns| walk.scaled_columns(columns, &scales, watcher));
        let mut power: Panels<T> = power.collect::<Result<_, _>>()?;
        let mut triangle = zeros();
        for level in 0..=workload.duration().log2() as i32 {
            if level > 0 {
                square(&mut power, &mut triangle, watcher)?;
            }
            power.par_iter_mut().enumerate().for_each(|(index, panel)| balance(panel, index * TILE, &roots));
            for (filter, matrix) in workload.filters.iter().zip(&mut filters) {
                add_rows_scaled(matrix, &power, filter.weight_of(2f64.powi(level)), &scales);
            }
        }
        for (filter, matrix) in workload.filters.iter().zip(&mut filters) {
            for (point, &scale) in scales.iter().enumerate() {
                matrix[point / TILE].row_mut(point)[point % TILE] +=
                    T::from_f64(filter.weight_of(0.0)) * scale;
            }
        }
        Ok(Self { roots, filters, noise: Self::extra_noise(walk) })
    }

    pub fn apply(&self, signals: &Block<T>, filters: std::ops::Range<usize>) -> Vec<Filtered<'_, T>> {
        let scaled = Arc::new(signals.scale_rows(&self.roots));
        self.filters[filters].iter().map(|matrix| Filtered::new(None, matrix, Arc::clone(&scaled))).collect()
    }
}

/// Squares a symmetric matrix, by way of its lower triangle of tiles.
fn square<T: Precision>(
    matrix: &mut Panels<T>,
    triangle: &mut Panels<T>,
    watcher: Watcher,
) -> Result<(), Cancelled> {
    triangle.par_iter_mut().zip(&*matrix).enumerate().try_for_each(|(index, (product, factor))| {
        product.tiles_mut().skip(index).for_each(|(rows, tile)| {
            tile.fill(T::ZERO);
            add_combination(tile, rows, matrix, factor);
        });
        poll(watcher)
    })?;
    matrix.par_iter_mut().enumerate().for_each(|(index, panel)| {
        let (points, width) = (panel.points(), panel.width());
        let (above, below) = panel.values_mut().split_at_mut(index * TILE * width);
        below.copy_from_slice(triangle[index].rows(index * TILE..points));
        for (tile, mirror) in above.chunks_exact_mut(TILE * width).zip(&*triangle) {
            let mirror = mirror.rows(tile_rows(index, points)).as_chunks::<TILE>().0;
            for (row, values) in tile.chunks_exact_mut(width).enumerate() {
                values.iter_mut().zip(mirror).for_each(|(value, column)| *value = column[row]);
            }
        }
    });
    Ok(())
}

/// Sets the diagonal so that the walk's rows sum to 1, and zeroes entries whose products would be slow subnormals.
fn balance<T: Precision>(panel: &mut Block<T>, first: usize, roots: &[T]) {
    let (width, negligible) = (panel.width(), T::from_f64(T::ROUNDING.powi(2) / 100.0));
    (0..panel.columns()).for_each(|column| panel.row_mut(first + column)[column] = T::ZERO);
    let mut sums = [0.0; TILE];
    vectorised(
        #[inline(always)]
        || {
            for (row, root) in panel.values_mut().chunks_exact_mut(width).zip(roots) {
                for (value, sum) in row.iter_mut().zip(&mut sums) {
                    *value = if *value < negligible { T::ZERO } else { *value };
                    *sum += root.to_f64() * value.to_f64();
                }
            }
        },
    );
    for (column, sum) in sums[..panel.columns()].iter().enumerate() {
        panel.row_mut(first + column)[column] = T::from_f64(1.0 - sum / roots[first + column].to_f64());
    }
}

fn add_rows_scaled<T: Precision>(total: &mut Panels<T>, term: &Panels<T>, weight: f64, scales: &[T]) {
    if weight == 0.0 {
        return;
    }
    total.par_iter_mut().zip(term).for_each(|(total, term)| {
        let rows =
            total.values_mut().chunks_exact_mut(term.width()).zip(term.values().chunks_exact(term.width()));
        vectorised(
            #[inline(always)]
            || {
                for ((total, term), &scale) in rows.zip(scales) {
                    let factor = T::from_f64(weight) * scale;
                    update_row(total, term, term, |total, term, _| total + factor * term);
                }
            },
        );
    });
}
