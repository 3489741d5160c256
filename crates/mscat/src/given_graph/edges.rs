//! From a file's entries to one weight for each pair of nodes.

use mscat_formats::{Edge, GraphFormat};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::GraphError;

/// Weights may differ by this share and be the same, as they do after single precision.
const ROUNDING: f64 = 1e-6;

/// How the entries for one pair of nodes, in either direction, become one weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Merge {
    /// The largest.
    Max,
    /// Their sum.
    Sum,
}

/// How a file gave its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Listing {
    /// Each in one direction, which stands for both. This many rows repeated an earlier one, and were dropped.
    OneWay(usize),
    /// Each in both directions, with one weight. This many rows repeated an earlier one, and were dropped.
    BothWays(usize),
    /// In any way, since they were to be merged.
    Merged(Merge),
}

/// Each edge once, from its lower node to its higher, in order.
pub(super) fn undirected(
    mut entries: Vec<Edge>,
    format: GraphFormat,
    merge: Option<Merge>,
    names: &[String],
) -> Result<(Vec<Edge>, Listing), GraphError> {
    let pair = |edge: &Edge| (edge.from.min(edge.to), edge.from.max(edge.to));
    entries.retain(|edge| edge.weight > 0.0);
    entries.par_sort_by_key(|edge| (pair(edge), edge.from));
    let pairs = || entries.chunk_by(|a, b| pair(a) == pair(b));
    let listing = match merge {
        Some(merge) => Listing::Merged(merge),
        None => listing(pairs(), format, names)?,
    };
    let edge = |entries: &[Edge]| {
        let weights = entries.iter().map(|edge| edge.weight);
        let weight = if merge == Some(Merge::Sum) { weights.sum() } else { weights.fold(0.0, f64::max) };
        let (from, to) = pair(&entries[0]);
        Edge { from, to, weight: weight.min(f64::MAX) }
    };
    Ok((pairs().map(edge).collect(), listing))
}

/// A list may give every edge one way, or every edge both ways. A matrix must do the latter. All else is directed.
fn listing<'a>(
    pairs: impl Iterator<Item = &'a [Edge]> + Clone,
    format: GraphFormat,
    names: &[String],
) -> Result<Listing, GraphError> {
    let runs_both_ways = |entries: &[Edge]| entries[0].from != entries[entries.len() - 1].from;
    let is_both_ways = format == GraphFormat::Matrix || pairs.clone().any(runs_both_ways);
    let mut repeats = 0;
    for entries in pairs {
        let first = entries[0];
        let differs = |weight: f64| (weight - first.weight).abs() > ROUNDING * first.weight;
        let name = |node: u32| names[node as usize].clone();
        let odd = entries.iter().find(|edge| differs(edge.weight));
        let lacks_return = is_both_ways && first.from != first.to && !runs_both_ways(entries);
        if odd.is_some_and(|edge| edge.from == first.from) {
            return Err(GraphError::Repeated { from: name(first.from), to: name(first.to) });
        } else if odd.is_some() || lacks_return {
            let backward = odd.map_or(0.0, |edge| edge.weight);
            return Err(GraphError::Directed {
                from: name(first.from),
                to: name(first.to),
                forward: first.weight,
                backward,
            });
        }
        repeats += entries.len() - 1 - usize::from(runs_both_ways(entries));
    }
    Ok(if is_both_ways { Listing::BothWays(repeats) } else { Listing::OneWay(repeats) })
}
