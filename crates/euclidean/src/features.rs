//! From coefficients to what a classifier wants: normalised, pooled, and on a logarithmic scale.

use std::collections::BTreeMap;
use std::ops::Range;

use mscat_progress::Watchable;
use ndarray::{Array2, ArrayBase, ArrayD, Data, Dimension};
use num_traits::Float;

use crate::batch::Batch;
use crate::error::{Result, at_most, result_fits};
use crate::limits;
use crate::network::Network;
use crate::paths::Path;
use crate::real::Real;
use crate::settings::{FeatureSettings, Pooling};

impl<T: Real> Network<T> {
    /// The feature matrix of each item, shaped like its [`coefficients`](Self::coefficients), with a row
    /// for each of [`feature_paths`](Self::feature_paths) and, if pooled, segments in place of frames.
    pub fn features<'a, S: Data<Elem = T> + 'a, D: Dimension + 'a>(
        &self,
        input: impl Watchable<&'a ArrayBase<S, D>>,
        settings: &FeatureSettings,
    ) -> Result<ArrayD<T>> {
        settings.validate()?;
        if !(settings.normalise || settings.pool_rotations || settings.log || settings.segments.is_some()) {
            return self.coefficients(input);
        }
        let (input, watcher) = input.split();
        let batch = Batch::new(input, &self.size())?;
        let meter = self.meter(&batch, watcher)?;
        let groups = self.groups(settings);
        let (frames, cells) = (self.frames(), self.cells(settings));
        let area = frames[0] * frames[1];
        let rows = self.paths().len() + usize::from(settings.normalise);
        result_fits(rows, area)?;
        let [floor, floor_of_ratios] =
            [settings.unit, 1.0].map(|unit| T::of(settings.floor * unit).max(T::min_positive_value()));

        self.map_items(&batch, groups.len(), cells, |item, out| {
            let (mut coefficients, mut row) = (vec![T::zero(); rows * area], vec![T::zero(); area]);
            self.scatter(item, batch.count, &mut coefficients, &meter)?;
            let path = |index: usize| &coefficients[index * area..][..area];
            for (group, out) in groups.iter().zip(out.chunks_mut(cells[0] * cells[1])) {
                row.fill(T::zero());
                let share = T::of(1.0 / group.len() as f64);
                for &index in group {
                    let terms = row.iter_mut().zip(path(index));
                    match self.paths()[index].parent.filter(|_| settings.normalise) {
                        None => terms.for_each(|(sum, &value)| *sum += share * value),
                        // Order 0 has a sign, so the input's magnitude, in the last row, stands in for it.
                        Some(parent) => terms
                            .zip(path(if parent == 0 { rows - 1 } else { parent }))
                            .for_each(|((sum, &value), &parent)| {
                                *sum += share * value / (Float::abs(parent) + floor)
                            }),
                    }
                }
                if settings.log {
                    let floor = if settings.normalise && group[0] > 0 { floor_of_ratios } else { floor };
                    row.iter_mut().for_each(|value| *value = (Float::abs(*value) + floor).ln());
                }
                pool(&row, frames, cells, settings.pooling, out);
            }
            Ok(())
        })
    }

    /// The [`features`](Self::features) with one row per item. The input's first axis is the items; the
    /// columns run over channels if there are any, then paths, then frames or segments.
    pub fn feature_rows<'a, S: Data<Elem = T> + 'a, D: Dimension + 'a>(
        &self,
        input: impl Watchable<&'a ArrayBase<S, D>>,
        settings: &FeatureSettings,
    ) -> Result<Array2<T>> {
        let features = self.features(input, settings)?;
        let is_batch = features.ndim() > 2 + usize::from(self.cascade.design.is_planar());
        let (items, each) = features.shape().split_at(usize::from(is_batch));
        let shape: [usize; 2] = [items, each].map(|axes| axes.iter().product());
        Ok(features.into_shape_with_order(shape).expect("the size is unchanged"))
    }

    /// What each row of the feature matrix is. Where rotations are pooled, the first path stands for all.
    pub fn feature_paths(&self, settings: &FeatureSettings) -> Vec<&Path> {
        self.groups(settings).iter().map(|group| &self.paths()[group[0]]).collect()
    }

    /// A name for each of one channel's columns in [`feature_rows`](Self::feature_rows): its path's, with
    /// `_t3` for a frame or segment, or `_y1x2` for a cell, where there are several.
    pub fn feature_names(&self, settings: &FeatureSettings) -> Result<Vec<String>> {
        settings.validate()?;
        let [rows, columns] = self.cells(settings);
        let name = |path: &Path, cell: usize| match (rows * columns, self.cascade.design.is_planar()) {
            (1, _) => path.to_string(),
            (_, false) => format!("{path}_t{cell}"),
            (_, true) => format!("{path}_y{}x{}", cell / columns, cell % columns),
        };
        let paths = self.feature_paths(settings).into_iter();
        at_most("column names", paths.len() * rows * columns, limits::NAMES, "pool into fewer segments")?;
        Ok(paths.flat_map(|path| (0..rows * columns).map(move |cell| name(path, cell))).collect())
    }

    fn cells(&self, settings: &FeatureSettings) -> [usize; 2] {
        let planar = self.cascade.design.is_planar();
        settings.segments.map_or(self.frames(), |count| [if planar { count } else { 1 }, count])
    }

    /// The paths that are averaged into each row of features.
    fn groups(&self, settings: &FeatureSettings) -> Vec<Vec<usize>> {
        if !settings.pool_rotations {
            return (0..self.paths().len()).map(|index| vec![index]).collect();
        }
        let (mut groups, mut known) = (Vec::<Vec<usize>>::new(), BTreeMap::new());
        for (index, path) in self.paths().iter().enumerate() {
            let banks = self.cascade.design.banks.iter();
            let members: Vec<_> =
                banks.zip(&path.wavelets).map(|(bank, wavelet)| &bank[wavelet.index]).collect();
            let key = members.iter().map(|member| {
                let ((first, first_count), (turn, count)) = (members[0].rotation, member.rotation);
                // Turning the image keeps the angle to the first wavelet, if this bank can follow its steps.
                let follows = count.is_multiple_of(first_count);
                let turn = if follows { (turn + count - first * count / first_count) % count } else { 0 };
                (member.scale, turn)
            });
            let group = *known.entry(key.collect::<Vec<_>>()).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[group].push(index);
        }
        groups
    }
}

/// Pools a grid of `frames` over a grid of `cells`. A frame on a boundary counts on both sides.
fn pool<T: Real>(values: &[T], frames: [usize; 2], cells: [usize; 2], pooling: Pooling, out: &mut [T]) {
    if cells == frames {
        return out.copy_from_slice(values);
    }
    let span = |axis: usize, cell: usize| -> Range<usize> {
        cell * frames[axis] / cells[axis]..((cell + 1) * frames[axis]).div_ceil(cells[axis])
    };
    for (cell, out) in out.iter_mut().enumerate() {
        let (rows, columns) = (span(0, cell / cells[1]), span(1, cell % cells[1]));
        let count = rows.len() * columns.len();
        let inside = rows.flat_map(|row| &values[row * frames[1]..][columns.clone()]);
        let inside = inside.map(|&value| value.into());
        *out = T::of(match pooling {
            Pooling::Mean => inside.sum::<f64>() / count as f64,
            Pooling::Max => inside.fold(f64::MIN, f64::max),
            Pooling::Median => {
                let mut sorted: Vec<f64> = inside.collect();
                sorted.sort_unstable_by(f64::total_cmp);
                sorted[(count - 1) / 2].midpoint(sorted[count / 2])
            }
        });
    }
}
