//! Approximate neighbours from an inverted file whose clusters are found through a hierarchical navigable small world
//! (Malkov and Yashunin, 2020; Baranchuk, Babenko and Malkov, 2018), by hnsw_rs.
//!
//! The index holds the centres of small clusters, and is searched for the clusters around each one. A point is then
//! compared with all the points of the nearest of those. An index of the points themselves would fetch each from
//! memory, which takes as long as dozens of distances in a panel, and could not be built repeatably on several threads.

mod clusters;
mod panels;

use clusters::grouped;
use hnsw_rs::prelude::{DistL2, Hnsw};
use mscat_progress::{Cancelled, Meter, Stage, Watcher, in_parallel, poll};
use panels::{Panels, Rows, Shortlist};
use rayon::prelude::*;

use crate::search::{Neighbour, Reach, keep_nearest};
use crate::tree::{KdTree, LEAF};

/// Links that a centre makes in each upper layer of the index. It makes twice as many in the lowest.
const CONNECTIONS: usize = 8;
const LAYERS: usize = 8;
/// The share of true neighbours that is promised.
const RECALL: f64 = 0.99;
/// The share that a sample may miss, which leaves a margin for its error. A third may be lost to the index.
const MISSED: f64 = 0.007;
/// Leaves of the tree whose exact neighbours show how far the search must go.
const SAMPLE_LEAVES: usize = 64;

/// A location, and its true neighbours.
type Truth = (usize, Vec<Neighbour>);

/// What `visit` makes of each location and, very nearly, its `count` nearest.
///
/// The exact search serves where the other would spare little, or falls short.
pub(crate) fn map_nearest<T: Send>(
    tree: &KdTree,
    count: usize,
    watcher: Watcher,
    visit: impl Fn(usize, &[Neighbour]) -> T + Sync,
) -> Result<Vec<T>, Cancelled> {
    let is_small = tree.cloud.len() <= 2 * LEAF * SAMPLE_LEAVES;
    let found = if is_small { None } else { approximately(tree, count, watcher, &visit)? };
    found.map_or_else(|| tree.map(Reach::Nearest(count), watcher, visit), Ok)
}

fn approximately<T: Send>(
    tree: &KdTree,
    count: usize,
    watcher: Watcher,
    visit: &(impl Fn(usize, &[Neighbour]) -> T + Sync),
) -> Result<Option<Vec<T>>, Cancelled> {
    let truths: Vec<Truth> =
        tree.map_sample(SAMPLE_LEAVES, Reach::Nearest(count), watcher, |at, nearest| {
            (at, nearest[1..count].to_vec())
        })?;
    let file = InvertedFile::new(tree, watcher)?;
    let Some(effort) = file.effort(&truths, watcher)? else { return Ok(None) };

    let meter = Meter::start(watcher, Stage::Searching, tree.cloud.len())?;
    let search = |cluster: &Panels| {
        let found =
            cluster.rows.iter().zip(file.search(cluster, count, effort)).map(|(&location, others)| {
                let measure = |other: u32| Neighbour {
                    distance2: tree.cloud.squared_distance(location as usize, other as usize),
                    location: other,
                };
                let others = others.rows().filter(|&other| other != location);
                let others: Vec<u32> = others.chain([location]).collect();
                tree.cloud.fetch(&others);
                let mut nearest: Vec<Neighbour> = others.into_iter().map(measure).collect();
                keep_nearest(&mut nearest, count);
                let truth = truths.binary_search_by_key(&(location as usize), |truth| truth.0).ok();
                let farthest = truth.map_or(f64::INFINITY, |place| truths[place].1[count - 2].distance2);
                let missed = nearest.get(..count)?.iter().filter(|near| near.distance2 > farthest).count();
                Some((location, missed, visit(location as usize, &nearest)))
            });
        meter.advance(cluster.rows.len()).map(|()| found.collect::<Vec<_>>())
    };
    let found: Option<Vec<_>> = in_parallel(&file.clusters, search)?.into_iter().flatten().collect();
    let most_missed = (1.0 - RECALL) * (truths.len() * (count - 1)) as f64;
    let found = found.filter(|found| found.iter().map(|one| one.1).sum::<usize>() as f64 <= most_missed);
    Ok(found.map(|mut found| {
        found.par_sort_unstable_by_key(|one| one.0);
        found.into_iter().map(|one| one.2).collect()
    }))
}

/// How far a search goes.
#[derive(Clone, Copy)]
struct Effort {
    /// The clusters that the index finds around each cluster.
    around: usize,
    /// Those of them that each point is compared with.
    probes: usize,
}

struct InvertedFile {
    points: Rows,
    clusters: Vec<Panels>,
    cluster_of: Vec<u32>,
    index: Index,
}

impl InvertedFile {
    fn new(tree: &KdTree, watcher: Watcher) -> Result<Self, Cancelled> {
        let points = Rows::of(tree);
        let rough = clusters::split(&points, &Vec::from_iter(0..tree.cloud.len() as u32), watcher)?;
        let index = Index::new(points.means(&rough), watcher)?;
        let near: Vec<_> =
            (0..rough.len() as u32).into_par_iter().map(|own| index.around(own, LEAF)).collect();
        let members = clusters::refined(&points, &rough, &near);
        let index = Index::new(points.means(&members), watcher)?;
        let mut cluster_of = vec![0; tree.cloud.len()];
        for (cluster, members) in (0..).zip(&members) {
            members.iter().for_each(|&member| cluster_of[member as usize] = cluster);
        }
        let clusters = members.into_par_iter().map(|members| Panels::new(&points, members)).collect();
        Ok(Self { points, clusters, cluster_of, index })
    }

    /// The least effort that finds enough of the sample's neighbours, unless that is most of an exact search's.
    fn effort(&self, truths: &[Truth], watcher: Watcher) -> Result<Option<Effort>, Cancelled> {
        let places = (0..).zip(truths).map(|(place, truth)| (place, self.cluster_of[truth.0]));
        let mut by_cluster = grouped(places, self.clusters.len());
        by_cluster.retain(|places| !places.is_empty());
        let mut around = LEAF;
        loop {
            // For each true neighbour, how many probes would pass it by.
            let ranks = |places: &Vec<u32>| {
                let truths = || places.iter().map(|&place| &truths[place as usize]);
                let queries: Vec<u32> = truths().map(|truth| truth.0 as u32).collect();
                let (cluster, queries) = (self.cluster_of[queries[0] as usize], self.points.select(&queries));
                let mut probes = Vec::from_iter(places.iter().map(|_| Shortlist::new(self.clusters.len())));
                let all = Vec::from_iter(0..queries.len() as u32);
                self.centres_around(cluster, around).offer(&queries, &all, &mut probes);
                let probes: Vec<_> = probes.into_iter().map(Shortlist::ranked).collect();
                let ranks = truths().zip(&probes).flat_map(|((_, nearest), probes)| {
                    let cluster = |near: &Neighbour| self.cluster_of[near.location as usize];
                    nearest.iter().map(move |near| probes.iter().position(|&probe| probe == cluster(near)))
                });
                poll(watcher).map(|()| ranks.map(|rank| rank.unwrap_or(usize::MAX)).collect::<Vec<_>>())
            };
            let mut ranks = in_parallel(&by_cluster, ranks)?.concat();
            ranks.sort_unstable();
            let missing = |share: f64| ranks[ranks.len() - 1 - (share * ranks.len() as f64) as usize];
            if missing(MISSED / 3.0) < usize::MAX {
                let probes = missing(MISSED) + 1;
                return Ok((4 * probes < 3 * self.clusters.len()).then_some(Effort { around, probes }));
            } else if around >= self.clusters.len() {
                return Ok(None);
            }
            around *= 2;
        }
    }

    /// The centres of the clusters that the index finds around one.
    fn centres_around(&self, cluster: u32, count: usize) -> Panels {
        Panels::new(&self.index.centres, self.index.around(cluster, count))
    }

    /// For each location of a cluster, up to `count` near ones.
    fn search(&self, cluster: &Panels, count: usize, effort: Effort) -> Vec<Shortlist> {
        let queries = self.points.select(&cluster.rows);
        let centres = self.centres_around(self.cluster_of[cluster.rows[0] as usize], effort.around);
        let probes = centres.closest(&queries, effort.probes).into_iter();
        let visits = self.clusters.iter().zip(grouped(probes, self.clusters.len()));
        let mut visits: Vec<_> = visits.filter(|(_, chosen)| !chosen.is_empty()).collect();
        // The clusters that most queries probe hold most neighbours, and draw the limits in early.
        visits.sort_by_key(|(_, chosen)| std::cmp::Reverse(chosen.len()));
        let mut shortlists = Vec::from_iter((0..queries.len()).map(|_| Shortlist::new(count)));
        visits.into_iter().for_each(|(other, chosen)| other.offer(&queries, &chosen, &mut shortlists));
        shortlists
    }
}

/// The centres of the clusters.
struct Index {
    centres: Rows,
    graph: Hnsw<'static, f32, DistL2>,
}

impl Index {
    /// One thread inserts them, in a fixed order, since several would not give the same index twice.
    fn new(centres: Rows, watcher: Watcher) -> Result<Self, Cancelled> {
        let count = centres.len();
        let mut graph = Hnsw::new(CONNECTIONS, count, LAYERS, 4 * CONNECTIONS, DistL2);
        graph.set_keeping_pruned(true);
        // Neighbours come in runs. Spreading them out links the far parts of the cloud first.
        let mut order = Vec::from_iter(0..count as u32);
        order.sort_unstable_by_key(|centre| centre.reverse_bits());
        for batch in order.chunks(clusters::SIZE) {
            poll(watcher)?;
            batch.iter().for_each(|&centre| graph.insert((centres.row(centre), centre as usize)));
        }
        Ok(Self { centres, graph })
    }

    /// A cluster and those nearest to it: up to `count` in all, or every one if that is a good part of them.
    fn around(&self, own: u32, count: usize) -> Vec<u32> {
        let all = self.graph.get_nb_point();
        if count > LEAF && 8 * count > all {
            return (0..all as u32).collect();
        }
        let found = self.graph.search(self.centres.row(own), count, count);
        let others = found.into_iter().map(|near| near.d_id as u32).filter(|&other| other != own);
        std::iter::once(own).chain(others).take(count).collect()
    }
}
