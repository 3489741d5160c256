//! A filter laid out so that filtering and downsampling are one pass.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use crate::fourier::Fourier;
use crate::real::Real;
use crate::simd::{PAIRS, Term, add_products, spread_products};
use crate::spectrum::FilterSpectrum;

/// A spectrum has this many spare values at each end, for vectors that hang over it.
pub(crate) const SLACK: usize = PAIRS;

/// Downsampling adds up aliases. So each vector of the result is a sum of a few terms, each a run of the
/// input's spectrum times a vector of weights.
pub(crate) struct Band<T> {
    terms: Vec<Term<T>>,
    points: usize,
}

impl<T: Real> Band<T> {
    /// The filter, followed by so many halvings of the rate, with the factor and the layout of the `inverse` FFT.
    pub fn new(filter: &FilterSpectrum, halvings: u32, inverse: &Fourier<T>) -> Self {
        let FilterSpectrum { lines, along, .. } = filter;
        let [new_lines, new_length] = [lines.kept, along.kept].map(|kept| (kept >> halvings).max(1));
        let gains = filter.gains();
        let least = T::NEGLIGIBLE * gains.iter().map(|gain| gain.abs()).fold(0.0, larger);
        let factor = 1.0 / (lines.kept * along.kept) as f64;

        let mut terms = Vec::new();
        for (line, mut rest) in gains.chunks(along.count().max(1)).enumerate() {
            let (line, mut bin) = (lines.bin(line), along.bin(0));
            let (new_line, mut new_bin) = (line % new_lines, bin % new_length);
            while !rest.is_empty() {
                let lane = new_bin % PAIRS;
                let run;
                (run, rest) = rest.split_at(rest.len().min(PAIRS - lane).min(new_length - new_bin));
                if run.iter().any(|gain| gain.abs() > least) {
                    let mut weights = [T::zero(); PAIRS];
                    for (weight, &gain) in weights[lane..].iter_mut().zip(run) {
                        *weight = T::of(if gain.abs() > least { gain * factor } else { 0.0 });
                    }
                    let start = 2 * (SLACK + line * along.kept + bin - lane);
                    let vector = (inverse.place(new_line, new_bin) / PAIRS) as u32;
                    let plain = 2 * (new_line * new_length + new_bin - lane) as u32;
                    terms.push(Term { weights, start: start as u32, vector, plain });
                }
                let onward =
                    |bin: usize, end: usize| if bin + run.len() == end { 0 } else { bin + run.len() };
                (bin, new_bin) = (onward(bin, along.kept), onward(new_bin, new_length));
            }
        }
        terms.shrink_to_fit();
        Self { terms, points: new_lines * new_length.next_multiple_of(PAIRS) }
    }

    /// `spectrum` includes its slack, and `out` is rounded up to whole vectors.
    pub fn apply(&self, spectrum: &[Complex<T>], out: &mut [Complex<T>]) {
        add_products(&self.terms, cast_slice(spectrum), cast_slice_mut(&mut out[..self.points]));
    }

    /// Adds the adjoint of [`Self::apply`] to `spectrum`. The gradient is in plain order.
    pub fn add_adjoint(&self, gradient: &[Complex<T>], spectrum: &mut [Complex<T>]) {
        spread_products(&self.terms, cast_slice(&gradient[..self.points]), cast_slice_mut(spectrum));
    }
}

/// Unlike `f64::max`, this is one instruction.
fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}
