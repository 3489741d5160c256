//! Ways in which a file holds every marker, and yet may not compare with those that the panel was settled on.

use ndarray::Array2;

use super::compensation::as_measured;
use super::{Compensation, Marker, Panel};
use crate::cohort::input::Opened;
use crate::cohort::input::names::squashed;
use crate::cohort::listed;

impl Panel {
    /// The markers whose channel is labelled for something else. `columns` are theirs in the file.
    pub(in crate::cohort) fn relabelled(&self, file: &Opened, columns: &[usize]) -> Vec<String> {
        let pairs = self.markers.iter().zip(columns).filter_map(|(marker, &column)| {
            let column = &file.columns[column];
            let found = column.label.as_ref().filter(|&label| *label != column.name)?;
            let expected =
                if marker.detector.is_some() { &marker.name } else { self.labels.get(&marker.name)? };
            (squashed(found) != squashed(expected)
                && antigen(found, &column.name) != antigen(expected, &column.name))
            .then(|| format!("{} is labelled {found:?}, not {expected:?}", column.name))
        });
        pairs.collect()
    }

    /// Whether a marker is on another detector than in the first sample.
    pub(in crate::cohort) fn has_moved(&self, file: &Opened, columns: &[usize]) -> bool {
        let has_moved = |(marker, &column): (&Marker, &usize)| {
            let [here, there] =
                [&file.columns[column].name, marker.channel()].map(|name| as_measured(name).unwrap_or(name));
            marker.detector.is_some() && !here.eq_ignore_ascii_case(there)
        };
        file.fcs().is_some() && self.markers.iter().zip(columns).any(has_moved)
    }

    /// Why a model of the settled samples should give no verdict on this one.
    pub(super) fn cautions(&self, file: &Opened, columns: &[usize]) -> Vec<String> {
        let relabelled =
            Some(self.relabelled(file, columns)).filter(|found| self.labels_agree && !found.is_empty());
        let relabelled = relabelled.map(|found| format!("it may have other antibodies: {}", listed(found)));
        let is_mixed = || match Compensation::Own.of(file) {
            Ok(found) => found.is_some_and(|found| found.matrix != Array2::<f64>::eye(found.channels.len())),
            Err(_) => true,
        };
        let compensation = match self.compensated {
            Some(true) if !is_mixed() && !self.looks_compensated(file, columns) => {
                Some("the training files were compensated, but its markers seem not to be")
            }
            Some(false) if is_mixed() => Some("it has a spillover matrix to apply, as no training file had"),
            _ => None,
        };
        relabelled.into_iter().chain(compensation.map(Into::into)).collect()
    }

    fn looks_compensated(&self, file: &Opened, columns: &[usize]) -> bool {
        let done: Vec<&str> = file.columns.iter().filter_map(|column| as_measured(&column.name)).collect();
        let mut names = columns.iter().map(|&column| file.columns[column].name.as_str());
        match (done.is_empty(), file.fcs()) {
            // An export may hold each channel both ways.
            (false, _) => !names.any(|name| done.contains(&name)),
            (true, Some(_)) => false,
            // A table of stored values names its columns after the detectors.
            (true, None) => {
                names.zip(&self.markers).all(|(name, marker)| marker.detector.as_deref() != Some(name))
            }
        }
    }
}

/// A label without its letter case and punctuation, or words that repeat the detector, as in `145Nd_CD4`.
fn antigen(label: &str, detector: &str) -> String {
    let runs = |text: &str| -> Vec<String> {
        let characters: Vec<char> = text.to_lowercase().chars().collect();
        let runs = characters
            .chunk_by(|a, b| (a.is_numeric(), a.is_alphabetic()) == (b.is_numeric(), b.is_alphabetic()));
        runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
    };
    let of_detector = runs(detector);
    let words = label.split([' ', '_', '-']).map(runs);
    words.filter(|word| !word.iter().all(|run| of_detector.contains(run))).flatten().collect()
}
