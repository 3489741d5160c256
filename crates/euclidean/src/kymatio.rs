//! The filters, padding and frames that give the numbers of Kymatio 0.3.0 (Andreux et al., 2020).

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use num_complex::Complex64;
use rayon::prelude::*;

use crate::axis::Axis;
use crate::design::{Convention, Design, Member, check_invariance, level_for, relative_bandwidth};
use crate::error::{Error, Result, window_fits};
use crate::morlet::Morlet;
use crate::real::gaussian_reach;
use crate::settings::{Border, Filters, ImageSettings, SeriesSettings};

/// A series filter's deviation in frequency, times its scale in samples.
const SERIES_WIDTH: f64 = 0.1;
/// An image filter's deviation in pixels at the finest scale.
const IMAGE_WIDTH: f64 = 0.8;
/// Kymatio normalises image filters with π cut to four decimals.
#[allow(clippy::approx_constant)]
const IMAGE_GAIN: f64 = PI / 3.1415;

pub(crate) fn series(length: usize, scales: usize, settings: &SeriesSettings) -> Result<Design> {
    let widest = check_invariance((scales as f64).exp2(), 1.0, length, "samples")?;
    let given = settings.invariance.map(|seconds| (seconds * settings.sample_rate).round());
    let invariance = check_invariance(given.unwrap_or(widest), 1.0, length, "samples")?;
    Ok(Design {
        banks: settings.quality.iter().map(|&quality| series_bank(quality, SERIES_WIDTH / widest)).collect(),
        lowpass: Morlet::lowpass(SERIES_WIDTH / invariance, false),
        invariance,
        widest: widest.max(invariance),
        border: settings.border,
        level: (invariance as usize).ilog2().saturating_sub(settings.oversampling),
        oversampling: settings.oversampling,
        prune: settings.prune,
        convention: Convention::KymatioSeries {
            shrinks: matches!(settings.filters, Filters::Kymatio { .. }),
        },
    })
}

pub(crate) fn series_axis(length: usize, design: &Design) -> Result<Axis> {
    // Measuring vast filters takes long, so refuse first: neither a block nor the padded whole is shorter.
    window_fits((length + design.invariance as usize).min(64 * design.widest as usize))?;
    let roomy = (length + 6 * half_support(&design.lowpass, length)).next_power_of_two();
    let period = roomy.min(1 << (3 * length - 2).ilog2());
    Ok(Axis::new(length, period, (period - length) / 2, design.level, design.border))
}

/// Gives each of a series' wavelets a mass of one round the window.
pub(crate) fn normalise(bank: &mut [Member], window: usize) {
    bank.par_iter_mut().for_each(|Member { filter, .. }| {
        let mass: f64 = wrapped(filter, window).iter().map(|sample| sample.norm_sqr().sqrt()).sum();
        *filter = filter.scaled(1.0 / mass);
    });
}

/// The filter's samples round a circle of `period`, from its centre; only those that matter, if fewer.
fn wrapped(filter: &Morlet, period: usize) -> Vec<Complex64> {
    let radius = (gaussian_reach::<f64>() * filter.spread()) as i64;
    let mut samples = vec![Complex64::ZERO; period.min(2 * radius as usize + 2)];
    let length = samples.len() as i64;
    for time in -radius..=radius {
        samples[time.rem_euclid(length) as usize] += filter.waveform([0.0, time as f64]);
    }
    samples
}

/// One more than the distance beyond which a thousandth of the low-pass's mass lies on one side.
fn half_support(lowpass: &Morlet, length: usize) -> usize {
    let samples = wrapped(lowpass, length);
    let side = &samples[..samples.len() / 2];
    let tails = side.iter().rev().scan(0.0, |mass, sample| {
        *mass += sample.re;
        Some(*mass)
    });
    (side.len() + 1 - tails.take_while(|&mass| mass <= 1e-3).count()).min(length / 2)
}

/// Constant-Q wavelets while they are wider than `narrowest`, then `quality - 1` evenly spaced to zero.
fn series_bank(quality: usize, narrowest: f64) -> Vec<Member> {
    let (q, relative) = (quality as f64, relative_bandwidth(quality));
    let highest = (1.0 / (1.0 + (3.0 / q).exp2())).max(0.35);
    let geometric = (0..).map(|step| highest * (-f64::from(step) / q).exp2());
    let mut bands: Vec<_> =
        geometric.map(|f| (f, relative * f)).take_while(|&(_, width)| width > narrowest).collect();
    let elbow = bands.last().map_or(relative * highest, |&(frequency, _)| frequency);
    bands.extend((1..quality).rev().map(|step| (elbow * step as f64 / q, narrowest)));

    let member = |(scale, (frequency, width)): (usize, (f64, f64))| {
        let filter = Morlet::wavelet(frequency, width, None, 0.0);
        let level = level_for(2.0 * (frequency + 5.0 * width));
        Member { filter, scale, rotation: (0, 1), angle: 0.0, level }
    };
    bands.into_iter().enumerate().map(member).collect()
}

pub(crate) fn image(shape: [usize; 2], scales: usize, settings: &ImageSettings) -> Result<Design> {
    let invariance = check_invariance((scales as f64).exp2(), 1.0, shape[0].min(shape[1]), "pixels")?;
    let fixed = |setting, value: f64, fixed: f64| {
        if value == fixed { Ok(()) } else { Err(Error::FixedByKymatio { setting, value, fixed }) }
    };
    fixed("the invariance scale", settings.invariance.unwrap_or(invariance), invariance)?;
    settings.quality.iter().try_for_each(|&quality| fixed("a quality factor", quality as f64, 1.0))?;

    Ok(Design {
        banks: settings.banks().map(|(_, rotations)| image_bank(scales, rotations)).collect(),
        lowpass: Morlet::lowpass(image_bandwidth(scales - 1), true).scaled(IMAGE_GAIN),
        invariance,
        widest: invariance,
        border: settings.border,
        level: (scales as u32).saturating_sub(settings.oversampling),
        oversampling: settings.oversampling,
        prune: settings.prune,
        convention: Convention::KymatioImage,
    })
}

/// The whole cells that fit in the image and one more at each end, whose frames are dropped.
pub(crate) fn image_axis(length: usize, design: &Design) -> Axis {
    let (cell, level) = (design.invariance as usize, design.level);
    let period = if design.border == Border::Included { length } else { (length / cell + 2) * cell };
    let mut axis = Axis::new(length, period, (period - length) / 2, level, design.border);
    axis.frames = cell >> level..(period - cell) >> level;
    axis
}

fn image_bandwidth(scale: usize) -> f64 {
    1.0 / (TAU * IMAGE_WIDTH * (scale as f64).exp2())
}

fn image_bank(scales: usize, rotations: usize) -> Vec<Member> {
    let member = |scale: usize, turn: usize| {
        // Kymatio turns clockwise, and measures from the vertical.
        let steps = (rotations / 2).saturating_sub(1) as f64 - turn as f64;
        let angle = steps * PI / rotations as f64 - FRAC_PI_2;
        let along = image_bandwidth(scale);
        let across = along * 4.0 / rotations as f64;
        let filter = Morlet::wavelet(0.375 / (scale as f64).exp2(), along, Some(across), angle);
        Member {
            filter: filter.scaled(IMAGE_GAIN),
            scale,
            rotation: (turn, rotations),
            angle,
            level: scale as u32,
        }
    };
    (0..scales).flat_map(|scale| (0..rotations).map(move |turn| member(scale, turn))).collect()
}
