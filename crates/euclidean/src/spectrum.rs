//! A filter's spectrum at the frequencies of a window, on its support alone.

use std::ops::Range;

use crate::design::Convention;
use crate::morlet::Morlet;
use crate::real::{Real, gaussian_reach};

/// The steps that a Gaussian is carried by products before it is computed afresh, which bounds their rounding.
const RUN: usize = 32;

/// The frequencies `k / window` that a filter reaches along one axis, of which a level keeps `kept` apart.
pub(crate) struct Reached {
    axis: usize,
    frequencies: Range<i64>,
    /// The frequency from which places are counted: that of bin 0, if every bin is reached.
    origin: i64,
    window: usize,
    pub kept: usize,
    truncates: bool,
}

impl Reached {
    fn new(filter: &Morlet, axis: usize, reach: f64, window: usize, level: u32, truncates: bool) -> Self {
        let extent = filter.extent(axis, reach);
        let frequencies = whole_steps(*extent.start(), *extent.end(), window);
        let kept = (window >> level).max(1);
        let origin = if frequencies.clone().count() < kept { frequencies.start } else { 0 };
        Self { axis, frequencies, origin, window, kept, truncates }
    }

    /// How many bins these frequencies fall in.
    pub fn count(&self) -> usize {
        self.frequencies.clone().count().min(self.kept)
    }

    /// The bin at a place.
    pub fn bin(&self, place: usize) -> usize {
        (self.origin + place as i64).rem_euclid(self.kept as i64) as usize
    }

    /// Cuts some of the frequencies into runs that fall in adjacent bins, each with its first bin's place.
    fn runs(&self, some: Range<i64>) -> impl Iterator<Item = (Range<i64>, usize)> {
        let (mut next, end) = (some.start.max(self.frequencies.start), some.end.min(self.frequencies.end));
        std::iter::from_fn(move || {
            while next < end {
                let place = (next - self.origin).rem_euclid(self.kept as i64) as usize;
                let above_lowest = (next + self.kept as i64 / 2).rem_euclid(self.window as i64) as usize;
                let room = RUN.min(self.kept - place.max(above_lowest % self.kept));
                let run = next..end.min(next + room as i64);
                next = run.end;
                if !self.truncates || above_lowest < self.kept {
                    return Some((run, place));
                }
            }
            None
        })
    }
}

fn whole_steps(lowest: f64, highest: f64, window: usize) -> Range<i64> {
    (lowest * window as f64).ceil() as i64..(highest * window as f64).floor() as i64 + 1
}

/// A filter as it acts at one level. Like a transform, it lies in lines: an image's columns, or a series' one row.
pub(crate) struct FilterSpectrum<'a> {
    filter: &'a Morlet,
    reach: f64,
    gain: f64,
    pub lines: Reached,
    pub along: Reached,
}

impl<'a> FilterSpectrum<'a> {
    pub fn new<T: Real>(filter: &'a Morlet, window: [usize; 2], level: u32, convention: Convention) -> Self {
        let reach = gaussian_reach::<T>();
        let axes = if filter.across.is_some() { [1, 0] } else { [0, 1] };
        let [lines, along] =
            axes.map(|axis| Reached::new(filter, axis, reach, window[axis], level, convention.truncates()));
        Self { filter, reach, gain: convention.gain(level), lines, along }
    }

    /// How many [`gains`](Self::gains) there are.
    pub fn size(&self) -> usize {
        self.lines.count() * self.along.count()
    }

    /// The gain in each bin that is reached, a line at a time: the sum over the bin's aliases.
    pub fn gains(&self) -> Vec<f64> {
        let Self { lines, along, .. } = self;
        let (mut gains, width) = (vec![0.0; self.size()], along.count());
        for (line, place) in lines.runs(lines.frequencies.clone()).flat_map(|(run, first)| run.zip(first..)) {
            let gains = &mut gains[place * width..][..width];
            for bell in self.filter.slice(along.axis, line as f64 / lines.window as f64, self.reach) {
                let step = 1.0 / (along.window as f64 * bell.deviation);
                let bend = (-step * step).exp();
                let reached = whole_steps(bell.centre - bell.radius, bell.centre + bell.radius, along.window);
                for (run, place) in along.runs(reached) {
                    // The ratio of a Gaussian's neighbouring values itself changes by a constant factor.
                    let start = bell.deviations_to(run.start as f64 / along.window as f64);
                    let mut value = self.gain * bell.height * (-0.5 * start * start).exp();
                    let mut ratio = (-step * (start + 0.5 * step)).exp();
                    for gain in &mut gains[place..][..run.count()] {
                        *gain += value;
                        (value, ratio) = (value * ratio, ratio * bend);
                    }
                }
            }
        }
        gains
    }
}
