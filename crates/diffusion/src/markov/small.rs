//! The adaptive kernel of a small cloud, such as a cohort's block: both triangles, which together stay in cache.
//!
//! With every tile at hand by rows, a product's vectors can run along the points and not along the signals. Ten
//! markers then cost ten columns, and not the sixteen that fill a vector.

use std::ops::Range;

use mscat_graph::AdaptiveKernel;
use rayon::prelude::*;

use crate::algebra::simd::{DenseProduct, Strided, transpose, vectorised};
use crate::algebra::{Block, Buffer, Precision, TILE, tile_rows};
use crate::bank::{Affinities, Differences};

const AREA: usize = TILE * TILE;
/// A larger kernel is better kept as one triangle.
const MOST_BYTES: usize = 10 << 20;

pub(super) struct SmallKernel<T> {
    points: usize,
    /// For each tile of columns, every row.
    panels: Buffer<T>,
}

impl<T: Precision> SmallKernel<T> {
    /// None if the cloud is not small, or the kernel would take more than `memory` bytes.
    pub fn new(kernel: &AdaptiveKernel, memory: usize) -> Option<Self> {
        let (points, tiles) = (kernel.len(), kernel.len().div_ceil(TILE));
        if tiles * tiles * AREA * size_of::<T>() > memory.min(MOST_BYTES) {
            return None;
        }
        let mut panels = Buffer::zeros(tiles * tiles * AREA);
        let mut grid: Vec<Option<&mut [T]>> = panels.chunks_mut(AREA).map(Some).collect();
        let mut pairs = Vec::new();
        for (row, column) in (0..tiles).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            let tile = grid[column * tiles + row].take().expect("each tile is taken once");
            pairs.push((row, column, tile, grid[row * tiles + column].take()));
        }
        pairs.into_par_iter().for_each(|(row, column, tile, mirror)| {
            T::fill(kernel, tile_rows(row, points), tile_rows(column, points), tile, TILE);
            mirror.into_iter().for_each(|mirror| transpose(tile, mirror, TILE, TILE));
        });
        Some(Self { points, panels })
    }
}

impl<T: Precision> Affinities<T> for SmallKernel<T> {
    fn points(&self) -> usize {
        self.points
    }

    fn multiply(&self, rows: Range<usize>, signals: &Block<T>, out: &mut [T]) {
        let (tiles, width) = (self.points.div_ceil(TILE), signals.width());
        let mut by_signal = Buffer::zeros(width * TILE);
        for tile in 0..tiles {
            let (start, others) = ((rows.start / TILE * tiles + tile) * AREA, tile_rows(tile, self.points));
            T::multiply_dense(DenseProduct {
                out: &mut by_signal[..signals.columns() * TILE],
                right: &self.panels[start..][..others.len() * TILE],
                left: Strided::transposed(signals.rows(others), width),
                width: TILE,
                upcoming: &self.panels[start + AREA..],
            });
        }
        if rows.len() == TILE {
            transpose(&by_signal, out, TILE, width);
        } else {
            let mut whole = Buffer::zeros(width * TILE);
            transpose(&by_signal, &mut whole, TILE, width);
            out.copy_from_slice(&whole[..out.len()]);
        }
    }

    fn differences(&self) -> Option<&dyn Differences<T>> {
        Some(self)
    }
}

impl<T: Precision> Differences<T> for SmallKernel<T> {
    fn of(&self, signals: &Block<T>) -> Block<T> {
        let (mut flows, width) = (Block::zeros(self.points, signals.columns()), signals.width());
        let panels = self.panels.par_chunks(self.points.div_ceil(TILE) * AREA);
        flows.tiles_mut().zip(panels).for_each(|((rows, tile), panel)| {
            for column in 0..signals.columns() {
                let values = signals.values()[column..].iter().step_by(width);
                let mut own = [T::ZERO; TILE];
                own.iter_mut().zip(values.clone().skip(rows.start)).for_each(|(own, &value)| *own = value);
                let sums = vectorised(
                    #[inline(always)]
                    || {
                        let mut sums = [T::ZERO; TILE];
                        for (affinities, &value) in panel.as_chunks::<TILE>().0.iter().zip(values) {
                            for lane in 0..TILE {
                                sums[lane] += affinities[lane] * (value - own[lane]);
                            }
                        }
                        sums
                    },
                );
                tile.chunks_exact_mut(width).zip(sums).for_each(|(row, sum)| row[column] = sum);
            }
        });
        flows
    }
}
