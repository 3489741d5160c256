//! The product of each ring's graph with the signals. The graphs are never stored: the weights between a tile and the
//! cells near it are made in cache, and multiplied as a dense matrix.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use mscat_progress::Meter;
use pulp::Arch;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::scales::Scales;
use crate::signals::{Signal, Standardised};
use crate::tiles::{Branch, Placed, TILE};
use crate::tissue::Tissue;

/// The neighbours in one matrix product, which keeps its operands in the nearest cache.
const BATCH: usize = 128;
/// The most partial results of an image. The number is fixed, so that threads cannot change a sum.
const STRIPES: usize = 256;
const FEWEST_TILES_PER_STRIPE: usize = 16;
/// The most cells within reach of a typical cell. At the usual scales there are about 3,000.
const MOST_NEIGHBOURS: usize = 100_000;
const SAMPLED_TILES: usize = 64;

/// One image, with its cells in the order of its tiles.
pub(crate) struct Image<'a> {
    /// Each cell's row in the tissue.
    pub rows: Vec<usize>,
    pub signals: Standardised,
    points: Vec<[f64; 3]>,
    tree: Branch,
    scales: &'a Scales,
}

/// What a tile's cells have around them.
pub(crate) struct Surroundings<'a> {
    pub cells: Range<usize>,
    /// The cells' own signals, one row per cell.
    pub own: MatRef<'a, f32>,
    /// For each ring, the weighted sum of the other cells' signals. The last column is the sum of the weights.
    pub rings: &'a [Mat<f32>],
}

/// A cell near a tile, in the units of [`Image::local`].
struct Neighbour {
    cell: usize,
    point: [f32; 3],
    /// Its least and greatest squared distance from the tile's box.
    nearest: f32,
    farthest: f32,
}

impl<'a> Image<'a> {
    pub fn new(tissue: &Tissue<'_>, rows: &[usize], signals: &[Signal], scales: &'a Scales) -> Result<Self> {
        let mut placed: Vec<Placed> = tissue.points(rows).into_iter().zip(rows.iter().copied()).collect();
        // A wide tile would lose the finest distances to single precision.
        let tree = Branch::new(&mut placed, 0, scales.reach());
        check_crowding(&tree, scales.reach())?;
        let (points, rows): (Vec<_>, Vec<_>) = placed.into_iter().unzip();
        Ok(Self { signals: Standardised::new(tissue, &rows, signals), rows, points, tree, scales })
    }

    /// Folds the tiles into one value for each stripe of them, in the order of the cells.
    pub fn fold<T: Send>(
        &self,
        meter: &Meter<'_>,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, Surroundings<'_>) + Sync,
    ) -> Result<Vec<T>> {
        let tiles = self.tree.tiles();
        let stripe = |tiles: &[&Branch]| {
            let mut result = start();
            let mut rings = vec![Mat::zeros(TILE, self.width()); self.scales.rings()];
            let mut scratch =
                Scratch { weights: vec![[0.0; TILE]; BATCH], signals: vec![0.0; BATCH * self.width()] };
            for tile in tiles {
                let own = MatRef::from_row_major_slice(
                    self.values(tile.cells.clone()),
                    tile.cells.len(),
                    self.width(),
                );
                self.sum_rings(tile, &mut scratch, &mut rings);
                let mut first = rings[0].subrows_mut(0, own.nrows());
                first -= own;
                add(&mut result, Surroundings { cells: tile.cells.clone(), own, rings: &rings });
                meter.advance(tile.cells.len())?;
            }
            Ok(result)
        };
        tiles.par_chunks(tiles.len().div_ceil(STRIPES).max(FEWEST_TILES_PER_STRIPE)).map(stripe).collect()
    }

    fn width(&self) -> usize {
        self.signals.values.ncols()
    }

    #[inline(always)]
    fn values(&self, cells: Range<usize>) -> &[f32] {
        let all = self.signals.values.as_slice().expect("the layout is standard");
        &all[cells.start * self.width()..cells.end * self.width()]
    }

    /// A point's offset from a tile's corner, as a share of the reach.
    #[inline(always)]
    fn local(&self, tile: &Branch, point: [f64; 3]) -> [f32; 3] {
        let scale = self.scales.reach().recip();
        std::array::from_fn(|axis| ((point[axis] - tile.low[axis]) * scale) as f32)
    }

    fn neighbours(&self, tile: &Branch) -> Vec<Neighbour> {
        let corner = self.local(tile, tile.high);
        let neighbour = |cell: usize| {
            let point = self.local(tile, self.points[cell]);
            let nearest =
                (0..3).map(|axis| (point[axis] - corner[axis]).max(-point[axis]).max(0.0).powi(2)).sum();
            let farthest = (0..3).map(|axis| (corner[axis] - point[axis]).max(point[axis]).powi(2)).sum();
            Neighbour { cell, point, nearest, farthest }
        };
        let mut found = Vec::new();
        self.tree.visit_near(tile, self.scales.reach(), &mut |near| {
            found.extend(near.cells.clone().map(neighbour))
        });
        found
    }

    /// Each ring's sums for the cells of a tile. The first ring includes the cell itself.
    fn sum_rings(&self, tile: &Branch, scratch: &mut Scratch, sums: &mut [Mat<f32>]) {
        let mut targets = [[0.0; TILE]; 3];
        for (lane, &point) in self.points[tile.cells.clone()].iter().enumerate() {
            targets.iter_mut().zip(self.local(tile, point)).for_each(|(axis, at)| axis[lane] = at);
        }
        let mut neighbours = self.neighbours(tile);
        for (ring, sums) in sums.iter_mut().enumerate().rev() {
            let ring = Ring::new(self.scales, ring);
            neighbours.retain(|near| near.nearest < ring.outer);
            let inside: Vec<&Neighbour> =
                neighbours.iter().filter(|near| near.farthest > ring.inner).collect();
            sums.fill(0.0);
            for batch in inside.chunks(BATCH) {
                Arch::new().dispatch(
                    #[inline(always)]
                    || {
                        let slots =
                            scratch.weights.iter_mut().zip(scratch.signals.chunks_exact_mut(self.width()));
                        for (near, (weights, signals)) in batch.iter().zip(slots) {
                            *weights = ring.weights(&targets, near.point);
                            signals.copy_from_slice(self.values(near.cell..near.cell + 1));
                        }
                    },
                );
                let count = batch.len();
                let weights =
                    MatRef::from_column_major_slice(scratch.weights[..count].as_flattened(), TILE, count);
                let signals = MatRef::from_row_major_slice(
                    &scratch.signals[..count * self.width()],
                    count,
                    self.width(),
                );
                matmul(sums.as_mut(), Accum::Add, weights, signals, 1.0, Par::Seq);
            }
        }
    }
}

/// The operands of one product.
struct Scratch {
    weights: Vec<[f32; TILE]>,
    signals: Vec<f32>,
}

/// One ring of [`Scales`], in squared shares of the reach.
struct Ring {
    inner: f32,
    outer: f32,
    /// The slopes on either side of its radius.
    rise: f32,
    fall: f32,
}

impl Ring {
    fn new(scales: &Scales, ring: usize) -> Self {
        let squared = |ring: usize| (scales.radii()[ring] / scales.reach()).powi(2) as f32;
        let (peak, outer) = (squared(ring), squared(ring + 1));
        // The first ring has risen in full by a distance of zero.
        let (inner, top) = ring.checked_sub(1).map_or((-1.0, 0.0), |before| (squared(before), peak));
        Self { inner, outer, rise: (top - inner).recip(), fall: (outer - peak).recip() }
    }

    #[inline(always)]
    fn weights(&self, [x, y, z]: &[[f32; TILE]; 3], point: [f32; 3]) -> [f32; TILE] {
        // Plain comparisons are single instructions, which `min` and `max` are not, for their care of NaN.
        let lesser = |a: f32, b: f32| if a < b { a } else { b };
        let mut weights = [0.0; TILE];
        for (lane, weight) in weights.iter_mut().enumerate() {
            let squared =
                (x[lane] - point[0]).powi(2) + (y[lane] - point[1]).powi(2) + (z[lane] - point[2]).powi(2);
            let hat =
                lesser(lesser((squared - self.inner) * self.rise, (self.outer - squared) * self.fall), 1.0);
            *weight = if hat > 0.0 { hat } else { 0.0 };
        }
        weights
    }
}

/// Refuses an image whose cost would grow as the square of its cells.
fn check_crowding(tree: &Branch, reach: f64) -> Result<()> {
    let tiles = tree.tiles();
    let sample = tiles.iter().step_by(tiles.len().div_ceil(SAMPLED_TILES));
    let (count, mut total) = (sample.len(), 0);
    sample.for_each(|tile| tree.visit_near(tile, reach, &mut |near| total += near.cells.len()));
    match total / count {
        neighbours if neighbours > MOST_NEIGHBOURS => {
            Err(Error::Crowded { neighbours, reach, limit: MOST_NEIGHBOURS })
        }
        _ => Ok(()),
    }
}
