//! The search for a cell's landmark, as an inverted file with multiple assignment (Jégou, Douze and Schmid, 2011).
//!
//! Space is cut into a few dozen regions, and a cell is compared only with the landmarks that its region lists. A rare
//! population tends to lie where regions meet, so each landmark is listed in several, which keeps such a population whole.

use ndarray::Array2;

use crate::grid::{Centres, Grid};
use crate::simd::{Nearest, row};

/// The regions in which a landmark is listed.
const LISTINGS: usize = 8;

/// The cells of each region, given the regions' centres.
pub(crate) fn split(cells: &Grid, regions: &Centres) -> Vec<Nearest> {
    let mut members = vec![Vec::new(); regions.offsets.len()];
    for (cell, region) in compare_with_all(cells, regions).assignments() {
        members[region as usize].push(cell);
    }
    members.into_iter().map(|rows| Nearest::new(cells, rows)).collect()
}

/// Each cell's nearest centre, by comparing it with every one.
pub(crate) fn nearest_of_all(cells: &Array2<f32>, centres: &Array2<f32>) -> Vec<u32> {
    compare_with_all(&Grid::new(cells), &Centres::new(centres))
        .assignments()
        .map(|(_, centre)| centre)
        .collect()
}

fn compare_with_all(cells: &Grid, centres: &Centres) -> Nearest {
    let mut nearest = Nearest::new(cells, (0..cells.len() as u32).collect());
    nearest.offer(centres, &Vec::from_iter(0..centres.offsets.len() as u32));
    nearest
}

/// For each region, those of the `landmarks` rows of `points` that it lists.
pub(crate) fn lists(regions: &Array2<f32>, points: &Array2<f32>, landmarks: &[u32]) -> Vec<Vec<u32>> {
    let mut lists = vec![Vec::new(); regions.nrows()];
    let axes = regions.t().as_standard_layout().into_owned();
    for &landmark in landmarks {
        let mut distances = vec![0.0; regions.nrows()];
        for (axis, coordinate) in (0..).zip(row(points, landmark)) {
            distances
                .iter_mut()
                .zip(row(&axes, axis))
                .for_each(|(sum, centre)| *sum += (centre - coordinate).powi(2));
        }
        let reach =
            *distances.clone().select_nth_unstable_by(LISTINGS.min(regions.nrows()) - 1, f32::total_cmp).1;
        for (list, _) in lists.iter_mut().zip(distances).filter(|(_, distance)| *distance <= reach) {
            list.push(landmark);
        }
    }
    lists
}

/// What finds a cell's landmark.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Index {
    regions: Centres,
    landmarks: Centres,
    /// The landmarks that each region lists. A region that no landmark is near lists them all.
    lists: Vec<Vec<u32>>,
}

impl Index {
    pub fn new(regions: &Array2<f32>, landmarks: &Array2<f32>) -> Self {
        let all: Vec<u32> = (0..landmarks.nrows() as u32).collect();
        let mut lists = lists(regions, landmarks, &all);
        lists.iter_mut().filter(|list| list.is_empty()).for_each(|list| list.clone_from(&all));
        Self { regions: Centres::new(regions), landmarks: Centres::new(landmarks), lists }
    }

    /// Shows `visit` each cell's row and landmark, in no particular order.
    pub fn search(&self, cells: &Grid, mut visit: impl FnMut(usize, u32)) {
        for (mut region, list) in split(cells, &self.regions).into_iter().zip(&self.lists) {
            region.offer(&self.landmarks, list);
            region.assignments().for_each(|(cell, landmark)| visit(cell as usize, landmark));
        }
    }
}
