//! The options that give a graph, in place of points.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[cfg(feature = "clap")]
use super::values::one_of;
use super::values::{given, path_as_text};
use super::{Error, MethodName, MethodOptions, Result};
use crate::formats::{GraphDialect, GraphFormat, Header};
use crate::{GraphSettings, GraphSource, LaplacianKind, Merge};

const SUBJECT: &str = "a `graph`, which has a walk of its own";

/// A graph's file, and what its content may leave open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Graph"))]
#[serde(default)]
pub struct GraphOptions {
    /// A graph to walk on: an edge list, or an adjacency matrix (CSV, NPY, Matrix Market). The other files then hold
    /// signals, one row per node [default signals: degree and clustering]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(serialize_with = "path_as_text")]
    pub graph: Option<PathBuf>,
    /// What that file holds [default: from the content]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", value_parser = one_of::<GraphFormat>(["edges", "matrix"])))]
    pub graph_format: Option<GraphFormat>,
    /// Whether an edge list's first line names its columns: yes or no [default: from the content]
    #[cfg_attr(feature = "clap", arg(long, value_name = "ANSWER"))]
    pub edge_header: Option<Header>,
    /// An edge list's column of weights, by name or by number, or none [default: weight or the like, or the third]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub edge_weights: Option<String>,
    /// The number that an edge list gives to the first node: 0 or 1 [default: from the content]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NUMBER"))]
    pub first_node: Option<usize>,
    /// Make one weight of the entries for a pair of nodes, as a directed graph needs
    #[cfg_attr(feature = "clap", arg(long, value_name = "HOW", value_parser = one_of::<Merge>(["max", "sum"])))]
    pub merge_edges: Option<Merge>,
}

impl GraphOptions {
    /// The graph, if one was given. An option of the method that it would ignore is an error.
    pub fn source(&self, method: &MethodOptions) -> Result<Option<GraphSource>> {
        let Some(path) = &self.graph else {
            return Error::refuse(given(self), "points; it is for a `graph`").map(|()| None);
        };
        let method = MethodOptions {
            method: method.method.filter(|&name| name != MethodName::Markov),
            ..method.clone()
        };
        Error::refuse(given(&method), SUBJECT)?;
        self.source_at(path).map(Some)
    }

    /// The graph in this file, which stands for `graph`.
    pub fn source_at(&self, path: &Path) -> Result<GraphSource> {
        if let Some(Header::Line(_)) = self.edge_header {
            return Err(Error::value("edge_header", "give yes or no"));
        }
        let header = self.edge_header.map(|header| header == Header::Yes);
        let dialect = GraphDialect { format: self.graph_format, header, weights: self.edge_weights.clone() };
        let settings = GraphSettings { first_node: self.first_node, merge: self.merge_edges };
        Ok(GraphSource { path: path.to_owned(), dialect, settings })
    }

    /// The settings for a matrix in memory. An option that only a file has is an error.
    pub fn settings_of_matrix(&self) -> Result<GraphSettings> {
        Error::refuse(given(&Self { merge_edges: None, ..self.clone() }), "a matrix")?;
        Ok(GraphSettings { first_node: None, merge: self.merge_edges })
    }
}

impl MethodOptions {
    /// The Laplacian of a graph's spectrum. Any option but that and the number of eigenpairs is an error.
    pub fn graph_laplacian(&self) -> Result<LaplacianKind> {
        let method = self.method.filter(|&name| name != MethodName::Spectral);
        Error::refuse(
            given(&Self { method, laplacian: None, eigenpairs: None, ..self.clone() }),
            "a `graph`",
        )?;
        Ok(self.laplacian.unwrap_or_default())
    }
}
