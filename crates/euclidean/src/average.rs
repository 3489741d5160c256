//! The low-pass filter, applied directly and only at the frames that are kept.
//!
//! That takes a few products a sample, far fewer than the two FFTs it replaces.

use num_complex::Complex64;

use crate::axis::Kept;
use crate::design::Design;
use crate::morlet::Morlet;
use crate::real::Real;
use crate::simd::{LANES, filter_columns, filter_values, transpose};
use crate::spectrum::Spectrum;

/// The low-pass along one axis.
struct Kernel<T> {
    taps: Vec<T>,
    /// The taps ahead of the central one.
    radius: usize,
    /// The samples in the window, and from one frame to the next.
    length: usize,
    step: usize,
}

impl<T: Real> Kernel<T> {
    fn new(design: &Design, gain: f64, window: usize, level: u32) -> Self {
        let filter = Morlet::lowpass(design.lowpass.along, false).scaled(gain);
        let spectrum = Spectrum::new::<f64>(&filter, [1, window], level, design.convention);
        let length = spectrum.along.kept;
        let mut circle = vec![Complex64::ZERO; length];
        for (place, gain) in spectrum.gains().into_iter().enumerate() {
            circle[spectrum.along.bin(place)].re = gain / length as f64;
        }
        f64::complex_fft(length, true).process(&mut circle);

        let matters = |tap: &Complex64| tap.re.abs() > T::NEGLIGIBLE * circle[0].re;
        let radius = circle[..=length / 2].iter().rposition(matters).unwrap_or(0);
        let circle = circle.iter().map(|tap| T::of(if matters(tap) { tap.re } else { 0.0 }));
        let mut taps: Vec<_> =
            circle.cycle().skip(length - radius).take(length.min(2 * radius + 1)).collect();
        if !design.is_planar() {
            taps.resize(taps.len().next_multiple_of(2 * LANES), T::zero());
        }
        Self { taps, radius, length, step: 1 << (design.level - level) }
    }

    /// For each frame, the sample under the first tap.
    fn starts(&self, frames: Kept) -> impl Iterator<Item = usize> + use<T> {
        let Self { radius, length, step, .. } = *self;
        let centres = (frames.first..frames.first + frames.count).map(move |frame| frame * step);
        centres.map(move |centre| if centre < radius { centre + length - radius } else { centre - radius })
    }
}

/// From a window at one level to its frames.
pub(crate) struct Average<T> {
    vertical: Option<Kernel<T>>,
    horizontal: Kernel<T>,
}

impl<T: Real> Average<T> {
    pub fn new(design: &Design, [rows, columns]: [usize; 2], level: u32) -> Self {
        Self {
            vertical: design.is_planar().then(|| Kernel::new(design, 1.0, rows, level)),
            horizontal: Kernel::new(design, design.lowpass.amplitude, columns, level),
        }
    }

    /// Writes the frames to the start of `out`. Each buffer holds a window and two spare vectors, and `values` twice that.
    pub fn apply(&self, values: &mut [T], [down, across]: [Kept; 2], spare: &mut [T], out: &mut [T]) {
        let (horizontal, columns) = (&self.horizontal, self.horizontal.length);
        let Some(vertical) = &self.vertical else {
            // With the window's start repeated after its end, no frame has to go round the circle.
            let (repeated, end) = (horizontal.taps.len().min(columns), columns + horizontal.taps.len());
            values.copy_within(..repeated, columns);
            values[columns + repeated..end].fill(T::zero());
            return filter_values(&horizontal.taps, horizontal.starts(across), &values[..end], out);
        };
        filter_columns(&vertical.taps, vertical.starts(down), [vertical.length, columns], values, spare);
        transpose(spare, [down.count, columns], out);
        filter_columns(&horizontal.taps, horizontal.starts(across), [columns, down.count], out, spare);
        transpose(spare, [across.count, down.count], out);
    }
}
