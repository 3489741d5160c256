//! Adjacency matrices in Matrix Market's format.

use std::path::Path;

use super::{Edge, GraphFile, GraphFormat, check_nodes, checked_weight};
use crate::error::{Cause, Result, malformed};
use crate::market::{self, Banner, Entries};

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<GraphFile> {
    let mut graph = GraphFile { format: GraphFormat::Matrix, nodes: 0, names: Vec::new(), edges: Vec::new() };
    market::read(bytes, path, &mut graph)?;
    Ok(graph)
}

impl Entries for GraphFile {
    fn accept(banner: Option<Banner>, kind: &str) -> Result<Banner, Cause> {
        banner.ok_or_else(|| Cause::Unsupported(format!("a matrix of the kind {kind:?} is no graph")))
    }

    fn reserve(&mut self, [rows, columns]: [u64; 2], _: u64) -> Result<(), Cause> {
        if rows != columns {
            return Err(malformed(format!("the matrix is {rows} x {columns}, but a graph's must be square")));
        }
        self.nodes = rows as usize;
        check_nodes(self.nodes)
    }

    fn add(&mut self, [from, to]: [u32; 2], weight: f64) -> Result<(), Cause> {
        if checked_weight(weight)? > 0.0 {
            self.edges.push(Edge { from, to, weight });
        }
        Ok(())
    }
}
