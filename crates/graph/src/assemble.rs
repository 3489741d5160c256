//! From lists of neighbouring locations to a symmetric sparse matrix over the rows.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mscat_progress::Watcher;
use rayon::prelude::*;
use sprs::{CsMatI, SpIndex};

use crate::Error;
use crate::locations::{Copies, Locations};
use crate::search::{Neighbour, Reach};
use crate::tree::KdTree;

/// The most entries in a sparse matrix. Building one of this size takes about 6 GB.
pub(crate) const MAX_ENTRIES: usize = 200_000_000;
/// Locations whose neighbours are counted to estimate the size of a graph.
const SAMPLE: usize = 128;
/// The most coordinates that each of those is compared with.
const SAMPLE_VALUES: usize = 1 << 18;

pub(crate) fn require_room(entries: usize, remedy: &'static str) -> Result<(), Error> {
    if entries <= MAX_ENTRIES {
        Ok(())
    } else {
        Err(Error::TooManyEntries { entries, limit: MAX_ENTRIES, remedy })
    }
}

/// An estimate of how many ordered pairs of locations are `linked`, given their squared distance.
pub(crate) fn estimate_links(cloud: &Locations, linked: impl Fn(usize, usize, f64) -> bool + Sync) -> usize {
    let sample: Vec<usize> = (0..cloud.len()).step_by(cloud.len().div_ceil(SAMPLE)).collect();
    estimate_links_from(cloud, &sample, |index, b, distance2| linked(sample[index], b, distance2))
}

/// An estimate of the linked pairs from a given sample. `linked` gets a place in the sample, and any location.
pub(crate) fn estimate_links_from(
    cloud: &Locations,
    sample: &[usize],
    linked: impl Fn(usize, usize, f64) -> bool + Sync,
) -> usize {
    let stride = (cloud.len() * cloud.dimension).div_ceil(SAMPLE_VALUES).min(cloud.len().div_ceil(SAMPLE));
    let count = |(index, &a): (usize, &usize)| {
        let others = (index % stride..cloud.len()).step_by(stride);
        1 + stride * others.filter(|&b| a != b && linked(index, b, cloud.squared_distance(a, b))).count()
    };
    sample.par_iter().enumerate().map(count).sum::<usize>() * cloud.len() / sample.len()
}

/// For each location, those that it is linked to. Every link is listed at both ends.
pub(crate) struct Links {
    /// Those that each location found for itself.
    lists: Vec<Vec<Neighbour>>,
    /// Those that found it and that it lacks, as the location, the finder and their squared distance.
    returns: Vec<(u32, u32, f64)>,
    /// Where each location's returns start.
    starts: Vec<usize>,
}

impl Links {
    /// Completes one-sided lists. `mutual` tells whether a location's neighbour already lists it back.
    pub fn new(
        lists: Vec<Vec<Neighbour>>,
        mutual: impl Fn(&[Vec<Neighbour>], u32, Neighbour) -> bool + Sync,
    ) -> Self {
        let (listed, mutual) = (&lists, &mutual);
        let one_sided = listed.par_iter().enumerate().flat_map_iter(|(location, list)| {
            let unreturned = list.iter().filter(move |&&near| !mutual(listed, location as u32, near));
            unreturned.map(move |near| (near.location, location as u32, near.distance2))
        });
        let mut returns: Vec<_> = one_sided.collect();
        returns.par_sort_unstable_by_key(|link| link.0);
        let mut counts = vec![0; lists.len()];
        returns.iter().for_each(|link| counts[link.0 as usize] += 1);
        Self { lists, returns, starts: starts_of(&counts) }
    }

    /// In no particular order.
    fn of(&self, location: usize) -> impl Iterator<Item = Neighbour> {
        let returns = self.returns[self.starts[location]..self.starts[location + 1]].iter();
        self.lists[location]
            .iter()
            .copied()
            .chain(returns.map(|&(_, location, distance2)| Neighbour { distance2, location }))
    }

    /// Links the pairs that lie within the squared radius of either end, and that `keep` accepts from both.
    pub fn within(
        tree: &KdTree,
        radii2: &[f64],
        keep: impl Fn(usize, Neighbour) -> bool + Sync,
        remedy: &'static str,
        watcher: Watcher,
    ) -> Result<Self, Error> {
        // A sample can miss a dense spot, so the search keeps its own count.
        let entries = AtomicUsize::new(0);
        let lists = tree.map(Reach::Within(&|location| radii2[location]), watcher, |location, found| {
            let mut list = found.to_vec();
            list.retain(|&near| keep(location, near));
            list.shrink_to_fit();
            if entries.fetch_add(list.len(), Relaxed) > MAX_ENTRIES { Vec::new() } else { list }
        })?;
        require_room(entries.into_inner(), remedy)?;
        Ok(Self::new(lists, |_, _, near| near.distance2 <= radii2[near.location as usize]))
    }

    /// The matrix over the rows, with sorted indices. `weight` must be the same from both ends of a link.
    pub fn into_matrix<I: SpIndex>(
        self,
        cloud: &Locations,
        copies: &Copies,
        weight: impl Fn(usize, Neighbour) -> f64 + Sync,
        remedy: &'static str,
    ) -> Result<CsMatI<f64, I, usize>, Error> {
        let length = |location| self.of(location).map(|near| copies.at(near.location).len()).sum();
        let lengths = cloud.by_row(&(0..cloud.len()).into_par_iter().map(length).collect::<Vec<usize>>());
        let starts = starts_of(&lengths);
        let entries = starts[lengths.len()];
        require_room(entries, remedy).map_err(|error| repeated_rows_error(cloud, copies).unwrap_or(error))?;

        let (mut indices, mut values) = (vec![I::zero(); entries], vec![0.0; entries]);
        let mut rows: Vec<_> = cut(&mut indices, &lengths).zip(cut(&mut values, &lengths)).collect();
        // In the order of the locations, what one row reads is still in the cache from the last.
        let in_order =
            |&row: &u32| (std::mem::take(&mut rows[row as usize]), cloud.location_of[row as usize]);
        copies.rows.iter().map(in_order).collect::<Vec<_>>().into_par_iter().for_each_init(
            || (Vec::new(), Vec::new()),
            |(keys, weights): &mut (Vec<u64>, Vec<f64>), ((indices, values), location)| {
                keys.clear();
                weights.clear();
                // A column and the place of its weight make one integer, which sorts fastest.
                for (place, near) in (0..).zip(self.of(location as usize)) {
                    weights.push(weight(location as usize, near));
                    keys.extend(copies.at(near.location).iter().map(|&row| u64::from(row) << 32 | place));
                }
                keys.sort_unstable();
                for ((index, value), &key) in indices.iter_mut().zip(values).zip(&*keys) {
                    (*index, *value) = (I::from_usize((key >> 32) as usize), weights[key as u32 as usize]);
                }
            },
        );
        Ok(CsMatI::new((lengths.len(), lengths.len()), starts, indices, values))
    }
}

/// The error to give if repeated rows alone take much of the room.
fn repeated_rows_error(cloud: &Locations, copies: &Copies) -> Option<Error> {
    let groups = (0..cloud.len() as u32).map(|location| copies.at(location));
    let among_copies: usize = groups.clone().map(|rows| rows.len().pow(2)).sum();
    let worst = groups.max_by_key(|rows| rows.len()).filter(|_| among_copies > MAX_ENTRIES / 2)?;
    Some(Error::TooManyRepeats { row: worst[0] as usize, copies: worst.len(), limit: MAX_ENTRIES })
}

/// Where consecutive pieces of the given lengths start, and where the last one ends.
pub(crate) fn starts_of<'a>(lengths: impl IntoIterator<Item = &'a usize>) -> Vec<usize> {
    let ends = lengths.into_iter().scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

/// Consecutive pieces of the given lengths.
pub(crate) fn cut<'a, T>(mut whole: &'a mut [T], lengths: &[usize]) -> impl Iterator<Item = &'a mut [T]> {
    lengths.iter().map(move |&length| whole.split_off_mut(..length).expect("the lengths fit"))
}
