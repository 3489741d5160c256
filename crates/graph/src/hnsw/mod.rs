//! Approximate neighbours from hierarchical navigable small worlds (Malkov and Yashunin, 2020), by hnsw_rs.
//!
//! Inserting into one index from several threads is not repeatable, so the cloud is cut into compact
//! shards and each is indexed by one thread. Cuts in different places, and a look at the neighbours of
//! neighbours, find what lies across the borders. Every step is linear in the number of points.

mod descent;

use descent::{Descent, merged};
use hnsw_rs::prelude::{DistL2, Hnsw};
use mscat_progress::{Cancelled, Watcher, poll};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::Error;
use crate::search::{Neighbour, Reach, keep_nearest};
use crate::tree::KdTree;

/// The most locations in one index, which then stays in the cache.
const SHARD: usize = 4096;
/// Links a point makes in each upper layer of an index. It makes twice as many in the lowest.
const CONNECTIONS: usize = 8;
const LAYERS: usize = 8;
/// Neighbours kept beyond those asked for, as stepping stones. Each round adds as many again.
const SPARE: usize = 16;
const ROUNDS: usize = 4;
/// How many ways a round cuts the cloud. With two, most pairs that one cut parts are together in the other.
const CUTS: usize = 2;
/// The most passes over the neighbours of neighbours in a round.
const PASSES: usize = 16;
/// Above the promised 0.99 by a margin for the error of sampling.
const RECALL: f64 = 0.994;
/// Leaves of the tree whose exact neighbours measure the recall.
const SAMPLE_LEAVES: usize = 48;

/// What `visit` makes of each location and, very nearly, its `count` nearest.
pub(crate) fn map_nearest<T: Send>(
    tree: &KdTree,
    count: usize,
    watcher: Watcher,
    visit: impl Fn(usize, &[Neighbour]) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let cloud = &tree.cloud;
    let truth = tree
        .map_sample(SAMPLE_LEAVES, Reach::Nearest(count), watcher, |at, nearest| (at, nearest[count - 1]))?;
    // Starting from a run of the tree's order fills every list, and links the shards from the outset.
    let run = |location: usize| {
        let first = location.saturating_sub(count / 2).min(cloud.len() - count) as u32;
        merged(cloud, location, &[], first..first + count as u32, count)
    };
    let mut lists: Vec<Vec<Neighbour>> = (0..cloud.len()).into_par_iter().map(run).collect();

    let mut seeds = ChaCha8Rng::seed_from_u64(0);
    let mut recall = 0.0;
    for round in 1..=ROUNDS {
        let width = count.max(2 * CONNECTIONS) + round * SPARE;
        for _ in 0..CUTS {
            let mut members: Vec<(f64, u32)> =
                (0..cloud.len() as u32).map(|location| (0.0, location)).collect();
            let mut links = link_shards(tree, &mut members, seeds.r#gen(), watcher)?;
            links.par_sort_unstable_by_key(|links| links.0);
            lists.par_iter_mut().zip(links).for_each(|(list, (location, others))| {
                *list = merged(cloud, location as usize, list, others.into_iter(), width);
            });
        }
        let mut descent = Descent::new(tree, width);
        for _ in 0..PASSES {
            descent.pass(&mut lists, watcher)?;
            let missed_before = 1.0 - recall;
            recall = measure_recall(&lists, &truth, count);
            if recall >= RECALL {
                let finish = |(location, mut list)| {
                    keep_nearest(&mut list, count);
                    visit(location, &list)
                };
                return Ok(lists.into_par_iter().enumerate().map(finish).collect());
            }
            if 1.0 - recall > 0.9 * missed_before {
                break;
            }
        }
    }
    Err(Error::LowRecall { recall })
}

/// The share of the sample's true neighbours that the lists hold, not counting each location itself.
fn measure_recall(lists: &[Vec<Neighbour>], farthest: &[(usize, Neighbour)], count: usize) -> f64 {
    let missed = farthest.iter().map(|(location, last)| {
        lists[*location][..count].iter().filter(|near| near.distance2 > last.distance2).count()
    });
    1.0 - missed.sum::<usize>() as f64 / (farthest.len() * (count - 1)).max(1) as f64
}

/// Halves the members along random chords down to shards, and gives each member's links in its shard's index.
fn link_shards(
    tree: &KdTree,
    members: &mut [(f64, u32)],
    seed: u64,
    watcher: Watcher,
) -> Result<Vec<(u32, Vec<u32>)>, Cancelled> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    if members.len() <= SHARD {
        members.shuffle(&mut rng);
        return poll(watcher).map(|()| link_shard(tree, members));
    }
    let ends: Vec<usize> = members.choose_multiple(&mut rng, 2).map(|member| member.1 as usize).collect();
    let distance2 = |member: u32, end: usize| tree.cloud.squared_distance(member as usize, ends[end]);
    members.iter_mut().for_each(|member| member.0 = distance2(member.1, 0) - distance2(member.1, 1));
    let half = members.len() / 2;
    members.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
    let (low, high) = members.split_at_mut(half);
    let seeds: [u64; 2] = rng.r#gen();
    let (links, rest) = rayon::join(
        || link_shards(tree, low, seeds[0], watcher),
        || link_shards(tree, high, seeds[1], watcher),
    );
    let mut links = links?;
    links.extend(rest?);
    Ok(links)
}

fn link_shard(tree: &KdTree, members: &[(f64, u32)]) -> Vec<(u32, Vec<u32>)> {
    let mut index = Hnsw::new(CONNECTIONS, members.len(), LAYERS, 3 * CONNECTIONS, DistL2);
    index.set_keeping_pruned(true);
    let origin = tree.cloud.point(members[0].1 as usize);
    for &(_, location) in members {
        let point = tree.cloud.point(location as usize).iter().zip(origin);
        let point: Vec<f32> = point.map(|(x, origin)| ((x - origin) * tree.screen_scale) as f32).collect();
        index.insert((&point, location as usize));
    }
    let links = index.get_point_indexation().into_iter().map(|point| {
        let lowest = point.get_neighborhood_id().swap_remove(0);
        (point.get_origin_id() as u32, lowest.iter().map(|link| link.d_id as u32).collect())
    });
    links.collect()
}
