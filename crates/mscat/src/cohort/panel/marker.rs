use std::fmt;

use mscat_formats::Column;
use serde::{Deserialize, Serialize};

/// A column that is measured on every cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marker {
    /// The column's name or, in an FCS file, its `$PnS` where that is unique.
    pub name: String,
    /// The `$PnN`, where that is another name.
    pub detector: Option<String>,
}

impl Marker {
    pub(super) fn of(columns: &[Column], index: usize) -> Self {
        let Column { name, label, .. } = &columns[index];
        let is_unique = |label: &&String| {
            columns
                .iter()
                .filter(|other| other.name == **label || other.label.as_ref() == Some(label))
                .count()
                == 1
        };
        match label.as_ref().filter(|&label| label != name).filter(is_unique) {
            Some(label) => Self { name: label.clone(), detector: Some(name.clone()) },
            None => Self { name: name.clone(), detector: None },
        }
    }

    /// The name that the instrument gave it.
    pub(in crate::cohort) fn channel(&self) -> &str {
        self.detector.as_ref().unwrap_or(&self.name)
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.channel().eq_ignore_ascii_case(name)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.detector.iter().try_for_each(|detector| write!(f, " [{detector}]"))
    }
}
