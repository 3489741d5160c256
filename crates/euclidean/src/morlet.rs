//! The Morlet wavelet: a Gaussian envelope on a carrier, less a multiple of the envelope.
//!
//! Pairs are `[vertical, horizontal]`, and a series is one row. Frequencies are in cycles per sample.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use num_complex::Complex64;

use crate::real::gaussian_reach;

/// A Gaussian along one axis, taken as zero beyond `radius` from its centre.
pub(crate) struct Bell {
    pub centre: f64,
    pub deviation: f64,
    pub height: f64,
    pub radius: f64,
}

impl Bell {
    pub fn deviations_to(&self, frequency: f64) -> f64 {
        (frequency - self.centre) / self.deviation
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Morlet {
    pub frequency: f64,
    /// The spectrum's deviation along the carrier.
    pub along: f64,
    /// Its deviation across the carrier, which a series lacks.
    pub across: Option<f64>,
    pub amplitude: f64,
    direction: [f64; 2],
    /// The multiple of the envelope that is taken away.
    correction: f64,
}

impl Morlet {
    /// A round Gaussian of unit gain.
    pub fn lowpass(deviation: f64, planar: bool) -> Self {
        let across = planar.then_some(deviation);
        Self {
            frequency: 0.0,
            along: deviation,
            across,
            amplitude: 1.0,
            direction: [0.0, 1.0],
            correction: 0.0,
        }
    }

    /// A wavelet of zero mean, whose carrier runs `angle` radians anticlockwise from the horizontal.
    pub fn wavelet(frequency: f64, along: f64, across: Option<f64>, angle: f64) -> Self {
        let direction = [-angle.sin(), angle.cos()];
        let gabor = Self { frequency, along, across, amplitude: 1.0, direction, correction: 0.0 };
        let envelope = Self { frequency: 0.0, ..gabor };
        Self { correction: gabor.response([0.0; 2]) / envelope.response([0.0; 2]), ..gabor }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { amplitude: self.amplitude * factor, ..self }
    }

    /// The envelope's largest deviation, in samples.
    pub fn spread(&self) -> f64 {
        1.0 / (TAU * self.along.min(self.across.unwrap_or(f64::INFINITY)))
    }

    /// The frequency that lies so many deviations along and across the carrier from the centre.
    pub fn offset(&self, along: f64, across: f64) -> [f64; 2] {
        let (u, v) = (self.frequency + along * self.along, across * self.across.unwrap_or(0.0));
        let [y, x] = self.direction;
        [u * y + v * x, u * x - v * y]
    }

    /// The frequencies along `axis` outside which the spectrum is over `reach` deviations away.
    pub fn extent(&self, axis: usize, reach: f64) -> RangeInclusive<f64> {
        let (along, across) = (self.along * self.direction[axis], self.direction[1 - axis]);
        let radius = reach * (along.powi(2) + (across * self.across.unwrap_or(0.0)).powi(2)).sqrt();
        let centre = self.frequency * self.direction[axis];
        let other = if self.frequency < reach * self.along { 0.0 } else { centre };
        centre.min(other) - radius..=centre.max(other) + radius
    }

    /// The continuous filter's spectrum along `axis`, where the other axis has the frequency `at`: the carrier's
    /// Gaussian and the correction's, as far as each lies within `reach` deviations.
    pub fn slice(&self, axis: usize, at: f64, reach: f64) -> impl Iterator<Item = Bell> {
        let (own, other) = (self.direction[axis], self.direction[1 - axis]);
        let (along, across) = (self.along.powi(-2), self.across.map_or(0.0, |across| across.powi(-2)));
        let sharpness = own * own * along + other * other * across;
        let parts = [(self.frequency, 1.0), (0.0, -self.correction)];
        let count = if self.correction != 0.0 && self.frequency < reach * self.along { 2 } else { 1 };
        parts.into_iter().take(count).filter_map(move |(frequency, weight)| {
            let offset = at - frequency * other;
            let distance = offset * offset * along * across / sharpness;
            (distance < reach * reach).then(|| Bell {
                centre: frequency * own - offset * own * other * (along - across) / sharpness,
                deviation: sharpness.sqrt().recip(),
                height: self.amplitude * weight * (-0.5 * distance).exp(),
                radius: ((reach * reach - distance) / sharpness).sqrt(),
            })
        })
    }

    /// The spectrum of the sampled filter: the sum of the continuous one's aliases.
    pub fn response(&self, [y, x]: [f64; 2]) -> f64 {
        let aliases = |at: f64, lowest: f64, highest: f64| {
            let at = at - at.round();
            ((lowest - at).ceil() as i64..=(highest - at).floor() as i64).map(move |turns| at + turns as f64)
        };
        let reach = gaussian_reach::<f64>();
        let (lowest, highest) = self.extent(0, reach).into_inner();
        let bells = aliases(y, lowest, highest).flat_map(|y| self.slice(1, y, reach));
        let total = |bell: Bell| {
            let inside = aliases(x, bell.centre - bell.radius, bell.centre + bell.radius);
            bell.height * inside.map(|x| (-0.5 * bell.deviations_to(x).powi(2)).exp()).sum::<f64>()
        };
        bells.map(total).fold(0.0, |sum, part| sum + part)
    }

    /// The filter's value so many samples from its centre.
    pub fn waveform(&self, position: [f64; 2]) -> Complex64 {
        let [y, x] = self.direction;
        let (u, v) = (position[0] * y + position[1] * x, position[0] * x - position[1] * y);
        let bell =
            |deviation: f64, at: f64| TAU.sqrt() * deviation * (-2.0 * (PI * deviation * at).powi(2)).exp();
        let envelope = bell(self.along, u) * self.across.map_or(1.0, |across| bell(across, v));
        (Complex64::cis(TAU * self.frequency * u) - self.correction) * self.amplitude * envelope
    }

    /// The share of a real input's energy at this frequency that the filter passes.
    pub fn power(&self, [y, x]: [f64; 2]) -> f64 {
        0.5 * (self.response([y, x]).powi(2) + self.response([-y, -x]).powi(2))
    }
}
