//! Fourier transforms of the columns of a matrix, several columns at a time.
//!
//! A library transforms one line after another, and is quick only at lengths with small factors. Here each value of
//! Stockham's mixed-radix FFT is a vector of neighbouring columns, so every length fills the vector unit.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use pulp::{Arch, Simd, WithSimd};
use rustfft::Fft;

use crate::lanes::{Lanes, Vector};
use crate::real::Real;
use crate::simd::{LANES, PAIRS, vectorised};

/// A stage costs in proportion to its radix. Beyond this, the library's algorithms for primes are quicker.
const LARGEST_RADIX: usize = 150;

pub(crate) enum ColumnFft<T> {
    Stages { length: usize, stages: Vec<Stage<T>> },
    Library(Arc<dyn Fft<T>>),
}

pub(crate) struct Stage<T> {
    radix: usize,
    /// The butterfly's root of unity to the power `j * k`, for two outputs `k` at a time, and each `j` from 1 to half
    /// the radix.
    roots: Vec<[Complex<T>; 2]>,
    /// The factors on each butterfly's outputs.
    twiddles: Vec<Complex<T>>,
}

impl<T: Real> ColumnFft<T> {
    pub fn new(length: usize, inverse: bool) -> Self {
        let root = |power: usize, of: usize| {
            let angle = TAU * (power % of) as f64 / of as f64;
            Complex::new(T::of(angle.cos()), T::of(if inverse { angle.sin() } else { -angle.sin() }))
        };
        let (mut radices, mut left) = (Vec::new(), length);
        while left > 1 {
            match [4].into_iter().chain(2..=LARGEST_RADIX).find(|&radix| left.is_multiple_of(radix)) {
                Some(radix) => radices.push(radix),
                None => return Self::Library(T::complex_fft(length, inverse)),
            }
            left /= radices[radices.len() - 1];
        }
        // The first stage has the shortest loops, which matters least for a large radix.
        left = length;
        let stage = |&radix: &usize| {
            let half = 1..=radix / 2;
            let pair = |k: usize| half.clone().map(move |j| [k, k + 1].map(|k| root(j * k, radix)));
            let twiddles = (0..left).map(|at| root(at / radix * (at % radix), left)).collect();
            left /= radix;
            Stage { radix, roots: half.clone().step_by(2).flat_map(pair).collect(), twiddles }
        };
        let stages = radices.iter().rev().map(stage).collect();
        Self::Stages { length, stages }
    }

    fn length(&self) -> usize {
        match self {
            Self::Stages { length, .. } => *length,
            Self::Library(fft) => fft.len(),
        }
    }

    pub fn scratch_length(&self) -> usize {
        let spare =
            if let Self::Library(fft) = self { fft.get_inplace_scratch_len() } else { PAIRS * LARGEST_RADIX };
        2 * PAIRS * self.length() + spare
    }

    /// Transforms each of the `width` columns of `values`, and writes it as a row of `out`.
    pub fn turn(
        &self,
        values: &[Complex<T>],
        width: usize,
        out: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let length = self.length();
        for first in (0..width).step_by(PAIRS) {
            let strip = self.transformed(cast_slice(values), 2 * width, 2 * first, scratch);
            for (lane, line) in (0..PAIRS).zip(out[first * length..width * length].chunks_exact_mut(length)) {
                line.iter_mut().zip(strip).for_each(|(out, row)| *out = row[lane]);
            }
        }
    }

    /// As [`Self::turn`] for real values, but only up to the middle of each row: the rest is its mirror image.
    /// Two neighbouring columns are transformed as one complex column, and are told apart by that symmetry.
    pub fn turn_real(&self, values: &[T], width: usize, out: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (length, half) = (self.length(), T::of(0.5));
        for first in (0..width).step_by(LANES) {
            let strip = self.transformed(values, width, first, scratch);
            for (column, line) in (0..LANES).zip(out[first * length..width * length].chunks_exact_mut(length))
            {
                let pair = |own: &Vector<T>, opposite: &Vector<T>| {
                    let (a, b) = (own[column / 2] * half, opposite[column / 2] * half);
                    if column % 2 == 0 { a + b.conj() } else { Complex::new(a.im + b.im, b.re - a.re) }
                };
                line[0] = pair(&strip[0], &strip[0]);
                let rows = strip[1..].iter().zip(strip.iter().rev());
                line[1..=length / 2]
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(out, (own, opposite))| *out = pair(own, opposite));
            }
        }
    }

    /// Transforms at least the first `count` of the `width` columns of `values`.
    pub fn in_place(
        &self,
        values: &mut [Complex<T>],
        width: usize,
        count: usize,
        scratch: &mut [Complex<T>],
    ) {
        for first in (0..count).step_by(PAIRS) {
            let strip = self.transformed(cast_slice(values), 2 * width, 2 * first, scratch);
            let rows = values.chunks_exact_mut(width).zip(strip);
            match width - first {
                PAIRS.. => vectorised!({
                    for (line, row) in rows {
                        line[first..][..PAIRS].copy_from_slice(row);
                    }
                }),
                left => rows.for_each(|(line, row)| line[first..].copy_from_slice(&row[..left])),
            }
        }
    }

    /// The transform of the strip from the real column `first` on. Past the last column it holds other values.
    fn transformed<'a>(
        &self,
        values: &[T],
        width: usize,
        first: usize,
        scratch: &'a mut [Complex<T>],
    ) -> &'a [Vector<T>] {
        let strip = cast_slice_mut::<_, T>(&mut scratch[..PAIRS * self.length()]).as_chunks_mut::<LANES>().0;
        // The last rows may end before the strip does.
        let mut whole = strip.len();
        while whole > 0 && (whole - 1) * width + first + LANES > values.len() {
            whole -= 1;
        }
        let (strip, last) = strip.split_at_mut(whole);
        vectorised!({
            for (index, row) in strip.iter_mut().enumerate() {
                row.copy_from_slice(&values[index * width + first..][..LANES]);
            }
        });
        for (row, index) in last.iter_mut().zip(whole..) {
            let rest = &values[index * width + first..];
            *row = [T::zero(); LANES];
            row[..rest.len()].copy_from_slice(rest);
        }
        self.of_strip(scratch).as_chunks().0
    }

    /// The transform of the strip that `scratch` starts with.
    fn of_strip<'a>(&self, scratch: &'a mut [Complex<T>]) -> &'a [Complex<T>] {
        let (mut from, rest) = scratch.split_at_mut(PAIRS * self.length());
        let (mut to, spare) = rest.split_at_mut(from.len());
        match self {
            Self::Stages { stages, .. } => {
                for stage in stages {
                    let [from_rows, to_rows, spare] =
                        [&mut *from, &mut *to, &mut *spare].map(|own| own.as_chunks_mut().0);
                    Arch::new().dispatch(Step { stage, from: from_rows, to: to_rows, spare });
                    (from, to) = (to, from);
                }
            }
            Self::Library(fft) => {
                transpose::transpose(from, to, PAIRS, fft.len());
                fft.process_with_scratch(to, spare);
                transpose::transpose(to, from, fft.len(), PAIRS);
            }
        }
        from
    }
}

/// One stage's work on a strip.
struct Step<'a, T> {
    stage: &'a Stage<T>,
    from: &'a [Vector<T>],
    to: &'a mut [Vector<T>],
    spare: &'a mut [Vector<T>],
}

impl<T: Real> WithSimd for Step<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Self { stage, from, to, spare }, v) = (self, Lanes(simd));
        let [root, square] = stage.roots[0];
        macro_rules! butterfly {
            ($inputs:pat => $outputs:expr) => {
                stage.small(
                    v,
                    from,
                    to,
                    #[inline(always)]
                    |$inputs| $outputs,
                )
            };
        }
        match stage.radix {
            2 => butterfly!([a, b] => [v.add(a, b), v.subtract(a, b)]),
            3 => butterfly!([a, b, c] => {
                let (real, imaginary) = (v.add_scaled(a, v.add(b, c), root.re), v.turned(v.subtract(b, c), root.im));
                [v.add(a, v.add(b, c)), v.add(real, imaginary), v.subtract(real, imaginary)]
            }),
            4 => butterfly!([a, b, c, d] => {
                let (even, odd) = (v.add(a, c), v.add(b, d));
                let (real, imaginary) = (v.subtract(a, c), v.turned(v.subtract(b, d), root.im));
                [v.add(even, odd), v.add(real, imaginary), v.subtract(even, odd), v.subtract(real, imaginary)]
            }),
            5 => butterfly!([a, b, c, d, e] => {
                let (outer, inner) = (v.add(b, e), v.add(c, d));
                let (outer_gap, inner_gap) = (v.subtract(b, e), v.turned(v.subtract(c, d), T::one()));
                let near = v.add_scaled(v.add_scaled(a, outer, root.re), inner, square.re);
                let far = v.add_scaled(v.add_scaled(a, outer, square.re), inner, root.re);
                let up = v.add_scaled(v.turned(outer_gap, root.im), inner_gap, square.im);
                let over = v.add_scaled(v.turned(outer_gap, square.im), inner_gap, -root.im);
                let total = v.add(a, v.add(outer, inner));
                [total, v.add(near, up), v.add(far, over), v.subtract(far, over), v.subtract(near, up)]
            }),
            _ => stage.odd(v, from, to, spare),
        }
    }
}

impl<T: Real> Stage<T> {
    #[inline(always)]
    fn small<const RADIX: usize>(
        &self,
        v: Lanes<impl Simd>,
        from: &[Vector<T>],
        to: &mut [Vector<T>],
        butterfly: impl Fn([Vector<T>; RADIX]) -> [Vector<T>; RADIX],
    ) {
        let (run, apart) = (from.len() / self.twiddles.len(), from.len() / RADIX);
        let groups = self.twiddles.as_chunks::<RADIX>().0.iter().zip(to.chunks_exact_mut(RADIX * run));
        for (group, (twiddles, to)) in groups.enumerate() {
            let inputs: [&[Vector<T>]; RADIX] = from_fn(|input| &from[group * run + input * apart..][..run]);
            let mut outputs = to.chunks_exact_mut(run);
            let outputs: [&mut [Vector<T>]; RADIX] =
                from_fn(|_| &mut outputs.next().expect("counted above")[..run]);
            for within in 0..run {
                let results = butterfly(from_fn(|input| inputs[input][within]));
                // Written out, since a loop here would not be unrolled.
                macro_rules! put {
                    ($($output:literal)*) => {$(
                        if $output < RADIX {
                            let (at, is_plain) = ($output % RADIX, $output == 0 || group == 0);
                            outputs[at][within] = if is_plain { results[at] } else { v.times(results[at], twiddles[at]) };
                        }
                    )*};
                }
                put!(0 1 2 3 4);
            }
        }
    }

    /// Opposite inputs meet conjugate roots, so their sums and differences need half the products.
    #[inline(always)]
    fn odd(&self, v: Lanes<impl Simd>, from: &[Vector<T>], to: &mut [Vector<T>], spare: &mut [Vector<T>]) {
        let radix = self.radix;
        let (run, apart, half) = (from.len() / self.twiddles.len(), from.len() / radix, radix / 2);
        let pairs = &mut spare.as_chunks_mut::<2>().0[..half];
        for (group, twiddles) in self.twiddles.chunks_exact(radix).enumerate() {
            for within in 0..run {
                let (from, to) = (&from[group * run + within..], &mut to[group * radix * run + within..]);
                let mut total = from[0];
                for (pair, j) in pairs.iter_mut().zip(1..) {
                    let (one, other) = (from[j * apart], from[(radix - j) * apart]);
                    *pair = [v.add(one, other), v.turned(v.subtract(one, other), T::one())];
                    total = v.add(total, pair[0]);
                }
                to[0] = total;
                for step in 0..half.div_ceil(2) {
                    let [mut real, mut next_real] = [from[0]; 2];
                    let [mut imaginary, mut next_imaginary] = [[Complex::from(T::zero()); PAIRS]; 2];
                    for (&[sum, gap], [root, next]) in pairs.iter().zip(&self.roots[step * half..][..half]) {
                        real = v.add_scaled(real, sum, root.re);
                        imaginary = v.add_scaled(imaginary, gap, root.im);
                        next_real = v.add_scaled(next_real, sum, next.re);
                        next_imaginary = v.add_scaled(next_imaginary, gap, next.im);
                    }
                    let k = 2 * step + 1;
                    to[k * run] = v.times(v.add(real, imaginary), twiddles[k]);
                    to[(radix - k) * run] = v.times(v.subtract(real, imaginary), twiddles[radix - k]);
                    if k < half {
                        to[(k + 1) * run] = v.times(v.add(next_real, next_imaginary), twiddles[k + 1]);
                        to[(radix - k - 1) * run] =
                            v.times(v.subtract(next_real, next_imaginary), twiddles[radix - k - 1]);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_and_width_gives_the_librarys_transform() {
        for (length, inverse) in
            (1..=80).chain([149, 2 * 151, 1024]).flat_map(|length| [(length, false), (length, true)])
        {
            let (width, fft) = (1 + length % 19, ColumnFft::<f64>::new(length, inverse));
            let value = |at: usize| Complex::new(((at * at) as f64).sin(), (at as f64).sqrt().cos());
            let values: Vec<_> = (0..length * width).map(value).collect();
            let [mut straight, mut turned, mut expected] = from_fn(|_| values.clone());
            let scratch = &mut vec![Complex::ZERO; fft.scratch_length()];
            fft.in_place(&mut straight, width, width, scratch);
            fft.turn(&values, width, &mut turned, scratch);

            transpose::transpose(&values, &mut expected, width, length);
            f64::complex_fft(length, inverse).process(&mut expected);
            for (at, expected) in expected.iter().enumerate() {
                assert!((turned[at] - expected).norm() < 1e-11, "{length} by {width}");
                assert_eq!(turned[at], straight[at % length * width + at / length]);
            }

            let real: Vec<f64> = values.iter().map(|value| value.re).collect();
            fft.turn(&Vec::from_iter(real.iter().map(Complex::from)), width, &mut expected, scratch);
            fft.turn_real(&real, width, &mut turned, scratch);
            let mut halves = (0..turned.len()).filter(|at| at % length <= length / 2);
            assert!(halves.all(|at| (turned[at] - expected[at]).norm() < 1e-11), "{length} by {width}");
        }
    }
}
