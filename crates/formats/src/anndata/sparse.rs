//! Compressed sparse matrices. A lane is a row of CSR, or a column of CSC.

use super::stored::{Stored, VALUES_IN_A_BLOCK, VALUES_WORTH_SKIPPING, blocks};
use crate::error::{Cause, malformed};

pub(super) struct Sparse {
    data: Box<dyn Stored>,
    indices: Box<dyn Stored>,
    /// Where each lane starts, and where the last ends.
    starts: Vec<usize>,
    lane_length: usize,
}

impl Sparse {
    pub fn new(
        data: Box<dyn Stored>,
        indices: Box<dyn Stored>,
        starts: Vec<usize>,
        [lanes, lane_length]: [usize; 2],
    ) -> Result<Self, Cause> {
        let is_lane = |pair: &[usize]| pair[0] <= pair[1] && pair[1] - pair[0] <= lane_length.max(1 << 20);
        if starts.len() != lanes + 1 || !starts.windows(2).all(is_lane) {
            return Err(misshapen());
        }
        Ok(Self { data, indices, starts, lane_length })
    }

    pub fn entries(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// Calls `visit(tag, index, value)` along each of the sorted `(lane, tag)` pairs. Repeated entries are summed.
    pub fn scan(
        &self,
        wanted: &[(usize, usize)],
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<(), Cause> {
        let mut sorted = Vec::new();
        for (span, block) in
            blocks(wanted, VALUES_IN_A_BLOCK, VALUES_WORTH_SKIPPING, |lane| self.starts[lane])
        {
            let entries = self.starts[span.start]..self.starts[span.end];
            let values = self.data.read(entries.clone())?;
            let indices = self.indices.read(entries.clone())?;
            if let Some(index) = indices.iter().find(|index| !(0.0..self.lane_length as f64).contains(index))
            {
                return Err(malformed(format!("the sparse matrix has the index {index}, outside its shape")));
            }
            for &(lane, tag) in block {
                let lane = self.starts[lane] - entries.start..self.starts[lane + 1] - entries.start;
                let pairs = lane.clone().map(|at| (indices[at] as usize, values[at]));
                let indices = &indices[lane];
                // Cell Ranger writes its indices falling.
                if indices.is_sorted_by(|a, b| a < b) || indices.is_sorted_by(|a, b| a > b) {
                    pairs.for_each(|(index, value)| visit(tag, index, value));
                    continue;
                }
                sorted.clear();
                sorted.extend(pairs);
                sorted.sort_by_key(|&(index, _)| index);
                for run in sorted.chunk_by(|a, b| a.0 == b.0) {
                    visit(tag, run[0].0, run.iter().map(|&(_, value)| value).sum());
                }
            }
        }
        Ok(())
    }
}

pub(super) fn misshapen() -> Cause {
    malformed("the sparse matrix's arrays do not fit its shape")
}
