use mscat_diffusion::Filter;
use serde::{Deserialize, Serialize};

use crate::error::{Error, MOST_VALUES, require};
use crate::nonlinearity::Nonlinearity;
use crate::paths::{self, Path};

const MOST_PATHS: usize = 20_000;

/// The settings of a scattering transform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scattering {
    /// J: the coarsest wavelet reaches the time 2^J. At most 16.
    pub scales: usize,
    /// Wavelets for each doubling of time, from 1 to 8. A random walk allows only 1.
    pub per_octave: usize,
    /// Q: moments are taken for the powers 1 to Q. At most 16.
    pub moments: usize,
    /// The most wavelets on a path.
    pub order: usize,
    /// The family of wavelets.
    pub wavelets: Wavelets,
    /// What follows each wavelet.
    pub nonlinearity: Nonlinearity,
    /// The error allowed in the q-th root of a moment, as a share of the smaller of the signal's standard deviation
    /// and the root mean square of its finest wavelet. From 1e-10 to 1e-2.
    pub tolerance: f64,
}

/// How wavelets are made from the semigroup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wavelets {
    /// The difference between two diffusion times.
    #[default]
    Difference,
    /// Its square root, which makes the transform an isometry. A random walk has none.
    SquareRoot,
}

impl Default for Scattering {
    fn default() -> Self {
        Self {
            scales: 8,
            per_octave: 1,
            moments: 4,
            order: 2,
            wavelets: Wavelets::default(),
            nonlinearity: Nonlinearity::default(),
            tolerance: 1e-4,
        }
    }
}

impl Scattering {
    /// Checks that every setting is within its limits.
    pub fn validate(&self) -> Result<(), Error> {
        require("scales", self.scales as f64, 0.0, 16.0)?;
        require("wavelets per octave", self.per_octave as f64, 1.0, 8.0)?;
        require("moments", self.moments as f64, 1.0, 16.0)?;
        require("order", self.order as f64, 0.0, self.wavelet_count() as f64 + 2.0)?;
        require("tolerance", self.tolerance, 1e-10, 1e-2)?;
        if let Nonlinearity::LeakyRelu(slope) = self.nonlinearity {
            require("the leaky ReLU's slope", slope, 0.0, 1.0)?;
        }
        match paths::count(self.wavelet_count(), self.order) {
            paths if paths > MOST_PATHS => Err(Error::TooManyPaths { paths, limit: MOST_PATHS }),
            _ => Ok(()),
        }
    }

    /// Checks the settings, and that the paths which the cascade keeps fit in memory on this many points.
    pub fn validate_points(&self, points: usize) -> Result<(), Error> {
        self.validate()?;
        // A path goes on if it is shorter than the order and lacks the coarsest wavelet.
        let values =
            paths::count(self.wavelet_count() - 1, self.order.saturating_sub(1)).saturating_mul(points);
        if values > MOST_VALUES { Err(Error::TooDeep { values, limit: MOST_VALUES }) } else { Ok(()) }
    }

    /// Every path, shortest first and then in order of scales: the order of all outputs.
    pub fn paths(&self) -> Vec<Path> {
        paths::all(self.wavelet_count(), self.order)
    }

    pub(crate) fn wavelet_count(&self) -> usize {
        self.scales * self.per_octave + 1
    }

    /// The wavelets from fine to coarse, and then the low-pass filter.
    pub(crate) fn filters(&self) -> Vec<Filter> {
        let time = |j: usize| (j as f64 / self.per_octave as f64).exp2();
        let wavelet = |j: usize| Filter::band(j.checked_sub(1).map_or(0.0, time), time(j));
        let filters =
            (0..self.wavelet_count()).map(wavelet).chain([Filter::low_pass(time(self.wavelet_count() - 1))]);
        filters
            .map(|filter| Filter { square_root: self.wavelets == Wavelets::SquareRoot, ..filter })
            .collect()
    }
}
