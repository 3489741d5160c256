//! The atlas and its populations, on simulated cohorts whose truth is known.

mod abundances;
mod null;
mod populations;

use mscat_atlas::classify::Design;
use mscat_atlas::{Atlas, Counts, Discovery, Pool, Search, Settings, UNWATCHED, find_populations};
use ndarray::{Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const MARKERS: usize = 6;

/// Simulated samples. Each cell is of one of four common types, or of a planted one.
struct Cohort {
    samples: Vec<Array2<f64>>,
    /// For each sample, each cell's planted type.
    planted: Vec<Vec<Option<usize>>>,
}

/// The planted type 0 is high in the markers 4 and 5, and the type 1 is low in the marker 4.
const PLANTED: [[f64; MARKERS]; 2] = [[4.0, 0.0, 0.0, 0.0, 5.0, 5.0], [0.0, 4.0, 0.0, 0.0, -7.0, 0.0]];

impl Cohort {
    /// Each sample has its size and its shares of the planted types. Its common types vary in share and place.
    fn simulate(seed: u64, samples: impl IntoIterator<Item = (usize, [f64; 2])>) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut cohort = Self { samples: Vec::new(), planted: Vec::new() };
        for (cells, shares) in samples {
            let mix = rand_distr::WeightedIndex::new(
                [8.0, 4.0, 2.0, 1.0].map(|mean| mean * random.gen_range(0.5..1.5)),
            )
            .unwrap();
            let drift: [f64; MARKERS] = std::array::from_fn(|_| random.gen_range(-0.2..0.2));
            let mut points = Array2::from_shape_simple_fn((cells, MARKERS), || random.sample(StandardNormal));
            points += &ndarray::arr1(&drift);
            let mut kinds = Vec::new();
            for mut cell in points.rows_mut() {
                let kind = (0..2).find(|&kind| random.gen_bool(shares[kind]));
                match kind {
                    Some(kind) => cell += &ndarray::arr1(&PLANTED[kind]),
                    None => cell[random.sample(&mix)] += 4.0,
                }
                kinds.push(kind);
            }
            cohort.samples.push(points);
            cohort.planted.push(kinds);
        }
        cohort
    }

    fn pools(&self, drawn: usize) -> Vec<Pool<'_>> {
        let samples = self.samples.iter();
        samples
            .map(|cells| Pool {
                points: cells.slice(s![..drawn.min(cells.nrows()), ..]),
                cells: cells.nrows(),
            })
            .collect()
    }

    fn atlas(&self, drawn: usize) -> Atlas {
        Atlas::fit(&self.pools(drawn), &Settings::default()).unwrap()
    }

    fn counts(&self, atlas: &Atlas) -> Vec<Counts> {
        self.samples.iter().map(|cells| atlas.count(cells.view()).unwrap()).collect()
    }

    fn discover(&self, atlas: &Atlas, design: &Design) -> Discovery {
        let search = Search { permutations: 199, ..Search::default() };
        find_populations(atlas, &self.counts(atlas), design, &search, UNWATCHED).unwrap()
    }

    fn stacked(&self) -> Array2<f64> {
        ndarray::concatenate(Axis(0), &self.samples.iter().map(Array2::view).collect::<Vec<_>>()).unwrap()
    }
}

fn alternating(samples: usize) -> Design {
    Design::independent(&(0..samples).map(|sample| sample % 2).collect::<Vec<_>>()).unwrap()
}
