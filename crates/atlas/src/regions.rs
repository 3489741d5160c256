//! The search for a cell's landmark, as an inverted file with multiple assignment (Jégou, Douze and Schmid, 2011).
//!
//! Space is cut into a few dozen regions, and a cell is compared only with the landmarks that its region lists. A rare
//! population tends to lie where regions meet, so each landmark is listed in several, which keeps such a population whole.

use ndarray::Array2;

use crate::simd::{Nearest, row};

/// The regions in which a landmark is listed.
const LISTINGS: usize = 8;

/// The cells of each region, given the regions' centres.
pub(crate) fn split(cells: &Array2<f32>, regions: &Array2<f32>) -> Vec<Nearest> {
    let mut members = vec![Vec::new(); regions.nrows()];
    for (cell, region) in (0..).zip(nearest_of_all(cells, regions)) {
        members[region as usize].push(cell);
    }
    members.into_iter().map(|rows| Nearest::new(cells, rows)).collect()
}

/// Each cell's nearest centre, by comparing it with every one.
pub(crate) fn nearest_of_all(cells: &Array2<f32>, centres: &Array2<f32>) -> Vec<u32> {
    let mut nearest = Nearest::new(cells, (0..cells.nrows() as u32).collect());
    nearest.offer(centres, &(0..centres.nrows() as u32).collect::<Vec<_>>());
    nearest.assignments().map(|(_, centre)| centre).collect()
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

/// The lists by which cells find these landmarks. A region that no landmark is near lists them all.
pub(crate) fn index(regions: &Array2<f32>, landmarks: &Array2<f32>) -> Vec<Vec<u32>> {
    let all: Vec<u32> = (0..landmarks.nrows() as u32).collect();
    let mut lists = lists(regions, landmarks, &all);
    lists.iter_mut().filter(|list| list.is_empty()).for_each(|list| list.clone_from(&all));
    lists
}
