//! Thousands of genes to a few principal components.

use mscat_classify::{Components, Pca, Scaling};
use ndarray::{Array2, Axis, Slice};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::simd::vectorised;
use crate::values::{Values, median};

const VARIABLE_GENES: usize = 1000;
/// A gene's variance is judged against those of genes of about its mean, in this many bands.
const BANDS: usize = 20;
/// The share of its variance that a component must keep in other cells.
const REPRODUCED: f64 = 0.75;

type Row = [(u32, f32)];

/// The most variable genes, and their principal components.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reduction {
    /// Places among the markers, in order.
    genes: Vec<u32>,
    pca: Pca,
}

impl Reduction {
    /// Fits up to `count` components to scaled, sparse cells of `width` markers.
    pub fn fit(pools: &[&Values], width: usize, count: usize) -> Result<Self> {
        Self::of_cells(&pooled(pools), width, count)
    }

    fn of_cells(cells: &[&Row], width: usize, count: usize) -> Result<Self> {
        let (mut means, mut squares) = (vec![0.0; width], vec![0.0; width]);
        for &(gene, value) in cells.iter().copied().flatten() {
            means[gene as usize] += f64::from(value);
            squares[gene as usize] += f64::from(value).powi(2);
        }
        means.iter_mut().chain(&mut squares).for_each(|sum| *sum /= cells.len() as f64);
        let variance = |gene: usize| squares[gene] - means[gene] * means[gene];
        let mut varying: Vec<usize> =
            (0..width).filter(|&gene| variance(gene) > 1e-12 * squares[gene]).collect();
        if varying.is_empty() {
            return Err(Error::Nothing("markers that vary"));
        }
        varying.sort_by(|&a, &b| means[a].total_cmp(&means[b]));
        let mut excesses = Vec::new();
        for band in varying.chunks(varying.len().div_ceil(BANDS)) {
            let usual = median(band.iter().map(|&gene| variance(gene))).expect("no band is empty");
            // Dividing by the root favours well-measured genes over rare ones, whose excess is mostly chance.
            excesses.extend(band.iter().map(|&gene| ((variance(gene) - usual) / usual.sqrt(), gene as u32)));
        }
        excesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut genes: Vec<u32> = excesses.iter().take(VARIABLE_GENES).map(|&(_, gene)| gene).collect();
        genes.sort_unstable();
        let pca =
            Pca::fit(dense(cells, &genes).view(), &Scaling::Centre, Components { count, whiten: false })?;
        Ok(Self { genes, pca })
    }

    /// How many of the first `most` components vary nearly as much in cells that they were not fitted to.
    ///
    /// The others follow the training cells' noise, so every new sample would look narrow along them.
    pub fn reproducible(pools: &[&Values], width: usize, most: usize) -> Result<usize> {
        let cells = pooled(pools);
        let [fitted, others] =
            [0, 1].map(|first| cells.iter().skip(first).step_by(2).copied().collect::<Vec<_>>());
        let half = Self::of_cells(&fitted, width, most)?;
        let variances = half.project(&others)?.var_axis(Axis(0), 0.0) / half.pca.variances();
        Ok(variances.iter().filter(|&&share| share >= REPRODUCED).count().max(1))
    }

    /// The memory that a fit to this many cells takes.
    pub fn bytes(cells: usize) -> usize {
        8 * VARIABLE_GENES * cells
    }

    /// The number of variable genes.
    pub fn genes(&self) -> usize {
        self.genes.len()
    }

    /// The variable genes' places among the markers, rising.
    pub fn gene_columns(&self) -> &[u32] {
        &self.genes
    }

    /// `PC1`, `PC2` and so on.
    pub fn names(&self) -> Vec<String> {
        (1..=self.components()).map(|number| format!("PC{number}")).collect()
    }

    /// The number of components.
    pub fn components(&self) -> usize {
        self.pca.variances().len()
    }

    /// The components of sparse cells.
    pub fn project(&self, cells: &[impl AsRef<[(u32, f32)]>]) -> Result<Array2<f64>> {
        Ok(Self::project_on_each(&[self], cells)?.remove(0))
    }

    /// The components of sparse cells under each of several reductions, in one pass over the cells.
    pub(crate) fn project_on_each(
        reductions: &[&Self],
        cells: &[impl AsRef<Row>],
    ) -> Result<Vec<Array2<f64>>> {
        let mut genes: Vec<u32> = reductions.iter().flat_map(|own| own.genes.iter().copied()).collect();
        genes.sort_unstable();
        genes.dedup();
        // The components stand side by side. A cell is the origin's, plus the loadings of the few genes that it has.
        let width = reductions.iter().map(|own| own.components()).sum();
        let (mut origin, mut loadings, mut spans) = (Vec::new(), vec![0.0; genes.len() * width], Vec::new());
        for own in reductions {
            for (gene, row) in own.genes.iter().zip(own.pca.loadings().outer_iter()) {
                let start = genes.partition_point(|other| other < gene) * width + origin.len();
                loadings[start..].iter_mut().zip(row).for_each(|(to, from)| *to = *from);
            }
            spans.push(origin.len()..origin.len() + own.components());
            origin.extend(own.pca.transform(Array2::zeros((1, own.genes.len())).view())?);
        }
        let (mut picker, mut projected) = (Picker::new(&genes), origin.repeat(cells.len()));
        for (point, cell) in projected.chunks_exact_mut(width).zip(cells) {
            let picked = picker.pick(cell.as_ref());
            vectorised(
                #[inline(always)]
                || {
                    for (place, value) in picked {
                        point
                            .iter_mut()
                            .zip(&loadings[place * width..])
                            .for_each(|(sum, loading)| *sum += value * loading);
                    }
                },
            );
        }
        let projected = Array2::from_shape_vec((cells.len(), width), projected).expect("one row per cell");
        let own = |span| projected.slice_axis(Axis(1), Slice::from(span)).as_standard_layout().into_owned();
        Ok(spans.into_iter().map(own).collect())
    }
}

fn pooled<'a>(pools: &[&'a Values]) -> Vec<&'a Row> {
    let sparse =
        pools.iter().filter_map(|pool| if let Values::Sparse(rows) = pool { Some(rows) } else { None });
    sparse.flatten().map(Vec::as_slice).collect()
}

/// Picks the variable genes out of cells.
struct Picker {
    /// For each marker, its place among the genes, or [`Self::NONE`]. The last stands for all later markers.
    places: Vec<u32>,
    picked: Vec<(u32, f32)>,
}

impl Picker {
    const NONE: u32 = u32::MAX;

    fn new(genes: &[u32]) -> Self {
        let mut places = vec![Self::NONE; genes.iter().max().map_or(1, |&last| last as usize + 2)];
        (0..).zip(genes).for_each(|(place, &gene)| places[gene as usize] = place);
        Self { places, picked: Vec::new() }
    }

    /// The places and values of a cell's variable genes.
    fn pick(&mut self, cell: &Row) -> impl Iterator<Item = (usize, f64)> + use<'_> {
        self.picked.resize(cell.len().max(self.picked.len()), (0, 0.0));
        let (mut count, places, picked) = (0, &self.places[..], &mut self.picked[..]);
        // Writing every entry spares a branch that cannot be predicted.
        for &(gene, value) in cell {
            let place = places[(gene as usize).min(places.len() - 1)];
            picked[count] = (place, value);
            count += usize::from(place != Self::NONE);
        }
        self.picked[..count].iter().map(|&(place, value)| (place as usize, value.into()))
    }
}

fn dense(cells: &[&Row], genes: &[u32]) -> Array2<f64> {
    let (mut picker, mut table) = (Picker::new(genes), Array2::zeros((cells.len(), genes.len())));
    for (mut row, cell) in table.outer_iter_mut().zip(cells) {
        picker.pick(cell).for_each(|(place, value)| row[place] += value);
    }
    table
}
