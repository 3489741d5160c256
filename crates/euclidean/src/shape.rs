//! What the modulus discards: the sign and phase of a series' wavelet responses.
//!
//! Short series, such as heartbeats, differ in shape more than in spectrum. Two descriptions keep that shape:
//!
//! - *Exceedances*: the share of the time that each *trace* spends above each of some levels. The traces are the
//!   series, its first and second differences at several lags, and the real and imaginary parts of its wavelet
//!   responses. This is the pooling of MiniRocket (Dempster, Schmidt and Webb, 2021).
//! - *Phase harmonics* (Mallat, Zhang and Rochette, 2020): how the phase at each scale lines up with multiples of
//!   the phase at coarser ones. That tells a step from a spike, and a rise from a fall.

use std::array::from_fn;
use std::collections::{BTreeMap, VecDeque};
use std::f64::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex};

use num_complex::Complex32;
use rayon::prelude::*;

use crate::axis::Axis;
use crate::band::{Band, SLACK};
use crate::cascade::lock;
use crate::design::Convention;
use crate::fourier::Fourier;
use crate::morlet::Morlet;
use crate::real::aligned_zeros;
use crate::settings::Border;
use crate::simd::{LEVELS, count_above, inner_product, multiply, take_arcsines_of_roots, unit_phases};
use crate::spectrum::FilterSpectrum;

/// Scales step by half an octave, from this frequency down.
const HIGHEST_FREQUENCY: f64 = 0.45;
/// A wavelet's bandwidth over its frequency. It is so wide that the wavelet has hardly more than one cycle.
const RELATIVE_BANDWIDTH: f64 = 0.45;
/// Each pair of scales whose phases are compared: how many steps apart they are, and the coarser one's multiple.
const HARMONICS: [(usize, usize); 5] = [(1, 1), (2, 1), (2, 2), (3, 3), (4, 4)];
const FARTHEST: usize = 4;
/// Levels lie this far above their quantiles, so that rounding cannot decide a tie on a flat stretch.
const CLEARANCE: f32 = 1e-4;
/// A response this small has no phase to speak of.
const FAINT: f32 = 1e-4;
/// About this many values of each trace set its levels.
const VALUES: usize = 4096;

/// Filters that describe the shape of series of any length. Their values should be of the order of one.
pub struct ShapeBank {
    lags: Vec<usize>,
    wavelets: Vec<Morlet>,
    windows: Mutex<BTreeMap<usize, Arc<Sampled>>>,
}

/// The wavelets for one padded length.
struct Sampled {
    fourier: Fourier<f32>,
    bands: Vec<Band<f32>>,
}

/// The shape of one series.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// For each trace and level, the share of the time above it: in the whole series, and in each half. Each is given
    /// as the arcsine of its root, which varies about as much for a rare event as for a common one.
    pub exceedances: Vec<f32>,
    /// For each pair of scales, the real and imaginary parts of the phases' mean product: in the whole series, in
    /// each half and in each quarter.
    pub phase_harmonics: Vec<f32>,
}

impl ShapeBank {
    /// A bank whose slowest wavelet has a period of about `span` samples.
    pub fn new(span: u16) -> Self {
        let span = f64::from(span.max(8));
        let steps = || (0..).map(|step| (f64::from(step) / 2.0).exp2());
        let mut lags: Vec<_> =
            steps().take_while(|lag| 4.0 * lag < span).map(|lag| lag.round() as usize).collect();
        lags.dedup();
        let frequencies =
            steps().map(|step| HIGHEST_FREQUENCY / step).take_while(|frequency| frequency * span > 1.0);
        let wavelet = |frequency| Morlet::wavelet(frequency, RELATIVE_BANDWIDTH * frequency, None, 0.0);
        Self { lags, wavelets: frequencies.map(wavelet).collect(), windows: Mutex::default() }
    }

    /// The number of traces.
    pub fn traces(&self) -> usize {
        1 + 2 * (self.lags.len() + self.wavelets.len())
    }

    /// For each trace, `count` levels at quantiles of its values in these examples. They are evenly spaced on the
    /// scale of [`Shape::exceedances`], and so lie closer in the tails.
    pub fn levels(&self, examples: &[impl AsRef<[f32]> + Sync], count: usize) -> Vec<Vec<f32>> {
        let draw = |series: &[f32]| {
            // An odd stride does not lock onto the commonest periods.
            let stride = (series.len() * examples.len() / VALUES) | 1;
            let mut drawn = Vec::<Vec<f32>>::new();
            self.walk(series, |trace| drawn.push(trace.iter().copied().step_by(stride).collect()), |_| ());
            drawn
        };
        let drawn: Vec<_> = examples.par_iter().map(|series| draw(series.as_ref())).collect();
        let of_trace = |trace: usize| {
            // Integers in the order of the numbers are compared faster. The map is its own inverse.
            let flip = |bits: i32| bits ^ ((bits >> 31) as u32 >> 1) as i32;
            let mut values = Vec::new();
            drawn
                .iter()
                .for_each(|example| values.extend(example[trace].iter().map(|x| flip(x.to_bits() as i32))));
            let place = |level: usize| {
                let share = (FRAC_PI_2 * (level as f64 + 0.5) / count as f64).sin().powi(2);
                ((share * values.len() as f64) as usize).min(values.len().saturating_sub(1))
            };
            let places: Vec<usize> = (0..count).map(place).collect();
            settle(&mut values, 0, &places);
            let level =
                |&place: &usize| values.get(place).map_or(0.0, |&bits| f32::from_bits(flip(bits) as u32));
            places.iter().map(|place| level(place) + CLEARANCE).collect()
        };
        (0..self.traces()).into_par_iter().map(of_trace).collect()
    }

    /// Describes a series, given each trace's [`levels`](Self::levels). Its length does not change the result's.
    pub fn describe(&self, series: &[f32], levels: &[Vec<f32>]) -> Shape {
        let mut exceedances = Vec::with_capacity(3 * levels.iter().map(Vec::len).sum::<usize>());
        let mut phase_harmonics = Vec::new();
        let mut levels = levels.iter();
        let count = |trace: &[f32]| {
            let (early, late) = trace.split_at(trace.len() / 2);
            let lengths = [trace.len(), early.len(), late.len()].map(|length| length.max(1) as f32);
            for levels in levels.next().into_iter().flat_map(|levels| levels.chunks(LEVELS)) {
                let counts = count_above(early, levels).into_iter().zip(count_above(late, levels));
                for (first, second) in counts.take(levels.len()) {
                    exceedances.extend(from_fn::<_, 3, _>(|part| {
                        [first + second, first, second][part] as f32 / lengths[part]
                    }));
                }
            }
        };
        // The phases of the last few scales, the latest first.
        let mut finer = VecDeque::<Vec<Complex32>>::new();
        let compare = |response: &[Complex32]| {
            let phases = unit_phases(response, FAINT);
            let (mut power, mut exponent) = (phases.clone(), 1);
            for (steps, multiple) in HARMONICS.into_iter().filter(|&(steps, _)| steps <= finer.len()) {
                (exponent..multiple).for_each(|_| multiply(&mut power, &phases));
                exponent = multiple;
                phase_harmonics
                    .extend(mean_products(&finer[steps - 1], &power).iter().flat_map(|z| [z.re, z.im]));
            }
            finer.push_front(phases);
            finer.truncate(FARTHEST);
        };
        self.walk(series, count, compare);
        take_arcsines_of_roots(&mut exceedances);
        Shape { exceedances, phase_harmonics }
    }

    /// Hands over each trace in turn, and each wavelet's response from the finest on.
    fn walk(&self, series: &[f32], mut trace: impl FnMut(&[f32]), mut response: impl FnMut(&[Complex32])) {
        // A mirror needs two samples.
        let constant = [series.first().copied().unwrap_or(0.0); 2];
        let series = if series.len() < 2 { &constant } else { series };
        let longest_lag = self.lags[self.lags.len() - 1];
        let axis = Axis::padded(series.len(), 0, 2 * longest_lag, Border::Reflect);
        let mut padded: Vec<f32> = axis.sources(0).map(|source| series[source]).collect();

        trace(series);
        let mut values = vec![0.0; series.len()];
        for &lag in &self.lags {
            let from = |start: usize| &padded[start..][..series.len()];
            let (earlier, later) = (from(axis.before - lag / 2), from(axis.before - lag / 2 + lag));
            values.iter_mut().zip(earlier.iter().zip(later)).for_each(|(out, (a, b))| *out = b - a);
            trace(&values);
            let neighbours = from(axis.before - lag).iter().zip(from(axis.before + lag));
            values
                .iter_mut()
                .zip(neighbours.zip(series))
                .for_each(|(out, ((a, b), x))| *out = a + b - 2.0 * x);
            trace(&values);
        }

        let sampled = self.sampled(axis.window);
        let Sampled { fourier, bands } = &*sampled;
        let room = axis.window + 2 * SLACK;
        let [mut spectrum, mut filtered, mut out, mut scratch] =
            [room, room, room, fourier.scratch_length()].map(aligned_zeros);
        fourier.forward(&mut padded, &mut spectrum[SLACK..], &mut scratch);
        for band in bands {
            fourier.response(band, &spectrum, [&mut out, &mut filtered, &mut scratch]);
            let inside = &out[axis.before..][..series.len()];
            values.iter_mut().zip(inside).for_each(|(out, z)| *out = z.re);
            trace(&values);
            values.iter_mut().zip(inside).for_each(|(out, z)| *out = z.im);
            trace(&values);
            response(inside);
        }
    }

    fn sampled(&self, window: usize) -> Arc<Sampled> {
        let build = || {
            let fourier = Fourier::new([1, window], 0);
            let spectrum = |wavelet| FilterSpectrum::new::<f32>(wavelet, [1, window], 0, Convention::Own);
            let bands =
                self.wavelets.iter().map(|wavelet| Band::new(&spectrum(wavelet), 0, &fourier)).collect();
            Sampled { fourier, bands }
        };
        lock(&self.windows).entry(window).or_insert_with(|| Arc::new(build())).clone()
    }
}

/// Puts at each of the rising `places` the value that sorting would, where the first of `values` is at `start`.
fn settle(values: &mut [i32], start: usize, places: &[usize]) {
    let (earlier, later) = places.split_at(places.len() / 2);
    let Some((&middle, later)) = later.split_first() else { return };
    // A place that is repeated lies outside, and is settled already.
    let at = middle.clamp(start, start + values.len()) - start;
    if at < values.len() {
        values.select_nth_unstable(at);
    }
    let (lower, upper) = values.split_at_mut(at);
    settle(lower, start, earlier);
    settle(upper.get_mut(1..).unwrap_or_default(), start + at + 1, later);
}

/// The mean of `a` times the conjugate of `b`: over the whole, each half and each quarter.
fn mean_products(a: &[Complex32], b: &[Complex32]) -> [Complex32; 7] {
    let edge = |quarter: usize| quarter * a.len() / 4;
    let sums = [0, 1, 2, 3].map(|at| inner_product(&a[edge(at)..edge(at + 1)], &b[edge(at)..edge(at + 1)]));
    [(0, 4), (0, 2), (2, 4), (0, 1), (1, 2), (2, 3), (3, 4)]
        .map(|(from, to)| sums[from..to].iter().sum::<Complex32>() / (edge(to) - edge(from)).max(1) as f32)
}

impl std::fmt::Debug for ShapeBank {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ShapeBank").field("traces", &self.traces()).finish_non_exhaustive()
    }
}
