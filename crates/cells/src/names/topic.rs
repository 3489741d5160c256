//! What a column holds, as far as its name tells.

use serde::{Deserialize, Serialize};

use super::patterns::{Fit, PATTERNS};
use super::{position, squashed};

/// What may follow a pattern that is a whole name, as in `patient_id` and `Sample Name`.
const ENDINGS: [&str; 8] = ["", "id", "ids", "name", "number", "num", "no", "code"];

/// What a column is about, if it is no marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The sample's name.
    Sample,
    /// The file or image that it came from.
    File,
    /// The person or animal.
    Patient,
    /// A batch, site, instrument or the like.
    Batch,
    /// When the sample was acquired.
    Date,
    /// Age, sex and the like.
    Demographic,
    /// What could be predicted.
    Outcome,
    /// Anything else that is known of a whole sample.
    Descriptive,
    /// A number or name for each row.
    Index,
    /// A coordinate on a slide or in space.
    Position,
    /// The cell's type.
    CellType,
    /// When the cell was acquired.
    Time,
    /// Another record of the acquisition, such as a pulse's length.
    Acquisition,
    /// A barcode or hashtag.
    Barcode,
    /// A DNA stain.
    Dna,
    /// A viability stain.
    Viability,
    /// Calibration beads.
    Beads,
    /// Autofluorescence, as unmixing estimates it.
    Autofluorescence,
    /// A flag or score of quality control.
    QualityFlag,
    /// An axis of t-SNE, UMAP or the like.
    Embedding,
    /// A cluster or gate of an earlier analysis.
    Cluster,
}

impl Topic {
    /// The topic that a name shows, if any.
    pub fn of(name: &str) -> Option<Self> {
        ranked(name).map(|(topic, _)| topic)
    }

    /// The likeliest column of this topic.
    pub fn first<'a>(self, columns: &[&'a str]) -> Option<&'a str> {
        let rank = |&column: &&'a str| Some((ranked(column).filter(|&(topic, _)| topic == self)?.1, column));
        columns.iter().filter_map(rank).min_by_key(|&(rank, _)| rank).map(|(_, column)| column)
    }

    /// Whether it is known of whole samples, and not of each cell.
    pub fn describes_samples(self) -> bool {
        use Topic::*;
        matches!(self, Sample | File | Patient | Batch | Date | Demographic | Outcome | Descriptive)
    }

    /// Whether it is a stain, which a detector may be named for while it measures an antibody.
    pub(crate) fn is_stain(self) -> bool {
        matches!(self, Self::Barcode | Self::Dna | Self::Viability | Self::Beads | Self::Autofluorescence)
    }

    /// Whether it is measured on each cell, though it is no marker.
    pub(crate) fn is_technical(self) -> bool {
        self.is_stain() || matches!(self, Self::Time | Self::Acquisition)
    }
}

/// The topic, and the place of its pattern in the table.
fn ranked(name: &str) -> Option<(Topic, usize)> {
    let whole = squashed(name);
    if position::is_position(&whole) {
        return Some((Topic::Position, 0));
    }
    let lower = name.to_lowercase().replace("l/d", "ld");
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let last_word = lower.rsplit(|c: char| !c.is_alphanumeric()).next();
    let fits = |fit: Fit, pattern: &str| match fit {
        Fit::Name => whole.strip_prefix(pattern).is_some_and(|ending| ENDINGS.contains(&ending)),
        Fit::Numbered => {
            whole.strip_prefix(pattern).is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit()))
        }
        Fit::Word => words.contains(&pattern),
        Fit::LastWord => last_word == Some(pattern),
        Fit::Ending => whole.ends_with(pattern),
        Fit::Part => whole.contains(pattern),
    };
    let each =
        PATTERNS.iter().flat_map(|&(topic, fit, patterns)| patterns.iter().map(move |one| (topic, fit, one)));
    let (rank, (topic, ..)) = each.enumerate().find(|(_, (_, fit, pattern))| fits(*fit, pattern))?;
    Some((topic?, rank))
}
