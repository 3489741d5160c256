//! Outcomes as they might have fallen if the features said nothing about them.

use std::ops::Range;

use ndarray::ArrayView1;
use rand::RngCore;

use super::{Design, generator, pick};
use crate::Result;
use crate::error::check_setting;

/// The fewest groups that swap among themselves in [`Shuffler::among_neighbours`].
const SMALLEST_BLOCK: usize = 5;

impl Design {
    /// Labels as they might have fallen if the features said nothing about them; `draw` numbers the shuffle.
    ///
    /// Groups with one class swap labels whole. A group with several has those classes shuffled among
    /// themselves, so that replicates of one condition still share a label. Empty for numbers and survival.
    pub fn permuted_labels(&self, seed: u64, draw: usize) -> Vec<usize> {
        if self.labels().is_empty() {
            return Vec::new();
        }
        pick(self.labels(), &Shuffler::new(self).sources(seed, draw + 1))
    }
}

pub(crate) fn check_permutations(permutations: usize) -> Result<()> {
    check_setting(permutations <= 1_000_000, "the number of permutations", permutations, "at most 1,000,000")
}

/// The share of draws that reach the observed statistic, counting the observed one (Phipson and Smyth, 2010).
pub(crate) fn p_value(reaching: usize, permutations: usize) -> f64 {
    (reaching + 1) as f64 / (permutations + 1) as f64
}

/// Permutes outcomes among units. A unit is the rows of one group that share an outcome.
pub(crate) struct Shuffler {
    /// The first row of each unit.
    firsts: Vec<usize>,
    /// The unit of each row.
    units: Vec<usize>,
    /// The units that are whole groups, in blocks that swap among themselves.
    blocks: Vec<Vec<usize>>,
    /// The units of each group that has several.
    mixed: Vec<Range<usize>>,
}

impl Shuffler {
    pub fn new(design: &Design) -> Self {
        let levels = design.levels();
        let mut shuffler = Self {
            firsts: Vec::new(),
            units: vec![0; levels.len()],
            blocks: vec![Vec::new()],
            mixed: Vec::new(),
        };
        for mut rows in design.group_rows() {
            let start = shuffler.firsts.len();
            rows.sort_by_key(|&row| levels[row]);
            for unit in rows.chunk_by(|&a, &b| levels[a] == levels[b]) {
                unit.iter().for_each(|&row| shuffler.units[row] = shuffler.firsts.len());
                shuffler.firsts.push(unit[0]);
            }
            match start..shuffler.firsts.len() {
                units if units.len() == 1 => shuffler.blocks[0].push(start),
                units => shuffler.mixed.push(units),
            }
        }
        shuffler
    }

    /// Lets whole groups swap only with those of a similar `key`, which has one value per row.
    pub fn among_neighbours(self, key: ArrayView1<f64>) -> Self {
        let key_of = |unit: usize| key[self.firsts[unit]];
        let mut units = self.blocks.concat();
        units.sort_by(|&a, &b| key_of(a).total_cmp(&key_of(b)));
        let size = units.len().isqrt().max(SMALLEST_BLOCK);
        let rounding = 1e-9 * key.fold(0.0, |most, value| value.abs().max(most));
        let mut blocks = vec![Vec::new()];
        let mut left = units.len();
        for tied in units.chunk_by(|&a, &b| key_of(b) - key_of(a) <= rounding) {
            if blocks[blocks.len() - 1].len() >= size && left >= size {
                blocks.push(Vec::new());
            }
            blocks.last_mut().expect("there is a block").extend(tied);
            left -= tied.len();
        }
        Self { blocks, ..self }
    }

    /// The row whose outcome each row takes. Draw 0 leaves every outcome where it is.
    pub fn sources(&self, seed: u64, draw: usize) -> Vec<usize> {
        let Some(stream) = draw.checked_sub(1) else { return (0..self.units.len()).collect() };
        let mut generator = generator(seed, stream);
        let mut firsts = self.firsts.clone();
        for block in &self.blocks {
            let mut donors = block.clone();
            shuffle(&mut donors, &mut generator);
            block.iter().zip(donors).for_each(|(&unit, donor)| firsts[unit] = self.firsts[donor]);
        }
        self.mixed.iter().for_each(|units| shuffle(&mut firsts[units.clone()], &mut generator));
        pick(&firsts, &self.units)
    }
}

/// The shuffle of Fisher and Yates, with rand's own draws. rand branches on each draw that it rejects, and those
/// mispredictions took a fifth of the time of a permutation test.
fn shuffle(values: &mut [usize], generator: &mut impl RngCore) {
    let mut left = values.len();
    while left > 1 {
        let product = u64::from(generator.next_u32()) * left as u64;
        let is_accepted = (product as u32) < (left as u32) << (left as u32).leading_zeros();
        values
            .swap(left - 1, std::hint::select_unpredictable(is_accepted, (product >> 32) as usize, left - 1));
        left -= usize::from(is_accepted);
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;

    #[test]
    fn the_shuffle_is_rands() {
        let (mut ours, mut theirs) = (generator(1, 2), generator(1, 2));
        for count in (0..70).chain([1025]) {
            let (mut values, mut expected) = (Vec::from_iter(0..count), Vec::from_iter(0..count));
            shuffle(&mut values, &mut ours);
            expected.shuffle(&mut theirs);
            assert_eq!(values, expected);
        }
    }
}
