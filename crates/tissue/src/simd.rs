//! The crate's vector code, dispatched at run time. Most of it gives a ring's weights between a tile and some cells.

use pulp::{Arch, Simd, WithSimd};

use crate::scales::Scales;
use crate::tiles::TILE;

/// The cells of a tile, axis by axis. They are offsets from the first of them, as shares of the reach, so that single
/// precision serves wherever the image lies.
pub(crate) struct Targets {
    origin: [f64; 3],
    scale: f64,
    axes: [[f32; TILE]; 3],
}

impl Targets {
    pub fn new(points: &[[f64; 3]], reach: f64) -> Self {
        let mut targets = Self { origin: points[0], scale: reach.recip(), axes: [[0.0; TILE]; 3] };
        for (lane, point) in points.iter().enumerate() {
            (0..3).for_each(|axis| targets.axes[axis][lane] = targets.offset(point, axis));
        }
        targets
    }

    #[inline(always)]
    fn offset(&self, point: &[f64; 3], axis: usize) -> f32 {
        ((point[axis] - self.origin[axis]) * self.scale) as f32
    }
}

/// One ring of [`Scales`]. Its weight is the lesser of two lines in the squared distance, or else 0.
#[derive(Clone, Copy)]
pub(crate) struct Ring {
    /// Each line's slope and intercept.
    rise: [f32; 2],
    fall: [f32; 2],
}

impl Ring {
    pub fn new(scales: &Scales, ring: usize) -> Self {
        let squared = |ring: usize| (scales.radii()[ring] / scales.reach()).powi(2);
        let from = |edge: usize| {
            let slope = (squared(ring) - squared(edge)).recip();
            [slope as f32, (-slope * squared(edge)) as f32]
        };
        Self { rise: ring.checked_sub(1).map_or([0.0, 1.0], from), fall: from(ring + 1) }
    }

    /// Writes the weights between each of the `sources` and the targets.
    pub fn weigh(self, targets: &Targets, sources: &[[f64; 3]], weights: &mut [[f32; TILE]]) {
        Arch::new().dispatch(Weighing { ring: self, targets, sources, weights });
    }
}

struct Weighing<'a> {
    ring: Ring,
    targets: &'a Targets,
    sources: &'a [[f64; 3]],
    weights: &'a mut [[f32; TILE]],
}

impl WithSimd for Weighing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { ring: Ring { rise, fall }, targets, sources, weights } = self;
        for (source, weights) in sources.iter().zip(weights) {
            let source = [targets.offset(source, 0), targets.offset(source, 1), targets.offset(source, 2)];
            for (register, weight) in S::as_mut_simd_f32s(weights).0.iter_mut().enumerate() {
                let mut squared = simd.splat_f32s(0.0);
                for (axis, at) in targets.axes.iter().zip(source) {
                    let gap = simd.sub_f32s(S::as_simd_f32s(axis).0[register], simd.splat_f32s(at));
                    squared = simd.mul_add_e_f32s(gap, gap, squared);
                }
                let rising = simd.mul_add_e_f32s(squared, simd.splat_f32s(rise[0]), simd.splat_f32s(rise[1]));
                let falling =
                    simd.mul_add_e_f32s(squared, simd.splat_f32s(fall[0]), simd.splat_f32s(fall[1]));
                *weight = simd.max_f32s(simd.min_f32s(rising, falling), simd.splat_f32s(0.0));
            }
        }
    }
}

/// The inner product of two columns of a tile, summed in lanes so that it vectorises.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [0.0; 8];
    for (a, b) in a[..TILE].as_chunks::<8>().0.iter().zip(b[..TILE].as_chunks::<8>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>().into()
}
