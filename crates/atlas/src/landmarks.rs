//! Landmarks by D² sampling (Arthur and Vassilvitskii, 2007), drawn in rounds as in k-means|| (Bahmani and others, 2012).
//!
//! A cell is drawn in proportion to its squared distance from those drawn before, which favours rare kinds of cell.

use std::collections::BTreeSet;

use ndarray::{Array2, Axis};
use rand::Rng;

use crate::grid::{Centres, Grid};
use crate::regions;
use crate::simd::{Nearest, row};

/// A landmark is the mean of at least this many cells, so that a saved atlas gives no cell away.
pub(crate) const FEWEST_CELLS: usize = 5;
const ROUNDS: usize = 12;
/// Coordinates, in standard deviations, are rounded to one part in this many, which halves a saved atlas.
const PRECISION: f64 = 1000.0;

/// Up to `count` distinct means of the cells, of which there must be [`FEWEST_CELLS`] or more for each.
///
/// `regions` are centres that narrow the search, as [`regions`] describes.
pub(crate) fn fit(
    cells: &Array2<f32>,
    regions: &Array2<f32>,
    count: usize,
    random: &mut impl Rng,
) -> Array2<f32> {
    let grid = Grid::new(cells);
    let lengths: Vec<i32> = (0..grid.len() as u32).map(|cell| grid.squared_length(cell)).collect();
    let mut members = regions::split(&grid, &Centres::new(regions));
    // One seed in each region gives every cell a distance to start from.
    let occupied = members.iter().filter(|region| !region.rows.is_empty());
    let mut seeds: Vec<u32> =
        occupied.map(|region| region.rows[random.gen_range(0..region.rows.len())]).collect();
    let mut points = cells.select(Axis(0), &[]);
    for rounds_left in (0..=ROUNDS).rev() {
        let added: Vec<u32> = (points.nrows() as u32..).take(seeds.len()).collect();
        for seed in seeds {
            points.push_row(cells.row(seed as usize)).expect("the columns are the cells' own");
        }
        let centres = Centres::new(&points);
        for (region, list) in members.iter_mut().zip(regions::lists(regions, &points, &added)) {
            region.offer(&centres, &list);
        }
        let wanted = count.saturating_sub(points.nrows()).checked_div(rounds_left).unwrap_or(0);
        seeds = draw(&members, &lengths, wanted, random);
    }
    means(cells, &members, points.nrows())
}

/// As [`fit`], comparing every cell with every seed, which suits a few means.
pub(crate) fn fit_few(cells: &Array2<f32>, count: usize, random: &mut impl Rng) -> Array2<f32> {
    fit(cells, &Array2::zeros((1, cells.ncols())), count, random)
}

/// Systematic sampling of up to `count` cells, in proportion to their squared distances.
fn draw(members: &[Nearest], lengths: &[i32], count: usize, random: &mut impl Rng) -> Vec<u32> {
    let total: f64 = members.iter().flat_map(|region| region.squared_distances(lengths)).sum();
    let step = total / count as f64;
    let mut drawn = Vec::with_capacity(count);
    if !step.is_normal() {
        return drawn;
    }
    let mut gap = step * random.r#gen::<f64>();
    for region in members {
        region.squared_distances(lengths).enumerate().for_each(|(place, weight)| {
            gap -= weight;
            if gap < 0.0 {
                drawn.push(region.rows[place]);
                gap = gap.rem_euclid(step);
            }
        });
    }
    drawn.truncate(count);
    drawn
}

/// The mean of each seed's cells, where it has enough.
fn means(cells: &Array2<f32>, members: &[Nearest], seeds: usize) -> Array2<f32> {
    let columns = cells.ncols();
    let mut sums = vec![0.0; seeds * columns];
    let mut sizes = vec![0; seeds];
    for (cell, seed) in members.iter().flat_map(Nearest::assignments) {
        let sum = &mut sums[seed as usize * columns..][..columns];
        sum.iter_mut().zip(row(cells, cell)).for_each(|(sum, &value)| *sum += f64::from(value));
        sizes[seed as usize] += 1;
    }
    let rounded = |(sum, size): (&[f64], usize)| {
        sum.iter().map(|sum| (PRECISION * sum / size as f64).round() as i32).collect::<Vec<_>>()
    };
    let means: BTreeSet<Vec<i32>> =
        sums.chunks(columns).zip(sizes).filter(|&(_, size)| size >= FEWEST_CELLS).map(rounded).collect();
    let values = means.iter().flatten().map(|&value| (f64::from(value) / PRECISION) as f32).collect();
    Array2::from_shape_vec((means.len(), columns), values).expect("each mean has every column")
}
