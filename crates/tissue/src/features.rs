//! Covariances and third moments across the rings.
//!
//! Each is a weighted mean over distinct cells, as the mark correlation function of a point pattern is. Leaving cells
//! out at random therefore changes its noise, and not its value.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use mscat_progress::{Meter, Stage, Watchable, in_parallel};
use ndarray::{Array1, Array2};

use crate::error::Result;
use crate::rings::{Image, Surroundings};
use crate::signals::check_markers;
use crate::simd::dot;
use crate::spatial::{Feature, Spatial};
use crate::tiles::TILE;
use crate::tissue::Tissue;

/// Each mean counts this much weight more, with a value of zero, so that a nearly empty ring says little.
const PRIOR_WEIGHT: f64 = 10.0;
/// The images of one sample whose features are held at a time.
const IMAGES_IN_FLIGHT: usize = 64;

impl Spatial {
    /// One value for each of [`Self::columns`]: the mean over the tissue's images, weighted by their cells.
    ///
    /// Signals are standardised within each image. A feature is within 10⁻⁴ of its exact value, and its expectation is
    /// 0 when the signals are shuffled over the positions.
    pub fn features<'a>(&self, tissue: impl Watchable<Tissue<'a>>) -> Result<Vec<f64>> {
        let (tissue, watcher) = tissue.split();
        check_markers(&tissue, self.signals())?;
        let mut images = tissue.images()?;
        if let Some(radius) = self.window() {
            images.iter_mut().for_each(|rows| tissue.crop(rows, radius));
        }
        let cells: usize = images.iter().map(Vec::len).sum();
        let meter = Meter::start(watcher, Stage::Scattering, cells)?;
        let mut pooled = vec![0.0; self.columns().count()];
        for wave in images.chunks(IMAGES_IN_FLIGHT) {
            let each = in_parallel(wave, |rows| {
                self.of_image(&Image::new(&tissue, rows, self.signals(), self.scales())?, &meter)
            })?;
            for (features, rows) in each.into_iter().zip(wave) {
                let share = rows.len() as f64 / cells as f64;
                pooled.iter_mut().zip(features).for_each(|(mean, value)| *mean += share * value);
            }
        }
        Ok(pooled)
    }

    fn of_image(&self, image: &Image<'_>, meter: &Meter<'_>) -> Result<Vec<f64>> {
        let mut sums = Sums::new(self);
        image.fold(meter, || Sums::new(self), Sums::add_tile)?.iter().for_each(|stripe| sums.add(stripe));
        let cells = image.rows.len() as f64;
        let value = |feature| match feature {
            Feature::Covariance { pair, ring } => {
                sums.correlation(pair, ring, cells) - sums.correlation(pair, ring + 1, cells)
            }
            Feature::ThirdMoment { signal, ring } => sums.third_moment(signal, ring, cells),
        };
        Ok(self.columns().map(value).collect())
    }
}

/// Sums over the cells of their signals times those of a *layer*: the cell itself, and then each ring around it.
/// The last signal is the constant 1, whose sums are the total weights.
struct Sums {
    /// By layer and the two paired signals.
    products: Vec<Mat<f32>>,
    /// By layer and signal.
    squares: Array2<f64>,
    /// By inner ring and signal: the cell, times that ring, times the ring after the next.
    triples: Array2<f64>,
    cubes: Array1<f64>,
}

impl Sums {
    fn new(spatial: &Spatial) -> Self {
        let (rings, paired, width) =
            (spatial.scales().rings(), spatial.paired(), spatial.signals().len() + 1);
        Self {
            products: vec![Mat::zeros(paired, paired); rings + 1],
            squares: Array2::zeros((rings + 1, width)),
            triples: Array2::zeros((rings.saturating_sub(2), width)),
            cubes: Array1::zeros(width),
        }
    }

    fn add_tile(&mut self, around: Surroundings<'_>) {
        let own = around.own;
        let layers: Vec<&Mat<f32>> = std::iter::once(own).chain(around.rings).collect();
        for (products, layer) in self.products.iter_mut().zip(&layers) {
            let paired = products.ncols();
            matmul(
                products,
                Accum::Add,
                own.subcols(0, paired).transpose(),
                layer.subcols(0, paired),
                1.0,
                Par::Seq,
            );
        }
        for signal in 0..own.ncols() {
            let column = |layer: usize| layers[layer].col_as_slice(signal);
            let triples = |inner: usize, outer: usize| {
                let mut pairs = [0.0; TILE];
                pairs
                    .iter_mut()
                    .zip(column(0))
                    .zip(column(inner))
                    .for_each(|((pair, own), other)| *pair = own * other);
                dot(&pairs, column(outer))
            };
            (0..layers.len())
                .for_each(|layer| self.squares[(layer, signal)] += dot(column(0), column(layer)));
            (0..self.triples.nrows())
                .for_each(|ring| self.triples[(ring, signal)] += triples(ring + 1, ring + 3));
            self.cubes[signal] += triples(0, 0);
        }
    }

    fn add(&mut self, other: &Self) {
        self.products.iter_mut().zip(&other.products).for_each(|(sums, more)| *sums += more);
        self.squares += &other.squares;
        self.triples += &other.triples;
        self.cubes += &other.cubes;
    }

    fn constant(&self) -> usize {
        self.cubes.len() - 1
    }

    /// Centred signals sum to zero, so shuffling leaves two distinct cells of n with -1 / (n - 1) of the correlation
    /// within a cell.
    fn correlation(&self, [first, second]: [usize; 2], ring: usize, cells: f64) -> f64 {
        let sum = |layer: usize| {
            if first == second {
                self.squares[(layer, first)]
            } else {
                f64::from(self.products[layer][(first, second)])
            }
        };
        let weight = self.squares[(ring + 1, self.constant())];
        let expected = -sum(0) / cells / (cells - 1.0).max(1.0);
        (sum(ring + 1) - weight * expected) / (weight + PRIOR_WEIGHT)
    }

    /// Likewise, three distinct cells keep 2 / ((n - 1)(n - 2)) of the skewness. A rare type is very skewed, so the
    /// result is scaled to be near 1 for any type that lies wholly in nests.
    fn third_moment(&self, signal: usize, ring: usize, cells: f64) -> f64 {
        let (weight, skewness) = (self.triples[(ring, self.constant())], self.cubes[signal] / cells);
        let expected = 2.0 * skewness / ((cells - 1.0) * (cells - 2.0)).max(1.0);
        (self.triples[(ring, signal)] - weight * expected) / (weight + PRIOR_WEIGHT) / skewness.hypot(1.0)
    }
}
