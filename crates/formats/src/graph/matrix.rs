//! Dense adjacency matrices.

use std::collections::HashMap;

use ndarray::ArrayView2;

use super::text::Text;
use super::{Edge, GraphFile, GraphFormat, checked_weight};
use crate::cell;
use crate::error::{Cause, InFile, Result, malformed};

/// Where a matrix names its nodes.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    pub header: bool,
    pub row_names: bool,
}

pub(super) fn from_text(text: &Text<'_>, margins: Margins) -> Result<GraphFile> {
    let nodes = text.rows - usize::from(margins.header);
    let expected = nodes + usize::from(margins.row_names);
    let (mut names, mut edges) = (Vec::new(), Vec::new());
    let mut from = 0;
    text.for_each_row(margins.header.into(), |row| {
        if row.len() != expected {
            return Err(Cause::Ragged { expected, found: row.len() });
        }
        names.extend(margins.row_names.then(|| cell::text(&row[0])));
        for (to, field) in (0..).zip(row.iter().skip(margins.row_names.into())) {
            let weight = checked_weight(text.number(field)?)?;
            edges.extend((weight > 0.0).then_some(Edge { from, to, weight }));
        }
        from += 1;
        Ok(())
    })?;
    if margins.header {
        let header = &text.head[0];
        let ragged = || Cause::Ragged { expected, found: header.len() }.in_file(text.path).at_line(1);
        let columns = &header[header.len().checked_sub(nodes).ok_or_else(ragged)?..];
        match margins.row_names {
            true => match_columns(&mut edges, &names, columns).in_file(text.path)?,
            false => names = columns.to_vec(),
        }
    }
    places(&names).in_file(text.path)?;
    Ok(GraphFile { format: GraphFormat::Matrix, nodes, names, edges })
}

pub(super) fn from_array(array: ArrayView2<f64>) -> Result<GraphFile, Cause> {
    let mut edges = Vec::new();
    for ((row, column), &weight) in array.indexed_iter().filter(|(_, weight)| **weight != 0.0) {
        let located = |cause| malformed(format!("row {}, column {}: {cause}", row + 1, column + 1));
        edges.push(Edge {
            from: row as u32,
            to: column as u32,
            weight: checked_weight(weight).map_err(located)?,
        });
    }
    Ok(GraphFile { format: GraphFormat::Matrix, nodes: array.nrows(), names: Vec::new(), edges })
}

/// Puts the columns in the rows' order, if they have the rows' names. Otherwise they are in that order already, under
/// names such as `V1`, or `HLA.DR` for `HLA-DR`, which is how R writes them.
fn match_columns(edges: &mut [Edge], rows: &[String], columns: &[String]) -> Result<(), Cause> {
    let (row_of, column_of) = (places(rows)?, places(columns)?);
    let matched: Vec<Option<u32>> = columns.iter().map(|name| row_of.get(name.as_str()).copied()).collect();
    if let Some(order) = matched.iter().copied().collect::<Option<Vec<u32>>>() {
        edges.iter_mut().for_each(|edge| edge.to = order[edge.to as usize]);
    } else if (0..).zip(&matched).any(|(column, row)| row.is_some_and(|row| row != column)) {
        let lacking =
            rows.iter().find(|name| !column_of.contains_key(name.as_str())).cloned().unwrap_or_default();
        return Err(malformed(format!(
            "the rows and the columns name different nodes: {lacking:?} has no column"
        )));
    }
    Ok(())
}

fn places(names: &[String]) -> Result<HashMap<&str, u32>, Cause> {
    let mut places = HashMap::with_capacity(names.len());
    match (0..).zip(names).find(|&(place, name)| places.insert(name.as_str(), place).is_some()) {
        Some((_, name)) => Err(Cause::Repeated(name.clone())),
        None => Ok(places),
    }
}
