//! Tables of results, which print as text and are saved as CSV.

use std::fmt;
use std::io::{self, Write};

use mscat::formats::CsvWriter;
use serde::Serialize;

use crate::prose::printable;

/// Rows of values under a header.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Table {
    /// The columns' names.
    pub header: Vec<String>,
    /// The rows, each as long as the header.
    pub rows: Vec<Vec<Value>>,
}

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// Nothing.
    Empty,
    /// A name or a phrase.
    Text(String),
    /// A whole number.
    Count(usize),
    /// Any other number.
    Number(f64),
    /// Yes or no.
    Flag(bool),
}

/// A row of a table, from anything that makes a [`Value`].
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($crate::Value::from($value)),*] };
}
pub(crate) use row;

impl Table {
    pub(crate) fn new(
        header: impl IntoIterator<Item: Into<String>>,
        rows: impl IntoIterator<Item = Vec<Value>>,
    ) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: rows.into_iter().collect() }
    }

    /// The table without the columns that no row fills.
    pub(crate) fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column] == Value::Empty) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// The table with a last column, `data`, that says `simulated` as a simulated cohort's sheet does.
    pub(crate) fn simulated(mut self) -> Self {
        self.header.push("data".into());
        self.rows.iter_mut().for_each(|row| row.push("simulated".into()));
        self
    }

    /// Writes the table as CSV. Text that a spreadsheet would take for a formula stays text.
    pub fn write_csv(&self, writer: impl Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(writer, &self.header)?;
        self.rows.iter().try_for_each(|row| csv.text_row(&texts(row)))
    }
}

fn texts(row: &[Value]) -> Vec<String> {
    row.iter().map(Value::to_string).collect()
}

/// The table as text, with its columns aligned.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> =
            [self.header.clone()].into_iter().chain(self.rows.iter().map(|row| texts(row))).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.header.len()).map(width).collect();
        let padded = |(text, &width): (&String, &usize)| {
            printable(text) + &" ".repeat(width + 2 - text.chars().count())
        };
        lines.iter().try_for_each(|line| {
            writeln!(f, "{}", line.iter().zip(&widths).map(padded).collect::<String>().trim_end())
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => text.fmt(f),
            Self::Count(count) => count.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
