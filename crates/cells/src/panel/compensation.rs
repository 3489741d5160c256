//! Undoing the spillover between detectors.

use std::path::Path;

use faer::linalg::solvers::DenseSolveCore;
use mscat_formats::{Spillover, read_table};
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::source::Head;

/// How the spillover between a flow cytometer's detectors is undone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compensation {
    /// By each FCS file's own matrix, unless its channels' names or values show that this was done. A cohort in
    /// which only some files have a matrix is refused.
    #[default]
    Auto,
    /// By each file's own matrix, whatever its values look like. Files without one are taken as they are.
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
        let square = Error::check_count("rows, one per detector", table.columns.len(), table.values.nrows());
        square.map_err(|error| error.at(path.as_ref().display()))?;
        // FlowJo writes a detector with its label, as `FITC-A :: CD3`.
        let detector = |name: &String| name.split(" :: ").next().unwrap_or(name).to_owned();
        let channels: Vec<String> = table.columns.iter().map(detector).collect();
        // Rows that are named after the detectors may come in any order.
        let row_of = |name: &String| {
            table.text.first()?.values.iter().position(|row| detector(row).eq_ignore_ascii_case(name))
        };
        let rows: Option<Vec<usize>> = channels.iter().map(row_of).collect();
        let values = table.values.select(Axis(0), &rows.unwrap_or_else(|| (0..channels.len()).collect()));
        let unit = if values.diag().iter().all(|&value| value > 10.0) { 100.0 } else { 1.0 };
        match values.diag().iter().position(|value| (value / unit - 1.0).abs() > 1e-3) {
            Some(row) => {
                let (detector, value) = (channels[row].clone(), values[(row, row)]);
                Err(Error::NotSpillover { detector, value }.at(path.as_ref().display()))
            }
            None => Ok(Self::Matrix { channels, spillover: values / unit }),
        }
    }

    pub(crate) fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    /// The matrix that is given for a file, or that the file holds.
    pub(super) fn matrix_for(&self, head: &Head) -> Result<Option<Spillover>> {
        match (self, &head.fcs) {
            (Self::Matrix { channels, spillover }, _) => {
                Error::check_count("rows of spillover", channels.len(), spillover.nrows())?;
                Error::check_count("columns of spillover", channels.len(), spillover.ncols())?;
                let channels = channels.iter().map(|name| head.layout.find(name)).collect::<Result<_>>()?;
                Ok(Some(Spillover { channels, matrix: spillover.clone() }))
            }
            (Self::Auto | Self::Own, Some(fcs)) => fcs.spillover().map_err(|fault| Error::Ambiguous {
                question: format!("the file's spillover matrix cannot be used: {}", fault.cause),
                option: "compensate",
                advice: "`compensate=none`, or a matrix file",
            }),
            _ => Ok(None),
        }
    }
}

pub(super) fn is_identity(spillover: &Spillover) -> bool {
    spillover.matrix == Array2::<f64>::eye(spillover.channels.len())
}

/// Undoes the spillover among the columns of `values` at `places`, which are in the matrix's order.
pub(super) fn compensate(values: &mut Array2<f64>, places: &[usize], spillover: &Array2<f64>) -> Result<()> {
    let size = spillover.nrows();
    let inverse = faer::Mat::from_fn(size, size, |i, j| spillover[(i, j)]).partial_piv_lu().inverse();
    let inverse = Array2::from_shape_fn((size, size), |(i, j)| inverse[(i, j)]);
    if !inverse.iter().all(|value| value.abs() < 1e8) {
        return Err(Error::Singular);
    }
    let compensated = values.select(Axis(1), places).dot(&inverse);
    places.iter().zip(compensated.columns()).for_each(|(&place, new)| values.column_mut(place).assign(&new));
    Ok(())
}
