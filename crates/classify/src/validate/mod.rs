//! Cross-validation, and the statistics that say how far to trust it.
//!
//! [`Trials`] fits every method in every fold, to the true outcomes and to permuted ones, and keeps a [`Tally`] of
//! each draw. [`Performance`] turns those into figures, intervals and p-values.
//!
//! [`Tally`]: tally::Tally

mod bootstrap;
mod compare;
mod cross_validation;
mod evaluation;
mod fold;
mod freedman_lane;
mod interval;
mod judge;
mod performance;
mod ranking;
mod schedule;
mod tally;
mod trials;
mod view;

use std::ops::Range;

pub use self::bootstrap::Resampling;
pub use self::compare::{Adjusted, Comparison, ValidationPlan, compare};
pub use self::cross_validation::CrossValidation;
pub use self::evaluation::Evaluation;
pub use self::interval::{Estimate, Gain};
pub use self::judge::{concordance_index, judge};
pub use self::performance::Performance;
pub(crate) use self::ranking::midranks;
pub use self::schedule::Splits;
pub(crate) use self::trials::Trials;
pub use self::view::{FeatureView, FoldTables};

/// The permutations that share one matrix product.
const BATCH: usize = 40;

/// Cuts draws into batches. They never depend on the number of threads, and so neither does any rounding.
pub(crate) fn batches(draws: Range<usize>) -> Vec<Range<usize>> {
    draws.clone().step_by(BATCH).map(|first| first..draws.end.min(first + BATCH)).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
