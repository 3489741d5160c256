//! From a sample's points to the clouds that are scattered, and from those to moments.

use mscat_cells::{Points, drawn, select_rows};
use mscat_diffusion::Diffusion;
use mscat_diffusion::condensation::condense;
use mscat_progress::{Watcher, in_parallel, watched};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::inputs::Layout;
use super::pass::Counter;
use super::shapes::{shuffled, summary_by_area};
use crate::cohort::error::Result;
use crate::{Cloud, Graph, Transform};

/// The blocks of one sample that are worked on together.
const BLOCKS_IN_FLIGHT: usize = 64;

/// What a sample's signals are diffused on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    /// Random blocks of this many of its points, the last filled from the first.
    Blocks(usize),
    /// All of its points.
    Whole,
    /// Fewer centroids of its points than this.
    Condensed(usize),
    /// One cloud for every sample, each of which has one row per point of it.
    Shared(Points),
    /// One graph for every sample, each of which has one row per node of it.
    Graph(Graph),
}

impl Domain {
    /// The first cloud that a sample's points give.
    pub(in crate::cohort) fn first_cloud(
        &self,
        points: Points,
        seed: u64,
        watcher: Watcher<'_>,
    ) -> Result<Points> {
        let values = match self {
            Self::Whole | Self::Graph(_) => return Ok(points),
            Self::Shared(cloud) => return Ok(cloud.clone()),
            Self::Condensed(below) => condense(watched(points.values.view(), watcher), *below)?.centroids,
            Self::Blocks(size) => drawn(&points.values, &points.columns, *size, seed),
        };
        Ok(Points::named(points.columns, values))
    }
}

/// A sample's moments, and what the scattering model reads of them.
#[derive(Default)]
pub struct Scattered {
    pub moments: Vec<f64>,
    pub inputs: Vec<f64>,
}

/// Scatters samples that are clouds of their own.
pub struct Scatterer<'a> {
    pub transform: Transform,
    pub layout: Layout,
    pub names: Vec<String>,
    pub counter: &'a Counter<'a>,
}

impl Scatterer<'_> {
    pub fn sample(
        &self,
        domain: &Domain,
        values: &Array2<f64>,
        triangles: &[[usize; 3]],
    ) -> Result<Scattered> {
        let scattered = match *domain {
            Domain::Blocks(size @ 1..) => return self.blocks(values, size),
            Domain::Condensed(below) => {
                let condensed = condense(watched(values.view(), &self.counter.within()), below)?;
                self.cloud(condensed.centroids.view().into())?
            }
            _ => self.cloud(Cloud { points: values.view(), triangles })?,
        };
        self.counter.points_done(values.nrows())?;
        Ok(scattered)
    }

    fn cloud(&self, cloud: Cloud<'_>) -> Result<Scattered> {
        let watcher = &self.counter.within();
        let manifold = self.transform.prepare_watched(cloud, watcher)?;
        let signals = self.transform.signals_with(watched(cloud, watcher), &manifold)?;
        let moments = self.transform.scattering.moments(&manifold, watched(signals.view(), watcher))?;
        let mut inputs = self.layout.of(signals.view(), &moments);
        if let Some(masses) = manifold.masses().filter(|_| self.transform.signals.describes_shape()) {
            inputs[..2 * signals.ncols()].copy_from_slice(&summary_by_area(signals.view(), masses));
        }
        Ok(Scattered { moments: moments.values.into_iter().collect(), inputs })
    }

    /// Roots are averaged block by block: the root of an average would grow with the number of blocks.
    fn blocks(&self, values: &Array2<f64>, size: usize) -> Result<Scattered> {
        let count = values.nrows();
        let size = size.min(count);
        let order = shuffled(values, &self.names, &self.transform);
        let starts: Vec<usize> = (0..count).step_by(size).collect();
        let block = |&start: &usize| -> Result<Scattered> {
            let rows: Vec<usize> = (start..start + size).map(|place| order[place % count]).collect();
            let scattered = self.cloud(select_rows(values, &rows).view().into())?;
            self.counter.points_done(size.min(count - start)).map(|()| scattered)
        };
        let add = |means: &mut Vec<f64>, values: Vec<f64>| {
            means.resize(values.len(), 0.0);
            means.iter_mut().zip(values).for_each(|(mean, value)| *mean += value / starts.len() as f64);
        };
        let mut means = Scattered::default();
        for wave in starts.chunks(BLOCKS_IN_FLIGHT) {
            for Scattered { moments, inputs } in in_parallel(wave, block)? {
                add(&mut means.moments, moments);
                add(&mut means.inputs, inputs);
            }
        }
        Ok(means)
    }
}
