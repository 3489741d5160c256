//! Abundances that do not depend on how many cells a sample has.
//!
//! A small sample has more zeros and a lower mean logarithm than a large one of the same composition. Rarefaction
//! (Hurlbert, 1971) removes that by drawing equally many cells from each.

use std::collections::HashMap;

use rand::Rng;

use crate::Counts;

/// Above this expected count, two terms of Taylor's series are right to a thousandth.
const MANY: f64 = 20.0;
const NEGLIGIBLE: f64 = 1e-7;

/// The mean of `ln(1 + count)` over all draws of `depth` of a sample's cells, for each of its counts.
///
/// It uses every cell, and its expectation is the same for a sample of any size from `depth` up. The counts of a
/// smaller sample can only be scaled.
pub(crate) fn log_abundances(counts: &[u32], cells: usize, depth: usize) -> Vec<f64> {
    let mut known = HashMap::new();
    let abundance = |&count: &u32| {
        *known.entry(count).or_insert_with(|| expected_log(f64::from(count), cells as f64, depth as f64))
    };
    counts.iter().map(abundance).collect()
}

fn expected_log(count: f64, cells: f64, depth: f64) -> f64 {
    let mean = count * depth / cells;
    if cells <= depth {
        return mean.ln_1p();
    }
    if mean > MANY {
        let variance = mean * (1.0 - count / cells) * (cells - depth) / (cells - 1.0);
        return mean.ln_1p() - variance / (2.0 * (1.0 + mean).powi(2));
    }
    // The hypergeometric probabilities, up to a factor, by their recurrence from the least count that can be drawn.
    let mut drawn = (count + depth - cells).max(0.0);
    let mut weight = 1.0;
    let mut weights = 0.0;
    let mut sum = 0.0;
    while weight > NEGLIGIBLE * weights {
        weights += weight;
        sum += weight * drawn.ln_1p();
        weight *= (count - drawn) * (depth - drawn) / ((drawn + 1.0) * (cells - count - depth + drawn + 1.0));
        drawn += 1.0;
    }
    sum / weights
}

/// The counts of `depth` cells, drawn at random from a sample that has at least as many.
pub(crate) fn rarefy(counts: &Counts, depth: usize, random: &mut impl Rng) -> Counts {
    // Selection sampling (Knuth's Algorithm S).
    let mut unseen = counts.cells();
    let mut wanted = depth;
    let mut is_kept = |_: &u32| {
        let is_kept = random.gen_range(0..unseen) < wanted;
        unseen -= 1;
        wanted -= usize::from(is_kept);
        is_kept
    };
    Counts(counts.0.iter().map(|&count| (0..count).filter(&mut is_kept).count() as u32).collect())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn log_abundances_are_the_mean_over_random_draws() {
        let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let counts = Counts(vec![0, 1, 4, 15, 80, 400]);
        for depth in [1, 50, 450, 500] {
            let draws: Vec<Counts> = (0..4000).map(|_| rarefy(&counts, depth, random)).collect();
            assert!(draws.iter().all(|draw| draw.cells() == depth));
            for (landmark, abundance) in log_abundances(&counts.0, 500, depth).into_iter().enumerate() {
                let mean = draws.iter().map(|draw| f64::from(draw.0[landmark]).ln_1p()).sum::<f64>() / 4000.0;
                assert!((abundance - mean).abs() < 0.025, "depth {depth}: {abundance} against {mean}");
            }
        }
    }
}
