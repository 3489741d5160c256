//! The entries of the adaptive kernel that are large enough to matter.
//!
//! In the tree's order, consecutive points lie in a small box. Only the tiles between near boxes are computed.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mscat_progress::{Cancelled, Watchable, Watcher, poll};
use rayon::prelude::*;
use sprs::CsMatI;

use crate::AdaptiveKernel;
use crate::assemble::starts_of;
use crate::tree::LEAF;

/// Rows that are computed together, and stay in the cache until their large entries have been picked.
const STRIP: usize = 16;

/// The large entries of an [`AdaptiveKernel`], with near points numbered near each other.
#[derive(Debug, Clone, PartialEq)]
pub struct PrunedKernel {
    /// Compressed rows with sorted indices, symmetric to the bit.
    pub weights: CsMatI<f64, u32, usize>,
    /// The point that each row and column stands for.
    pub order: Vec<u32>,
}

/// Consecutive points, and how far their affinities can reach.
struct Group {
    points: Range<usize>,
    bounds: Vec<[f64; 2]>,
    least_sharpness: f64,
}

/// Consecutive rows of a sparse matrix.
#[derive(Clone, Default)]
struct Rows {
    lengths: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl PrunedKernel {
    /// The kernel's entries of at least `threshold`, unless there are more than `most`.
    pub fn new<'a>(
        kernel: impl Watchable<&'a AdaptiveKernel>,
        threshold: f64,
        most: usize,
    ) -> Result<Option<Self>, Cancelled> {
        let (kernel, watcher) = kernel.split();
        let (kernel, order) = kernel.in_locality_order();
        Ok(kernel.large_entries(threshold, most, watcher)?.map(|weights| Self { weights, order }))
    }
}

impl AdaptiveKernel {
    /// The points must be in the tree's order.
    fn large_entries(
        &self,
        threshold: f64,
        most: usize,
        watcher: Watcher,
    ) -> Result<Option<CsMatI<f64, u32, usize>>, Cancelled> {
        let starts = (0..self.len()).into_par_iter().step_by(LEAF);
        let groups: Vec<Group> =
            starts.map(|start| Group::new(self, start..self.len().min(start + LEAF))).collect();
        // The margin is far above the rounding in a distance.
        let reach = (0.01 - threshold.max(0.0).ln()).max(0.0);
        let entries = AtomicUsize::new(0);
        let rows_of = |rows: &mut Rows, group: &Group| {
            let near: Vec<&Group> =
                groups.iter().filter(|other| group.least_exponent(other) <= reach).collect();
            rows.refill(threshold, self, group, &near);
            let fits = entries.fetch_add(rows.values.len(), Relaxed) + rows.values.len() <= most;
            fits.then(|| poll(watcher).map(|()| rows.clone()))
        };
        let parts: Option<Result<Vec<Rows>, _>> =
            groups.par_iter().map_init(Rows::default, rows_of).collect();
        let Some(parts) = parts.transpose()? else { return Ok(None) };

        let entries = entries.into_inner();
        let starts = starts_of(parts.iter().flat_map(|part| &part.lengths));
        let (mut columns, mut values) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        for part in parts {
            columns.extend(part.columns);
            values.extend(part.values);
        }
        Ok(Some(CsMatI::new((self.len(), self.len()), starts, columns, values)))
    }
}

impl Group {
    fn new(kernel: &AdaptiveKernel, points: Range<usize>) -> Self {
        let mut bounds: Vec<[f64; 2]> = kernel.point(points.start).iter().map(|&x| [x, x]).collect();
        for point in points.clone() {
            bounds
                .iter_mut()
                .zip(kernel.point(point))
                .for_each(|(ends, &x)| *ends = [ends[0].min(x), ends[1].max(x)]);
        }
        let least_sharpness = kernel.sharpness[points.clone()].iter().copied().fold(f64::INFINITY, f64::min);
        Self { points, bounds, least_sharpness }
    }

    /// No affinity between the two groups is above `exp(-least_exponent)`.
    fn least_exponent(&self, other: &Self) -> f64 {
        let gaps =
            self.bounds.iter().zip(&other.bounds).map(|(a, b)| (a[0] - b[1]).max(b[0] - a[1]).max(0.0));
        gaps.map(|gap| gap * gap).sum::<f64>() * self.least_sharpness.min(other.least_sharpness)
    }
}

impl Rows {
    /// Replaces these rows by the entries of `own` that reach the threshold, all of which lie in `near`.
    fn refill(&mut self, threshold: f64, kernel: &AdaptiveKernel, own: &Group, near: &[&Group]) {
        let candidates: Vec<u32> =
            near.iter().flat_map(|group| group.points.clone()).map(|point| point as u32).collect();
        let width = candidates.len();
        self.lengths.clear();
        let mut kept = 0;
        for top in own.points.clone().step_by(STRIP) {
            let (rows, start) = (top..own.points.end.min(top + STRIP), kept);
            let end = self.values.len().max(start + rows.len() * width);
            self.values.resize(end, 0.0);
            self.columns.resize(end, 0);
            for (index, group) in near.iter().enumerate() {
                kernel.fill_f64(
                    rows.clone(),
                    group.points.clone(),
                    &mut self.values[start + index * LEAF..],
                    width,
                );
            }
            for first in (start..).step_by(width).take(rows.len()) {
                let before = kept;
                // Writing every entry, and moving on only past the large ones, leaves no branch to mispredict.
                for (place, &column) in (first..).zip(&candidates) {
                    let value = self.values[place];
                    (self.values[kept], self.columns[kept]) = (value, column);
                    kept += usize::from(value >= threshold);
                }
                self.lengths.push(kept - before);
            }
        }
        self.values.truncate(kept);
        self.columns.truncate(kept);
    }
}
