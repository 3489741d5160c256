//! The crate's vector code: the nearest of some centres, for many cells at once.

use ndarray::Array2;
use pulp::{Simd, WithSimd};

/// The cells of a panel. Each takes one lane, so a search needs no reduction across a vector.
const LANES: usize = 32;
/// The centres that are measured together. With two vectors of cells, eight sums hide the latency of each.
const BATCH: usize = 4;

/// One value for each cell of a panel.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Strip([f32; LANES]);

/// Some cells, each with the nearest centre that it has been offered.
pub(crate) struct Nearest {
    /// The cells' rows in the array that they came from.
    pub rows: Vec<u32>,
    /// For each panel in turn, one strip per column.
    coordinates: Vec<Strip>,
    squared_distances: Vec<Strip>,
    /// Centres are numbered in `f32`, which is exact far beyond the size of any atlas.
    centres: Vec<Strip>,
}

impl Nearest {
    pub fn new(cells: &Array2<f32>, rows: Vec<u32>) -> Self {
        let panels = rows.len().div_ceil(LANES);
        let mut coordinates = vec![Strip([0.0; LANES]); panels * cells.ncols()];
        for (panel, rows) in coordinates.chunks_mut(cells.ncols()).zip(rows.chunks(LANES)) {
            for (lane, &cell) in (0..LANES).zip(rows) {
                panel.iter_mut().zip(row(cells, cell)).for_each(|(strip, &value)| strip.0[lane] = value);
            }
        }
        Self {
            rows,
            coordinates,
            squared_distances: vec![Strip([f32::INFINITY; LANES]); panels],
            centres: vec![Strip([0.0; LANES]); panels],
        }
    }

    /// Moves each cell to the nearest of the `offered` rows of `centres`, if that is nearer than its own.
    pub fn offer(&mut self, centres: &Array2<f32>, offered: &[u32]) {
        pulp::Arch::new().dispatch(Offer { nearest: self, centres, offered });
    }

    /// Each cell's row, with its centre.
    pub fn assignments(&self) -> impl Iterator<Item = (u32, u32)> {
        self.rows
            .iter()
            .copied()
            .zip(self.centres.iter().flat_map(|strip| strip.0).map(|centre| centre as u32))
    }

    /// Each cell's squared distance to its centre, in the order of `rows`.
    pub fn squared_distances(&self) -> impl Iterator<Item = f32> {
        self.squared_distances.iter().flat_map(|strip| strip.0).take(self.rows.len())
    }
}

#[inline(always)]
pub(crate) fn row(table: &Array2<f32>, index: u32) -> &[f32] {
    &table.as_slice().expect("standard layout")[index as usize * table.ncols()..][..table.ncols()]
}

struct Offer<'a> {
    nearest: &'a mut Nearest,
    centres: &'a Array2<f32>,
    offered: &'a [u32],
}

impl WithSimd for Offer<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { nearest, centres, offered } = self;
        let panels = nearest.coordinates.chunks(centres.ncols());
        for ((panel, least), chosen) in panels.zip(&mut nearest.squared_distances).zip(&mut nearest.centres) {
            let least = S::as_mut_simd_f32s(&mut least.0).0;
            let chosen = S::as_mut_simd_f32s(&mut chosen.0).0;
            for batch in offered.chunks(BATCH) {
                let batch: [u32; BATCH] = std::array::from_fn(|place| batch[place.min(batch.len() - 1)]);
                let points = [
                    row(centres, batch[0]),
                    row(centres, batch[1]),
                    row(centres, batch[2]),
                    row(centres, batch[3]),
                ];
                for first in (0..LANES / S::F32_LANES).step_by(2) {
                    for (centre, sums) in batch.into_iter().zip(squared_distances(simd, panel, first, points))
                    {
                        for (vector, sum) in (first..).zip(sums) {
                            let is_nearer = simd.less_than_f32s(sum, least[vector]);
                            least[vector] = simd.select_f32s(is_nearer, sum, least[vector]);
                            chosen[vector] =
                                simd.select_f32s(is_nearer, simd.splat_f32s(centre as f32), chosen[vector]);
                        }
                    }
                }
            }
        }
    }
}

/// From each of `points` to two vectors of a panel's cells, of which `first` is the first.
#[inline(always)]
fn squared_distances<S: Simd>(
    simd: S,
    panel: &[Strip],
    first: usize,
    points: [&[f32]; BATCH],
) -> [[S::f32s; 2]; BATCH] {
    let [a, b, c, d] = points;
    let mut sums = [[simd.splat_f32s(0.0); 2]; BATCH];
    for ((((strip, &a), &b), &c), &d) in panel.iter().zip(a).zip(b).zip(c).zip(d) {
        let cells = &S::as_simd_f32s(&strip.0).0[first..first + 2];
        for (sums, coordinate) in sums.iter_mut().zip([a, b, c, d]) {
            for (sum, &cell) in sums.iter_mut().zip(cells) {
                let difference = simd.sub_f32s(cell, simd.splat_f32s(coordinate));
                *sum = simd.mul_add_e_f32s(difference, difference, *sum);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_nearest<S: Simd>(simd: S) {
        let cells = Array2::from_shape_fn((70, 3), |(cell, column)| (cell * column) as f32);
        let centres = Array2::from_shape_fn((7, 3), |(centre, column)| (11 * centre * column) as f32);
        let mut nearest = Nearest::new(&cells, (0..70).rev().collect());
        simd.vectorize(Offer { nearest: &mut nearest, centres: &centres, offered: &[6, 0, 1, 2, 3, 4, 5] });
        assert!(nearest.assignments().eq((0..70).rev().map(|cell| (cell, (cell + 5) / 11))));
        assert_eq!(nearest.squared_distances().next(), Some(45.0));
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
}
