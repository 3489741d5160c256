//! Gradients: the cascade run backwards (reverse-mode differentiation).
//!
//! Each block is scattered again, depth first, and each step's adjoint is applied on the way back up. So nothing is
//! kept from the forward pass, and memory does not grow with the number of paths.

use aligned_vec::AVec;
use bytemuck::cast_slice_mut;
use mscat_progress::{Cancelled, Meter, Watchable};
use ndarray::{ArrayBase, ArrayD, ArrayViewD, Data, Dimension};
use num_complex::Complex;
use rayon::prelude::*;

use crate::axis::{Axis, Kept};
use crate::band::SLACK;
use crate::batch::Batch;
use crate::cascade::{Cascade, Workspace};
use crate::error::{Error, Result};
use crate::fourier::Buffers;
use crate::network::Network;
use crate::pass::{LONG_PATH, Output, load};
use crate::real::Real;
use crate::simd::{modulus, modulus_adjoint};

impl<T: Real> Network<T> {
    /// The gradient of a loss with respect to the input, from its gradient with respect to the
    /// [`coefficients`](Self::coefficients). Where a wavelet's response is zero, the modulus passes nothing back.
    pub fn gradient<'a, S: Data<Elem = T> + 'a, D: Dimension + 'a>(
        &self,
        input: impl Watchable<&'a ArrayBase<S, D>>,
        of_coefficients: ArrayViewD<'_, T>,
    ) -> Result<ArrayD<T>> {
        let (input, watcher) = input.split();
        let batch = Batch::new(input, &self.size())?;
        let frames = self.frames();
        let each = [&[self.paths().len()], self.cascade.design.visible(&frames)].concat();
        let upstream = batch.companion(&of_coefficients, &each)?;
        let rows = upstream.items().map(|item| item.chunks(frames[0] * frames[1]).collect()).collect();
        self.pull_back(&batch, Output::Coefficients, rows, &self.meter(&batch, watcher)?, input.shape())
    }

    /// As [`Self::gradient`], from the gradient with respect to each of the [`scalograms`](Self::scalograms).
    pub fn scalogram_gradient<'a, S: Data<Elem = T> + 'a, D: Dimension + 'a>(
        &self,
        input: impl Watchable<&'a ArrayBase<S, D>>,
        of_scalograms: &[ArrayViewD<'_, T>],
    ) -> Result<ArrayD<T>> {
        let (input, watcher) = input.split();
        let batch = Batch::new(input, &self.size())?;
        let shapes = self.scalogram_shapes();
        if of_scalograms.len() != shapes.len() {
            return Err(Error::GradientShape {
                found: vec![of_scalograms.len()],
                expected: vec![shapes.len()],
            });
        }
        let paths = of_scalograms.iter().zip(&shapes);
        let paths = paths.map(|(path, shape)| batch.companion(path, self.cascade.design.visible(shape)));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let rows = (0..batch.count).map(|item| paths.iter().map(|path| path.item(item)).collect()).collect();
        self.pull_back(&batch, Output::Scalograms, rows, &self.meter(&batch, watcher)?, input.shape())
    }

    /// `rows` holds, for each item, the gradient with respect to each path.
    fn pull_back(
        &self,
        batch: &Batch<T>,
        output: Output,
        rows: Vec<Vec<&[T]>>,
        meter: &Meter,
        shape: &[usize],
    ) -> Result<ArrayD<T>> {
        let each: usize = self.size().iter().product();
        let mut values = vec![T::zero(); batch.count * each];
        batch.items().zip(values.par_chunks_mut(each)).zip(&rows).try_for_each(|((item, out), rows)| {
            Backward { cascade: &self.cascade, axes: &self.axes, output, rows, meter }.run(item, out)
        })?;
        Ok(ArrayD::from_shape_vec(shape, values).expect("there is a value for each of the input's"))
    }
}

/// What one order keeps while the paths below it are visited.
pub(crate) struct Tape<T> {
    /// The wavelet's response, before the modulus.
    response: AVec<Complex<T>>,
    spectrum: AVec<Complex<T>>,
    /// The gradient with respect to `spectrum`.
    gradient: AVec<Complex<T>>,
}

/// One item's way back.
struct Backward<'a, T> {
    cascade: &'a Cascade<T>,
    axes: &'a [Axis; 2],
    output: Output,
    rows: &'a [&'a [T]],
    meter: &'a Meter<'a>,
}

impl<T: Real> Backward<'_, T> {
    /// Blocks overlap, so their gradients are added in order.
    fn run(&self, item: &[T], out: &mut [T]) -> Result<(), Cancelled> {
        let blocks: Vec<_> =
            ndarray::indices(self.axes.each_ref().map(|axis| axis.blocks)).into_iter().collect();
        for wave in blocks.chunks(2 * rayon::current_num_threads()) {
            let windows = wave.par_iter().map(|&block| self.window_gradient(item, block.into()));
            for (window, &block) in windows.collect::<Result<Vec<_>, _>>()?.iter().zip(wave) {
                self.unpad(window, block.into(), out);
            }
        }
        Ok(())
    }

    /// The gradient with respect to a block's window. It does not depend on the scale that the block is loaded at.
    fn window_gradient(&self, item: &[T], block: [usize; 2]) -> Result<Vec<T>, Cancelled> {
        let cascade = self.cascade;
        cascade.with_workspace(|Workspace { tapes, buffers, .. }| {
            let tape = || Tape {
                response: cascade.buffer(),
                spectrum: cascade.buffer(),
                gradient: cascade.buffer(),
            };
            tapes.resize_with(cascade.design.banks.len() + 1, tape);
            load(self.axes, item, block, &mut cast_slice_mut(&mut buffers.first)[..cascade.points()]);
            self.scalogram_gradient(0, tapes, buffers, block)?;
            self.meter.advance(1)?;
            Ok(cast_slice_mut(&mut buffers.first)[..cascade.points()].to_vec())
        })
    }

    /// Replaces a node's scalogram, in the buffers, by the gradient with respect to it.
    fn scalogram_gradient(
        &self,
        node: usize,
        tapes: &mut [Tape<T>],
        buffers: &mut Buffers<T>,
        block: [usize; 2],
    ) -> Result<(), Cancelled> {
        let (level, children) = (self.cascade.nodes[node].level, self.cascade.nodes[node].children.clone());
        let fourier = &self.cascade.levels[level as usize].0;
        let points = fourier.points();
        let (own, deeper) = tapes.split_first_mut().expect("there is a tape for each order");
        if children.is_empty() {
            cast_slice_mut::<_, T>(&mut buffers.first)[..points].fill(T::zero());
        } else {
            let Buffers { first, fft, .. } = buffers;
            fourier.forward(cast_slice_mut(first), &mut own.spectrum[SLACK..], fft);
            own.gradient[..points + 2 * SLACK].fill(Complex::new(T::zero(), T::zero()));
            children.into_iter().try_for_each(|child| self.visit(child, own, deeper, buffers, block))?;
            fourier.inverse(&mut own.gradient[SLACK..], &mut buffers.second, &mut buffers.fft);
            let values = cast_slice_mut::<_, T>(&mut buffers.first).iter_mut();
            values.zip(&buffers.second[..points]).for_each(|(out, value)| *out = value.re);
        }
        self.add_recorded(node, level, buffers, block);
        Ok(())
    }

    /// Adds what a node and all below it pass back to the gradient of its parent's spectrum.
    fn visit(
        &self,
        node: usize,
        parent: &mut Tape<T>,
        tapes: &mut [Tape<T>],
        buffers: &mut Buffers<T>,
        block: [usize; 2],
    ) -> Result<(), Cancelled> {
        let fourier = &self.cascade.levels[self.cascade.nodes[node].level as usize].0;
        let (band, points) = (self.cascade.band(node), fourier.points());
        if points >= LONG_PATH {
            self.meter.advance(0)?;
        }
        fourier.response(
            band,
            &parent.spectrum,
            [&mut tapes[0].response, &mut buffers.first, &mut buffers.fft],
        );
        if !self.cascade.nodes[node].children.is_empty() {
            modulus(&tapes[0].response[..points], cast_slice_mut(&mut buffers.first));
        }
        self.scalogram_gradient(node, tapes, buffers, block)?;
        modulus_adjoint(&mut tapes[0].response[..points], cast_slice_mut(&mut buffers.first));
        fourier.adjoint_of_inverse(&mut tapes[0].response, &mut buffers.second, &mut buffers.fft);
        band.add_adjoint(&buffers.second, &mut parent.gradient);
        Ok(())
    }

    /// Adds, to the gradient in the buffers, what the node's own row of the result passes back.
    fn add_recorded(&self, node: usize, level: u32, buffers: &mut Buffers<T>, block: [usize; 2]) {
        if self.output == Output::Scalograms {
            let kept = self.axes.each_ref().map(|axis| axis.kept(axis.samples(level), level));
            let (values, line) = (cast_slice_mut(&mut buffers.first), self.axes[1].window >> level);
            return self.add_row(
                node,
                &mut values[kept[0].first * line + kept[1].first..],
                line,
                kept,
                block,
            );
        }
        let frames =
            self.axes.each_ref().map(|axis| axis.kept(axis.frames.clone(), self.cascade.design.level));
        let values = &mut cast_slice_mut::<_, T>(&mut buffers.second)[..frames[0].count * frames[1].count];
        values.fill(T::zero());
        self.add_row(node, values, frames[1].count, frames, block);
        self.cascade.levels[level as usize].1.add_adjoint(buffers, frames);
    }

    /// Adds a block's part of a row to `values`, whose lines start `line` apart.
    fn add_row(
        &self,
        row: usize,
        values: &mut [T],
        line: usize,
        [down, across]: [Kept; 2],
        block: [usize; 2],
    ) {
        let (top, left) = (block[0] * down.count, block[1] * across.count);
        let width = across.within(left);
        for index in (0..down.within(top)).filter(|_| width > 0) {
            let part = &self.rows[row][(top + index) * across.whole + left..][..width];
            values[index * line..].iter_mut().zip(part).for_each(|(sum, &value)| *sum += value);
        }
    }

    /// Adds each value of a window to the sample that it was padded from.
    fn unpad(&self, window: &[T], block: [usize; 2], out: &mut [T]) {
        let [vertical, horizontal] = self.axes;
        let lines = window.chunks_exact(horizontal.window).zip(vertical.sources(block[0]));
        for (line, row) in lines.filter(|&(_, row)| row < vertical.length) {
            let out = &mut out[row * horizontal.length..][..horizontal.length];
            for (&value, column) in line.iter().zip(horizontal.sources(block[1])) {
                out.get_mut(column).into_iter().for_each(|sum| *sum += value);
            }
        }
    }
}
