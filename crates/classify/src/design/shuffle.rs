//! Outcomes as they might have fallen if the features said nothing about them.

use std::ops::Range;

use ndarray::ArrayView1;

use super::{Design, Dice, pick};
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
        let mut dice = Dice::new(seed, stream);
        let mut firsts = self.firsts.clone();
        // The shuffle of Fisher and Yates.
        for block in &self.blocks {
            (1..block.len()).for_each(|last| firsts.swap(block[last], block[dice.below(last + 1)]));
        }
        for units in &self.mixed {
            (1..units.len()).for_each(|last| firsts[units.clone()].swap(last, dice.below(last + 1)));
        }
        pick(&firsts, &self.units)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_order_is_equally_likely() {
        // Three groups that swap whole, and one whose three classes swap among themselves.
        let shuffler = Shuffler::new(&Design::new([0, 1, 2, 0, 1, 2], [0, 1, 2, 3, 3, 3]).unwrap());
        let mut times = HashMap::<_, f64>::new();
        (1..=36_000).for_each(|draw| *times.entry(shuffler.sources(7, draw)).or_default() += 1.0);
        let chi_squared: f64 = times.values().map(|times| (times - 1000.0).powi(2) / 1000.0).sum();
        // With 35 degrees of freedom, chance passes 67 once in a thousand.
        assert!(times.len() == 36 && chi_squared < 67.0, "{} orders, {chi_squared}", times.len());
    }
}
