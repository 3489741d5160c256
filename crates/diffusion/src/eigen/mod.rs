//! The lowest eigenpairs of a Laplacian.
//!
//! They are those of the symmetric `A = M^(-1/2) L M^(-1/2)`. Where they are a large share of the spectrum, a dense
//! solver finds them. Otherwise block Lanczos runs on `σ (A + σ)⁻¹`, where they are the largest and far apart
//! (shift and invert: Ericsson and Ruhe, 1980).

mod cholesky;
mod left_looking;

use cholesky::Factor;
use faer::Mat;
use mscat_graph::{Laplacian, Stiffness};
use mscat_progress::{Watchable, Watcher, poll};
use ndarray::{Array2, Zip};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::lowest_eigenpairs;
use crate::error::Error;
use crate::lanczos::{Lanczos, Ritz};

/// The dense solver takes minutes beyond this many points.
const MOST_DENSE: usize = 8_000;
/// The most values in a Lanczos basis: 4 GiB.
const MOST_BASIS: usize = 1 << 29;
/// Eigenvalues closer than this share of the largest are equal to rounding.
const RESOLUTION: f64 = 1e-12;
/// The most values in a factor that stays in the cache.
const CACHED_FACTOR: usize = 1 << 22;
/// With columns this long, solving costs more than keeping the basis orthogonal.
const LONG_COLUMN: usize = 300;
const BLOCKS: [usize; 6] = [8, 16, 32, 64, 128, 256];

/// The lowest solutions of `L u = λ M u`, for a stiffness `L` and diagonal masses `M`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Eigenpairs {
    /// The eigenvalues, ascending.
    pub values: Vec<f64>,
    /// One row per point and one column per eigenvector, with `Uᵀ M U = I`. They span the constants.
    pub vectors: Array2<f64>,
    /// The diagonal of `M`.
    pub masses: Vec<f64>,
}

impl Eigenpairs {
    /// The lowest `count` eigenpairs, and more if that would split a repeated eigenvalue.
    ///
    /// `tolerance` is that of the features to be built on them. Every copy of a repeated eigenvalue is found,
    /// and so every component of the graph, or the call fails.
    ///
    /// A watcher is asked throughout, but for the dense solver, which it can stop only before it starts. That serves
    /// up to 8,000 points, where `count` is about a tenth of them or more, or where Lanczos fails.
    pub fn lowest<'a>(
        laplacian: impl Watchable<&'a Laplacian>,
        count: usize,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (laplacian, watcher) = laplacian.split();
        Self::validate_count(laplacian.masses.len(), count)?;
        Problem::new(laplacian, count, watcher).solve(tolerance)
    }

    /// Checks that this many points allow so many eigenpairs, which needs no Laplacian.
    pub fn validate_count(points: usize, count: usize) -> Result<(), Error> {
        let most =
            if points <= MOST_DENSE { points } else { (points / 6).min(MOST_BASIS / 4 / points).min(2_000) };
        if (1..=most).contains(&count) { Ok(()) } else { Err(Error::EigenpairCount { count, points, most }) }
    }
}

struct Problem<'a> {
    laplacian: &'a Laplacian,
    /// `M^(-1/2)`.
    scales: Vec<f64>,
    /// The diagonal of `A`, ascending.
    diagonal: Vec<f64>,
    count: usize,
    watcher: Watcher<'a>,
}

/// What a Lanczos run has shown so far.
enum Convergence {
    Converged(usize),
    /// A cluster at this eigenvalue may have more members than the block can see.
    Crowded(f64),
    Unfinished,
}

impl<'a> Problem<'a> {
    fn new(laplacian: &'a Laplacian, count: usize, watcher: Watcher<'a>) -> Self {
        let stiffness = |point| match &laplacian.stiffness {
            Stiffness::Dense(matrix) => matrix[(point, point)],
            Stiffness::Sparse(matrix) => matrix.get(point, point).copied().unwrap_or(0.0),
        };
        let mut diagonal: Vec<f64> =
            laplacian.masses.iter().enumerate().map(|(point, mass)| stiffness(point) / mass).collect();
        diagonal.sort_by(f64::total_cmp);
        Self {
            laplacian,
            scales: laplacian.masses.iter().map(|mass| mass.sqrt().recip()).collect(),
            diagonal,
            count,
            watcher,
        }
    }

    /// The gap below which eigenvalues are equal. The largest is at most twice the largest diagonal entry.
    fn resolution(&self) -> f64 {
        RESOLUTION * self.diagonal[self.diagonal.len() - 1]
    }

    /// How many of these ascending eigenvalues to keep, so as to split no eigenspace.
    fn whole_eigenspaces(&self, values: &[f64], resolution: f64) -> usize {
        values.partition_point(|&value| value <= values[self.count - 1].max(0.0) * (1.0 + 1e-8) + resolution)
    }

    fn finish(&self, values: &[f64], vector: impl Fn(usize, usize) -> f64 + Sync) -> Eigenpairs {
        let mut vectors = Array2::zeros((self.scales.len(), values.len()));
        Zip::indexed(&mut vectors)
            .par_for_each(|(point, index), to| *to = vector(point, index) * self.scales[point]);
        // A zero must be exact, since a square-root wavelet would magnify its rounding error.
        let is_all_zero = values.iter().all(|&value| value <= 4.0 * self.resolution());
        let rounded =
            |&value: &f64| if is_all_zero || value < self.resolution() / 100.0 { 0.0 } else { value };
        Eigenpairs {
            values: values.iter().map(rounded).collect(),
            vectors,
            masses: self.laplacian.masses.clone(),
        }
    }

    /// At least the lower triangle of `A`.
    fn dense(&self) -> Mat<f64> {
        let mut matrix = Mat::zeros(self.scales.len(), self.scales.len());
        let scaled = |row: usize, column: usize, value: f64| value * self.scales[row] * self.scales[column];
        match &self.laplacian.stiffness {
            Stiffness::Dense(stiffness) => {
                matrix.par_col_iter_mut().enumerate().for_each(|(column, mut entries)| {
                    let given = stiffness.row(column);
                    (column..given.len()).for_each(|row| entries[row] = scaled(row, column, given[row]));
                })
            }
            Stiffness::Sparse(stiffness) => {
                stiffness
                    .iter()
                    .for_each(|(&value, (column, row))| matrix[(row, column)] = scaled(row, column, value));
            }
        }
        matrix
    }

    fn solve(&self, tolerance: f64) -> Result<Eigenpairs, Error> {
        let points = self.scales.len();
        // A dense Laplacian's spectrum levels off early, and there Lanczos converges slowly.
        let share = if matches!(self.laplacian.stiffness, Stiffness::Dense(_)) { 12 } else { 7 };
        let cheaper_dense = points <= (share * self.count + 200).min(MOST_DENSE);
        // Entering the pool once spares every parallel loop inside the cost of waking it.
        rayon::scope(|_| match cheaper_dense {
            true => self.solve_dense(),
            false => match self.solve_by_lanczos(tolerance) {
                Err(Error::NoConvergence(_) | Error::TooManyCopies { .. }) if points <= MOST_DENSE => {
                    self.solve_dense()
                }
                result => result,
            },
        })
    }

    fn solve_dense(&self) -> Result<Eigenpairs, Error> {
        poll(self.watcher)?;
        let whole = |values: &[f64]| self.whole_eigenspaces(values, RESOLUTION * values[values.len() - 1]);
        let (values, vectors) = lowest_eigenpairs(self.dense(), whole)?;
        Ok(self.finish(&values, |point, index| vectors[(point, index)]))
    }

    fn solve_by_lanczos(&self, tolerance: f64) -> Result<Eigenpairs, Error> {
        let points = self.scales.len();
        // By Weyl's law for a surface, this is well below the last eigenvalue wanted, yet far above rounding.
        let shift = (0.01 * self.diagonal[points / 2] * self.count as f64 / points as f64)
            .max(1e3 * self.resolution());
        let shift = if shift > 0.0 { shift } else { 1.0 };
        let factor = Factor::new(&self.laplacian.stiffness, &self.scales, shift, self.watcher)?;
        // Reading a large factor from memory takes longer than the arithmetic, so a wider block is nearly free.
        let blocks = &BLOCKS[usize::from(factor.values.len() > CACHED_FACTOR.max(LONG_COLUMN * points))..];
        let most = (points / 2).min(MOST_BASIS / points).min(12 * self.count + 2_000);
        let mut crowded = 0.0;
        for &block in blocks {
            let mut lanczos = Lanczos::<f64>::new(points, block);
            // About what surfaces need, since each check for convergence costs a dense eigendecomposition.
            let first_target = 11 * self.count / 4 + 10 * block;
            let mut target = first_target;
            crowded = loop {
                if target + block > most {
                    return Err(if block == blocks[0] {
                        Error::NoConvergence("block Lanczos")
                    } else {
                        Error::TooManyCopies { value: crowded, copies: block / 2 - 2 }
                    });
                }
                while lanczos.dimension() < target {
                    lanczos.step(|vectors| poll(self.watcher).map(|()| factor.solve(vectors)))?;
                }
                let ritz = lanczos.ritz()?;
                let values: Vec<f64> =
                    ritz.values.iter().map(|value| shift * (value.max(1e-100).recip() - 1.0)).collect();
                match self.convergence(&ritz, &values, tolerance) {
                    // The longer it has taken, the less often it is worth checking.
                    Convergence::Unfinished => {
                        let stride = (target / 10).max((target - first_target) / 2).min((most - target) / 2);
                        target = lanczos.dimension() + stride.max(1);
                    }
                    Convergence::Crowded(value) => break value.max(0.0),
                    Convergence::Converged(kept) => {
                        let vectors = lanczos.vectors(&ritz, kept);
                        return Ok(self.finish(&values[..kept], |point, index| vectors.row(point)[index]));
                    }
                }
            };
        }
        Err(Error::TooManyCopies { value: crowded, copies: BLOCKS[BLOCKS.len() - 1] - 2 })
    }

    fn convergence(&self, ritz: &Ritz, values: &[f64], tolerance: f64) -> Convergence {
        let kept = self.whole_eigenspaces(values, self.resolution());
        let rounding = 1e-13 * ritz.values[0];
        let is_crowded = |&index: &usize| ritz.separation(index) < 1e-8 * ritz.values[index] + 1e3 * rounding;
        if let Some(index) = (0..kept).find(is_crowded) {
            return Convergence::Crowded(values[index]);
        }
        // The sin θ theorem (Davis and Kahan, 1970) bounds each vector's angle to the true subspace.
        let beyond = ritz.values.get(kept).map_or(f64::INFINITY, |value| value + ritz.residuals[kept]);
        let has_converged = |index: usize| {
            let gap = (ritz.values[index] - beyond).min(ritz.separation(index));
            gap > 0.0 && ritz.residuals[index] <= (tolerance / 20.0 * gap).max(rounding)
        };
        if (0..kept).all(has_converged) { Convergence::Converged(kept) } else { Convergence::Unfinished }
    }
}
