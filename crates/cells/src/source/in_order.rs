//! A source's numbers as they are stored, for those to whom the order of the rows matters.

use mscat_formats::{Dialect, Format, Slot};
use ndarray::Array2;

use super::{Access, Content, Opened, Points, Source, Store};
use crate::error::{Error, Result};
use crate::names::Topic;

impl Source {
    /// Whether its format, or the name of some column, shows that its rows are cells or points.
    pub fn shows_cells(&self, dialect: Dialect) -> Result<bool> {
        let layout = self.open_as_stored(dialect)?.head.layout;
        let is_of_cells = |name: &str| {
            let upper = name.to_uppercase();
            let is_antigen = upper.split("CD").skip(1).any(|rest| rest.starts_with(|c: char| c.is_numeric()));
            is_antigen
                || upper.starts_with("FSC")
                || Topic::of(name).is_some_and(|topic| topic.is_stain() || topic == Topic::CellType)
        };
        Ok(!matches!(layout.format, Some(Format::Text | Format::Workbook | Format::Npy | Format::Idx))
            || (layout.has_names && (layout.has_genes || layout.is_cytometers))
            || (layout.has_names && layout.columns.iter().any(|column| is_of_cells(&column.name))))
    }

    /// The columns of numbers in its first `most` rows, in their order. A value that is missing is NaN.
    pub fn rows_in_order(&self, dialect: Dialect, most: usize) -> Result<Points> {
        let file = self.open_as_stored(dialect)?;
        let layout = file.head.layout.clone();
        let mut columns: Vec<usize> = match &file.content {
            Content::Stored(Store::SpooledRows { columns, .. }) => columns.to_vec(),
            _ => (0..layout.width).filter(|&column| layout.columns[column].numeric).collect(),
        };
        columns.retain(|column| !layout.constant.contains(column));

        let (mut values, mut rows) = (Vec::new(), 0);
        let read = file.for_each_row(&columns, &[], |row, _| {
            values.extend_from_slice(row);
            rows += 1;
            if rows < most { Ok(()) } else { Err(Error::Nothing("more rows wanted")) }
        });
        if rows < most {
            read?;
        }
        let names = columns.iter().filter(|_| layout.has_names).map(|&column| &layout.columns[column].name);
        Ok(Points::named(
            names,
            Array2::from_shape_vec((rows, columns.len()), values).expect("rows are whole"),
        ))
    }

    fn open_as_stored(&self, dialect: Dialect) -> Result<Opened> {
        self.open(&Slot::X, &Access { dialect, ..Access::default() })
    }
}
