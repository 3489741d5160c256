//! An image cut into small, compact tiles: the leaves of a k-d tree (Bentley, 1975).

use std::ops::Range;

/// The most cells in a tile: two vector registers of single precision.
pub(crate) const TILE: usize = 32;
/// Smaller branches are not worth sharing between threads.
const SERIAL_CELLS: usize = 1 << 13;

/// A cell's position, and its row in the tissue.
pub(crate) type Placed = ([f64; 3], usize);

/// The box around some consecutive cells.
pub(crate) struct Branch {
    pub cells: Range<usize>,
    low: [f64; 3],
    high: [f64; 3],
    halves: Option<Box<[Branch; 2]>>,
}

impl Branch {
    /// Sorts the cells, the first of which has the number `first`, into tiles that are no wider than `widest`.
    pub fn new(cells: &mut [Placed], first: usize, widest: f64) -> Self {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for (point, _) in cells.iter() {
            low = std::array::from_fn(|axis| low[axis].min(point[axis]));
            high = std::array::from_fn(|axis| high[axis].max(point[axis]));
        }
        let width = |axis: usize| high[axis] - low[axis];
        let axis = (0..3).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
        let count = cells.len();
        let halves = (count > TILE || width(axis) > widest).then(|| {
            // Cutting at whole tiles leaves nearly all of them full.
            let middle = if count > TILE { count.div_ceil(TILE) / 2 * TILE } else { count / 2 };
            cells.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            let (lower, upper) = cells.split_at_mut(middle);
            let mut lower = || Self::new(lower, first, widest);
            let mut upper = || Self::new(upper, first + middle, widest);
            Box::new(if count < SERIAL_CELLS { [lower(), upper()] } else { rayon::join(lower, upper).into() })
        });
        Self { cells: first..first + count, low, high, halves }
    }

    /// Every tile, in the order of the cells.
    pub fn tiles(&self) -> Vec<&Self> {
        let mut tiles = Vec::new();
        self.visit_near(self, f64::INFINITY, &mut |tile| tiles.push(tile));
        tiles
    }

    /// The middle of the box.
    #[inline]
    pub fn centre(&self) -> [f64; 3] {
        std::array::from_fn(|axis| 0.5 * self.low[axis] + 0.5 * self.high[axis])
    }

    /// Whether all of this box is within `reach` of all of another's.
    #[inline]
    pub fn lies_within(&self, other: &Self, reach: f64) -> bool {
        let span = |axis: usize| (self.high[axis] - other.low[axis]).max(other.high[axis] - self.low[axis]);
        let scale = reach.recip();
        (0..3).map(|axis| (span(axis) * scale).powi(2)).sum::<f64>() <= 1.0
    }

    /// Visits the tiles that come within `reach` of another's box.
    pub fn visit_near<'a>(&'a self, other: &Self, reach: f64, visit: &mut impl FnMut(&'a Self)) {
        let gap =
            |axis: usize| (self.low[axis] - other.high[axis]).max(other.low[axis] - self.high[axis]).max(0.0);
        let scale = reach.recip();
        if (0..3).map(|axis| (gap(axis) * scale).powi(2)).sum::<f64>() < 1.0 {
            match &self.halves {
                Some(halves) => halves.iter().for_each(|half| half.visit_near(other, reach, visit)),
                None => visit(self),
            }
        }
    }
}
