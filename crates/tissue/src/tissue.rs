//! The cells of one sample, which may lie in several images.

use mscat_scatter::content_order;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::error::{Error, Result};

/// Cells with positions, one per row.
#[derive(Clone, Copy, Debug)]
pub struct Tissue<'a> {
    pub(crate) positions: ArrayView2<'a, f64>,
    pub(crate) markers: Option<ArrayView2<'a, f64>>,
    pub(crate) types: Option<&'a [Option<u32>]>,
    images: Option<&'a [u32]>,
}

impl<'a> Tissue<'a> {
    /// One image of cells at these positions, which have 2 or 3 coordinates in one unit of length.
    pub fn new(positions: ArrayView2<'a, f64>) -> Self {
        Self { positions, markers: None, types: None, images: None }
    }

    /// Gives the cells markers, one per column.
    pub fn with_markers(self, markers: ArrayView2<'a, f64>) -> Self {
        Self { markers: Some(markers), ..self }
    }

    /// Gives each cell a type, or none.
    pub fn with_types(self, types: &'a [Option<u32>]) -> Self {
        Self { types: Some(types), ..self }
    }

    /// Says which image each cell is in. Cells of different images are never linked.
    pub fn with_images(self, images: &'a [u32]) -> Self {
        Self { images: Some(images), ..self }
    }

    /// The same cells at other positions.
    pub fn at(self, positions: ArrayView2<'a, f64>) -> Self {
        Self { positions, ..self }
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.positions.nrows()
    }

    /// The rows of each image.
    pub fn images(&self) -> Result<Vec<Vec<usize>>> {
        self.check()?;
        Ok(self.by_image((0..self.cells()).collect()))
    }

    /// The positions dealt out afresh within each image, which keeps its composition and destroys its architecture.
    ///
    /// The deal depends on the seed and on what the cells hold, and not on where the image lies or how it is turned.
    pub fn shuffled_positions(&self, seed: u64) -> Result<Array2<f64>> {
        let images = self.images()?;
        let seed = seed.wrapping_add(self.cells() as u64);
        let order = match self.markers.filter(|markers| markers.ncols() > 0) {
            Some(markers) => content_order(markers, seed),
            None => {
                let code = |(row, _)| self.type_of(row).map_or(-1.0, f64::from);
                content_order(Array2::from_shape_fn((self.cells(), 1), code).view(), seed)
            }
        };
        let mut shuffled = Array2::zeros(self.positions.raw_dim());
        for (cells, places) in self.by_image(order).into_iter().zip(images) {
            for (cell, place) in cells.into_iter().zip(self.outwards(&places)) {
                shuffled.row_mut(cell).assign(&self.positions.row(place));
            }
        }
        Ok(shuffled)
    }

    /// Each image's size, as the radius of a disc or ball whose cells lie as far from their centroid.
    pub fn radii(&self) -> Result<Vec<f64>> {
        let growth = 1.0 + 2.0 / self.positions.ncols() as f64;
        let radius =
            |rows: &Vec<usize>| (growth * self.squared_offsets(rows).sum() / rows.len() as f64).sqrt();
        Ok(self.images()?.iter().map(radius).collect())
    }

    /// Keeps the rows within a radius of the cell that is nearest to their centroid, which may itself lie in a void.
    pub(crate) fn crop(&self, rows: &mut Vec<usize>, radius: f64) {
        let middle = self.positions.row(self.outwards(rows)[0]);
        let squared = |row: usize| -> f64 {
            self.positions.row(row).iter().zip(middle).map(|(a, b)| (a - b).powi(2)).sum()
        };
        rows.retain(|&row| squared(row) <= radius * radius);
    }

    pub(crate) fn type_of(&self, row: usize) -> Option<u32> {
        self.types.and_then(|types| types[row])
    }

    /// Groups the rows, keeping their order within each image.
    fn by_image(&self, mut rows: Vec<usize>) -> Vec<Vec<usize>> {
        let image = |&row: &usize| self.images.map_or(0, |images| images[row]);
        rows.sort_by_key(image);
        rows.chunk_by(|a, b| image(a) == image(b)).map(<[usize]>::to_vec).collect()
    }

    /// The rows by their distance from the centroid. Single precision keeps ties as ties when the image is turned.
    fn outwards(&self, rows: &[usize]) -> Vec<usize> {
        let distances = self.squared_offsets(rows).into_iter().map(|squared| squared as f32);
        let mut keyed: Vec<(f32, usize)> = distances.zip(rows.iter().copied()).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        keyed.into_iter().map(|(_, row)| row).collect()
    }

    /// From the centroid of these rows.
    fn squared_offsets(&self, rows: &[usize]) -> Array1<f64> {
        let positions = self.positions.select(Axis(0), rows);
        (&positions - positions.sum_axis(Axis(0)) / rows.len() as f64).pow2().sum_axis(Axis(1))
    }

    fn check(&self) -> Result<()> {
        let (cells, dimension) = self.positions.dim();
        if !(2..=3).contains(&dimension) {
            return Err(Error::Dimension(dimension));
        }
        let lengths = [
            ("rows of markers", self.markers.map(|markers| markers.nrows())),
            ("cell types", self.types.map(<[_]>::len)),
            ("names of images", self.images.map(<[_]>::len)),
        ];
        for (what, found) in lengths {
            if let Some(found) = found.filter(|&found| found != cells) {
                return Err(Error::Length { what, cells, found });
            }
        }
        check_finite("coordinate", self.positions)?;
        self.markers.map_or(Ok(()), |markers| check_finite("marker", markers))
    }
}

fn check_finite(what: &'static str, values: ArrayView2<f64>) -> Result<()> {
    if values.fold(true, |all, value| all & value.is_finite()) {
        return Ok(());
    }
    let first = values.indexed_iter().find(|(_, value)| !value.is_finite());
    first.map_or(Ok(()), |((row, column), &value)| Err(Error::NotFinite { what, row, column, value }))
}
