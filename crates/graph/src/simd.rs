//! The crate's vector code. Everything here is inlined into a caller that pulp has dispatched.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

/// One coordinate of a panel of points: 64 in `f32`, or 32 in `f64`.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Strip([u8; 256]);

// SAFETY: a strip is plain bytes, and its size is a multiple of its alignment, so it has no padding.
unsafe impl Zeroable for Strip {}
unsafe impl Pod for Strip {}

impl Strip {
    #[inline(always)]
    pub fn view<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    pub fn view_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

/// The two precisions.
pub(crate) trait Float: Pod {
    type Vector<S: Simd>: Pod;
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    /// `sum + (a - b)²`.
    fn add_square<S: Simd>(
        simd: S,
        sum: Self::Vector<S>,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
    ) -> Self::Vector<S>;
    /// `(exp(-a) + exp(-b)) / 2` for `a, b ≥ 0`, or zero where that is negligible. Free of branches and
    /// calls, so that loops over it vectorise.
    fn mean_decay(a: Self, b: Self) -> Self;
    fn rounded(value: f64) -> Self;
}

macro_rules! real {
    ($real:ty, $vector:ident, $splat:ident, $sub:ident, $fma:ident, degree $degree:literal, flush $flush:literal) => {
        impl Float for $real {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn add_square<S: Simd>(simd: S, sum: S::$vector, a: S::$vector, b: S::$vector) -> S::$vector {
                let difference = simd.$sub(a, b);
                simd.$fma(difference, difference, sum)
            }

            #[inline(always)]
            fn rounded(value: f64) -> Self {
                value as $real
            }

            #[inline(always)]
            fn mean_decay(a: Self, b: Self) -> Self {
                /// `exp(-x) / 2`, as `2ⁿ exp(r) / 2` with `|r| ≤ ln(2) / 2`.
                #[inline(always)]
                fn half_decay(x: $real) -> $real {
                    const FRACTION_BITS: u32 = <$real>::MANTISSA_DIGITS - 1;
                    // Adding this rounds to an integer and leaves it in the lowest bits.
                    const ROUNDER: $real = (3u64 << (FRACTION_BITS - 1)) as $real;
                    const FARTHEST: $real = (-2 * <$real>::MIN_EXP / 3) as $real;
                    const LN_2: $real = std::f64::consts::LN_2 as $real;
                    const LN_2_REST: $real = ((std::f64::consts::LN_2 - LN_2 as f64) + LN_2_TAIL) as $real;
                    let x = if x < FARTHEST { x } else { FARTHEST };
                    let rounded = x.mul_add(-std::f64::consts::LOG2_E as $real, ROUNDER);
                    let n = rounded - ROUNDER;
                    let r = n.mul_add(-LN_2_REST, n.mul_add(-LN_2, -x));
                    let mut series = HALF_TAYLOR[$degree] as $real;
                    for power in (0..$degree).rev() {
                        series = series.mul_add(r, HALF_TAYLOR[power] as $real);
                    }
                    <$real>::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
                }
                let mean = half_decay(a) + half_decay(b);
                if mean < $flush { 0.0 } else { mean }
            }
        }
    };
}

real!(f32, f32s, splat_f32s, sub_f32s, mul_add_e_f32s, degree 7, flush 1e-15);
real!(f64, f64s, splat_f64s, sub_f64s, mul_add_e_f64s, degree 12, flush 1e-30);

/// What rounding ln 2 to `f64` loses.
const LN_2_TAIL: f64 = 2.319_046_813_846_299_6e-17;

/// The Taylor coefficients of `exp(r) / 2`.
const HALF_TAYLOR: [f64; 13] = {
    let mut coefficients = [0.5; 13];
    let mut power = 1;
    while power < 13 {
        coefficients[power] = coefficients[power - 1] / power as f64;
        power += 1;
    }
    coefficients
};

/// How many points [`squared_distances`] takes at once.
pub(crate) const BATCH: usize = 4;

/// Squared distances, by direct differences, from each of `points` to every point of a panel.
#[inline(always)]
pub(crate) fn squared_distances<T: Float, S: Simd>(
    simd: S,
    points: [&[T]; BATCH],
    panel: &[Strip],
    distances: &mut [Strip; BATCH],
) {
    if S::REGISTER_COUNT >= 32 {
        register_tiles::<T, S, 4>(simd, points, panel, distances);
    } else {
        register_tiles::<T, S, 2>(simd, points, panel, distances);
    }
}

#[inline(always)]
fn register_tiles<T: Float, S: Simd, const VECTORS: usize>(
    simd: S,
    points: [&[T]; BATCH],
    panel: &[Strip],
    distances: &mut [Strip; BATCH],
) {
    let [a, b, c, d] = points;
    for first in (0..size_of::<Strip>() / size_of::<T::Vector<S>>()).step_by(VECTORS) {
        let mut sums = [[T::Vector::<S>::zeroed(); VECTORS]; BATCH];
        for ((((strip, &a), &b), &c), &d) in panel.iter().zip(a).zip(b).zip(c).zip(d) {
            let others = &strip.view::<T::Vector<S>>()[first..first + VECTORS];
            for (sums, coordinate) in sums.iter_mut().zip([a, b, c, d]) {
                let coordinate = T::splat(simd, coordinate);
                for (sum, &other) in sums.iter_mut().zip(others) {
                    *sum = T::add_square(simd, *sum, coordinate, other);
                }
            }
        }
        for point in 0..BATCH {
            distances[point].view_mut()[first..first + VECTORS].copy_from_slice(&sums[point]);
        }
    }
}

/// In each lane, the inner product of two pairs of 16-bit integers.
#[inline(always)]
pub fn multiply_pairs<S: Simd>(simd: S, a: S::u32s, b: S::u32s) -> S::u32s {
    #[cfg(target_arch = "x86_64")]
    {
        use bytemuck::cast;
        let any: &dyn std::any::Any = &simd;
        if let Some(avx512) = any.downcast_ref::<pulp::x86::V4>() {
            return cast(avx512.multiply_wrapping_add_adjacent_i16x32(cast(a), cast(b)));
        } else if let Some(avx2) = any.downcast_ref::<pulp::x86::V3>() {
            return cast(avx2.multiply_wrapping_add_adjacent_i16x16(cast(a), cast(b)));
        }
    }
    let (mut products, factors) = ([simd.splat_u32s(0)], [[a], [b]]);
    let (a, b): (&[[i16; 2]], &[[i16; 2]]) = (cast_slice(&factors[0]), cast_slice(&factors[1]));
    for (product, (a, b)) in cast_slice_mut::<_, i32>(&mut products).iter_mut().zip(a.iter().zip(b)) {
        *product = i32::from(a[0]) * i32::from(b[0]) + i32::from(a[1]) * i32::from(b[1]);
    }
    products[0]
}

/// Squared distances from every `f32` point of a panel to a box, given as `[low, high]` on each axis.
#[inline(always)]
pub(crate) fn squared_gaps<S: Simd>(simd: S, panel: &[Strip], bounds: &[[f32; 2]]) -> Strip {
    let mut gaps = Strip::zeroed();
    for (strip, &[low, high]) in panel.iter().zip(bounds) {
        let (low, high) = (simd.splat_f32s(low), simd.splat_f32s(high));
        for (gap, &x) in gaps.view_mut::<S::f32s>().iter_mut().zip(strip.view()) {
            *gap = f32::add_square(simd, *gap, x, simd.min_f32s(simd.max_f32s(x, low), high));
        }
    }
    gaps
}

/// One bit for each `f32` of `values` that is at most its counterpart in `limits`.
#[inline(always)]
pub(crate) fn at_most_each<S: Simd>(simd: S, values: &Strip, limits: &Strip) -> u64 {
    let mut bits = 0;
    for (index, (&value, &limit)) in values.view().iter().zip(limits.view()).enumerate() {
        bits |= lane_bits(simd, simd.less_than_or_equal_f32s(value, limit)) << (index * S::F32_LANES);
    }
    bits
}

/// One bit for each `f32` of `values` that is at most `limit`.
#[inline(always)]
pub(crate) fn at_most<S: Simd>(simd: S, values: &Strip, limit: f32) -> u64 {
    let mut limits = Strip::zeroed();
    limits.view_mut().fill(simd.splat_f32s(limit));
    at_most_each(simd, values, &limits)
}

#[inline(always)]
fn lane_bits<S: Simd>(simd: S, mask: S::m32s) -> u64 {
    // An AVX-512 mask is a bit a lane already.
    if let &[low, high] = bytemuck::bytes_of(&mask) {
        return u16::from_le_bytes([low, high]).into();
    }
    const POWERS: [f32; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
    let powers = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&POWERS[..S::F32_LANES]));
    simd.reduce_sum_f32s(simd.select_f32s(mask, powers, simd.splat_f32s(0.0))) as u64
}

/// Puts `value` among the ascending `values` and drops the greatest, with no branch to mispredict.
#[inline(always)]
pub(crate) fn insert_sorted(values: &mut [f32], value: f32) {
    let mut previous = 0.0;
    for slot in values {
        let raised = if previous > value { previous } else { value };
        previous = *slot;
        *slot = if previous < raised { previous } else { raised };
    }
}

/// `atan2(y, x)` in units of 45°, from -4 to 4. Free of branches and calls, so that loops over it vectorise.
#[inline(always)]
pub(crate) fn eighths_of_a_turn(y: f32, x: f32) -> f32 {
    // The polynomial for atan(t) / t in t², on 0 ≤ t ≤ 1, from the highest power down (Abramowitz and Stegun, 4.4.49).
    const SERIES: [f32; 9] = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let tangent = short / (long + f32::MIN_POSITIVE);
    let mut series = 0.0;
    for coefficient in SERIES {
        series = series * (tangent * tangent) + coefficient;
    }
    let angle = series * tangent * (4.0 * std::f32::consts::FRAC_1_PI);
    let angle = if steep { 2.0 - angle } else { angle };
    (if x < 0.0 { 4.0 - angle } else { angle }).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_distances_and_masks<S: Simd>(simd: S) {
        let mut panel = [Strip::zeroed(); 2];
        panel[0].view_mut().iter_mut().zip(0u8..).for_each(|(x, lane): (&mut f32, _)| *x = lane.into());
        let mut distances = [Strip::zeroed(); BATCH];
        let points: [&[f32]; BATCH] = [&[0.0, 0.0], &[20.0, 3.0], &[63.0, 4.0], &[9.0, 6.0]];
        squared_distances(simd, points, &panel, &mut distances);
        assert_eq!(distances.map(|strip| at_most(simd, &strip, 25.0)), [0x3f, 0x1ff << 16, 0xf << 60, 0]);
        assert_eq!(at_most(simd, &squared_gaps(simd, &panel, &[[8.0, 11.0], [1.0, 2.0]]), 2.0), 0x3f << 7);
    }

    /// The other tests meet only the widest instructions that the processor has.
    #[test]
    fn narrower_instruction_sets_agree() {
        check_distances_and_masks(pulp::Scalar::new());
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            check_distances_and_masks(avx2);
        }
    }
}
