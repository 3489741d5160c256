//! The choice of the SVM's parameters, by a grid search with grouped cross-validation.

use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::kernel::Points;
use super::problem::{Solution, Solver, SvmParameters, check_costs};
use super::simd::subtract_row;
use super::{dense, smo};
use crate::design::{generator, pick, positions};
use crate::error::{check_positive, check_setting};
use crate::linalg::{argmax, row};
use crate::pairs::{pairs, vote};
use crate::{Design, Fold, Result};

/// The parameters to try for an [`Svm`](crate::Svm), and how they are compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SvmGrid {
    /// Values of the cost C.
    pub costs: Vec<f64>,
    /// Values of gamma, in units of one over the features' total variance (scikit-learn's `scale`).
    pub gammas: Vec<f64>,
    /// The number of inner folds, which keep groups whole.
    pub folds: usize,
    /// The most training rows that the search looks at; the final fit takes them all.
    pub rows: usize,
    /// Seeds the choice of those rows and the folds.
    pub seed: u64,
}

impl Default for SvmGrid {
    fn default() -> Self {
        Self {
            costs: vec![1.0, 4.0, 16.0, 64.0],
            gammas: vec![0.1, 0.25, 0.5, 1.0, 2.0],
            folds: 3,
            rows: 4000,
            seed: 0,
        }
    }
}

impl SvmGrid {
    /// Two costs and two widths. It suits a cohort, whose few samples cannot tell finer steps apart, and whose
    /// permutation test repeats the search thousands of times.
    pub fn coarse() -> Self {
        Self { costs: vec![1.0, 16.0], gammas: vec![0.25, 1.0], ..Self::default() }
    }

    /// The parameters of best balanced accuracy on held-out rows; ties go to the least hinge loss.
    pub(super) fn search(&self, features: ArrayView2<f64>, design: &Design) -> Result<SvmParameters> {
        self.check()?;
        let variance = Some(features.var_axis(Axis(0), 0.0).sum())
            .filter(|variance| variance.is_normal())
            .unwrap_or(1.0);
        let mut costs = self.costs.clone();
        costs.sort_by(f64::total_cmp);
        let mut best = SvmParameters { cost: costs[0], gamma: self.gammas[0] / variance };
        if costs.len() == 1 && self.gammas.len() == 1 {
            return Ok(best);
        }

        let solver = Solver::for_rows(features.nrows());
        let rows = self.subsample(design);
        let features = features.select(Axis(0), &rows);
        let design = design.subset(&rows);
        let folds = design.deal(self.folds, self.seed, 0);
        let mut least = Loss { errors: f64::MAX, hinge: f64::MAX };
        for gamma in self.gammas.iter().map(|gamma| gamma / variance) {
            let points = Points::new(features.view(), gamma);
            let kernel = points.kernel(&points, 0..rows.len());
            let trial = Trial { solver, points, kernel, design: &design, costs: &costs };
            let losses: Vec<_> = folds.par_iter().map(|fold| trial.losses(fold)).collect::<Result<_>>()?;
            for (index, &cost) in costs.iter().enumerate() {
                let loss = Loss::total(losses.iter().map(|fold| fold[index]));
                if loss < least {
                    least = loss;
                    best = SvmParameters { cost, gamma };
                }
            }
        }
        Ok(best)
    }

    fn check(&self) -> Result<()> {
        check_costs(&self.costs)?;
        check_positive("the list of SVM gammas", &self.gammas)?;
        let Self { folds, rows, .. } = self;
        check_setting((2..=100).contains(folds), "the number of inner folds", folds, "from 2 to 100")?;
        check_setting(
            (10..=20_000).contains(rows),
            "the number of rows to tune on",
            rows,
            "from 10 to 20,000",
        )
    }

    /// Random rows, taken from each class in turn so that none is lost.
    fn subsample(&self, design: &Design) -> Vec<usize> {
        let mut generator = generator(self.seed, 1);
        let mut turns = Vec::new();
        for mut rows in design.class_rows() {
            rows.shuffle(&mut generator);
            turns.extend(rows.into_iter().enumerate());
        }
        turns.sort_unstable();
        turns.into_iter().take(self.rows).map(|(_, row)| row).collect()
    }
}

/// Sums over held-out rows, each divided by the size of its class. They compare by errors first.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Loss {
    errors: f64,
    hinge: f64,
}

impl Loss {
    fn total(folds: impl Iterator<Item = Self> + Clone) -> Self {
        let errors: f64 = folds.clone().map(|fold| fold.errors).sum();
        // Rounded, so that equal counts of errors tie whatever order they were added in.
        Self { errors: (errors * 1e9).round() / 1e9, hinge: folds.map(|fold| fold.hinge).sum() }
    }
}

/// One value of gamma, whose kernel serves every fold, pair of classes and cost.
struct Trial<'a> {
    solver: Solver,
    points: Points,
    kernel: Array2<f32>,
    design: &'a Design,
    costs: &'a [f64],
}

impl Trial<'_> {
    /// The loss on the fold's test rows, for each cost.
    fn losses(&self, fold: &Fold) -> Result<Vec<Loss>> {
        let labels = self.design.labels();
        let classes = self.design.classes().len();
        let members: Vec<_> =
            positions(&pick(labels, &fold.train), classes).iter().map(|own| pick(&fold.train, own)).collect();
        let against_test = self.block(&Vec::from_iter(0..labels.len()), &fold.test);
        let decide_pair = |(first, second): (usize, usize)| {
            let rows = [&members[first][..], &members[second][..]].concat();
            let path = self.solve_path(&rows, members[first].len())?;
            Ok(path.iter().map(|solution| decisions(solution, &rows, &against_test)).collect())
        };
        let by_pair: Vec<Vec<_>> = pairs(classes).into_par_iter().map(decide_pair).collect::<Result<_>>()?;
        let loss = |cost: usize| {
            let shape = (fold.test.len(), by_pair.len());
            self.loss(&fold.test, Array2::from_shape_fn(shape, |(row, pair)| by_pair[pair][cost][row]).view())
        };
        Ok((0..self.costs.len()).map(loss).collect())
    }

    fn solve_path(&self, rows: &[usize], negatives: usize) -> Result<Vec<Solution>> {
        match self.solver {
            Solver::Linfa => dense::solve_path(&self.points.select(rows), negatives, self.costs),
            Solver::WorkingSets => Ok(smo::solve_path(self.block(rows, rows).view(), negatives, self.costs)),
        }
    }

    /// The loss of these rows, given their decisions for each pair of classes (columns).
    fn loss(&self, rows: &[usize], decisions: ArrayView2<f64>) -> Loss {
        let members = self.design.class_rows();
        let pairs = pairs(members.len());
        let scores = vote(decisions, members.len());
        let mut loss = Loss::default();
        for (row, label) in pick(self.design.labels(), rows).into_iter().enumerate() {
            let hinge = |(&(first, second), decision): (&(usize, usize), &f64)| match label {
                _ if label == first => (1.0 + decision).max(0.0),
                _ if label == second => (1.0 - decision).max(0.0),
                _ => 0.0,
            };
            let size = members[label].len() as f64;
            loss.errors += f64::from(argmax(scores.row(row)) != label) / size;
            loss.hinge += pairs.iter().zip(decisions.row(row)).map(hinge).sum::<f64>() / size;
        }
        loss
    }

    fn block(&self, rows: &[usize], columns: &[usize]) -> Array2<f32> {
        Array2::from_shape_fn((rows.len(), columns.len()), |(i, j)| self.kernel[(rows[i], columns[j])])
    }
}

/// The decision for each column of the kernel, by a solution that was fitted to these rows of it.
fn decisions(solution: &Solution, rows: &[usize], kernel: &Array2<f32>) -> Vec<f64> {
    let mut decisions = vec![solution.bias; kernel.ncols()];
    for (&point, &coefficient) in rows.iter().zip(&solution.coefficients).filter(|(_, value)| **value != 0.0)
    {
        subtract_row(&mut decisions, -coefficient, row(kernel, point));
    }
    decisions
}
