use std::str::FromStr;

use mscat_diffusion::lowlevel::Precision;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What follows each wavelet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Nonlinearity {
    /// `|x|`.
    #[default]
    Modulus,
    /// `max(x, 0)`.
    Relu,
    /// `x` where positive, and `x` times this slope elsewhere.
    LeakyRelu(f64),
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
}

impl Nonlinearity {
    /// Applies it to rows whose columns are held in the given units.
    #[inline(always)]
    pub(crate) fn apply<T: Precision>(self, tile: &mut [T], width: usize, units: &[f64]) {
        let rectify = |tile: &mut [T], slope: T| {
            tile.iter_mut().for_each(|x| *x = if *x > T::ZERO { *x } else { slope * *x });
        };
        match self {
            Self::Modulus => tile.iter_mut().for_each(|x| *x = x.abs()),
            Self::Relu => rectify(tile, T::ZERO),
            Self::LeakyRelu(slope) => rectify(tile, T::from_f64(slope)),
            Self::Sigmoid => {
                for (x, unit) in tile.chunks_exact_mut(width).flat_map(|row| row.iter_mut().zip(units)) {
                    *x = T::from_f64((1.0 + (-x.to_f64() * unit).exp()).recip() / unit);
                }
            }
        }
    }
}

impl FromStr for Nonlinearity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "modulus" => Some(Self::Modulus),
            "relu" => Some(Self::Relu),
            "leaky-relu" => Some(Self::LeakyRelu(0.01)),
            "sigmoid" => Some(Self::Sigmoid),
            _ => text.strip_prefix("leaky-relu:").and_then(|slope| slope.parse().ok()).map(Self::LeakyRelu),
        }
        .ok_or_else(|| Error::UnknownNonlinearity(text.to_owned()))
    }
}
