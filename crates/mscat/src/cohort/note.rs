use serde::{Deserialize, Serialize};

use super::config::OutcomeKind;

/// Something that was chosen, left out or found odd. `mscat_report` puts it in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// About the files' columns and values.
    Cells(mscat_cells::Note),
    /// Samples that were left out for being empty or small.
    TooFewPoints {
        /// The points that a sample needs.
        fewest: usize,
        /// Each such sample, and its points.
        samples: Vec<(String, usize)>,
        /// How many of them each class has.
        by_class: Vec<(String, usize)>,
    },
    /// Cells that were left out for holding a value that is not finite.
    CellsLost {
        /// How many of them each class has.
        by_class: Vec<(String, usize)>,
    },
    /// Pairs of samples that hold the same values, and so share a fold.
    Copies(Vec<[String; 2]>),
    /// The number of points follows the outcome, so equally many of each sample are used.
    EqualSize {
        /// How many.
        points: usize,
    },
    /// The outcome was taken to be numbers, or its classes were put in order, unasked.
    Outcome {
        /// Its column.
        column: String,
        /// What it was taken to be.
        kind: OutcomeKind,
        /// Its classes, from lowest to highest.
        levels: Vec<String>,
    },
    /// The samples of a patient who has one outcome count once.
    Pooled {
        /// All the samples.
        samples: usize,
        /// The rows that they give.
        groups: usize,
    },
    /// Most patients have several outcomes, so the model learns from the change within each.
    Paired,
    /// The markers of each tube, where patients have several that are joined.
    Tubes(Vec<Vec<String>>),
    /// Patients who were left out for lacking a tube.
    TubeMissing {
        /// Their names.
        groups: Vec<String>,
    },
    /// Columns that say the outcome again, and so are no confounders.
    Restates {
        /// Their names.
        columns: Vec<String>,
    },
    /// A covariate that some samples lack. That they lack it is a covariate too.
    CovariateFilled {
        /// Its column.
        column: String,
        /// Those samples.
        samples: Vec<String>,
    },
    /// Some shapes are meshes and others are not, so all are taken as points.
    FacesUnused {
        /// How many are not.
        without_faces: usize,
    },
    /// The signals on shapes are their coordinates, so moving or turning one changes its features.
    SeesPlacement,
    /// The rows of the samples follow some order, which is not used, since they were taken to be cells.
    OrderUnused,
    /// Samples that were left out of a validation, since the model was trained on them.
    TrainedOn(Vec<String>),
    /// Samples that count in a validation, though the model gives no verdict on them.
    Cautioned(Vec<String>),
}

impl Note {
    /// Whether it may be a problem, rather than a choice that was made.
    pub fn is_warning(&self) -> bool {
        match self {
            Self::Cells(note) => note.is_warning(),
            Self::Outcome { .. }
            | Self::Pooled { .. }
            | Self::Paired
            | Self::OrderUnused
            | Self::Tubes(_)
            | Self::Restates { .. } => false,
            _ => true,
        }
    }
}
