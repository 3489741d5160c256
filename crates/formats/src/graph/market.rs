//! Adjacency matrices in Matrix Market's format (Boisvert, Pozo and Remington, 1996), sparse or dense.

use std::path::Path;

use super::{Edge, GraphFile, GraphFormat, check_nodes, checked_weight};
use crate::cell;
use crate::error::{Cause, InFile, Result, excerpt, malformed};

/// What the first line declares.
struct Banner {
    is_sparse: bool,
    has_weights: bool,
    /// Whether only the lower triangle is stored.
    is_symmetric: bool,
}

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<GraphFile> {
    let at = |line: u64| move |cause: Cause| cause.in_file(path).at_line(line);
    let mut lines = (1..).zip(bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii));
    let banner = Banner::of(lines.next().unwrap_or_default().1).map_err(at(1))?;
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && line[0] != b'%');
    let (number, size) =
        lines.next().ok_or(malformed("the file is truncated: it has no size")).in_file(path)?;
    let (nodes, claimed) = banner.size(size).map_err(at(number))?;

    // A dense matrix is stored column by column.
    let rows = |column: u32| if banner.is_symmetric { column } else { 0 }..nodes;
    let mut places = (0..nodes).flat_map(|column| rows(column).map(move |row| [row, column]));
    let mut edges = Vec::new();
    let mut found = 0;
    for (number, line) in lines {
        let place = if banner.is_sparse { None } else { Some(places.next().unwrap_or_default()) };
        let edge = banner.entry(line, place, nodes).map_err(at(number))?;
        found += 1;
        if edge.weight > 0.0 {
            let mirror = Edge { from: edge.to, to: edge.from, ..edge };
            edges.extend([edge].into_iter().chain((banner.is_symmetric && mirror != edge).then_some(mirror)));
        }
    }
    if found != claimed {
        let message = format!("the file is truncated or miscounted: it has {found} of {claimed} entries");
        return Err(malformed(message).in_file(path));
    }
    Ok(GraphFile { format: GraphFormat::Matrix, nodes: nodes as usize, names: Vec::new(), edges })
}

impl Banner {
    fn of(line: &[u8]) -> Result<Self, Cause> {
        let line = String::from_utf8_lossy(line).to_lowercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [
                _,
                "matrix",
                storage @ ("coordinate" | "array"),
                field @ ("real" | "integer" | "unsigned-integer" | "pattern"),
                symmetry @ ("general" | "symmetric"),
            ] => Ok(Self {
                is_sparse: storage == "coordinate",
                has_weights: field != "pattern",
                is_symmetric: symmetry == "symmetric",
            }),
            _ => Err(Cause::Unsupported(format!("a matrix of the kind {:?} is no graph", excerpt(&line)))),
        }
    }

    /// The nodes, and the entries that are to follow.
    fn size(&self, line: &[u8]) -> Result<(u32, u64), Cause> {
        let [rows, columns, entries] =
            numbers(line, if self.is_sparse { 3 } else { 2 })?.map(|count| count as u64);
        if rows != columns {
            return Err(malformed(format!("the matrix is {rows} x {columns}, but a graph's must be square")));
        }
        check_nodes(rows as usize)?;
        let stored = if self.is_symmetric { rows * (rows + 1) / 2 } else { rows * rows };
        Ok((rows as u32, if self.is_sparse { entries } else { stored }))
    }

    /// `place` is the row and column of a dense matrix's entry.
    fn entry(&self, line: &[u8], place: Option<[u32; 2]>, nodes: u32) -> Result<Edge, Cause> {
        if let Some([from, to]) = place {
            return Ok(Edge { from, to, weight: checked_weight(numbers(line, 1)?[0])? });
        }
        let [row, column, weight] = numbers(line, 2 + usize::from(self.has_weights))?;
        let index = |number: f64| match number as u32 {
            index if f64::from(index) == number && (1..=nodes).contains(&index) => Ok(index - 1),
            _ => Err(malformed(format!("the index {number} is outside 1 to {nodes}"))),
        };
        Ok(Edge { from: index(row)?, to: index(column)?, weight: checked_weight(weight)? })
    }
}

/// A line's `expected` numbers, and then ones.
fn numbers(line: &[u8], expected: usize) -> Result<[f64; 3], Cause> {
    let mut numbers = [1.0; 3];
    let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let found = words.clone().count();
    if found != expected {
        return Err(Cause::Ragged { expected, found });
    }
    for (number, word) in numbers.iter_mut().zip(words) {
        *number = cell::number(word, false)?;
    }
    Ok(numbers)
}
