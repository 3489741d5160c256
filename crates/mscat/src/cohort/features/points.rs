//! Features of samples that are points: cells, shapes, or signals on a shared cloud.

use mscat_diffusion::condensation::condense;
use mscat_scatter::{Moments, Scattering};
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Features, Layout, summary};
use crate::cohort::panel::{Reading, Reduction, drawn, shuffled};
use crate::cohort::progress::{in_parallel, in_waves, waves};
use crate::cohort::{Compensation, Error, Marker, Matrix, Panel, Points, Result, Sample, listed};
use crate::{Cloud, Method, SignalFamily, Transform};

/// The blocks of one sample that are worked on together.
const BLOCKS_IN_FLIGHT: usize = 64;

/// The settled settings for samples of points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointFeaturiser {
    /// From a file's columns to points.
    pub panel: Panel,
    /// From points to clouds.
    pub domain: Domain,
    /// How many random points of each sample are used, where the classes differ in size; otherwise all are.
    #[serde(default)]
    pub most_points: Option<usize>,
    /// From a cloud to moments.
    pub transform: Transform,
    /// The highest order that the default model reads.
    pub(in crate::cohort) model_order: usize,
}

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
    /// One cloud for every sample, each of which has one row a point of it.
    Shared(Points),
}

/// Is told how many more points are done, and may cancel.
pub type Tick<'a> = &'a (dyn Fn(usize) -> Result<()> + Sync);

impl PointFeaturiser {
    /// Each sample's features under each of the `reductions` in turn or, given none, under the panel's own; and what
    /// `beside` makes of the reduction's place and the points. `sizes` may be empty if they are not known.
    pub(in crate::cohort) fn measure<T: Send>(
        &self,
        samples: &[Sample],
        sizes: &[usize],
        reductions: &[Reduction],
        tick: Tick<'_>,
        beside: impl Fn(usize, &Points) -> Result<T> + Sync,
    ) -> Result<Vec<(Features, T)>> {
        let load =
            |index: usize| self.panel.read(samples[index].source.open(&self.panel.matrix)?, reductions);
        let bytes = samples.iter().enumerate().map(|(index, sample)| self.bytes(sample, sizes.get(index)));
        let Domain::Shared(cloud) = &self.domain else {
            let measure = |Reading { clouds, has_fractions, cautions }| {
                let each = clouds.into_par_iter().enumerate().map(|(place, mut points): (_, Points)| {
                    let count = points.values.nrows();
                    points.values = self.evened(points.values, &points.columns);
                    if points.values.nrows() < count {
                        tick(count - points.values.nrows())?;
                    }
                    let (row, cautions) = (self.on_own_clouds(&points, tick)?, Vec::clone(&cautions));
                    Ok((Features { points: count, has_fractions, cautions, ..row }, beside(place, &points)?))
                });
                each.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()
            };
            let rows = in_waves(bytes, |index| {
                load(index).and_then(measure).map_err(|error| samples[index].blame(error))
            })?;
            return Ok(rows.into_iter().flatten().collect());
        };

        // The samples of a wave stand side by side as the columns of one cascade.
        let (manifold, layout, mut rows) =
            (self.transform.prepare(cloud.cloud())?, self.layout(), Vec::new());
        let fitting = |reading: Reading| {
            let what = "rows, one a point of the shared cloud";
            Error::check_count(what, cloud.values.nrows(), reading.clouds[0].values.nrows()).map(|()| reading)
        };
        for wave in waves(bytes) {
            let loaded = in_parallel(&wave, |&index| {
                load(index).and_then(fitting).map_err(|error| samples[index].blame(error))
            })?;
            let each =
                || loaded.iter().flat_map(|own| own.clouds.iter().enumerate().map(move |one| (own, one)));
            let views: Vec<_> = each().map(|(_, (_, points))| points.values.view()).collect();
            let signals = ndarray::concatenate(Axis(1), &views).expect("the heights were checked");
            let all = self.transform.scattering.moments(&manifold, signals.view())?;
            let own = all
                .values
                .axis_chunks_iter(Axis(0), layout.signals)
                .zip(all.resolutions.chunks(layout.signals));
            for ((values, resolutions), (reading, (place, points))) in own.zip(each()) {
                let moments = Moments { values: values.to_owned(), resolutions: resolutions.to_vec() };
                let inputs = layout.of(points.values.view(), &moments);
                let row = self.row(points, moments.values.into_iter().collect(), inputs);
                let (has_fractions, cautions) = (reading.has_fractions, reading.cautions.clone());
                rows.push((Features { has_fractions, cautions, ..row }, beside(place, points)?));
                tick(points.values.nrows())?;
            }
        }
        Ok(rows)
    }

    /// The number of moments of a sample.
    pub(in crate::cohort) fn feature_count(&self) -> usize {
        self.signal_names().len()
            * self.transform.scattering.paths().len()
            * self.transform.scattering.moments
    }

    /// As many of a sample's rows as are used of every sample.
    pub(in crate::cohort) fn evened(&self, values: Array2<f64>, names: &[String]) -> Array2<f64> {
        match self.most_points {
            Some(most) if most < values.nrows() => drawn(&values, names, most, self.transform.seed),
            _ => values,
        }
    }

    /// Roughly the memory that work on a sample takes.
    fn bytes(&self, sample: &Sample, size: Option<&usize>) -> usize {
        let read = sample.source.bytes();
        let size = size.copied().unwrap_or(read / (8 * self.panel.markers.len().max(1)));
        match self.domain {
            Domain::Whole => read.saturating_add(size.saturating_mul(4 * size)),
            Domain::Condensed(_) => read.saturating_mul(8),
            _ => read,
        }
    }

    fn on_own_clouds(&self, points: &Points, tick: Tick<'_>) -> Result<Features> {
        let (layout, count) = (self.layout(), points.values.nrows());
        let on = |cloud: Cloud<'_>| -> Result<[Vec<f64>; 2]> {
            let signals = self.transform.signals_on(cloud)?;
            let moments =
                self.transform.scattering.moments(&self.transform.prepare(cloud)?, signals.view())?;
            let inputs = layout.of(signals.view(), &moments);
            Ok([moments.values.into_iter().collect(), inputs])
        };
        let Domain::Blocks(size @ 1..) = self.domain else {
            tick(0)?;
            let [moments, inputs] = on(self.first_cloud(points.clone())?.cloud())?;
            return tick(count).map(|()| self.row(points, moments, inputs));
        };
        let (size, order) = (size.min(count), shuffled(&points.values, &points.columns, self.transform.seed));
        let starts: Vec<usize> = (0..count).step_by(size).collect();
        let block = |&start: &usize| {
            let rows: Vec<usize> = (start..start + size).map(|place| order[place % count]).collect();
            let row = on(points.values.select(Axis(0), &rows).view().into())?;
            tick(size.min(count - start)).map(|()| row)
        };
        // Roots are averaged block by block: the root of an average would grow with the number of blocks.
        let mut means = [Vec::new(), Vec::new()];
        for wave in starts.chunks(BLOCKS_IN_FLIGHT) {
            for row in in_parallel(wave, block)? {
                for (means, values) in means.iter_mut().zip(row) {
                    means.resize(values.len(), 0.0);
                    means
                        .iter_mut()
                        .zip(values)
                        .for_each(|(mean, value)| *mean += value / starts.len() as f64);
                }
            }
        }
        let [moments, inputs] = means;
        Ok(self.row(points, moments, inputs))
    }

    fn row(&self, points: &Points, moments: Vec<f64>, mut inputs: Vec<f64>) -> Features {
        let summary = summary(points.values.view());
        // The cells themselves say more of a marker's mean than centroids or overlapping blocks do.
        if self.transform.signals == SignalFamily::Coordinates {
            inputs[..summary.len()].copy_from_slice(&summary);
        }
        Features {
            moments,
            inputs,
            summary,
            points: points.values.nrows(),
            has_fractions: false,
            cautions: Vec::new(),
        }
    }

    /// The first cloud that a sample's points give.
    pub(in crate::cohort) fn first_cloud(&self, points: Points) -> Result<Points> {
        let values = match &self.domain {
            Domain::Whole => return Ok(points),
            Domain::Shared(cloud) => return Ok(cloud.clone()),
            Domain::Condensed(below) => condense(points.values.view(), *below)?.centroids,
            Domain::Blocks(size) => drawn(&points.values, &points.columns, *size, self.transform.seed),
        };
        Ok(Points::named(points.columns, values))
    }

    pub(in crate::cohort) fn signal_names(&self) -> Vec<String> {
        self.transform.signals.names(&self.panel.names())
    }

    pub(in crate::cohort) fn layout(&self) -> Layout {
        let order = self.model_order.min(self.transform.scattering.order);
        Layout::new(self.signal_names().len(), &Scattering { order, ..self.transform.scattering.clone() })
    }

    /// Whether each sample is a cloud of its own on a random walk, with its markers as the signals.
    pub(in crate::cohort) fn is_for_cells(&self) -> bool {
        matches!(self.transform.method, Method::Markov { .. })
            && self.transform.signals == SignalFamily::Coordinates
            && !matches!(self.domain, Domain::Shared(_))
    }

    pub(super) fn settings(&self) -> Vec<(&'static str, String)> {
        let Self { panel, transform, .. } = self;
        let markers =
            format!("{} ({})", panel.markers.len(), listed(panel.markers.iter().map(Marker::to_string)));
        let components = |genes| format!("{} of the {genes} most variable markers", panel.names().len());
        let compensation = match &panel.compensation {
            Compensation::Auto | Compensation::Own => "by each file's own spillover matrix".to_owned(),
            Compensation::None => "none".to_owned(),
            Compensation::Matrix { channels, .. } => format!("by the given matrix of {}", listed(channels)),
        };
        let sampling = match &self.domain {
            Domain::Blocks(size) => format!("random blocks of {size} points, averaged"),
            Domain::Whole => "each sample whole".to_owned(),
            Domain::Condensed(below) => format!("each sample condensed to under {below} centroids"),
            Domain::Shared(cloud) => format!("signals on one cloud of {} points", cloud.values.nrows()),
        };
        let settings = [
            ("matrix", (panel.matrix != Matrix::X).then(|| spelt(&panel.matrix))),
            ("markers", Some(markers)),
            ("compensation", Some(compensation)),
            ("gates", (!panel.gates.is_empty()).then(|| listed(panel.gates.iter().map(ToString::to_string)))),
            ("transform", Some(panel.scale.to_string())),
            ("components", panel.variable_genes().map(components)),
            ("sampling", Some(sampling)),
            ("points used", self.most_points.map(|most| format!("{most} of each sample"))),
            ("diffusion", Some(spelt(&transform.method))),
            ("signals", Some(spelt(&transform.signals))),
            ("scattering", Some(spelt(&transform.scattering))),
            ("seed", Some(transform.seed.to_string())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

/// A setting in words, from its serde form, so that none of its fields can be forgotten.
pub(super) fn spelt(setting: &impl Serialize) -> String {
    fn words(value: &serde_json::Value) -> String {
        let Some(fields) = value.as_object() else {
            return value.as_str().map_or(value.to_string(), Into::into);
        };
        let field = |(name, value): (&String, &serde_json::Value)| match value.is_object() {
            true => format!("{name} ({})", words(value)),
            false => format!("{} = {}", name.replace('_', " "), words(value)),
        };
        listed(fields.iter().filter(|(_, value)| !value.is_null()).map(field))
    }
    serde_json::to_value(setting).as_ref().map(words).unwrap_or_default()
}
