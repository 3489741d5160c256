//! Sums of the signals under a *dome*: Epanechnikov's weight r² - d², which is 0 beyond the radius r.
//!
//! The weights between a tile and the cells near it are made in cache, and multiplied as a dense matrix. They are a
//! polynomial, so a tile that lies wholly under the dome needs only a few moments in place of its cells.

use faer::Mat;
use ndarray::Array2;
use rayon::prelude::*;

use crate::simd::{Neighbour, Offsets, sum_under_dome};
use crate::tiles::{Branch, TILE};

/// The cells of an image, in the order of its tiles. Lengths are shares of the reach and are measured from a tile's
/// centre, so that single precision serves wherever the image lies.
pub(crate) struct Domes<'a> {
    tree: &'a Branch,
    values: &'a [f32],
    width: usize,
    scale: f64,
    /// Each cell's tile.
    places: Vec<u32>,
    offsets: Vec<Offsets>,
    /// For each tile, `terms` rows: the signals' sums times 1, the squared offset, and the offset along each axis.
    moments: Vec<f32>,
    terms: usize,
}

impl<'a> Domes<'a> {
    pub fn new(
        tree: &'a Branch,
        points: &[[f64; 3]],
        dimension: usize,
        values: &'a Array2<f32>,
        reach: f64,
    ) -> Self {
        let (tiles, width, terms) = (tree.tiles(), values.ncols(), 2 + dimension);
        let (values, scale) = (values.as_slice().expect("the layout is standard"), reach.recip());
        let mut moments = vec![0.0; tiles.len() * terms * width];
        let of_tile = |(moments, tile): (&mut [f32], &&Branch)| {
            let mut offsets = [[0.0; TILE]; 3];
            for (lane, cell) in tile.cells.clone().enumerate() {
                let [x, y, z] = offset(points[cell], tile.centre(), scale);
                [offsets[0][lane], offsets[1][lane], offsets[2][lane]] = [x, y, z];
                for (sums, factor) in moments.chunks_mut(width).zip([1.0, x * x + y * y + z * z, x, y, z]) {
                    sums.iter_mut()
                        .zip(&values[cell * width..])
                        .for_each(|(sum, value)| *sum += factor * value);
                }
            }
            offsets
        };
        let offsets = moments.par_chunks_mut(terms * width).zip(&tiles).map(of_tile).collect();
        let places = (0..)
            .zip(&tiles)
            .flat_map(|(place, tile)| std::iter::repeat_n(place, tile.cells.len()))
            .collect();
        Self { tree, values, width, scale, places, offsets, moments, terms }
    }

    /// The radius squared, in the unit of [`Self::sum`].
    pub fn height(&self, radius: f64) -> f32 {
        (radius * self.scale).powi(2) as f32
    }

    /// The sums under the dome around each cell of a tile, its own values among them.
    pub fn sum(&self, tile: &Branch, radius: f64, sums: &mut Mat<f32>) {
        let mut neighbours = Vec::new();
        self.tree.visit_near(tile, radius, &mut |near| {
            let shift = offset(near.centre(), tile.centre(), self.scale);
            neighbours.push(if near.cells.len() > self.terms && near.lies_within(tile, radius) {
                let size = self.terms * self.width;
                Neighbour { shift, cells: None, values: &self.moments[self.place(near) * size..][..size] }
            } else {
                let values = &self.values[near.cells.start * self.width..near.cells.end * self.width];
                Neighbour { shift, cells: Some(&self.offsets[self.place(near)]), values }
            });
        });
        sum_under_dome(self.height(radius), &self.offsets[self.place(tile)], &neighbours, sums);
    }

    fn place(&self, tile: &Branch) -> usize {
        self.places[tile.cells.start] as usize
    }
}

#[inline(always)]
fn offset(point: [f64; 3], origin: [f64; 3], scale: f64) -> [f32; 3] {
    let along = |axis: usize| ((point[axis] - origin[axis]) * scale) as f32;
    [along(0), along(1), along(2)]
}
