//! What the two solvers share, and the rule that chooses between them.
//!
//! Both take the points of two classes, of which the first `negatives` belong to the first class.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::check_setting;

/// The largest violation of optimality that a solution may keep; LIBSVM's default.
pub(super) const TOLERANCE: f64 = 1e-3;
/// The bytes that a kernel held whole may take: 2,048 rows. Every thread holds one while parameters are tuned.
const KERNEL_MEMORY: usize = 32 << 20;

/// The two parameters of an [`Svm`](crate::Svm), with the meaning that they have in LIBSVM.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SvmParameters {
    /// The price C of a sample on the wrong side of its margin, up to 10,000.
    pub cost: f64,
    /// The kernel is exp(-gamma |x - y|²).
    pub gamma: f64,
}

/// What solves a machine, in tuning and in the final fit alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Solver {
    Linfa,
    WorkingSets,
}

impl Solver {
    /// linfa, which holds its kernel whole, unless that of all the training rows would take too much memory.
    pub fn for_rows(rows: usize) -> Self {
        if rows.saturating_pow(2) <= KERNEL_MEMORY / size_of::<f64>() {
            Self::Linfa
        } else {
            Self::WorkingSets
        }
    }
}

/// A decision function: the bias, plus each point's coefficient times the kernel. The second class is positive.
#[derive(Clone)]
pub(super) struct Solution {
    pub coefficients: Vec<f64>,
    pub bias: f64,
}

impl Solution {
    /// The solution where a class is absent, as it can be from an inner fold: the other class always wins.
    pub fn of_one_class(points: usize, negatives: usize) -> Self {
        let bias = f64::from(negatives < points) - f64::from(negatives > 0);
        Self { coefficients: vec![0.0; points], bias }
    }
}

/// The cost multiplies the rounding error of the single-precision kernel, which spoils the fit by a cost of 1e5.
pub(super) fn check_costs(costs: &[f64]) -> Result<()> {
    let holds = !costs.is_empty() && costs.iter().all(|cost| (1e-6..=1e4).contains(cost));
    check_setting(holds, "the list of SVM costs", costs, "one or more numbers from 1e-6 to 1e4")
}
