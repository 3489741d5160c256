//! Connected components, and consistent signs within them.

use sprs::{CsMatViewI, SpIndex};

/// The connected components of a graph.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConnectedComponents {
    /// Each vertex's component. They are numbered in the order of their first vertices.
    pub labels: Vec<usize>,
    /// The number of vertices in each component.
    pub sizes: Vec<usize>,
}

/// The components of the graph whose edges are the non-zero entries of a square matrix.
pub fn connected_components<I: SpIndex>(matrix: CsMatViewI<f64, I, usize>) -> ConnectedComponents {
    let mut forest = UnionFind::new(matrix.rows());
    for (row, entries) in matrix.outer_iterator().enumerate() {
        for (column, _) in entries.iter().filter(|entry| *entry.1 != 0.0) {
            forest.join(row, column, false);
        }
    }
    forest.components()
}

/// Union-find with path halving, in which each member also knows whether its sign is opposite to its root's.
pub(crate) struct UnionFind(Vec<(u32, bool)>);

impl UnionFind {
    pub fn new(members: usize) -> Self {
        Self((0..members as u32).map(|member| (member, false)).collect())
    }

    /// The least member of the set, and whether this one is opposite to it.
    pub fn root(&mut self, mut member: usize) -> (usize, bool) {
        let mut opposite = false;
        while self.0[member].0 as usize != member {
            let (parent, step) = self.0[member];
            let (grandparent, further) = self.0[parent as usize];
            self.0[member] = (grandparent, step ^ further);
            opposite ^= step ^ further;
            member = grandparent as usize;
        }
        (member, opposite)
    }

    /// Does nothing if the two are in one set already.
    pub fn join(&mut self, a: usize, b: usize, opposite: bool) {
        let ((a, a_opposite), (b, b_opposite)) = (self.root(a), self.root(b));
        if a != b {
            self.0[a.max(b)] = (a.min(b) as u32, opposite ^ a_opposite ^ b_opposite);
        }
    }

    pub fn components(&mut self) -> ConnectedComponents {
        let (mut labels, mut sizes) = (Vec::with_capacity(self.0.len()), Vec::new());
        for member in 0..self.0.len() {
            let label = labels.get(self.root(member).0).copied().unwrap_or(sizes.len());
            if label == sizes.len() {
                sizes.push(0);
            }
            sizes[label] += 1;
            labels.push(label);
        }
        ConnectedComponents { labels, sizes }
    }
}
