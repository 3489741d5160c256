//! A graph's file, and how to read it.

use std::path::PathBuf;

use mscat_formats::{GraphDialect, read_graph};
use serde::{Deserialize, Serialize};

use super::{Graph, GraphError, Merge, RowNames};

/// How a file's nodes and edges are taken. What is left as `None` is settled from the data, or asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GraphSettings {
    /// The number that an edge list gives to the first row of the signals: 0 or 1.
    pub first_node: Option<usize>,
    /// How the entries for one pair of nodes become one weight, where they disagree.
    pub merge: Option<Merge>,
}

/// A graph in a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GraphSource {
    /// An edge list or an adjacency matrix.
    pub path: PathBuf,
    /// How the file is laid out.
    pub dialect: GraphDialect,
    /// What its nodes and edges mean.
    pub settings: GraphSettings,
}

impl GraphSource {
    /// Reads the graph. Given the rows of some signals, its nodes are those rows, in their order.
    pub fn read(&self, rows: Option<&RowNames>) -> Result<Graph, GraphError> {
        Graph::new(read_graph(&self.path, &self.dialect)?, &self.settings, rows)
            .map_err(|cause| GraphError::In { path: self.path.clone(), cause: cause.into() })
    }
}
