//! Decision trees on Gini impurity, one for each pair of classes.

mod grow;
mod small;

use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::grow::Entry;
use crate::Result;
use crate::error::check_setting;
use crate::pairs::{pairs, vote};

/// linfa is given tables of up to this many rows, if no values tie.
const SMALL: usize = 64;
/// The weight of a row of the first class. Up to 4,096 rows, its sums are exact in `f32` and never whole.
const HEAVIER: f32 = 1.0 + 1.0 / 2048.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trees {
    classes: usize,
    /// For each pair of classes, nodes with every child before its parent.
    trees: Vec<Vec<Node>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    Leaf { decision: f64 },
    Split { column: usize, threshold: f64, below: usize, above: usize },
}

impl Node {
    fn leaf(seconds: usize, rows: usize) -> Self {
        Self::Leaf { decision: if rows == 0 { 0.0 } else { 2.0 * seconds as f64 / rows as f64 - 1.0 } }
    }

    /// A split midway between the highest value below it and the lowest above.
    fn split(column: usize, [highest, lowest]: [f64; 2], below: usize, above: usize) -> Self {
        Self::Split { column, threshold: highest.midpoint(lowest).min(lowest.next_down()), below, above }
    }
}

/// A table with each column sorted, from which trees are grown for any labels.
pub(crate) struct Nursery<'a> {
    features: ArrayView2<'a, f64>,
    orders: Vec<Vec<Entry>>,
    depth: Option<usize>,
}

impl<'a> Nursery<'a> {
    pub fn new(features: ArrayView2<'a, f64>, depth: Option<usize>) -> Result<Self> {
        check_setting(depth != Some(0), "the depth of the tree", 0, "at least 1")?;
        let rows = features.nrows();
        check_setting(rows <= 1 << 24, "the number of samples of a tree", rows, "at most 16,777,216")?;
        let order = |column: usize| {
            let mut sorted: Vec<(f64, u32)> = features.column(column).iter().copied().zip(0..).collect();
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut order = Vec::with_capacity(rows);
            for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
                let rank = order.len() as u32;
                order.extend(tied.iter().map(|&(_, row)| Entry { row, rank }));
            }
            order
        };
        Ok(Self { features, orders: (0..features.ncols()).into_par_iter().map(order).collect(), depth })
    }

    pub fn fit(&self, labels: &[usize], classes: usize) -> Trees {
        let is_untied = |order: &Vec<Entry>| order.windows(2).all(|pair| pair[0].rank != pair[1].rank);
        let is_for_linfa = labels.len() <= SMALL && self.orders.iter().all(is_untied);
        let tree = |(first, second): (usize, usize)| {
            let is_own = |entry: &Entry| [first, second].contains(&labels[entry.row as usize]);
            let orders: Vec<Vec<Entry>> =
                self.orders.iter().map(|order| order.iter().copied().filter(is_own).collect()).collect();
            let is_second: Vec<bool> = labels.iter().map(|&label| label == second).collect();
            (is_for_linfa && !orders[0].is_empty())
                .then(|| small::tree(self.features, &orders, &is_second, self.depth))
                .flatten()
                .unwrap_or_else(|| grow::tree(self.features, orders, &is_second, self.depth))
        };
        Trees { classes, trees: pairs(classes).into_par_iter().map(tree).collect() }
    }
}

impl Trees {
    pub fn scores(&self, features: ArrayView2<f64>) -> Array2<f64> {
        let shape = (features.nrows(), self.trees.len());
        let decisions =
            Array2::from_shape_fn(shape, |(row, pair)| decide(&self.trees[pair], features.row(row)));
        vote(decisions.view(), self.classes)
    }
}

fn decide(nodes: &[Node], row: ArrayView1<f64>) -> f64 {
    let mut node = nodes.len() - 1;
    loop {
        match nodes[node] {
            Node::Leaf { decision } => return decision,
            Node::Split { column, threshold, below, above } => {
                node = if row[column] <= threshold { below } else { above }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn our_trees_are_linfas_where_no_values_tie() {
        let mut generator = crate::design::generator(4, 0);
        for (rows, depth) in [(2, None), (30, None), (30, Some(2)), (400, None), (400, Some(5))] {
            let table = Array2::from_shape_simple_fn((rows, 4), || generator.gen_range(-1.0..1.0));
            let is_second: Vec<bool> =
                table.column(0).iter().map(|&value| value > generator.gen_range(-2.0..2.0)).collect();
            let Nursery { orders, .. } = Nursery::new(table.view(), depth).unwrap();
            let theirs = small::tree(table.view(), &orders, &is_second, depth).unwrap();
            assert_eq!(grow::tree(table.view(), orders, &is_second, depth), theirs);
        }
    }
}
