//! Seeded simulated cohorts.

mod panels;
mod shapes;
mod tissue;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::{Sample, melanoma};
use tissue::Tissue;

/// A simulated cohort of two classes, with one sample per patient. Every name starts with `simulated`.
///
/// Each constructor says what it takes from a real cohort. The biology is a plausible sketch that was fitted to
/// no data, so a figure from it says nothing about any disease.
#[derive(Debug, Clone)]
pub struct Simulation {
    source: Source,
    entries: Vec<Entry>,
    seed: u64,
}

#[derive(Debug, Clone)]
enum Source {
    Tissue(&'static Tissue),
    Shapes,
}

/// What is known of a simulated sample before its cells are made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The name of the sample, and of its patient.
    pub name: String,
    /// Its class.
    pub label: &'static str,
    /// How many cells it has.
    pub cells: usize,
    class: usize,
}

/// The cells of a cohort: the fewest and most in a sample, and the total.
struct Sizes {
    least: usize,
    most: usize,
    total: usize,
}

impl Simulation {
    /// Raw counts for T cells, with the public melanoma deposit's 29 markers and its size: 54 patients, 54,989
    /// cells.
    pub fn melanoma(seed: u64) -> Self {
        let [unresponsive, responsive] = melanoma::LABELS;
        let sizes = Sizes { least: 489, most: 1784, total: 54_989 };
        Self::new(Source::Tissue(&panels::MELANOMA), [(unresponsive, 31), (responsive, 23)], sizes, seed)
    }

    /// Raw counts for monocytes, of the COVID study's size: 148 samples, 14 markers, 1,502,334 cells.
    ///
    /// Only those three counts follow the study. The markers' names, the split of outcomes (111 to 37) and the
    /// range of sample sizes are this simulator's own.
    pub fn covid(seed: u64) -> Self {
        let sizes = Sizes { least: 2000, most: 30_000, total: 1_502_334 };
        Self::new(Source::Tissue(&panels::COVID), [("survived", 111), ("died", 37)], sizes, seed)
    }

    /// Raw counts for a small cohort to try things on: 24 patients, 8 markers, 12,000 cells.
    pub fn demo(seed: u64) -> Self {
        let sizes = Sizes { least: 400, most: 650, total: 12_000 };
        Self::new(Source::Tissue(&panels::DEMO), [("control", 12), ("case", 12)], sizes, seed)
    }

    /// Rings against filled squares in four coordinates, with equal means and covariances. Values may be negative.
    pub fn shapes(samples_per_class: usize, cells: usize, seed: u64) -> Self {
        let sizes = Sizes { least: cells, most: cells, total: 2 * samples_per_class * cells };
        Self::new(Source::Shapes, [("ring", samples_per_class), ("square", samples_per_class)], sizes, seed)
    }

    /// The same cohort with each sample cut to its first `cells` cells, for a quick run.
    pub fn at_most(mut self, cells: usize) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.cells = entry.cells.min(cells));
        self
    }

    /// Every sample's name, class and size.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The name of each column.
    pub fn markers(&self) -> &'static [&'static str] {
        match self.source {
            Source::Tissue(tissue) => tissue.markers,
            Source::Shapes => &shapes::COORDINATES,
        }
    }

    /// Makes one sample, which is the same whichever others are made.
    ///
    /// # Panics
    /// If `index` is not that of an entry.
    pub fn sample(&self, index: usize) -> Sample {
        let Entry { name, label, cells, class } = self.entries[index].clone();
        let mut generator = ChaCha8Rng::seed_from_u64(self.seed);
        generator.set_stream(index as u64 + 1);
        let cells = match self.source {
            Source::Tissue(tissue) => tissue.cells(cells, class, &mut generator),
            Source::Shapes => shapes::points(cells, class, &mut generator),
        };
        let markers = self.markers().iter().map(ToString::to_string).collect();
        Sample { patient: name.clone(), name, label: label.into(), markers, cells }
    }

    /// Makes the samples one at a time.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = Sample> {
        (0..self.entries.len()).map(|index| self.sample(index))
    }

    fn new(source: Source, classes: [(&'static str, usize); 2], sizes: Sizes, seed: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        let mut order = [vec![0; classes[0].1], vec![1; classes[1].1]].concat();
        order.shuffle(&mut generator);
        let cells = sizes.draw(order.len(), &mut generator);
        let entry = |(index, (class, cells)): (usize, (usize, usize))| Entry {
            name: format!("simulated-{:03}", index + 1),
            label: classes[class].0,
            cells,
            class,
        };
        Self { source, entries: order.into_iter().zip(cells).enumerate().map(entry).collect(), seed }
    }
}

impl Sizes {
    /// Log-normal sizes that reach both extremes and add up to the total. They are blind to the classes.
    fn draw(&self, samples: usize, generator: &mut impl Rng) -> Vec<usize> {
        if self.least == self.most {
            return vec![self.least; samples];
        }
        let (mean, spread) =
            ((self.total / samples) as f64, (self.most as f64 / self.least as f64).ln() / 5.0);
        let size = |_| ((mean * (spread * normal(generator)).exp()) as usize).clamp(self.least, self.most);
        let mut sizes: Vec<usize> = (2..samples).map(size).collect();
        let (mut sum, wanted) = (sizes.iter().sum::<usize>(), self.total - self.least - self.most);
        while sum != wanted {
            let size = &mut sizes[generator.gen_range(0..samples - 2)];
            let nudged = if sum < wanted { *size + 1 } else { *size - 1 }.clamp(self.least, self.most);
            sum = sum + nudged - std::mem::replace(size, nudged);
        }
        sizes.extend([self.least, self.most]);
        sizes.shuffle(generator);
        sizes
    }
}

fn normal(generator: &mut impl Rng) -> f64 {
    generator.sample(StandardNormal)
}
