//! What each column of a file is, and which marker it is.

mod choice;
mod layout;
mod locate;
mod panel_file;
mod roles;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::choice::Choice;
pub(crate) use self::layout::Layout;
pub use self::panel_file::PanelFile;
use crate::names::Topic;

/// More markers than this, unless a cytometer measured them, are genes.
pub(crate) const MOST_MARKERS: usize = 100;

/// A column that is measured on every cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marker {
    /// The column's name or, where it is unique, its label: an FCS file's `$PnS`, or a gene's symbol.
    pub name: String,
    /// The column's name, where that is another.
    pub detector: Option<String>,
}

impl Marker {
    /// The name that the instrument gave it.
    pub(crate) fn channel(&self) -> &str {
        self.detector.as_ref().unwrap_or(&self.name)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        // A detector such as `CD3(Er170)Dd` would only say the name again.
        let mut detector =
            self.detector.iter().filter(|detector| !detector.starts_with(&format!("{}(", self.name)));
        detector.try_for_each(|detector| write!(f, " [{detector}]"))
    }
}

/// What is done with a column, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnUse {
    /// Its names.
    pub column: Marker,
    /// What is done with it.
    pub role: Role,
    /// Why.
    pub reason: Reason,
}

/// What is done with a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It is a coordinate of the points.
    Marker,
    /// It records the acquisition, and serves only as a control.
    Technical,
    /// It gives the cell's place.
    Position,
    /// It gives the cell's type.
    CellType,
    /// Nothing.
    Unused,
}

/// Why a column has its role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// It holds numbers, and nothing else is known of it.
    Numbers,
    /// Its label names an antibody.
    Antibody,
    /// An option names it.
    Asked,
    /// It fits a wildcard in `markers`.
    Wildcard,
    /// An option names others.
    NotAsked,
    /// The panel file chooses it, or leaves it out.
    PanelFile,
    /// The file says what it holds, by `$PnTYPE` or `feature_types`.
    Declared(String),
    /// Its name shows what it holds.
    Named(Topic),
    /// The table is nothing but coordinates, and so is a shape.
    Coordinates,
    /// It is a metal with no antibody, where others have one.
    Unstained,
    /// The file holds it compensated or unmixed too.
    RawCopy,
    /// It is the height or width of a pulse whose area is used.
    OtherPulse,
    /// An earlier column has its name.
    Repeated,
    /// It holds text.
    Text,
    /// It describes the samples, as the outcome does.
    Reserved,
    /// In some sample it holds no finite value.
    NoValues,
    /// It numbers the rows.
    RowNumbers,
    /// It has one value in each sample.
    ConstantInSamples,
    /// Some samples lack it.
    NotShared,
    /// Some samples hold only zeros in its place, far beyond chance.
    NeverMeasured,
}
