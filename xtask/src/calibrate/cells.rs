//! Simulated cells, whose three traits differ from patient to patient. One of the traits may follow the outcome.

use ndarray::Array2;
use rand::Rng;
use rand_distr::StandardNormal;

/// Few cells and markers keep thousands of cohorts affordable.
pub const CELLS: usize = 40;
pub const MARKERS: [&str; 3] = ["CD3", "CD4", "CD19"];

/// The level of a marker, the share of a population, and the correlation of two markers, in standard deviations.
pub type Traits = [f64; 3];

pub fn normal(random: &mut impl Rng) -> f64 {
    random.sample(StandardNormal)
}

pub fn cells(count: usize, [level, share, correlation]: Traits, random: &mut impl Rng) -> Array2<f64> {
    let share = 1.0 / (1.0 + (1.0 - 0.8 * share).exp());
    let correlation = (0.7 * correlation).tanh();
    let cell = |_| {
        let [first, second, third] = [(); 3].map(|()| normal(random));
        [
            first + 0.5 * level,
            correlation * first + (1.0 - correlation * correlation).sqrt() * second,
            third + if random.gen_bool(share) { 4.0 } else { 0.0 },
        ]
    };
    Array2::from((0..count).map(cell).collect::<Vec<_>>())
}
