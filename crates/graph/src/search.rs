//! Exact searches of a [`KdTree`] for the neighbours of its own locations.
//!
//! The locations of a leaf walk the tree together, each dropping out where a box is beyond its reach.
//! Distances in `f32`, widened by a bound on their error, pick the candidates; `f64` then decides.

use bytemuck::Zeroable;
use mscat_progress::{Cancelled, Meter, Stage, Watcher};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::simd::{self, BATCH, Strip};
use crate::tree::{KdTree, LEAF, middle, slack};

/// Up to this many nearest distances are kept sorted. For more, the candidates are thinned by selection.
const SORTED: usize = 40;

/// A location, and its squared distance from the one asked about, in the cloud's scaled units.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Neighbour {
    pub distance2: f64,
    pub location: u32,
}

impl Neighbour {
    /// Orders by distance, then by location.
    pub fn rank(&self) -> u128 {
        u128::from(self.distance2.to_bits()) << 32 | u128::from(self.location)
    }
}

/// Which locations a search finds. The location asked about is always one of them.
#[derive(Clone, Copy)]
pub(crate) enum Reach<'a> {
    /// At least this many of the nearest, with all that tie with the last; nearest first.
    Nearest(usize),
    /// Those within a squared distance that depends on the location; in no particular order.
    Within(&'a (dyn Fn(usize) -> f64 + Sync)),
}

impl KdTree {
    /// What `visit` makes of each location and its neighbours, in the order of the locations.
    pub fn map<T: Send>(
        &self,
        reach: Reach,
        watcher: Watcher,
        visit: impl Fn(usize, &[Neighbour]) -> T + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        self.map_sample(self.leaves(), reach, watcher, visit)
    }

    /// What `visit` makes of the locations of at most `leaves` leaves, spread evenly, and their neighbours.
    pub fn map_sample<T: Send>(
        &self,
        leaves: usize,
        reach: Reach,
        watcher: Watcher,
        visit: impl Fn(usize, &[Neighbour]) -> T + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let leaves: Vec<usize> = (0..self.leaves()).step_by(self.leaves().div_ceil(leaves)).collect();
        let total = leaves.iter().map(|&leaf| self.leaf_len(leaf)).sum();
        let meter = Meter::start(watcher, Stage::Searching, total)?;
        let search_leaf = |search: &mut LeafSearch, &leaf: &usize| {
            search.run(leaf);
            let lanes = 0..self.leaf_len(leaf);
            let visited: Vec<T> = lanes.map(|lane| visit(leaf * LEAF + lane, search.decide(lane))).collect();
            meter.advance(visited.len()).map(|()| visited)
        };
        let found = leaves.par_iter().map_init(|| LeafSearch::new(self, reach), search_leaf);
        Ok(found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn leaf_len(&self, leaf: usize) -> usize {
        LEAF.min(self.cloud.len() - leaf * LEAF)
    }

    /// One bit for each lane of a leaf that holds a location.
    fn occupied(&self, leaf: usize) -> u64 {
        u64::MAX >> (LEAF - self.leaf_len(leaf))
    }
}

/// The search for the neighbours of one leaf's locations, each in its own lane.
struct LeafSearch<'a> {
    tree: &'a KdTree,
    reach: Reach<'a>,
    leaf: usize,
    /// The leaf's points, one after another.
    queries: Vec<f32>,
    /// The most by which rounding a query's coordinates can move a distance.
    slack: [f32; LEAF],
    /// Squared distances beyond these cannot matter.
    limits: Strip,
    /// How many neighbours are wanted, or zero if the limits are fixed.
    count: usize,
    /// For each lane, the `count` least squared distances so far, ascending, if they are few.
    least: Vec<f32>,
    /// If they are many, the number of candidates at which each lane's limit is next drawn in.
    due: [usize; LEAF],
    candidates: Vec<Vec<(f32, u32)>>,
    found: Vec<Neighbour>,
}

impl<'a> LeafSearch<'a> {
    fn new(tree: &'a KdTree, reach: Reach<'a>) -> Self {
        let count = if let Reach::Nearest(count) = reach { count.min(tree.cloud.len()) } else { 0 };
        Self {
            tree,
            reach,
            leaf: 0,
            queries: vec![0.0; LEAF * tree.cloud.dimension],
            slack: [0.0; LEAF],
            limits: Strip::zeroed(),
            count,
            least: vec![0.0; if count <= SORTED { LEAF * count } else { 0 }],
            due: [0; LEAF],
            candidates: (0..LEAF).map(|_| Vec::with_capacity(LEAF)).collect(),
            found: Vec::new(),
        }
    }

    /// Finds the candidates for each location of a leaf.
    fn run(&mut self, leaf: usize) {
        let tree = self.tree;
        self.leaf = leaf;
        self.least.fill(f32::INFINITY);
        self.due.fill(self.count);
        for lane in 0..tree.leaf_len(leaf) {
            let query = &mut self.queries[lane * tree.cloud.dimension..][..tree.cloud.dimension];
            tree.screened_point(leaf * LEAF + lane, query);
            self.slack[lane] = slack(query);
            self.candidates[lane].clear();
            self.limits.view_mut()[lane] = match self.reach {
                Reach::Nearest(_) => f32::INFINITY,
                Reach::Within(radius2) => {
                    tree.widened(tree.screened(radius2(leaf * LEAF + lane)), self.slack[lane])
                }
            };
        }
        pulp::Arch::new().dispatch(self);
    }

    /// Screens a leaf's locations for the queries in `lanes`.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, leaf: usize, mut lanes: u64, distances: &mut [Strip; BATCH]) {
        let (panel, occupied) = (self.tree.panel(leaf), self.tree.occupied(leaf));
        while lanes != 0 {
            let size = BATCH.min(lanes.count_ones() as usize);
            let mut batch = [0; BATCH];
            let mut points = [&self.queries[..0]; BATCH];
            for (lane, point) in batch.iter_mut().zip(&mut points) {
                *lane = lanes.trailing_zeros() as usize % LEAF;
                *point = &self.queries[*lane * panel.len()..][..panel.len()];
                lanes &= lanes.wrapping_sub(1);
            }
            simd::squared_distances(simd, points, panel, distances);
            for (&lane, distances) in batch[..size].iter().zip(&*distances) {
                let hits = simd::at_most(simd, distances, self.limits.view()[lane]) & occupied;
                if hits != 0 {
                    self.admit(simd, lane, leaf, distances, hits);
                }
            }
        }
    }

    /// Draws a lane's limit in, and notes the hits that are still within it.
    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, lane: usize, leaf: usize, distances: &Strip, mut hits: u64) {
        if !self.least.is_empty() {
            let least = &mut self.least[lane * self.count..][..self.count];
            for hit in set_bits(hits) {
                simd::insert_sorted(least, distances.view()[hit]);
            }
            let last = least[self.count - 1];
            let limit = self.tree.widened(last, self.slack[lane]);
            self.limits.view_mut()[lane] = limit;
            hits &= simd::at_most(simd, distances, limit);
        }
        for hit in set_bits(hits) {
            self.candidates[lane].push((distances.view()[hit], (leaf * LEAF + hit) as u32));
        }
        if self.count > SORTED && self.candidates[lane].len() >= self.due[lane] {
            self.thin(lane);
        }
    }

    /// Draws a lane's limit in to its `count`-th candidate, and drops those beyond.
    fn thin(&mut self, lane: usize) {
        let candidates = &mut self.candidates[lane];
        let last =
            candidates.select_nth_unstable_by_key(self.count - 1, |candidate| candidate.0.to_bits()).1.0;
        let limit = self.tree.widened(last, self.slack[lane]);
        candidates.retain(|candidate| candidate.0 <= limit);
        (self.limits.view_mut()[lane], self.due[lane]) = (limit, 3 * candidates.len() / 2);
    }

    /// A lane's neighbours, by exact distances to its candidates.
    fn decide(&mut self, lane: usize) -> &[Neighbour] {
        let (query, limit) = (self.leaf * LEAF + lane, self.limits.view::<f32>()[lane]);
        let cloud = &self.tree.cloud;
        let measured =
            self.candidates[lane].iter().filter(|candidate| candidate.0 <= limit).map(|&(_, location)| {
                Neighbour { distance2: cloud.squared_distance(query, location as usize), location }
            });
        self.found.clear();
        match self.reach {
            Reach::Nearest(_) => {
                self.found.extend(measured);
                keep_nearest(&mut self.found, self.count);
            }
            Reach::Within(radius2) => {
                let radius2 = radius2(query);
                self.found.extend(measured.filter(|near| near.distance2 <= radius2));
            }
        }
        &self.found
    }
}

impl WithSimd for &mut LeafSearch<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (tree, own) = (self.tree, self.leaf);
        let mut distances = [Strip::zeroed(); BATCH];
        let mut pending = vec![(0, tree.leaves(), Strip::zeroed())];
        while let Some((first, end, gaps)) = pending.pop() {
            let lanes = simd::at_most_each(simd, &gaps, &self.limits) & tree.occupied(own);
            if lanes == 0 {
                continue;
            }
            if end - first == 1 {
                self.scan(simd, first, lanes, &mut distances);
                continue;
            }
            let cut = middle(first, end);
            let low = (first, cut, simd::squared_gaps(simd, tree.panel(own), tree.bounds(first, cut)));
            let high = (cut, end, simd::squared_gaps(simd, tree.panel(own), tree.bounds(cut, end)));
            // The half that is nearer to most queries goes first, since it draws their limits in.
            let for_low = simd::at_most_each(simd, &low.2, &high.2) & lanes;
            let low_first = if (first..end).contains(&own) {
                own < cut
            } else {
                2 * for_low.count_ones() > lanes.count_ones()
            };
            pending.extend(if low_first { [high, low] } else { [low, high] });
        }
    }
}

/// Sorts, and keeps the first `count` with all whose distance ties with the last of them.
pub(crate) fn keep_nearest(found: &mut Vec<Neighbour>, count: usize) {
    found.sort_unstable_by_key(Neighbour::rank);
    found.truncate(with_ties(found, count));
}

/// How many of a sorted list are no farther than the `count`-th. Ties are between distances, not squares.
pub(crate) fn with_ties(sorted: &[Neighbour], count: usize) -> usize {
    let Some(rest) = sorted.get(count..) else { return sorted.len() };
    count + rest.iter().take_while(|near| near.distance2.sqrt() <= sorted[count - 1].distance2.sqrt()).count()
}

#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
