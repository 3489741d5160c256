//! An exact change of coordinates that gives a wide table about as many columns as it has rows.
//!
//! The kernel depends on distances alone, and linfa computes each one afresh in every fit, a column at a time.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::eigen::Eigenpairs;
use crate::linalg::{map_tiles, product};

/// A map that keeps the distance from any row to each training row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Rotation {
    /// Orthonormal columns that span the training rows.
    basis: Array2<f64>,
}

impl Rotation {
    /// The rotation for these training rows, if it leaves fewer columns than they have.
    pub fn fit(train: ArrayView2<f64>) -> Result<Option<Self>> {
        if train.ncols() <= train.nrows() + 1 {
            return Ok(None);
        }
        let Eigenpairs { values, vectors } = Eigenpairs::of(product(train, train.t()).view(), usize::MAX)?;
        Ok(Some(Self { basis: product(train.t(), (vectors / values.sqrt()).view()) }))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.basis.nrows()
    }

    /// Each row's coordinates in the span of the training rows, then its distance from that span.
    pub fn apply(&self, features: ArrayView2<f64>) -> Array2<f64> {
        map_tiles(features, self.basis.ncols() + 1, |tile| {
            let within = product(tile, self.basis.view());
            let beyond = tile.pow2().sum_axis(Axis(1)) - within.pow2().sum_axis(Axis(1));
            let distances = beyond.mapv(|square| square.max(0.0).sqrt());
            concatenate![Axis(1), within, distances.insert_axis(Axis(1))]
        })
    }
}
