//! Covariances between paths, which record where the structures of different scales lie relative to each other
//! (Morel et al., 2022; Cheng et al., 2024).

use mscat_diffusion::Diffusion;
use mscat_diffusion::lowlevel::{Block, Filtered, Precision, TILE};
use mscat_progress::{Cancelled, Watchable};
use ndarray::parallel::prelude::*;
use ndarray::{Array2, Array3, Array4, ArrayView2, Axis};

use crate::banks::Banks;
use crate::cascade::Cascade;
use crate::error::{Error, require, require_size};
use crate::outputs::{Given, join};
use crate::paths::{PathTree, Tag};
use crate::precision::{self, Job};
use crate::settings::Scattering;
use crate::signals::Signals;
use crate::simd::{dot, vectorised};

/// The paths filtered at once: enough to fill the vectors, and few enough to stay in cache on a small cloud.
const COLUMNS: usize = 64;

/// The scattering covariances of some signals.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariances {
    /// The mean over the points of `W_j U[a] f · W_j U[b] f`, indexed by signal, wavelet `j` and the paths `a`
    /// and `b`. These are the leading [`Scattering::paths`]: all that are shorter than the order.
    pub values: Array4<f64>,
    /// For each signal, the size below which a wavelet's output may be rounding noise.
    pub resolutions: Vec<f64>,
}

impl Covariances {
    /// Inputs for a classifier, one row per signal: for each wavelet, the lower triangle of the correlations, row by
    /// row, with the logarithm of the standard deviation on the diagonal.
    ///
    /// The square of the resolution is added to each variance, so that rounding noise correlates with nothing.
    pub fn correlations(&self) -> Array2<f64> {
        let (signals, wavelets, paths, _) = self.values.dim();
        let cells: Vec<_> =
            ndarray::indices((wavelets, paths, paths)).into_iter().filter(|(_, a, b)| b <= a).collect();
        Array2::from_shape_fn((signals, cells.len()), |(signal, cell)| {
            let (wavelet, a, b) = cells[cell];
            let matrix = self.values.index_axis(Axis(0), signal).index_axis_move(Axis(0), wavelet);
            let floor = self.resolutions[signal].powi(2).max(f64::MIN_POSITIVE);
            let deviation = |path| (matrix[(path, path)] + floor).sqrt();
            if a == b { deviation(a).ln() } else { matrix[(a, b)] / deviation(a) / deviation(b) }
        })
    }
}

impl Scattering {
    /// The covariance, through each wavelet, of each pair of paths shorter than the order.
    ///
    /// Moments see one path at a time. These keep the signs that the last modulus would drop, and are as
    /// invariant to isometries.
    pub fn covariances<'a>(
        &self,
        diffusion: &impl Diffusion,
        signals: impl Watchable<ArrayView2<'a, f64>>,
    ) -> Result<Covariances, Error> {
        self.take_covariances(diffusion, signals.split())
    }

    fn take_covariances(
        &self,
        diffusion: &dyn Banks,
        (signals, watcher): Given,
    ) -> Result<Covariances, Error> {
        self.validate()?;
        require("the order of covariances", self.order as f64, 1.0, self.wavelet_count() as f64 + 2.0)?;
        // The fourth moment sets how closely the paths are computed.
        let parents = Self { order: self.order - 1, moments: 4, ..self.clone() };
        let (paths, wavelets) = (parents.paths().len(), self.wavelet_count());
        require_size(signals.ncols().saturating_mul(wavelets * paths * paths))?;
        let (values, resolutions): (_, Vec<Vec<f64>>) =
            precision::run(&TakeCovariances, &parents, diffusion, signals, watcher)?.into_iter().unzip();
        Ok(Covariances { values: join(values, Axis(0)), resolutions: resolutions.concat() })
    }
}

/// Runs on a cascade of one order less.
struct TakeCovariances;

impl Job for TakeCovariances {
    type Output = (Array4<f64>, Vec<f64>);

    fn run<T: Precision>(
        &self,
        cascade: &Cascade<'_, T>,
        signals: &Signals<T>,
    ) -> Result<Self::Output, Cancelled> {
        let (paths, wavelets, count) = (cascade.tree.len(), cascade.tree.wavelets, signals.units.len());
        let group = (COLUMNS / paths).max(1);
        let mut values = Array4::zeros((count, wavelets, paths, paths));
        let groups = values.axis_chunks_iter_mut(Axis(0), group).into_par_iter();
        groups.zip(propagate(cascade, signals, group)?).enumerate().try_for_each(
            |(index, (mut values, columns))| {
                let tag =
                    |column: usize| Tag { signal: index * group + column / paths, path: column % paths };
                let tags: Vec<Tag> = (0..columns.columns()).map(tag).collect();
                let outputs = cascade.filter((&columns, None), &tags, 0..wavelets, signals)?;
                let units = &signals.units[index * group..][..columns.columns() / paths];
                values.axis_iter_mut(Axis(1)).into_par_iter().zip(outputs).for_each(
                    |(mut values, output)| {
                        values.assign(&mean_products(&output, cascade.weights, units, paths));
                    },
                );
                Ok(())
            },
        )?;
        Ok((values, signals.resolutions()))
    }

    fn highest_power(&self, _: &Scattering) -> usize {
        2
    }

    fn columns(&self, tree: &PathTree) -> Vec<usize> {
        let mut columns = tree.parents_by_next_scale();
        columns[0] += tree.len();
        columns
    }
}

/// `U[path] f` for every path: one block for each `group` signals, with a signal's paths side by side.
fn propagate<T: Precision>(
    cascade: &Cascade<'_, T>,
    signals: &Signals<T>,
    group: usize,
) -> Result<Vec<Block<T>>, Cancelled> {
    let (points, paths) = (cascade.weights.len(), cascade.tree.len());
    let mut blocks: Vec<Block<T>> =
        signals.units.chunks(group).map(|units| Block::zeros(points, units.len() * paths)).collect();
    let mut store = |values: &Block<T>, tags: &[Tag]| {
        blocks.par_iter_mut().enumerate().for_each(|(index, block)| {
            let own = tags.iter().enumerate().filter(|(_, tag)| tag.signal / group == index);
            let moves: Vec<_> =
                own.map(|(from, tag)| (from, tag.signal % group * paths + tag.path)).collect();
            let width = block.width();
            for (point, row) in block.values_mut().chunks_exact_mut(width).enumerate() {
                moves.iter().for_each(|&(from, to)| row[to] = values.row(point)[from]);
            }
        });
    };
    store(&signals.centred, &signals.tags(0));
    cascade.run(signals, true, |layer| {
        store(&layer.values, &layer.tags);
        Ok(())
    })?;
    Ok(blocks)
}

/// The weighted mean of the product of each two paths of each signal, given the signals' units.
fn mean_products<T: Precision>(
    output: &Filtered<'_, T>,
    weights: &[f64],
    units: &[f64],
    paths: usize,
) -> Array3<f64> {
    let mut scratch = Block::zeros(TILE, units.len() * paths);
    let (width, mut columns) = (scratch.width(), vec![[0.0; TILE]; scratch.columns()]);
    let mut sums = Array3::<f64>::zeros((units.len(), paths, paths));
    for (top, weights) in (0..).step_by(TILE).zip(weights.chunks(TILE)) {
        let tile = &mut scratch.values_mut()[..weights.len() * width];
        output.write(top..top + weights.len(), tile);
        columns.iter_mut().for_each(|column| column[weights.len()..].fill(0.0));
        for (point, (row, root)) in
            tile.chunks_exact(width).zip(weights.iter().map(|weight| weight.sqrt())).enumerate()
        {
            columns.iter_mut().zip(row).for_each(|(column, value)| column[point] = root * value.to_f64());
        }
        vectorised(
            #[inline(always)]
            || {
                for (signal, own) in columns.chunks_exact(paths).enumerate() {
                    for a in 0..paths {
                        for b in 0..=a {
                            sums[(signal, a, b)] += dot(&own[a], &own[b]);
                        }
                    }
                }
            },
        );
    }
    Array3::from_shape_fn(sums.dim(), |(signal, a, b)| {
        sums[(signal, a.max(b), a.min(b))] * units[signal].powi(2)
    })
}

#[cfg(test)]
mod tests {
    use mscat_datasets::clouds::white_noise;
    use mscat_diffusion::{Eigenpairs, Heat};
    use ndarray::Array1;

    use super::*;

    fn heat() -> Heat {
        let laplacian = mscat_graph::icosphere(1).unwrap().laplacian().unwrap();
        Heat::new(Eigenpairs::lowest(&laplacian, 25, 1e-8).unwrap(), 0.1).unwrap()
    }

    #[test]
    fn covariances_follow_their_formula() {
        let (heat, signals) = (heat(), white_noise(42, 20, 0));
        let Eigenpairs { values, vectors, masses } = heat.eigenpairs().clone();
        let (values, masses) = (Array1::from(values), Array1::from(masses));
        let flow = |time: f64| (&vectors * (&values * (-0.1 * time)).exp()).dot(&(&vectors.t() * &masses));
        let wavelets = [Array2::eye(42) - flow(1.0), flow(1.0) - flow(2.0), flow(2.0) - flow(4.0)];

        let found =
            Scattering { scales: 2, ..Scattering::default() }.covariances(&heat, signals.view()).unwrap();
        assert_eq!(found.values.dim(), (20, 3, 4, 4));
        for ((signal, j, a, b), value) in found.values.indexed_iter() {
            let signal = signals.column(signal);
            let path = |path: usize| {
                path.checked_sub(1).map_or(signal.to_owned(), |k| wavelets[k].dot(&signal).abs())
            };
            let expected =
                (wavelets[j].dot(&path(a)) * wavelets[j].dot(&path(b))).dot(&masses) / masses.sum();
            assert!((value - expected).abs() < 1e-5, "{value} is not {expected}");
        }
    }

    #[test]
    fn scaling_a_signal_moves_only_the_diagonal_and_a_constant_correlates_with_nothing() {
        let signals = white_noise(42, 1, 0).dot(&ndarray::array![[1.0, 8.0, 0.0]]);
        let settings = Scattering { scales: 0, ..Scattering::default() };
        let rows = settings.covariances(&heat(), signals.view()).unwrap().correlations();
        let shift = &rows.row(1) - &rows.row(0) - ndarray::array![8f64.ln(), 0.0, 8f64.ln()];
        assert!(shift.abs().sum() < 1e-5, "{shift}");
        assert!(rows[(2, 0)].is_finite() && rows[(2, 1)] == 0.0);
    }
}
