//! Solves with a Cholesky factor, on several branches of its elimination tree at once.
//!
//! The tree is cut into branches by the factor alone, and each works on rows of its own that its parent adds up in
//! order. So the result does not depend on the number of threads.

use std::iter::repeat_n;

use rayon::prelude::*;

use super::cholesky::Factor;
use super::supernode::Supernode;
use crate::algebra::simd::{copy_row, update_row, vectorised};
use crate::algebra::{Block, Buffer};

/// A subtree with less than one part in this many of the work is not a branch.
const PARTS: usize = 48;
/// Nor is one with fewer entries than this.
const LEAST_WORK: usize = 1 << 13;

pub(super) struct Inverse {
    trunk: Branch,
    /// For each point, the branch that solves for it, and its row there.
    homes: Vec<(usize, usize)>,
    values: Buffer<f64>,
}

/// Supernodes that one thread solves in turn, with their rows numbered afresh.
#[derive(Default)]
struct Branch {
    supernodes: Vec<Supernode>,
    /// The points of its own rows, which come first.
    points: Vec<usize>,
    /// Its other rows, as its parent numbers them.
    shared: Vec<usize>,
    children: Vec<Branch>,
}

impl Inverse {
    pub fn new(Factor { order, supernodes, values }: Factor) -> Self {
        let (top, parents) = (supernodes.len(), parents(&supernodes));
        let forks = forks(&supernodes, &parents);
        // From the top down, so that a parent's branch always has the lower number.
        let (mut branches, mut branch_of) = (vec![(Branch::default(), 0)], vec![0; top + 1]);
        for (index, node) in supernodes.into_iter().enumerate().rev() {
            branch_of[index] = branch_of[parents[index]];
            if forks[index] {
                let shared = node.rows[node.columns..].to_vec();
                branches.push((Branch { shared, ..Branch::default() }, branch_of[index]));
                branch_of[index] = branches.len() - 1;
            }
            branches[branch_of[index]].0.supernodes.push(node);
        }
        let mut numbers = vec![0; order.len()];
        let trunk = loop {
            let (mut branch, parent) = branches.pop().expect("the trunk is last");
            branch.renumber(&order, &mut numbers);
            match branches.get_mut(parent) {
                Some((parent, _)) => parent.children.push(branch),
                None => break branch,
            }
        };
        let mut homes = vec![(0, 0); order.len()];
        for (index, branch) in trunk.family().into_iter().enumerate() {
            branch.points.iter().enumerate().for_each(|(row, &point)| homes[point] = (index, row));
        }
        Self { trunk, homes, values }
    }

    pub fn apply(&self, vectors: &Block<f64>) -> Block<f64> {
        let solutions = self.trunk.backward(&self.values, self.trunk.forward(&self.values, vectors));
        Block::from_rows(vectors.points(), vectors.columns(), |point, to| {
            let (branch, row) = self.homes[point];
            copy_row(to, solutions[branch].row(row));
        })
    }
}

/// Each supernode's parent in the elimination tree. One more number stands for the parent of every root.
fn parents(supernodes: &[Supernode]) -> Vec<usize> {
    let owners: Vec<usize> =
        (0..).zip(supernodes).flat_map(|(index, node)| repeat_n(index, node.columns)).collect();
    supernodes
        .iter()
        .map(|node| node.rows.get(node.columns).map_or(supernodes.len(), |&row| owners[row]))
        .collect()
}

/// Whether each supernode starts a branch: its subtree is large, and so is a sibling's.
fn forks(supernodes: &[Supernode], parents: &[usize]) -> Vec<bool> {
    let top = supernodes.len();
    let mut work: Vec<usize> = supernodes.iter().map(Supernode::size).chain([0]).collect();
    parents.iter().enumerate().for_each(|(node, &parent)| work[parent] += work[node]);
    let is_large = |node: usize| work[node] >= LEAST_WORK.max(work[top] / PARTS);
    let mut large_children = vec![0; top + 1];
    (0..top).filter(|&node| is_large(node)).for_each(|node| large_children[parents[node]] += 1);
    (0..top).map(|node| is_large(node) && large_children[parents[node]] > 1).collect()
}

/// A branch's rows, and its children's.
struct Sides(Block<f64>, Vec<Sides>);

impl Branch {
    /// Puts the supernodes in order, and gives their rows and the children's shared rows this branch's numbers.
    fn renumber(&mut self, order: &[usize], numbers: &mut [usize]) {
        self.supernodes.reverse();
        let own = self.supernodes.iter().flat_map(|node| &node.rows[..node.columns]);
        self.points = own.clone().map(|&row| order[row]).collect();
        own.chain(&self.shared).enumerate().for_each(|(number, &row)| numbers[row] = number);
        let rows = self.supernodes.iter_mut().flat_map(|node| &mut node.rows);
        rows.chain(self.children.iter_mut().flat_map(|child| &mut child.shared))
            .for_each(|row| *row = numbers[*row]);
    }

    /// Itself and its descendants, in the order of [`Self::backward`]'s results.
    fn family(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::family)).collect()
    }

    fn forward(&self, factor: &[f64], vectors: &Block<f64>) -> Sides {
        let children: Vec<Sides> =
            self.children.par_iter().map(|child| child.forward(factor, vectors)).collect();
        let mut sides = Block::zeros(self.points.len() + self.shared.len(), vectors.columns());
        self.points
            .iter()
            .enumerate()
            .for_each(|(row, &point)| copy_row(sides.row_mut(row), vectors.row(point)));
        for (child, Sides(updates, _)) in self.children.iter().zip(&children) {
            for (from, &to) in (child.points.len()..).zip(&child.shared) {
                update_row(sides.row_mut(to), updates.row(from), updates.row(from), |sum, update, _| {
                    sum + update
                });
            }
        }
        self.substitute(factor, &mut sides, true);
        Sides(sides, children)
    }

    fn backward(&self, factor: &[f64], Sides(mut sides, children): Sides) -> Vec<Block<f64>> {
        self.substitute(factor, &mut sides, false);
        let descend = |(child, mut theirs): (&Self, Sides)| {
            for (to, &from) in (child.points.len()..).zip(&child.shared) {
                copy_row(theirs.0.row_mut(to), sides.row(from));
            }
            child.backward(factor, theirs)
        };
        let solved: Vec<_> = self.children.par_iter().zip(children).map(descend).collect();
        std::iter::once(sides).chain(solved.into_iter().flatten()).collect()
    }

    fn substitute(&self, factor: &[f64], sides: &mut Block<f64>, is_forward: bool) {
        let tallest = self.supernodes.iter().map(|node| node.rows.len()).max().unwrap_or(0);
        let (width, sides) = (sides.width(), sides.values_mut());
        let mut scratch = Buffer::zeros(tallest * width);
        vectorised(
            #[inline(always)]
            || {
                if is_forward {
                    for node in &self.supernodes {
                        node.forward(factor, sides, &mut scratch, width);
                    }
                } else {
                    for node in self.supernodes.iter().rev() {
                        node.backward(factor, sides, &mut scratch, width);
                    }
                }
            },
        );
    }
}
