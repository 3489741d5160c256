//! Whether the order of some values means anything.
//!
//! The evidence is a variogram of ranks: how far apart two values lie, by how many places apart they stand. For values
//! in no order it is flat. For values that were sorted into groups it is flat too at short lags, but low. Only a
//! series has one that rises or swings from one lag to the next.

/// The lags are from 1 to this.
const LAGS: usize = 4;
/// The variogram of a series varies over the lags by at least this share. An autocorrelation of 0.5 gives as much.
const LEAST_VARIATION: f64 = 0.1;
/// Neighbours in any order are at most this share as far apart as two values drawn at random.
const NEAR: f64 = 0.85;

/// What the order of values shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// They might have been shuffled.
    Random,
    /// Their level changes slowly, as with sorted cells, or a slow signal under much noise.
    Slow,
    /// Each depends on those just before it.
    Serial,
}

/// Judges several sequences together. Those that are sorted, constant or very short say nothing.
pub(crate) fn order_of(sequences: &[Vec<f64>]) -> Order {
    let variograms: Vec<_> = sequences.iter().filter_map(|values| Variogram::of(values)).collect();
    if variograms.is_empty() {
        return Order::Random;
    }
    let count = variograms.len() as f64;
    let mean = |of: &dyn Fn(&Variogram) -> f64| variograms.iter().map(of).sum::<f64>() / count;
    let pooled: [f64; LAGS] = std::array::from_fn(|lag| mean(&|own| own.distances[lag]));
    // The standard error of each pooled distance, for values in no order.
    let error = (mean(&|own| own.variance) / count).sqrt();

    // Tones of several pitches cancel in the pool, so each sequence is also judged alone.
    let swings = |own: &&Variogram| variation(&own.distances) > LEAST_VARIATION + 3.0 * own.variance.sqrt();
    if variation(&pooled) > LEAST_VARIATION + 3.0 * error
        || 4 * variograms.iter().filter(swings).count() > variograms.len()
    {
        Order::Serial
    } else if pooled[0] < NEAR - 4.0 * error {
        Order::Slow
    } else {
        Order::Random
    }
}

struct Variogram {
    /// The mean distance between ranks at each lag, over that between two ranks drawn at random.
    distances: [f64; LAGS],
    /// About that of a distance, for values in no order.
    variance: f64,
}

impl Variogram {
    fn of(values: &[f64]) -> Option<Self> {
        let values: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        if values.len() < 2 * LAGS || values.is_sorted() || values.iter().rev().is_sorted() {
            return None;
        }
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let rank = |value: &f64| {
            (sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value))
                as f64
        };
        let (ranks, count) = (values.iter().map(rank).collect::<Vec<_>>(), values.len() as f64);
        // Gini's mean difference.
        let signed =
            sorted.iter().zip(0..).map(|(value, place)| rank(value) * (f64::from(2 * place + 1) - count));
        let at_random = 2.0 * signed.sum::<f64>() / (count * (count - 1.0));
        let distance = |lag: usize| {
            let total: f64 = ranks.iter().zip(&ranks[lag..]).map(|(a, b)| (a - b).abs()).sum();
            total / (count - lag as f64) / at_random
        };
        Some(Self { distances: std::array::from_fn(|lag| distance(lag + 1)), variance: 0.5 / count })
    }
}

/// The coefficient of variation.
fn variation(values: &[f64; LAGS]) -> f64 {
    let mean = values.iter().sum::<f64>() / LAGS as f64;
    (values.iter().map(|value| (value / mean - 1.0).powi(2)).sum::<f64>() / LAGS as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_distr::StandardNormal;

    use super::*;

    /// Eight sequences, each of whose values comes from its sequence, its place, the value before it and some noise.
    fn judged(length: usize, seed: u64, next: impl Fn(f64, f64, f64, f64) -> f64) -> Order {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut sequence = |which: u32| {
            let step = |last: &mut f64, place: usize| {
                *last = next(which.into(), place as f64, *last, random.sample(StandardNormal));
                Some(*last)
            };
            (0..length).scan(0.0, step).collect()
        };
        order_of(&Vec::from_iter((0..8).map(&mut sequence)))
    }

    #[test]
    fn draws_are_never_a_series_even_when_sparse_or_sorted_into_groups() {
        for (length, seed) in
            [10, 30, 100, 1000].into_iter().flat_map(|length| (0..50).map(move |seed| (length, seed)))
        {
            assert_eq!(judged(length, seed, |_, _, _, noise| noise), Order::Random);
            assert_ne!(judged(length, seed, |_, _, _, noise| (noise - 1.0).max(0.0)), Order::Serial);
            let grouped = |_, place: f64, _, noise: f64| (3.0 * place / length as f64).floor() * 9.0 + noise;
            assert!(length < 100 || judged(length, seed, grouped) == Order::Slow);
        }
    }

    #[test]
    fn walks_and_noisy_tones_of_any_pitch_are_series() {
        for seed in 0..20 {
            assert_eq!(
                judged(24, seed, |_, place, _, noise| (place / 3.0).sin() + 0.1 * noise),
                Order::Serial
            );
            assert_eq!(judged(200, seed, |_, _, last, noise| 0.8 * last + noise), Order::Serial);
            let tone =
                |which: f64, place: f64, _, noise: f64| (place * (0.4 + 0.35 * which)).sin() + 0.4 * noise;
            assert_eq!(judged(500, seed, tone), Order::Serial);
        }
    }
}
