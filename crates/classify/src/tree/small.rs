//! Small trees, grown by linfa and made repeatable.
//!
//! linfa sums impurities and breaks tied votes in hash order. A sum of two terms has no order, so a tree has two
//! classes, of which one weighs slightly more, so that no vote ties. linfa also never splits values under 1e-5 apart
//! and predicts with `<` after training with `<=`, so it sees only ranks, and its splits are copied out as
//! thresholds midway between training values.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_trees::{DecisionTree, TreeNode};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::grow::Entry;
use super::{HEAVIER, Node};

/// As [`super::grow::tree`], if linfa succeeds.
pub(super) fn tree(
    features: ArrayView2<f64>,
    orders: &[Vec<Entry>],
    is_second: &[bool],
    depth: Option<usize>,
) -> Option<Vec<Node>> {
    let mut ranks = Array2::zeros(features.dim());
    for (mut column, order) in ranks.columns_mut().into_iter().zip(orders) {
        order.iter().for_each(|entry| column[entry.row as usize] = entry.rank.into());
    }
    let rows: Vec<usize> = orders[0].iter().map(|entry| entry.row as usize).collect();
    let labels: Array1<bool> = rows.iter().map(|&row| is_second[row]).collect();
    let weights = labels.mapv(|second| if second { 1.0 } else { HEAVIER });
    let dataset = Dataset::new(ranks.select(Axis(0), &rows), labels).with_weights(weights);
    let tree = DecisionTree::params().max_depth(depth).fit(&dataset).ok()?;
    let mut copier = Copier { features, ranks, is_second, nodes: Vec::new() };
    copier.copy(tree.root_node(), rows);
    Some(copier.nodes)
}

struct Copier<'a, 'b> {
    features: ArrayView2<'a, f64>,
    ranks: Array2<f64>,
    is_second: &'b [bool],
    nodes: Vec<Node>,
}

impl Copier<'_, '_> {
    /// Copies the subtree that `rows` reach, and returns the place of its root.
    fn copy(&mut self, node: &TreeNode<f64, bool>, rows: Vec<usize>) -> usize {
        let copied = if let [Some(left), Some(right)] = node.children()[..] {
            let (column, rank, _) = node.split();
            let (below, above): (Vec<_>, Vec<_>) =
                rows.iter().partition(|&&row| self.ranks[(row, column)] <= rank);
            let values = self.features.column(column);
            let highest = below.iter().map(|&row| values[row]).fold(f64::MIN, f64::max);
            let lowest = above.iter().map(|&row| values[row]).fold(f64::MAX, f64::min);
            Node::split(column, [highest, lowest], self.copy(left, below), self.copy(right, above))
        } else {
            Node::leaf(rows.iter().filter(|&&row| self.is_second[row]).count(), rows.len())
        };
        self.nodes.push(copied);
        self.nodes.len() - 1
    }
}
