//! Graphs, as edge lists and as adjacency matrices.

mod layout;
mod list;
mod market;
mod matrix;
mod text;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::array::ArrayFile;
use crate::error::{Cause, InFile, Result, malformed};
use crate::format::Format;
use crate::input::Input;
use crate::market::BANNER;

/// How a file lays out a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GraphFormat {
    /// One row per edge: its two nodes, and perhaps its weight.
    Edges,
    /// One row and one column per node.
    Matrix,
}

/// What is known of a graph's file beforehand. Whatever is `None` is decided from its content, or asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GraphDialect {
    /// Whether it is an edge list or a matrix. The option is `graph_format`.
    pub format: Option<GraphFormat>,
    /// Whether an edge list's first row names its columns. The option is `edge_header`.
    pub header: Option<bool>,
    /// An edge list's column of weights, by name or by number from 1, or `none`. The option is `edge_weights`.
    pub weights: Option<String>,
}

/// One row of an edge list, or one entry of a matrix.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, u32, f64)", into = "(u32, u32, f64)")]
pub struct Edge {
    /// The first node, or the row.
    pub from: u32,
    /// The second node, or the column.
    pub to: u32,
    /// Finite and not negative.
    pub weight: f64,
}

/// A graph as its file has it. Its edges may be repeated, and may run one way or both.
#[derive(Debug, Clone, PartialEq)]
pub struct GraphFile {
    /// What the file was found to be.
    pub format: GraphFormat,
    /// The number of nodes: a matrix's rows, or the different names in an edge list.
    pub nodes: usize,
    /// Their names, in the order in which they first appear; none for a matrix without names.
    pub names: Vec<String>,
    /// The edges, whose ends count the nodes from 0.
    pub edges: Vec<Edge>,
}

impl GraphFile {
    /// The most nodes of a graph.
    pub const MOST_NODES: usize = 1 << 25;
}

/// Reads an edge list or an adjacency matrix, from text, NPY or Matrix Market's format.
pub fn read_graph(path: impl AsRef<Path>, dialect: &GraphDialect) -> Result<GraphFile> {
    let recognise = |start: &[u8], path: &Path| match start.starts_with(BANNER) {
        true => Ok(Format::Text),
        false => Format::recognise(start, path),
    };
    let input = Input::open_as(path.as_ref(), recognise)?;
    let path = &input.path.clone();
    let graph = match input.format {
        Format::Npy => from_array(ArrayFile::open(input)?.read()?, dialect).in_file(path)?,
        Format::Text => match input.whole_text()? {
            bytes if bytes.starts_with(BANNER) => market::read(&bytes, path)?,
            bytes => from_text(&text::Text::new(bytes, path)?, dialect)?,
        },
        _ => {
            return Err(Cause::Unsupported("a graph must be text, NPY or Matrix Market".into()).in_file(path));
        }
    };
    let is_for_lists = dialect.header.is_some() || dialect.weights.is_some();
    let refusal = match (graph.format, dialect.format) {
        (GraphFormat::Matrix, Some(GraphFormat::Edges)) => "this is a matrix; leave out `graph_format`",
        (GraphFormat::Matrix, _) if is_for_lists => {
            "this is a matrix; leave out `edge_header` and `edge_weights`"
        }
        _ => return check_nodes(graph.nodes).map(|()| graph).in_file(path),
    };
    Err(malformed(refusal).in_file(path))
}

fn from_text(text: &text::Text<'_>, dialect: &GraphDialect) -> Result<GraphFile> {
    match layout::of_text(text, dialect).in_file(text.path)? {
        Some(margins) => matrix::from_text(text, margins),
        None => list::from_text(text, dialect),
    }
}

fn from_array(array: ndarray::ArrayD<f64>, dialect: &GraphDialect) -> Result<GraphFile, Cause> {
    let shape = array.shape().to_vec();
    let refusal = |_| malformed(format!("an array of shape {shape:?} is neither an edge list nor a matrix"));
    let array = array.into_dimensionality().map_err(refusal)?;
    match layout::of_array(array.view(), dialect)? {
        GraphFormat::Matrix => matrix::from_array(array.view()),
        // PyTorch Geometric keeps one column per edge.
        GraphFormat::Edges if array.nrows() == 2 && array.ncols() > 3 => list::from_array(array.t(), dialect),
        GraphFormat::Edges => list::from_array(array.view(), dialect),
    }
}

fn check_nodes(count: usize) -> Result<(), Cause> {
    match count {
        0 => Err(Cause::Empty("edges")),
        1..=GraphFile::MOST_NODES => Ok(()),
        _ => Err(Cause::TooLarge { limit: GraphFile::MOST_NODES as u64, unit: "nodes" }),
    }
}

fn checked_weight(weight: f64) -> Result<f64, Cause> {
    match weight {
        _ if !weight.is_finite() => Err(Cause::NotFinite(weight)),
        ..0.0 => {
            Err(malformed(format!("the weight is {weight}, but a walk needs weights that are not negative")))
        }
        _ => Ok(weight),
    }
}

fn undecided(option: &'static str, question: impl Into<String>) -> Cause {
    Cause::Undecided { question: question.into(), option }
}

impl From<(u32, u32, f64)> for Edge {
    fn from((from, to, weight): (u32, u32, f64)) -> Self {
        Self { from, to, weight }
    }
}

impl From<Edge> for (u32, u32, f64) {
    fn from(edge: Edge) -> Self {
        (edge.from, edge.to, edge.weight)
    }
}
