//! The crate's vector code: the nearest of some centres, for many cells at once.

use mscat_diffusion::lowlevel::transpose;
use mscat_graph::multiply_pairs;
use ndarray::Array2;
use pulp::bytemuck::cast;
use pulp::{Simd, WithSimd};

use crate::grid::{Centres, Grid, Pair};

/// The cells of a panel. Each takes one lane, so a search needs no reduction across a vector.
const LANES: usize = 32;
/// The centres that are measured together. With two vectors of cells, eight sums hide the latency of each.
const BATCH: usize = 4;

/// One word for each cell of a panel.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Strip([u32; LANES]);

/// Some cells, each with the nearest centre that it has been offered.
pub(crate) struct Nearest {
    /// The cells' rows in the grid that they came from.
    pub rows: Vec<u32>,
    /// For each panel in turn, one strip per pair of columns.
    coordinates: Vec<Strip>,
    /// As [`Centres`] defines them, and signed.
    scores: Vec<Strip>,
    centres: Vec<Strip>,
}

impl Nearest {
    pub fn new(cells: &Grid, rows: Vec<u32>) -> Self {
        let panels = rows.len().div_ceil(LANES);
        let (width, padded) = (cells.width(), cells.width().next_multiple_of(4));
        let mut coordinates = Vec::with_capacity(panels * width);
        let [mut by_cell, mut by_pair] = [(); 2].map(|()| vec![Pair::default(); LANES * padded]);
        for rows in rows.chunks(LANES) {
            for (pairs, &cell) in by_cell.chunks_exact_mut(padded).zip(rows) {
                for (pairs, own) in pairs.as_chunks_mut().0.iter_mut().zip(cells.quartets(cell)) {
                    *pairs = *own;
                    // Left alone, the compiler calls `memcpy`, which takes longer than so short a copy.
                    std::hint::black_box(());
                }
            }
            transpose(&by_cell, &mut by_pair, padded, LANES);
            coordinates
                .extend(by_pair.as_chunks::<LANES>().0[..width].iter().map(|&strip| Strip(cast(strip))));
        }
        let scores = vec![Strip([i32::MIN as u32; LANES]); panels];
        Self { rows, coordinates, scores, centres: vec![Strip([0; LANES]); panels] }
    }

    /// Moves each cell to the nearest of the `offered` centres, if that is nearer than its own.
    pub fn offer(&mut self, centres: &Centres, offered: &[u32]) {
        pulp::Arch::new().dispatch(Offer { nearest: self, centres, offered });
    }

    /// Each cell's row, with its centre.
    pub fn assignments(&self) -> impl Iterator<Item = (u32, u32)> {
        self.rows.iter().enumerate().map(|(place, &row)| (row, self.centres[place / LANES].0[place % LANES]))
    }

    /// Each cell's squared distance to its centre in steps of the grid, given every row's squared length.
    pub fn squared_distances(&self, lengths: &[i32]) -> impl Iterator<Item = f64> {
        self.rows.iter().enumerate().map(|(place, &row)| {
            let score = self.scores[place / LANES].0[place % LANES] as i32;
            (f64::from(lengths[row as usize]) - 2.0 * f64::from(score)).max(0.0)
        })
    }
}

#[inline(always)]
pub(crate) fn row(table: &Array2<f32>, index: u32) -> &[f32] {
    &table.as_slice().expect("standard layout")[index as usize * table.ncols()..][..table.ncols()]
}

struct Offer<'a> {
    nearest: &'a mut Nearest,
    centres: &'a Centres,
    offered: &'a [u32],
}

impl WithSimd for Offer<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { nearest, centres, offered } = self;
        let Some(&any) = offered.first() else { return };
        let panels = nearest.coordinates.chunks(centres.pairs(any).len());
        for ((panel, best), chosen) in panels.zip(&mut nearest.scores).zip(&mut nearest.centres) {
            let best = S::as_mut_simd_u32s(&mut best.0).0;
            let chosen = S::as_mut_simd_u32s(&mut chosen.0).0;
            for first in (0..LANES / S::U32_LANES).step_by(2) {
                let mut leaders = [(best[first], chosen[first]), (best[first + 1], chosen[first + 1])];
                for batch in offered.chunks(BATCH) {
                    let last = batch.len() - 1;
                    let batch = [batch[0], batch[last.min(1)], batch[last.min(2)], batch[last]];
                    for (centre, scores) in batch.into_iter().zip(scores(simd, panel, first, centres, batch))
                    {
                        for ((best, chosen), score) in leaders.iter_mut().zip(scores) {
                            let is_nearer = simd.greater_than_i32s(cast(score), cast(*best));
                            *best = simd.select_u32s(is_nearer, score, *best);
                            *chosen = simd.select_u32s(is_nearer, simd.splat_u32s(centre), *chosen);
                        }
                    }
                }
                [(best[first], chosen[first]), (best[first + 1], chosen[first + 1])] = leaders;
            }
        }
    }
}

/// Of each centre of a batch, for two vectors of a panel's cells, of which `first` is the first.
#[inline(always)]
fn scores<S: Simd>(
    simd: S,
    panel: &[Strip],
    first: usize,
    centres: &Centres,
    batch: [u32; BATCH],
) -> [[S::u32s; 2]; BATCH] {
    let mut sums = [[simd.splat_u32s(0); 2]; BATCH];
    for (sums, centre) in sums.iter_mut().zip(batch) {
        *sums = [simd.splat_u32s(centres.offsets[centre as usize] as u32); 2];
    }
    let [a, b, c, d] = batch;
    let [a, b, c, d] = [centres.pairs(a), centres.pairs(b), centres.pairs(c), centres.pairs(d)];
    for ((((strip, &a), &b), &c), &d) in panel.iter().zip(a).zip(b).zip(c).zip(d) {
        let cells = &S::as_simd_u32s(&strip.0).0[first..first + 2];
        for (sums, pair) in sums.iter_mut().zip([a, b, c, d]) {
            for (sum, &cell) in sums.iter_mut().zip(cells) {
                *sum = simd.add_u32s(*sum, multiply_pairs(simd, cell, simd.splat_u32s(cast(pair))));
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_nearest<S: Simd>(simd: S) {
        let line = |rows: usize, step: f32| {
            Array2::from_shape_fn((rows, 3), |(row, column)| (step * row as f32 - 30.0) * column as f32 / 2.0)
        };
        let (cells, centres) = (Grid::new(&line(70, 1.0)), Centres::new(&line(7, 11.0)));
        let mut nearest = Nearest::new(&cells, (0..70).rev().collect());
        simd.vectorize(Offer { nearest: &mut nearest, centres: &centres, offered: &[6, 0, 1, 2, 3, 4, 5] });
        assert!(nearest.assignments().eq((0..70).rev().map(|cell| (cell, (cell + 5) / 11))));
        let lengths: Vec<i32> = (0..70).map(|cell| cells.squared_length(cell)).collect();
        let distances: Vec<f64> = nearest.squared_distances(&lengths).collect();
        assert!((distances[0] / distances[2] - 9.0).abs() < 0.05 && distances[3] == 0.0, "{distances:?}");
    }

    /// The other tests meet only the widest instructions that the processor has.
    #[test]
    fn narrower_instruction_sets_find_the_nearest_centre() {
        check_nearest(pulp::Scalar::new());
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            check_nearest(avx2);
        }
    }

    #[test]
    fn the_farthest_points_overflow_no_score() {
        for columns in [1, 2, 41, 1000] {
            let corners = Array2::from_shape_fn((2, columns), |(row, _)| [-1e9, 1e9][row]);
            let mut nearest = Nearest::new(&Grid::new(&corners), vec![0, 1]);
            nearest.offer(&Centres::new(&corners), &[0, 1]);
            assert!(nearest.assignments().eq([(0, 0), (1, 1)]));
        }
    }
}
