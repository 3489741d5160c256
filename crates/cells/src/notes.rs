//! What the user should know of a cohort or of one file, as data for a front end to put in words.

use serde::{Deserialize, Serialize};

use crate::columns::{ColumnUse, Reason, Role};

/// A choice that was made, or something that may be a problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Note {
    /// These columns are not markers, all for one reason.
    SetAside { reason: Reason, columns: Vec<String> },
    /// These samples lack markers that others have, or hold only zeros in their place.
    Lacking { samples: Vec<String> },
    /// In these samples a marker was matched by its detector, which is labelled for another antibody.
    Relabelled { samples: Vec<String>, example: Relabelling },
    /// This many cells, of these samples, were left out for holding a value that is missing or not finite.
    NonFinite { cells: usize, samples: Vec<String> },
    /// A single cloud was compensated.
    Compensated,
    /// The files hold these markers compensated, so no matrix was applied to them.
    AlreadyCompensated { markers: Vec<String> },
    /// The files hold these markers transformed, so they were left alone. An empty list means all.
    AlreadyTransformed { markers: Vec<String> },
    /// The columns are in unlike units, so each was divided by its standard deviation.
    Standardised,
    /// The values are very large or very small, so all were divided by one power of ten.
    Rescaled { divisor: f64 },
    /// Every row sums to 1, so `log-l1` was not applied again.
    RowsSumToOne,
    /// Some values are negative, so `log-l1` could not be applied.
    NegativeValues,
    /// The full-resolution data set of an LMD file was read.
    DataSet { chosen: usize, of: usize },
}

impl Note {
    /// Whether it may be a problem, rather than a choice that was made.
    pub fn is_warning(&self) -> bool {
        match self {
            Self::SetAside { reason, .. } => {
                matches!(
                    reason,
                    Reason::NotShared | Reason::NeverMeasured | Reason::NoValues | Reason::Repeated
                )
            }
            Self::Lacking { .. }
            | Self::Relabelled { .. }
            | Self::NonFinite { .. }
            | Self::NegativeValues => true,
            _ => false,
        }
    }

    /// One note for each reason for which columns were set aside unasked.
    pub(crate) fn of_columns(columns: &[ColumnUse]) -> Vec<Self> {
        let mut groups: Vec<(Reason, Vec<String>)> = Vec::new();
        for ColumnUse { column, role, reason } in columns {
            if !matches!(role, Role::Technical | Role::Unused) || *reason == Reason::NotAsked {
                continue;
            }
            match groups.iter_mut().find(|(known, _)| known == reason) {
                Some((_, names)) => names.push(column.to_string()),
                None => groups.push((reason.clone(), vec![column.to_string()])),
            }
        }
        groups.into_iter().map(|(reason, columns)| Self::SetAside { reason, columns }).collect()
    }
}

/// A detector that is labelled for another antibody than the panel's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relabelling {
    /// The detector.
    pub detector: String,
    /// Its label in this file.
    pub found: String,
    /// Its label in the panel.
    pub expected: String,
}

/// Why a file that holds every marker may not compare with those that the panel was settled on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Caution {
    /// It may have other antibodies.
    Relabelled(Vec<Relabelling>),
    /// They were compensated, and it seems not to be.
    NotCompensated,
    /// It has a spillover matrix to apply, as none of them had.
    NewSpillover,
    /// They were raw, and these markers of it look transformed.
    Transformed { markers: Vec<String> },
    /// It holds only zeros for these markers, which most of their cells had.
    Unmeasured { markers: Vec<String> },
    /// Over a fifth of its cells are of these types, which they did not have.
    UnknownCellTypes { types: Vec<String> },
}
