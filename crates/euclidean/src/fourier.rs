//! Fourier transforms of a window at one level.
//!
//! A spectrum is stored transposed, a column at a time, which saves one transposition each way.

use std::sync::Arc;

use aligned_vec::AVec;
use num_complex::Complex;
use realfft::RealToComplex;
use rustfft::Fft;

use crate::band::Band;
use crate::columns::ColumnFft;
use crate::real::Real;
use crate::simd::{PAIRS, mirror};

/// The working memory of the transforms.
pub(crate) struct Buffers<T> {
    /// Between steps, this holds the real scalogram of the current node.
    pub first: AVec<Complex<T>>,
    pub second: AVec<Complex<T>>,
    pub fft: AVec<Complex<T>>,
}

pub(crate) struct Fourier<T> {
    pub shape: [usize; 2],
    plans: Plans<T>,
}

#[allow(clippy::large_enum_variant, reason = "a network has one for each resolution")]
enum Plans<T> {
    Series {
        real: Arc<dyn RealToComplex<T>>,
        forward: Arc<dyn Fft<T>>,
        inverse: Arc<dyn Fft<T>>,
    },
    /// The transforms along each axis, in the order that they are applied.
    Image {
        forward: [ColumnFft<T>; 2],
        inverse: [ColumnFft<T>; 2],
    },
}

impl<T: Real> Fourier<T> {
    pub fn new(window: [usize; 2], level: u32) -> Self {
        let shape @ [rows, columns] = window.map(|length| (length >> level).max(1));
        let plans = match rows {
            1 => Plans::Series {
                real: T::real_fft(columns),
                forward: T::complex_fft(columns, false),
                inverse: T::complex_fft(columns, true),
            },
            _ => Plans::Image {
                forward: [rows, columns].map(|length| ColumnFft::new(length, false)),
                inverse: [columns, rows].map(|length| ColumnFft::new(length, true)),
            },
        };
        Self { shape, plans }
    }

    pub fn points(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    /// The values that a buffer must hold: an image's lines are filled up to whole vectors.
    pub fn room(&self) -> usize {
        match self.plans {
            Plans::Series { .. } => self.points().next_multiple_of(PAIRS),
            Plans::Image { .. } => self.shape.map(|side| side.next_multiple_of(PAIRS)).iter().product(),
        }
    }

    /// Where [`Self::response`] wants a bin of a line of the spectrum.
    pub fn place(&self, line: usize, bin: usize) -> usize {
        match &self.plans {
            Plans::Series { .. } => bin,
            Plans::Image { inverse: [across, _], .. } => across.place(line, bin, self.shape[0]),
        }
    }

    pub fn scratch_length(&self) -> usize {
        match &self.plans {
            Plans::Series { real, forward, inverse } => [forward, inverse]
                .map(|fft| fft.get_outofplace_scratch_len())
                .into_iter()
                .fold(real.get_scratch_len(), usize::max),
            Plans::Image { forward, inverse } => {
                forward.iter().chain(inverse).map(ColumnFft::scratch_length).fold(0, usize::max)
            }
        }
    }

    /// The whole spectrum of real `values`, which are lost.
    pub fn forward(&self, values: &mut [T], spectrum: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let ([rows, columns], points) = (self.shape, self.points());
        let (values, spectrum) = (&mut values[..points], &mut spectrum[..points]);
        match &self.plans {
            Plans::Series { real, .. } => {
                let (known, rest) = spectrum.split_at_mut(columns / 2 + 1);
                real.process_with_scratch(values, known, scratch).expect("the lengths are the plan's");
                mirror(&known[1..=rest.len()], rest);
            }
            Plans::Image { forward: [down, across], .. } => {
                let half = rows / 2 + 1;
                down.turn_real(values, columns, spectrum, scratch);
                across.in_place(spectrum, rows, half, scratch);
                // The rest of each line mirrors the start of the opposite line.
                for line in 0..columns {
                    let (known, rest) = ((columns - line) % columns * rows + 1, line * rows + half);
                    let parts =
                        spectrum.get_disjoint_mut([known..known + rows - half, rest..rest + rows - half]);
                    let [known, rest] = parts.expect("the halves are apart");
                    mirror(known, rest);
                }
            }
        }
    }

    /// The inverse transform of what a band makes of a spectrum.
    pub fn response(
        &self,
        band: &Band<T>,
        spectrum: &[Complex<T>],
        [out, spare, scratch]: [&mut [Complex<T>]; 3],
    ) {
        if let Plans::Image { inverse: [across, down], .. } = &self.plans {
            band.apply(spectrum, out);
            across.of_arranged(down, out, spare, scratch);
        } else {
            band.apply(spectrum, spare);
            self.inverse(spare, out, scratch);
        }
    }

    /// The unnormalised inverse of `spectrum`, which is lost.
    pub fn inverse(&self, spectrum: &mut [Complex<T>], out: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (spectrum, out) = (&mut spectrum[..self.points()], &mut out[..self.points()]);
        match &self.plans {
            Plans::Series { inverse, .. } => inverse.process_outofplace_with_scratch(spectrum, out, scratch),
            Plans::Image { inverse: [across, down], .. } => {
                across.turn(spectrum, self.shape[0], out, scratch);
                down.in_place(out, self.shape[1], self.shape[1], scratch);
            }
        }
    }

    /// The adjoint of [`Self::inverse`]: the spectrum of complex `values`, which are lost.
    pub fn adjoint_of_inverse(
        &self,
        values: &mut [Complex<T>],
        out: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let (values, out) = (&mut values[..self.points()], &mut out[..self.points()]);
        match &self.plans {
            Plans::Series { forward, .. } => forward.process_outofplace_with_scratch(values, out, scratch),
            Plans::Image { forward: [down, across], .. } => {
                down.turn(values, self.shape[1], out, scratch);
                across.in_place(out, self.shape[0], self.shape[0], scratch);
            }
        }
    }
}
