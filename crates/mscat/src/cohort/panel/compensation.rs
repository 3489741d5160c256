use std::path::Path;

use faer::linalg::solvers::DenseSolveCore;
use mscat_formats::{Spillover, read_table};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::find_column;
use crate::cohort::input::Opened;
use crate::cohort::{Error, Result};

/// How the spillover between a flow cytometer's detectors is undone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compensation {
    /// By each FCS file's own matrix, unless its channels' names say that this was done. A cohort in which
    /// only some files have a matrix is refused.
    #[default]
    Auto,
    /// The same, taking files without a matrix as they are.
    Own,
    /// Not at all.
    None,
    /// By one matrix for every file.
    Matrix {
        /// The detector of each row and column.
        channels: Vec<String>,
        /// The share of each dye's light (rows) that reaches each detector (columns).
        spillover: Array2<f64>,
    },
}

impl Compensation {
    /// Reads a square table whose header names the detectors. Percentages serve as well as shares.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let table = read_table(&path)?;
        let square = Error::check_count("rows, one a detector", table.columns.len(), table.values.nrows());
        square.map_err(|error| error.at(path.as_ref().display()))?;
        // FlowJo writes a detector with its label, as `FITC-A :: CD3`.
        let detector = |name: &String| name.split(" :: ").next().unwrap_or(name).to_owned();
        let channels: Vec<String> = table.columns.iter().map(detector).collect();
        // Rows that are named after the detectors may come in any order.
        let row_of = |name: &String| {
            table.text.first()?.values.iter().position(|row| detector(row).eq_ignore_ascii_case(name))
        };
        let rows: Option<Vec<usize>> = channels.iter().map(row_of).collect();
        let values =
            table.values.select(ndarray::Axis(0), &rows.unwrap_or_else(|| (0..channels.len()).collect()));
        let unit = if values.diag().iter().all(|&value| value > 10.0) { 100.0 } else { 1.0 };
        match values.diag().iter().position(|value| (value / unit - 1.0).abs() > 1e-3) {
            Some(row) => {
                let (detector, value) = (channels[row].clone(), values[(row, row)]);
                Err(Error::NotSpillover { detector, value }.at(path.as_ref().display()))
            }
            None => Ok(Self::Matrix { channels, spillover: values / unit }),
        }
    }

    /// The matrix that applies to a file, if any.
    pub(super) fn of(&self, file: &Opened) -> Result<Option<Spillover>> {
        match (self, file.fcs()) {
            (Self::Matrix { channels, spillover }, _) => {
                Error::check_count("rows of spillover", channels.len(), spillover.nrows())?;
                Error::check_count("columns of spillover", channels.len(), spillover.ncols())?;
                let channels =
                    channels.iter().map(|name| find_column(&file.columns, name)).collect::<Result<_>>()?;
                Ok(Some(Spillover { channels, matrix: spillover.clone() }))
            }
            (Self::Auto | Self::Own, Some(fcs)) => {
                let is_done = file.columns.iter().any(|column| as_measured(&column.name).is_some());
                let unusable = |fault: mscat_formats::Error| Error::Ambiguous {
                    question: format!("the file's spillover matrix cannot be used: {}", fault.cause),
                    option: "--compensate none, or a matrix file",
                };
                if is_done { Ok(None) } else { fcs.spillover().map_err(unusable) }
            }
            _ => Ok(None),
        }
    }
}

/// The detector's own name, if this one says that the channel was compensated.
pub(super) fn as_measured(name: &str) -> Option<&str> {
    let rest = ["Comp-", "FJComp-", "<"].iter().find_map(|mark| name.strip_prefix(mark))?;
    Some(rest.trim_end_matches('>'))
}

/// The matrix that takes measured rows to true ones; `None` if they are the same.
pub(super) fn unmixing(spillover: &Array2<f64>) -> Result<Option<Array2<f64>>> {
    let size = spillover.nrows();
    if spillover == Array2::<f64>::eye(size) {
        return Ok(None);
    }
    let inverse = faer::Mat::from_fn(size, size, |i, j| spillover[(i, j)]).partial_piv_lu().inverse();
    let inverse = Array2::from_shape_fn((size, size), |(i, j)| inverse[(i, j)]);
    let is_sound = inverse.iter().all(|value| value.abs() < 1e8);
    if is_sound { Ok(Some(inverse)) } else { Err(Error::Singular) }
}
