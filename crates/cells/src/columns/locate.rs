//! Naming a file's columns as markers, and finding those markers again in another file.

use std::collections::{HashMap, HashSet};

use super::{Layout, Marker};
use crate::error::{Error, Result};
use crate::names::{Antibody, Detector, parts};
use crate::notes::Relabelling;

impl Layout {
    /// Each column as a marker: by its label, unless another column has that too. A copy counts only if it is `used`.
    pub fn markers(&self, used: impl Fn(usize) -> bool) -> Vec<Marker> {
        let counts =
            |&column: &usize| used(column) || self.namings().get(column).is_none_or(|one| one.copy.is_none());
        let mut holders = HashMap::<&str, usize>::new();
        for column in (0..self.width).filter(counts).map(|column| &self.columns[column]) {
            let label = column.label.as_deref().filter(|&label| label != column.name);
            let short = label.map(Antibody::without_clone).filter(|&short| Some(short) != label);
            label
                .into_iter()
                .chain(short)
                .chain([&*column.name])
                .for_each(|name| *holders.entry(name).or_default() += 1);
        }
        let marker = |place: usize| {
            let column = &self.columns[place];
            let label = column.label.as_deref().filter(|&label| label != column.name);
            let mut names = label.into_iter().flat_map(|label| [Antibody::without_clone(label), label]);
            match names.find(|name| !counts(&place) || holders.get(name) == Some(&1)) {
                Some(name) => Marker { name: name.into(), detector: Some(column.name.clone()) },
                None => Marker { name: column.name.clone(), detector: None },
            }
        };
        (0..self.columns.len()).map(marker).collect()
    }

    /// Each marker's column, if it has one: by its name if possible, since an antibody may move to another detector,
    /// and else by its detector, unless another marker is there.
    pub fn match_markers(&self, markers: &[Marker], is_literal: bool) -> Vec<Option<usize>> {
        let only = |name: &str| {
            <[usize; 1]>::try_from(self.candidates(name, is_literal)).ok().map(|[column]| column)
        };
        let by_name: Vec<Option<usize>> = markers.iter().map(|marker| only(&marker.name)).collect();
        let mut taken: HashSet<usize> = by_name.iter().flatten().copied().collect();
        let mut by_detector = |marker: &Marker| {
            // A table's header may hold the detector beside the antibody.
            let column = mscat_formats::Column::new(marker.channel(), true);
            let detector = if is_literal { marker.detector.as_deref()? } else { parts(&column).0 };
            only(detector).filter(|&column| taken.insert(column))
        };
        markers.iter().zip(by_name).map(|(marker, column)| column.or_else(|| by_detector(marker))).collect()
    }

    /// Each marker's own column, or why one has none.
    pub fn locate(&self, markers: &[Marker], is_literal: bool) -> Result<Vec<usize>> {
        let found = self.match_markers(markers, is_literal);
        let mut owners = vec![None; self.columns.len()];
        for (marker, &column) in markers.iter().zip(&found) {
            if let Some(other) = column.and_then(|column| owners[column].replace(marker)) {
                let question = format!("the markers {other} and {marker} are one and the same column here");
                return Err(Error::Ambiguous { question, option: "markers", advice: "`markers`" });
            }
        }
        let unfound =
            || markers.iter().zip(&found).filter(|(_, column)| column.is_none()).map(|(own, _)| &own.name);
        let missing: Vec<String> =
            unfound().filter(|name| self.candidates(name, is_literal).is_empty()).cloned().collect();
        if missing.len() > 1 {
            return Err(Error::MissingMarkers { names: missing, available: self.available() });
        }
        unfound().try_for_each(|name| self.search(name, is_literal).map(drop))?;
        Ok(found.into_iter().flatten().collect())
    }

    /// How a column's label differs from the `expected` one, if they name different antibodies.
    pub fn relabelling(&self, column: usize, expected: &str) -> Option<Relabelling> {
        let found = self.namings().get(column).filter(|naming| naming.is_labelled)?.antibody.as_ref()?;
        let (detector, label) = parts(&self.columns[column]);
        (Antibody::parse(expected)?.antigen != found.antigen).then(|| Relabelling {
            detector: detector.into(),
            found: label.unwrap_or_default().into(),
            expected: expected.into(),
        })
    }

    /// Whether a marker's column is another detector than its own.
    pub fn has_moved(&self, marker: &Marker, column: usize) -> bool {
        let here = Detector::of(&self.columns[column]).name;
        let is_fcs = self.format == Some(mscat_formats::Format::Fcs);
        is_fcs
            && marker.detector.as_ref().is_some_and(|own| !here.eq_ignore_ascii_case(Detector::new(own).name))
    }
}
