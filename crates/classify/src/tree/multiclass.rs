//! Any number of classes, by one tree for each pair of them.
//!
//! linfa sums the classes' terms of an impurity in hash order, which changes from run to run. Only a sum of two
//! terms is the same in any order, so only a tree of two classes is repeatable.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fit::{RankedTable, Weights};
use super::{Tree, TreeLimits};
use crate::Result;
use crate::pairs::{pairs, vote};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trees {
    classes: usize,
    /// One for each pair of classes, whose members are the pair's second class.
    trees: Vec<Tree>,
}

impl Trees {
    pub fn fit(
        features: ArrayView2<f64>,
        labels: &[usize],
        classes: usize,
        depth: Option<usize>,
    ) -> Result<Self> {
        let table = RankedTable::new(features)?;
        let weights = Weights::equal(labels.len());
        let fit_pair = |(first, second): (usize, usize)| {
            let rows = (0..labels.len()).filter(|&row| [first, second].contains(&labels[row])).collect();
            let is_second: Vec<bool> = labels.iter().map(|&label| label == second).collect();
            table.fit(rows, &is_second, &weights, TreeLimits { depth, ..TreeLimits::default() })
        };
        Ok(Self { classes, trees: pairs(classes).into_par_iter().map(fit_pair).collect::<Result<_>>()? })
    }

    pub fn scores(&self, features: ArrayView2<f64>) -> Array2<f64> {
        let shape = (features.nrows(), self.trees.len());
        let decisions =
            Array2::from_shape_fn(shape, |(row, pair)| self.trees[pair].decision(features.row(row)));
        vote(decisions.view(), self.classes)
    }
}
