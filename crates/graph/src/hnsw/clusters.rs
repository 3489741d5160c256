//! Compact clusters of a few hundred points, by hierarchical k-means (Nistér and Stewénius, 2006).

use mscat_progress::{Cancelled, Watcher, in_parallel, poll};
use rayon::prelude::*;

use super::panels::{Panels, Rows};
use crate::tree::LEAF;

/// The usual size of a cluster. Smaller ones fit a point's neighbourhood better, but take longer to choose among.
pub(super) const SIZE: usize = 256;
/// Steps of Lloyd's iteration for each split.
const STEPS: usize = 5;

/// Splits the members up to [`LEAF`] ways, again and again.
pub(super) fn split(points: &Rows, members: &[u32], watcher: Watcher) -> Result<Vec<Vec<u32>>, Cancelled> {
    let ways = (members.len() / SIZE).min(LEAF);
    if ways < 2 {
        return Ok(vec![members.to_vec()]);
    }
    let mut groups: Vec<Vec<u32>> = (0..ways).map(|way| vec![members[way * members.len() / ways]]).collect();
    for _ in 0..STEPS {
        poll(watcher)?;
        let centres = Panels::new(&points.means(&groups), (0..groups.len() as u32).collect());
        groups = grouped(members.iter().copied().zip(centres.nearest(points, members)), ways);
        groups.retain(|group| !group.is_empty());
    }
    // Where k-means only peels off outliers, the members' own order, which is a k-d tree's, serves instead.
    if groups.iter().any(|group| 10 * group.len() > 9 * members.len()) {
        groups = members.chunks(members.len().div_ceil(ways)).map(<[u32]>::to_vec).collect();
    }
    Ok(in_parallel(&groups, |group| split(points, group, watcher))?.into_iter().flatten().collect())
}

/// One step of Lloyd's iteration, in which a point may move to the clusters that are `near` its own.
pub(super) fn refined(points: &Rows, clusters: &[Vec<u32>], near: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let centres = points.means(clusters);
    let moves = clusters.par_iter().zip(near).flat_map_iter(|(members, near)| {
        members.iter().copied().zip(Panels::new(&centres, near.clone()).nearest(points, members))
    });
    let mut refined = grouped(moves.collect::<Vec<_>>().into_iter(), clusters.len());
    refined.retain(|members| !members.is_empty());
    refined
}

/// The members of each of `count` groups, given each member with its group.
pub(super) fn grouped(members: impl Iterator<Item = (u32, u32)>, count: usize) -> Vec<Vec<u32>> {
    let mut groups = vec![Vec::new(); count];
    members.for_each(|(member, group)| groups[group as usize].push(member));
    groups
}
