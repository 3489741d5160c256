//! K-means clustering, by Lloyd's iteration (1982) from k-means++ starts (Arthur and Vassilvitskii, 2007).

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::Rng;
use rand::distributions::{Distribution, WeightedIndex};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::design::generator;
use crate::error::{check_count, check_setting, check_table};
use crate::linalg::{product, row, row_mut};

const TILE: usize = 1024;
const RESTARTS: usize = 4;
/// The restarts are run on a subsample of this size. Only the best of them goes on to all the points.
const SUBSAMPLE: usize = 4096;
const MOST_STEPS: usize = 100;

/// K-means clusters, from seeded k-means++ starts. Points may be `f32` or `f64`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KMeans {
    centres: Array2<f64>,
}

impl KMeans {
    /// Finds `clusters` centres. If there are fewer distinct points than that, some clusters stay empty.
    pub fn fit<T: Copy + Into<f64> + Sync>(
        points: ArrayView2<T>,
        clusters: usize,
        seed: u64,
    ) -> Result<Self> {
        check_table(points)?;
        let allowed = (1..=points.nrows().min(SUBSAMPLE)).contains(&clusters);
        check_setting(
            allowed,
            "the number of clusters",
            clusters,
            "from 1 to the number of points, and at most 4,096",
        )?;
        let rows = rand::seq::index::sample(
            &mut generator(seed, RESTARTS),
            points.nrows(),
            points.nrows().min(SUBSAMPLE),
        );
        let subsample = points.select(Axis(0), &rows.into_vec()).as_standard_layout().mapv(Into::into);
        let restart = |restart| {
            Self::plus_plus(&subsample, clusters, &mut generator(seed, restart)).lloyd(subsample.view())
        };
        let restarts: Vec<_> = (0..RESTARTS).into_par_iter().map(restart).collect();
        let (best, _) = restarts.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are restarts");
        Ok(best.lloyd(points).0)
    }

    /// One centre per row.
    pub fn centres(&self) -> ArrayView2<'_, f64> {
        self.centres.view()
    }

    /// Each point's nearest centre.
    pub fn assign<T: Copy + Into<f64> + Sync>(&self, points: ArrayView2<T>) -> Result<Vec<usize>> {
        check_count("coordinates", self.centres.ncols(), points.ncols())?;
        check_table(points)?;
        Ok(self.map_assigned_tiles(points, |_, nearest| nearest).concat())
    }

    /// The share of the points in each cluster.
    pub fn proportions<T: Copy + Into<f64> + Sync>(&self, points: ArrayView2<T>) -> Result<Array1<f64>> {
        let mut counts = Array1::zeros(self.centres.nrows());
        self.assign(points)?.into_iter().for_each(|cluster| counts[cluster] += 1.0);
        Ok(counts / points.nrows() as f64)
    }

    /// Draws each centre with a chance in proportion to its squared distance from the nearest one so far.
    fn plus_plus(points: &Array2<f64>, clusters: usize, generator: &mut impl Rng) -> Self {
        let mut chosen = vec![generator.gen_range(0..points.nrows())];
        let mut distances = vec![f64::INFINITY; points.nrows()];
        while chosen.len() < clusters {
            let latest = row(points, chosen[chosen.len() - 1]);
            for (index, distance) in distances.iter_mut().enumerate() {
                *distance = distance.min(squared_distance(row(points, index), latest));
            }
            chosen.push(WeightedIndex::new(&distances).map_or(0, |weights| weights.sample(generator)));
        }
        Self { centres: points.select(Axis(0), &chosen) }
    }

    /// Lloyd's iteration, until a step gains almost nothing. Also returns the inertia: the sum of squared distances.
    fn lloyd<T: Copy + Into<f64> + Sync>(mut self, points: ArrayView2<T>) -> (Self, f64) {
        let clusters = self.centres.nrows();
        let mut previous = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let tallies = self.map_assigned_tiles(points, |tile, nearest| {
                let mut sums = Array2::<f64>::zeros(self.centres.dim());
                let mut counts = Array1::<f64>::zeros(clusters);
                let mut inertia = 0.0;
                for (index, cluster) in nearest.into_iter().enumerate() {
                    let point = row(&tile, index);
                    row_mut(&mut sums, cluster).iter_mut().zip(point).for_each(|(sum, value)| *sum += value);
                    counts[cluster] += 1.0;
                    inertia += squared_distance(point, row(&self.centres, cluster));
                }
                (sums, counts, inertia)
            });
            let total = tallies.into_iter().reduce(|a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2));
            let (sums, counts, inertia) = total.expect("there are points");
            for (cluster, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
                self.centres.row_mut(cluster).assign(&(&sums.row(cluster) / count));
            }
            let gain = std::mem::replace(&mut previous, inertia) - inertia;
            if gain <= 1e-4 * inertia {
                break;
            }
        }
        (self, previous)
    }

    /// Hands each tile of points, with their nearest centres, to `work`.
    fn map_assigned_tiles<T: Copy + Into<f64> + Sync, R: Send>(
        &self,
        points: ArrayView2<T>,
        work: impl Fn(Array2<f64>, Vec<usize>) -> R + Sync,
    ) -> Vec<R> {
        // Measuring from one of the centres keeps the comparison precise far from the origin.
        let directions = &self.centres - &self.centres.row(0);
        let midway = (&directions * (&self.centres + &self.centres.row(0))).sum_axis(Axis(1)) / 2.0;
        let tile = |tile: ArrayView2<T>| {
            let tile = tile.as_standard_layout().mapv(Into::into);
            let closeness = product(directions.view(), tile.t());
            let (mut best, mut nearest) = (vec![f64::MIN; tile.nrows()], vec![0; tile.nrows()]);
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (cluster, &midway) in midway.iter().enumerate() {
                        for ((best, nearest), closeness) in
                            best.iter_mut().zip(&mut nearest).zip(row(&closeness, cluster))
                        {
                            let is_nearer = closeness - midway > *best;
                            *nearest = if is_nearer { cluster } else { *nearest };
                            *best = if is_nearer { closeness - midway } else { *best };
                        }
                    }
                },
            );
            work(tile, nearest)
        };
        points.axis_chunks_iter(Axis(0), TILE).into_par_iter().map(tile).collect()
    }
}

/// Several sums side by side let the loop be vectorised.
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<4>(), b.as_chunks::<4>(), [0.0; 4]);
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).chain(sums).sum()
}
