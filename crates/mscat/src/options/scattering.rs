//! The options of the cascade on a cloud.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Error, MethodName, MethodOptions, Result};
use crate::scatter::{Scattering, Wavelets};
use crate::{SignalFamily, Transform, TransformError};

/// The signals, wavelets, paths and moments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Scattering"))]
#[serde(default)]
pub struct ScatteringOptions {
    /// What is diffused: coordinates, diracs:COUNT, or a file with one row per point; for a shape, also extrinsic,
    /// intrinsic, shape (both of those) or shot:RADIUS [default: coordinates; for a cohort of meshes, shape]
    #[cfg_attr(feature = "clap", arg(long))]
    pub signals: Option<String>,
    /// The coarsest wavelet reaches the time 2^J [default: 8]
    #[cfg_attr(feature = "clap", arg(long, value_name = "J"))]
    pub scales: Option<usize>,
    /// Moments are taken for the powers 1 to Q [default: 4]
    #[cfg_attr(feature = "clap", arg(long, value_name = "Q"))]
    pub moments: Option<usize>,
    /// The most wavelets on a path [default: 2]
    #[cfg_attr(feature = "clap", arg(long))]
    pub order: Option<usize>,
    /// spectral, mesh: wavelets for each doubling of time [default: 1]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub per_octave: Option<usize>,
    /// spectral, mesh: take the wavelets' square roots, which makes them an isometry
    #[cfg_attr(feature = "clap", arg(long))]
    pub square_root: bool,
    /// What follows each wavelet: modulus, relu, leaky-relu, leaky-relu:SLOPE or sigmoid [default: modulus]
    #[cfg_attr(feature = "clap", arg(long))]
    pub nonlinearity: Option<String>,
    /// The error allowed, as a share of each signal's variation [default: 1e-4]
    #[cfg_attr(feature = "clap", arg(long, allow_negative_numbers = true))]
    pub tolerance: Option<f64>,
    /// Seeds every random choice [default: 0]
    #[cfg_attr(feature = "clap", arg(long))]
    pub seed: Option<u64>,
}

impl ScatteringOptions {
    /// The default transform, changed by these options and the method's. A [`Self::signal_file`] is left to the
    /// caller.
    pub fn transform(&self, method: &MethodOptions) -> Result<Transform> {
        self.transform_over(Scattering::default(), method)
    }

    pub(super) fn transform_over(&self, defaults: Scattering, method: &MethodOptions) -> Result<Transform> {
        let nonlinearity = self.nonlinearity.as_deref().map(str::parse).transpose();
        let scattering = Scattering {
            scales: self.scales.unwrap_or(defaults.scales),
            per_octave: self.per_octave.unwrap_or(defaults.per_octave),
            moments: self.moments.unwrap_or(defaults.moments),
            order: self.order.unwrap_or(defaults.order),
            wavelets: if self.square_root { Wavelets::SquareRoot } else { defaults.wavelets },
            nonlinearity: nonlinearity
                .map_err(|cause| Error::value("nonlinearity", cause))?
                .unwrap_or(defaults.nonlinearity),
            tolerance: self.tolerance.unwrap_or(defaults.tolerance),
        };
        scattering.validate().map_err(TransformError::from)?;
        let signals = match &self.signals {
            Some(family) if self.signal_file().is_none() => {
                family.parse().map_err(|cause| Error::value("signals", cause))?
            }
            _ => SignalFamily::default(),
        };
        let method = method.resolve(MethodName::Markov)?;
        Ok(Transform { method, signals, scattering, seed: self.seed.unwrap_or_default() })
    }

    /// The file of signals, unless `signals` names a family.
    pub fn signal_file(&self) -> Option<&Path> {
        let is_family = |text: &&str| {
            matches!(
                text.split(':').next(),
                Some("coordinates" | "diracs" | "shot" | "shape" | "extrinsic" | "intrinsic")
            )
        };
        self.signals.as_deref().filter(|text| !is_family(text)).map(Path::new)
    }
}
