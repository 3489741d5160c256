//! Points in `f32`, laid out so that many queries are compared with a few hundred of them at full speed.

use bytemuck::Zeroable;
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::search::set_bits;
use crate::simd::{self, BATCH, Strip};
use crate::tree::{KdTree, LEAF};

/// Points, one after another.
pub(super) struct Rows {
    pub values: Vec<f32>,
    pub dimension: usize,
}

impl Rows {
    pub fn of(tree: &KdTree) -> Self {
        let dimension = tree.cloud.dimension;
        let mut values = vec![0.0; tree.cloud.len() * dimension];
        values
            .par_chunks_mut(dimension)
            .enumerate()
            .for_each(|(location, row)| tree.screened_point(location, row));
        Self { values, dimension }
    }

    /// The mean of each group, none of which may be empty.
    pub fn means(&self, groups: &[Vec<u32>]) -> Self {
        let mut values = vec![0.0; groups.len() * self.dimension];
        values.par_chunks_mut(self.dimension).zip(groups).for_each(|(mean, group)| {
            for &member in group {
                mean.iter_mut().zip(self.row(member)).for_each(|(sum, x)| *sum += x);
            }
            mean.iter_mut().for_each(|sum| *sum /= group.len() as f32);
        });
        Self { values, dimension: self.dimension }
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[f32] {
        &self.values[row as usize * self.dimension..][..self.dimension]
    }
}

/// The nearest of the points that one query has been compared with.
#[derive(Clone)]
pub(super) struct Shortlist {
    /// A squared distance's bits, and below them a row.
    keys: Vec<u64>,
    /// Nothing farther can be among the nearest.
    limit: f32,
    count: usize,
}

impl Shortlist {
    pub fn new(count: usize) -> Self {
        Self { keys: Vec::new(), limit: f32::MAX, count }
    }

    /// The rows, nearest first.
    pub fn rows(mut self) -> Vec<u32> {
        self.keys.sort_unstable();
        self.keys.into_iter().take(self.count).map(|key| key as u32).collect()
    }

    fn thin(&mut self) {
        self.limit = f32::from_bits((*self.keys.select_nth_unstable(self.count - 1).1 >> 32) as u32);
        self.keys.truncate(self.count);
    }
}

/// Some rows, in panels of [`LEAF`]. The spare lanes of the last are infinitely far away.
pub(super) struct Panels {
    pub rows: Vec<u32>,
    strips: Vec<Strip>,
}

impl Panels {
    pub fn new(points: &Rows, rows: Vec<u32>) -> Self {
        let mut far = Strip::zeroed();
        far.view_mut().fill(f32::INFINITY);
        let mut strips = vec![far; rows.len().div_ceil(LEAF) * points.dimension];
        for (panel, rows) in strips.chunks_mut(points.dimension).zip(rows.chunks(LEAF)) {
            for (lane, &row) in rows.iter().enumerate() {
                panel.iter_mut().zip(points.row(row)).for_each(|(strip, &x)| strip.view_mut()[lane] = x);
            }
        }
        Self { rows, strips }
    }

    /// Offers these rows to the shortlists of the `chosen` queries.
    pub fn offer(&self, queries: &[&[f32]], chosen: &[u32], shortlists: &mut [Shortlist]) {
        Arch::new().dispatch(Offer { panels: self, queries, chosen, shortlists });
    }

    /// For each of the `queries` rows of `points`, the nearest of the first [`LEAF`] rows here.
    pub fn nearest(&self, points: &Rows, queries: &[u32]) -> Vec<u32> {
        let nearest = |queries| Arch::new().dispatch(Nearest { panels: self, points, queries });
        queries.par_chunks(16 * LEAF).flat_map_iter(nearest).collect()
    }
}

struct Offer<'a> {
    panels: &'a Panels,
    queries: &'a [&'a [f32]],
    chosen: &'a [u32],
    shortlists: &'a mut [Shortlist],
}

impl WithSimd for Offer<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { panels, queries, chosen, shortlists } = self;
        let mut distances = [Strip::zeroed(); BATCH];
        for (panel, rows) in panels.strips.chunks(queries[0].len()).zip(panels.rows.chunks(LEAF)) {
            for batch in chosen.chunks(BATCH) {
                let [a, b, c, d] = filled(batch);
                let points =
                    [queries[a as usize], queries[b as usize], queries[c as usize], queries[d as usize]];
                simd::squared_distances(simd, points, panel, &mut distances);
                for (&query, distances) in batch.iter().zip(&distances) {
                    let shortlist = &mut shortlists[query as usize];
                    for lane in set_bits(simd::at_most(simd, distances, shortlist.limit)) {
                        shortlist
                            .keys
                            .push(u64::from(distances.view::<u32>()[lane]) << 32 | u64::from(rows[lane]));
                    }
                    if shortlist.keys.len() >= 2 * shortlist.count {
                        shortlist.thin();
                    }
                }
            }
        }
    }
}

struct Nearest<'a> {
    panels: &'a Panels,
    points: &'a Rows,
    queries: &'a [u32],
}

impl WithSimd for Nearest<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<u32> {
        let Self { panels, points, queries } = self;
        let (mut distances, mut nearest) = ([Strip::zeroed(); BATCH], Vec::with_capacity(queries.len()));
        for batch in queries.chunks(BATCH) {
            let [a, b, c, d] = filled(batch);
            let rows = [points.row(a), points.row(b), points.row(c), points.row(d)];
            simd::squared_distances(simd, rows, &panels.strips[..points.dimension], &mut distances);
            for distances in &distances[..batch.len()] {
                // With each lane's number in its distance's last bits, one minimum finds both.
                let mut least = u32::MAX;
                for (lane, bits) in (0..).zip(distances.view::<u32>()) {
                    least = least.min(bits & !(LEAF as u32 - 1) | lane);
                }
                nearest.push(panels.rows[least as usize % LEAF]);
            }
        }
        nearest
    }
}

/// A whole batch, by repeating the last query.
#[inline(always)]
fn filled(batch: &[u32]) -> [u32; BATCH] {
    let last = batch.len() - 1;
    [batch[0], batch[last.min(1)], batch[last.min(2)], batch[last]]
}
