//! Which row of the signals each of a file's nodes is.

use std::collections::{HashMap, HashSet};

use mscat_formats::{GraphFile, GraphFormat, TextColumn};
use serde::{Deserialize, Serialize};

use super::GraphError;

/// The rows of a table of signals.
#[derive(Clone, Debug, Default)]
pub struct RowNames {
    /// How many there are.
    pub count: usize,
    /// The columns that may name them, as [`Preparation::row_names`](mscat_cells::Preparation::row_names) gives.
    pub columns: Vec<TextColumn>,
}

/// How a graph's nodes were put in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Naming {
    /// By their names, in this column of the signals.
    Column(String),
    /// By the rows of a matrix.
    MatrixRows,
    /// By their numbers, of which this is the first. Those that are in no edge are isolated.
    CountedFrom(usize),
    /// As an edge list names them. There are no others.
    Listed,
}

/// A graph's nodes in their final order.
pub(super) struct Nodes {
    pub names: Vec<String>,
    /// The place among those of each of the file's nodes.
    pub places: Vec<u32>,
    pub naming: Naming,
    /// Whether the names are those of the signals' rows, which the graph's file does not know.
    pub has_borrowed_names: bool,
}

impl RowNames {
    /// The column that holds most of these names, and the first name that it lacks; none if no column holds any.
    fn closest<'a>(&self, names: &'a [String]) -> Option<(&TextColumn, Option<&'a String>)> {
        let wanted: HashSet<&String> = names.iter().collect();
        let held = |column: &TextColumn| {
            column.values.iter().filter(|name| wanted.contains(name)).collect::<HashSet<_>>().len()
        };
        let columns = self.usable().map(|column| (held(column), column)).filter(|&(held, _)| held > 0);
        let (_, column) = columns.rev().max_by_key(|&(held, _)| held)?;
        let values: HashSet<&String> = column.values.iter().collect();
        Some((column, names.iter().find(|name| !values.contains(name))))
    }

    /// An index that only counts the rows, as pandas and R write one, says nothing of the nodes.
    fn usable(&self) -> impl DoubleEndedIterator<Item = &TextColumn> {
        let is_index = |column: &TextColumn| column.name.is_empty() && counts(&column.values);
        self.columns.iter().filter(move |column| column.values.len() == self.count && !is_index(column))
    }

    /// The row of each of these names, if a column holds them all. One that holds only some is an error, unless it
    /// merely counts the rows.
    pub(super) fn find(&self, names: &[String]) -> Result<Option<(&TextColumn, Vec<u32>)>, GraphError> {
        let column = match self.closest(names) {
            Some((column, None)) => column,
            Some((column, Some(name))) if !counts(&column.values) && repeated(column).is_none() => {
                return Err(GraphError::Unmatched(name.clone()));
            }
            _ => return Ok(None),
        };
        if let Some(name) = repeated(column) {
            return Err(GraphError::RepeatedRow(name.clone()));
        }
        let rows: HashMap<&String, u32> = column.values.iter().zip(0..).collect();
        Ok(Some((column, names.iter().map(|name| rows[name]).collect())))
    }
}

impl Nodes {
    pub fn of(
        file: &GraphFile,
        first_node: Option<usize>,
        rows: Option<&RowNames>,
    ) -> Result<Self, GraphError> {
        let is_matrix = file.format == GraphFormat::Matrix;
        let numbers: Option<Vec<usize>> = file.names.iter().map(|name| whole_number(name)).collect();
        let mut nodes = match (numbers.filter(|_| !is_matrix), first_node) {
            (Some(numbers), Some(first @ 0..=1)) => Self::counted(&numbers, first, rows)?,
            (_, Some(first)) => return Err(GraphError::NotCounted(first)),
            _ if is_matrix => Self::of_matrix(file, rows)?,
            (numbers, None) => Self::of_list(&file.names, numbers, rows)?,
        };
        let is_unnamed = matches!(nodes.naming, Naming::CountedFrom(_))
            || (nodes.naming == Naming::MatrixRows && file.names.is_empty());
        let gives_names = |column: &&TextColumn| repeated(column).is_none() && !counts(&column.values);
        if let Some(column) = rows.filter(|_| is_unnamed).and_then(|rows| rows.usable().find(gives_names)) {
            nodes.names.clone_from(&column.values);
            nodes.has_borrowed_names = true;
        }
        Ok(nodes)
    }

    fn of_matrix(file: &GraphFile, rows: Option<&RowNames>) -> Result<Self, GraphError> {
        let mut names = if file.names.is_empty() { numbered(0, file.nodes) } else { file.names.clone() };
        if let Some(rows) = rows {
            if rows.count != file.nodes {
                return Err(GraphError::Count { nodes: file.nodes, rows: rows.count });
            }
            let from_one = numbered(1, file.nodes);
            if file.names.is_empty() && matches!(rows.closest(&from_one), Some((_, None))) {
                names = from_one;
            }
            // Other numbers beside a matrix without names are identifiers of the user's own.
            let is_named = !file.names.is_empty() || matches!(rows.closest(&names), Some((_, None)));
            if is_named && let Some(found) = rows.find(&names)? {
                return Ok(Self::matched(found));
            }
        }
        Ok(Self::new(names, (0..file.nodes as u32).collect(), Naming::MatrixRows))
    }

    fn of_list(
        names: &[String],
        numbers: Option<Vec<usize>>,
        rows: Option<&RowNames>,
    ) -> Result<Self, GraphError> {
        if let Some(found) = rows.map(|rows| rows.find(names)).transpose()?.flatten() {
            return Ok(Self::matched(found));
        }
        let Some(numbers) = numbers else {
            return match rows {
                Some(_) => Err(GraphError::Unmatched(names[0].clone())),
                None => Ok(Self::new(names.to_vec(), (0..names.len() as u32).collect(), Naming::Listed)),
            };
        };
        let lowest = numbers.iter().copied().min().unwrap_or(0);
        let highest = numbers.iter().copied().max().unwrap_or(0);
        match rows {
            Some(rows) if lowest > 0 && highest < rows.count => {
                Err(GraphError::FirstNode { rows: rows.count })
            }
            Some(_) => Self::counted(&numbers, lowest.min(1), rows),
            None if lowest <= 1 && highest < 2 * numbers.len() => Self::counted(&numbers, lowest, None),
            // Numbers that leave most others out are identifiers, as those of genes are.
            None => {
                let mut sorted = numbers.clone();
                sorted.sort_unstable();
                let places = numbers
                    .iter()
                    .map(|number| sorted.partition_point(|other| other < number) as u32)
                    .collect();
                Ok(Self::new(sorted.iter().map(usize::to_string).collect(), places, Naming::Listed))
            }
        }
    }

    fn counted(numbers: &[usize], first: usize, rows: Option<&RowNames>) -> Result<Self, GraphError> {
        let (most, what) = match rows {
            Some(rows) => (rows.count, "rows of the signals"),
            None => (GraphFile::MOST_NODES, "nodes that a graph may have"),
        };
        let place = |&node: &usize| match node.checked_sub(first).filter(|&place| place < most) {
            Some(place) => Ok(place as u32),
            None => Err(GraphError::Beyond { first, node, rows: most, what }),
        };
        let places: Vec<u32> = numbers.iter().map(place).collect::<Result<_, _>>()?;
        let count =
            rows.map_or_else(|| places.iter().max().map_or(0, |&last| last as usize + 1), |rows| rows.count);
        Ok(Self::new(numbered(first, count), places, Naming::CountedFrom(first)))
    }

    fn matched((column, places): (&TextColumn, Vec<u32>)) -> Self {
        Self::new(column.values.clone(), places, Naming::Column(column.name.clone()))
    }

    fn new(names: Vec<String>, places: Vec<u32>, naming: Naming) -> Self {
        Self { names, places, naming, has_borrowed_names: false }
    }
}

/// `007` is a name, and not the number 7.
fn whole_number(name: &str) -> Option<usize> {
    name.parse().ok().filter(|number: &usize| number.to_string() == name)
}

fn numbered(first: usize, count: usize) -> Vec<String> {
    (first..first + count).map(|number| number.to_string()).collect()
}

/// Whether these are the numbers from 0, or from 1, in order.
pub(super) fn counts(names: &[String]) -> bool {
    [0, 1]
        .into_iter()
        .any(|first| names.iter().zip(first..).all(|(name, number)| whole_number(name) == Some(number)))
}

fn repeated(column: &TextColumn) -> Option<&String> {
    let mut seen = HashSet::with_capacity(column.values.len());
    column.values.iter().find(|&name| !seen.insert(name))
}
