//! The low-pass filter.
//!
//! It is applied directly, and only at the frames that are kept: a few products per sample, far fewer than two FFTs.
//! It is applied to the spectrum only where oversampling has made the frames dense, or where it has a long tail, as
//! Kymatio's image filter has at its last level.

use aligned_vec::AVec;
use bytemuck::cast_slice_mut;
use num_complex::{Complex, Complex64};

use crate::axis::Kept;
use crate::band::{Band, SLACK};
use crate::columns::ColumnFft;
use crate::design::Design;
use crate::fourier::{Buffers, Fourier};
use crate::morlet::Morlet;
use crate::real::{Real, aligned_zeros};
use crate::simd::{FRAMES, LANES, filter_columns, filter_values, spread_columns, spread_values};
use crate::spectrum::FilterSpectrum;
use crate::transpose::transpose;

/// The products per sample beyond which FFTs are quicker.
const MOST_PRODUCTS: usize = 128;
/// What it costs, in products per sample, to gather an image's columns and fold their spectra.
const FOLDING: usize = 12;

/// The low-pass along one axis.
pub(crate) struct Kernel<T> {
    taps: Vec<T>,
    /// For images, each sample's weight in some frames in a row, from the first one's first tap on.
    blocked: Vec<[T; FRAMES]>,
    /// For images, where the taps would cost more: the gains, the transform, and its inverse at the frames' rate.
    spectral: Option<(Vec<T>, [ColumnFft<T>; 2])>,
    /// The taps ahead of the central one.
    radius: usize,
    /// The samples in the window, and from one frame to the next.
    length: usize,
    step: usize,
}

impl<T: Real> Kernel<T> {
    fn new(design: &Design, gain: f64, window: usize, level: u32) -> Self {
        let filter = Morlet::lowpass(design.lowpass.along, false).scaled(gain);
        let spectrum = FilterSpectrum::new::<f64>(&filter, [1, window], level, design.convention);
        let length = spectrum.along.kept;
        let mut circle = vec![Complex64::ZERO; length];
        for (place, gain) in spectrum.gains().into_iter().enumerate() {
            circle[spectrum.along.bin(place)].re = gain / length as f64;
        }
        let gains = circle.iter().map(|gain| T::of(gain.re)).collect();
        f64::complex_fft(length, true).process(&mut circle);

        let matters = |tap: &Complex64| tap.re.abs() > T::NEGLIGIBLE * circle[0].re;
        let radius = circle[..=length / 2].iter().rposition(matters).unwrap_or(0);
        let circle = circle.iter().map(|tap| T::of(if matters(tap) { tap.re } else { 0.0 }));
        let mut taps: Vec<_> =
            circle.cycle().skip(length - radius).take(length.min(2 * radius + 1)).collect();
        let (step, mut blocked) = (1 << (design.level - level), Vec::new());
        if design.is_planar() {
            blocked.resize(length.min(taps.len() + (FRAMES - 1) * step), [T::zero(); FRAMES]);
            for (frame, tap) in ndarray::indices((FRAMES, taps.len())) {
                blocked[(frame * step + tap) % length][frame] = taps[tap];
            }
        } else {
            taps.resize(taps.len().next_multiple_of(2 * LANES), T::zero());
        }
        let spectral = (design.is_planar() && length.is_multiple_of(step))
            .then(|| (gains, [ColumnFft::new(length, false), ColumnFft::new(length / step, true)]))
            .filter(|(_, [forward, inverse])| {
                blocked.len() > (forward.cost() + FOLDING) * step + inverse.cost()
            });
        Self { taps, blocked, spectral, radius, length, step }
    }

    /// The frames of each of the `width` columns of an image.
    fn filter_columns(
        &self,
        values: &[T],
        width: usize,
        frames: Kept,
        out: &mut [T],
        fft: &mut [Complex<T>],
    ) {
        if let Some((gains, [forward, inverse])) = &self.spectral {
            let rows = frames.first..frames.first + frames.count;
            forward.filter_real((gains, inverse), &values[..self.length * width], width, (rows, out), fft);
        } else {
            filter_columns(
                &self.blocked,
                self.starts(frames),
                frames.count,
                [self.length, width],
                values,
                out,
            );
        }
    }

    /// For each frame, the sample under the first tap.
    fn starts(&self, frames: Kept) -> impl Iterator<Item = usize> + use<T> {
        let Self { radius, length, step, .. } = *self;
        let centres = (frames.first..frames.first + frames.count).map(move |frame| frame * step);
        centres.map(move |centre| if centre < radius { centre + length - radius } else { centre - radius })
    }
}

/// From a window at one level to its frames.
pub(crate) enum Average<T> {
    Series(Kernel<T>),
    Image([Kernel<T>; 2]),
    /// The filter, and the transforms at the window's level and at the frames'.
    Spectral(Band<T>, [Fourier<T>; 2]),
}

impl<T: Real> Average<T> {
    pub fn new(design: &Design, window: [usize; 2], level: u32) -> Self {
        let horizontal = Kernel::new(design, design.lowpass.amplitude, window[1], level);
        if horizontal.taps.len() > MOST_PRODUCTS * horizontal.step {
            let filter = FilterSpectrum::new::<T>(&design.lowpass, window, level, design.convention);
            let transforms = [level, design.level].map(|level| Fourier::new(window, level));
            Self::Spectral(Band::new(&filter, design.level - level, &transforms[1]), transforms)
        } else if design.is_planar() {
            Self::Image([Kernel::new(design, 1.0, window[0], level), horizontal])
        } else {
            Self::Series(horizontal)
        }
    }

    /// What it needs of the buffers' scratch.
    pub fn scratch_length(&self) -> usize {
        let Self::Image(kernels) = self else { return 0 };
        let transforms =
            kernels.iter().flat_map(|kernel| &kernel.spectral).flat_map(|(_, transforms)| transforms);
        transforms.map(ColumnFft::scratch_length).sum()
    }

    /// The frames of the scalogram in the buffers, which is left as it is.
    pub fn apply<'a>(&self, buffers: &'a mut Buffers<T>, [down, across]: [Kept; 2]) -> &'a [T] {
        let Buffers { first, second, fft } = buffers;
        let (values, room) = (cast_slice_mut::<_, T>(first), second.len());
        match self {
            Self::Series(kernel @ Kernel { taps, length, .. }) => {
                // With the window's start repeated after its end, no frame has to go round the circle.
                let (repeated, end) = (taps.len().min(*length), length + taps.len());
                values.copy_within(..repeated, *length);
                values[length + repeated..end].fill(T::zero());
                filter_values(taps, kernel.starts(across), &values[..end], cast_slice_mut(second));
            }
            Self::Image([vertical, horizontal]) => {
                let ((out, spare), columns) = (cast_slice_mut(second).split_at_mut(room), horizontal.length);
                vertical.filter_columns(values, columns, down, spare, fft);
                transpose(spare, [down.count, columns], out);
                horizontal.filter_columns(out, down.count, across, spare, fft);
                transpose(spare, [across.count, down.count], out);
            }
            Self::Spectral(band, transforms @ [fine, coarse]) => {
                let [mut spectrum, mut grid, mut fft] = spectral_buffers(transforms);
                let (values, copy) = values.split_at_mut(fine.points());
                copy[..fine.points()].copy_from_slice(values);
                fine.forward(copy, &mut spectrum[SLACK..], &mut fft);
                coarse.response(band, &spectrum, [&mut grid, second, &mut fft]);
                let lines = grid.chunks(coarse.shape[1]).skip(down.first).take(down.count);
                for (out, line) in cast_slice_mut::<_, T>(second).chunks_mut(across.count).zip(lines) {
                    out.iter_mut().zip(&line[across.first..]).for_each(|(out, value)| *out = value.re);
                }
            }
        }
        cast_slice_mut(second)
    }

    /// The adjoint of [`Self::apply`]. It takes the frames from the second buffer, and adds to the first.
    pub fn add_adjoint(&self, buffers: &mut Buffers<T>, [down, across]: [Kept; 2]) {
        let room = buffers.second.len();
        let values = cast_slice_mut::<_, T>(&mut buffers.first);
        let (frames, spare) = cast_slice_mut::<_, T>(&mut buffers.second).split_at_mut(room);
        match self {
            Self::Series(kernel) => {
                let taps = &kernel.taps[..kernel.taps.len().min(kernel.length)];
                spread_values(taps, kernel.starts(across), frames, &mut values[..kernel.length]);
            }
            Self::Image([vertical, horizontal]) => {
                let (rows, columns) = (vertical.length, horizontal.length);
                transpose(frames, [down.count, across.count], spare);
                frames[..columns * down.count].fill(T::zero());
                spread_columns(
                    &horizontal.blocked,
                    horizontal.starts(across),
                    across.count,
                    [columns, down.count],
                    spare,
                    frames,
                );
                transpose(frames, [columns, down.count], spare);
                spread_columns(
                    &vertical.blocked,
                    vertical.starts(down),
                    down.count,
                    [rows, columns],
                    spare,
                    values,
                );
            }
            Self::Spectral(band, transforms @ [fine, coarse]) => {
                let [mut spectrum, mut grid, mut fft] = spectral_buffers(transforms);
                let lines = grid.chunks_mut(coarse.shape[1]).skip(down.first).take(down.count);
                for (line, frames) in lines.zip(frames.chunks(across.count)) {
                    line[across.first..].iter_mut().zip(frames).for_each(|(out, &value)| out.re = value);
                }
                coarse.adjoint_of_inverse(&mut grid, &mut spectrum, &mut fft);
                grid.fill(Complex::from(T::zero()));
                band.add_adjoint(&spectrum, &mut grid);
                fine.inverse(&mut grid[SLACK..], &mut spectrum, &mut fft);
                values.iter_mut().zip(&spectrum[..fine.points()]).for_each(|(sum, value)| *sum += value.re);
            }
        }
    }
}

/// Two windows at the finer level, and the transforms' scratch.
fn spectral_buffers<T: Real>([fine, coarse]: &[Fourier<T>; 2]) -> [AVec<Complex<T>>; 3] {
    let points = fine.room() + 2 * LANES;
    [points, points, fine.scratch_length().max(coarse.scratch_length())].map(aligned_zeros)
}
