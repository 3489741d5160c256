use std::path::PathBuf;

/// Why a graph could not be built, or matched with its signals. A message writes options in backticks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum GraphError {
    #[error(transparent)]
    File(#[from] mscat_formats::Error),
    #[error("{}: {cause}", path.display())]
    In {
        path: PathBuf,
        #[source]
        cause: Box<GraphError>,
    },
    #[error(
        "the edge from node {from} to node {to} has the weight {weight}, but a graph of {nodes} nodes needs \
             nodes below that number, and weights that are finite and not negative"
    )]
    Edge { from: u32, to: u32, weight: f64, nodes: usize },
    #[error(
        "the graph is directed: {from:?} to {to:?} has the weight {forward}, and the way back {backward}. The \
             walk needs one weight for both; set `merge_edges=max` or `merge_edges=sum`"
    )]
    Directed { from: String, to: String, forward: f64, backward: f64 },
    #[error(
        "the edge from {from:?} to {to:?} is listed with different weights; set `merge_edges=max` or \
             `merge_edges=sum`"
    )]
    Repeated { from: String, to: String },
    #[error(
        "the signals have {rows} rows, and the edges name neither node 0 nor node {rows}, so nodes could be \
             counted from either; set `first_node=0` or `first_node=1`"
    )]
    FirstNode { rows: usize },
    #[error("`first_node` is {0}, but must be 0 or 1, and is only for an edge list whose nodes are numbers")]
    NotCounted(usize),
    #[error("counted from {first}, the edges name node {node}, which is not among the {rows} {what}")]
    Beyond { first: usize, node: usize, rows: usize, what: &'static str },
    #[error("the graph has {nodes} nodes, but the signals have {rows} rows")]
    Count { nodes: usize, rows: usize },
    #[error(
        "no row of the signals is named {0:?}, as a node of the graph is; the signals need a column that names \
             every node"
    )]
    Unmatched(String),
    #[error("two rows of the signals are named {0:?}")]
    RepeatedRow(String),
    #[error(
        "its rows are named in another order than the first sample's, and the graph has no names to tell which \
             order is right"
    )]
    Reordered,
    #[error("a graph has no shape; for `signals` give a file or diracs:COUNT, or leave it out")]
    NoShape,
    #[error(transparent)]
    Transform(#[from] crate::TransformError),
}

impl GraphError {
    /// The option that would settle the question.
    pub fn option(&self) -> Option<&'static str> {
        match self {
            Self::In { cause, .. } => cause.option(),
            Self::File(mscat_formats::Error {
                cause: mscat_formats::Cause::Undecided { option, .. },
                ..
            }) => Some(option),
            Self::Directed { .. } | Self::Repeated { .. } => Some("merge_edges"),
            Self::FirstNode { .. } | Self::NotCounted(_) => Some("first_node"),
            Self::NoShape => Some("signals"),
            _ => None,
        }
    }
}
