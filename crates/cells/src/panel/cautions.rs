//! Ways in which a file holds every marker, and yet may not compare with those that the panel was settled on.

use mscat_formats::is_missing;

use super::{Cells, Panel};
use crate::names::Detector;
use crate::notes::{Caution, Relabelling};
use crate::source::{Coded, Head};

/// With this many cells, a marker that most cells have cannot be absent by chance.
const CELLS_TO_MISS: usize = 30;
/// More than one cell in this many of an unknown type is a caution.
const UNKNOWN_TYPES: usize = 5;

impl Panel {
    /// The markers whose channel is labelled for another antibody. `columns` are theirs in the file.
    pub(crate) fn relabelled(&self, head: &Head, columns: &[usize]) -> Vec<Relabelling> {
        let each = self.markers.iter().zip(columns).filter_map(|(marker, &column)| {
            let label = if marker.detector.is_some() {
                &marker.name
            } else {
                self.expected.labels.get(&marker.name)?
            };
            head.layout.relabelling(column, label)
        });
        each.collect()
    }

    pub(super) fn cautions(&self, head: &Head, columns: &[usize], cells: &Cells) -> Vec<Caution> {
        let relabelled = Some(self.relabelled(head, columns))
            .filter(|found| self.expected.labels_agree && !found.is_empty());
        let compensation = match self.expected.compensated {
            Some(true) if !cells.is_compensated && !self.looks_compensated(head, columns) => {
                Some(Caution::NotCompensated)
            }
            Some(false) if head.fcs.is_some() && self.is_mixed(head, columns, cells) => {
                Some(Caution::NewSpillover)
            }
            _ => None,
        };
        let each = [
            relabelled.map(Caution::Relabelled),
            compensation,
            self.transformed(cells).map(|markers| Caution::Transformed { markers }),
            self.unmeasured(cells).map(|markers| Caution::Unmeasured { markers }),
            cells
                .types
                .as_ref()
                .and_then(|types| self.unknown(types))
                .map(|types| Caution::UnknownCellTypes { types }),
        ];
        each.into_iter().flatten().collect()
    }

    fn looks_compensated(&self, head: &Head, columns: &[usize]) -> bool {
        let detectors = head.layout.columns.iter().map(Detector::of);
        let done: Vec<&str> = detectors.filter(|one| one.is_compensated).map(|one| one.name).collect();
        let mut names = columns.iter().map(|&column| head.layout.columns[column].name.as_str());
        match (done.is_empty(), &head.fcs) {
            // An export may hold each channel both ways.
            (false, _) => !names.any(|name| done.contains(&name)),
            (true, Some(_)) => false,
            // A table of stored values names its columns after the detectors.
            (true, None) => {
                names.zip(&self.markers).all(|(name, marker)| marker.detector.as_deref() != Some(name))
            }
        }
    }

    /// The markers that were raw and here look transformed, if they are most of them.
    fn transformed(&self, cells: &Cells) -> Option<Vec<String>> {
        let raw = &self.expected.raw;
        let is_transformed =
            |marker: usize| cells.states.get(marker).is_some_and(|state| state.is_transformed);
        let markers = self.names_where(|marker| raw.binary_search(&marker).is_ok() && is_transformed(marker));
        markers.filter(|markers| 2 * markers.len() >= raw.len())
    }

    fn unmeasured(&self, cells: &Cells) -> Option<Vec<String>> {
        let common = Some(&self.expected.common)
            .filter(|common| !common.is_empty() && cells.rows.len() >= CELLS_TO_MISS)?;
        let counts = cells.values.nonzero_counts(self.markers.len());
        self.names_where(|marker| counts[marker] == 0 && common.binary_search(&marker).is_ok())
    }

    fn unknown(&self, types: &Coded) -> Option<Vec<String>> {
        let is_unknown: Vec<bool> =
            types.levels.iter().map(|level| !is_missing(level) && self.place_of(level).is_none()).collect();
        let count = types.codes.iter().filter(|&&code| is_unknown[code as usize]).count();
        let names = types
            .levels
            .iter()
            .zip(&is_unknown)
            .filter(|(_, is_unknown)| **is_unknown)
            .map(|(level, _)| level.clone());
        (UNKNOWN_TYPES * count > types.codes.len()).then(|| names.collect())
    }
}
