//! Validated points, reduced to their distinct locations.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::Error;

/// Coordinates are scaled to an extent near 2 to this power, where no squared distance overflows and
/// the most room is left below. Scaling by a power of two rounds nothing.
pub(crate) const EXTENT_EXPONENT: i32 = 400;
/// Work on fewer coordinates than this is not worth sharing between threads.
pub(crate) const SERIAL_VALUES: usize = 1 << 16;

/// The distinct locations of a cloud, in an order that does not depend on the order of its rows.
#[derive(Debug, Clone)]
pub(crate) struct Locations {
    pub dimension: usize,
    /// What the user's coordinates were multiplied by.
    pub scale: f64,
    coordinates: Vec<f64>,
    /// The location of each row.
    pub location_of: Vec<u32>,
}

impl Locations {
    /// Fails unless the points are finite and stand at `needed` locations or more.
    pub fn new(points: ArrayView2<f64>, needed: usize) -> Result<Self, Error> {
        let dimension = points.ncols();
        if dimension == 0 {
            return Err(Error::NoColumns);
        }
        let points = points.as_standard_layout();
        let values = points.as_slice().expect("the layout is standard");
        require_finite(values, dimension)?;
        let (scale, varies) = scale_and_varying_columns(values, dimension);

        let row = |index: u32| &values[index as usize * dimension..][..dimension];
        // Adding zero turns -0 into 0.
        let mut sorted: Vec<(f64, u32)> =
            values.iter().step_by(dimension).map(|x| x + 0.0).zip(0..).collect();
        let compare = |a: &(f64, u32), b: &(f64, u32)| {
            a.0.total_cmp(&b.0).then_with(|| row(a.1).partial_cmp(row(b.1)).expect("finite"))
        };
        if values.len() < SERIAL_VALUES {
            sorted.sort_unstable_by(compare);
        } else {
            sorted.par_sort_unstable_by(compare);
        }

        let (mut firsts, mut location_of) = (Vec::with_capacity(sorted.len()), vec![0; sorted.len()]);
        for (location, copies) in (0..).zip(sorted.chunk_by(|a, b| a.0 == b.0 && row(a.1) == row(b.1))) {
            firsts.push(copies[0].1);
            copies.iter().for_each(|copy| location_of[copy.1 as usize] = location);
        }
        let coordinates = gathered(&firsts, dimension, |first, point| {
            for ((to, x), &varies) in point.iter_mut().zip(row(first)).zip(&varies) {
                *to = if varies { x * scale + 0.0 } else { 0.0 };
            }
        });
        let cloud = Self { dimension, scale, coordinates, location_of };
        if cloud.len() < needed {
            return Err(Error::TooFewLocations { found: cloud.len(), needed });
        }
        Ok(cloud)
    }

    /// The number of locations.
    pub fn len(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    #[inline(always)]
    pub fn point(&self, location: usize) -> &[f64] {
        &self.coordinates[location * self.dimension..][..self.dimension]
    }

    /// Summed in column order and unfused, so that distances tie where SciPy's do.
    #[inline(always)]
    pub fn squared_distance(&self, a: usize, b: usize) -> f64 {
        self.point(a).iter().zip(self.point(b)).map(|(x, y)| (x - y) * (x - y)).sum()
    }

    /// Reads a value from each cache line of these locations, so that all come from memory at once and not in turn.
    #[cfg(feature = "hnsw")]
    pub fn fetch(&self, locations: &[u32]) {
        let lines = locations.iter().flat_map(|&location| self.point(location as usize).iter().step_by(8));
        std::hint::black_box(lines.fold(0, |bits, value| bits ^ value.to_bits()));
    }

    /// Renumbers the locations, so that the one that was `order[i]` becomes `i`.
    pub fn reorder(&mut self, order: &[u32]) {
        self.coordinates =
            gathered(order, self.dimension, |old, point| point.copy_from_slice(self.point(old as usize)));
        let mut renumbered = vec![0; order.len()];
        (0..).zip(order).for_each(|(new, &old)| renumbered[old as usize] = new);
        self.location_of.iter_mut().for_each(|location| *location = renumbered[*location as usize]);
    }

    /// The rows that stand at each location.
    pub fn copies(&self) -> Copies {
        let mut starts = vec![0; self.len() + 1];
        self.location_of.iter().for_each(|&location| starts[location as usize] += 1);
        for location in 0..self.len() {
            starts[location + 1] += starts[location];
        }
        let mut rows = vec![0; self.location_of.len()];
        for (row, &location) in self.location_of.iter().enumerate().rev() {
            starts[location as usize] -= 1;
            rows[starts[location as usize] as usize] = row as u32;
        }
        Copies { starts, rows }
    }

    /// Spreads one value per location into one value per row.
    pub fn by_row<T: Copy>(&self, by_location: &[T]) -> Vec<T> {
        self.location_of.iter().map(|&location| by_location[location as usize]).collect()
    }
}

/// One point for each source, which `fill` writes. A large cloud's sources are far apart, so threads share the waiting.
fn gathered(sources: &[u32], dimension: usize, fill: impl Fn(u32, &mut [f64]) + Sync) -> Vec<f64> {
    let mut coordinates = vec![0.0; sources.len() * dimension];
    let points = coordinates.par_chunks_mut(dimension).zip(sources);
    points.with_min_len(SERIAL_VALUES.div_ceil(dimension)).for_each(|(point, &source)| fill(source, point));
    coordinates
}

/// Rows grouped by location.
pub(crate) struct Copies {
    starts: Vec<u32>,
    pub rows: Vec<u32>,
}

impl Copies {
    pub fn at(&self, location: u32) -> &[u32] {
        &self.rows[self.starts[location as usize] as usize..self.starts[location as usize + 1] as usize]
    }
}

pub(crate) fn require_finite(values: &[f64], columns: usize) -> Result<(), Error> {
    match values.iter().position(|x| !x.is_finite()) {
        Some(at) => Err(Error::NotFinite { row: at / columns, column: at % columns, value: values[at] }),
        None => Ok(()),
    }
}

/// A constant column may be huge beside the cloud's extent, so it is dropped instead of scaled.
fn scale_and_varying_columns(values: &[f64], dimension: usize) -> (f64, Vec<bool>) {
    let first = values.get(..dimension).unwrap_or_default();
    let mut extents = vec![0.0f64; dimension];
    for row in values.chunks_exact(dimension) {
        for ((extent, x), origin) in extents.iter_mut().zip(row).zip(first) {
            *extent = extent.max((x - origin).abs());
        }
    }
    let extent = extents.iter().copied().fold(0.0, f64::max).clamp(f64::MIN_POSITIVE, f64::MAX);
    let exponent = (EXTENT_EXPONENT - extent.log2().ceil() as i32).min(1000);
    (2f64.powi(exponent), extents.iter().map(|&extent| extent > 0.0).collect())
}
