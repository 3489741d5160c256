//! Simulated images of tissue, and rearrangements that move an image's cell types and keep its composition.
//!
//! The biology is a sketch that was fitted to no data, so a figure from it says nothing about any disease.

use std::f64::consts::TAU;

use ndarray::{Array2, Axis};
use rand::distributions::WeightedIndex;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// The simulated cell types.
pub const TYPES: [&str; 6] = ["tumour", "stroma", "T cell", "macrophage", "B cell", "endothelium"];
/// Their usual shares.
pub const SHARES: [f64; 6] = [0.38, 0.28, 0.13, 0.1, 0.07, 0.04];
/// One marker for each type, which is high in it.
pub const MARKERS: [&str; 6] = ["panCK", "SMA", "CD3", "CD68", "CD20", "CD31"];
/// The classes of [`demo`].
pub const LABELS: [&str; 2] = ["excluded", "infiltrated"];
/// The mean distance between simulated cells, in µm.
pub const SPACING: f64 = 10.0;
/// The plane waves that add up to a smooth random field.
const WAVES: usize = 40;

/// The cells of one image.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// One row per cell: x and y.
    pub positions: Array2<f64>,
    /// Each cell's type.
    pub types: Vec<usize>,
}

/// The generator that the functions here take.
pub fn generator(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

impl Image {
    /// About this many cells in a square, with types drawn at random. Each share varies by about 30% between images.
    pub fn random(cells: usize, shares: &[f64], random: &mut impl Rng) -> Self {
        let side = (cells as f64).sqrt().round() as usize;
        let place = |(cell, axis): (usize, usize)| {
            SPACING * ([cell % side, cell / side][axis] as f64 + random.gen_range(0.1..0.9))
        };
        let positions = Array2::from_shape_fn((side * side, 2), place);
        Self { types: Vec::new(), positions }.redrawn(shares, random)
    }

    /// As [`Self::random`], with tumour in nests and B cells in aggregates, whose sizes vary between images.
    pub fn structured(cells: usize, shares: &[f64], random: &mut impl Rng) -> Self {
        let mut image = Self::random(cells, shares, random);
        image.gather(4, &[1, 2, 3, 4, 5], SPACING * random.gen_range(4.0..8.0), random);
        image.gather(0, &[0, 1], SPACING * random.gen_range(8.0..16.0), random);
        image
    }

    /// The same positions with types drawn afresh, as in [`Self::random`].
    pub fn redrawn(self, shares: &[f64], random: &mut impl Rng) -> Self {
        let varied = shares.iter().map(|share| share * (0.3 * random.sample::<f64, _>(StandardNormal)).exp());
        let types = WeightedIndex::new(varied).expect("some share is positive");
        Self { types: random.sample_iter(types).take(self.positions.nrows()).collect(), ..self }
    }

    /// Deals these types out at random over the places that they hold.
    pub fn mix(&mut self, among: &[usize], random: &mut impl Rng) {
        let cells = self.cells_of(among);
        let mut types: Vec<usize> = cells.iter().map(|&cell| self.types[cell]).collect();
        types.shuffle(random);
        cells.into_iter().zip(types).for_each(|(cell, own)| self.types[cell] = own);
    }

    /// Gathers one of some types into patches about `width` across, by swapping it with the others.
    pub fn gather(&mut self, gathered: usize, among: &[usize], width: f64, random: &mut impl Rng) {
        // A field with this spread of frequencies changes its sign once per `width` along a line (Rice's formula).
        let mut frequency = || TAU / 2.0 / width * random.sample::<f64, _>(StandardNormal);
        let frequencies: Vec<[f64; 2]> = (0..WAVES).map(|_| [frequency(), frequency()]).collect();
        let waves: Vec<_> = frequencies.into_iter().map(|wave| (wave, random.gen_range(0.0..TAU))).collect();
        let field = |[x, y]: [f64; 2]| {
            waves.iter().map(|([across, up], phase)| (across * x + up * y + phase).cos()).sum()
        };
        self.move_to_lowest(gathered, self.cells_of(among), field);
    }

    /// Moves the cells of one type next to those of another, by swapping them with cells of neither type.
    pub fn attract(&mut self, moved: usize, anchor: usize, random: &mut impl Rng) {
        let anchors: Vec<[f64; 2]> =
            self.cells_of(&[anchor]).into_iter().map(|cell| self.point(cell)).collect();
        let others = (0..self.types.len()).filter(|&cell| self.types[cell] != anchor).collect();
        let distance = |[x, y]: [f64; 2]| {
            let squares = anchors.iter().map(|anchor| (anchor[0] - x).powi(2) + (anchor[1] - y).powi(2));
            squares.fold(f64::MAX, f64::min).sqrt() * random.gen_range(0.7..1.3)
        };
        self.move_to_lowest(moved, others, distance);
    }

    /// The cells for which `keeps` holds, given their position and type.
    pub fn filtered(&self, mut keeps: impl FnMut([f64; 2], usize) -> bool) -> Self {
        let cells: Vec<usize> =
            (0..self.types.len()).filter(|&cell| keeps(self.point(cell), self.types[cell])).collect();
        Self {
            positions: self.positions.select(Axis(0), &cells),
            types: cells.iter().map(|&cell| self.types[cell]).collect(),
        }
    }

    /// Values of the [`MARKERS`] that suit the cells' types, as if transformed already.
    pub fn markers(&self, random: &mut impl Rng) -> Array2<f64> {
        Array2::from_shape_fn((self.types.len(), MARKERS.len()), |(cell, marker)| {
            let level = if self.types[cell] == marker { 3.0 } else { 0.6 };
            (level + 0.5 * random.sample::<f64, _>(StandardNormal)).abs()
        })
    }

    fn point(&self, cell: usize) -> [f64; 2] {
        [self.positions[(cell, 0)], self.positions[(cell, 1)]]
    }

    fn cells_of(&self, types: &[usize]) -> Vec<usize> {
        (0..self.types.len()).filter(|&cell| types.contains(&self.types[cell])).collect()
    }

    /// Swaps a type into those of the `cells` where `height` is lowest.
    fn move_to_lowest(&mut self, moved: usize, cells: Vec<usize>, mut height: impl FnMut([f64; 2]) -> f64) {
        let mut ranked: Vec<(f64, usize)> =
            cells.into_iter().map(|cell| (height(self.point(cell)), cell)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_moved = |&(_, cell): &(f64, usize)| self.types[cell] == moved;
        let (low, high) = ranked.split_at(ranked.iter().filter(|cell| is_moved(cell)).count());
        let swaps: Vec<_> = low
            .iter()
            .filter(|cell| !is_moved(cell))
            .zip(high.iter().filter(|cell| is_moved(cell)))
            .collect();
        swaps.into_iter().for_each(|(to, from)| self.types.swap(to.1, from.1));
    }
}

/// One image from each of 24 patients, with its place in [`LABELS`]. The classes draw their composition alike. T cells
/// lie among the tumour cells in one, and apart from them in the other.
pub fn demo(seed: u64) -> impl Iterator<Item = (usize, Image)> {
    // The first stream happens to give the classes unequal shares of stroma, which would muddle a tutorial.
    let mut random = generator(seed.wrapping_add(1));
    (0..24).map(move |patient| {
        let mut image = Image::random(random.gen_range(1600..2500), &SHARES, &mut random);
        image.gather(0, &[0, 1, 2, 3, 4, 5], SPACING * random.gen_range(8.0..14.0), &mut random);
        image.gather(4, &[1, 2, 3, 4, 5], SPACING * random.gen_range(4.0..8.0), &mut random);
        if patient % 2 == 1 {
            image.mix(&[0, 2], &mut random);
        }
        (patient % 2, image)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the cells of one type whose neighbour on the right is of another.
    fn beside(image: &Image, own: usize, other: usize) -> f64 {
        let pairs = image.types.windows(2).filter(|pair| pair[0] == own);
        pairs.clone().filter(|pair| pair[1] == other).count() as f64 / pairs.count() as f64
    }

    #[test]
    fn rearrangements_move_the_types_and_keep_their_counts() {
        let random = &mut generator(0);
        let plain = Image::random(2500, &SHARES, random);
        let (mut gathered, mut attracted) = (plain.clone(), plain.clone());
        gathered.gather(0, &[0, 1], 100.0, random);
        attracted.attract(3, 4, random);
        assert!(beside(&gathered, 0, 1) < beside(&plain, 0, 1) / 2.0);
        assert!(beside(&attracted, 4, 3) > 2.0 * beside(&plain, 4, 3));
        for image in [gathered, attracted] {
            assert!((0..6).all(|own| image.cells_of(&[own]).len() == plain.cells_of(&[own]).len()));
        }
    }
}
