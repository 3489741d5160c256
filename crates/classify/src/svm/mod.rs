//! The support vector machine with a Gaussian kernel (Cortes and Vapnik, 1995), one for each pair of classes.

mod dense;
mod kernel;
mod problem;
mod rotation;
mod search;
mod simd;
mod smo;
mod working_sets;

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use problem::SvmParameters;
pub use search::SvmGrid;

use crate::design::check_samples;
use crate::error::{check_count, check_setting, check_table};
use crate::linalg::{argmax, map_tiles, product};
use crate::pairs::{pairs, vote};
use crate::{Design, Result};
use kernel::Points;
use problem::{Solution, Solver, check_costs};
use rotation::Rotation;

/// The most pairs of classes solved at once, which bounds the memory that their kernels take.
const LANES: usize = 8;

/// A fitted support vector machine: one for each pair of classes, which then vote.
///
/// linfa-svm solves it, for up to 2,048 training rows. Beyond that, the kernel is never held whole. Kernels are
/// computed in single precision, so centre the features first, as a [`crate::Learner`] does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Svm {
    parameters: SvmParameters,
    classes: Vec<Support>,
    biases: Vec<f64>,
    /// What takes a row to the coordinates of the support vectors, if those are not its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rotation: Option<Rotation>,
}

/// One class's support vectors, and their coefficients (rows) against each class (columns).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Support {
    points: Points,
    coefficients: Array2<f32>,
}

impl Svm {
    /// Fits with the parameters given.
    pub fn fit(features: ArrayView2<f64>, design: &Design, parameters: SvmParameters) -> Result<Self> {
        check_costs(&[parameters.cost])?;
        let gamma = parameters.gamma;
        check_setting(gamma > 0.0 && gamma.is_finite(), "the SVM's gamma", gamma, "a positive number")?;
        Self::fit_choosing(features, design, |_| Ok(parameters))
    }

    /// Fits with the grid's best parameters, as judged on held-out groups.
    pub fn tuned(features: ArrayView2<f64>, design: &Design, grid: &SvmGrid) -> Result<Self> {
        Self::fit_choosing(features, design, |rotated| grid.search(rotated, design))
    }

    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> SvmParameters {
        self.parameters
    }

    /// Each row's class of highest score.
    pub fn predict(&self, features: ArrayView2<f64>) -> Result<Vec<usize>> {
        Ok(self.scores(features)?.rows().into_iter().map(argmax).collect())
    }

    /// One score for each row and class. With two classes, the second's is the usual decision value.
    pub fn scores(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        let columns =
            self.rotation.as_ref().map_or(self.classes[0].points.coordinates().ncols(), Rotation::columns);
        check_count("feature columns", columns, features.ncols())?;
        check_table(features)?;
        let pairs = pairs(self.classes.len());
        Ok(map_tiles(rotated(self.rotation.as_ref(), features).view(), self.classes.len(), |tile| {
            let points = Points::new(tile, self.parameters.gamma);
            let sums: Vec<_> = self.classes.iter().map(|support| support.weighted_sums(&points)).collect();
            let decisions = Array2::from_shape_fn((tile.nrows(), pairs.len()), |(row, pair)| {
                let (first, second) = pairs[pair];
                sums[first][(row, second)] + sums[second][(row, first)] + self.biases[pair]
            });
            vote(decisions.view(), self.classes.len())
        }))
    }

    /// Fits with the parameters that `choose` picks, given the rotated features.
    fn fit_choosing(
        features: ArrayView2<f64>,
        design: &Design,
        choose: impl FnOnce(ArrayView2<f64>) -> Result<SvmParameters>,
    ) -> Result<Self> {
        design.require_classes("an SVM")?;
        check_samples(features, design)?;
        let rotation = rotation_for(features)?;
        let features = rotated(rotation.as_ref(), features);
        let parameters = choose(features.view())?;
        let points = Points::new(features.view(), parameters.gamma);
        let members = design.class_rows();
        let solutions = solve_pairs(&points, &members, parameters.cost)?;
        let biases = solutions.iter().map(|solution| solution.bias).collect();
        Ok(Self { parameters, classes: supports(&points, members, &solutions), biases, rotation })
    }
}

/// A fold's rows in the coordinates that [`Svm`] would choose, so that refits under other labels skip that work.
pub(crate) fn rotate_split(train: Array2<f64>, test: Array2<f64>) -> Result<(Array2<f64>, Array2<f64>)> {
    Ok(match rotation_for(train.view())? {
        Some(rotation) => (rotation.apply(train.view()), rotation.apply(test.view())),
        None => (train, test),
    })
}

/// Only linfa gains from a rotation: the other solver's kernel comes from matrix products.
fn rotation_for(train: ArrayView2<f64>) -> Result<Option<Rotation>> {
    match Solver::for_rows(train.nrows()) {
        Solver::Linfa => Rotation::fit(train),
        Solver::WorkingSets => Ok(None),
    }
}

fn rotated<'a>(rotation: Option<&Rotation>, features: ArrayView2<'a, f64>) -> CowArray<'a, f64, Ix2> {
    rotation.map_or(features.into(), |rotation| rotation.apply(features).into())
}

/// One solution for each pair of classes. `members` lists each class's points.
fn solve_pairs(points: &Points, members: &[Vec<usize>], cost: f64) -> Result<Vec<Solution>> {
    let solver = Solver::for_rows(points.len());
    let solve = |storage: &mut Vec<f32>, &(first, second): &(usize, usize)| {
        let points = points.select(&[&members[first][..], &members[second][..]].concat());
        match solver {
            Solver::Linfa => dense::solve(&points, members[first].len(), cost),
            Solver::WorkingSets => working_sets::solve(&points, members[first].len(), cost, storage),
        }
    };
    let pairs = pairs(members.len());
    pairs.par_iter().with_min_len(pairs.len().div_ceil(LANES)).map_init(Vec::new, solve).collect()
}

/// Gathers the pairs' coefficients by class, and drops the points that no pair uses.
fn supports(points: &Points, members: Vec<Vec<usize>>, solutions: &[Solution]) -> Vec<Support> {
    let mut coefficients = Array2::<f32>::zeros((points.len(), members.len()));
    for ((first, second), solution) in pairs(members.len()).into_iter().zip(solutions) {
        let places = members[first].iter().map(|&row| (row, second));
        let places = places.chain(members[second].iter().map(|&row| (row, first)));
        places.zip(&solution.coefficients).for_each(|(place, &value)| coefficients[place] = value as f32);
    }
    let support = |mut rows: Vec<usize>| {
        rows.retain(|&row| coefficients.row(row).iter().any(|&value| value != 0.0));
        Support { points: points.select(&rows), coefficients: coefficients.select(Axis(0), &rows) }
    };
    members.into_iter().map(support).collect()
}

impl Support {
    /// The two classes' sums nearly cancel at a high cost, so they are taken in double precision.
    fn weighted_sums(&self, points: &Points) -> Array2<f64> {
        const BLOCK: usize = 512;
        let mut sums = Array2::zeros((points.len(), self.coefficients.ncols()));
        for start in (0..self.points.len()).step_by(BLOCK) {
            let block = start..self.points.len().min(start + BLOCK);
            let kernel = points.kernel(&self.points, block.clone()).mapv(f64::from);
            sums += &product(kernel.view(), self.coefficients.slice(s![block, ..]).mapv(f64::from).view());
        }
        sums
    }
}
