//! The crate's vector code, dispatched at run time. Most of it weighs the cells near a tile and sums their values.

use faer::Mat;
use pulp::{Arch, Simd, WithSimd};

use crate::tiles::TILE;

/// The rows in one product, which keeps its operands in the nearest cache.
const BATCH: usize = 64;
/// Twice this many sums stay in registers, of which some processors have only 16.
const COLUMNS: usize = 6;

/// One value for each cell of a tile.
pub(crate) type Lanes = [f32; TILE];
/// The cells of a tile, axis by axis, from its centre.
pub(crate) type Offsets = [Lanes; 3];

/// A tile that is near the targets.
pub(crate) struct Neighbour<'a> {
    /// Its centre, from theirs.
    pub shift: [f32; 3],
    /// Its cells, unless its moments stand in for them.
    pub cells: Option<&'a Offsets>,
    /// One row per cell or moment.
    pub values: &'a [f32],
}

/// For each target, sums the neighbours' values with the weight `height` - d², or 0 if that is negative.
pub(crate) fn sum_under_dome(
    height: f32,
    targets: &Offsets,
    neighbours: &[Neighbour<'_>],
    sums: &mut Mat<f32>,
) {
    sums.fill(0.0);
    Arch::new().dispatch(Summing { dome: Dome { height, targets: *targets }, neighbours, sums });
}

struct Dome {
    height: f32,
    targets: Offsets,
}

struct Summing<'a> {
    dome: Dome,
    neighbours: &'a [Neighbour<'a>],
    sums: &'a mut Mat<f32>,
}

/// Aligned, so that no register straddles two lines of the cache.
#[repr(align(64))]
struct Weights([Lanes; BATCH + TILE]);

impl WithSimd for Summing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { dome, neighbours, sums } = self;
        let corner = dome.targets.map(|axis| axis.iter().fold(0.0, |most, at| at.abs().max(most)));
        let Weights(weights) = &mut Weights([[0.0; TILE]; BATCH + TILE]);
        let (width, mut rows) = (sums.ncols(), Vec::with_capacity(weights.len()));
        for &Neighbour { shift, cells, values } in neighbours {
            if let Some(cells) = cells {
                let mut left =
                    dome.reached(simd, corner, cells, shift) & !(u64::MAX << (values.len() / width));
                while left != 0 {
                    let cell = left.trailing_zeros() as usize % TILE;
                    left &= left - 1;
                    let at =
                        [cells[0][cell] + shift[0], cells[1][cell] + shift[1], cells[2][cell] + shift[2]];
                    dome.weigh(simd, at, &mut weights[rows.len()]);
                    rows.push(&values[cell * width..]);
                }
            } else {
                dome.weigh_moments(simd, shift, &mut weights[rows.len()..]);
                rows.extend(values.chunks_exact(width));
            }
            if rows.len() >= BATCH {
                add_product(simd, weights, &rows, sums);
                rows.clear();
            }
        }
        add_product(simd, weights, &rows, sums);
    }
}

impl Dome {
    /// A bit for each cell that is within reach of the box around the targets, which has this corner.
    #[inline(always)]
    fn reached<S: Simd>(&self, simd: S, corner: [f32; 3], cells: &Offsets, shift: [f32; 3]) -> u64 {
        let mut least = [0.0; TILE];
        for (register, squared) in S::as_mut_simd_f32s(&mut least).0.iter_mut().enumerate() {
            for ((axis, shift), corner) in cells.iter().zip(shift).zip(corner) {
                let at = simd.add_f32s(S::as_simd_f32s(axis).0[register], simd.splat_f32s(shift));
                let gap = simd.sub_f32s(simd.abs_f32s(at), simd.splat_f32s(corner));
                let gap = simd.max_f32s(gap, simd.splat_f32s(0.0));
                *squared = simd.mul_add_e_f32s(gap, gap, *squared);
            }
        }
        let mut bits = 0_u32;
        for (lane, &squared) in least.iter().enumerate() {
            bits |= u32::from(squared < self.height) << lane;
        }
        bits.into()
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, at: [f32; 3], weights: &mut Lanes) {
        for (register, weight) in S::as_mut_simd_f32s(weights).0.iter_mut().enumerate() {
            let mut squared = simd.splat_f32s(0.0);
            for (axis, at) in self.targets.iter().zip(at) {
                let gap = simd.sub_f32s(S::as_simd_f32s(axis).0[register], simd.splat_f32s(at));
                squared = simd.mul_add_e_f32s(gap, gap, squared);
            }
            *weight =
                simd.max_f32s(simd.sub_f32s(simd.splat_f32s(self.height), squared), simd.splat_f32s(0.0));
        }
    }

    /// A cell at u from its tile's centre has the centre's weight, less u², plus 2u times the gap to the target.
    #[inline(always)]
    fn weigh_moments<S: Simd>(&self, simd: S, centre: [f32; 3], weights: &mut [Lanes]) {
        self.weigh(simd, centre, &mut weights[0]);
        weights[1] = [-1.0; TILE];
        for ((slopes, axis), at) in weights[2..].iter_mut().zip(&self.targets).zip(centre) {
            slopes.iter_mut().zip(axis).for_each(|(slope, target)| *slope = 2.0 * (target - at));
        }
    }
}

/// A matrix product whose rows stay where they are, since gathering them would take half as long again.
#[inline(always)]
fn add_product<S: Simd>(simd: S, weights: &[Lanes], rows: &[&[f32]], sums: &mut Mat<f32>) {
    for first in (0..sums.ncols()).step_by(COLUMNS) {
        match sums.ncols() - first {
            1 => add_columns::<S, 1>(simd, weights, rows, first, sums),
            2 => add_columns::<S, 2>(simd, weights, rows, first, sums),
            3 => add_columns::<S, 3>(simd, weights, rows, first, sums),
            4 => add_columns::<S, 4>(simd, weights, rows, first, sums),
            5 => add_columns::<S, 5>(simd, weights, rows, first, sums),
            _ => add_columns::<S, COLUMNS>(simd, weights, rows, first, sums),
        }
    }
}

#[inline(always)]
fn add_columns<S: Simd, const N: usize>(
    simd: S,
    weights: &[Lanes],
    rows: &[&[f32]],
    first: usize,
    sums: &mut Mat<f32>,
) {
    for low in (0..TILE / S::F32_LANES).step_by(2) {
        let mut totals = [[simd.splat_f32s(0.0); 2]; N];
        for (weights, row) in weights.iter().zip(rows) {
            let weights = &S::as_simd_f32s(weights).0[low..low + 2];
            for (totals, &value) in totals.iter_mut().zip(&row[first..first + N]) {
                totals[0] = simd.mul_add_e_f32s(weights[0], simd.splat_f32s(value), totals[0]);
                totals[1] = simd.mul_add_e_f32s(weights[1], simd.splat_f32s(value), totals[1]);
            }
        }
        for (column, totals) in totals.into_iter().enumerate() {
            let sums = &mut S::as_mut_simd_f32s(sums.col_as_slice_mut(first + column)).0[low..low + 2];
            sums[0] = simd.add_f32s(sums[0], totals[0]);
            sums[1] = simd.add_f32s(sums[1], totals[1]);
        }
    }
}

/// The inner product of two columns of a tile, summed in lanes so that it vectorises.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [0.0; 8];
    for (a, b) in a[..TILE].as_chunks::<8>().0.iter().zip(b[..TILE].as_chunks::<8>().0) {
        sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
    }
    sums.iter().sum::<f32>().into()
}
