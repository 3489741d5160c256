use crate::filter::Filter;

/// The work that a bank is built for. Only `filters` and `accuracy` limit it; the rest guides its preparation.
#[derive(Clone, Debug)]
pub struct Workload<'a> {
    /// The filters, from fine to coarse.
    pub filters: &'a [Filter],
    /// For each filter, how many signals will go through it and all that follow it. Missing counts are zero.
    pub signals: Vec<usize>,
    /// The smallest tolerance that will be asked for, as a share of a signal's standard deviation.
    pub accuracy: f64,
}

impl<'a> Workload<'a> {
    /// One pass of `signals` signals through every filter.
    pub fn once(filters: &'a [Filter], signals: usize, accuracy: f64) -> Self {
        Self { filters, signals: vec![signals], accuracy }
    }

    /// The longest diffusion time among the filters.
    pub fn duration(&self) -> f64 {
        self.filters.iter().flat_map(Filter::times).fold(1.0, f64::max)
    }

    /// Each filter that signals start at, and the width of their block. Small groups that start at later filters
    /// count no padding, since a caller can put several of them into one block.
    pub(super) fn widths(&self, lanes: usize) -> impl Iterator<Item = (usize, usize)> {
        let groups =
            self.signals.iter().take(self.filters.len()).enumerate().filter(|(_, signals)| **signals > 0);
        groups.map(move |(first, &signals)| match first > 0 && signals < lanes {
            true => (first, signals),
            false => (first, signals.next_multiple_of(lanes)),
        })
    }
}
