//! The product of each ring's graph with the signals. The graphs are never stored: the weights between a tile and the
//! cells near it are made in cache, and multiplied as a dense matrix.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use mscat_progress::Meter;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::scales::Scales;
use crate::signals::{Signal, Standardised};
use crate::simd::{Ring, Targets};
use crate::tiles::{Branch, Placed, TILE};
use crate::tissue::Tissue;

/// The neighbours in one matrix product, which keeps its operands in the nearest cache.
const BATCH: usize = 256;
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
            let mut weights = vec![[0.0; TILE]; BATCH];
            for tile in tiles {
                let own = self.values(tile.cells.clone());
                self.sum_rings(tile, &mut weights, &mut rings);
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

    fn values(&self, cells: Range<usize>) -> MatRef<'_, f32> {
        let all = self.signals.values.as_slice().expect("the layout is standard");
        MatRef::from_row_major_slice(all, self.rows.len(), self.width()).subrows(cells.start, cells.len())
    }

    /// Each ring's sums for the cells of a tile. The first ring includes the cell itself.
    fn sum_rings(&self, tile: &Branch, weights: &mut [[f32; TILE]], sums: &mut [Mat<f32>]) {
        let targets = Targets::new(&self.points[tile.cells.clone()], self.scales.reach());
        for (ring, sums) in sums.iter_mut().enumerate() {
            let mut batches: Vec<Range<usize>> = Vec::new();
            self.tree.visit_near(tile, self.scales.radii()[ring + 1], &mut |near| match batches.last_mut() {
                Some(last) if last.end == near.cells.start && last.len() + TILE <= BATCH => {
                    last.end = near.cells.end
                }
                _ => batches.push(near.cells.clone()),
            });
            sums.fill(0.0);
            let ring = Ring::new(self.scales, ring);
            for batch in batches {
                let weights = &mut weights[..batch.len()];
                ring.weigh(&targets, &self.points[batch.clone()], weights);
                let weights = MatRef::from_column_major_slice(weights.as_flattened(), TILE, batch.len());
                matmul(sums.as_mut(), Accum::Add, weights, self.values(batch), 1.0, Par::Seq);
            }
        }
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
