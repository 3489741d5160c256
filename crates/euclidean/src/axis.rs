//! How one axis of the input is padded, cut into blocks and cropped again.

use std::ops::Range;

use crate::settings::Border;

/// Positions count from the start of the padded input, which repeats after `period`.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub length: usize,
    period: usize,
    /// The padding ahead of the first sample.
    pub before: usize,
    border: Border,
    /// The coefficients that are kept, counted at their own level.
    pub frames: Range<usize>,
    /// The length that is transformed at once.
    pub window: usize,
    pub blocks: usize,
    /// Where the first block's window starts, and how far each next one is on.
    origin: isize,
    hop: usize,
}

/// The part of a window, at some level, that belongs in the result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub first: usize,
    pub count: usize,
    /// The length of the result, to which every block contributes.
    pub whole: usize,
}

impl Kept {
    /// How many of a block's values fall within the result, if the first goes to `start`.
    pub fn within(&self, start: usize) -> usize {
        self.count.min(self.whole.saturating_sub(start))
    }
}

impl Axis {
    pub fn new(length: usize, period: usize, before: usize, level: u32, border: Border) -> Self {
        let axis = Self {
            length,
            period,
            before,
            border,
            frames: 0..0,
            window: period,
            blocks: 1,
            origin: 0,
            hop: 0,
        };
        Self { frames: axis.samples(level), ..axis }
    }

    /// The vertical axis of a series.
    pub fn single() -> Self {
        Self::new(1, 1, 0, 0, Border::Periodic)
    }

    /// An axis with at least `margin` of padding at each end, and frames centred on the input.
    pub fn padded(length: usize, level: u32, margin: usize, border: Border) -> Self {
        let stride = 1 << level;
        if length == 1 {
            return Self::single();
        }
        if border == Border::Periodic && length.is_multiple_of(stride) {
            return Self::new(length, length, 0, level, border);
        }
        let first_frame = (length - 1) % stride / 2;
        let before = (margin + first_frame).next_multiple_of(stride) - first_frame;
        let period = quick_length((before + length + margin).div_ceil(stride)) * stride;
        Self::new(length, period, before, level, border)
    }

    /// Cuts a long axis into blocks that overlap by `margin`, beyond which no filter reaches (overlap-save).
    pub fn cut_into_blocks(&mut self, margin: usize, least_window: usize, level: u32) {
        let stride = 1 << level;
        let margin = margin.next_multiple_of(stride);
        let window = (8 * margin).next_power_of_two().max(least_window);
        if self.period > 2 * window {
            self.window = window;
            self.hop = window - 2 * margin - stride;
            self.blocks = self.length.div_ceil(self.hop);
            self.origin = (self.before / stride * stride) as isize - margin as isize;
        }
    }

    /// The positions at `level` that fall within the input.
    pub fn samples(&self, level: u32) -> Range<usize> {
        self.before.div_ceil(1 << level)..(self.before + self.length).div_ceil(1 << level)
    }

    /// What each block contributes to `range`, of positions at `level`. The last may overshoot.
    pub fn kept(&self, range: Range<usize>, level: u32) -> Kept {
        let first = range.start.wrapping_add_signed(-(self.origin >> level));
        let whole = range.len();
        Kept { first, count: if self.blocks == 1 { whole } else { self.hop >> level }, whole }
    }

    /// The index in the input of each sample of a block's window. One beyond the input stands for a zero.
    pub fn sources(&self, block: usize) -> impl Iterator<Item = usize> + Clone {
        let cycle = match self.border {
            Border::Reflect => 2 * self.length - 2,
            Border::Periodic | Border::Included => self.length,
            Border::Zero => self.period,
        };
        let mirror = if self.border == Border::Reflect { self.length } else { cycle };
        let start = (self.origin + (block * self.hop) as isize).rem_euclid(self.period as isize) as usize;
        let phase_at = move |position: usize| (position + cycle - self.before % cycle) % cycle;
        // Counters in place of a division for each sample.
        let (mut position, mut phase) = (start, phase_at(start));
        (0..self.window).map(move |_| {
            let source = if phase < mirror { phase } else { cycle - phase };
            (position, phase) = (position + 1, if phase + 1 == cycle { 0 } else { phase + 1 });
            if position == self.period {
                (position, phase) = (0, phase_at(0));
            }
            source
        })
    }
}

/// The first length from `least` on that is a power of two times a small odd number the FFT is quick at.
fn quick_length(least: usize) -> usize {
    [1, 3, 5, 9, 27]
        .into_iter()
        .map(|odd| odd * least.div_ceil(odd).next_power_of_two())
        .fold(usize::MAX, usize::min)
}
