//! Classification trees on Gini impurity (CART; Breiman, Friedman, Olshen and Stone, 1984), fitted by linfa-trees.
//!
//! A fitted tree is a plain list of nodes, with thresholds in the units of the data. That list is what is saved.

mod fit;
mod multiclass;

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

pub(crate) use multiclass::Trees;

use crate::Result;
use crate::error::{check_count, check_setting, check_table};

/// How far a [`Tree`] may grow. By default it grows until no split lowers the impurity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TreeLimits {
    /// The most splits on the way to a leaf; unlimited if absent.
    pub depth: Option<usize>,
    /// The fewest rows in a leaf. Weighted rows count by their weight, relative to the mean weight.
    pub least_leaf: usize,
}

/// A decision tree that tells the members of one class from all other rows. Values may be `f32` or `f64`.
///
/// ```
/// use mscat_classify::ndarray::array;
/// use mscat_classify::{Condition, Side, Tree, TreeLimits};
///
/// let values = array![[1.0], [2.0], [4.0], [5.0]];
/// let tree = Tree::fit(values.view(), &[false, false, true, true], None, TreeLimits::default())?;
/// let gate = tree.leaves().into_iter().find(|leaf| leaf.is_member).unwrap();
/// assert_eq!(gate.conditions, [Condition { column: 0, threshold: 3.0, side: Side::Above }]);
/// # Ok::<(), mscat_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tree {
    /// Every child comes before its parent, so the root is last.
    nodes: Vec<Node>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    /// `decision` is the members' share of the leaf's weight, rescaled to run from -1 to 1.
    Leaf {
        decision: f64,
    },
    Split {
        column: usize,
        threshold: f64,
        below: usize,
        above: usize,
    },
}

/// The rows that meet all of some conditions, and what the tree says of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Leaf {
    /// The splits on the way from the root. A column may occur more than once.
    pub conditions: Vec<Condition>,
    /// Whether members have more than half of the training weight in the leaf.
    pub is_member: bool,
    /// The members' share of that weight.
    pub member_share: f64,
}

/// One side of a threshold on one column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Condition {
    /// The column's position.
    pub column: usize,
    /// Midway between the nearest training values on either side, in the column's own units.
    pub threshold: f64,
    /// The side that meets the condition.
    pub side: Side,
}

/// A side of a threshold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// At or below it.
    Below,
    /// Strictly above it.
    Above,
}

impl Tree {
    /// Fits a tree to a table with one flag per row. Without `weights`, all rows weigh the same.
    pub fn fit<T: Copy + Into<f64> + Sync>(
        values: ArrayView2<T>,
        is_member: &[bool],
        weights: Option<&[f64]>,
        limits: TreeLimits,
    ) -> Result<Self> {
        check_table(values)?;
        check_count("flags of membership, one per row", values.nrows(), is_member.len())?;
        let table = fit::RankedTable::new(values)?;
        let weights = weights.map_or_else(|| Ok(fit::Weights::equal(values.nrows())), fit::Weights::new)?;
        check_count("weights, one per row", values.nrows(), weights.len())?;
        table.fit(weights.positive_rows(), is_member, &weights, limits)
    }

    /// Whether each row falls in a leaf of members.
    pub fn predict<T: Copy + Into<f64>>(&self, values: ArrayView2<T>) -> Result<Vec<bool>> {
        check_table(values)?;
        let fits = |node: &Node| !matches!(node, Node::Split { column, .. } if *column >= values.ncols());
        let requirement = "that of the table to which the tree was fitted";
        check_setting(self.nodes.iter().all(fits), "the number of columns", values.ncols(), requirement)?;
        Ok(values.rows().into_iter().map(|row| self.decision(row) > 0.0).collect())
    }

    /// The leaves, which partition the rows. Those below a split come before those above it.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        let mut pending = vec![(self.nodes.len() - 1, Vec::new())];
        while let Some((node, conditions)) = pending.pop() {
            match self.nodes[node] {
                Node::Leaf { decision } => {
                    leaves.push(Leaf {
                        conditions,
                        is_member: decision > 0.0,
                        member_share: decision.midpoint(1.0),
                    });
                }
                Node::Split { column, threshold, below, above } => {
                    for (child, side) in [(above, Side::Above), (below, Side::Below)] {
                        pending.push((
                            child,
                            [&conditions[..], &[Condition { column, threshold, side }]].concat(),
                        ));
                    }
                }
            }
        }
        leaves
    }

    fn decision<T: Copy + Into<f64>>(&self, row: ArrayView1<T>) -> f64 {
        let mut node = self.nodes.len() - 1;
        loop {
            match self.nodes[node] {
                Node::Leaf { decision } => return decision,
                Node::Split { column, threshold, below, above } => {
                    node = if row[column].into() <= threshold { below } else { above };
                }
            }
        }
    }
}
