//! Features of samples that are points: cells, shapes, or signals on a shared cloud.

use mscat_cells::{Panel, Reading, Reduction, Values, drawn, select_rows};
use mscat_progress::{in_parallel, in_waves, watched, waves};
use mscat_scatter::Moments;
use mscat_tissue::Spatial;
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::clouds::{Domain, Scattered, Scatterer};
use super::inputs::{Layout, summary};
use super::pass::{Cells, Features, Pass};
use super::shapes::shuffled;
use crate::cohort::error::Result;
use crate::cohort::input::Sample;
use crate::{Method, SignalFamily, Transform};

/// Roughly what a vertex takes in a Cholesky factor and a Lanczos basis.
const MESH_VERTEX_BYTES: usize = 8 << 10;

/// The settled settings for samples of points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointFeaturiser {
    /// From a file's columns to points.
    pub panel: Panel,
    /// For genes, the components that replace them.
    pub reduction: Option<Reduction>,
    /// Whether the points are cells, or other things that were drawn from a population, and not those of a shape.
    pub are_cells: bool,
    /// From points to clouds.
    pub domain: Domain,
    /// How many random points of each sample are used, where their number follows the outcome; otherwise all are.
    pub most_points: Option<usize>,
    /// The most blocks of a sample that are averaged; otherwise all are.
    pub most_blocks: Option<usize>,
    /// From a cloud to moments.
    pub transform: Transform,
    /// For cells with positions, how their arrangement is measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spatial: Option<Spatial>,
}

impl PointFeaturiser {
    /// The name of each column of the points: the markers, or their components.
    pub fn names(&self) -> Vec<String> {
        self.reduction.as_ref().map_or_else(|| self.panel.names(), Reduction::names)
    }

    /// The signal, the path and the power of each feature.
    pub fn parts(&self) -> Vec<(String, String, usize)> {
        let mut parts = Vec::new();
        if self.panel.markers.is_empty() {
            parts.extend(self.panel.cell_types.iter().map(|name| (name.clone(), "share".into(), 1)));
        } else {
            let Transform { signals, scattering, .. } = &self.transform;
            let paths: Vec<String> = scattering.paths().iter().map(ToString::to_string).collect();
            for signal in signals.names(&self.names()) {
                for path in &paths {
                    parts.extend((1..=scattering.moments).map(|power| (signal.clone(), path.clone(), power)));
                }
            }
        }
        parts.extend(self.spatial_parts());
        parts
    }

    pub(super) fn measure<T: Send>(
        &self,
        samples: &[Sample],
        pass: &Pass<'_>,
        then: &(impl Fn(usize, Features, &Cells) -> Result<T> + Sync),
    ) -> Result<Vec<Vec<T>>> {
        let counter = pass.counter(samples.len())?;
        let mut transform = self.transform.clone();
        transform.scattering.order = transform.scattering.order.max(pass.least_order);
        let scatterer =
            Scatterer { transform, layout: self.layout(), names: self.names(), counter: &counter };
        let reductions: Vec<&Reduction> = match pass.reductions {
            [] => self.reduction.iter().collect(),
            each => each.iter().collect(),
        };
        let bytes =
            samples.iter().enumerate().map(|(index, sample)| self.bytes(sample, pass.sizes.get(index)));
        let finish = |place: usize, reading: &Reading, cells: &Cells, scattered: Scattered| {
            counter.points_done(reading.rows.len() - cells.scattered().nrows())?;
            let result = then(place, self.features(reading, cells, scattered), cells)?;
            counter.sample_done().map(|()| result)
        };

        let watcher = &counter.within();
        let Some(manifold) = self.domain.shared_manifold(&self.transform, watcher)? else {
            let measure = |sample: &Sample| {
                let mut reading = self.panel.read(&sample.source)?;
                let spatial = self.spatial_rows(&reading, pass.shuffles, watcher)?;
                let each = self.cells(&mut reading, &reductions)?.into_iter();
                let each: Vec<_> =
                    each.map(|cells| Cells { spatial: spatial.clone(), ..cells }).enumerate().collect();
                in_parallel(&each, |(place, cells)| {
                    let scattered = match self.panel.markers.is_empty() {
                        true => {
                            counter.points_done(cells.scattered().nrows()).map(|()| self.shares(cells))?
                        }
                        false => scatterer.sample(&self.domain, cells.scattered(), &reading.triangles)?,
                    };
                    finish(*place, &reading, cells, scattered)
                })
            };
            return in_waves(bytes, |index| {
                measure(&samples[index]).map_err(|error| samples[index].blame(error))
            });
        };

        // The samples of a wave stand side by side as the columns of one cascade.
        let Scatterer { transform, layout, .. } = &scatterer;
        let mut results = Vec::new();
        for wave in waves(bytes) {
            let loaded = in_parallel(&wave, |&index| {
                self.signals_on(&samples[index], &reductions).map_err(|error| samples[index].blame(error))
            })?;
            let views: Vec<_> =
                loaded.iter().flat_map(|(_, each)| each).map(|cells| cells.values.view()).collect();
            let signals = ndarray::concatenate(Axis(1), &views).expect("the heights were checked");
            let all = transform.scattering.moments(&manifold, watched(signals.view(), watcher))?;
            let mut parts = all
                .values
                .axis_chunks_iter(Axis(0), layout.signals)
                .zip(all.resolutions.chunks(layout.signals));
            for (reading, each) in &loaded {
                let own =
                    each.iter().zip(&mut parts).enumerate().map(|(place, (cells, (values, resolutions)))| {
                        let moments =
                            Moments { values: values.to_owned(), resolutions: resolutions.to_vec() };
                        let inputs = layout.of(cells.values.view(), &moments);
                        counter.points_done(cells.values.nrows())?;
                        finish(
                            place,
                            reading,
                            cells,
                            Scattered { moments: moments.values.into_iter().collect(), inputs },
                        )
                    });
                results.push(own.collect::<Result<_>>()?);
            }
        }
        Ok(results)
    }

    /// A sample's signals on the shared cloud or graph, under each reduction.
    fn signals_on(&self, sample: &Sample, reductions: &[&Reduction]) -> Result<(Reading, Vec<Cells>)> {
        let mut reading = self.panel.read(&sample.source)?;
        let rows = self.domain.shared_rows(&self.panel, sample, &reading)?;
        let in_order = |cells: Cells| Cells { values: cells.values.select(Axis(0), &rows), ..cells };
        let each = self.cells(&mut reading, reductions)?.into_iter().map(in_order).collect();
        Ok((reading, each))
    }

    /// A sample's cells under each reduction. They take the reading's values, which may be large.
    fn cells(&self, reading: &mut Reading, reductions: &[&Reduction]) -> Result<Vec<Cells>> {
        let each = std::mem::replace(&mut reading.values, Values::Sparse(Vec::new()))
            .into_points_of_each(reductions)?;
        Ok(each.into_par_iter().map(|values| self.used_cells(reading, values)).collect())
    }

    /// As many of a sample's cells as are used of every sample, and those of them that the blocks hold.
    fn used_cells(&self, reading: &Reading, values: Array2<f64>) -> Cells {
        let used = self.most_points.map_or(values.nrows(), |most| most.min(values.nrows()));
        let scattered = match (&self.domain, self.most_blocks) {
            (Domain::Blocks(size), Some(blocks)) if values.ncols() > 0 => {
                used.min(size.saturating_mul(blocks).max(1))
            }
            _ => used,
        };
        let types = reading.cell_types.clone().unwrap_or_default();
        let mut cells = Cells { values, types, technical: reading.technical.clone(), ..Cells::default() };
        if scattered < cells.values.nrows() {
            let rows = shuffled(&cells.values, &self.names(), &self.transform);
            cells.drawn = (scattered < used).then(|| select_rows(&cells.values, &rows[..scattered]));
            if used < rows.len() {
                cells.values = select_rows(&cells.values, &rows[..used]);
                cells.types = rows[..used].iter().filter_map(|&row| cells.types.get(row).copied()).collect();
            }
        }
        if let Some(most) = self.most_points {
            let channels: Vec<String> =
                self.panel.technical.iter().map(|channel| channel.name.clone()).collect();
            cells.technical =
                cells.technical.map(|values| drawn(&values, &channels, most, self.transform.seed));
        }
        cells
    }

    fn shares(&self, cells: &Cells) -> Scattered {
        Scattered { moments: cells.type_shares(self.panel.cell_types.len()), inputs: Vec::new() }
    }

    fn features(
        &self,
        reading: &Reading,
        cells: &Cells,
        Scattered { mut moments, mut inputs }: Scattered,
    ) -> Features {
        let summary = match self.transform.signals.describes_shape() {
            true => inputs[..2 * self.signal_names().len()].to_vec(),
            false => summary(cells.values.view()),
        };
        moments.extend(&cells.spatial.observed);
        // The cells themselves say more of a marker's mean than centroids or overlapping blocks do.
        if self.transform.signals == SignalFamily::Coordinates {
            inputs[..summary.len()].copy_from_slice(&summary);
        }
        Features {
            moments,
            inputs,
            summary,
            points: reading.rows.len(),
            has_fractions: reading.has_fractions,
            cautions: reading.cautions.clone(),
            fingerprint: reading.fingerprint,
            ..Features::default()
        }
    }

    /// Roughly the memory that work on a sample takes.
    fn bytes(&self, sample: &Sample, size: Option<&usize>) -> usize {
        let read = sample.source.bytes();
        let size = size.copied().unwrap_or(read / (8 * self.panel.markers.len().max(1)));
        match self.domain {
            Domain::Whole if matches!(self.transform.method, Method::Mesh { .. }) => {
                read.saturating_add(size.saturating_mul(MESH_VERTEX_BYTES))
            }
            Domain::Whole => read.saturating_add(size.saturating_mul(4 * size)),
            Domain::Condensed(_) => read.saturating_mul(8),
            _ => read,
        }
    }

    /// The number of moments of a sample.
    pub(in crate::cohort) fn feature_count(&self) -> usize {
        let scattering = &self.transform.scattering;
        self.signal_names().len() * scattering.paths().len() * scattering.moments
            + self.spatial.as_ref().map_or(0, |spatial| spatial.columns().count())
    }

    pub(in crate::cohort) fn signal_names(&self) -> Vec<String> {
        self.transform.signals.names(&self.names())
    }

    pub(in crate::cohort) fn layout(&self) -> Layout {
        Layout::new(self.signal_names().len(), &self.transform.scattering)
    }

    /// Whether each sample is a cloud of its own on a random walk, with its markers as the signals.
    pub(in crate::cohort) fn walks_on_markers(&self) -> bool {
        matches!(self.transform.method, Method::Markov { .. })
            && self.transform.signals == SignalFamily::Coordinates
            && !self.domain.is_shared()
    }
}
