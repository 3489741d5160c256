//! The inner loops, compiled for each instruction set and chosen at run time.
//!
//! Most work on fixed arrays of [`LANES`] values, whatever the width of the processor's vectors.

use std::array::from_fn;
use std::f32::consts::FRAC_PI_2;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use num_complex::{Complex, Complex32};
use pulp::{Arch, Simd, WithSimd};

use crate::lanes::{Lanes, Register, Vector, on_lanes};
use crate::real::Real;

pub(crate) const LANES: usize = 16;
/// The complex values in [`LANES`] real ones.
pub(crate) const PAIRS: usize = LANES / 2;

/// The levels that a trace is compared with together.
pub(crate) const LEVELS: usize = 8;

/// The frames of an image that are averaged together, so that each value is loaded once for them all.
pub(crate) const FRAMES: usize = 4;

/// The bound makes the closure `FnOnce` itself. Any other kind is called through a shim that is not always
/// inlined, and then silently runs without the vector instructions.
#[inline(always)]
pub(crate) fn dispatch(work: impl FnOnce()) {
    Arch::new().dispatch(work);
}

macro_rules! vectorised {
    ($body:block) => {
        $crate::simd::dispatch(
            #[inline(always)]
            move || $body,
        )
    };
}

pub(crate) use vectorised;

#[inline(always)]
fn load<T, const N: usize>(values: &[T], start: usize) -> &[T; N] {
    values[start..start + N].try_into().expect("the slice has N values")
}

#[inline(always)]
fn add<T: Real>(a: [T; LANES], b: [T; LANES]) -> [T; LANES] {
    from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
fn scaled<T: Real>(values: [T; LANES], factor: T) -> [T; LANES] {
    from_fn(|lane| values[lane] * factor)
}

/// Fills the whole vectors of `out` from the start of `values`.
#[inline(always)]
pub(crate) fn copy_vectors<T: Real>(values: &[T], out: &mut [T]) {
    for (out, values) in out.as_chunks_mut::<LANES>().0.iter_mut().zip(values.as_chunks().0) {
        *out = *values;
        // Left alone, the compiler calls `memcpy`, which is slow for a few vectors.
        std::hint::black_box(());
    }
}

/// Fills all of `out` from the start of `values`.
#[inline(always)]
pub(crate) fn copy_start<T: Real>(values: &[T], out: &mut [T]) {
    let values = &values[..out.len()];
    copy_vectors(values, out);
    match (out.last_chunk_mut::<LANES>(), values.last_chunk()) {
        (Some(out), Some(values)) => *out = *values,
        _ => out.copy_from_slice(values),
    }
}

/// Adds to the whole vectors of `sums` a multiple of the start of `values`.
#[inline(always)]
pub(crate) fn add_multiple<T: Real>(sums: &mut [T], values: &[T], factor: T) {
    for (sums, &values) in sums.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
        *sums = add(*sums, scaled(values, factor));
        // Left alone, the compiler vectorises across the vectors too, with gathers.
        std::hint::black_box(());
    }
}

/// Real weights on a vector of complex values.
pub(crate) struct Term<T> {
    pub weights: [T; PAIRS],
    /// Where the values start.
    pub start: u32,
    /// The vector of the result that the products are added to.
    pub vector: u32,
    /// Where that vector would start if the result were in plain order.
    pub plain: u32,
}

/// Makes `out` the sum of the terms.
pub(crate) fn add_products<T: Real>(terms: &[Term<T>], values: &[T], out: &mut [T]) {
    vectorised!({
        out.fill(T::zero());
        let out = out.as_chunks_mut::<LANES>().0;
        for term in terms {
            let (values, weights) = (*load::<T, LANES>(values, term.start as usize), term.weights);
            let sum = &mut out[term.vector as usize];
            *sum = from_fn(|lane| sum[lane] + weights[lane / 2] * values[lane]);
        }
    })
}

/// The adjoint of [`add_products`], added to `values`.
pub(crate) fn spread_products<T: Real>(terms: &[Term<T>], gradient: &[T], values: &mut [T]) {
    vectorised!({
        for term in terms {
            let (from, weights) = (*load::<T, LANES>(gradient, term.plain as usize), term.weights);
            let old = *load::<T, LANES>(values, term.start as usize);
            let new: [T; LANES] = from_fn(|lane| old[lane] + weights[lane / 2] * from[lane]);
            values[term.start as usize..][..LANES].copy_from_slice(&new);
        }
    })
}

pub(crate) fn modulus<T: Real>(values: &[Complex<T>], out: &mut [T]) {
    vectorised!({
        for (out, value) in out.iter_mut().zip(values) {
            *out = (value.re * value.re + value.im * value.im).sqrt();
        }
    })
}

/// Replaces each value by its direction, times the gradient with respect to its modulus.
pub(crate) fn modulus_adjoint<T: Real>(values: &mut [Complex<T>], gradient: &[T]) {
    vectorised!({
        for (value, &gradient) in values.iter_mut().zip(gradient) {
            let size = (value.re * value.re + value.im * value.im).sqrt();
            let inverse = if size > T::zero() { size.recip() } else { T::zero() };
            *value = *value * inverse * gradient;
        }
    })
}

/// Each value over its modulus, fading to zero below `faint`.
pub(crate) fn unit_phases(values: &[Complex32], faint: f32) -> Vec<Complex32> {
    let mut phases = values.to_vec();
    let out = &mut phases[..];
    vectorised!({
        for value in out {
            *value *= (value.norm_sqr().sqrt() + faint).recip();
        }
    });
    phases
}

pub(crate) fn multiply(values: &mut [Complex32], factors: &[Complex32]) {
    vectorised!({
        for (value, factor) in values.iter_mut().zip(factors) {
            *value *= factor;
        }
    })
}

/// The sum of `a` times the conjugate of `b`.
pub(crate) fn inner_product(a: &[Complex32], b: &[Complex32]) -> Complex32 {
    Arch::new().dispatch(InnerProduct(a, b))
}

struct InnerProduct<'a>(&'a [Complex32], &'a [Complex32]);

impl WithSimd for InnerProduct<'_> {
    type Output = Complex32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Complex32 {
        let ((a, rest_of_a), (b, rest_of_b)) = (S::as_simd_c32s(self.0), S::as_simd_c32s(self.1));
        let mut sums =
            simd.conj_mul_e_c32s(simd.partial_load_c32s(rest_of_b), simd.partial_load_c32s(rest_of_a));
        for (&a, &b) in a.iter().zip(b) {
            sums = simd.add_c32s(sums, simd.conj_mul_e_c32s(b, a));
        }
        simd.reduce_sum_c32s(sums)
    }
}

/// How many of the values lie above each of up to [`LEVELS`] levels.
pub(crate) fn count_above(values: &[f32], levels: &[f32]) -> [u32; LEVELS] {
    let (mut counts, mut padded) = ([0; LEVELS], [0.0; LEVELS]);
    padded[..levels.len()].copy_from_slice(levels);
    let out = &mut counts;
    vectorised!({
        let mut counts = [0; LEVELS];
        for &value in values {
            counts = from_fn(|level| counts[level] + u32::from(value > padded[level]));
        }
        *out = counts;
    });
    counts
}

/// Replaces each share by the arcsine of its root, which is half the arccosine of `1 - 2 * share`.
pub(crate) fn take_arcsines_of_roots(shares: &mut [f32]) {
    // acos(x) / sqrt(1 - x) on 0 ≤ x ≤ 1, from the highest power down (Abramowitz and Stegun, 4.4.46).
    const SERIES: [f32; 8] = [
        -0.001_262_491_1,
        0.006_670_09,
        -0.017_088_126,
        0.030_891_88,
        -0.050_174_303,
        0.088_978_99,
        -0.214_598_8,
        FRAC_PI_2,
    ];
    vectorised!({
        for share in shares {
            let least = if *share < 0.5 { *share } else { (1.0 - *share).max(0.0) };
            let mut series = 0.0;
            for coefficient in SERIES {
                series = series * (1.0 - 2.0 * least) + coefficient;
            }
            let angle = (0.5 * least).sqrt() * series;
            *share = if *share < 0.5 { angle } else { FRAC_PI_2 - angle };
        }
    })
}

/// Writes the conjugates of `values` backwards.
pub(crate) fn mirror<T: Real>(values: &[Complex<T>], out: &mut [Complex<T>]) {
    vectorised!({
        for (out, value) in out.iter_mut().zip(values.iter().rev()) {
            *out = value.conj();
        }
    })
}

/// For each start, the sum of `taps`, which fill whole pairs of vectors, times the values from there on.
pub(crate) fn filter_values<T: Real>(
    taps: &[T],
    starts: impl Iterator<Item = usize>,
    values: &[T],
    out: &mut [T],
) {
    on_lanes(SeriesFrames { taps, starts, values, out });
}

struct SeriesFrames<'a, T, I> {
    taps: &'a [T],
    starts: I,
    values: &'a [T],
    out: &'a mut [T],
}

impl<T: Real, I: Iterator<Item = usize>> WithSimd for SeriesFrames<'_, T, I> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (v, taps): (_, &[[Register<S>; 2]]) = (Lanes::<S, T>::new(simd), cast_slice(self.taps));
        for (out, start) in self.out.iter_mut().zip(self.starts) {
            let values: &[[Register<S>; 2]] = cast_slice(&self.values[start..][..self.taps.len()]);
            let [mut even, mut odd] = [Register::<S>::zeroed(); 2];
            for (taps, values) in taps.iter().zip(values) {
                (even, odd) =
                    (v.product_plus(taps[0], values[0], even), v.product_plus(taps[1], values[1], odd));
            }
            *out = v.total(v.add(even, odd));
        }
    }
}

/// For each of `count` frames, the sum of `taps` times the rows from its start on, round the circle. Reads and writes
/// up to [`LANES`] past the end.
pub(crate) fn filter_columns<T: Real>(
    taps: &[[T; FRAMES]],
    starts: impl Iterator<Item = usize>,
    count: usize,
    [rows, columns]: [usize; 2],
    values: &[T],
    out: &mut [T],
) {
    for (frames, start) in
        (0..count).step_by(FRAMES).map(|first| first..count.min(first + FRAMES)).zip(starts.step_by(FRAMES))
    {
        let (head, tail) = taps.split_at(taps.len().min(rows - start));
        let runs = [(head, &values[start * columns..]), (tail, values)];
        on_lanes(ImageFrames { runs, columns, count: frames.len(), out: &mut out[frames.start * columns..] });
    }
}

/// Up to [`FRAMES`] frames of an image.
struct ImageFrames<'a, T> {
    /// Taps, and the rows that they weight.
    runs: [(&'a [[T; FRAMES]], &'a [T]); 2],
    columns: usize,
    count: usize,
    out: &'a mut [T],
}

impl<T: Real> WithSimd for ImageFrames<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        // Where there are registers for it, two strips at a time hide the latency of each sum.
        let is_wide = S::REGISTER_COUNT * size_of::<S::f32s>() >= 4 * FRAMES * size_of::<Vector<T>>();
        // From the right, so that what hangs over the end of a frame is written before the next frame's start.
        let mut left = self.columns.div_ceil(LANES);
        while is_wide && left >= 2 {
            left -= 2;
            self.strips::<S, 2>(Lanes::new(simd), left * LANES);
        }
        for strip in (0..left).rev() {
            self.strips::<S, 1>(Lanes::new(simd), strip * LANES);
        }
    }
}

impl<T: Real> ImageFrames<'_, T> {
    #[inline(always)]
    fn strips<S: Simd, const STRIPS: usize>(&mut self, v: Lanes<S, T>, column: usize) {
        let mut sums = [[Vector::<T>::zeroed(); STRIPS]; FRAMES];
        for (taps, rows) in self.runs {
            for (row, taps) in taps.iter().enumerate() {
                let values: &[Register<S>] =
                    cast_slice(&rows[row * self.columns + column..][..STRIPS * LANES]);
                for frame in 0..FRAMES {
                    for (sum, &value) in cast_slice_mut(&mut sums[frame]).iter_mut().zip(values) {
                        *sum = v.product_plus(value, v.splat(taps[frame]), *sum);
                    }
                }
            }
        }
        for frame in 0..FRAMES {
            if frame < self.count {
                let sums = sums[frame];
                self.out[frame * self.columns + column..][..STRIPS * LANES]
                    .copy_from_slice(cast_slice(&sums));
            }
        }
    }
}

/// The adjoint of [`filter_values`], added to `values`, round the circle.
pub(crate) fn spread_values<T: Real>(
    taps: &[T],
    starts: impl Iterator<Item = usize>,
    frames: &[T],
    values: &mut [T],
) {
    vectorised!({
        for (&frame, start) in frames.iter().zip(starts) {
            let (head, tail) = taps.split_at(taps.len().min(values.len() - start));
            for (taps, start) in [(head, start), (tail, 0)] {
                values[start..].iter_mut().zip(taps).for_each(|(sum, &tap)| *sum += frame * tap);
            }
        }
    })
}

/// The adjoint of [`filter_columns`], added to `values`.
pub(crate) fn spread_columns<T: Real>(
    taps: &[[T; FRAMES]],
    starts: impl Iterator<Item = usize>,
    count: usize,
    [rows, columns]: [usize; 2],
    frames: &[T],
    values: &mut [T],
) {
    vectorised!({
        for (first, start) in starts.enumerate().step_by(FRAMES) {
            let (head, tail) = taps.split_at(taps.len().min(rows - start));
            for column in (0..columns).step_by(LANES) {
                // Zeros stand for the frames and columns that are not there.
                let mut own = [[T::zero(); LANES]; FRAMES];
                for (own, frame) in own.iter_mut().zip(first..count) {
                    let width = LANES.min(columns - column);
                    own[..width].copy_from_slice(&frames[frame * columns + column..][..width]);
                }
                let [a, b, c, d] = own;
                for (taps, mut at) in [(head, start * columns + column), (tail, column)] {
                    for taps in taps {
                        let early = add(scaled(a, taps[0]), scaled(b, taps[1]));
                        let late = add(scaled(c, taps[2]), scaled(d, taps[3]));
                        let new = add(*load::<T, LANES>(values, at), add(early, late));
                        values[at..at + LANES].copy_from_slice(&new);
                        at += columns;
                    }
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn arcsines_of_roots_are_the_standard_librarys() {
        let shares: Vec<f32> = (0..=1000).map(|count| count as f32 / 1000.0).collect();
        let mut angles = shares.clone();
        super::take_arcsines_of_roots(&mut angles);
        for (angle, share) in angles.into_iter().zip(shares) {
            assert!((f64::from(angle) - f64::from(share).sqrt().asin()).abs() < 3e-7, "{share}");
        }
    }
}
