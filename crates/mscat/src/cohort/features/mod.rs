//! One sample to one row, by settings that are all settled.

mod inputs;
mod media;
mod points;

pub(super) use inputs::{Input, Layout, summary};
pub use media::MediaFeaturiser;
use mscat_classify::Learner;
pub use points::{Domain, PointFeaturiser};
use serde::{Deserialize, Serialize};

use super::progress::{Meter, Stage, UNWATCHED, Watcher};
use super::{Kind, Result, Sample};

/// Turns any one sample into a row that compares with every other's. It can be saved, or sent to a worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is one for a whole cohort")]
pub enum Featuriser {
    /// For cells, shapes, and signals on a shared cloud.
    Points(PointFeaturiser),
    /// For recordings and images.
    Media(MediaFeaturiser),
}

/// One sample's row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// The scattering moments, as [`Featuriser::names`] names them.
    pub moments: Vec<f64>,
    /// What the default model reads.
    pub inputs: Vec<f64>,
    /// Each marker's or channel's mean, and then each one's standard deviation.
    pub summary: Vec<f64>,
    /// The number of points, instants or pixels that the sample has.
    pub points: usize,
    /// Whether its cells held fractions before any transform, as raw counts do not.
    #[serde(default)]
    pub has_fractions: bool,
    /// How its file's labels or compensation differ from those that the settings came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<String>,
}

impl Featuriser {
    /// One sample's features. One that is smaller than a block is taken whole, which does not compare.
    pub fn features(&self, sample: &Sample) -> Result<Features> {
        Ok(self.features_of(std::slice::from_ref(sample), UNWATCHED)?.remove(0))
    }

    /// The same for many samples, of which few are in memory at a time.
    pub fn features_of(&self, samples: &[Sample], watcher: Watcher<'_>) -> Result<Vec<Features>> {
        let meter = Meter::start(watcher, Stage::Scattering, samples.len())?;
        match self {
            Self::Points(points) => {
                let measured =
                    points.measure(samples, &[], &[], &|_| meter.advance(0), |_, _| meter.advance(1))?;
                Ok(measured.into_iter().map(|(features, ())| features).collect())
            }
            Self::Media(media) => media.measure(samples, &|done| meter.advance(done)),
        }
    }

    /// The name of each moment.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Points(points) => points.transform.feature_names(&points.panel.names()),
            // Settings that give no names give no features either, and the error is told there.
            Self::Media(media) => media.0.names().unwrap_or_default(),
        }
    }

    /// Every setting by name, for people to read.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Points(points) => points.settings(),
            Self::Media(media) => media.settings(),
        }
    }

    /// What the samples are.
    pub fn kind(&self) -> Kind {
        if let Self::Media(media) = self { media.kind() } else { Kind::Points }
    }

    /// The settings for points, if the samples are points.
    pub fn points(&self) -> Option<&PointFeaturiser> {
        if let Self::Points(points) = self { Some(points) } else { None }
    }

    /// The default model for [`Features::inputs`].
    pub(super) fn learner(&self) -> Learner {
        self.points().map(|points| points.layout().learner()).unwrap_or_default()
    }

    /// The name of each value of [`Features::summary`].
    pub(super) fn summary_names(&self) -> Vec<String> {
        let columns = match self {
            Self::Points(points) => points.panel.names(),
            Self::Media(media) => (0..media.0.channels()).map(|index| format!("channel {index}")).collect(),
        };
        ["mean", "spread"]
            .iter()
            .flat_map(|what| columns.iter().map(move |name| format!("{what} of {name}")))
            .collect()
    }
}
