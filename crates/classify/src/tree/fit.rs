//! Has linfa-trees choose every split of a tree, steering round three of its faults.
//!
//! - It never separates values less than 1e-5 apart, so it is given ranks.
//! - Below the root, it misses a split if a row of another branch ties with the value before it. So it is given one
//!   node's rows at a time, which also spares it a scan of the whole table at every node.
//! - It subtracts weights in single precision and panics if nothing is left, so weights are whole numbers.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_trees::DecisionTree;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::{Node, Tree, TreeLimits};
use crate::Result;
use crate::error::check_setting;

/// Whole numbers up to this are exact in single precision.
const EXACT: usize = 1 << 24;
/// This bounds the recursion.
const MOST_DEPTH: usize = 2048;

/// Row weights as whole numbers, all of whose sums are exact in single precision.
pub(super) struct Weights {
    values: Vec<f32>,
    mean: f64,
}

impl Weights {
    pub fn equal(rows: usize) -> Self {
        Self { values: vec![1.0; rows], mean: 1.0 }
    }

    pub fn new(weights: &[f64]) -> Result<Self> {
        let total: f64 = weights.iter().sum();
        let fault = weights.iter().find(|weight| !(0.0..=1e100).contains(*weight));
        check_setting(fault.is_none(), "a row's weight", fault.unwrap_or(&0.0), "from 0 to 1e100")?;
        check_setting(total > 0.0, "the sum of the rows' weights", total, "positive")?;
        // Rounding up adds less than one per row.
        let room = EXACT.saturating_sub(weights.len()).max(1) as f64;
        let values: Vec<f32> = weights.iter().map(|weight| (weight / total * room).ceil() as f32).collect();
        let mean = values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64;
        Ok(Self { values, mean })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn positive_rows(&self) -> Vec<usize> {
        (0..self.len()).filter(|&row| self.values[row] > 0.0).collect()
    }
}

/// A table, with each value's rank in its column. Equal values have equal ranks.
pub(super) struct RankedTable<'a, T> {
    values: ArrayView2<'a, T>,
    /// One row per column of the table.
    ranks: Array2<u32>,
}

impl<'a, T: Copy + Into<f64> + Sync> RankedTable<'a, T> {
    pub fn new(values: ArrayView2<'a, T>) -> Result<Self> {
        let rows = values.nrows();
        check_setting(rows <= EXACT, "the number of samples of a tree", rows, "at most 16,777,216")?;
        let mut ranks = Array2::zeros((values.ncols(), rows));
        let columns = ranks.axis_iter_mut(Axis(0)).into_par_iter().zip(values.axis_iter(Axis(1)));
        columns.with_min_len(4096 / rows.max(1)).for_each(|(mut ranks, column)| {
            let mut sorted: Vec<(f64, usize)> = column.iter().map(|&value| value.into()).zip(0..).collect();
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (tied, rank) in sorted.chunk_by(|a, b| a.0 == b.0).zip(0..) {
                tied.iter().for_each(|&(_, row)| ranks[row] = rank);
            }
        });
        Ok(Self { values, ranks })
    }

    /// Fits a tree to some of the rows. The flags and the weights cover all of them.
    pub fn fit(
        &self,
        rows: Vec<usize>,
        is_member: &[bool],
        weights: &Weights,
        limits: TreeLimits,
    ) -> Result<Tree> {
        check_setting(limits.depth != Some(0), "the depth of the tree", 0, "at least 1")?;
        let least_weight = (limits.least_leaf as f64 * weights.mean).max(1.0) as f32;
        let mut builder =
            Builder { table: self, is_member, weights: &weights.values, least_weight, nodes: Vec::new() };
        builder.add_subtree(rows, limits.depth.unwrap_or(MOST_DEPTH).min(MOST_DEPTH));
        Ok(Tree { nodes: builder.nodes })
    }

    /// The value midway between the two sets of rows, which a split on this column has separated.
    fn threshold(&self, column: usize, below: &[usize], above: &[usize]) -> f64 {
        let value = |&row: &usize| self.values[(row, column)].into();
        let highest = below.iter().map(value).fold(f64::MIN, f64::max);
        let lowest = above.iter().map(value).fold(f64::MAX, f64::min);
        // Between adjacent numbers, the midpoint may round up to the higher.
        highest.midpoint(lowest).min(lowest.next_down())
    }
}

struct Builder<'a, 'b, T> {
    table: &'a RankedTable<'b, T>,
    is_member: &'a [bool],
    weights: &'a [f32],
    least_weight: f32,
    nodes: Vec<Node>,
}

impl<T: Copy + Into<f64> + Sync> Builder<'_, '_, T> {
    /// Adds the subtree of these rows, and returns the position of its root.
    fn add_subtree(&mut self, rows: Vec<usize>, depth: usize) -> usize {
        let start = self.nodes.len();
        let decision = self.decision(&rows);
        let can_split = depth > 0 && !rows.is_empty() && decision.abs() < 1.0;
        if let Some((column, rank)) = can_split.then(|| self.best_split(&rows)).flatten() {
            let (below, above): (Vec<_>, Vec<_>) =
                rows.into_iter().partition(|&row| f64::from(self.table.ranks[(column, row)]) <= rank);
            let threshold = self.table.threshold(column, &below, &above);
            let [below, above] = [below, above].map(|rows| self.add_subtree(rows, depth - 1));
            if !self.are_leaves_of_one_class(below, above) {
                self.nodes.push(Node::Split { column, threshold, below, above });
                return self.nodes.len() - 1;
            }
            self.nodes.truncate(start);
        }
        self.nodes.push(Node::Leaf { decision });
        start
    }

    /// The column, and the rank in it, at which linfa splits these rows, if any split lowers their impurity.
    fn best_split(&self, rows: &[usize]) -> Option<(usize, f64)> {
        let shape = (self.table.ranks.nrows(), rows.len());
        let ranks =
            Array2::from_shape_fn(shape, |(column, at)| f64::from(self.table.ranks[(column, rows[at])]));
        let flags: Array1<bool> = rows.iter().map(|&row| self.is_member[row]).collect();
        let weights = rows.iter().map(|&row| self.weights[row]).collect();
        let dataset = Dataset::new(ranks.reversed_axes(), flags).with_weights(weights);
        let parameters = DecisionTree::params().max_depth(Some(1)).min_weight_leaf(self.least_weight);
        let stump = parameters.fit(&dataset).expect("linfa refuses only invalid parameters");
        // linfa prunes a split whose sides have the same majority, but the root still records it.
        let (column, rank, impurity_decrease) = stump.root_node().split();
        (impurity_decrease > 0.0).then_some((column, rank))
    }

    /// The decision of a leaf that holds these rows; zero if there are none.
    fn decision(&self, rows: &[usize]) -> f64 {
        let weight = |&row: &usize| f64::from(self.weights[row]);
        let total: f64 = rows.iter().map(weight).sum();
        let members: f64 = rows.iter().filter(|&&row| self.is_member[row]).map(weight).sum();
        if rows.is_empty() { 0.0 } else { 2.0 * members / total - 1.0 }
    }

    fn are_leaves_of_one_class(&self, first: usize, second: usize) -> bool {
        match (&self.nodes[first], &self.nodes[second]) {
            (Node::Leaf { decision: first }, Node::Leaf { decision: second }) => {
                (*first > 0.0) == (*second > 0.0)
            }
            _ => false,
        }
    }
}
