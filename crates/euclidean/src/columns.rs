//! Fourier transforms of the columns of a matrix, a strip of several columns at a time.
//!
//! A library transforms one line after another, and is quick only at lengths with small factors. Here each value is a
//! vector of neighbouring columns, so every length fills the vector unit. The powers of different primes are the axes
//! of a prime-factor algorithm (Good, 1958), which needs no twiddles between them. It takes and leaves the rows in
//! orders of its own, which costs nothing since they are copied anyway.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::Fft;

use crate::butterflies::{LARGEST_RADIX, Stage, Stages};
use crate::lanes::{Vector, on_lanes};
use crate::real::Real;
use crate::simd::{LANES, PAIRS, add_multiple, copy_start, copy_vectors, vectorised};
use crate::transpose::{SIDE, Shuffles, transpose, transpose_rows};

/// A strip stays in the first-level cache through all its stages.
const STRIP_BYTES: usize = 20 << 10;

pub(crate) struct ColumnFft<T> {
    method: Method<T>,
    /// The row of the strip that each input goes to.
    inputs: Vec<usize>,
    /// The row of the strip that each output is left in.
    outputs: Vec<usize>,
    /// The complex columns of a strip: a power of two.
    strip_width: usize,
}

enum Method<T> {
    Stages(Vec<Stage<T>>),
    Library(Arc<dyn Fft<T>>),
}

/// For each prime that divides `length`, the radices that make up its power. None if a prime is too large.
fn radices(mut length: usize) -> Option<Vec<Vec<usize>>> {
    let mut axes = Vec::new();
    while length > 1 {
        let prime = (2..=LARGEST_RADIX).find(|&prime| length.is_multiple_of(prime))?;
        let mut own = Vec::new();
        while length.is_multiple_of(prime) {
            let divides = |radix: &usize| radix.is_multiple_of(prime) && length.is_multiple_of(*radix);
            // Four and four are quicker than eight and two.
            let radix = if length.trailing_zeros() == 4 {
                4
            } else {
                [9, 8, 4].into_iter().find(divides).unwrap_or(prime)
            };
            own.push(radix);
            length /= radix;
        }
        axes.push(own);
    }
    Some(axes)
}

impl<T: Real> ColumnFft<T> {
    pub fn new(length: usize, inverse: bool) -> Self {
        let strip_width = PAIRS << (STRIP_BYTES / size_of::<Vector<T>>() / length).max(1).ilog2();
        let Some(axes) = radices(length) else {
            let (method, rows) =
                (Method::Library(T::complex_fft(length, inverse)), Vec::from_iter(0..length));
            return Self { method, inputs: rows.clone(), outputs: rows, strip_width };
        };
        let (mut stages, mut sources, mut outputs, mut step) = (Vec::new(), vec![0], vec![0; length], length);
        for radices in axes {
            let power: usize = radices.iter().product();
            let along =
                |source: usize| (0..power).map(move |index| (source + index * (length / power)) % length);
            sources = sources.into_iter().flat_map(along).collect();
            step /= power;
            let mut left = power;
            for radix in radices {
                stages.push(Stage::new(radix, left, step, if inverse { TAU } else { -TAU }));
                for (output, row) in outputs.iter_mut().enumerate() {
                    *row = *row * radix + output / (power / left) % radix;
                }
                left /= radix;
            }
        }
        let mut inputs = vec![0; length];
        sources.into_iter().enumerate().for_each(|(row, source)| inputs[source] = row);
        Self { method: Method::Stages(stages), inputs, outputs, strip_width }
    }

    fn length(&self) -> usize {
        self.inputs.len()
    }

    /// Where a value of a matrix lies when that is arranged in strips, ready to be transformed in place.
    pub fn place(&self, row: usize, column: usize, width: usize) -> usize {
        let [start, stride] = self.locate(column, width);
        start + self.inputs[row] * stride
    }

    /// Where an arranged column starts, and the length of its strip's rows.
    #[inline(always)]
    fn locate(&self, column: usize, width: usize) -> [usize; 2] {
        let first = column & !(self.strip_width - 1);
        [first * self.length() + column - first, self.strip_width.min(width.next_multiple_of(PAIRS) - first)]
    }

    /// About how many products it takes for each value, with its copying.
    pub fn cost(&self) -> usize {
        match &self.method {
            Method::Stages(stages) => stages.iter().map(|stage| 3 + stage.radix / 2).sum(),
            Method::Library(_) => LARGEST_RADIX,
        }
    }

    /// The first `count` complex columns, a strip at a time.
    fn strips(&self, count: usize) -> impl Iterator<Item = Range<usize>> + use<T> {
        let width = self.strip_width;
        (0..count).step_by(width).map(move |first| first..count.min(first + width))
    }

    pub fn scratch_length(&self) -> usize {
        let spare = if let Method::Library(fft) = &self.method { fft.get_inplace_scratch_len() } else { 0 };
        2 * self.strip_width * (self.length() + 1) + spare
    }

    /// Transforms each of the `width` columns of `values`, and writes it as a row of `out`.
    pub fn turn(
        &self,
        values: &[Complex<T>],
        width: usize,
        out: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let (length, outputs) = (self.length(), &self.outputs[..]);
        for columns in self.strips(width) {
            let (strip, stride, _) = self.transformed(cast_slice(values), 2 * width, &columns, scratch);
            let row = move |output: usize| &strip[outputs[output] * stride..];
            transpose_rows(row, [length, columns.len()], &mut out[columns.start * length..], length);
        }
    }

    /// As [`Self::turn`] for real values, but only up to the middle of each row: the rest is its mirror image.
    /// Two neighbouring columns are transformed as one complex column, and are told apart by that symmetry.
    pub fn turn_real(&self, values: &[T], width: usize, out: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (length, half) = (self.length(), T::of(0.5));
        for pairs in self.strips(width.div_ceil(2)) {
            let (strip, stride, spare) = self.transformed(values, width, &pairs, scratch);
            let opposites = self.outputs[..1].iter().chain(self.outputs.iter().rev());
            let rows = spare.chunks_exact_mut(2 * stride).zip(&self.outputs[..=length / 2]).zip(opposites);
            vectorised!({
                for ((parted, &own), &opposite) in rows {
                    let [own, opposite] =
                        [own, opposite].map(|row| strip[row * stride..].as_chunks::<PAIRS>().0);
                    for ((parted, &own), &opposite) in
                        parted.as_chunks_mut::<LANES>().0.iter_mut().zip(own).zip(opposite)
                    {
                        for (pair, (a, b)) in
                            parted.as_chunks_mut().0.iter_mut().zip(own.iter().zip(&opposite))
                        {
                            *pair = [(a + b.conj()) * half, Complex::new(a.im + b.im, b.re - a.re) * half];
                        }
                    }
                }
            });
            let (parted, first) = (&*spare, 2 * pairs.start);
            let shape = [length / 2 + 1, width.min(2 * pairs.end) - first];
            transpose_rows(
                move |output| &parted[2 * output * stride..],
                shape,
                &mut out[first * length..],
                length,
            );
        }
    }

    /// Transforms the first `count` of the `width` columns of `values`.
    pub fn in_place(
        &self,
        values: &mut [Complex<T>],
        width: usize,
        count: usize,
        scratch: &mut [Complex<T>],
    ) {
        for columns in self.strips(count) {
            let (strip, stride, _) = self.transformed(cast_slice(values), 2 * width, &columns, scratch);
            copy_out::<T>(
                cast_slice(strip),
                2 * stride,
                &self.outputs,
                cast_slice_mut(values),
                2 * width,
                &columns,
            );
        }
    }

    /// Transforms the columns of a matrix that is [arranged](Self::place), and then its rows by `other`. It leaves the
    /// transpose of the result in `values`, in plain order. Both buffers need room for rows of whole vectors.
    pub fn of_arranged(
        &self,
        other: &Self,
        values: &mut [Complex<T>],
        spare: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let (length, width, outputs) = (self.length(), other.length(), &self.outputs[..]);
        for columns in self.strips(width) {
            let stride = columns.len().next_multiple_of(PAIRS);
            let strip = &mut values[columns.start * length..][..stride * length];
            self.transform(strip, scratch);
            let (strip, out) = (strip.as_chunks::<SIDE>().0, spare.as_chunks_mut::<SIDE>().0);
            let (lines, shuffles) = (&other.inputs[columns], Shuffles::new());
            let (whole, rest) = lines.as_chunks::<SIDE>();
            vectorised!({
                for top in (0..length.next_multiple_of(PAIRS)).step_by(SIDE) {
                    // The last row is repeated to fill up the vectors.
                    let row = |row: usize| {
                        &strip[outputs[(top + row).min(length - 1)] * (stride / SIDE)..][..stride / SIDE]
                    };
                    let (a, b, c, d) = (row(0), row(1), row(2), row(3));
                    let [start, step] = other.locate(top, length);
                    let (out, step) = (&mut out[start / SIDE..], step / SIDE);
                    for ((((lines, a), b), c), d) in whole.iter().zip(a).zip(b).zip(c).zip(d) {
                        [
                            out[lines[0] * step],
                            out[lines[1] * step],
                            out[lines[2] * step],
                            out[lines[3] * step],
                        ] = shuffles.turn([a, b, c, d]);
                    }
                    let at = whole.len();
                    for (lane, line) in rest.iter().enumerate() {
                        out[line * step] = [a[at][lane], b[at][lane], c[at][lane], d[at][lane]];
                    }
                }
            });
        }
        for columns in other.strips(length) {
            let stride = columns.len().next_multiple_of(PAIRS);
            let strip = &mut spare[columns.start * width..][..stride * width];
            other.transform(strip, scratch);
            copy_out::<T>(
                cast_slice(strip),
                2 * stride,
                &other.outputs,
                cast_slice_mut(values),
                2 * length,
                &columns,
            );
        }
    }

    /// Multiplies the spectrum of each of the `width` real columns of `values` by even `gains`, and keeps as many
    /// evenly spaced rows as `inverse` is long. Of those, `out` receives `rows`.
    pub fn filter_real(
        &self,
        (gains, inverse): (&[T], &Self),
        values: &[T],
        width: usize,
        (rows, out): (Range<usize>, &mut [T]),
        scratch: &mut [Complex<T>],
    ) {
        for pairs in self.strips(width.div_ceil(2)) {
            let (strip, stride, spare) = self.transformed(values, width, &pairs, scratch);
            let (folded, spare) = spare.split_at_mut(inverse.length() * stride);
            let (spectrum, sums) = (cast_slice::<_, T>(strip), cast_slice_mut::<_, T>(folded));
            vectorised!({
                sums.fill(T::zero());
                for (outputs, gains) in
                    self.outputs.chunks(inverse.length()).zip(gains.chunks(inverse.length()))
                {
                    for ((&from, &to), &gain) in outputs.iter().zip(&inverse.inputs).zip(gains) {
                        let (from, to) =
                            (&spectrum[2 * from * stride..], &mut sums[2 * to * stride..][..2 * stride]);
                        add_multiple(to, from, gain);
                    }
                }
            });
            inverse.transform(folded, spare);
            copy_out(cast_slice(folded), 2 * stride, &inverse.outputs[rows.clone()], out, width, &pairs);
        }
    }

    /// The transform of some complex columns of a matrix that is `width` real values wide, the length of its rows, and
    /// what is left of the scratch. The rows are filled up to whole vectors with other values.
    fn transformed<'a>(
        &self,
        values: &[T],
        width: usize,
        columns: &Range<usize>,
        scratch: &'a mut [Complex<T>],
    ) -> (&'a [Complex<T>], usize, &'a mut [Complex<T>]) {
        let stride = columns.len().next_multiple_of(PAIRS);
        let (strip, spare) = scratch.split_at_mut(stride * self.length());
        let (rows, values) = (cast_slice_mut::<_, T>(strip), &values[2 * columns.start..]);
        vectorised!({
            for (index, &row) in self.inputs.iter().enumerate() {
                let (line, row) = (&values[index * width..], &mut rows[2 * row * stride..][..2 * stride]);
                if line.len() >= row.len() {
                    copy_vectors(line, row);
                } else {
                    row.fill(T::zero());
                    row[..line.len()].copy_from_slice(line);
                }
            }
        });
        self.transform(strip, spare);
        (strip, stride, spare)
    }

    fn transform(&self, strip: &mut [Complex<T>], spare: &mut [Complex<T>]) {
        let (length, stride) = (self.length(), strip.len() / self.length());
        match &self.method {
            Method::Stages(stages) => on_lanes(Stages { stages, strip, stride, spare }),
            Method::Library(fft) => {
                let (lines, spare) = spare.split_at_mut(strip.len());
                transpose(strip, [length, stride], lines);
                fft.process_with_scratch(lines, spare);
                transpose(lines, [stride, length], strip);
            }
        }
    }
}

/// Copies some `rows` of a strip, which start `stride` apart, to its pairs of columns in a matrix of `width` real ones.
fn copy_out<T: Real>(
    strip: &[T],
    stride: usize,
    rows: &[usize],
    out: &mut [T],
    width: usize,
    pairs: &Range<usize>,
) {
    let columns = 2 * pairs.start..width.min(2 * pairs.end);
    vectorised!({
        for (line, &row) in out.chunks_exact_mut(width).zip(rows) {
            copy_start(&strip[row * stride..], &mut line[columns.clone()]);
        }
    });
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use pulp::Simd;

    use super::*;

    #[test]
    fn every_length_and_width_gives_the_librarys_transform() {
        for (length, inverse) in (1..=80)
            .chain([81, 149, 154, 169, 289, 2 * 151, 360, 1024])
            .flat_map(|length| [(length, false), (length, true)])
        {
            let (width, fft) = (1 + length % 19, ColumnFft::<f64>::new(length, inverse));
            let value = |at: usize| Complex::new(((at * at) as f64).sin(), (at as f64).sqrt().cos());
            let values: Vec<_> = (0..length * width).map(value).collect();
            let [mut straight, mut turned, mut expected] = from_fn(|_| values.clone());
            let scratch = &mut vec![Complex::ZERO; fft.scratch_length()];
            fft.in_place(&mut straight, width, width, scratch);
            fft.turn(&values, width, &mut turned, scratch);

            transpose(&values, [length, width], &mut expected);
            f64::complex_fft(length, inverse).process(&mut expected);
            for (at, expected) in expected.iter().enumerate() {
                assert!((turned[at] - expected).norm() < 1e-11, "{length} by {width}");
                assert_eq!(turned[at], straight[at % length * width + at / length]);
            }

            // Arranged in strips, and transformed along both axes.
            let (other, room) = (ColumnFft::new(width, inverse), (length + PAIRS) * (width + PAIRS));
            let [mut arranged, mut spare] = from_fn(|_| vec![Complex::ZERO; room]);
            (0..values.len()).for_each(|at| arranged[fft.place(at / width, at % width, width)] = values[at]);
            let both = &mut vec![Complex::ZERO; fft.scratch_length().max(other.scratch_length())];
            fft.of_arranged(&other, &mut arranged, &mut spare, both);
            other.in_place(&mut turned, length, length, both);
            assert_eq!(arranged[..turned.len()], turned, "{length} by {width}");

            let real: Vec<f64> = values.iter().map(|value| value.re).collect();
            fft.turn(&Vec::from_iter(real.iter().map(Complex::from)), width, &mut expected, scratch);
            fft.turn_real(&real, width, &mut turned, scratch);
            let mut halves = (0..turned.len()).filter(|at| at % length <= length / 2);
            assert!(halves.all(|at| (turned[at] - expected[at]).norm() < 1e-11), "{length} by {width}");
        }
    }

    /// The other tests meet only the widest instructions that the processor has.
    #[test]
    fn a_processor_without_vectors_agrees() {
        for radix in [2, 3, 4, 8, 9, 13, 17] {
            let stages = &[Stage::<f32>::new(radix, 2 * radix, 1, TAU)];
            let value = |at: usize| Complex::cis((at * at) as f32);
            let [mut wide, mut plain] = from_fn(|_| Vec::from_iter((0..2 * radix * PAIRS).map(value)));
            let spare = &mut wide.clone();
            on_lanes(Stages { stages, strip: &mut wide, stride: PAIRS, spare });
            pulp::Scalar128b.vectorize(Stages { stages, strip: &mut plain, stride: PAIRS, spare });
            let mut pairs = wide.iter().zip(&plain);
            assert!(pairs.all(|(wide, plain)| (wide - plain).norm() < 1e-5), "{radix}");
        }
    }
}
