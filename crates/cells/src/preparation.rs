//! What the user asks for, and reading one cloud on its own.

use std::collections::BTreeSet;

use mscat_formats::{Dialect, Slot};
use serde::{Deserialize, Serialize};

use crate::columns::{Choice, PanelFile, Reason};
use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::notes::Note;
use crate::panel::{Compensation, Panel, Scale, Spill};
use crate::source::{Access, Opened, Points, Source};

/// How a file's columns become points. What is left as `None` is settled from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// The matrix to take from an `.h5ad` file.
    pub matrix: Slot,
    /// The columns to use, in any spelling. `*` and `?` are wildcards.
    pub markers: Option<Vec<String>>,
    /// A table that renames and chooses channels.
    pub panel: Option<PanelFile>,
    /// How spillover is undone.
    pub compensation: Compensation,
    /// What a cell must satisfy to be kept, after compensation and before the scale. Any column may be tested.
    pub gates: Vec<Condition>,
    /// What is done to the values. If it is given, nothing else is.
    pub scale: Option<Scale>,
    /// In a cohort, the principal components that replace the markers; 0 for none. By default, up to 20 for genes.
    pub components: Option<usize>,
    /// The column of the cells' types, or `none`.
    pub cell_type: Option<String>,
    /// The two or three columns of the cells' positions, or `none`.
    pub positions: Option<Vec<String>>,
    /// The columns that tell apart the images of tissue in one file, or `none`.
    pub images: Option<Vec<String>>,
    /// How text tables are written.
    pub dialect: Dialect,
    /// Which of an FCS file's data sets to read, from 1.
    pub data_set: Option<usize>,
}

impl Preparation {
    /// Reads one cloud on its own, and says what was done to it.
    ///
    /// Every column of numbers is used, but for the technical channels of an FCS file and the like. No scale is applied
    /// unasked, and a mesh's vertices stay as they are stored. Only an FCS file may hold a cell that is not finite.
    pub fn read(&self, source: &Source) -> Result<(Points, Vec<Note>)> {
        let located =
            |error: Error| if let Some(path) = source.path() { error.at(path.display()) } else { error };
        if let Some(components @ 1..) = self.components {
            return Err(Error::setting("components", components, "left out for a single cloud"));
        }
        let strict = Access { is_strict: true, ..self.access() };
        let read = self.read_cloud(source, &strict, &[]).or_else(|error| {
            // A column with no values at all is set aside. A pipe cannot be read again to find out.
            let can_reread = source.path().is_none_or(std::path::Path::is_file);
            match can_reread.then(|| self.read_cloud(source, &self.access(), &[])) {
                Some(Err(Error::NoValues(blank))) => self.read_cloud(source, &strict, &blank),
                _ => Err(error),
            }
        });
        read.map_err(located)
    }

    /// The canonical names of a source's markers, from its header alone. Two files of one panel give the same.
    pub fn marker_names(&self, source: &Source) -> Result<BTreeSet<String>> {
        let layout = match source.open(&self.matrix, &self.access()) {
            Err(error) if error.is_empty_file() => return Ok(BTreeSet::new()),
            file => file?.head.layout,
        };
        let choice = Choice::for_sample(&layout, self, &|_| None)?;
        Ok(choice.markers.iter().map(|&column| choice.key(&layout, column).to_owned()).collect())
    }

    pub(crate) fn access(&self) -> Access {
        Access {
            dialect: self.dialect,
            data_set: self.data_set,
            renaming: self.panel.clone(),
            cell_type: self.cell_type.clone(),
            ..Access::default()
        }
    }

    fn read_cloud(&self, source: &Source, access: &Access, blank: &[String]) -> Result<(Points, Vec<Note>)> {
        let file = source.open(&self.matrix, access)?;
        let layout = file.head.layout.clone();
        let barred = |column: usize| blank.contains(&layout.columns[column].name).then_some(Reason::NoValues);
        let choice = Choice::for_cloud(&layout, self, &barred)?;
        let shown: Vec<_> =
            choice.shown(&layout).into_iter().map(|column| choice.uses[column].clone()).collect();
        let mut notes = Note::of_columns(&shown);
        notes.extend(self.note_on_data_set(&file));

        let access = Access { is_strict: access.is_strict && file.head.fcs.is_none(), ..access.clone() };
        let panel = Panel::new(self, &layout, &choice, access)?;
        let mut cells = panel.load(file, &choice.markers)?;
        let is_done = |marker: usize| cells.states[marker].spillover == Spill::Done;
        notes.extend(cells.is_compensated.then_some(Note::Compensated));
        notes.extend(panel.names_where(is_done).map(|markers| Note::AlreadyCompensated { markers }));
        notes.extend(
            (cells.non_finite > 0).then(|| Note::NonFinite { cells: cells.non_finite, samples: Vec::new() }),
        );
        panel.finish(&mut cells)?;
        let values = cells.values.into_points(None)?;
        Ok((Points { columns: panel.names(), values, triangles: cells.triangles }, notes))
    }

    pub(crate) fn note_on_data_set(&self, file: &Opened) -> Option<Note> {
        let chosen = file.head.fcs.as_ref()?.number();
        (self.data_set.is_none() && chosen > 1).then_some(Note::DataSet { chosen, of: chosen })
    }
}
