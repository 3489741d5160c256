//! A k-d tree (Bentley, 1975) whose leaves are vector panels. It holds `f32` copies of the locations, which
//! only screen candidates: see [`crate::search`].

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::locations::{EXTENT_EXPONENT, Locations, SERIAL_VALUES};
use crate::simd::Strip;

/// Locations in a leaf. Only the last leaf has fewer.
pub(crate) const LEAF: usize = size_of::<Strip>() / size_of::<f32>();
/// Points that a split, or the cloud's centre, is judged by.
const SAMPLE: usize = 64;

/// A node is a range of leaves, cut at [`middle`]. Nodes are numbered in order: leaf `l` is `2l`, and the
/// node cut before leaf `l` is `2l - 1`.
#[derive(Debug, Clone)]
pub(crate) struct KdTree {
    /// Its locations are numbered leaf by leaf.
    pub cloud: Locations,
    /// What the cloud's coordinates were multiplied by, after centring, to fit `f32`.
    screen_scale: f64,
    panels: Vec<Strip>,
    bounds: Vec<[f32; 2]>,
}

pub(crate) fn middle(first: usize, end: usize) -> usize {
    (first + end).div_ceil(2)
}

fn node(first: usize, end: usize) -> usize {
    if end - first == 1 { 2 * first } else { 2 * middle(first, end) - 1 }
}

impl KdTree {
    /// The cloud must not be empty.
    pub fn new(mut cloud: Locations) -> Self {
        let dimension = cloud.dimension;
        let screen_scale = 2f64.powi(48 - EXTENT_EXPONENT);
        let centre = rough_median(&cloud);
        let mut screened = Vec::with_capacity(cloud.len() * dimension);
        for location in 0..cloud.len() {
            let point = cloud.point(location).iter().zip(&centre);
            screened.extend(point.map(|(x, centre)| ((x - centre) * screen_scale) as f32));
        }
        let mut keyed: Vec<(f32, u32)> = (0..cloud.len() as u32).map(|location| (0.0, location)).collect();
        split(&mut keyed, &screened, dimension);
        let order: Vec<u32> = keyed.iter().map(|&(_, location)| location).collect();
        cloud.reorder(&order);

        let leaves = order.len().div_ceil(LEAF);
        let mut panels = vec![Strip::zeroed(); leaves * dimension];
        let mut bounds = vec![[0.0; 2]; (2 * leaves - 1) * dimension];
        let by_leaf = panels.par_chunks_mut(dimension).zip(bounds.par_chunks_mut(2 * dimension));
        let by_leaf =
            by_leaf.zip(order.par_chunks(LEAF)).with_min_len(SERIAL_VALUES.div_ceil(LEAF * dimension));
        by_leaf.for_each(|((panel, bounds), members)| {
            for (axis, strip) in panel.iter_mut().enumerate() {
                let lanes = strip.view_mut::<f32>();
                for (lane, &member) in lanes.iter_mut().zip(members) {
                    *lane = screened[member as usize * dimension + axis];
                }
                let extremes = [f32::INFINITY, f32::NEG_INFINITY];
                bounds[axis] =
                    lanes[..members.len()].iter().fold(extremes, |b, &x| [b[0].min(x), b[1].max(x)]);
            }
        });
        let mut tree = Self { cloud, screen_scale, panels, bounds };
        tree.enclose(0, leaves);
        tree
    }

    /// Works out the boxes of the branches from those of the leaves.
    fn enclose(&mut self, first: usize, end: usize) {
        if end - first == 1 {
            return;
        }
        let cut = middle(first, end);
        self.enclose(first, cut);
        self.enclose(cut, end);
        for axis in 0..self.cloud.dimension {
            let (a, b) = (self.bounds(first, cut)[axis], self.bounds(cut, end)[axis]);
            self.bounds[node(first, end) * self.cloud.dimension + axis] = [a[0].min(b[0]), a[1].max(b[1])];
        }
    }

    pub fn leaves(&self) -> usize {
        self.cloud.len().div_ceil(LEAF)
    }

    #[inline(always)]
    pub fn panel(&self, leaf: usize) -> &[Strip] {
        &self.panels[leaf * self.cloud.dimension..][..self.cloud.dimension]
    }

    /// Writes a location's `f32` coordinates.
    pub fn screened_point(&self, location: usize, point: &mut [f32]) {
        for (x, strip) in point.iter_mut().zip(self.panel(location / LEAF)) {
            *x = strip.view()[location % LEAF];
        }
    }

    /// An exact squared distance in the units of the `f32` coordinates.
    pub fn screened(&self, distance2: f64) -> f32 {
        (distance2 * self.screen_scale.powi(2)) as f32
    }

    /// A squared distance from a point with this [`slack`], raised by twice the most that screening can be
    /// out by: once for the neighbour that set it, and once for a candidate compared with it.
    #[inline(always)]
    pub fn widened(&self, distance2: f32, slack: f32) -> f32 {
        let rounding = 1.0 + (self.cloud.dimension + 16) as f32 * f32::EPSILON;
        (distance2.sqrt() * rounding + slack).powi(2)
    }

    /// The box round the node whose leaves are `first..end`.
    #[inline(always)]
    pub fn bounds(&self, first: usize, end: usize) -> &[[f32; 2]] {
        &self.bounds[node(first, end) * self.cloud.dimension..][..self.cloud.dimension]
    }
}

/// The most by which rounding to `f32` moves two distances from a point. The constant covers underflow.
pub(crate) fn slack(point: &[f32]) -> f32 {
    4.0 * f32::EPSILON * point.iter().map(|x| x * x).sum::<f32>().sqrt() + 1e-18
}

/// A centre that outliers do not move, so that most points keep their precision in `f32`.
fn rough_median(cloud: &Locations) -> Vec<f64> {
    let sample = (0..cloud.len()).step_by(cloud.len().div_ceil(SAMPLE));
    let median = |axis| {
        let mut values: Vec<f64> = sample.clone().map(|location| cloud.point(location)[axis]).collect();
        let half = values.len() / 2;
        *values.select_nth_unstable_by(half, f64::total_cmp).1
    };
    (0..cloud.dimension).map(median).collect()
}

/// Halves the members along their most varied axis, again and again, down to single leaves.
fn split(members: &mut [(f32, u32)], points: &[f32], dimension: usize) {
    if members.len() <= LEAF {
        return;
    }
    let point = |member: u32| &points[member as usize * dimension..][..dimension];
    let sample = members.iter().step_by(members.len() / SAMPLE);
    let (count, origin) = (sample.len() as f32, point(members[0].1));
    let (mut sums, mut squares) = (vec![0.0; dimension], vec![0.0; dimension]);
    for &(_, member) in sample {
        for (((sum, square), x), origin) in sums.iter_mut().zip(&mut squares).zip(point(member)).zip(origin) {
            *sum += x - origin;
            *square += (x - origin) * (x - origin);
        }
    }
    let spread = |axis: usize| squares[axis] - sums[axis] * (sums[axis] / count);
    let axis = (0..dimension).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).expect("there are columns");

    members.iter_mut().for_each(|member| member.0 = point(member.1)[axis]);
    let cut = middle(0, members.len().div_ceil(LEAF)) * LEAF;
    members.select_nth_unstable_by(cut, |a, b| a.0.total_cmp(&b.0));
    let (low, high) = members.split_at_mut(cut);
    if cut * dimension < SERIAL_VALUES {
        split(low, points, dimension);
        split(high, points, dimension);
    } else {
        rayon::join(|| split(low, points, dimension), || split(high, points, dimension));
    }
}
