//! What one pass over the samples is told, and what it gives of each.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use mscat_cells::{Caution, Reduction};
use mscat_progress::{Meter, Progress, Stage, Watcher};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::tissue::SpatialRows;
use crate::cohort::error::Result;

/// One sample's row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// The scattering moments or, for a table of cell types alone, the types' shares, and then any spatial features,
    /// as [`Featuriser::names`](super::Featuriser::names) names them.
    pub moments: Vec<f64>,
    /// What the scattering model reads.
    pub inputs: Vec<f64>,
    /// Each marker's or channel's mean, and then each one's standard deviation.
    pub summary: Vec<f64>,
    /// The number of points, instants or pixels that the sample has.
    pub points: usize,
    /// Whether its cells held fractions before any transform, as raw counts do not.
    pub has_fractions: bool,
    /// How its file differs from those that the settings came from.
    pub cautions: Vec<Caution>,
    /// A hash that samples with the same values share.
    pub fingerprint: u64,
    /// The rows of a model's views by name, if a [`Model`](crate::cohort::Model) gave these features.
    pub views: BTreeMap<String, Vec<f64>>,
    /// Its cells at each landmark of that model's atlas.
    pub counts: Vec<u32>,
    /// Which of that model's tubes it is.
    pub tube: usize,
}

/// What is used of a sample: its points, instants or pixels, one per row.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// The signals: markers or their components, coordinates, or channels.
    pub values: Array2<f64>,
    /// Those that the blocks hold, if they are not all.
    pub drawn: Option<Array2<f64>>,
    /// Each cell's place among the panel's cell types; empty if there are none.
    pub types: Vec<Option<u32>>,
    /// The technical channels, before any gate.
    pub technical: Option<Array2<f64>>,
    /// The arrangement of all its cells, if they have positions.
    pub spatial: SpatialRows,
}

impl Cells {
    /// The cells that are scattered.
    pub fn scattered(&self) -> &Array2<f64> {
        self.drawn.as_ref().unwrap_or(&self.values)
    }

    /// The share of each of `count` types among the cells that have one.
    pub fn type_shares(&self, count: usize) -> Vec<f64> {
        let mut cells = vec![0.0; count];
        self.types.iter().flatten().for_each(|&own| cells[own as usize] += 1.0);
        let total = cells.iter().sum::<f64>().max(1.0);
        cells.into_iter().map(|own| own / total).collect()
    }
}

/// One pass over some samples.
pub struct Pass<'a> {
    /// Sets of components, under each of which a sample is measured in turn. With none, the featuriser's own serve.
    pub reductions: &'a [Reduction],
    /// The moments go at least to this order, whatever the scattering model reads.
    pub least_order: usize,
    /// Whether tissue is also measured with its cells shuffled.
    pub shuffles: bool,
    /// Each sample's points; empty if they are not known.
    pub sizes: &'a [usize],
    pub watcher: Watcher<'a>,
}

impl<'a> Pass<'a> {
    pub fn new(watcher: Watcher<'a>) -> Self {
        Self { reductions: &[], least_order: 0, shuffles: false, sizes: &[], watcher }
    }

    pub(super) fn counter(&self, samples: usize) -> Result<Counter<'a>> {
        let in_points = !self.sizes.is_empty();
        let units = if in_points { self.sizes.iter().sum() } else { samples };
        let meter = Meter::start(self.watcher, Stage::Scattering, units * self.reductions.len().max(1))?;
        Ok(Counter { meter, in_points })
    }
}

/// Counts a pass in points or, where their number is not known, in samples.
pub struct Counter<'a> {
    meter: Meter<'a>,
    in_points: bool,
}

impl Counter<'_> {
    pub fn points_done(&self, points: usize) -> Result<()> {
        Ok(self.meter.advance(if self.in_points { points } else { 0 })?)
    }

    pub fn sample_done(&self) -> Result<()> {
        Ok(self.meter.advance(usize::from(!self.in_points))?)
    }

    /// The watcher for the work on one cloud.
    pub fn within(&self) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
        self.meter.within()
    }
}
