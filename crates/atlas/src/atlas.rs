//! Fitting an atlas, and counting cells on it.

use mscat_graph::{SparseGraph, Sparsity};
use ndarray::{Array2, ArrayView2, Axis};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{check_cells, check_count, check_finite, check_saved, check_setting};
use crate::landmarks::{self, FEWEST_CELLS};
use crate::scale::Scale;
use crate::{Error, Result, regions};

/// The cells that are drawn from a whole cohort: enough to hold forty of a population of 0.05%.
const COHORT_DRAW: usize = 80_000;
const MOST_LANDMARKS: usize = 1000;
/// Beyond a thousand samples there are fewer landmarks, down to a quarter of the most, to keep the counts within this.
const MOST_COUNTS: usize = 1_000_000;
/// In few dimensions a walk among many landmarks does not get far, so the limit is this times the columns squared.
const LANDMARKS_ON_A_LINE: usize = 50;
const LANDMARKS_PER_REGION: usize = 16;
/// The regions are fitted to about this many cells.
const REGION_CELLS: usize = 8192;
/// The numbers of coarse clusters into which the landmarks are grouped.
const RESOLUTIONS: [usize; 3] = [12, 40, 120];
/// A landmark's bandwidth reaches this many others, and it is linked to twice as many.
const KNN: usize = 5;
/// Cells handed to a thread at a time: enough to fill the vectors of most regions.
const CHUNK: usize = 8192;

/// How many cells to draw from each of this many samples, to fit an atlas to them or to describe populations.
pub fn cells_to_draw(samples: usize) -> usize {
    (COHORT_DRAW / samples.max(1)).max(30)
}

fn landmarks_for(samples: usize, cells: usize, columns: usize) -> usize {
    let by_samples = (MOST_COUNTS / samples).clamp(MOST_LANDMARKS / 4, MOST_LANDMARKS);
    by_samples.min(cells / (2 * FEWEST_CELLS)).min(LANDMARKS_ON_A_LINE * columns * columns)
}

/// One sample's part in fitting an atlas.
#[derive(Clone, Copy, Debug)]
pub struct Pool<'a> {
    /// A random draw of its cells, one per row. See [`cells_to_draw`].
    pub points: ArrayView2<'a, f64>,
    /// How many of its cells will be counted.
    pub cells: usize,
}

impl<'a> Pool<'a> {
    /// The pool of a sample that is small enough to be taken whole.
    pub fn whole(points: ArrayView2<'a, f64>) -> Self {
        Self { points, cells: points.nrows() }
    }
}

/// How an atlas is fitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether the columns share a scale, as principal components do. Otherwise each is standardised.
    pub shared_scale: bool,
    /// Seeds the choice of landmarks.
    pub seed: u64,
}

/// One sample's cells at each landmark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts(pub Vec<u32>);

impl Counts {
    /// The sample's cells in all.
    pub fn cells(&self) -> usize {
        self.0.iter().map(|&count| count as usize).sum()
    }
}

/// Landmarks that cover a cohort's cells. Each is the mean of five cells or more, so it holds no single cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Atlas {
    pub(crate) parts: Parts,
    index: regions::Index,
}

/// What is saved of an atlas. The index and the graph follow from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parts {
    scale: Scale,
    regions: Array2<f32>,
    pub landmarks: Array2<f32>,
    /// Each landmark's coarse cluster, at each resolution.
    pub clusters: Vec<Vec<u32>>,
    /// The cells of the smallest sample. Abundances are those expected in a sample of this size.
    pub depth: usize,
}

impl Atlas {
    /// Fits an atlas to the pooled cells of some samples. There must be ten cells or more in all.
    pub fn fit(pools: &[Pool], settings: &Settings) -> Result<Self> {
        let samples: Vec<_> = pools.iter().map(|pool| pool.points).collect();
        let pooled = samples.iter().map(ArrayView2::nrows).sum();
        check_cells(pooled, 2 * FEWEST_CELLS)?;
        check_setting(samples[0].ncols() > 0, "the number of columns", 0.0, "at least 1")?;
        for pool in pools {
            check_count("columns in every sample", samples[0].ncols(), pool.points.ncols())?;
            check_cells(pool.cells, 1)?;
            check_finite(pool.points)?;
        }
        let scale = Scale::fit(&samples, settings.shared_scale);
        let cells = scale.apply(&samples);
        let random = &mut ChaCha8Rng::seed_from_u64(settings.seed);

        let count = landmarks_for(pools.len(), pooled, cells.ncols());
        let some = rand::seq::index::sample(random, pooled, pooled.min(REGION_CELLS)).into_vec();
        let regions = landmarks::fit_few(&cells.select(Axis(0), &some), count / LANDMARKS_PER_REGION, random);
        let landmarks = landmarks::fit(&cells, &regions, count, random);

        let clusters = RESOLUTIONS
            .into_iter()
            .filter(|clusters| clusters * FEWEST_CELLS <= landmarks.nrows())
            .map(|clusters| {
                regions::nearest_of_all(&landmarks, &landmarks::fit_few(&landmarks, clusters, random))
            })
            .collect();
        let depth = pools.iter().map(|pool| pool.cells).min().expect("there is a pool");
        Parts { scale, regions, landmarks, clusters, depth }.try_into()
    }

    /// The number of landmarks.
    pub fn landmarks(&self) -> usize {
        self.parts.landmarks.nrows()
    }

    /// The number of columns that a cell must have.
    pub fn columns(&self) -> usize {
        self.parts.landmarks.ncols()
    }

    /// Each cell's landmark: the nearest of those around its region of the atlas, which is nearly always the nearest
    /// of all. It does not depend on the other cells.
    pub fn locate(&self, points: ArrayView2<f64>) -> Result<Vec<u32>> {
        check_count("columns", self.columns(), points.ncols())?;
        check_finite(points)?;
        let mut located = vec![0; points.nrows()];
        let chunks = points.axis_chunks_iter(Axis(0), CHUNK).into_par_iter();
        chunks.zip(located.par_chunks_mut(CHUNK)).for_each(|(points, located)| {
            self.index.search(&self.parts.scale.grid(points), |cell, landmark| located[cell] = landmark);
        });
        Ok(located)
    }

    /// Counts every cell of a sample at its landmark.
    pub fn count(&self, points: ArrayView2<f64>) -> Result<Counts> {
        Ok(Self::count_on_each(std::slice::from_ref(self), points)?.remove(0))
    }

    /// Counts every cell of a sample on each of several atlases, in one pass over the cells.
    pub fn count_on_each(atlases: &[Self], points: ArrayView2<f64>) -> Result<Vec<Counts>> {
        atlases.iter().try_for_each(|atlas| check_count("columns", atlas.columns(), points.ncols()))?;
        check_finite(points)?;
        let zeros = || atlases.iter().map(|atlas| Counts(vec![0; atlas.landmarks()])).collect::<Vec<_>>();
        let count = |mut each: Vec<Counts>, points: ArrayView2<f64>| {
            for (atlas, Counts(counts)) in atlases.iter().zip(&mut each) {
                atlas
                    .index
                    .search(&atlas.parts.scale.grid(points), |_, landmark| counts[landmark as usize] += 1);
            }
            each
        };
        let add = |mut each: Vec<Counts>, more: Vec<Counts>| {
            let counts = each.iter_mut().flat_map(|counts| &mut counts.0);
            counts.zip(more.iter().flat_map(|counts| &counts.0)).for_each(|(count, more)| *count += more);
            each
        };
        Ok(points.axis_chunks_iter(Axis(0), CHUNK).into_par_iter().fold(zeros, count).reduce(zeros, add))
    }

    /// The landmarks, linked by the adaptive kernel.
    pub(crate) fn graph(&self) -> Result<SparseGraph> {
        let knn = KNN.min(self.landmarks() - 1);
        if knn == 0 {
            return Ok(SparseGraph { weights: mscat_graph::sprs::CsMatI::eye(1), order: vec![0] });
        }
        let sparsity = Sparsity { neighbours: Some(2 * knn), ..Sparsity::default() };
        Ok(SparseGraph::new(self.parts.landmarks.mapv(f64::from).view(), knn, sparsity)?)
    }

    pub(crate) fn check_counts(&self, samples: &[Counts]) -> Result<()> {
        samples.iter().try_for_each(|counts| {
            check_count("counts, one per landmark", self.landmarks(), counts.0.len())?;
            check_cells(counts.cells(), 1)
        })
    }
}

impl TryFrom<Parts> for Atlas {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let (landmarks, columns) = parts.landmarks.dim();
        for points in [&parts.regions, &parts.landmarks] {
            check_saved((1..=MOST_LANDMARKS).contains(&points.nrows()), "it has no landmarks, or too many")?;
            check_saved(columns > 0 && points.ncols() == columns, "its landmarks differ in their columns")?;
            check_saved(points.iter().all(|value| value.is_finite()), "a landmark is not finite")?;
        }
        check_saved(parts.scale.serves(columns), "its scale does not fit its landmarks")?;
        let is_labelling = |labels: &Vec<u32>| {
            labels.len() == landmarks && labels.iter().all(|&label| (label as usize) < landmarks)
        };
        check_saved(parts.clusters.iter().all(is_labelling), "its clusters do not fit its landmarks")?;
        check_saved(parts.depth > 0, "its samples have no cells")?;
        Ok(Self { index: regions::Index::new(&parts.regions, &parts.landmarks), parts })
    }
}

impl From<Atlas> for Parts {
    fn from(atlas: Atlas) -> Self {
        atlas.parts
    }
}
