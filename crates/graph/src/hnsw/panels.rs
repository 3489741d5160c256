//! Points laid out so that many queries are compared with a few hundred of them at full speed.
//!
//! Near points are measured from a median of three, and each offset is scaled to fill 16-bit integers. Their inner
//! products take half as long as those of floats, and are right to about five digits.

use std::cmp::Ordering;

use bytemuck::{Zeroable, cast, cast_slice};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::search::set_bits;
use crate::simd::{self, BATCH, Strip, multiply_pairs};
use crate::tree::{KdTree, LEAF};

/// A row is filled up with zeros to a multiple of this many values.
const LANES: usize = 16;
/// The length that an offset is scaled to. No coordinate then overflows 16 bits, and no inner product 32.
const LENGTH: f32 = 32_000.0;

/// Points, one after another.
pub(super) struct Rows {
    values: Vec<f32>,
    dimension: usize,
}

impl Rows {
    fn new(count: usize, dimension: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let width = dimension.next_multiple_of(LANES);
        let mut values = vec![0.0; count * width];
        values.par_chunks_mut(width).enumerate().for_each(|(index, row)| fill(index, row));
        Self { values, dimension }
    }

    pub fn of(tree: &KdTree) -> Self {
        Self::new(tree.cloud.len(), tree.cloud.dimension, |location, row| tree.screened_point(location, row))
    }

    /// The mean of each group, none of which may be empty.
    pub fn means(&self, groups: &[Vec<u32>]) -> Self {
        Self::new(groups.len(), self.dimension, |group, mean| {
            for &member in &groups[group] {
                mean.iter_mut().zip(self.row(member)).for_each(|(sum, x)| *sum += x);
            }
            mean.iter_mut().for_each(|sum| *sum /= groups[group].len() as f32);
        })
    }

    /// A copy of some rows, which then lie together in the cache.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self { values: Vec::from_iter(rows.iter().map(|&row| self.row(row))).concat(), ..*self }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width()
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.dimension.next_multiple_of(LANES)
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[f32] {
        &self.values[row as usize * self.width()..][..self.width()]
    }
}

/// Some rows' offsets from an origin.
struct Offsets {
    /// Each one's scaled coordinates, two to a word.
    words: Vec<u32>,
    /// Each one's squared length, and what a unit of its coordinates stands for.
    sizes: Vec<[f32; 2]>,
}

impl Offsets {
    #[inline(always)]
    fn new<S: Simd>(simd: S, points: &Rows, rows: &[u32], origin: &[f32]) -> Self {
        // Adding this rounds to an integer, and leaves it in the lowest bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let mut sizes = Vec::with_capacity(rows.len());
        for &row in rows {
            let mut sums = simd.splat_f32s(0.0);
            for (&x, &origin) in cast_slice(points.row(row)).iter().zip(cast_slice(origin)) {
                sums = <f32 as simd::Float>::add_square(simd, sums, x, origin);
            }
            let length2 = simd.reduce_sum_f32s(sums);
            sizes.push([length2, length2.max(f32::MIN_POSITIVE).sqrt() / LENGTH]);
        }
        let mut words = vec![0; rows.len() * origin.len() / 2];
        for ((words, &row), [_, unit]) in words.chunks_exact_mut(origin.len() / 2).zip(rows).zip(&sizes) {
            let (scale, point) = (unit.recip(), points.row(row).as_chunks::<LANES>().0);
            for ((words, point), origin) in
                words.as_chunks_mut().0.iter_mut().zip(point).zip(origin.as_chunks::<LANES>().0)
            {
                let rounded = |lane: usize| ((point[lane] - origin[lane]) * scale + ROUNDER).to_bits() as i16;
                *words = cast::<[i16; LANES], [u32; LANES / 2]>(std::array::from_fn(rounded));
                // Left alone, the compiler vectorises across the groups too, with gathers.
                std::hint::black_box(());
            }
        }
        Self { words, sizes }
    }
}

/// The nearest of the points that one query has been compared with.
pub(super) struct Shortlist {
    /// A squared distance's bits, and below them a row.
    keys: Vec<u64>,
    /// Nothing farther can be among the nearest.
    limit: f32,
    count: usize,
}

impl Shortlist {
    pub fn new(count: usize) -> Self {
        Self { keys: Vec::with_capacity(2 * count + LEAF), limit: f32::MAX, count }
    }

    /// The rows, in no particular order.
    pub fn rows(mut self) -> impl Iterator<Item = u32> {
        if self.keys.len() > self.count {
            self.thin();
        }
        self.keys.into_iter().map(|key| key as u32)
    }

    /// All the rows that it holds, nearest first.
    pub fn ranked(mut self) -> Vec<u32> {
        self.keys.sort_unstable();
        self.keys.into_iter().map(|key| key as u32).collect()
    }

    fn thin(&mut self) {
        self.limit = f32::from_bits((*self.keys.select_nth_unstable(self.count - 1).1 >> 32) as u32);
        self.keys.truncate(self.count);
    }
}

/// Some rows, in panels of [`LEAF`]. The spare lanes of the last are infinitely far away.
pub(super) struct Panels {
    pub rows: Vec<u32>,
    origin: Vec<f32>,
    /// For each panel: the squared lengths of its [`Offsets`], their units, and a strip for each of their words.
    strips: Vec<Strip>,
}

impl Panels {
    pub fn new(points: &Rows, rows: Vec<u32>) -> Self {
        // The median of three, so that one outlier cannot take the others' precision.
        let [a, b, c] = [0, rows.len() / 2, rows.len() - 1].map(|place| points.row(rows[place]));
        let origin = a.iter().zip(b).zip(c).map(|((a, b), c)| c.clamp(a.min(*b), a.max(*b))).collect();
        let mut panels = Self { rows, origin, strips: Vec::new() };
        Arch::new().dispatch(LayOut { panels: &mut panels, points });
        panels
    }

    /// Offers these rows to the shortlists of the `chosen` queries.
    pub fn offer(&self, queries: &Rows, chosen: &[u32], shortlists: &mut [Shortlist]) {
        Arch::new().dispatch(Offer { panels: self, queries, chosen, shortlists });
    }

    /// Each query with each of the `count` of these rows that are nearest to it, and any that tie with the last.
    ///
    /// Where that is a good share of the rows, finding a limit by bisection is far quicker than a [`Shortlist`].
    pub fn closest(&self, queries: &Rows, count: usize) -> Vec<(u32, u32)> {
        Arch::new().dispatch(Closest { panels: self, queries, count })
    }

    /// For each of the `queries` rows of `points`, the nearest of these rows, which must fit one panel.
    pub fn nearest(&self, points: &Rows, queries: &[u32]) -> Vec<u32> {
        let nearest = |queries| Arch::new().dispatch(Nearest { panels: self, points, queries });
        queries.par_chunks(4 * LEAF).flat_map_iter(nearest).collect()
    }

    /// Shows `visit` each of the `chosen` queries, the rows of each panel, and the squared distances between them.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        queries: &Rows,
        chosen: &[u32],
        mut visit: impl FnMut(u32, &[u32], &Strip),
    ) {
        let (Offsets { words, sizes }, width) =
            (Offsets::new(simd, queries, chosen, &self.origin), self.origin.len() / 2);
        let mut products = [Strip::zeroed(); BATCH];
        for (panel, rows) in self.strips.chunks(2 + queries.dimension.div_ceil(2)).zip(self.rows.chunks(LEAF))
        {
            for (first, batch) in (0..).step_by(BATCH).zip(chosen.chunks(BATCH)) {
                // The last query is repeated to fill the batch.
                let words = |place: usize| &words[(first + place.min(batch.len() - 1)) * width..][..width];
                let words = [words(0), words(1), words(2), words(3)];
                if S::REGISTER_COUNT >= 32 {
                    inner_products::<S, 4>(simd, words, &panel[2..], &mut products);
                } else {
                    inner_products::<S, 2>(simd, words, &panel[2..], &mut products);
                }
                for ((&query, &[length2, unit]), products) in batch.iter().zip(&sizes[first..]).zip(&products)
                {
                    let mut distances = Strip::zeroed();
                    let others = panel[0].view::<f32>().iter().zip(panel[1].view::<f32>());
                    for ((distance2, &product), (other2, other_unit)) in
                        distances.view_mut::<f32>().iter_mut().zip(products.view::<i32>()).zip(others)
                    {
                        let rough = (length2 + other2) - product as f32 * other_unit * (2.0 * unit);
                        *distance2 = if rough > 0.0 { rough } else { 0.0 };
                    }
                    visit(query, rows, &distances);
                }
            }
        }
    }
}

/// Of each of a batch of queries with every point of a panel, `VECTORS` registers at a time.
#[inline(always)]
fn inner_products<S: Simd, const VECTORS: usize>(
    simd: S,
    [a, b, c, d]: [&[u32]; BATCH],
    panel: &[Strip],
    out: &mut [Strip; BATCH],
) {
    for first in (0..LEAF / S::U32_LANES).step_by(VECTORS) {
        let mut sums = [[S::u32s::zeroed(); VECTORS]; BATCH];
        for ((((strip, &a), &b), &c), &d) in panel.iter().zip(a).zip(b).zip(c).zip(d) {
            let others = &strip.view::<S::u32s>()[first..first + VECTORS];
            for (sums, word) in sums.iter_mut().zip([a, b, c, d]) {
                for (sum, &other) in sums.iter_mut().zip(others) {
                    *sum = simd.add_u32s(*sum, multiply_pairs(simd, simd.splat_u32s(word), other));
                }
            }
        }
        for query in 0..BATCH {
            out[query].view_mut()[first..first + VECTORS].copy_from_slice(&sums[query]);
        }
    }
}

struct LayOut<'a> {
    panels: &'a mut Panels,
    points: &'a Rows,
}

impl WithSimd for LayOut<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Panels { rows, origin, strips }, height) = (self.panels, 2 + self.points.dimension.div_ceil(2));
        strips.resize(rows.len().div_ceil(LEAF) * height, Strip::zeroed());
        for (panel, rows) in strips.chunks_mut(height).zip(rows.chunks(LEAF)) {
            let Offsets { words, sizes } = Offsets::new(simd, self.points, rows, origin);
            panel[0].view_mut().fill(f32::INFINITY);
            for (lane, (words, size)) in words.chunks(origin.len() / 2).zip(sizes).enumerate() {
                [panel[0].view_mut()[lane], panel[1].view_mut()[lane]] = size;
                panel[2..].iter_mut().zip(words).for_each(|(strip, &word)| strip.view_mut()[lane] = word);
            }
        }
    }
}

struct Offer<'a> {
    panels: &'a Panels,
    queries: &'a Rows,
    chosen: &'a [u32],
    shortlists: &'a mut [Shortlist],
}

impl WithSimd for Offer<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { panels, queries, chosen, shortlists } = self;
        panels.measure(
            simd,
            queries,
            chosen,
            #[inline(always)]
            |query, rows, distances| {
                let shortlist = &mut shortlists[query as usize];
                for lane in set_bits(simd::at_most(simd, distances, shortlist.limit)) {
                    shortlist
                        .keys
                        .push(u64::from(distances.view::<u32>()[lane]) << 32 | u64::from(rows[lane]));
                }
                if shortlist.keys.len() >= 2 * shortlist.count {
                    shortlist.thin();
                }
            },
        );
    }
}

struct Closest<'a> {
    panels: &'a Panels,
    queries: &'a Rows,
    count: usize,
}

impl WithSimd for Closest<'_> {
    type Output = Vec<(u32, u32)>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { panels, queries, count } = self;
        let mut pairs = Vec::with_capacity(queries.len() * count);
        let mut distances = vec![Vec::<Strip>::new(); LEAF];
        for chosen in Vec::from_iter(0..queries.len() as u32).chunks(LEAF) {
            distances.iter_mut().for_each(Vec::clear);
            panels.measure(
                simd,
                queries,
                chosen,
                #[inline(always)]
                |query, _, strip| distances[query as usize % LEAF].push(*strip),
            );
            for (&query, strips) in chosen.iter().zip(&distances) {
                let limit = limit_of(cast_slice(strips), count);
                for (strip, rows) in strips.iter().zip(panels.rows.chunks(LEAF)) {
                    for lane in set_bits(simd::at_most(simd, strip, limit)) {
                        pairs.push((query, rows[lane]));
                    }
                }
            }
        }
        pairs
    }
}

/// A finite limit that lets `count` squared distances through. They are given by their bits, which are in their order.
#[inline(always)]
fn limit_of(bits: &[i32], count: usize) -> f32 {
    let (mut low, mut high) = (0, f32::MAX.to_bits() as i32);
    while low < high {
        let middle = low.midpoint(high);
        let mut within = 0;
        for &bits in bits {
            within += u32::from(bits <= middle);
        }
        (low, high) = match (within as usize).cmp(&count) {
            Ordering::Less => (middle + 1, high),
            Ordering::Equal => (middle, middle),
            Ordering::Greater => (low, middle),
        };
    }
    f32::from_bits(high as u32)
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
        let mut nearest = Vec::with_capacity(self.queries.len());
        self.panels.measure(
            simd,
            self.points,
            self.queries,
            #[inline(always)]
            |_, rows, distances| {
                // With each lane's number in its distance's last bits, one minimum finds both.
                let mut least = u32::MAX;
                for (lane, bits) in (0..).zip(distances.view::<u32>()) {
                    least = least.min(bits & !(LEAF as u32 - 1) | lane);
                }
                nearest.push(rows[least as usize % LEAF]);
            },
        );
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_distances<S: Simd>(simd: S) {
        // An odd dimension, far from the origin, with one outlier that the others must not suffer from.
        let value = |row: usize, axis: usize| {
            1e3 + ((row * row + 7 * axis * row) as f32).sin() * if row == 0 { 1e9 } else { 1.0 }
        };
        let points =
            Rows::new(70, 19, |row, values| (0..19).for_each(|axis| values[axis] = value(row, axis)));
        let (all, mut measured) = (Vec::from_iter(0..70), 0);
        Panels::new(&points, all.clone()).measure(simd, &points, &all[1..], |query, rows, distances| {
            for (&row, found) in rows.iter().zip(distances.view::<f32>()) {
                let exact: f32 =
                    points.row(query).iter().zip(points.row(row)).map(|(a, b)| (a - b).powi(2)).sum();
                assert!((found - exact).abs() < 1e-4 * (exact + 20.0), "{found} for {exact}");
                measured += 1;
            }
            assert!(distances.view::<f32>()[rows.len()..].iter().all(|spare| spare.is_infinite()));
        });
        assert_eq!(measured, 69 * 70);
    }

    #[test]
    fn the_closest_rows_are_those_that_sorting_finds() {
        let points = Rows::new(150, 1, |row, values| values[0] = (row as f32).powf(1.5));
        let panels = Panels::new(&points, Vec::from_iter(0..150));
        for count in [1, 7, 150, 200] {
            let found = panels.closest(&points, count);
            for query in [0, 40, 149] {
                let gap = |row: &u32| (points.row(*row)[0] - points.row(query)[0]).abs();
                let mut expected = panels.rows.clone();
                expected.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
                expected.truncate(count);
                expected.sort_unstable();
                let own = found.iter().filter(|pair| pair.0 == query).map(|pair| pair.1);
                assert_eq!(Vec::from_iter(own), expected);
            }
        }
    }

    #[test]
    fn distances_are_right_to_four_digits_with_any_instructions() {
        check_distances(pulp::Scalar::new());
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().into_iter().for_each(check_distances);
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().into_iter().for_each(check_distances);
    }
}
