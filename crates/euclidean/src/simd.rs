//! The inner loops, compiled for each instruction set and chosen at run time.
//!
//! They work on fixed arrays of [`LANES`] values, so the order of every sum is the same everywhere.

use std::array::from_fn;

use num_complex::{Complex, Complex32};

use crate::real::Real;

pub(crate) const LANES: usize = 16;
/// The complex values in [`LANES`] real ones.
pub(crate) const PAIRS: usize = LANES / 2;

/// The frames of an image that are averaged together, so that each value is loaded once for them all.
pub(crate) const FRAMES: usize = 4;

/// The bound makes the closure `FnOnce` itself. Any other kind is called through a shim that is not always
/// inlined, and then silently runs without the vector instructions.
#[inline(always)]
pub(crate) fn dispatch(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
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

/// Real weights on a vector of complex values.
pub(crate) struct Term<T> {
    pub weights: [T; PAIRS],
    /// Where the values start.
    pub start: u32,
    /// The vector of the result that the products are added to.
    pub vector: u32,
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
        let gradient = gradient.as_chunks::<LANES>().0;
        for term in terms {
            let (from, weights) = (gradient[term.vector as usize], term.weights);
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
    let ((a, rest_of_a), (b, rest_of_b)) = (a.as_chunks::<PAIRS>(), b.as_chunks::<PAIRS>());
    let mut sums = [Complex32::ZERO; PAIRS];
    let out = &mut sums;
    vectorised!({
        *out =
            a.iter().zip(b).fold(*out, |sums, (a, b)| from_fn(|lane| sums[lane] + a[lane] * b[lane].conj()));
    });
    sums.into_iter().chain(rest_of_a.iter().zip(rest_of_b).map(|(a, b)| a * b.conj())).sum()
}

pub(crate) fn count_above(values: &[f32], level: f32) -> u32 {
    let mut count = 0;
    let out = &mut count;
    vectorised!({ *out = values.iter().map(|&value| u32::from(value > level)).sum() });
    count
}

/// Writes the conjugates of `values` backwards.
pub(crate) fn mirror<T: Real>(values: &[Complex<T>], out: &mut [Complex<T>]) {
    vectorised!({
        for (out, value) in out.iter_mut().zip(values.iter().rev()) {
            *out = value.conj();
        }
    })
}

/// Inlined, this would lead the compiler to narrow the vectors of the loop that fills `sums`.
/// Taking `sums` by reference would narrow them too, in a crate that reuses another crate's copy of this function.
#[inline(never)]
fn total<T: Real>(sums: [T; 2 * LANES]) -> T {
    let sums: [T; LANES] = from_fn(|lane| sums[lane] + sums[lane + LANES]);
    let sums: [T; 4] = from_fn(|lane| (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]));
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// For each start, the sum of `taps`, which fill whole pairs of vectors, times the values from there on.
pub(crate) fn filter_values<T: Real>(
    taps: &[T],
    starts: impl Iterator<Item = usize>,
    values: &[T],
    out: &mut [T],
) {
    const WIDTH: usize = 2 * LANES;
    vectorised!({
        for (out, start) in out.iter_mut().zip(starts) {
            let mut sums = [T::zero(); WIDTH];
            for (taps, values) in
                taps.as_chunks::<WIDTH>().0.iter().zip(values[start..].as_chunks::<WIDTH>().0)
            {
                for lane in 0..WIDTH {
                    sums[lane] += taps[lane] * values[lane];
                }
            }
            *out = total(sums);
        }
    })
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
    vectorised!({
        for (first, start) in starts.enumerate().step_by(FRAMES) {
            let (head, tail) = taps.split_at(taps.len().min(rows - start));
            // From the right, so that what hangs over the end of a frame is written before the next frame's start.
            for column in (0..columns).step_by(LANES).rev() {
                // Apart, the sums stay in registers; in an array they do not.
                let [mut a, mut b, mut c, mut d] = [[T::zero(); LANES]; FRAMES];
                for (taps, mut at) in [(head, start * columns + column), (tail, column)] {
                    for taps in taps {
                        let values = *load::<T, LANES>(values, at);
                        a = add(a, scaled(values, taps[0]));
                        b = add(b, scaled(values, taps[1]));
                        c = add(c, scaled(values, taps[2]));
                        d = add(d, scaled(values, taps[3]));
                        at += columns;
                    }
                }
                for (frame, sum) in (first..count).zip([a, b, c, d]) {
                    out[frame * columns + column..][..LANES].copy_from_slice(&sum);
                }
            }
        }
    })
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

/// Writes the transpose of a matrix of the given shape.
pub(crate) fn transpose<V: Copy>(values: &[V], [rows, columns]: [usize; 2], out: &mut [V]) {
    transpose::transpose(&values[..rows * columns], &mut out[..rows * columns], columns, rows);
}
