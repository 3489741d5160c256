//! Standardised points as 16-bit integers, whose inner products are exact and take half as long as those of floats.

use ndarray::{Array2, ArrayView2};

use crate::scale::FARTHEST;

/// Rows that are rounded in one loop, which is then long enough for any vector.
const RUN: usize = 32;
/// The most values that are read beyond a row.
const SPARE: usize = 7;

/// Two coordinates, which one instruction multiplies by two others and sums.
pub(crate) type Pair = [i16; 2];

/// Points on a grid whose step is about a hundredth of a standard deviation in 50 columns, and finer in fewer.
pub(crate) struct Grid {
    /// Row after row, and then [`SPARE`] zeros.
    values: Vec<i16>,
    columns: usize,
}

impl Grid {
    /// Of points that are standardised already.
    pub fn new(points: &Array2<f32>) -> Self {
        Self::standardising(points.view(), &vec![0.0; points.ncols()], &vec![1.0; points.ncols()])
    }

    /// Of `(points - means) * factors`.
    pub fn standardising<T: Copy + Into<f64>>(points: ArrayView2<T>, means: &[f64], factors: &[f64]) -> Self {
        // Adding this rounds to an integer, and leaves it in the lowest bits.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let (points, columns) = (points.as_standard_layout(), means.len());
        // A score, which is at most 1.5 times the greatest squared length, must fit 32 bits.
        let limit = (f64::from(i32::MAX) / (1.5 * columns as f64)).sqrt().floor().min(i16::MAX.into());
        let (means, factors, steps) = (means.repeat(RUN), factors.repeat(RUN), limit / FARTHEST);
        let mut values = vec![0; points.len() + SPARE];
        let runs =
            values.chunks_mut(means.len()).zip(points.as_slice().expect("standard").chunks(means.len()));
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (values, points) in runs {
                    for ((value, &x), (mean, factor)) in
                        values.iter_mut().zip(points).zip(means.iter().zip(&factors))
                    {
                        let x = (x.into() - mean) * factor * steps;
                        let x = if x < limit { x } else { limit };
                        *value = (if x > -limit { x } else { -limit } + ROUNDER).to_bits() as i16;
                    }
                }
            },
        );
        Self { values, columns }
    }

    pub fn len(&self) -> usize {
        (self.values.len() - SPARE) / self.columns
    }

    /// The pairs of a row.
    pub fn width(&self) -> usize {
        self.columns.div_ceil(2)
    }

    /// If the columns are odd, the last pair ends in a value of no meaning, which a centre multiplies by zero.
    #[inline(always)]
    pub fn pairs(&self, row: u32) -> &[Pair] {
        self.values[row as usize * self.columns..][..2 * self.width()].as_chunks().0
    }

    /// A row's pairs in fours, of which the last is filled up with values of no meaning.
    pub fn quartets(&self, row: u32) -> &[[Pair; 4]] {
        self.values[row as usize * self.columns..][..self.columns.next_multiple_of(8)]
            .as_chunks()
            .0
            .as_chunks()
            .0
    }

    pub fn squared_length(&self, row: u32) -> i32 {
        self.pairs(row).as_flattened()[..self.columns].iter().map(|&x| i32::from(x).pow(2)).sum()
    }
}

/// Points to compare cells with. The nearest has the highest score: its inner product with the cell, plus its offset.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Centres {
    pairs: Vec<Pair>,
    width: usize,
    /// Minus half of each one's squared length.
    pub offsets: Vec<i32>,
}

impl Centres {
    /// Of points that are standardised already.
    pub fn new(points: &Array2<f32>) -> Self {
        let grid = Grid::new(points);
        let (rows, width) = (0..grid.len() as u32, grid.width());
        let mut pairs: Vec<Pair> = rows.clone().flat_map(|row| grid.pairs(row)).copied().collect();
        if grid.columns % 2 == 1 {
            pairs.chunks_mut(width).for_each(|row| row[width - 1][1] = 0);
        }
        Self { pairs, width, offsets: rows.map(|row| -grid.squared_length(row) / 2).collect() }
    }

    #[inline(always)]
    pub fn pairs(&self, row: u32) -> &[Pair] {
        &self.pairs[row as usize * self.width..][..self.width]
    }
}
