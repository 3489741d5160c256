//! Fourier transforms of the columns of a matrix, several columns at a time.
//!
//! A library transforms one line after another, and is quick only at lengths with small factors. Here each value of
//! Stockham's mixed-radix FFT is a vector of neighbouring columns, so every length fills the vector unit.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use num_complex::Complex;
use rustfft::Fft;

use crate::real::Real;
use crate::simd::{LANES, PAIRS, add, scaled, vectorised};

/// A stage costs in proportion to its radix. Beyond this, the library's algorithms for primes are quicker.
const LARGEST_RADIX: usize = 150;

/// One row of a strip of columns, with real and imaginary parts in turn.
type Vector<T> = [T; LANES];

pub(crate) enum ColumnFft<T> {
    Stages { length: usize, stages: Vec<Stage<T>> },
    Library(Arc<dyn Fft<T>>),
}

pub(crate) struct Stage<T> {
    radix: usize,
    /// The roots of unity of the butterfly: those to the power `j * k`, for `j` and `k` from 1 to half the radix.
    roots: Vec<Complex<T>>,
    /// The factors on each butterfly's outputs.
    twiddles: Vec<Complex<T>>,
}

impl<T: Real> ColumnFft<T> {
    pub fn new(length: usize, inverse: bool) -> Self {
        let root = |power: usize, of: usize| {
            let angle = TAU * (power % of) as f64 / of as f64;
            Complex::new(T::of(angle.cos()), T::of(if inverse { angle.sin() } else { -angle.sin() }))
        };
        let (mut stages, mut left) = (Vec::new(), length);
        while left > 1 {
            let Some(radix) =
                [4].into_iter().chain(2..=LARGEST_RADIX).find(|&radix| left.is_multiple_of(radix))
            else {
                return Self::Library(T::complex_fft(length, inverse));
            };
            let half = 1..=radix / 2;
            stages.push(Stage {
                radix,
                roots: half.clone().flat_map(|k| half.clone().map(move |j| root(j * k, radix))).collect(),
                twiddles: (0..left).map(|at| root(at / radix * (at % radix), left)).collect(),
            });
            left /= radix;
        }
        Self::Stages { length, stages }
    }

    fn length(&self) -> usize {
        match self {
            Self::Stages { length, .. } => *length,
            Self::Library(fft) => fft.len(),
        }
    }

    pub fn scratch_length(&self) -> usize {
        2 * PAIRS * self.length()
            + if let Self::Library(fft) = self { fft.get_inplace_scratch_len() } else { 0 }
    }

    /// Transforms each of the `width` columns of `values`, and writes it as a row of `out`.
    pub fn turn(
        &self,
        values: &[impl Copy + Into<Complex<T>>],
        width: usize,
        out: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let length = self.length();
        for first in (0..width).step_by(PAIRS) {
            self.load(values, width, first, scratch);
            let strip = self.of_strip(scratch).as_chunks::<PAIRS>().0;
            let lines = out[first * length..width * length].chunks_exact_mut(length);
            for (lane, line) in (0..PAIRS).zip(lines) {
                line.iter_mut().zip(strip).for_each(|(out, row)| *out = row[lane]);
            }
        }
    }

    /// Transforms each of the `width` columns of `values`.
    pub fn in_place(&self, values: &mut [Complex<T>], width: usize, scratch: &mut [Complex<T>]) {
        for first in (0..width).step_by(PAIRS) {
            self.load(values, width, first, scratch);
            let strip = self.of_strip(scratch).as_chunks::<PAIRS>().0;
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

    /// Copies the strip from column `first` on to the start of `scratch`. Past the last column it holds other values.
    fn load(
        &self,
        values: &[impl Copy + Into<Complex<T>>],
        width: usize,
        first: usize,
        scratch: &mut [Complex<T>],
    ) {
        let strip = scratch[..PAIRS * self.length()].as_chunks_mut::<PAIRS>().0;
        // The last rows may end before the strip does.
        let whole = (values.len() + width).saturating_sub(first + PAIRS) / width;
        let (strip, last) = strip.split_at_mut(whole);
        vectorised!({
            for (index, row) in strip.iter_mut().enumerate() {
                let own = &values[index * width + first..][..PAIRS];
                *row = from_fn(|lane| own[lane].into());
            }
        });
        for (row, index) in last.iter_mut().zip(whole..) {
            row.iter_mut()
                .zip(&values[index * width + first..])
                .for_each(|(out, &value)| *out = value.into());
        }
    }

    /// The transform of the strip that `scratch` starts with.
    fn of_strip<'a>(&self, scratch: &'a mut [Complex<T>]) -> &'a [Complex<T>] {
        let (mut from, rest) = scratch.split_at_mut(PAIRS * self.length());
        let (mut to, spare) = rest.split_at_mut(from.len());
        match self {
            Self::Stages { stages, .. } => {
                for stage in stages {
                    stage.apply(cast_slice_mut(from).as_chunks_mut().0, cast_slice_mut(to).as_chunks_mut().0);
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

impl<T: Real> Stage<T> {
    /// `from` is lost.
    fn apply(&self, from: &mut [Vector<T>], to: &mut [Vector<T>]) {
        // The loops of the commonest radices are unrolled.
        match self.radix {
            2 => vectorised!({ self.butterflies(2, from, to) }),
            3 => vectorised!({ self.butterflies(3, from, to) }),
            4 => vectorised!({ self.butterflies(4, from, to) }),
            5 => vectorised!({ self.butterflies(5, from, to) }),
            radix => vectorised!({ self.butterflies(radix, from, to) }),
        }
    }

    #[inline(always)]
    fn butterflies(&self, radix: usize, from: &mut [Vector<T>], to: &mut [Vector<T>]) {
        let (run, apart, half) = (from.len() / self.twiddles.len(), from.len() / radix, radix / 2);
        let roots = &self.roots[..half * half];
        for (group, twiddles) in self.twiddles.chunks_exact(radix).enumerate() {
            for within in 0..run {
                let at = |input: usize| group * run + within + input * apart;
                let mut put = {
                    let to = &mut *to;
                    #[inline(always)]
                    move |output: usize, value: Vector<T>| {
                        let Complex { re, im } = twiddles[output];
                        let is_one = output == 0 || group == 0;
                        to[(group * radix + output) * run + within] =
                            if is_one { value } else { add(scaled(value, re), turned(value, im)) };
                    }
                };
                let first = from[at(0)];
                if radix == 2 {
                    let second = from[at(1)];
                    put(0, add(first, second));
                    put(1, subtract(first, second));
                } else if radix == 4 {
                    let (second, third, fourth) = (from[at(1)], from[at(2)], from[at(3)]);
                    let (even, odd) = (add(first, third), add(second, fourth));
                    let (real, imaginary) =
                        (subtract(first, third), turned(subtract(second, fourth), roots[0].im));
                    put(0, add(even, odd));
                    put(1, add(real, imaginary));
                    put(2, subtract(even, odd));
                    put(3, subtract(real, imaginary));
                } else {
                    // Opposite inputs meet conjugate roots, so their sums and differences need half the products.
                    let mut total = first;
                    for j in 1..half + 1 {
                        let (one, other) = (from[at(j)], from[at(radix - j)]);
                        (from[at(j)], from[at(radix - j)]) = (add(one, other), subtract(one, other));
                        total = add(total, add(one, other));
                    }
                    put(0, total);
                    for k in 1..half + 1 {
                        let (mut real, mut imaginary) = (first, [T::zero(); LANES]);
                        for (j, root) in (1..).zip(&roots[(k - 1) * half..k * half]) {
                            real = add(real, scaled(from[at(j)], root.re));
                            imaginary = add(imaginary, scaled(from[at(radix - j)], root.im));
                        }
                        let imaginary = turned(imaginary, T::one());
                        put(k, add(real, imaginary));
                        put(radix - k, subtract(real, imaginary));
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn subtract<T: Real>(a: Vector<T>, b: Vector<T>) -> Vector<T> {
    from_fn(|lane| a[lane] - b[lane])
}

/// The values times `i * factor`.
#[inline(always)]
fn turned<T: Real>(values: Vector<T>, factor: T) -> Vector<T> {
    from_fn(|lane| values[lane ^ 1] * if lane % 2 == 0 { -factor } else { factor })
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
            fft.in_place(&mut straight, width, scratch);
            fft.turn(&values, width, &mut turned, scratch);

            transpose::transpose(&values, &mut expected, width, length);
            f64::complex_fft(length, inverse).process(&mut expected);
            for (at, expected) in expected.iter().enumerate() {
                assert!((turned[at] - expected).norm() < 1e-11, "{length} by {width}");
                assert_eq!(turned[at], straight[at % length * width + at / length]);
            }
        }
    }
}
