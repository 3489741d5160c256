//! Blocks of the Gaussian kernel, by matrix products in single precision.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::simd::gaussian;
use crate::linalg::product_into;

/// Points scaled so that their kernel is exp(-|x - y|²).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Points {
    coordinates: Array2<f32>,
    squared_norms: Vec<f32>,
}

impl Points {
    pub fn new(features: ArrayView2<f64>, gamma: f64) -> Self {
        // Beyond this the kernel is zero anyway, and squares could overflow.
        const FAR: f64 = 1e12;
        let scale = gamma.sqrt();
        let coordinates = features.as_standard_layout().mapv(|value| (value * scale).clamp(-FAR, FAR) as f32);
        let squared_norms = coordinates.rows().into_iter().map(|row| row.dot(&row)).collect();
        Self { coordinates, squared_norms }
    }

    pub fn len(&self) -> usize {
        self.squared_norms.len()
    }

    pub fn coordinates(&self) -> ArrayView2<'_, f32> {
        self.coordinates.view()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let squared_norms = crate::design::pick(&self.squared_norms, rows);
        Self { coordinates: self.coordinates.select(Axis(0), rows), squared_norms }
    }

    /// The kernel between these points (rows) and a run of the others (columns).
    pub fn kernel(&self, others: &Self, run: Range<usize>) -> Array2<f32> {
        let mut kernel = Array2::zeros((self.len(), run.len()));
        self.kernel_into(kernel.as_slice_mut().expect("standard layout"), others, run);
        kernel
    }

    pub fn kernel_into(&self, out: &mut [f32], others: &Self, run: Range<usize>) {
        product_into(out, self.coordinates(), others.coordinates.slice(s![run.clone(), ..]).t());
        for (row, &norm) in out.chunks_exact_mut(run.len()).zip(&self.squared_norms) {
            gaussian(row, norm, &others.squared_norms[run.clone()]);
        }
    }
}
