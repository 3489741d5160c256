//! Covariances and third moments across the rings.
//!
//! Each is a weighted mean over distinct cells, as the mark correlation function of a point pattern is. Leaving cells
//! out at random therefore changes its noise, and not its value.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use mscat_progress::{Meter, Stage, Watchable, in_parallel};
use ndarray::{Array1, Array2, Array3};

use crate::error::Result;
use crate::rings::{Image, Surroundings};
use crate::signals::check_markers;
use crate::spatial::{Feature, Spatial};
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
        let meter = Meter::start(watcher, Stage::Scattering, tissue.cells())?;
        let mut pooled = vec![0.0; self.columns().count()];
        for wave in tissue.images()?.chunks(IMAGES_IN_FLIGHT) {
            let each = in_parallel(wave, |rows| {
                self.of_image(&Image::new(&tissue, rows, self.signals(), self.scales())?, &meter)
            })?;
            for (features, rows) in each.into_iter().zip(wave) {
                let share = rows.len() as f64 / tissue.cells() as f64;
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
    products: Array3<f64>,
    /// By layer and signal.
    squares: Array2<f64>,
    /// By inner ring and signal: the cell, times that ring, times the ring after the next.
    triples: Array2<f64>,
    cubes: Array1<f64>,
    scratch: Mat<f32>,
}

impl Sums {
    fn new(spatial: &Spatial) -> Self {
        let (rings, paired, width) =
            (spatial.scales().rings(), spatial.paired(), spatial.signals().len() + 1);
        Self {
            products: Array3::zeros((rings + 1, paired, paired)),
            squares: Array2::zeros((rings + 1, width)),
            triples: Array2::zeros((rings.saturating_sub(2), width)),
            cubes: Array1::zeros(width),
            scratch: Mat::zeros(paired, paired),
        }
    }

    fn add_tile(&mut self, Surroundings { own, rings, .. }: Surroundings<'_>) {
        let (own, paired) = (own.to_owned(), self.scratch.ncols());
        let layers: Vec<&Mat<f32>> = std::iter::once(&own).chain(rings).collect();
        for (mut products, layer) in self.products.outer_iter_mut().zip(&layers) {
            let right: MatRef<f32> = layer.submatrix(0, 0, own.nrows(), paired);
            matmul(
                self.scratch.as_mut(),
                Accum::Replace,
                own.subcols(0, paired).transpose(),
                right,
                1.0,
                Par::Seq,
            );
            for (second, mut sums) in products.outer_iter_mut().enumerate() {
                let terms = &self.scratch.col_as_slice(second)[..second];
                sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += f64::from(term));
            }
        }
        for signal in 0..own.ncols() {
            let values =
                |layer: usize| layers[layer].col_as_slice(signal).iter().map(|&value| f64::from(value));
            let products = |layer: usize| values(0).zip(values(layer)).map(|(own, other)| own * other);
            let triples = |inner, outer| {
                products(inner).zip(values(outer)).map(|(two, third)| two * third).sum::<f64>()
            };
            (0..layers.len()).for_each(|layer| self.squares[(layer, signal)] += products(layer).sum::<f64>());
            (0..self.triples.nrows())
                .for_each(|ring| self.triples[(ring, signal)] += triples(ring + 1, ring + 3));
            self.cubes[signal] += triples(0, 0);
        }
    }

    fn add(&mut self, other: &Self) {
        self.products += &other.products;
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
        let sum = |layer| {
            if first == second { self.squares[(layer, first)] } else { self.products[(layer, second, first)] }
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
