//! One item's way through filter, modulus and average, for series and images and every family of filters.
//!
//! It runs depth first on one block at a time, so it holds one spectrum for each order and no more.

use std::sync::Mutex;

use aligned_vec::AVec;
use bytemuck::{cast_slice, cast_slice_mut};
use mscat_progress::{Cancelled, Meter};
use num_complex::Complex;
use num_traits::Float;
use rayon::prelude::*;

use crate::axis::{Axis, Kept};
use crate::band::SLACK;
use crate::cascade::{Cascade, Workspace, lock};
use crate::fourier::Buffers;
use crate::real::Real;
use crate::simd::modulus;

/// The watcher is asked after each block, and before each path of at least this many points.
pub(crate) const LONG_PATH: usize = 1 << 14;

/// What is recorded of each path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Coefficients,
    Scalograms,
}

pub(crate) struct Pass<'a, 'b, T> {
    pub cascade: &'a Cascade<T>,
    pub axes: &'a [Axis; 2],
    pub output: Output,
    /// One for each path. A further one, if there is one, receives the average of the input's magnitude.
    pub rows: Mutex<Vec<&'b mut [T]>>,
    /// Counts blocks.
    pub meter: &'a Meter<'a>,
}

/// The block of the input that the buffers hold.
#[derive(Clone, Copy)]
pub(crate) struct LoadedBlock<T> {
    index: [usize; 2],
    /// Undoes the scaling of its values.
    scale: T,
}

impl<T: Real> Pass<'_, '_, T> {
    /// Scatters one item, of a batch of `items`.
    pub fn run(&self, item: &[T], items: usize) -> Result<(), Cancelled> {
        let [down, across] = self.axes.each_ref().map(|axis| axis.blocks);
        // Paths are shared out only if items and blocks are too few. Either way the sums are the same.
        let share_paths = items * down * across < 4 * rayon::current_num_threads();
        (0..down * across).into_par_iter().try_for_each(|index| {
            let index = [index / across, index % across];
            if share_paths {
                self.run_on_all_threads(item, index)
            } else {
                self.run_on_this_thread(item, index)
            }?;
            self.meter.advance(1)
        })
    }

    fn run_on_this_thread(&self, item: &[T], index: [usize; 2]) -> Result<(), Cancelled> {
        self.cascade.with_workspace(|Workspace { spectra, buffers, .. }| {
            let block = self.begin(item, index, buffers);
            self.descend(0, spectra, buffers, block)
        })
    }

    fn run_on_all_threads(&self, item: &[T], index: [usize; 2]) -> Result<(), Cancelled> {
        let mut spectrum = self.cascade.buffer();
        let block = self.cascade.with_workspace(|Workspace { buffers, .. }| {
            let block = self.begin(item, index, buffers);
            self.transform(0, buffers, &mut spectrum);
            block
        });
        self.cascade.nodes[0].children.clone().into_par_iter().with_max_len(1).try_for_each(|child| {
            self.cascade.with_workspace(|Workspace { spectra, buffers, .. }| {
                self.visit(child, &spectrum, &mut spectra[1..], buffers, block)
            })
        })
    }

    /// Loads a block, and records its order 0.
    fn begin(&self, item: &[T], index: [usize; 2], buffers: &mut Buffers<T>) -> LoadedBlock<T> {
        let (points, paths) = (self.cascade.points(), self.cascade.nodes.len());
        if lock(&self.rows).len() > paths {
            let values = &mut cast_slice_mut(&mut buffers.first)[..points];
            let block = load(self.axes, item, index, values);
            values.iter_mut().for_each(|value| *value = Float::abs(*value));
            self.record(paths, 0, buffers, block);
        }
        let block = load(self.axes, item, index, &mut cast_slice_mut(&mut buffers.first)[..points]);
        self.record(0, 0, buffers, block);
        block
    }

    /// Computes a node from its parent's spectrum, and then everything below it.
    fn visit(
        &self,
        node: usize,
        parent: &[Complex<T>],
        spectra: &mut [AVec<Complex<T>>],
        buffers: &mut Buffers<T>,
        block: LoadedBlock<T>,
    ) -> Result<(), Cancelled> {
        let level = self.cascade.nodes[node].level;
        let fourier = &self.cascade.levels[level as usize].0;
        if fourier.points() >= LONG_PATH {
            self.meter.advance(0)?;
        }
        fourier.response(
            self.cascade.band(node),
            parent,
            [&mut buffers.second, &mut buffers.first, &mut buffers.fft],
        );
        modulus(&buffers.second[..fourier.points()], cast_slice_mut(&mut buffers.first));
        self.record(node, level, buffers, block);
        self.descend(node, spectra, buffers, block)
    }

    /// Visits the children of the node whose scalogram is in the buffers.
    fn descend(
        &self,
        node: usize,
        spectra: &mut [AVec<Complex<T>>],
        buffers: &mut Buffers<T>,
        block: LoadedBlock<T>,
    ) -> Result<(), Cancelled> {
        let node = &self.cascade.nodes[node];
        if let [own, deeper @ ..] = spectra
            && !node.children.is_empty()
        {
            if own.is_empty() {
                *own = self.cascade.buffer();
            }
            self.transform(node.level, buffers, own);
            node.children.clone().try_for_each(|child| self.visit(child, own, deeper, buffers, block))?;
        }
        Ok(())
    }

    fn transform(&self, level: u32, buffers: &mut Buffers<T>, spectrum: &mut [Complex<T>]) {
        let Buffers { first, fft, .. } = buffers;
        self.cascade.levels[level as usize].0.forward(cast_slice_mut(first), &mut spectrum[SLACK..], fft);
    }

    /// Writes the scalogram in the buffers, averaged or only cropped, to a row of the result.
    fn record(&self, row: usize, level: u32, buffers: &mut Buffers<T>, block: LoadedBlock<T>) {
        let [vertical, horizontal] = self.axes;
        if self.output == Output::Scalograms {
            let kept = [vertical, horizontal].map(|axis| axis.kept(axis.samples(level), level));
            let (values, line) = (cast_slice(&buffers.first), horizontal.window >> level);
            return self.write(row, &values[kept[0].first * line + kept[1].first..], line, kept, block);
        }
        let frames =
            [vertical, horizontal].map(|axis| axis.kept(axis.frames.clone(), self.cascade.design.level));
        let out = self.cascade.levels[level as usize].1.apply(buffers, frames);
        self.write(row, out, frames[1].count, frames, block);
    }

    /// Puts a block's values, whose lines start `line` apart, in their place in a row.
    fn write(&self, row: usize, values: &[T], line: usize, [down, across]: [Kept; 2], block: LoadedBlock<T>) {
        let mut rows = lock(&self.rows);
        let (top, left) = (block.index[0] * down.count, block.index[1] * across.count);
        let (height, width) = (down.within(top), across.within(left));
        // Whole lines are copied as one, which spares a small image many short loops.
        let (height, width) =
            if width == line && width == across.whole { (1, height * width) } else { (height, width) };
        for index in (0..height).filter(|_| width > 0) {
            let out = &mut rows[row][(top + index) * across.whole + left..][..width];
            out.iter_mut().zip(&values[index * line..]).for_each(|(out, &value)| *out = value * block.scale);
        }
    }
}

/// Pads a block into `values`, divided by a power of two.
/// With a peak near one, no square overflows or underflows, and no bit is changed.
pub(crate) fn load<T: Real>(
    axes: &[Axis; 2],
    item: &[T],
    index: [usize; 2],
    values: &mut [T],
) -> LoadedBlock<T> {
    let [vertical, horizontal] = axes;
    let columns = horizontal.sources(index[1]);
    for (out, row) in values.chunks_exact_mut(horizontal.window).zip(vertical.sources(index[0])) {
        let row = item.get(row * horizontal.length..(row + 1) * horizontal.length).unwrap_or_default();
        out.iter_mut()
            .zip(columns.clone())
            .for_each(|(out, column)| *out = row.get(column).map_or(T::zero(), |&x| x));
    }
    let peak = values.iter().fold(T::min_positive_value(), |peak, &value| peak.max(Float::abs(value)));
    let scale = T::of(peak.into().log2().ceil().exp2());
    let shrink = scale.recip();
    values.iter_mut().for_each(|value| *value *= shrink);
    LoadedBlock { index, scale }
}
