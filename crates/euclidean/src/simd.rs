//! The inner loops, compiled for each instruction set and chosen at run time.
//!
//! They work on fixed arrays of [`LANES`] values, so the order of every sum is the same everywhere.

use std::array::from_fn;

use num_complex::Complex;

use crate::real::Real;

pub(crate) const LANES: usize = 16;
/// The complex values in [`LANES`] real ones.
pub(crate) const PAIRS: usize = LANES / 2;

/// The bound makes the closure `FnOnce` itself. Any other kind is called through a shim that is not always
/// inlined, and then silently runs without the vector instructions.
#[inline(always)]
fn dispatch(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}

macro_rules! vectorised {
    ($body:block) => {
        dispatch(
            #[inline(always)]
            move || $body,
        )
    };
}

#[inline(always)]
fn load<T, const N: usize>(values: &[T], start: usize) -> &[T; N] {
    values[start..start + N].try_into().expect("the slice has N values")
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

pub(crate) fn modulus<T: Real>(values: &[Complex<T>], out: &mut [T]) {
    vectorised!({
        for (out, value) in out.iter_mut().zip(values) {
            *out = (value.re * value.re + value.im * value.im).sqrt();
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

/// For each start, the sum of `taps` times the rows from there on, round the circle. Reads and writes up to
/// `2 * LANES` past the end.
pub(crate) fn filter_columns<T: Real>(
    taps: &[T],
    starts: impl Iterator<Item = usize>,
    shape: [usize; 2],
    values: &[T],
    out: &mut [T],
) {
    #[inline(always)]
    fn strips<T: Real, const WIDTH: usize>(
        taps: &[T],
        starts: impl Iterator<Item = usize>,
        [rows, columns]: [usize; 2],
        values: &[T],
        out: &mut [T],
    ) {
        for (frame, start) in starts.enumerate() {
            let (head, tail) = taps.split_at(taps.len().min(rows - start));
            for column in (0..columns).step_by(WIDTH) {
                let mut sum = [T::zero(); WIDTH];
                for (taps, mut at) in [(head, start * columns + column), (tail, column)] {
                    for &tap in taps {
                        let values = load::<T, WIDTH>(values, at);
                        for lane in 0..WIDTH {
                            sum[lane] += tap * values[lane];
                        }
                        at += columns;
                    }
                }
                out[frame * columns + column..][..WIDTH].copy_from_slice(&sum);
            }
        }
    }
    vectorised!({
        if shape[1] <= LANES {
            strips::<T, LANES>(taps, starts, shape, values, out);
        } else {
            strips::<T, { 2 * LANES }>(taps, starts, shape, values, out);
        }
    })
}

/// Writes the transpose of a matrix of the given shape.
pub(crate) fn transpose<V: Copy>(values: &[V], [rows, columns]: [usize; 2], out: &mut [V]) {
    transpose::transpose(&values[..rows * columns], &mut out[..rows * columns], columns, rows);
}
