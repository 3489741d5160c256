//! The product of each ring's graph with the signals, a tile at a time. The graphs are never stored.

use std::ops::Range;

use faer::{Mat, MatRef};
use mscat_progress::Meter;
use rayon::prelude::*;

use crate::domes::Domes;
use crate::error::{Error, Result};
use crate::scales::Scales;
use crate::signals::{Signal, Standardised};
use crate::tiles::{Branch, Placed, TILE};
use crate::tissue::Tissue;

/// A ring with less than this share of the weight inside it holds nothing but rounding error.
const EMPTY: f32 = 1e-5;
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
    dimension: usize,
    tree: Branch,
    scales: &'a Scales,
}

/// What a tile's cells have around them.
pub(crate) struct Surroundings<'a> {
    pub cells: Range<usize>,
    /// The cells' own signals, one row per cell. Rows of zeros fill the tile, and so hide whatever the rings hold there.
    pub own: &'a Mat<f32>,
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
        let dimension = tissue.positions.ncols();
        Ok(Self { signals: Standardised::new(tissue, &rows, signals), rows, points, dimension, tree, scales })
    }

    /// Folds the tiles into one value for each stripe of them, in the order of the cells.
    pub fn fold<T: Send>(
        &self,
        meter: &Meter<'_>,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, Surroundings<'_>) + Sync,
    ) -> Result<Vec<T>> {
        let tiles = self.tree.tiles();
        let domes =
            Domes::new(&self.tree, &self.points, self.dimension, &self.signals.values, self.scales.reach());
        let heights: Vec<f32> = self.scales.radii().iter().map(|&radius| domes.height(radius)).collect();
        let stripe = |tiles: &[&Branch]| {
            let mut result = start();
            let mut own = Mat::zeros(TILE, self.width());
            let mut sums = vec![own.clone(); heights.len()];
            for tile in tiles {
                own.fill(0.0);
                own.subrows_mut(0, tile.cells.len()).copy_from(self.values(tile.cells.clone()));
                for (sums, &radius) in sums.iter_mut().zip(self.scales.radii()) {
                    domes.sum(tile, radius, sums);
                }
                take_differences(&mut sums, &heights, &own);
                let rings = &sums[..self.scales.rings()];
                add(&mut result, Surroundings { cells: tile.cells.clone(), own: &own, rings });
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
}

/// Turns the sums under domes of rising `heights` into those over the rings, which leave out the cell itself.
///
/// Two domes differ by a constant where both are positive, so their difference is a disc with a soft edge.
fn take_differences(sums: &mut [Mat<f32>], heights: &[f32], own: &Mat<f32>) {
    for (ring, ends) in heights.windows(2).enumerate() {
        let [inner, outer] =
            sums.get_disjoint_mut([ring, ring + 1]).expect("there is a dome for each height");
        let gain = (ends[1] - ends[0]).recip();
        combine(inner, outer, |inner, outer| (outer - inner) * gain);
    }
    let weights = own.ncols() - 1;
    for ring in (0..heights.len() - 1).rev() {
        let (discs, rest) = sums.split_at_mut(ring);
        let (ring, inside) = (&mut rest[0], discs.last().unwrap_or(own));
        combine(ring, inside, |disc, inside| disc - inside);
        for cell in 0..TILE {
            if ring[(cell, weights)] < EMPTY * inside[(cell, weights)] {
                ring.row_mut(cell).fill(0.0);
            }
        }
    }
}

fn combine(values: &mut Mat<f32>, others: &Mat<f32>, of: impl Fn(f32, f32) -> f32) {
    for column in 0..values.ncols() {
        let pairs = values.col_as_slice_mut(column).iter_mut().zip(others.col_as_slice(column));
        pairs.for_each(|(value, &other)| *value = of(*value, other));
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
