//! Files that hold several data sets, and which of them is meant.

use super::keywords::Lookup;
use super::{Channel, Fcs};
use crate::error::{Cause, InFile, Result};

/// The range of the copy that Beckman Coulter instruments write for older software.
const LOW_RESOLUTION: f64 = 1024.0;

impl Fcs {
    /// Opens the data set after this one, if the file has another.
    pub fn next_data_set(&self) -> Result<Option<Self>> {
        let next = self.keywords.optional::<u64>("$NEXTDATA").in_file(&self.source.path)?;
        let Some(offset @ 1..) = next else { return Ok(None) };
        let next =
            Self::parse(self.source.clone(), self.base.saturating_add(offset)).in_file(&self.source.path)?;
        let mut next = Self { number: self.number + 1, ..next };
        if next.is_finer_than(self) {
            next.is_full_resolution = true;
            next.channels.iter_mut().for_each(|channel| take_label(channel, &self.channels));
        }
        Ok(Some(next))
    }

    /// From the file's first data set, the one of this number, counted from 1.
    ///
    /// Without a number it is the only one, or the full-resolution half of an LMD file. Any other file with several
    /// is an error.
    pub fn data_set(self, number: Option<usize>) -> Result<Self> {
        let path = self.source.path.clone();
        let undecided = |question| Cause::Undecided { question, option: "data_set" }.in_file(&path);
        if let Some(number) = number {
            let mut current = self;
            while current.number != number {
                let beyond =
                    || format!("`data_set` is {number}, but the file holds sets 1 to {}", current.number);
                current = current.next_data_set()?.ok_or_else(|| undecided(beyond()))?;
            }
            return Ok(current);
        }
        // Converters that keep one data set often leave its `$NEXTDATA` pointing at nothing.
        let following = |set: &Self| set.next_data_set().ok().flatten();
        match following(&self) {
            None => Ok(self),
            Some(second) if second.is_full_resolution && following(&second).is_none() => Ok(second),
            Some(second) => {
                let count = 1 + std::iter::successors(Some(second), following).count();
                Err(undecided(format!(
                    "the file holds {count} data sets; choose one with `data_set`, from 1"
                )))
            }
        }
    }

    /// Its number among the file's data sets, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether it holds the same events as a 10-bit data set, in more bits.
    fn is_finer_than(&self, other: &Self) -> bool {
        let is_coarse = |channel: &Channel| channel.range.is_some_and(|range| range <= LOW_RESOLUTION);
        self.events == other.events
            && other.channels.iter().all(is_coarse)
            && !self.channels.iter().all(is_coarse)
    }
}

/// Only the 10-bit copy names the antibodies. Its `FL1 INT LOG` is the other's `FL1-A` or `FL1`.
fn take_label(channel: &mut Channel, copies: &[Channel]) {
    fn detector(channel: &Channel) -> Option<&str> {
        channel.name.split([' ', '-']).next()
    }
    let same = copies.iter().filter(|copy| detector(copy) == detector(channel));
    let label =
        same.filter_map(|copy| copy.label.as_ref().filter(|&label| *label != copy.name)).next().cloned();
    channel.label = channel.label.take().filter(|label| *label != channel.name).or(label);
}
