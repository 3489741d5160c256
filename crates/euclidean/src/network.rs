//! A prepared network, and the shapes that go in and come out.

use std::sync::{Arc, Mutex};

use mscat_progress::{Meter, Stage, Watchable, Watcher};
use ndarray::{ArrayBase, ArrayD, Data, Dimension};
use rayon::prelude::*;

use crate::axis::Axis;
use crate::batch::Batch;
use crate::cascade::{Cascade, lock};
use crate::design::Design;
use crate::error::{Error, Result, in_range, result_fits};
use crate::pass::{Output, Pass};
use crate::paths::{Path, table};
use crate::real::Real;
use crate::settings::{ImageSettings, SeriesSettings};
use crate::{kymatio, limits};

/// The filters of other sizes are kept for reuse up to this many points in all.
const KEPT_POINTS: usize = 1 << 21;

/// The filters for series of one length, or images of one size. Build it once and share it between threads.
///
/// The last axis of an input is time, or its last two are rows and columns. Any axes before those (items,
/// channels, colours) are scattered one by one and lead the result. A series may also be a column.
#[derive(Clone)]
pub struct Network<T: Real> {
    pub(crate) family: Arc<Family<T>>,
    pub(crate) cascade: Arc<Cascade<T>>,
    pub(crate) axes: [Axis; 2],
}

/// What a network shares with those resized from it.
pub(crate) struct Family<T> {
    design: Design,
    pub sample_rate: f64,
    paths: Vec<Path>,
    /// The oldest first.
    cascades: Mutex<Vec<Arc<Cascade<T>>>>,
}

impl<T: Real> Family<T> {
    fn cascade(&self, window: [usize; 2]) -> Result<Arc<Cascade<T>>> {
        let among = |kept: &[Arc<Cascade<T>>]| kept.iter().find(|cascade| cascade.window == window).cloned();
        if let Some(known) = among(&lock(&self.cascades)) {
            return Ok(known);
        }
        // Built without the lock, since a thread that waits in parallel work may take up another item.
        let built = Arc::new(Cascade::new(&self.design, window)?);
        let mut kept = lock(&self.cascades);
        Ok(among(&kept).unwrap_or_else(|| {
            while kept.iter().map(|cascade| cascade.points()).sum::<usize>() > KEPT_POINTS {
                kept.remove(0);
            }
            kept.push(built.clone());
            built
        }))
    }
}

impl<T: Real> Network<T> {
    /// A network for time series of `length` samples.
    pub fn series(length: usize, settings: &SeriesSettings) -> Result<Self> {
        settings.check()?;
        check_size(&[length])?;
        let design = match settings.filters.scales() {
            None => Design::series(length, settings),
            Some(scales) => kymatio::series(length, scales, settings),
        };
        Self::new(design?, [1, length], settings.sample_rate)
    }

    /// A network for images of `[rows, columns]` pixels.
    pub fn image(shape: [usize; 2], settings: &ImageSettings) -> Result<Self> {
        settings.check()?;
        check_size(&shape)?;
        let design = match settings.filters.scales() {
            None => Design::image(shape, settings),
            Some(scales) => kymatio::image(shape, scales, settings),
        };
        Self::new(design?, shape, 1.0)
    }

    fn new(design: Design, shape: [usize; 2], sample_rate: f64) -> Result<Self> {
        let axes = design.axes::<T>(shape)?;
        let cascade = Arc::new(Cascade::new(&design, axes.each_ref().map(|axis| axis.window))?);
        let paths = table(&design, &cascade.nodes, sample_rate);
        let family = Arc::new(Family { design, sample_rate, paths, cascades: Mutex::default() });
        Ok(Self { family, cascade, axes })
    }

    /// A network with this invariance scale and these paths for another size: `[samples]` or `[rows, columns]`.
    ///
    /// This is far quicker than building it anew, since sizes that are padded alike share their filters.
    pub fn resized(&self, size: &[usize]) -> Result<Self> {
        let shape = match (size, self.cascade.design.is_planar()) {
            (&[length], false) => [1, length],
            (&[rows, columns], true) => [rows, columns],
            _ => return Err(Error::Shape { found: size.to_vec(), expected: self.size() }),
        };
        check_size(size)?;
        let axes = self.family.design.axes::<T>(shape)?;
        let cascade = match axes.each_ref().map(|axis| axis.window) {
            window if window == self.cascade.window => self.cascade.clone(),
            window => self.family.cascade(window)?,
        };
        Ok(Self { cascade, axes, ..self.clone() })
    }

    /// The size of one item: `[samples]` or `[rows, columns]`.
    pub fn size(&self) -> Vec<usize> {
        self.cascade.design.visible(&self.axes).iter().map(|axis| axis.length).collect()
    }

    /// The least length or side that it can be [`resized`](Self::resized) to.
    pub fn shortest_side(&self) -> usize {
        self.cascade.design.widest.ceil() as usize
    }

    /// What each row of the output is, sorted by order and then by wavelet.
    pub fn paths(&self) -> &[Path] {
        &self.family.paths
    }

    /// The invariance scale in use, in seconds or pixels.
    pub fn invariance(&self) -> f64 {
        self.cascade.design.invariance / self.family.sample_rate
    }

    /// The centre of each frame, in seconds or pixels from the first sample, for each axis of an item.
    pub fn frame_positions(&self) -> Vec<Vec<f64>> {
        let design = &self.cascade.design;
        let axes = design.visible(&self.axes).iter();
        axes.map(|axis| {
            let position =
                |frame: usize| ((frame << design.level) - axis.before) as f64 / self.family.sample_rate;
            axis.frames.clone().map(position).collect()
        })
        .collect()
    }

    /// The scattering coefficients, of shape `[.., path, frame]` or `[.., path, row, column]`.
    pub fn coefficients<'a, S: Data<Elem = T> + 'a, D: Dimension + 'a>(
        &self,
        input: impl Watchable<&'a ArrayBase<S, D>>,
    ) -> Result<ArrayD<T>> {
        let (input, watcher) = input.split();
        let batch = Batch::new(input, &self.size())?;
        let meter = self.meter(&batch, watcher)?;
        self.map_items(&batch, self.paths().len(), self.frames(), |item, out| {
            self.scatter(item, batch.count, out, &meter)
        })
    }

    /// Each path's modulus before averaging, of shape `[.., time]` or `[.., row, column]`, at the path's
    /// own [`stride`](Path::stride). The first is the input itself.
    pub fn scalograms<'a, S: Data<Elem = T> + 'a, D: Dimension + 'a>(
        &self,
        input: impl Watchable<&'a ArrayBase<S, D>>,
    ) -> Result<Vec<ArrayD<T>>> {
        let (input, watcher) = input.split();
        let batch = Batch::new(input, &self.size())?;
        let meter = self.meter(&batch, watcher)?;
        let shapes = self.scalogram_shapes();
        result_fits(batch.count, shapes.iter().map(|[rows, columns]| rows * columns).sum())?;

        let zeros = |[rows, columns]: &[usize; 2]| vec![T::zero(); batch.count * rows * columns];
        let mut results: Vec<_> = shapes.iter().map(zeros).collect();
        let mut by_item: Vec<Vec<&mut [T]>> = (0..batch.count).map(|_| Vec::new()).collect();
        for (result, [rows, columns]) in results.iter_mut().zip(&shapes) {
            by_item.iter_mut().zip(result.chunks_mut(rows * columns)).for_each(|(item, row)| item.push(row));
        }
        batch
            .items()
            .zip(by_item)
            .try_for_each(|(item, rows)| self.run(item, batch.count, Output::Scalograms, rows, &meter))?;
        let shaped = |(values, shape)| batch.shaped(self.cascade.design.visible(shape), values);
        Ok(results.into_iter().zip(&shapes).map(shaped).collect())
    }

    pub(crate) fn scalogram_shapes(&self) -> Vec<[usize; 2]> {
        let shape = |level: u32| self.axes.each_ref().map(|axis| axis.samples(level).len());
        self.cascade.nodes.iter().map(|node| shape(node.level)).collect()
    }

    /// The frames along each axis. A series has one row of them.
    pub(crate) fn frames(&self) -> [usize; 2] {
        self.axes.each_ref().map(|axis| axis.frames.len())
    }

    /// Writes the coefficients of one item, of a batch of `items`.
    pub(crate) fn scatter(&self, item: &[T], items: usize, out: &mut [T], meter: &Meter) -> Result<()> {
        let rows = out.chunks_mut(self.frames().iter().product()).collect();
        self.run(item, items, Output::Coefficients, rows, meter)
    }

    fn run(
        &self,
        item: &[T],
        items: usize,
        output: Output,
        rows: Vec<&mut [T]>,
        meter: &Meter,
    ) -> Result<()> {
        let Self { cascade, axes, .. } = self;
        Ok(Pass { cascade, axes, output, rows: Mutex::new(rows), meter }.run(item, items)?)
    }

    /// Starts counting the blocks of a batch.
    pub(crate) fn meter<'a>(&self, batch: &Batch<T>, watcher: Watcher<'a>) -> Result<Meter<'a>> {
        let blocks: usize = self.axes.iter().map(|axis| axis.blocks).product();
        Ok(Meter::start(watcher, Stage::Scattering, batch.count * blocks)?)
    }

    /// Has `fill` write `rows` grids of `cells` for each item, in parallel.
    pub(crate) fn map_items(
        &self,
        batch: &Batch<T>,
        rows: usize,
        cells: [usize; 2],
        fill: impl Fn(&[T], &mut [T]) -> Result<()> + Sync,
    ) -> Result<ArrayD<T>> {
        let each = rows * cells[0] * cells[1];
        result_fits(batch.count, each)?;
        let mut values = vec![T::zero(); batch.count * each];
        batch.items().zip(values.par_chunks_mut(each)).try_for_each(|(item, out)| fill(item, out))?;
        Ok(batch.shaped(&[&[rows], self.cascade.design.visible(&cells)].concat(), values))
    }
}

fn check_size(size: &[usize]) -> Result<()> {
    let name = if size.len() == 1 { "the length of the series" } else { "a side of the image" };
    size.iter().try_for_each(|&side| in_range(name, side, limits::LENGTH))
}

impl<T: Real> std::fmt::Debug for Network<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut summary = f.debug_struct("Network");
        summary.field("paths", &self.paths().len()).field("frames", &self.frames()).finish_non_exhaustive()
    }
}
