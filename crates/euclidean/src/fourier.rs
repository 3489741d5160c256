//! Fourier transforms of a window at one level.
//!
//! A spectrum is stored transposed, a column at a time, which saves one transposition each way.

use std::sync::Arc;

use aligned_vec::AVec;
use num_complex::Complex;
use realfft::RealToComplex;
use rustfft::Fft;

use crate::real::Real;
use crate::simd::{mirror, transpose};

/// The working memory of the transforms.
pub(crate) struct Buffers<T> {
    /// Between steps, this holds the real scalogram of the current node.
    pub first: AVec<Complex<T>>,
    pub second: AVec<Complex<T>>,
    pub fft: AVec<Complex<T>>,
}

pub(crate) struct Fourier<T> {
    pub shape: [usize; 2],
    forward_rows: Arc<dyn RealToComplex<T>>,
    forward_columns: Arc<dyn Fft<T>>,
    complex_rows: Arc<dyn Fft<T>>,
    inverse_rows: Arc<dyn Fft<T>>,
    inverse_columns: Arc<dyn Fft<T>>,
}

impl<T: Real> Fourier<T> {
    pub fn new(window: [usize; 2], level: u32) -> Self {
        let shape @ [rows, columns] = window.map(|length| (length >> level).max(1));
        Self {
            shape,
            forward_rows: T::real_fft(columns),
            forward_columns: T::complex_fft(rows, false),
            complex_rows: T::complex_fft(columns, false),
            inverse_rows: T::complex_fft(columns, true),
            inverse_columns: T::complex_fft(rows, true),
        }
    }

    pub fn points(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    pub fn scratch_length(&self) -> usize {
        let complex = [&self.forward_columns, &self.complex_rows, &self.inverse_rows, &self.inverse_columns];
        let lengths = complex.map(|fft| fft.get_inplace_scratch_len().max(fft.get_outofplace_scratch_len()));
        lengths.into_iter().fold(self.forward_rows.get_scratch_len(), usize::max)
    }

    /// The whole spectrum of real `values`, which are lost. Half is computed, and half is its mirror image.
    pub fn forward(
        &self,
        values: &mut [T],
        spectrum: &mut [Complex<T>],
        spare: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let [rows, columns] = self.shape;
        let half = columns / 2 + 1;
        let (known, rest) = spectrum[..rows * columns].split_at_mut(half * rows);
        let by_rows = if rows == 1 { &mut *known } else { &mut *spare };
        for (row, out) in values.chunks_exact_mut(columns).zip(by_rows.chunks_exact_mut(half)).take(rows) {
            self.forward_rows.process_with_scratch(row, out, scratch).expect("the lengths are the plan's");
        }
        if rows == 1 {
            return mirror(&known[1..=rest.len()], rest);
        }
        transpose(spare, [rows, half], known);
        self.forward_columns.process_with_scratch(known, scratch);
        for (out, column) in rest.chunks_exact_mut(rows).rev().zip(known.chunks_exact(rows).skip(1)) {
            out[0] = column[0].conj();
            mirror(&column[1..], &mut out[1..]);
        }
    }

    /// The unnormalised inverse of `spectrum`, which is lost.
    pub fn inverse(&self, spectrum: &mut [Complex<T>], out: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let [rows, columns] = self.shape;
        let (spectrum, out) = (&mut spectrum[..rows * columns], &mut out[..rows * columns]);
        if rows > 1 {
            self.inverse_columns.process_outofplace_with_scratch(spectrum, out, scratch);
            transpose(out, [columns, rows], spectrum);
        }
        self.inverse_rows.process_outofplace_with_scratch(spectrum, out, scratch);
    }

    /// The adjoint of [`Self::inverse`]: the spectrum of complex `values`, which are lost.
    pub fn adjoint_of_inverse(
        &self,
        values: &mut [Complex<T>],
        out: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        let (values, out) = (&mut values[..self.points()], &mut out[..self.points()]);
        self.complex_rows.process_outofplace_with_scratch(values, out, scratch);
        if self.shape[0] > 1 {
            transpose(out, self.shape, values);
            self.forward_columns.process_outofplace_with_scratch(values, out, scratch);
        }
    }
}
