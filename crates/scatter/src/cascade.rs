//! The scattering cascade (Mallat, 2012; on manifolds, Chew et al., 2022): `U[] f = f`, and
//! `U[path, j] f = σ(W_j U[path] f)` for each scale `j` beyond the path's last.
//!
//! Paths that end at the same scale go on through the same wavelets, so they are stacked into wide blocks and
//! filtered together; if they are few, paths that end at coarser scales join them. A wavelet's output is expanded a
//! tile at a time, and its nonlinearity and moments are taken while the tile is in cache. Only the paths that go on
//! are ever stored.

use std::ops::Range;

use mscat_diffusion::lowlevel::{Block, FilterBank, Filtered, Precision, TILE};
use mscat_progress::{Cancelled, Meter};
use rayon::prelude::*;

use crate::nonlinearity::Nonlinearity;
use crate::paths::{PathTree, Tag};
use crate::settings::Scattering;
use crate::signals::Signals;
use crate::simd::{PowerSums, vectorised};

/// Blocks smaller than this many bytes are filtered side by side as well as tile by tile.
const SMALL_BLOCK: usize = 4 << 20;
/// The most that the outputs of one block may take together, unless it is as narrow as can be.
const OUTPUT_BYTES: usize = 1 << 30;

/// Columns that a wavelet and the nonlinearity gave.
pub(crate) struct Layer<T> {
    pub tags: Vec<Tag>,
    pub sums: PowerSums,
    /// The columns up to the last that goes on, or all of them if the cascade keeps its values.
    pub values: Block<T>,
}

pub(crate) struct Cascade<'a, T> {
    pub bank: &'a FilterBank<'a, T>,
    pub settings: &'a Scattering,
    pub tree: &'a PathTree,
    /// The points' weights in a mean, in the bank's order.
    pub weights: &'a [f64],
    pub meter: &'a Meter<'a>,
}

/// Columns to filter, and their first product with the walk if that is known already.
type Input<'a, T> = (&'a Block<T>, Option<&'a Block<T>>);

impl<T: Precision> Cascade<'_, T> {
    /// Shows `visit` every path of order 1 or more, once.
    pub fn run(
        &self,
        signals: &Signals<T>,
        keep_values: bool,
        mut visit: impl FnMut(&Layer<T>) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        if !self.tree.has_children(0) {
            return Ok(());
        }
        // The layers that go on, by the scale that they last went through.
        let mut waiting: Vec<Vec<Layer<T>>> = (0..self.tree.wavelets).map(|_| Vec::new()).collect();
        let mut deliver = |waiting: &mut Vec<Vec<Layer<T>>>, first: usize, layers: Vec<Layer<T>>| {
            for (scale, layer) in (first..).zip(layers) {
                visit(&layer)?;
                if layer.tags.iter().any(|tag| self.tree.has_children(tag.path)) {
                    waiting[scale].push(layer);
                }
            }
            Ok(())
        };
        let roots = (&signals.centred, signals.first_product.as_ref());
        deliver(&mut waiting, 0, self.extend(roots, &signals.tags(0), 0, signals, keep_values)?)?;

        for first in 1..self.tree.wavelets {
            let parents = self.take_parents(&mut waiting[first - 1..]);
            let mut columns: Vec<Column> = self.columns_going_on(&parents).collect();
            columns.sort_unstable_by_key(|column| (self.tree.next_scale(column.tag.path), column.tag));
            let width = even_width::<T>(columns.len(), self.widest());
            let side_by_side = if width * self.weights.len() * size_of::<T>() < SMALL_BLOCK { 8 } else { 1 };
            for batches in columns.chunks(width * side_by_side) {
                let layers = batches.par_chunks(width).map(|batch| {
                    let tags: Vec<Tag> = batch.iter().map(|column| column.tag).collect();
                    match &parents[batch[0].layer] {
                        only if only.tags == tags => {
                            self.extend((&only.values, None), &tags, first, signals, keep_values)
                        }
                        _ => self.extend((&stack(&parents, batch), None), &tags, first, signals, keep_values),
                    }
                });
                layers
                    .collect::<Result<Vec<_>, _>>()?
                    .into_iter()
                    .try_for_each(|layers| deliver(&mut waiting, first, layers))?;
            }
        }
        Ok(())
    }

    /// Some filters' outputs for the tagged columns, each within its signal's tolerance. The meter counts them.
    pub fn filter(
        &self,
        (columns, first_product): Input<'_, T>,
        tags: &[Tag],
        filters: Range<usize>,
        signals: &Signals<T>,
    ) -> Result<Vec<Filtered<'_, T>>, Cancelled> {
        let tolerances: Vec<f64> = tags.iter().map(|tag| signals.tolerances[tag.signal]).collect();
        let outputs =
            self.bank.apply_after(columns, first_product, filters, &tolerances, &self.meter.within())?;
        self.meter.advance(tags.len())?;
        Ok(outputs)
    }

    /// The most columns in a block.
    fn widest(&self) -> usize {
        // A recurrence holds a block for each wavelet, and four more.
        let fitting = OUTPUT_BYTES / ((self.tree.wavelets + 4) * self.weights.len() * size_of::<T>());
        (fitting - fitting % T::LANES).max(T::LANES).min(self.bank.batch())
    }

    /// The layers that wait at the first scale, and those at the next few for as long as all fit one block.
    fn take_parents(&self, waiting: &mut [Vec<Layer<T>>]) -> Vec<Layer<T>> {
        let (mut parents, room) =
            (std::mem::take(&mut waiting[0]), self.bank.full_width().min(self.widest()));
        for later in &mut waiting[1..] {
            let columns = self.columns_going_on(&parents).count();
            if columns == 0 || columns + self.columns_going_on(later).count() > room {
                break;
            }
            parents.append(later);
        }
        parents
    }

    fn columns_going_on(&self, layers: &[Layer<T>]) -> impl Iterator<Item = Column> {
        let columns = layers.iter().enumerate().flat_map(|(layer, Layer { tags, .. })| {
            tags.iter().enumerate().map(move |(index, &tag)| Column { tag, layer, index })
        });
        columns.filter(|column| self.tree.has_children(column.tag.path))
    }

    /// One layer for each scale from `first` on. The tags are sorted by the scale that they start at.
    fn extend(
        &self,
        parents: Input<'_, T>,
        tags: &[Tag],
        first: usize,
        signals: &Signals<T>,
        keep: bool,
    ) -> Result<Vec<Layer<T>>, Cancelled> {
        let units: Vec<f64> = tags.iter().map(|tag| signals.units[tag.signal]).collect();
        let outputs = self.filter(parents, tags, first..self.tree.wavelets, signals)?;
        let layer = |(scale, output): (usize, Filtered<'_, T>)| {
            let started = tags.iter().take_while(|tag| self.tree.next_scale(tag.path) <= scale);
            let tags: Vec<Tag> =
                started.map(|tag| Tag { path: self.tree.child(tag.path, scale), ..*tag }).collect();
            let kept = tags
                .iter()
                .rposition(|tag| keep || self.tree.has_children(tag.path))
                .map_or(0, |last| last + 1);
            let (sums, values) = self.activate(&output, &units, kept);
            Layer { tags, sums, values }
        };
        Ok(if size_of_val(parents.0.values()) < SMALL_BLOCK {
            (first..self.tree.wavelets).into_par_iter().zip(outputs).map(layer).collect()
        } else {
            (first..).zip(outputs).map(layer).collect()
        })
    }

    /// The moments of the nonlinearity of a wavelet's output, and its first `kept` columns.
    fn activate(&self, output: &Filtered<'_, T>, units: &[f64], kept: usize) -> (PowerSums, Block<T>) {
        let (points, stripe) = (self.weights.len(), 8 * TILE);
        let mut values = Block::zeros(if kept == 0 { 0 } else { points }, kept);
        if output.is_zero() && self.settings.nonlinearity != Nonlinearity::Sigmoid {
            return (PowerSums::new(units.len(), self.settings.moments), values);
        }
        let kept_width = values.width();
        let mut stores = values.values_mut().chunks_mut(stripe * kept_width);
        let stripes: Vec<_> =
            (0..points).step_by(stripe).map(|start| (start, stores.next().unwrap_or_default())).collect();
        let parts = stripes.into_par_iter().map(|(start, store)| {
            let mut sums = PowerSums::new(units.len(), self.settings.moments);
            let mut scratch = Block::zeros(TILE, units.len());
            let (width, mut stores) = (scratch.width(), store.chunks_mut(TILE * kept_width));
            for top in (start..points.min(start + stripe)).step_by(TILE) {
                let rows = top..points.min(top + TILE);
                // An output that is kept whole is expanded in its place.
                let (tile, store) = match stores.next() {
                    Some(store) if kept_width == width => (store, &mut [][..]),
                    store => (&mut scratch.values_mut()[..rows.len() * width], store.unwrap_or_default()),
                };
                output.write(rows.clone(), tile);
                vectorised(
                    #[inline(always)]
                    || {
                        self.settings.nonlinearity.apply(tile, width, units);
                        sums.add_rows(tile, width, &self.weights[rows]);
                    },
                );
                for (row, stored) in tile.chunks_exact(width).zip(store.chunks_exact_mut(kept_width)) {
                    stored.copy_from_slice(&row[..kept_width]);
                }
            }
            sums
        });
        (PowerSums::total(parts.collect()), values)
    }
}

/// A column of one of several layers.
struct Column {
    tag: Tag,
    layer: usize,
    index: usize,
}

fn stack<T: Precision>(layers: &[Layer<T>], columns: &[Column]) -> Block<T> {
    let runs: Vec<&[Column]> =
        columns.chunk_by(|a, b| (a.layer, a.index + 1) == (b.layer, b.index)).collect();
    Block::from_rows(layers[columns[0].layer].values.points(), columns.len(), |point, row| {
        let mut start = 0;
        for run in &runs {
            let Column { layer, index, .. } = run[0];
            row[start..][..run.len()].copy_from_slice(&layers[layer].values.row(point)[index..][..run.len()]);
            start += run.len();
        }
    })
}

/// The width that cuts `columns` into the fewest batches of at most `most`, evenly and at whole cache lines.
pub(crate) fn even_width<T: Precision>(columns: usize, most: usize) -> usize {
    columns.div_ceil(columns.div_ceil(most).max(1)).max(1).next_multiple_of(T::LANES).min(most)
}
