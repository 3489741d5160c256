//! One sample to one row, by settings that are all settled. Only this stage knows what kind of thing a sample is.

mod clouds;
mod inputs;
mod kind;
mod media;
mod pass;
mod points;
mod rows_order;
mod shapes;
mod shared;
mod tissue;

pub use clouds::Domain;
pub(super) use inputs::{Input, summary};
pub use kind::Kind;
pub use media::MediaFeaturiser;
pub(super) use media::{EXCEEDANCE_ROW, PHASE_ROW};
use mscat_classify::Learner;
use mscat_progress::{UNWATCHED, Watcher};
use mscat_tissue::Spatial;
pub use pass::Features;
pub(super) use pass::{Cells, Pass};
pub use points::PointFeaturiser;
use serde::{Deserialize, Serialize};
pub(super) use tissue::ring_names;

use super::error::Result;
use super::input::Sample;

/// Turns any one sample into a row that compares with every other's. It can be saved, or sent to a worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(clippy::large_enum_variant, reason = "there is one for a whole cohort")]
pub enum Featuriser {
    /// For cells, shapes, and signals on a shared cloud.
    Points(PointFeaturiser),
    /// For recordings and images.
    Media(MediaFeaturiser),
}

impl Featuriser {
    /// One sample's features. One that is smaller than a block is taken whole, which does not compare.
    pub fn features(&self, sample: &Sample) -> Result<Features> {
        Ok(self.features_of(std::slice::from_ref(sample), UNWATCHED)?.remove(0))
    }

    /// The features of many samples, of which few are in memory at a time.
    pub fn features_of(&self, samples: &[Sample], watcher: Watcher<'_>) -> Result<Vec<Features>> {
        self.features_in(samples, &Pass::new(watcher))
    }

    pub(super) fn features_in(&self, samples: &[Sample], pass: &Pass<'_>) -> Result<Vec<Features>> {
        Ok(self.measure(samples, pass, |_, features, _| Ok(features))?.into_iter().flatten().collect())
    }

    /// Reads each sample once. For each sample, and each of the pass's reductions, it gives what `then` makes of the
    /// reduction's place, the features and the cells.
    pub(super) fn measure<T: Send>(
        &self,
        samples: &[Sample],
        pass: &Pass<'_>,
        then: impl Fn(usize, Features, &Cells) -> Result<T> + Sync,
    ) -> Result<Vec<Vec<T>>> {
        match self {
            Self::Points(points) => points.measure(samples, pass, &then),
            Self::Media(media) => media.measure(samples, pass, &then),
        }
    }

    /// The name of each of [`Features::moments`].
    pub fn names(&self) -> Vec<String> {
        let mut names = match self {
            Self::Points(points) if self.has_signals() => points.transform.feature_names(&points.names()),
            Self::Points(points) => {
                points.panel.cell_types.iter().map(|name| format!("share({name})")).collect()
            }
            // Settings that give no names give no features either, and the error is told there.
            Self::Media(media) => media.0.names().unwrap_or_default(),
        };
        names.extend(self.points().into_iter().flat_map(PointFeaturiser::spatial_names));
        names
    }

    /// What the samples are.
    pub fn kind(&self) -> Kind {
        if let Self::Media(media) = self { media.kind() } else { Kind::Points }
    }

    /// The settings for points, if the samples are points.
    pub fn points(&self) -> Option<&PointFeaturiser> {
        if let Self::Points(points) = self { Some(points) } else { None }
    }

    /// The settings for tissue, if the samples are cells with positions.
    pub fn spatial(&self) -> Option<&Spatial> {
        self.points()?.spatial.as_ref()
    }

    /// The name of each column that [`Features::summary`] describes.
    pub(super) fn columns(&self) -> Vec<String> {
        match self {
            Self::Points(points) if points.transform.signals.describes_shape() => points.signal_names(),
            Self::Points(points) => points.names(),
            Self::Media(media) => (0..media.0.channels()).map(|index| format!("channel {index}")).collect(),
        }
    }

    /// Whether there is anything to scatter, as there is not in a table of cell types alone.
    pub(super) fn has_signals(&self) -> bool {
        self.points().is_none_or(|points| !points.panel.markers.is_empty())
    }

    /// Whether each sample is a cloud of its own.
    pub(super) fn has_own_points(&self) -> bool {
        self.has_signals() && self.points().is_some_and(|points| !points.domain.is_shared())
    }

    /// Whether the samples are cells, or other things that were drawn from a population.
    pub(super) fn holds_cells(&self) -> bool {
        self.points().is_some_and(|points| points.are_cells)
    }

    pub(super) fn cell_types(&self) -> &[String] {
        self.points().map_or(&[], |points| &points.panel.cell_types)
    }

    /// These settings without the channels that only a control reads.
    pub(super) fn without_technical_channels(&self) -> Self {
        let mut lean = self.clone();
        if let Self::Points(points) = &mut lean {
            points.panel.technical.clear();
        }
        lean
    }

    /// How many of a sample's points are used.
    pub(super) fn used(&self, points: usize) -> usize {
        self.points().and_then(|own| own.most_points).map_or(points, |most| most.min(points))
    }

    /// The model for [`Features::inputs`].
    pub(super) fn learner(&self) -> Learner {
        self.points().map(|points| points.layout().learner()).unwrap_or_default()
    }
}
