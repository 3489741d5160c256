//! Columns, and finding one by name.

use crate::error::Cause;

/// What is known of a column before its values are read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// The header's name, or FCS's `$PnN`. Empty for an unnamed index. Where the file names no column,
    /// they are `x0`, `x1` and so on.
    pub name: String,
    /// A second name: FCS's `$PnS`, or the symbol of a gene whose name is an identifier.
    pub label: Option<String>,
    /// False for an unnamed index, and for a column whose first rows hold only text, or nothing.
    pub numeric: bool,
    /// What the file says that it holds: FCS's `$PnTYPE`, or the `feature_types` of AnnData and 10x.
    pub declared: Option<String>,
}

impl Column {
    /// The index of the column with this name or label. Letter case counts only where it has to.
    pub fn find(columns: &[Self], name: &str) -> Result<usize, Cause> {
        let wanted = name.trim();
        let lower = wanted.to_lowercase();
        let tests: [&dyn Fn(&Column) -> bool; 4] = [
            &|column| column.name == wanted,
            &|column| column.label.as_deref() == Some(wanted),
            &|column| column.name.to_lowercase() == lower,
            &|column| column.label.as_ref().is_some_and(|label| label.to_lowercase() == lower),
        ];
        for test in tests {
            let mut found = (0..columns.len()).filter(|&index| test(&columns[index]));
            match (found.next(), found.next()) {
                (Some(index), None) => return Ok(index),
                (Some(first), Some(second)) if columns[first].name == columns[second].name => {
                    return Err(Cause::Repeated(columns[first].name.clone()));
                }
                (Some(first), Some(second)) => {
                    let (first, second) = (&columns[first].name, &columns[second].name);
                    return Err(Cause::Ambiguous(format!(
                        "{wanted:?} could be the column {first:?} or {second:?}"
                    )));
                }
                _ => {}
            }
        }
        Err(Cause::Missing { name: wanted.to_owned(), available: Self::available(columns) })
    }

    /// The named columns, each with its label, as an error lists them.
    pub fn available(columns: &[Self]) -> Vec<String> {
        let describe = |column: &Column| match &column.label {
            Some(label) if *label != column.name => format!("{} ({label})", column.name),
            _ => column.name.clone(),
        };
        columns.iter().filter(|column| !column.name.is_empty()).map(describe).collect()
    }

    /// A column of which nothing else is known.
    pub fn new(name: impl Into<String>, numeric: bool) -> Self {
        Self { name: name.into(), label: None, numeric, declared: None }
    }

    pub(crate) fn numbered(index: usize) -> Self {
        Self::new(format!("x{index}"), true)
    }
}

/// Each column has a name in memory, which a small file must not be able to make costly.
pub(crate) fn check_count(count: usize) -> Result<(), Cause> {
    const MAX_COLUMNS: usize = 1 << 22;
    if count > MAX_COLUMNS {
        Err(Cause::TooLarge { limit: MAX_COLUMNS as u64, unit: "columns" })
    } else {
        Ok(())
    }
}

/// Columns for an array that names none.
pub(crate) fn all_numbered(count: usize) -> Result<Vec<Column>, Cause> {
    check_count(count)?;
    Ok((0..count).map(Column::numbered).collect())
}
