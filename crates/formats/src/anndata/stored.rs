//! Arrays that are read a span at a time.

use std::ops::Range;

use crate::error::Cause;

pub(super) const VALUES_IN_A_BLOCK: usize = 1 << 17;

/// Reading through this many unwanted values costs about as much as starting another read.
pub(super) const VALUES_WORTH_SKIPPING: usize = 1 << 14;

/// An array of numbers, on disk or in memory.
pub(super) trait Stored: Send + Sync {
    /// A range along the first axis, in row-major order.
    fn read(&self, range: Range<usize>) -> Result<Vec<f64>, Cause>;
}

impl<T: Copy + Into<f64> + Send + Sync> Stored for Vec<T> {
    fn read(&self, range: Range<usize>) -> Result<Vec<f64>, Cause> {
        Ok(self[range].iter().map(|&value| value.into()).collect())
    }
}

/// Groups sorted lanes into spans that are each worth one read. `start` counts the values before a lane.
pub(super) fn blocks(
    mut wanted: &[(usize, usize)],
    most: usize,
    worth_skipping: usize,
    start: impl Fn(usize) -> usize,
) -> impl Iterator<Item = (Range<usize>, &[(usize, usize)])> {
    std::iter::from_fn(move || {
        let first = wanted.first()?.0;
        let joins = |pair: &&[(usize, usize)]| {
            let (last, next) = (pair[0].0, pair[1].0);
            start(next).saturating_sub(start(last + 1)) <= worth_skipping
                && start(next + 1) - start(first) <= most
        };
        let block = wanted.split_off(..1 + wanted.windows(2).take_while(joins).count())?;
        Some((first..block.last()?.0 + 1, block))
    })
}
