use std::str::FromStr;

use mscat_graph::{SHOT_LENGTH, rigid_invariant_names};
use serde::{Deserialize, Serialize};

use super::error::TransformError;
use super::heat_signatures;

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
    /// How a shape lies in space, whatever its position and orientation: its
    /// [`rigid_invariants`](mscat_graph::rigid_invariants).
    Extrinsic,
    /// What bending a surface does not change: its heat kernel signatures.
    Intrinsic,
    /// Both of those.
    Shape,
}

impl SignalFamily {
    /// How the families are written.
    pub const SPELLINGS: &str = "coordinates, shape, extrinsic, intrinsic, diracs:COUNT or shot:RADIUS";

    /// Whether these are extrinsic or intrinsic signals, or both.
    pub fn describes_shape(&self) -> bool {
        matches!(self, Self::Extrinsic | Self::Intrinsic | Self::Shape)
    }

    /// The signals' names, given those of the coordinates.
    pub fn names(&self, coordinates: &[String]) -> Vec<String> {
        let numbered = |stem: &str, count: usize| (0..count).map(|index| format!("{stem}{index}")).collect();
        match *self {
            Self::Coordinates => coordinates.to_vec(),
            Self::Diracs(count) => numbered("dirac", count),
            Self::Shot(_) => numbered("shot", SHOT_LENGTH),
            Self::Extrinsic => rigid_invariant_names(),
            Self::Intrinsic => heat_signatures::names(),
            Self::Shape => [rigid_invariant_names(), heat_signatures::names()].concat(),
        }
    }
}

impl FromStr for SignalFamily {
    type Err = TransformError;

    fn from_str(text: &str) -> Result<Self, TransformError> {
        match text.split_once(':') {
            None if text == "coordinates" => Some(Self::Coordinates),
            None if text == "extrinsic" => Some(Self::Extrinsic),
            None if text == "intrinsic" => Some(Self::Intrinsic),
            None if text == "shape" => Some(Self::Shape),
            Some(("diracs", count)) => count.parse().ok().map(Self::Diracs),
            Some(("shot", radius)) => radius.parse().ok().map(Self::Shot),
            _ => None,
        }
        .ok_or_else(|| TransformError::UnknownSignals(text.to_owned()))
    }
}
