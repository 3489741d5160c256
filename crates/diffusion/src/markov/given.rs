//! Checks on a matrix of affinities that the user brings.

use mscat_graph::SparseGraph;
use sprs::CsMatI;

use crate::error::Error;

/// Mirror entries may differ by this share, as they do when the matrix was computed in single precision.
const ASYMMETRY: f64 = 1e-6;

pub(super) fn checked(affinities: CsMatI<f64, u32, usize>) -> Result<SparseGraph, Error> {
    let affinities = affinities.into_csr();
    let (rows, columns) = affinities.shape();
    if rows != columns || rows == 0 {
        return Err(Error::NotSquare { rows, columns });
    }
    let entries = || affinities.iter().map(|(&value, (row, column))| (row as usize, column as usize, value));
    if let Some((row, column, value)) = entries().find(|entry| !(0.0..f64::INFINITY).contains(&entry.2)) {
        return Err(Error::BadAffinity { row, column, value });
    }
    for (row, column, value) in entries() {
        let mirror = affinities.get(column, row).copied().unwrap_or(0.0);
        if (value - mirror).abs() > ASYMMETRY * value {
            return Err(Error::Asymmetric { row, column, value, mirror });
        }
    }
    if let Some(row) =
        affinities.outer_iterator().position(|row| row.data().iter().all(|&value| value == 0.0))
    {
        return Err(Error::Isolated(row));
    }
    let halves = affinities.map(|value| value / 2.0);
    let weights = &halves + &halves.transpose_view().to_csr();
    let order = sprs::linalg::reverse_cuthill_mckee(weights.view()).perm.vec();
    Ok(SparseGraph { weights, order })
}
