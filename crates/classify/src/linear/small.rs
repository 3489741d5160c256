//! Matrices with a row per output. There is one in every draw, and they are too small to repay a call to faer.

use ndarray::{Array2, ArrayView2};

use crate::linalg::definite_inverse;

/// Of each row of `left` with each row of `right`.
pub(super) fn inner_products(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    let mut products = Vec::with_capacity(left.nrows() * right.nrows());
    for left in left.outer_iter() {
        products.extend(right.outer_iter().map(|right| left.dot(&right)));
    }
    Array2::from_shape_vec((left.nrows(), right.nrows()), products).expect("one product per pair")
}

/// The inverse of a covariance whose variances are each raised by `floor`.
pub(super) fn raised_inverse(mut covariance: Array2<f64>, floor: f64) -> Array2<f64> {
    covariance.diag_mut().mapv_inplace(|variance| variance + floor);
    if covariance.len() == 1 {
        return covariance.mapv_into(f64::recip);
    }
    definite_inverse(covariance.view()).expect("a covariance with a raised diagonal")
}
