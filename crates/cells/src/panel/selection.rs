//! Which cells of a file are kept: by filters, by gates, and for holding finite values.

use ndarray::Array2;

use crate::FEWEST_CELLS;
use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::source::{Coded, Columns, Head};

/// At most one cell in this many may be left out for a value that is not finite.
const STRAY: usize = 20;

/// A condition, with where its column is among those that are read.
pub(super) struct Test<'a> {
    pub condition: &'a Condition,
    pub column: usize,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Dense(usize),
    Text(usize),
}

impl<'a> Test<'a> {
    /// Finds the condition's column, and adds it to those that are to be read.
    pub fn new(
        condition: &'a Condition,
        head: &Head,
        is_literal: bool,
        wanted: &mut Columns,
    ) -> Result<Self> {
        let name = &condition.column;
        let column = if is_literal { head.layout.search(name, true) } else { head.layout.find_tested(name) }?;
        let place = match head.is_numeric(column) && condition.on_numbers().is_some() {
            true => Place::Dense(wanted.dense_place(column)),
            false => Place::Text(wanted.text_place(column)),
        };
        Ok(Self { condition, column, place })
    }

    /// Takes out the cells that fail.
    pub fn apply(&self, cells: &mut Vec<usize>, dense: &Array2<f64>, text: &[Coded]) -> Result<()> {
        match self.place {
            Place::Dense(place) => {
                let admits = self.condition.on_numbers().expect("tested when it was placed");
                cells.retain(|&cell| admits(dense[(cell, place)]));
            }
            Place::Text(place) => {
                let Coded { levels, codes } = &text[place];
                let verdicts =
                    levels.iter().map(|level| self.condition.admits(level)).collect::<Result<Vec<_>>>()?;
                cells.retain(|&cell| verdicts[codes[cell] as usize]);
            }
        }
        Ok(())
    }
}

/// A value that is missing or not finite.
pub(super) struct Fault {
    pub cell: usize,
    pub column: usize,
    pub value: f64,
}

/// Takes out of the rising `cells` those with a fault, and counts them. `rows` gives each cell's row in the file.
///
/// It is an error if they are more than strays or, where the reading is strict, if there are any.
pub(super) fn leave_out(
    cells: &mut Vec<usize>,
    faults: &[Fault],
    head: &Head,
    rows: &[usize],
    is_strict: bool,
) -> Result<usize> {
    let Some(first) = faults.iter().min_by_key(|fault| fault.cell) else { return Ok(0) };
    let name = |column: usize| head.layout.columns[column].name.clone();
    if is_strict {
        let requirement = "values must be finite";
        return Err(Error::Value {
            row: rows[first.cell],
            marker: name(first.column),
            value: first.value,
            requirement,
        });
    }
    let (mut counts, mut is_faulty) = (vec![0; head.layout.columns.len()], vec![false; rows.len()]);
    for fault in faults {
        counts[fault.column] += 1;
        is_faulty[fault.cell] = true;
    }
    let all = cells.len();
    cells.retain(|&cell| !is_faulty[cell]);
    let lost = all - cells.len();
    let blank: Vec<String> = (0..counts.len()).filter(|&column| counts[column] == all).map(name).collect();
    if all < FEWEST_CELLS || lost == 1 || STRAY * lost <= all {
        Ok(lost)
    } else if blank.is_empty() {
        let worst =
            faults.iter().min_by_key(|fault| (all - counts[fault.column], fault.cell)).unwrap_or(first);
        Err(Error::NotFinite { cells: lost, of: all, row: rows[worst.cell], column: name(worst.column) })
    } else {
        Err(Error::NoValues(blank))
    }
}
