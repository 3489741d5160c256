//! How a given graph was read.

use mscat::{Graph, Listing, Merge, Naming};

use crate::prose::{counted, quoted};

/// The graph's size, and whatever was decided in reading it.
pub fn graph_summary(graph: &Graph) -> String {
    let sizes = graph.components().sizes;
    let isolated = match sizes.iter().filter(|&&size| size == 1).count() {
        0 => String::new(),
        count => format!(", with {}", counted(count, "isolated node")),
    };
    let nodes = match graph.naming() {
        Naming::Column(name) if name.is_empty() => "matched to the signals' row names".into(),
        Naming::Column(name) => format!("matched by name to the column {}", quoted(name)),
        Naming::MatrixRows => "in the order of the matrix's rows".into(),
        Naming::CountedFrom(first) => format!("counted from {first}"),
        Naming::Listed => "those that the edges name".into(),
    };
    let (edges, repeats) = match graph.listing() {
        Listing::OneWay(repeats) => ("are listed one way, and walked both ways", repeats),
        Listing::BothWays(repeats) => ("are the same both ways", repeats),
        Listing::Merged(Merge::Max) => ("have the largest of their weights", 0),
        Listing::Merged(Merge::Sum) => ("have the sum of their weights", 0),
    };
    let repeats = match repeats {
        0 => String::new(),
        count => format!("; {} left out, which `merge_edges=sum` would add", counted(count, "repeat")),
    };
    let weights = if graph.edges().iter().all(|edge| edge.weight == 1.0) { "edge" } else { "weighted edge" };
    format!(
        "{} and {} in {}{isolated}; nodes are {nodes}; edges {edges}{repeats}",
        counted(graph.nodes().len(), "node"),
        counted(graph.edges().len(), weights),
        counted(sizes.len(), "connected component"),
    )
}
