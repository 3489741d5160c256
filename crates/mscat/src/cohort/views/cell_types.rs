//! Views of the user's own cell types.

use ndarray::{Array2, ArrayViewMut1};

use super::view::{Role, Rows, View, ridge};
use crate::cohort::featurise::{Cells, Features, Featuriser};

/// This is added to a share before its logarithm is taken. A count would let a sample's size show where a type is absent.
const LEAST_SHARE: f64 = 1e-3;
/// A type with fewer cells than this in a sample has no mean there.
const FEWEST_FOR_MEAN: usize = 3;

pub const CELL_TYPES: View = View {
    name: "cell_types",
    role: Role::View,
    reads: "log-ratios of the cell types' shares",
    applies: |context| context.featuriser.cell_types().len() > 1,
    rows: Rows::Shares(|featuriser, _, cells| Some(cells.type_shares(featuriser.cell_types().len()))),
    learner: ridge,
};

pub const CELL_TYPE_MEANS: View = View {
    name: "cell_type_means",
    reads: "each marker's mean within each cell type",
    applies: |context| (CELL_TYPES.applies)(context) && context.featuriser.has_signals(),
    rows: Rows::Gapped(means),
    ..CELL_TYPES
};

pub fn log_share(share: f64) -> f64 {
    (share + LEAST_SHARE).ln()
}

/// Centred log-ratios (Aitchison, 1982).
pub fn take_log_ratios(mut shares: ArrayViewMut1<f64>) {
    shares.mapv_inplace(log_share);
    shares -= shares.mean().unwrap_or(0.0);
}

/// The means of the first type, then those of the second, and so on.
fn means(featuriser: &Featuriser, _: &Features, cells: &Cells) -> Option<Vec<f64>> {
    let types = featuriser.cell_types().len();
    let mut sums = Array2::<f64>::zeros((types, cells.values.ncols()));
    let mut counts = vec![0; types];
    for (cell, own) in cells.values.outer_iter().zip(&cells.types) {
        if let Some(own) = *own {
            sums.row_mut(own as usize).scaled_add(1.0, &cell);
            counts[own as usize] += 1;
        }
    }
    for (mut sums, count) in sums.outer_iter_mut().zip(counts) {
        sums /= if count < FEWEST_FOR_MEAN { f64::NAN } else { count as f64 };
    }
    Some(sums.into_iter().collect())
}
