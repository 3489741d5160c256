//! K-means clustering, by Lloyd's iteration (1982) from k-means++ starts (Arthur and Vassilvitskii, 2007).

use std::slice::from_ref;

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
        Ok(map_assigned_tiles(from_ref(self), points, |_, nearest| nearest.concat()).concat())
    }

    /// The share of the points in each cluster.
    pub fn proportions<T: Copy + Into<f64> + Sync>(&self, points: ArrayView2<T>) -> Result<Array1<f64>> {
        Ok(Self::proportions_of_each(from_ref(self), points)?.remove(0))
    }

    /// The [`Self::proportions`] under each of several clusterings, in one pass over the points.
    pub fn proportions_of_each<T: Copy + Into<f64> + Sync>(
        clusterings: &[Self],
        points: ArrayView2<T>,
    ) -> Result<Vec<Array1<f64>>> {
        clusterings
            .iter()
            .try_for_each(|own| check_count("coordinates", own.centres.ncols(), points.ncols()))?;
        check_table(points)?;
        let tiles = map_assigned_tiles(clusterings, points, |_, nearest| nearest);
        let shares = |(place, own): (usize, &Self)| {
            let mut counts = Array1::zeros(own.centres.nrows());
            tiles.iter().flat_map(|nearest| &nearest[place]).for_each(|&cluster| counts[cluster] += 1.0);
            counts / points.nrows() as f64
        };
        Ok(clusterings.iter().enumerate().map(shares).collect())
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
            let tallies = map_assigned_tiles(from_ref(&self), points, |tile, nearest| {
                let mut sums = Array2::<f64>::zeros(self.centres.dim());
                let mut counts = Array1::<f64>::zeros(clusters);
                let mut inertia = 0.0;
                for (index, &cluster) in nearest[0].iter().enumerate() {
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
}

/// Hands each tile of points to `work`, with their nearest centres under each clustering.
fn map_assigned_tiles<T: Copy + Into<f64> + Sync, R: Send>(
    clusterings: &[KMeans],
    points: ArrayView2<T>,
    work: impl Fn(Array2<f64>, Vec<Vec<usize>>) -> R + Sync,
) -> Vec<R> {
    // Measuring from one of the centres keeps the comparison precise far from the origin.
    let (mut directions, mut midways) = (Array2::zeros((0, points.ncols())), Vec::new());
    for KMeans { centres } in clusterings {
        let own = centres - &centres.row(0);
        midways.push((&own * (centres + &centres.row(0))).sum_axis(Axis(1)) / 2.0);
        directions.append(Axis(0), own.view()).expect("the widths were checked");
    }
    let tile = |tile: ArrayView2<T>| {
        let tile = tile.as_standard_layout().mapv(Into::into);
        let closeness = product(directions.view(), tile.t());
        let mut rows = closeness.as_slice().expect("standard layout").chunks(tile.nrows());
        let nearest = |midway: &Array1<f64>| {
            let (mut best, mut nearest) = (vec![f64::MIN; tile.nrows()], vec![0; tile.nrows()]);
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (cluster, (&midway, closeness)) in midway.iter().zip(&mut rows).enumerate() {
                        for ((best, nearest), closeness) in best.iter_mut().zip(&mut nearest).zip(closeness) {
                            let is_nearer = closeness - midway > *best;
                            *nearest = if is_nearer { cluster } else { *nearest };
                            *best = if is_nearer { closeness - midway } else { *best };
                        }
                    }
                },
            );
            nearest
        };
        let nearest = midways.iter().map(nearest).collect();
        work(tile, nearest)
    };
    // With many clusterings, a quarter of a tile keeps its products in the cache.
    points.axis_chunks_iter(Axis(0), TILE / clusterings.len().clamp(1, 4)).into_par_iter().map(tile).collect()
}

/// Several sums side by side let the loop be vectorised.
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<4>(), b.as_chunks::<4>(), [0.0; 4]);
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).chain(sums).sum()
}
