//! Checks every statistical claim on simulated cohorts, which go through the whole pipeline from their cells.

mod cells;
mod cohorts;
mod rate;
mod special;
mod trial;
mod usual;

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use self::rate::Rate;

const FALSE_ALARMS: RangeInclusive<f64> = 0.0..=0.065;
const COVERAGE: RangeInclusive<f64> = 0.92..=0.99;
const COVERAGE_OF_A_KIND: RangeInclusive<f64> = 0.88..=1.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Few cohorts, and bounds that are widened by the two standard errors that so few have
    #[arg(long)]
    quick: bool,
    /// The cohorts of each kind, with no signal and again with one [default: 70, or 7 with --quick]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(7..))]
    cohorts: Option<u16>,
    /// The shuffles behind each p-value
    #[arg(long, value_name = "COUNT", default_value_t = 99)]
    permutations: usize,
    /// Seeds the cohorts
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// The size of the simulations, and the bounds that they have broken.
struct Calibration {
    cohorts: usize,
    permutations: usize,
    seed: u64,
    /// The standard errors by which a rate may pass its bounds.
    slack: f64,
    broken: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let &Arguments { quick, cohorts, permutations, seed } = arguments;
    let mut calibration = Calibration {
        cohorts: cohorts.map_or(if quick { 7 } else { 70 }, usize::from),
        permutations,
        seed,
        slack: if quick { 2.0 } else { 0.0 },
        broken: Vec::new(),
    };
    println!(
        "SIMULATED DATA: {} cohorts of each kind with no signal, and as many with one.\n",
        calibration.cohorts
    );
    usual::check(&mut calibration)?;
    special::check(&mut calibration)?;
    ensure!(calibration.broken.is_empty(), "out of bounds:\n{}", calibration.broken.join("\n"));
    Ok(())
}

impl Calibration {
    /// Each cohort has a random stream of its own, so that the results do not depend on the threads.
    fn simulate<T: Send>(
        &self,
        name: &str,
        count: usize,
        cohort: impl Fn(usize, &mut ChaCha8Rng) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let seed =
            name.bytes().fold(self.seed, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
        let one = |index: usize| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(index as u64);
            cohort(index, &mut random).with_context(|| format!("{name}, cohort {index}"))
        };
        (0..count).into_par_iter().map(one).collect()
    }

    fn require(&mut self, what: &str, rate: Rate, bounds: RangeInclusive<f64>) {
        if !rate.is_within(&bounds, self.slack) {
            let [low, high] = [bounds.start(), bounds.end()].map(|bound| 100.0 * bound);
            self.broken.push(format!("{what}: {rate} is not from {low:.1}% to {high:.1}%"));
        }
    }
}
