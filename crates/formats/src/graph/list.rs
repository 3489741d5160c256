//! Edge lists.

use std::collections::HashMap;

use ndarray::ArrayView2;

use super::text::{Text, is_number};
use super::{Edge, GraphDialect, GraphFile, GraphFormat, checked_weight, undecided};
use crate::cell;
use crate::column::Column;
use crate::error::{Cause, InFile, Result, excerpt, malformed};

/// What headers call an edge's two nodes, in lower case and without punctuation.
const ENDS: [[&str; 2]; 13] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["fromnodeid", "tonodeid"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["protein1", "protein2"],
    ["gene1", "gene2"],
    ["genea", "geneb"],
    ["cell1", "cell2"],
    ["row", "col"],
    ["u", "v"],
    ["i", "j"],
];
/// What they call its weight. A distance is no weight, so other columns are asked about.
const WEIGHTS: [&str; 9] =
    ["weight", "weights", "w", "combinedscore", "score", "affinity", "similarity", "strength", "value"];

/// The fields of a row that make an edge.
struct Columns {
    ends: [usize; 2],
    weight: Option<usize>,
}

/// Numbers the nodes as they appear.
#[derive(Default)]
struct Builder {
    places: HashMap<String, u32>,
    names: Vec<String>,
    edges: Vec<Edge>,
}

pub(super) fn from_text(text: &Text<'_>, dialect: &GraphDialect) -> Result<GraphFile> {
    let has_header = dialect.header.map_or_else(|| has_header(text), Ok)?;
    let first =
        text.head.get(usize::from(has_header)).ok_or_else(|| Cause::Empty("edges").in_file(text.path))?;
    let header = has_header.then(|| {
        // R's `write.table` puts no field above the row names.
        let unnamed = usize::from(text.head[0].len() + 1 == first.len());
        std::iter::repeat_n(String::new(), unnamed).chain(text.head[0].iter().cloned()).collect::<Vec<_>>()
    });
    let Columns { ends, weight } = Columns::of(header.as_deref(), first, dialect).in_file(text.path)?;
    let expected = header.map_or(first.len(), |names| names.len());
    let mut graph = Builder::default();
    text.for_each_row(has_header.into(), |row| {
        if row.len() != expected {
            return Err(Cause::Ragged { expected, found: row.len() });
        }
        let weight = weight.map_or(Ok(1.0), |column| text.number(&row[column]))?;
        graph.add(ends.map(|column| cell::text(&row[column])), weight)
    })?;
    Ok(graph.finish())
}

pub(super) fn from_array(array: ArrayView2<f64>, dialect: &GraphDialect) -> Result<GraphFile, Cause> {
    let Columns { ends, weight } = Columns::of(None, &vec!["0".into(); array.ncols()], dialect)?;
    let mut graph = Builder::default();
    for (index, row) in array.rows().into_iter().enumerate() {
        let added =
            graph.add(ends.map(|column| row[column].to_string()), weight.map_or(1.0, |column| row[column]));
        added.map_err(|cause| malformed(format!("row {}: {cause}", index + 1)))?;
    }
    Ok(graph.finish())
}

/// Whether a row has one of the usual pairs of names for an edge's nodes.
pub(super) fn names_both_ends(row: &[String]) -> bool {
    named_ends(row).is_some()
}

fn named_ends(header: &[String]) -> Option<[usize; 2]> {
    ENDS.iter().find_map(|[from, to]| Some([position(header, from)?, position(header, to)?]))
}

fn position(header: &[String], wanted: &str) -> Option<usize> {
    let letters = |name: &String| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    header.iter().position(|name| letters(name) == wanted)
}

/// The first row is a header if it differs in kind from the rest, and an edge if its nodes occur again.
fn has_header(text: &Text<'_>) -> Result<bool> {
    let first = &text.head[0];
    let Some(second) = text.head.get(1) else { return Ok(names_both_ends(first)) };
    let is_word_above_number = |column: usize| {
        let is_numeric = |row: &Vec<String>| row.get(column).is_some_and(|field| is_number(field));
        !is_numeric(first) && text.head[1..].iter().all(is_numeric)
    };
    if first.len() + 1 == second.len() || (2..first.len()).any(is_word_above_number) {
        return Ok(true);
    } else if first.len() < 2 || first[2..].iter().any(|field| is_number(field)) {
        return Ok(false);
    }
    let (mut recurs, mut are_numbers) = (false, true);
    text.for_each_row(1, |row| {
        for name in row.iter().take(2).map(cell::text) {
            recurs |= first[..2].contains(&name);
            are_numbers = are_numbers && is_number(&name);
        }
        Ok(())
    })?;
    match first[..2].iter().filter(|name| is_number(name)).count() {
        _ if recurs => Ok(false),
        0 if are_numbers || names_both_ends(first) => Ok(true),
        1.. if are_numbers => Ok(false),
        _ => {
            let [from, to] = [0, 1].map(|end| excerpt(&first[end]));
            let question = format!(
                "{from:?} and {to:?} occur only in the first row, which may be an edge or a header; set \
                 `edge_header=yes` or `edge_header=no`"
            );
            Err(undecided("edge_header", question).in_file(text.path))
        }
    }
}

impl Columns {
    /// `first` is the first edge's row.
    fn of(header: Option<&[String]>, first: &[String], dialect: &GraphDialect) -> Result<Self, Cause> {
        let width = header.unwrap_or(first).len();
        let index = usize::from(header.is_some_and(|names| names[0].is_empty()));
        if width < index + 2 {
            return Err(malformed("an edge list needs two columns, one for each of an edge's nodes"));
        }
        let ends = header.and_then(named_ends).unwrap_or([index, index + 1]);
        let others: Vec<usize> = (index..width).filter(|column| !ends.contains(column)).collect();
        let is_numeric = |&column: &usize| first.get(column).is_some_and(|field| is_number(field));
        let weight = match (dialect.weights.as_deref(), header) {
            (Some("none"), _) => None,
            (Some(stated), _) => Some(find(stated, header.unwrap_or_default(), &others)?),
            (None, Some(names)) => match WEIGHTS.iter().find_map(|name| position(names, name)) {
                Some(column) if others.contains(&column) => Some(column),
                _ => match others.iter().copied().find(is_numeric) {
                    None => None,
                    Some(column) => {
                        let question = format!(
                            "the column {:?} may or may not hold weights, which are larger for closer nodes; name \
                             their column in `edge_weights`, or set `edge_weights=none`",
                            excerpt(&names[column])
                        );
                        return Err(undecided("edge_weights", question));
                    }
                },
            },
            (None, None) if others.len() < 2 && others.iter().all(is_numeric) => others.first().copied(),
            (None, None) => {
                let question = format!(
                    "these rows of {width} fields are neither a square matrix, nor two nodes and a weight; if the \
                     first two are nodes, give the number of the weights' column in `edge_weights`, or set \
                     `edge_weights=none`"
                );
                return Err(undecided("edge_weights", question));
            }
        };
        Ok(Self { ends, weight })
    }
}

/// The column of weights that was stated by name or by number, which must be one of `others`.
fn find(stated: &str, header: &[String], others: &[usize]) -> Result<usize, Cause> {
    let columns: Vec<Column> = header.iter().map(|name| Column::new(name, true)).collect();
    let column = match stated.parse::<usize>() {
        Ok(number) => number.wrapping_sub(1),
        Err(_) => Column::find(&columns, stated)?,
    };
    let refusal =
        || malformed(format!("`edge_weights` is {stated:?}, which is not a column beside the nodes'"));
    others.contains(&column).then_some(column).ok_or_else(refusal)
}

impl Builder {
    fn add(&mut self, ends: [String; 2], weight: f64) -> Result<(), Cause> {
        let [from, to] = ends.map(|name| self.node(name));
        self.edges.push(Edge { from: from?, to: to?, weight: checked_weight(weight)? });
        Ok(())
    }

    fn node(&mut self, mut name: String) -> Result<u32, Cause> {
        if let Some(&place) = self.places.get(&name) {
            return Ok(place);
        } else if name.is_empty() {
            return Err(Cause::MissingValue);
        }
        let written = name.clone();
        // NumPy writes 3 as 3.000000000000000000e+00, and R writes 100000 as 1e+05.
        let is_spelt_out = name.contains("e+") || name.contains('.');
        match name.parse::<f64>() {
            Ok(number) if is_spelt_out && number.fract() == 0.0 => name = number.to_string(),
            Ok(number) if is_spelt_out || name == "NaN" => {
                return Err(malformed(format!("{number} is no node: nodes are names or whole numbers")));
            }
            _ => {}
        }
        let place = *self.places.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() as u32 - 1
        });
        self.places.insert(written, place);
        Ok(place)
    }

    fn finish(self) -> GraphFile {
        GraphFile {
            format: GraphFormat::Edges,
            nodes: self.names.len(),
            names: self.names,
            edges: self.edges,
        }
    }
}
