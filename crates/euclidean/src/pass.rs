//! One item's way through filter, modulus and average, for series and images and every family of filters.
//!
//! It runs depth first on one block at a time, so it holds one spectrum for each order and no more.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use aligned_vec::AVec;
use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use num_traits::Float;
use rayon::prelude::*;

use crate::axis::{Axis, Kept};
use crate::band::SLACK;
use crate::cascade::{Buffers, Cascade, Workspace, lock};
use crate::real::Real;
use crate::simd::modulus;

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
    /// Once this is set, the rows are left unfinished.
    pub stop: &'a AtomicBool,
}

/// The part of the input in hand.
#[derive(Clone, Copy)]
struct Block<T> {
    index: [usize; 2],
    /// Undoes the scaling of its values.
    scale: T,
}

impl<T: Real> Pass<'_, '_, T> {
    /// Scatters one item, of a batch of `items`.
    pub fn run(&self, item: &[T], items: usize) {
        let [down, across] = self.axes.each_ref().map(|axis| axis.blocks);
        // Paths are shared out only if items and blocks are too few. Either way the sums are the same.
        let share_paths = items * down * across < 4 * rayon::current_num_threads();
        (0..down * across).into_par_iter().filter(|_| !self.is_stopped()).for_each(|index| {
            let (cascade, index) = (self.cascade, [index / across, index % across]);
            if !share_paths {
                return cascade.with_workspace(|Workspace { spectra, buffers }| {
                    let block = self.begin(item, index, buffers);
                    self.descend(0, spectra, buffers, block);
                });
            }
            let mut spectrum = cascade.buffer();
            let block = cascade.with_workspace(|Workspace { buffers, .. }| {
                let block = self.begin(item, index, buffers);
                self.transform(0, buffers, &mut spectrum);
                block
            });
            cascade.nodes[0].children.clone().into_par_iter().with_max_len(1).for_each(|child| {
                cascade.with_workspace(|Workspace { spectra, buffers }| {
                    self.visit(child, &spectrum, &mut spectra[1..], buffers, block);
                });
            });
        });
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Takes a block in hand, and records its order 0.
    fn begin(&self, item: &[T], index: [usize; 2], buffers: &mut Buffers<T>) -> Block<T> {
        let (points, paths) = (self.cascade.points(), self.cascade.nodes.len());
        if lock(&self.rows).len() > paths {
            let values = &mut cast_slice_mut(&mut buffers.first)[..points];
            let block = self.load(item, index, values);
            values.iter_mut().for_each(|value| *value = Float::abs(*value));
            self.record(paths, 0, buffers, block);
        }
        let block = self.load(item, index, &mut cast_slice_mut(&mut buffers.first)[..points]);
        self.record(0, 0, buffers, block);
        block
    }

    /// Pads a block into `values`, divided by a power of two.
    /// With a peak near one, no square overflows or underflows, and no bit is changed.
    fn load(&self, item: &[T], index: [usize; 2], values: &mut [T]) -> Block<T> {
        let [vertical, horizontal] = self.axes;
        let columns = horizontal.sources(index[1]);
        for (out, row) in values.chunks_exact_mut(horizontal.window).zip(vertical.sources(index[0])) {
            let row = &item[row * horizontal.length..][..horizontal.length];
            out.iter_mut().zip(columns.clone()).for_each(|(out, column)| *out = row[column]);
        }
        let peak = values.iter().fold(T::min_positive_value(), |peak, &value| peak.max(Float::abs(value)));
        let scale = T::of(peak.into().log2().ceil().exp2());
        let shrink = scale.recip();
        values.iter_mut().for_each(|value| *value *= shrink);
        Block { index, scale }
    }

    /// Computes a node from its parent's spectrum, and then everything below it.
    fn visit(
        &self,
        node: usize,
        parent: &[Complex<T>],
        spectra: &mut [AVec<Complex<T>>],
        buffers: &mut Buffers<T>,
        block: Block<T>,
    ) {
        if self.is_stopped() {
            return;
        }
        let level = self.cascade.nodes[node].level;
        let fourier = &self.cascade.levels[level as usize].0;
        self.cascade.band(node).apply(parent, &mut buffers.first);
        fourier.inverse(&mut buffers.first, &mut buffers.second, &mut buffers.fft);
        modulus(&buffers.second[..fourier.points()], cast_slice_mut(&mut buffers.first));
        self.record(node, level, buffers, block);
        self.descend(node, spectra, buffers, block);
    }

    /// Visits the children of the node whose scalogram is in hand.
    fn descend(
        &self,
        node: usize,
        spectra: &mut [AVec<Complex<T>>],
        buffers: &mut Buffers<T>,
        block: Block<T>,
    ) {
        let node = &self.cascade.nodes[node];
        if let [own, deeper @ ..] = spectra
            && !node.children.is_empty()
        {
            if own.is_empty() {
                *own = self.cascade.buffer();
            }
            self.transform(node.level, buffers, own);
            node.children.clone().for_each(|child| self.visit(child, own, deeper, buffers, block));
        }
    }

    fn transform(&self, level: u32, buffers: &mut Buffers<T>, spectrum: &mut [Complex<T>]) {
        let Buffers { first, second, fft } = buffers;
        self.cascade.levels[level as usize].0.forward(
            cast_slice_mut(first),
            &mut spectrum[SLACK..],
            second,
            fft,
        );
    }

    /// Writes the scalogram in hand, averaged or only cropped, to a row of the result.
    fn record(&self, row: usize, level: u32, buffers: &mut Buffers<T>, block: Block<T>) {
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
    fn write(&self, row: usize, values: &[T], line: usize, [down, across]: [Kept; 2], block: Block<T>) {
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
