//! Grows a tree from rows that are sorted once, in time linear in the rows that reach each node.
//!
//! linfa scans every row at every node, and misses splits among tied values. Where there are none, these are its
//! trees exactly, down to its arithmetic in single precision.

use std::ops::Range;

use ndarray::ArrayView2;

use super::{HEAVIER, Node};

/// A split that lowers the impurity by less than this is not made.
const LEAST_GAIN: f64 = 1e-5;
/// This bounds the recursion.
const MOST_DEPTH: usize = 2048;

/// A row's place in one column's order.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub row: u32,
    /// The number of rows with smaller values.
    pub rank: u32,
}

/// `orders` holds, for each column, the rows of two classes from the least value up.
pub(super) fn tree(
    features: ArrayView2<f64>,
    orders: Vec<Vec<Entry>>,
    is_second: &[bool],
    depth: Option<usize>,
) -> Vec<Node> {
    let rows = orders[0].len();
    let mut grower = Grower {
        features,
        is_second,
        is_below: vec![false; is_second.len()],
        spare: orders[0].clone(),
        scores: vec![0.0; rows],
        orders,
        nodes: Vec::new(),
    };
    grower.grow(0..rows, depth.unwrap_or(MOST_DEPTH).min(MOST_DEPTH));
    grower.nodes
}

struct Grower<'a, 'b> {
    features: ArrayView2<'a, f64>,
    is_second: &'b [bool],
    /// The rows of a node lie in the same span of each.
    orders: Vec<Vec<Entry>>,
    nodes: Vec<Node>,
    is_below: Vec<bool>,
    spare: Vec<Entry>,
    scores: Vec<f32>,
}

impl Grower<'_, '_> {
    /// Adds the subtree of these rows. If that is a leaf, tells whether it names the second class.
    fn grow(&mut self, span: Range<usize>, depth: usize) -> Option<bool> {
        let seconds =
            self.orders[0][span.clone()].iter().filter(|at| self.is_second[at.row as usize]).count();
        let (start, can_split) = (self.nodes.len(), depth > 0 && (1..span.len()).contains(&seconds));
        let mut names_second = seconds as f32 > (span.len() - seconds) as f32 * HEAVIER;
        if let Some((column, middle)) = can_split.then(|| self.best_split(span.clone(), seconds)).flatten() {
            let [highest, lowest] =
                [middle - 1, middle].map(|at| self.features[(self.orders[column][at].row as usize, column)]);
            self.partition(span.clone(), column, middle);
            let (left, below) = (self.grow(span.start..middle, depth - 1), self.nodes.len() - 1);
            let (right, above) = (self.grow(middle..span.end, depth - 1), self.nodes.len() - 1);
            // Two leaves that agree become one.
            let Some(agreed) = left.filter(|_| left == right) else {
                self.nodes.push(Node::split(column, [highest, lowest], below, above));
                return None;
            };
            names_second = agreed;
            self.nodes.truncate(start);
        }
        self.nodes.push(Node::leaf(seconds, span.len()));
        Some(names_second)
    }

    /// The column to split on, and the place of the first row above the split.
    fn best_split(&mut self, span: Range<usize>, seconds: usize) -> Option<(usize, usize)> {
        let (firsts, seconds) = ((span.len() - seconds) as f32, seconds as f32);
        let total = firsts * HEAVIER + seconds;
        let mut best = (f32::INFINITY, 0, 0);
        for (column, order) in self.orders.iter().enumerate() {
            let (order, scores) = (&order[span.clone()], &mut self.scores[..span.len() - 1]);
            // Counting apart from scoring lets the divisions be vectorised.
            let mut seen = 0;
            for (score, entry) in scores.iter_mut().zip(order) {
                seen += i32::from(self.is_second[entry.row as usize]);
                *score = seen as f32;
            }
            for (count, score) in (1..span.len() as i32).zip(scores.iter_mut()) {
                let below = [count as f32 - *score, *score];
                let above = [firsts - below[0], seconds - below[1]];
                let share = (above[0] * HEAVIER + above[1]) / total;
                *score = share * impurity(above) + (1.0 - share) * impurity(below);
            }
            for (at, &score) in scores.iter().enumerate() {
                if score < best.0 && order[at].rank != order[at + 1].rank {
                    best = (score, column, span.start + at + 1);
                }
            }
        }
        (f64::from(impurity([firsts, seconds])) - f64::from(best.0) >= LEAST_GAIN).then_some((best.1, best.2))
    }

    /// Moves the rows below the split to the front of the span in every column, keeping their order.
    fn partition(&mut self, span: Range<usize>, column: usize, middle: usize) {
        span.clone().for_each(|at| self.is_below[self.orders[column][at].row as usize] = at < middle);
        for order in &mut self.orders {
            let (mut below, mut above) = (span.start, 0);
            for at in span.clone() {
                let entry = order[at];
                let is_below = usize::from(self.is_below[entry.row as usize]);
                // Writing to both sides spares a branch that cannot be predicted.
                (order[below], self.spare[above]) = (entry, entry);
                (below, above) = (below + is_below, above + 1 - is_below);
            }
            order[middle..span.end].copy_from_slice(&self.spare[..above]);
        }
    }
}

/// Gini's impurity of this many rows of each class.
fn impurity([firsts, seconds]: [f32; 2]) -> f32 {
    let total = firsts * HEAVIER + seconds;
    let [first, second] = [firsts * HEAVIER / total, seconds / total];
    1.0 - (first * first + second * second)
}
