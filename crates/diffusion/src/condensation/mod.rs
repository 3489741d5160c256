//! Diffusion condensation: many points to a few hundred clusters.
//!
//! Each step builds a diffusion operator on the current points, moves every point to its diffusion average and
//! merges the points that have met (Brugnone et al., 2019; Kuchroo et al., 2022).
//!
//! ```
//! use mscat_diffusion::condensation::condense;
//!
//! let points = ndarray::array![[0.0], [0.5], [1.0], [100.0], [101.0]];
//! let condensed = condense(points.view(), 3)?;
//! assert_eq!(condensed.clusters, [0, 0, 0, 1, 1]);
//! assert_eq!(condensed.sizes, [3, 2]);
//! assert_eq!(condensed.centroids, ndarray::array![[0.5], [100.5]]);
//! # Ok::<(), mscat_diffusion::condensation::Error>(())
//! ```

mod links;
mod particles;

use std::cmp::Reverse;

use mscat_progress::{Cancelled, Meter, Stage, Watchable, Watcher};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use links::NeighbourGraph;
use particles::Particles;

/// Why points could not be condensed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The limit on clusters is 0 or 1.
    #[error("there cannot be fewer than {0} clusters: ask for a limit of at least 2")]
    Below(usize),
    /// The array has no rows.
    #[error("there are no points to condense")]
    NoPoints,
    /// The points are not finite or have no columns, or are too many to search.
    #[error(transparent)]
    Graph(mscat_graph::Error),
    /// The watcher asked for the work to end.
    #[error("{}", Cancelled)]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<mscat_graph::Error> for Error {
    fn from(error: mscat_graph::Error) -> Self {
        match error {
            mscat_graph::Error::Cancelled => Self::Cancelled,
            error => Self::Graph(error),
        }
    }
}

/// Clusters of points, largest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Condensed {
    /// One row per cluster: the mean of its original points.
    pub centroids: Array2<f64>,
    /// The number of points in each cluster.
    pub sizes: Vec<usize>,
    /// Each point's cluster, as a row of `centroids`.
    pub clusters: Vec<usize>,
    /// The number of diffusion steps taken.
    pub steps: usize,
}

/// Condenses the rows of `points` until there are fewer than `below` clusters.
///
/// Equal rows always share a cluster. The last step merges no more than it must, so there are `below - 1`
/// clusters unless there are fewer distinct rows than that. The result does not depend on the order of the rows
/// or the number of threads. Time and memory grow almost linearly with the number of rows.
///
/// # Errors
/// If `below` is under 2, the array is empty, or a value is not finite.
pub fn condense<'a>(points: impl Watchable<ArrayView2<'a, f64>>, below: usize) -> Result<Condensed, Error> {
    let (points, watcher) = points.split();
    validate(points, below)?;
    condense_distinct(&Distinct::of(points), below, watcher)
}

fn condense_distinct(distinct: &Distinct, below: usize, watcher: Watcher) -> Result<Condensed, Error> {
    let mut particles = Particles::new(distinct.locations.view(), &distinct.copies);
    let mut particle_of: Vec<usize> = (0..particles.len()).collect();
    let meter = Meter::start(watcher, Stage::Condensing, particles.len().saturating_sub(below - 1))?;
    let mut steps = 0;
    while particles.len() >= below {
        let links = NeighbourGraph::of(particles.positions(), &meter.within())?;
        particles.diffuse(&links);
        let merged_into = particles.merge(&links, below - 1);
        particle_of.iter_mut().for_each(|particle| *particle = merged_into[*particle]);
        meter.advance(merged_into.len() - particles.len())?;
        steps += 1;
    }
    Ok(distinct.summarise(&particle_of, particles.len(), steps))
}

fn validate(points: ArrayView2<f64>, below: usize) -> Result<(), Error> {
    if below < 2 {
        return Err(Error::Below(below));
    }
    match (points.dim(), points.indexed_iter().find(|(_, value)| !value.is_finite())) {
        ((0, _), _) => Err(Error::NoPoints),
        ((_, 0), _) => Err(mscat_graph::Error::NoColumns.into()),
        (_, Some(((row, column), &value))) => {
            Err(mscat_graph::Error::NotFinite { row, column, value }.into())
        }
        _ => Ok(()),
    }
}

/// The distinct rows, sorted, so that the result does not depend on the order that they came in.
struct Distinct {
    locations: Array2<f64>,
    copies: Vec<usize>,
    location_of: Vec<usize>,
}

impl Distinct {
    fn of(points: ArrayView2<f64>) -> Self {
        let mut order: Vec<usize> = (0..points.nrows()).collect();
        order.par_sort_unstable_by(|&a, &b| {
            points.row(a).iter().partial_cmp(points.row(b).iter()).expect("the values are finite")
        });
        let mut location_of = vec![0; order.len()];
        let (mut firsts, mut copies) = (Vec::new(), Vec::new());
        for rows in order.chunk_by(|&a, &b| points.row(a) == points.row(b)) {
            rows.iter().for_each(|&row| location_of[row] = firsts.len());
            firsts.push(rows[0]);
            copies.push(rows.len());
        }
        Self { locations: points.select(Axis(0), &firsts), copies, location_of }
    }

    fn summarise(&self, particle_of: &[usize], count: usize, steps: usize) -> Condensed {
        let mut sizes = vec![0; count];
        particle_of.iter().zip(&self.copies).for_each(|(&particle, copies)| sizes[particle] += copies);
        let mut by_size: Vec<usize> = (0..count).collect();
        by_size.sort_by_key(|&particle| Reverse(sizes[particle]));
        let mut rank = vec![0; count];
        by_size.iter().enumerate().for_each(|(place, &particle)| rank[particle] = place);

        let mut centroids = Array2::zeros((count, self.locations.ncols()));
        for ((location, &copies), &particle) in self.locations.outer_iter().zip(&self.copies).zip(particle_of)
        {
            centroids.row_mut(rank[particle]).scaled_add(copies as f64 / sizes[particle] as f64, &location);
        }
        Condensed {
            centroids,
            sizes: by_size.iter().map(|&particle| sizes[particle]).collect(),
            clusters: self.location_of.iter().map(|&location| rank[particle_of[location]]).collect(),
            steps,
        }
    }
}
