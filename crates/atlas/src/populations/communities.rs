//! Splits some landmarks into coherent groups, by merging the best-linked pair until none may merge.
//!
//! Pairs are taken in the order of the Paris algorithm (Bonald and others, 2018).

use mscat_graph::SparseGraph;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::{Atlas, Counts};

/// Linked groups always merge if no column tells them apart by this many standard deviations.
const ALIKE: f32 = 1.0;
/// Other groups merge if the smaller gives the larger this share of its links, and the graph's modularity rises.
/// Modularity alone would let a large group swallow a rare population that barely touches it.
const CONDUCTANCE: f64 = 0.1;
/// They also merge if there is no valley between them, by Ashman's D (1994). A valley takes the first of these
/// between a small group and a large one, and the second between equals, since a blob's halves can pass 3.5.
const VALLEY: [f32; 2] = [3.0, 4.0];
/// A blob's tail can pass that too. So if a group has this share of what sets a larger one apart from other cells, the
/// cells between them must also thin out, to this share of those at either centre.
const AKIN: f32 = 0.75;
const THINNED: f32 = 0.7;

/// The landmarks' coordinates, and the cohort's cells at each.
pub(super) struct Cloud<'a> {
    points: &'a Array2<f32>,
    cells: Array1<f32>,
}

impl<'a> Cloud<'a> {
    pub fn new(atlas: &'a Atlas, samples: &[Counts]) -> Self {
        // One cell more keeps an empty landmark from having no mean.
        let cells = |landmark: usize| samples.iter().fold(1.0, |sum, counts| sum + counts.0[landmark] as f32);
        Self { points: &atlas.parts.landmarks, cells: (0..atlas.landmarks()).map(cells).collect() }
    }

    pub fn cells(&self, landmarks: &[usize]) -> f64 {
        landmarks.iter().map(|&landmark| f64::from(self.cells[landmark])).sum()
    }

    /// The mean of the cells at some landmarks.
    pub fn centre(&self, landmarks: &[usize]) -> Array1<f32> {
        self.shares(landmarks).dot(&self.points.select(Axis(0), landmarks))
    }

    fn shares(&self, landmarks: &[usize]) -> Array1<f32> {
        let cells = self.cells.select(Axis(0), landmarks);
        &cells / cells.sum()
    }

    /// The variance of the cells' projection on an axis.
    fn variance(&self, landmarks: &[usize], axis: ArrayView1<f32>) -> f32 {
        let (places, shares) = (self.points.select(Axis(0), landmarks).dot(&axis), self.shares(landmarks));
        shares.dot(&(&places - shares.dot(&places)).pow2())
    }

    /// Whether the cells at some landmarks thin out somewhere on the `gap` that begins at `start`.
    fn thin_out(&self, landmarks: &[usize], start: &Array1<f32>, gap: &Array1<f32>) -> bool {
        let places = (self.points.select(Axis(0), landmarks) - start).dot(gap) / gap.dot(gap);
        let cells = self.cells.select(Axis(0), landmarks);
        let density = |at: f32| cells.dot(&places.mapv(|place| (-(8.0 * (place - at)).powi(2) / 2.0).exp()));
        let least = [0.25, 0.375, 0.5, 0.625, 0.75].map(density).into_iter().fold(f32::INFINITY, f32::min);
        least <= THINNED * density(0.0).min(density(1.0))
    }

    /// Whether two sets of landmarks are different kinds of cell.
    pub fn are_apart(&self, a: &[usize], b: &[usize]) -> bool {
        let (a, b) = if self.cells(a) >= self.cells(b) { (a, b) } else { (b, a) };
        let (larger, smaller) = (self.centre(a), self.centre(b));
        let gap = &larger - &smaller;
        let spread = || self.variance(a, gap.view()).midpoint(self.variance(b, gap.view())).sqrt();
        let share = self.cells(a) / (self.cells(a) + self.cells(b));
        let balance = (4.0 * share * (1.0 - share)).powi(2) as f32;
        let valley = VALLEY[0] + balance * (VALLEY[1] - VALLEY[0]);
        gap.iter().any(|step| step.abs() >= ALIKE)
            && gap.dot(&gap) >= valley * spread()
            && (!are_akin(&larger, &smaller) || self.thin_out(&[a, b].concat(), &smaller, &gap))
    }
}

/// Whether the smaller group's centre also stands out in the column in which the larger's stands out most.
fn are_akin(larger: &Array1<f32>, smaller: &Array1<f32>) -> bool {
    let leading = larger.iter().zip(smaller).max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    leading.is_some_and(|(larger, smaller)| larger.abs() >= ALIKE && smaller / larger >= AKIN)
}

struct Group {
    landmarks: Vec<usize>,
    /// The weight of its landmarks' links to any of the chosen ones.
    volume: f64,
}

struct Link {
    /// Two groups, the lesser first.
    ends: [usize; 2],
    weight: f64,
}

/// The communities among the `chosen` landmarks, which must be in rising order.
pub(super) fn communities(graph: &SparseGraph, cloud: &Cloud, chosen: &[usize]) -> Vec<Vec<usize>> {
    let alone = |&landmark: &usize| Group { landmarks: vec![landmark], volume: 0.0 };
    let mut groups: Vec<Group> = chosen.iter().map(alone).collect();
    let mut links = Vec::new();
    let mut whole_volume = 0.0;
    for (&weight, (a, b)) in graph.weights.iter().filter(|(_, (a, b))| a < b) {
        whole_volume += 2.0 * weight;
        if let [Ok(a), Ok(b)] = [a, b].map(|end| chosen.binary_search(&(end as usize))) {
            groups[a].volume += weight;
            groups[b].volume += weight;
            links.push(Link { ends: [a, b], weight });
        }
    }
    while let Some([kept, merged]) = best_pair(cloud, &groups, &links, whole_volume) {
        let [into, from] = groups.get_disjoint_mut([kept, merged]).expect("a link joins two groups");
        into.landmarks.append(&mut from.landmarks);
        into.volume += from.volume;
        redirect(&mut links, merged, kept);
    }
    groups.into_iter().map(|group| group.landmarks).filter(|landmarks| !landmarks.is_empty()).collect()
}

fn best_pair(cloud: &Cloud, groups: &[Group], links: &[Link], whole_volume: f64) -> Option<[usize; 2]> {
    let mut best = None;
    let mut highest = 0.0;
    for link in links {
        let [a, b] = link.ends.map(|end| &groups[end]);
        let over_chance = link.weight * whole_volume / (a.volume * b.volume);
        let is_close = over_chance > 1.0 && link.weight >= CONDUCTANCE * a.volume.min(b.volume);
        if over_chance > highest && (is_close || !cloud.are_apart(&a.landmarks, &b.landmarks)) {
            best = Some(link.ends);
            highest = over_chance;
        }
    }
    best
}

/// Hands one group's links to another, and joins the links that then run side by side.
fn redirect(links: &mut Vec<Link>, from: usize, to: usize) {
    for link in links.iter_mut() {
        let [a, b] = link.ends.map(|end| if end == from { to } else { end });
        link.ends = [a.min(b), a.max(b)];
    }
    links.retain(|link| link.ends[0] != link.ends[1]);
    links.sort_by_key(|link| link.ends);
    links.dedup_by(|next, first| {
        let is_parallel = next.ends == first.ends;
        if is_parallel {
            first.weight += next.weight;
        }
        is_parallel
    });
}
