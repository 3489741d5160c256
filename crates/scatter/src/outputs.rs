//! What a scattering transform gives: moments, point embeddings and wavelet coefficients.

use mscat_diffusion::Diffusion;
use mscat_diffusion::lowlevel::{Block, Precision};
use mscat_progress::{Cancelled, Watchable, Watcher};
use ndarray::parallel::prelude::*;
use ndarray::{Array, Array3, ArrayView2, Axis, Dimension};

use crate::banks::Banks;
use crate::cascade::Cascade;
use crate::error::{Error, require_size};
use crate::paths::{PathTree, Tag};
use crate::precision::{self, Job};
use crate::settings::Scattering;
use crate::signals::Signals;

/// Signals, and the watcher of the work on them.
pub(crate) type Given<'a, 'w> = (ArrayView2<'a, f64>, Watcher<'w>);

/// The scattering moments of some signals.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// Indexed by signal, path and power less 1, which is the order of [`Scattering::feature_names`].
    pub values: Array3<f64>,
    /// For each signal, the error allowed in the q-th root of its moments. Smaller roots may be rounding noise.
    pub resolutions: Vec<f64>,
}

impl Moments {
    /// The q-th root of each moment, which is in the signal's own unit, or zero if that is below the resolution.
    ///
    /// These suit a classifier, which would otherwise scale rounding noise up into inputs.
    pub fn roots(&self) -> Array3<f64> {
        Array3::from_shape_fn(self.values.dim(), |(signal, path, power)| {
            let root = self.values[(signal, path, power)].powf(1.0 / (power + 1) as f64);
            if root < self.resolutions[signal] { 0.0 } else { root }
        })
    }
}

impl Scattering {
    /// The mean of `|U[path] f|^q` over the points, for each signal `f` (a column), path and power.
    pub fn moments<'a>(
        &self,
        diffusion: &impl Diffusion,
        signals: impl Watchable<ArrayView2<'a, f64>>,
    ) -> Result<Moments, Error> {
        self.take_moments(diffusion, signals.split())
    }

    fn take_moments(&self, diffusion: &dyn Banks, (signals, watcher): Given) -> Result<Moments, Error> {
        self.validate()?;
        require_size(signals.ncols().saturating_mul(self.paths().len() * self.moments))?;
        let (values, resolutions): (_, Vec<Vec<f64>>) =
            precision::run(&TakeMoments, self, diffusion, signals, watcher)?.into_iter().unzip();
        Ok(Moments { values: join(values, Axis(0)), resolutions: resolutions.concat() })
    }

    /// `U[path] f` at each point, indexed by point, signal and path.
    pub fn embedding<'a>(
        &self,
        diffusion: &impl Diffusion,
        signals: impl Watchable<ArrayView2<'a, f64>>,
    ) -> Result<Array3<f64>, Error> {
        self.embed(diffusion, signals.split(), false)
    }

    /// `A_J U[path] f`, the embedding after the low-pass filter, indexed by point, signal and path.
    pub fn smoothed_embedding<'a>(
        &self,
        diffusion: &impl Diffusion,
        signals: impl Watchable<ArrayView2<'a, f64>>,
    ) -> Result<Array3<f64>, Error> {
        self.embed(diffusion, signals.split(), true)
    }

    /// The signed `W_j f`, and last `A_J f`, indexed by point, signal and filter.
    pub fn wavelet_transform<'a>(
        &self,
        diffusion: &impl Diffusion,
        signals: impl Watchable<ArrayView2<'a, f64>>,
    ) -> Result<Array3<f64>, Error> {
        self.take_wavelets(diffusion, signals.split())
    }

    fn take_wavelets(&self, diffusion: &dyn Banks, (signals, watcher): Given) -> Result<Array3<f64>, Error> {
        self.validate()?;
        require_size(signals.len().saturating_mul(self.wavelet_count() + 1))?;
        let settings = Self { order: 1, ..self.clone() };
        Ok(join(precision::run(&TakeWavelets, &settings, diffusion, signals, watcher)?, Axis(1)))
    }

    /// Checks the settings, and that an embedding of this size is within the limit, which needs no diffusion.
    pub fn validate_embedding(&self, points: usize, signals: usize) -> Result<(), Error> {
        self.validate()?;
        require_size(points.saturating_mul(signals).saturating_mul(self.paths().len()))
    }

    fn embed(
        &self,
        diffusion: &dyn Banks,
        (signals, watcher): Given,
        smooth: bool,
    ) -> Result<Array3<f64>, Error> {
        self.validate_embedding(signals.nrows(), signals.ncols())?;
        let mut embedding =
            join(precision::run(&TakeEmbedding { smooth }, self, diffusion, signals, watcher)?, Axis(1));
        if !smooth {
            embedding.index_axis_mut(Axis(2), 0).assign(&signals);
        }
        Ok(embedding)
    }
}

/// The batches side by side, in standard layout.
pub(crate) fn join<D: Dimension>(mut batches: Vec<Array<f64, D>>, axis: Axis) -> Array<f64, D> {
    if batches.len() == 1 {
        return batches.remove(0);
    }
    let mut shape = batches[0].raw_dim();
    shape[axis.index()] = batches.iter().map(|batch| batch.len_of(axis)).sum();
    let (mut whole, mut start) = (Array::zeros(shape), 0);
    for batch in batches {
        whole.slice_axis_mut(axis, (start..start + batch.len_of(axis)).into()).assign(&batch);
        start += batch.len_of(axis);
    }
    whole
}

struct TakeMoments;

impl Job for TakeMoments {
    type Output = (Array3<f64>, Vec<f64>);

    fn run<T: Precision>(
        &self,
        cascade: &Cascade<'_, T>,
        signals: &Signals<T>,
    ) -> Result<Self::Output, Cancelled> {
        let highest = cascade.settings.moments;
        let mut values = Array3::zeros((signals.units.len(), cascade.tree.len(), highest));
        for (signal, power) in ndarray::indices((signals.units.len(), highest)) {
            values[(signal, 0, power)] = signals.sums.get(signal, power + 1);
        }
        cascade.run(signals, false, |layer| {
            for (column, &Tag { path, signal }) in layer.tags.iter().enumerate() {
                let mut unit = 1.0;
                for power in 0..highest {
                    unit *= signals.units[signal];
                    values[(signal, path, power)] = layer.sums.get(column, power + 1) * unit;
                }
            }
            Ok(())
        })?;
        Ok((values, signals.resolutions()))
    }

    fn highest_power(&self, settings: &Scattering) -> usize {
        settings.moments
    }
}

struct TakeEmbedding {
    smooth: bool,
}

impl Job for TakeEmbedding {
    type Output = Array3<f64>;

    fn run<T: Precision>(
        &self,
        cascade: &Cascade<'_, T>,
        signals: &Signals<T>,
    ) -> Result<Self::Output, Cancelled> {
        let mut table = PointTable::new(cascade, signals, cascade.tree.len());
        let low_pass = |values: &Block<T>, tags: &[Tag]| {
            let last = cascade.tree.wavelets;
            cascade.filter((values, None), tags, last..last + 1, signals).map(|outputs| outputs[0].to_block())
        };
        if self.smooth {
            let tags = signals.tags(0);
            table.write(&low_pass(&signals.centred, &tags)?, &tags, true);
        }
        cascade.run(signals, true, |layer| {
            let smoothed = self.smooth.then(|| low_pass(&layer.values, &layer.tags)).transpose()?;
            table.write(smoothed.as_ref().unwrap_or(&layer.values), &layer.tags, false);
            Ok(())
        })?;
        Ok(table.values)
    }

    fn columns(&self, tree: &PathTree) -> Vec<usize> {
        tree.parents_by_next_scale().into_iter().chain(self.smooth.then_some(tree.len())).collect()
    }
}

struct TakeWavelets;

impl Job for TakeWavelets {
    type Output = Array3<f64>;

    fn run<T: Precision>(
        &self,
        cascade: &Cascade<'_, T>,
        signals: &Signals<T>,
    ) -> Result<Self::Output, Cancelled> {
        let low_pass = cascade.tree.wavelets;
        let mut table = PointTable::new(cascade, signals, low_pass + 1);
        let roots = (&signals.centred, signals.first_product.as_ref());
        for (filter, output) in
            cascade.filter(roots, &signals.tags(0), 0..low_pass + 1, signals)?.iter().enumerate()
        {
            table.write(&output.to_block(), &signals.tags(filter), filter == low_pass);
        }
        Ok(table.values)
    }
}

/// Values at each point, back in the caller's order and units.
struct PointTable<'a, T> {
    values: Array3<f64>,
    signals: &'a Signals<T>,
    /// Each point's row in the bank's blocks.
    rows: Vec<usize>,
}

impl<'a, T: Precision> PointTable<'a, T> {
    fn new(cascade: &Cascade<'_, T>, signals: &'a Signals<T>, paths: usize) -> Self {
        let rows = cascade.bank.rows();
        Self { values: Array3::zeros((rows.len(), signals.units.len(), paths)), signals, rows }
    }

    fn write(&mut self, block: &Block<T>, tags: &[Tag], restore_mean: bool) {
        let Signals { units, means, .. } = self.signals;
        self.values.outer_iter_mut().into_par_iter().zip(&self.rows).for_each(|(mut point, &row)| {
            for (&Tag { path, signal }, value) in tags.iter().zip(block.row(row)) {
                point[(signal, path)] =
                    value.to_f64() * units[signal] + if restore_mean { means[signal] } else { 0.0 };
            }
        });
    }
}
