//! A map of the cells in two dimensions.

use ndarray::ArrayView2;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::layout::{Spring, lay_out};
use super::{Discovery, Membership};
use crate::{Atlas, Result};

const CELLS: usize = 5000;
/// A population is shown by at least this many cells, if there are so many.
const FEWEST_SHOWN: usize = 150;
/// Links that leave a population keep this share of their weight, so that it stands apart.
const LEAVING: f32 = 0.1;
/// Cells are scattered about their landmark by this much, in units of the layout.
const SCATTER: f32 = 0.15;

/// One cell of the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MappedCell {
    /// Its row among the cells that were given.
    pub row: usize,
    /// Its place across the map, from 0 to 1.
    pub x: f32,
    /// Its place up the map, from 0 to 1.
    pub y: f32,
    /// Its [`Membership::score`].
    pub score: f64,
    /// Its [`Membership::population`].
    pub population: Option<usize>,
}

impl Discovery {
    /// Places about 5,000 of these cells around their landmarks, in a layout of the landmarks' graph.
    ///
    /// The map is an illustration: it draws each population apart, and gives a rare one more than its share of cells.
    pub fn map(&self, atlas: &Atlas, points: ArrayView2<f64>) -> Result<Vec<MappedCell>> {
        let membership = &self.membership;
        membership.check(atlas)?;
        let landmarks = atlas.locate(points)?;
        let random = &mut ChaCha8Rng::seed_from_u64(0);
        let graph = atlas.graph()?;
        let springs = graph.weights.iter().filter(|(_, (a, b))| a != b).map(|(&weight, (a, b))| {
            let share = if membership.population(a) == membership.population(b) { 1.0 } else { LEAVING };
            Spring { ends: [a as usize, b as usize], weight: share * weight as f32 }
        });
        let places = lay_out(&atlas.parts.landmarks, &springs.collect::<Vec<_>>(), random);

        let shown = shown_rows(membership, &landmarks, random);
        let cell = |row: usize| {
            let landmark = landmarks[row];
            let [x, y] =
                places[landmark as usize].map(|at| at + SCATTER * random.sample::<f32, _>(StandardNormal));
            MappedCell {
                row,
                x,
                y,
                score: membership.score(landmark),
                population: membership.population(landmark),
            }
        };
        let mut cells: Vec<MappedCell> = shown.into_iter().map(cell).collect();
        fit_to_unit(cells.iter_mut().map(|cell| &mut cell.x).collect());
        fit_to_unit(cells.iter_mut().map(|cell| &mut cell.y).collect());
        Ok(cells)
    }
}

fn shown_rows(membership: &Membership, landmarks: &[u32], random: &mut impl Rng) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..landmarks.len()).collect();
    rows.shuffle(random);
    let mut seen = vec![0; membership.populations()];
    let mut is_shown = |place: usize, row: usize| {
        let is_scarce = membership.population(landmarks[row]).is_some_and(|population| {
            seen[population] += 1;
            seen[population] <= FEWEST_SHOWN
        });
        place < CELLS || is_scarce
    };
    rows.into_iter().enumerate().filter(|&(place, row)| is_shown(place, row)).map(|(_, row)| row).collect()
}

fn fit_to_unit(values: Vec<&mut f32>) {
    let low = values.iter().fold(f32::MAX, |low, value| low.min(**value));
    let high = values.iter().fold(f32::MIN, |high, value| high.max(**value));
    values
        .into_iter()
        .for_each(|value| *value = if high > low { (*value - low) / (high - low) } else { 0.5 });
}
