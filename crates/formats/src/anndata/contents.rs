//! What every reader of annotated matrices gives.

use super::matrix::Matrix;
use crate::column::Column;
use crate::error::Cause;

pub(super) struct Contents {
    pub matrix: Matrix,
    /// `None` if the file names no column.
    pub columns: Option<Vec<Column>>,
    pub obs: Box<dyn Annotations>,
}

/// What is known of each cell. It stays on disk until it is asked for.
pub(super) trait Annotations: Send + Sync {
    /// The cells' names, if the file has them.
    fn index(&self) -> Result<Option<Vec<String>>, Cause>;

    fn names(&self) -> &[String] {
        &[]
    }

    /// The column at this place among the names, as text. Missing values are empty.
    fn column(&self, place: usize) -> Result<Vec<String>, Cause> {
        unreachable!("there is no column {place}")
    }
}

/// Columns from the identifiers of genes or antibodies, with the symbols and types that the file has for them.
pub(super) fn features(names: Vec<String>, symbols: Vec<String>, types: Vec<String>) -> Vec<Column> {
    let mut symbols = symbols.into_iter();
    let mut types = types.into_iter();
    let column = |name: String| Column {
        label: symbols.next().filter(|symbol| !symbol.is_empty() && *symbol != name),
        declared: types.next().filter(|declared| !declared.is_empty()),
        ..Column::new(name, true)
    };
    names.into_iter().map(column).collect()
}
