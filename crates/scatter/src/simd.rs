//! The crate's vector code, dispatched at run time.

use mscat_diffusion::lowlevel::{Precision, TILE};
use pulp::Arch;

/// Columns summed together: one cache line of doubles.
const LANES: usize = 8;
/// Powers summed in one pass over the rows.
const POWERS: usize = 4;

/// Runs `work` compiled for the widest vectors that this processor has.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

#[inline(always)]
pub(crate) fn dot(a: &[f64; TILE], b: &[f64; TILE]) -> f64 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

/// Sums of `weight * |value|^q` down each column, in double precision, where high powers do not overflow.
#[derive(Clone)]
pub(crate) struct PowerSums {
    /// For each group of columns, each group of powers.
    sums: Vec<[[f64; LANES]; POWERS]>,
    passes: usize,
}

impl PowerSums {
    pub fn new(columns: usize, highest: usize) -> Self {
        let passes = highest.div_ceil(POWERS).max(1);
        Self { sums: vec![[[0.0; LANES]; POWERS]; columns.div_ceil(LANES) * passes], passes }
    }

    /// Adds the rows of a block's tile, one weight per row.
    #[inline(always)]
    pub fn add_rows<T: Precision>(&mut self, tile: &[T], width: usize, weights: &[f64]) {
        for (group, passes) in self.sums.chunks_exact_mut(self.passes).enumerate() {
            for (pass, totals) in passes.iter_mut().enumerate() {
                let mut sums = *totals;
                for (row, &weight) in tile.chunks_exact(width).zip(weights) {
                    let sizes = row.as_chunks::<LANES>().0[group].map(|value| value.to_f64().abs());
                    let mut terms = [weight; LANES];
                    for _ in 0..pass * POWERS {
                        terms = std::array::from_fn(|lane| terms[lane] * sizes[lane]);
                    }
                    for sum in &mut sums {
                        terms = std::array::from_fn(|lane| terms[lane] * sizes[lane]);
                        *sum = std::array::from_fn(|lane| sum[lane] + terms[lane]);
                    }
                }
                *totals = sums;
            }
        }
    }

    /// The total of several, added in order so that threads cannot change it.
    pub fn total(parts: Vec<Self>) -> Self {
        let add = |mut total: Self, part: Self| {
            let terms = part.sums.as_flattened().as_flattened();
            total
                .sums
                .as_flattened_mut()
                .as_flattened_mut()
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += term);
            total
        };
        parts.into_iter().reduce(add).expect("there is at least one point")
    }

    /// The sum for the power `q`, from 1.
    pub fn get(&self, column: usize, q: usize) -> f64 {
        self.sums[column / LANES * self.passes + (q - 1) / POWERS][(q - 1) % POWERS][column % LANES]
    }
}
