use std::str::FromStr;

use mscat_graph::SHOT_LENGTH;
use serde::{Deserialize, Serialize};

use super::error::TransformError;

/// Signals that any cloud has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SignalFamily {
    /// The coordinates: for cells, their markers.
    #[default]
    Coordinates,
    /// This many spikes, at points chosen by the seed and the points' contents.
    Diracs(usize),
    /// The 352 SHOT descriptors of a surface, within this radius.
    Shot(f64),
}

impl SignalFamily {
    /// The signals' names, given those of the coordinates.
    pub fn names(&self, coordinates: &[String]) -> Vec<String> {
        let numbered = |stem: &str, count: usize| (0..count).map(|index| format!("{stem}{index}")).collect();
        match *self {
            Self::Coordinates => coordinates.to_vec(),
            Self::Diracs(count) => numbered("dirac", count),
            Self::Shot(_) => numbered("shot", SHOT_LENGTH),
        }
    }
}

impl FromStr for SignalFamily {
    type Err = TransformError;

    fn from_str(text: &str) -> Result<Self, TransformError> {
        match text.split_once(':') {
            None if text == "coordinates" => Some(Self::Coordinates),
            Some(("diracs", count)) => count.parse().ok().map(Self::Diracs),
            Some(("shot", radius)) => radius.parse().ok().map(Self::Shot),
            _ => None,
        }
        .ok_or_else(|| TransformError::UnknownSignals(text.to_owned()))
    }
}
