//! The distances at which tissue is measured. They are the same for every image of a cohort, and in its unit of length.

use mscat_graph::{Search, nearest_neighbours};
use mscat_progress::in_parallel;
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::tissue::Tissue;

/// The finest ring reaches this many neighbours of a typical cell in full.
const NEIGHBOURS: usize = 3;
/// Each ring holds this many times the cells of the one before.
const GROWTH: f64 = 4.0;
/// The cells that an image needs for each ring after the third, so that it is some times as wide as the ring.
const CELLS_FOR_RINGS: [usize; 2] = [250, 1000];
const FEWEST_RINGS: usize = 3;
const MOST_RADII: usize = 17;

/// What the choice of scales needs to know of one image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// Its number of cells.
    pub cells: usize,
    /// The median distance from a cell to its third nearest; none if it has too few different positions.
    pub spacing: Option<f64>,
    /// The number of coordinates that vary.
    pub dimension: usize,
}

impl Tissue<'_> {
    /// Looks at the spacing of each image.
    pub fn survey(&self) -> Result<Vec<Survey>> {
        in_parallel(&self.images()?, |rows| {
            let mut places = self.points(rows);
            places.sort_unstable_by(|a, b| a.partial_cmp(b).expect("positions are finite"));
            places.dedup();
            let places = Array2::from(places);
            let spacing = match places.nrows() > NEIGHBOURS {
                true => {
                    let found = nearest_neighbours(places.view(), NEIGHBOURS, Search::Exact)?;
                    lower_median(found.distances.column(NEIGHBOURS - 1).to_vec())
                }
                false => None,
            };
            let varying = places.axis_iter(Axis(1)).filter(|axis| axis.iter().any(|&value| value != axis[0]));
            Ok(Survey { cells: rows.len(), spacing, dimension: varying.count() })
        })
    }

    /// The positions of these rows, with a third coordinate of zero if they have none.
    pub(crate) fn points(&self, rows: &[usize]) -> Vec<[f64; 3]> {
        let point =
            |&row: &usize| std::array::from_fn(|axis| self.positions.get((row, axis)).map_or(0.0, |&at| at));
        rows.iter().map(point).collect()
    }
}

/// Soft rings around a cell. A ring's weight is 1 at its own radius, and falls to 0 at the radii on either side,
/// linearly in the squared distance. The first ring is filled in, and the last radius only ends the last ring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct Scales {
    radii: Vec<f64>,
}

impl Scales {
    /// Rings of these radii, in the positions' unit of length.
    pub fn new(radii: Vec<f64>) -> Result<Self> {
        let is_rising = radii.is_sorted_by(|a, b| a < b)
            && radii.iter().all(|&radius| radius > 0.0 && radius.is_finite());
        match is_rising && (2..=MOST_RADII).contains(&radii.len()) {
            true => Ok(Self { radii }),
            false => Err(Error::Radii { radii, most: MOST_RADII }),
        }
    }

    /// From three to five rings, given the surveys of some samples. The first is at the spacing of their cells, and
    /// the last fits well within all but the smallest quarter of their images.
    pub fn suiting(samples: &[Vec<Survey>]) -> Result<Self> {
        let images = || samples.iter().flatten().filter(|image| image.spacing.is_some());
        let spacing = lower_median(images().filter_map(|image| image.spacing).collect());
        let spacing = spacing.ok_or(Error::NoSpacing { needed: NEIGHBOURS + 1 })?;
        let mut sizes: Vec<usize> = images().map(|image| image.cells).collect();
        sizes.sort_unstable();
        let rings =
            FEWEST_RINGS + CELLS_FOR_RINGS.iter().filter(|&&cells| cells <= sizes[sizes.len() / 4]).count();
        let dimension = images().map(|image| image.dimension).fold(2, usize::max);
        Self::new((0..=rings).map(|ring| spacing * GROWTH.powf(ring as f64 / dimension as f64)).collect())
    }

    /// Each ring's radius.
    pub fn distances(&self) -> &[f64] {
        &self.radii[..self.rings()]
    }

    /// The number of rings.
    pub fn rings(&self) -> usize {
        self.radii.len() - 1
    }

    /// The distance beyond which cells are not linked.
    pub fn reach(&self) -> f64 {
        self.radii[self.rings()]
    }

    /// The rings up to and including this one.
    pub fn up_to(&self, ring: usize) -> Self {
        Self { radii: self.radii.iter().copied().take(ring.saturating_add(2)).collect() }
    }

    pub(crate) fn radii(&self) -> &[f64] {
        &self.radii
    }
}

impl TryFrom<Vec<f64>> for Scales {
    type Error = Error;

    fn try_from(radii: Vec<f64>) -> Result<Self> {
        Self::new(radii)
    }
}

impl From<Scales> for Vec<f64> {
    fn from(scales: Scales) -> Self {
        scales.radii
    }
}

fn lower_median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
