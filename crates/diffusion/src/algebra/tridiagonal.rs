//! Single eigenpairs of a symmetric tridiagonal matrix, each in linear time. faer finds only all of them at once.

use rayon::prelude::*;

use super::simd::vectorised;

/// Eigenvalues that are sought together, which hides the wait for each division.
const LANES: usize = 32;
/// Stands in for a pivot of zero.
const TINY: f64 = 1e-150;

/// Its largest entries must be near 1.
pub(crate) struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// The entry below each of those. The last is zero.
    pub below: Vec<f64>,
}

#[inline(always)]
fn pivot(shifted: f64, link: f64, previous: f64) -> f64 {
    let pivot = shifted - link * link / previous;
    if pivot.abs() < TINY { -TINY } else { pivot }
}

impl Tridiagonal {
    /// The eigenvalues of these ranks from the lowest, by bisection: as many pivots are negative as lie below a shift.
    pub fn values(&self, ranks: &[usize]) -> Vec<f64> {
        let largest = |entries: &[f64]| entries.iter().fold(0.0, |most: f64, entry| most.max(entry.abs()));
        let bound = largest(&self.diagonal) + 2.0 * largest(&self.below);
        let bisect = |ranks: &[usize]| {
            let mut middles = [0.0; LANES];
            for halvings in 1..=f64::MANTISSA_DIGITS as i32 + 2 {
                let (counts, step) = (self.count_below(&middles), bound / 2f64.powi(halvings));
                for ((middle, count), &rank) in middles.iter_mut().zip(counts).zip(ranks) {
                    *middle += if count > rank as f64 { -step } else { step };
                }
            }
            middles.into_iter().take(ranks.len())
        };
        ranks.par_chunks(LANES).flat_map_iter(bisect).collect()
    }

    fn count_below(&self, shifts: &[f64; LANES]) -> [f64; LANES] {
        vectorised(
            #[inline(always)]
            || {
                let (mut pivots, mut counts, mut link) = ([1.0; LANES], [0.0; LANES], 0.0);
                for (entry, &next) in self.diagonal.iter().zip(&self.below) {
                    for lane in 0..LANES {
                        pivots[lane] = pivot(entry - shifts[lane], link, pivots[lane]);
                        counts[lane] += if pivots[lane] < 0.0 { 1.0 } else { 0.0 };
                    }
                    link = next;
                }
                counts
            },
        )
    }

    /// Writes the unit eigenvector of a simple eigenvalue, and gives the largest entry of its residual.
    ///
    /// The matrix is factorised from both ends, and the vector grows outwards from the row where they agree best.
    pub fn vector(&self, value: f64, vector: &mut [f64]) -> f64 {
        let (size, below, shifted) = (vector.len(), &self.below, |row: usize| self.diagonal[row] - value);
        let above = |row: usize| row.checked_sub(1).map_or(0.0, |row| below[row]);
        let (mut down, mut up) = (vec![1.0; size + 1], vec![1.0; size + 1]);
        for (row, back) in (0..size).zip((0..size).rev()) {
            down[row + 1] = pivot(shifted(row), above(row), down[row]);
            up[back] = pivot(shifted(back), below[back], up[back + 1]);
        }
        let twist = |row: usize| (down[row + 1] + up[row] - shifted(row)).abs();
        let start = (0..size).min_by(|&a, &b| twist(a).total_cmp(&twist(b))).expect("there are rows");
        vector[start] = 1.0;
        (0..start).rev().for_each(|row| vector[row] = -below[row] / down[row + 1] * vector[row + 1]);
        (start + 1..size).for_each(|row| vector[row] = -above(row) / up[row] * vector[row - 1]);
        let length = vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        if !length.is_finite() {
            return f64::INFINITY;
        }
        vector.iter_mut().for_each(|entry| *entry /= length);
        let at = |row: usize| vector.get(row).copied().unwrap_or(0.0);
        let residual =
            |row| above(row) * at(row.wrapping_sub(1)) + shifted(row) * at(row) + below[row] * at(row + 1);
        (0..size).map(|row| residual(row).abs()).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn a_string_has_its_sines() {
        let size = 101;
        let below = (1..=size).map(|row| if row < size { -1.0 } else { 0.0 }).collect();
        let (string, ranks) = (Tridiagonal { diagonal: vec![2.0; size], below }, Vec::from_iter(0..size));
        for (rank, value) in string.values(&ranks).into_iter().enumerate() {
            let (angle, mut vector) = (PI * (rank + 1) as f64 / (size + 1) as f64, vec![0.0; size]);
            assert!(
                (value - (2.0 - 2.0 * angle.cos())).abs() < 1e-14
                    && string.vector(value, &mut vector) < 1e-13
            );
            let overlap: f64 =
                (1..).zip(vector).map(|(row, entry)| entry * (angle * f64::from(row)).sin()).sum();
            assert!((overlap.powi(2) / ((size + 1) as f64 / 2.0) - 1.0).abs() < 1e-12, "rank {rank}");
        }
    }
}
