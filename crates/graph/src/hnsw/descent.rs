//! NN-descent (Dong, Charikar and Li, 2011): improves neighbour lists by looking at the neighbours of neighbours.

use bytemuck::Zeroable;
use mscat_progress::{Cancelled, Watcher, poll};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::locations::Locations;
use crate::search::Neighbour;
use crate::simd::{Strip, WIDEST, keep_within};
use crate::tree::{KdTree, slack};

/// The most new, or old, links that a pass follows from one location. It bounds the cost of long lists.
const STEPS: usize = 64;
/// Locations that share one table of marks.
const CHUNK: usize = 4096;

/// What is kept between passes over lists of one width.
pub(crate) struct Descent<'a> {
    tree: &'a KdTree,
    width: usize,
    /// The `f32` coordinates, in rows of `stride` values. Strips align them with the cache's lines.
    points: Vec<Strip>,
    stride: usize,
    adjacent: Vec<Adjacent>,
}

impl<'a> Descent<'a> {
    pub fn new(tree: &'a KdTree, width: usize) -> Self {
        let (count, stride) = (tree.cloud.len(), tree.cloud.dimension.next_multiple_of(WIDEST));
        let mut points =
            vec![Strip::zeroed(); (count * stride * size_of::<f32>()).div_ceil(size_of::<Strip>())];
        let rows = bytemuck::cast_slice_mut(&mut points).chunks_mut(stride);
        rows.zip(0..count).for_each(|(row, location)| tree.screened_point(location, row));
        Self { tree, width, points, stride, adjacent: vec![Adjacent::default(); count] }
    }

    /// Offers each location the neighbours of its neighbours, following links in both directions.
    pub fn pass(&mut self, lists: &mut [Vec<Neighbour>], watcher: Watcher) -> Result<(), Cancelled> {
        relink(&mut self.adjacent, lists, self.width);
        lists.par_chunks_mut(CHUNK).enumerate().try_for_each(|(chunk, lists)| {
            pulp::Arch::new().dispatch(Improve { descent: self, first: chunk * CHUNK, lists });
            poll(watcher)
        })
    }

    /// Writes the locations two links away that `list` lacks, and says how many they are. A path of two
    /// old links has been tried before, so passes grow cheap as the lists settle.
    fn gather(&self, location: usize, list: &[Neighbour], marks: &mut [u16], found: &mut Vec<u32>) -> usize {
        let mark = (location % CHUNK + 1) as u16;
        list.iter().for_each(|near| marks[near.location as usize] = mark);
        let (new, old) = self.adjacent[location].others.split_at(self.adjacent[location].new);
        let beyond = |&step: &u32| &self.adjacent[step as usize];
        let by_new = new.iter().take(STEPS).map(beyond).map(|next| &next.others[..]);
        let by_old = old.iter().take(STEPS).map(beyond).map(|next| &next.others[..next.new]);
        // Copying first lets the cache misses overlap.
        found.clear();
        by_new.chain(by_old).chain([new]).for_each(|others| found.extend_from_slice(others));
        let mut count = 0;
        for index in 0..found.len() {
            let other = found[index];
            found[count] = other;
            count += usize::from(std::mem::replace(&mut marks[other as usize], mark) != mark);
        }
        count
    }
}

/// One pass over consecutive lists.
struct Improve<'a> {
    descent: &'a Descent<'a>,
    first: usize,
    lists: &'a mut [Vec<Neighbour>],
}

impl WithSimd for Improve<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let &Descent { tree, width, stride, .. } = self.descent;
        let points: &[f32] = bytemuck::cast_slice(&self.descent.points);
        let (mut marks, mut found) = (vec![0; tree.cloud.len()], Vec::new());
        for (location, list) in (self.first..).zip(self.lists) {
            let count = self.descent.gather(location, list, &mut marks, &mut found);
            let point = &points[location * stride..][..stride];
            let limit = tree.widened(tree.screened(admission(list, width)), slack(point));
            let count = keep_within(simd, point, points, limit, &mut found[..count]);
            if count > 0 {
                *list = merged(&tree.cloud, location, list, found[..count].iter().copied(), width);
            }
        }
    }
}

/// The squared distance beyond which a candidate cannot enter a list.
fn admission(list: &[Neighbour], width: usize) -> f64 {
    list.get(width - 1).map_or(f64::INFINITY, |near| near.distance2)
}

/// The `width` nearest of a sorted list and some distinct candidates.
pub(crate) fn merged(
    cloud: &Locations,
    location: usize,
    list: &[Neighbour],
    others: impl Iterator<Item = u32>,
    width: usize,
) -> Vec<Neighbour> {
    let limit = admission(list, width);
    let measure =
        |other| Neighbour { distance2: cloud.squared_distance(location, other as usize), location: other };
    let mut all = Vec::with_capacity(4 * width);
    all.extend_from_slice(list);
    all.extend(others.map(measure).filter(|near| near.distance2 <= limit));
    if all.len() > 2 * width {
        // A location occurs at most twice: in the list, and among the candidates.
        all.select_nth_unstable_by_key(2 * width, Neighbour::rank);
        all.truncate(2 * width);
    }
    all.sort_unstable_by_key(Neighbour::rank);
    all.dedup_by_key(|near| near.location);
    all[..width.min(all.len())].to_vec()
}

/// The locations linked to one location in either direction, with the new links first.
#[derive(Clone, Default)]
struct Adjacent {
    others: Vec<u32>,
    /// How many were not there in the previous pass.
    new: usize,
}

/// Brings the links up to date with the lists. A location takes at most `width` links from behind.
fn relink(adjacent: &mut [Adjacent], lists: &[Vec<Neighbour>], width: usize) {
    let mut behind: Vec<Vec<u32>> = (0..lists.len()).map(|_| Vec::with_capacity(width)).collect();
    for (location, list) in (0..).zip(lists) {
        for near in list {
            let back = &mut behind[near.location as usize];
            if back.len() < width {
                back.push(location);
            }
        }
    }
    adjacent.par_iter_mut().zip(lists).zip(behind).for_each(|((adjacent, list), mut behind)| {
        let mut others: Vec<u32> = list.iter().map(|near| near.location).collect();
        behind.retain(|other| !others.contains(other));
        others.extend(behind);
        let (old, new): (Vec<u32>, Vec<u32>) =
            others.iter().partition(|other| adjacent.others.contains(other));
        *adjacent = Adjacent { new: new.len(), others: [new, old].concat() };
    });
}
