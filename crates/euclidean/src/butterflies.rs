//! One stage of an FFT, in place, on a strip whose values are vectors of neighbouring columns.

use bytemuck::{Zeroable, cast_slice_mut};
use num_complex::Complex;
use pulp::{Simd, WithSimd};

use crate::lanes::{Factor, Lanes, Register};
use crate::real::Real;

/// A stage costs in proportion to its radix. Beyond this, the library's algorithms for primes are quicker.
pub(crate) const LARGEST_RADIX: usize = 150;
/// The pairs of a large butterfly's outputs that are summed together.
const OUTPUTS: usize = 4;

/// Repeats a block with constant values of a counter below 13, since a loop would not be unrolled.
macro_rules! unrolled {
    ($counter:ident in $range:expr => $body:block) => {
        unrolled!($counter, $range, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12)
    };
    ($counter:ident, $range:expr, $body:block, $($value:literal)*) => {$(
        if const { $range.start <= $value && $value < $range.end } {
            let $counter: usize = $value;
            $body
        }
    )*};
}

/// A step of decimation in frequency (Gentleman and Sande, 1966).
pub(crate) struct Stage<T> {
    pub radix: usize,
    /// The rows from one input of a butterfly to the next.
    apart: usize,
    /// The rows whose butterflies share their twiddles.
    run: usize,
    /// The butterfly's root of unity to the power `j * k`, for a few outputs `k` at a time, and each input `j` up to
    /// half the radix. Both count from 1.
    roots: Vec<[Factor<T>; OUTPUTS]>,
    /// The factors on the outputs of each run of butterflies. The first run has none.
    twiddles: Vec<Factor<T>>,
}

impl<T: Real> Stage<T> {
    /// Splits transforms of `length` values, which lie `step` rows apart. A whole `turn` is ±2π, by the direction.
    pub fn new(radix: usize, length: usize, step: usize, turn: f64) -> Self {
        let root = |power: usize, of: usize| Factor::of_angle(turn * (power % of) as f64 / of as f64);
        let half = 1..=radix / 2;
        let outputs =
            |k: usize| half.clone().map(move |j| std::array::from_fn(|next| root(j * (k + next), radix)));
        Self {
            radix,
            apart: length / radix * step,
            run: step,
            roots: half.clone().step_by(OUTPUTS).flat_map(outputs).collect(),
            twiddles: (0..length).map(|at| root(at / radix * (at % radix), length)).collect(),
        }
    }

    /// The butterfly's root of unity to a power from 1 to half the radix.
    #[inline(always)]
    fn root(&self, power: usize) -> Factor<T> {
        self.roots[(power - 1) / OUTPUTS * (self.radix / 2)][(power - 1) % OUTPUTS]
    }
}

/// A whole transform of a strip, whose rows are `stride` values long: a whole number of vectors.
pub(crate) struct Stages<'a, T> {
    pub stages: &'a [Stage<T>],
    pub strip: &'a mut [Complex<T>],
    pub stride: usize,
    /// At least as long as the strip.
    pub spare: &'a mut [Complex<T>],
}

impl<T: Real> WithSimd for Stages<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let stride = self.stride * size_of::<Complex<T>>() / size_of::<Register<S>>();
        let spare = cast_slice_mut(&mut self.spare[..self.strip.len()]);
        for stage in self.stages {
            Butterflies { stage, strip: cast_slice_mut(self.strip), stride }.apply(Lanes::new(simd), spare);
        }
    }
}

/// One stage's work on a strip, whose rows are `stride` registers long.
struct Butterflies<'a, S: Simd, T> {
    stage: &'a Stage<T>,
    strip: &'a mut [Register<S>],
    stride: usize,
}

impl<S: Simd, T: Real> Butterflies<'_, S, T> {
    #[inline(always)]
    fn apply(self, v: Lanes<S, T>, spare: &mut [Register<S>]) {
        let root = self.stage.root(1);
        match self.stage.radix {
            2 => self.small(
                v,
                #[inline(always)]
                |[a, b]| [v.add(a, b), v.subtract(a, b)],
            ),
            4 => self.small(
                v,
                #[inline(always)]
                |inputs| four(v, inputs, root),
            ),
            8 => {
                let roots = [root, self.stage.root(2), self.stage.root(3)];
                self.small(
                    v,
                    #[inline(always)]
                    |inputs| eight(v, inputs, roots),
                )
            }
            3 => self.odd::<3>(v),
            5 => self.odd::<5>(v),
            7 => self.odd::<7>(v),
            9 => self.odd::<9>(v),
            11 => self.odd::<11>(v),
            13 => self.odd::<13>(v),
            _ => self.large(v, spare),
        }
    }
}

#[inline(always)]
fn four<S: Simd, T: Real>(
    v: Lanes<S, T>,
    [a, b, c, d]: [Register<S>; 4],
    quarter: Factor<T>,
) -> [Register<S>; 4] {
    let (even, odd, real) = (v.add(a, c), v.add(b, d), v.subtract(a, c));
    let (gap, signs) = (v.swapped(v.subtract(b, d)), v.splat_pair(quarter.imaginary));
    [
        v.add(even, odd),
        v.product_plus(gap, signs, real),
        v.subtract(even, odd),
        v.minus_product_plus(gap, signs, real),
    ]
}

#[inline(always)]
fn eight<S: Simd, T: Real>(
    v: Lanes<S, T>,
    inputs: [Register<S>; 8],
    roots: [Factor<T>; 3],
) -> [Register<S>; 8] {
    let [a, b, c, d, e, f, g, h] = inputs;
    let ([a, b, c, d], [e, f, g, h]) = (four(v, [a, c, e, g], roots[1]), four(v, [b, d, f, h], roots[1]));
    let (f, g, h) = (v.times(f, roots[0]), v.swapped(g), v.times(h, roots[2]));
    let signs = v.splat_pair(roots[1].imaginary);
    [
        v.add(a, e),
        v.add(b, f),
        v.product_plus(g, signs, c),
        v.add(d, h),
        v.subtract(a, e),
        v.subtract(b, f),
        v.minus_product_plus(g, signs, c),
        v.subtract(d, h),
    ]
}

impl<S: Simd, T: Real> Butterflies<'_, S, T> {
    /// Calls `butterfly` with the registers from its first input on, the distance between inputs, and its twiddles.
    #[inline(always)]
    fn each(self, radix: usize, mut butterfly: impl FnMut(&mut [Register<S>], usize, Option<&[Factor<T>]>)) {
        let Self { stage: Stage { apart, run, twiddles, .. }, mut strip, stride } = self;
        let (apart, run) = (apart * stride, run * stride);
        while let Some(block) = strip.split_off_mut(..radix * apart) {
            for first in 0..run {
                butterfly(&mut block[first..], apart, None);
            }
            for (index, twiddles) in (1..).zip(twiddles[radix..].chunks_exact(radix)) {
                for first in index * run..(index + 1) * run {
                    butterfly(&mut block[first..], apart, Some(twiddles));
                }
            }
        }
    }

    /// For a butterfly that stays in registers.
    #[inline(always)]
    fn small<const RADIX: usize>(
        self,
        v: Lanes<S, T>,
        butterfly: impl Fn([Register<S>; RADIX]) -> [Register<S>; RADIX],
    ) {
        self.each(
            RADIX,
            #[inline(always)]
            |values, apart, twiddles| {
                let mut inputs = [values[0]; RADIX];
                unrolled!(j in 1..RADIX => { inputs[j % RADIX] = values[j * apart] });
                let outputs = butterfly(inputs);
                values[0] = outputs[0];
                unrolled!(k in 1..RADIX => {
                    let output = outputs[k % RADIX];
                    let output = if let Some(twiddles) = twiddles { v.times(output, twiddles[k]) } else { output };
                    values[k * apart] = output;
                });
            },
        );
    }

    /// Opposite inputs meet conjugate roots, so their sums and differences need half the products.
    #[inline(always)]
    fn odd<const RADIX: usize>(self, v: Lanes<S, T>) {
        let mut roots = [[Register::<S>::zeroed(); 2]; RADIX];
        unrolled!(power in 1..RADIX.div_ceil(2) => {
            let root = self.stage.root(power);
            roots[power % RADIX] = [v.splat(root.real), v.splat_pair(root.imaginary)];
        });
        self.small::<RADIX>(
            v,
            #[inline(always)]
            |inputs| {
                let (mut pairs, mut outputs) = ([[inputs[0]; 2]; RADIX], inputs);
                unrolled!(j in 1..RADIX.div_ceil(2) => {
                    let (one, other) = (inputs[j % RADIX], inputs[(RADIX - j % RADIX) % RADIX]);
                    pairs[j % RADIX] = [v.add(one, other), v.swapped(v.subtract(one, other))];
                    outputs[0] = v.add(outputs[0], pairs[j % RADIX][0]);
                });
                unrolled!(k in 1..RADIX.div_ceil(2) => {
                    let ([sum, gap], [cosine, sine]) = (pairs[1], roots[k % RADIX]);
                    let (mut real, mut imaginary) = (v.product_plus(sum, cosine, inputs[0]), v.multiply(gap, sine));
                    unrolled!(j in 2..RADIX.div_ceil(2) => {
                        let ([sum, gap], power) = (pairs[j % RADIX], j * k % RADIX);
                        let [cosine, sine] = roots[power.min(RADIX - power)];
                        real = if power == 0 { v.add(sum, real) } else { v.product_plus(sum, cosine, real) };
                        imaginary = match 2 * power < RADIX {
                            true => v.product_plus(gap, sine, imaginary),
                            false => v.minus_product_plus(gap, sine, imaginary),
                        };
                    });
                    outputs[k % RADIX] = v.add(real, imaginary);
                    outputs[(RADIX - k % RADIX) % RADIX] = v.subtract(real, imaginary);
                });
                outputs
            },
        );
    }

    /// As [`Self::odd`], for a radix that is known only at run time.
    #[inline(always)]
    fn large(self, v: Lanes<S, T>, spare: &mut [Register<S>]) {
        let Stage { radix, ref roots, .. } = *self.stage;
        let (half, zero) = (radix / 2, Register::<S>::zeroed());
        let pairs = &mut spare.as_chunks_mut().0[..half];
        self.each(
            radix,
            #[inline(always)]
            |values, apart, twiddles| {
                let (first, mut total) = (values[0], values[0]);
                for (pair, j) in pairs.iter_mut().zip(1..) {
                    let (one, other) = (values[j * apart], values[(radix - j) * apart]);
                    *pair = [v.add(one, other), v.swapped(v.subtract(one, other))];
                    total = v.add(total, pair[0]);
                }
                values[0] = total;
                for (group, roots) in roots.chunks_exact(half).enumerate() {
                    let (mut real, mut imaginary) = ([first; OUTPUTS], [zero; OUTPUTS]);
                    for (&[sum, gap], roots) in pairs.iter().zip(roots) {
                        for next in 0..OUTPUTS {
                            real[next] = v.product_plus(sum, v.splat(roots[next].real), real[next]);
                            imaginary[next] =
                                v.product_plus(gap, v.splat_pair(roots[next].imaginary), imaginary[next]);
                        }
                    }
                    for next in 0..OUTPUTS {
                        let k = group * OUTPUTS + next + 1;
                        if k <= half {
                            values[k * apart] = v.add(real[next], imaginary[next]);
                            values[(radix - k) * apart] = v.subtract(real[next], imaginary[next]);
                        }
                    }
                }
                for (k, &twiddle) in twiddles.unwrap_or_default().iter().enumerate().skip(1) {
                    values[k * apart] = v.times(values[k * apart], twiddle);
                }
            },
        );
    }
}
