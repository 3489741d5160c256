//! A network as plain data, and the design of our own filter banks.
//!
//! A signal at *level* `l` keeps every `2^l`-th sample.

use std::f64::consts::{LN_2, PI, TAU};
use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::error::{Error, Result, at_most};
use crate::limits;
use crate::morlet::Morlet;
use crate::real::gaussian_reach;
use crate::settings::{Border, ImageSettings, SeriesSettings};

/// A Gaussian's support is this many deviations wide: all but 2e-5 of its energy.
pub(crate) const SUPPORT: f64 = 6.0;
/// The shortest invariance scale that leaves room for a wavelet between the low-pass and half the rate.
const SHORTEST: f64 = 5.0;
/// A Gaussian falls to half its height this many deviations out.
const HALF_HEIGHT: f64 = 1.1774;
/// The peak of the Littlewood-Paley sum is found by probing, and may lie a little above every probe.
const HEADROOM: f64 = 0.99;

/// An image of more pixels than this gets the invariance scale below by default. Half its side would need the whole
/// image in several buffers on every thread, where this needs one block.
const LARGE_IMAGE: usize = 1 << 21;
const LARGE_INVARIANCE: f64 = 64.0;

/// A wavelet and its place in a bank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Member {
    pub filter: Morlet,
    pub scale: usize,
    /// Which rotation this is, of how many.
    pub rotation: (usize, usize),
    pub angle: f64,
    /// The level at which its modulus is critically sampled.
    pub level: u32,
}

/// The rules in which filter families differ, beyond their filters and padding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Convention {
    Own,
    KymatioSeries {
        /// Whether filters halve with each level, as they do up to version 0.3.0.
        shrinks: bool,
    },
    KymatioImage,
}

impl Convention {
    /// Whether the envelope that `parent` leaves has energy in the band of `child`.
    pub fn feeds(self, parent: &Member, child: &Member) -> bool {
        let (from, to) = (&parent.filter, &child.filter);
        match self {
            // The factor keeps rounding from deciding between equal frequencies.
            Self::Own => to.frequency < (3.0 * from.along).min(0.999 * from.frequency),
            Self::KymatioSeries { .. } | Self::KymatioImage => child.level > parent.level,
        }
    }

    /// The factor on a filter applied at `level`.
    pub fn gain(self, level: u32) -> f64 {
        if self == (Self::KymatioSeries { shrinks: true }) { 0.5_f64.powi(level as i32) } else { 1.0 }
    }

    /// Whether what a filter has above a level's highest frequency is cut off, and not aliased.
    pub fn truncates(self) -> bool {
        self == Self::KymatioImage
    }
}

/// Everything but the input's size that decides a network's numbers.
#[derive(Clone, Debug)]
pub(crate) struct Design {
    pub banks: Vec<Vec<Member>>,
    pub lowpass: Morlet,
    /// In samples.
    pub invariance: f64,
    /// The widest filter's scale, which an input may not be shorter than.
    pub widest: f64,
    pub border: Border,
    /// The level of the coefficients, oversampling included.
    pub level: u32,
    pub oversampling: u32,
    pub prune: bool,
    pub convention: Convention,
}

impl Design {
    pub fn series(length: usize, settings: &SeriesSettings) -> Result<Self> {
        let given = settings.invariance.map(|seconds| (seconds * settings.sample_rate).round());
        let banks = settings.quality.iter().map(|&quality| (quality, None));
        let invariance = own_invariance(given, length, "samples")?;
        Self::own(false, invariance, banks, settings.border, settings.oversampling, settings.prune)
    }

    pub fn image(shape: [usize; 2], settings: &ImageSettings) -> Result<Self> {
        let banks = settings.banks().map(|(quality, rotations)| (quality, Some(rotations)));
        let side = shape[0].min(shape[1]);
        let is_large =
            shape[0].saturating_mul(shape[1]) > LARGE_IMAGE && side as f64 > 2.0 * LARGE_INVARIANCE;
        let invariance =
            own_invariance(settings.invariance.or(is_large.then_some(LARGE_INVARIANCE)), side, "pixels")?;
        Self::own(true, invariance, banks, settings.border, settings.oversampling, settings.prune)
    }

    fn own(
        planar: bool,
        invariance: f64,
        banks: impl Iterator<Item = (usize, Option<usize>)>,
        border: Border,
        oversampling: u32,
        prune: bool,
    ) -> Result<Self> {
        let lowpass = Morlet::lowpass(SUPPORT / (TAU * invariance), planar);
        let lowpass = lowpass.scaled(1.0 / lowpass.response([0.0; 2]));
        let kinds: Vec<_> = banks.collect();
        let mut banks: Vec<Vec<Member>> = Vec::new();
        for kind @ &(quality, rotations) in &kinds {
            banks.push(match kinds.iter().zip(&banks).find(|(earlier, _)| *earlier == kind) {
                Some((_, alike)) => alike.clone(),
                None => bank(&lowpass, quality, rotations)?,
            });
        }
        Ok(Self {
            banks,
            lowpass,
            invariance,
            widest: invariance,
            border,
            level: level_for(4.0 / invariance).saturating_sub(oversampling),
            oversampling,
            prune,
            convention: Convention::Own,
        })
    }

    /// The axes that a user sees: a series has no vertical one.
    pub fn visible<'a, V>(&self, pair: &'a [V; 2]) -> &'a [V] {
        &pair[usize::from(!self.is_planar())..]
    }
}

/// The highest level that still has `rate` samples to each of the input's.
pub(crate) fn level_for(rate: f64) -> u32 {
    (-rate.log2()).floor() as u32
}

pub(crate) fn check_invariance(scale: f64, least: f64, size: usize, unit: &'static str) -> Result<f64> {
    if scale > size as f64 {
        Err(Error::InvarianceTooLong { scale, size, unit })
    } else if scale < least {
        Err(Error::InvarianceTooShort { scale, least, unit })
    } else {
        Ok(scale)
    }
}

fn own_invariance(given: Option<f64>, size: usize, unit: &'static str) -> Result<f64> {
    check_invariance(given.unwrap_or((size as f64 / 2.0).max(SHORTEST)), SHORTEST, size, unit)
}

/// The ratio of deviation to centre at which neighbours, `quality` to the octave, cross at half power.
pub(crate) fn relative_bandwidth(quality: usize) -> f64 {
    (LN_2 / (2 * quality) as f64).tanh() / LN_2.sqrt()
}

/// Centre frequencies in geometric steps while the bandwidth can shrink, then in equal steps towards zero.
fn centres(quality: usize, narrowest: f64) -> Vec<f64> {
    let mut elbow =
        (0.5 / (1.0 + HALF_HEIGHT * relative_bandwidth(quality))).min(0.5 - HALF_HEIGHT * narrowest);
    let (ratio, least_step) = ((-1.0 / quality as f64).exp2(), 2.0 * LN_2.sqrt() * narrowest);
    let mut centres = Vec::new();
    while elbow * (1.0 - ratio) > least_step {
        centres.push(elbow);
        elbow *= ratio;
    }
    let steps = (elbow / least_step).round();
    centres.extend((1..=steps as usize).rev().map(|step| elbow * step as f64 / steps));
    centres
}

/// Wavelets from half the sampling rate down to the low-pass, and never wider in time than it.
fn bank(lowpass: &Morlet, quality: usize, rotations: Option<usize>) -> Result<Vec<Member>> {
    let (narrowest, relative) = (lowpass.along, relative_bandwidth(quality));
    let count = rotations.unwrap_or(1);
    let mut members = Vec::new();
    for (scale, frequency) in centres(quality, narrowest).into_iter().enumerate() {
        let along = (relative * frequency).max(narrowest);
        let tiling = frequency * PI / (2 * count) as f64 / LN_2.sqrt();
        let across = rotations.map(|_| tiling.max(narrowest));
        // Where the rotations are wider than is needed to tile the circle, they overlap, and so share their energy.
        let amplitude = across.map_or(1.0, |across| (tiling / across).sqrt());
        let level = level_for(8.0 * along.max(across.unwrap_or(0.0)));
        members.extend((0..count).map(|turn| {
            let angle = PI * turn as f64 / count as f64;
            let filter = Morlet::wavelet(frequency, along, across, angle).scaled(amplitude);
            Member { filter, scale, rotation: (turn, count), angle, level }
        }));
    }
    at_most("wavelets in a bank", members.len(), limits::WAVELETS, "lower the quality or the rotations")?;
    let gain = non_expansive_gain(lowpass, &members);
    Ok(members.into_iter().map(|member| Member { filter: member.filter.scaled(gain), ..member }).collect())
}

/// The largest factor on the wavelets that keeps the Littlewood-Paley sum below one.
///
/// It is probed round each wavelet and not on the input's grid, so that it is the same for every length.
fn non_expansive_gain(lowpass: &Morlet, members: &[Member]) -> f64 {
    let steps = |count: i32| (-count..=count).map(|step| f64::from(step) / 5.0);
    let sideways = if lowpass.across.is_some() { 4 } else { 0 };
    // Most wavelets are far from any one frequency, from its negative and from their aliases.
    let extents: Vec<_> =
        members.iter().map(|member| member.filter.extent(1, gaussian_reach::<f64>())).collect();
    let room = |at: [f64; 2]| {
        let distance = (at[1] - at[1].round()).abs();
        let is_near = |extent: &RangeInclusive<f64>| {
            [distance, -distance, 1.0 - distance, distance - 1.0].iter().any(|alias| extent.contains(alias))
        };
        let near = members.iter().zip(&extents).filter(|(_, extent)| is_near(extent));
        let taken: f64 = near.map(|(member, _)| member.filter.power(at)).sum();
        // At zero frequency both terms vanish.
        if taken > 1e-9 { (1.0 - lowpass.power(at)) / taken } else { f64::INFINITY }
    };
    // The bank is symmetric about the vertical, so only half the rotations are probed.
    let probed = members.par_iter().filter(|member| 2 * member.rotation.0 <= member.rotation.1);
    let least = probed.flat_map_iter(|member| {
        steps(6).flat_map(move |along| steps(sideways).map(move |across| member.filter.offset(along, across)))
    });
    (HEADROOM * least.map(room).reduce(|| f64::INFINITY, f64::min)).sqrt()
}
