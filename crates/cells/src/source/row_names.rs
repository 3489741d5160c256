//! The columns that may say what each row is.

use mscat_formats::{Slot, TextColumn};

use super::{Access, Columns, Content, Source, Store};
use crate::error::{Error, Result};
use crate::names::Topic;
use crate::panel::Panel;
use crate::preparation::Preparation;

impl Preparation {
    /// A source's columns of text or of identifiers, for all of its rows. An index has an empty name.
    pub fn row_names(&self, source: &Source) -> Result<Vec<TextColumn>> {
        source.row_names(&self.matrix, &self.access())
    }
}

impl Panel {
    /// As [`Preparation::row_names`].
    pub fn row_names(&self, source: &Source) -> Result<Vec<TextColumn>> {
        source.row_names(&self.matrix, &self.access)
    }
}

impl Source {
    fn row_names(&self, matrix: &Slot, access: &Access) -> Result<Vec<TextColumn>> {
        if let Some(pipe) = self.path().filter(|path| path.exists() && !path.is_file() && !path.is_dir()) {
            return Err(
                Error::Nothing("row names to be read from a pipe; save it as a file").at(pipe.display())
            );
        }
        let file = self.open(matrix, access)?;
        let layout = file.head.layout.clone();
        let mut columns = Vec::new();
        if let Content::Stored(Store::AnnData(data)) = &file.content {
            let all = data.row_names()?;
            let values = file.head.stored_rows().into_iter().map(|row| all[row].clone()).collect();
            columns.push(TextColumn { name: String::new(), values });
        }
        let may_name =
            |&place: &usize| !file.head.is_numeric(place) || layout.topic(place) == Some(Topic::Index);
        let text: Vec<usize> = (0..layout.columns.len()).filter(may_name).collect();
        if !text.is_empty() {
            let read = file.read(&Columns { text: text.clone(), ..Columns::default() })?;
            columns.extend(text.iter().zip(read.text).map(|(&place, coded)| TextColumn {
                name: layout.columns[place].name.clone(),
                values: (0..coded.codes.len()).map(|row| coded.value(row).to_owned()).collect(),
            }));
        }
        Ok(columns)
    }
}
