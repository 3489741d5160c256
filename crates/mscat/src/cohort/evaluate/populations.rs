//! Which cells: the populations of each tube's atlas that follow the outcome, and each cell's part in them.

use mscat_atlas::{
    Atlas, Discovery, Draw, MappedCell, Membership, Population, Search, cells_to_draw, find_populations,
};
use mscat_cells::{Reading, Values};
use mscat_progress::Watcher;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::cohort::LEVEL;
use crate::cohort::config::Config;
use crate::cohort::design::Labelling;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::input::Sample;
use crate::cohort::inspect::Tube;
use crate::cohort::views::Measurements;

/// The search for populations.
#[derive(Clone, Debug)]
pub struct PopulationSearch {
    /// How many neighbourhoods were tested.
    pub neighbourhoods: usize,
    /// The smallest family-wise p-value of any, whether or not it passed.
    pub p_value: f64,
    /// Some cells on a map: those of the first tube, if there are several.
    pub map: Vec<MappedCell>,
    /// One for each tube.
    pub(in crate::cohort) tubes: Vec<Option<Charted>>,
}

/// A tube's atlas, with the populations on it.
#[derive(Clone, Debug)]
pub struct Charted {
    pub atlas: Atlas,
    pub membership: Membership,
    /// The place of its first population among those of all tubes.
    pub first: usize,
}

/// Each cell's part in the populations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CellScores {
    /// Each kept cell's row in its file or AnnData.
    pub rows: Vec<usize>,
    /// Every row of the sample there, kept or not.
    pub all_rows: Vec<usize>,
    /// How strongly the abundance of cells like it follows the outcome, as a signed t statistic. In tissue that has
    /// no markers, it is the cell's part in the clearest arrangement.
    pub scores: Vec<f64>,
    /// Its place in [`Findings::populations`](super::Findings::populations), if it is in one.
    pub populations: Vec<Option<usize>>,
    /// In tissue, its place in [`Niches::each`](super::Niches::each); otherwise there are none.
    pub niches: Vec<usize>,
}

impl CellScores {
    /// The rows of a sample's cells, with nothing yet said of them.
    pub(super) fn of_rows(sample: &Sample, reading: &Reading) -> Self {
        let all_rows =
            sample.source.rows().map_or_else(|| (0..reading.file_rows).collect(), <[usize]>::to_vec);
        Self { rows: reading.rows.clone(), all_rows, ..Self::default() }
    }
}

/// Searches every tube that has an atlas. The tubes share the family-wise error among them.
pub fn search(
    tubes: &[Tube],
    measurements: &[Measurements],
    labelling: &Labelling,
    config: &Config,
    watcher: Watcher<'_>,
) -> Result<Option<(PopulationSearch, Vec<Population>)>> {
    let searched = measurements.iter().filter(|tube| !tube.atlases.is_empty()).count() as f64;
    let settings =
        Search { level: LEVEL / searched, permutations: config.permutations, seed: config.transform.seed };
    let design = labelling.facing_positive()?;
    let mut search = PopulationSearch { neighbourhoods: 0, p_value: 1.0, map: Vec::new(), tubes: Vec::new() };
    let mut populations = Vec::new();
    for (tube, measured) in tubes.iter().zip(measurements) {
        let (Some((atlas, counts)), Some(featuriser)) = (measured.atlases.first(), tube.featuriser.points())
        else {
            search.tubes.push(None);
            continue;
        };
        let mut discovery = find_populations(atlas, counts, &design, &settings, watcher)?;
        for association in &mut discovery.associations {
            association.class = association.class.and_then(|contrast| labelling.class_of(contrast));
            association.p_value = (association.p_value * searched).min(1.0);
        }
        let each = cells_to_draw(tube.samples.len());
        let drawn: Vec<_> = tube
            .stats()
            .par_iter()
            .map(|own| [&own.raw_pool, &own.pool].map(|pool| pool.head(each)))
            .collect();
        let pools = drawn.par_iter().map(|[_, pool]| pool.points(featuriser.reduction.as_ref()));
        let points = stack(pools.collect::<Result<_, _>>()?);
        if search.map.is_empty() {
            search.map = discovery.map(atlas, points.view())?;
        }
        search.neighbourhoods += discovery.neighbourhoods;
        search.p_value = search.p_value.min(discovery.p_value * searched);
        let first = populations.len();
        populations.extend(describe(&discovery, atlas, featuriser, &drawn, &points)?);
        search.tubes.push(Some(Charted { atlas: atlas.clone(), membership: discovery.membership, first }));
    }
    Ok((searched > 0.0).then_some((search, populations)))
}

/// Names and gates in terms of the markers or, for genes, the variable ones. Each sample's `drawn` cells come raw
/// and transformed.
fn describe(
    discovery: &Discovery,
    atlas: &Atlas,
    featuriser: &PointFeaturiser,
    drawn: &[[Values; 2]],
    points: &Array2<f64>,
) -> Result<Vec<Population>> {
    if discovery.associations.is_empty() {
        return Ok(Vec::new());
    }
    let columns: Vec<usize> = match &featuriser.reduction {
        Some(reduction) => reduction.gene_columns().iter().map(|&gene| gene as usize).collect(),
        None => (0..featuriser.panel.markers.len()).collect(),
    };
    let names: Vec<String> = columns.iter().map(|&marker| featuriser.panel.gate_name(marker)).collect();
    let [raw, transformed] =
        [0, 1].map(|scale| stack(drawn.par_iter().map(|own| dense(&own[scale], &columns)).collect()));
    let draw =
        Draw { points: points.view(), names: &names, raw: raw.view(), transformed: transformed.view() };
    Ok(discovery.describe(atlas, &draw)?)
}

fn stack<T: Clone>(parts: Vec<Array2<T>>) -> Array2<T> {
    let views: Vec<_> = parts.iter().map(Array2::view).collect();
    ndarray::concatenate(Axis(0), &views).expect("every pool has one width")
}

/// These rising columns of the values.
fn dense(values: &Values, columns: &[usize]) -> Array2<f32> {
    match values {
        Values::Dense(all) => {
            Array2::from_shape_fn((all.nrows(), columns.len()), |(row, at)| all[(row, columns[at])] as f32)
        }
        Values::Sparse(rows) => {
            let mut table = Array2::zeros((rows.len(), columns.len()));
            let mut places = vec![None; columns.last().map_or(0, |last| last + 1)];
            columns.iter().enumerate().for_each(|(place, &column)| places[column] = Some(place));
            for (mut cell, entries) in table.outer_iter_mut().zip(rows) {
                for &(column, value) in entries {
                    if let Some(&Some(place)) = places.get(column as usize) {
                        cell[place] = value;
                    }
                }
            }
            table
        }
    }
}

impl Charted {
    /// Reads a sample again, and places every cell of it.
    pub fn score_cells(&self, featuriser: &PointFeaturiser, sample: &Sample) -> Result<CellScores> {
        let score = || {
            let reading = featuriser.panel.read(&sample.source)?;
            let rows = CellScores::of_rows(sample, &reading);
            let landmarks =
                self.atlas.locate(reading.values.into_points(featuriser.reduction.as_ref())?.view())?;
            let population =
                |&landmark: &u32| self.membership.population(landmark).map(|place| self.first + place);
            Ok(CellScores {
                scores: landmarks.iter().map(|&landmark| self.membership.score(landmark)).collect(),
                populations: landmarks.iter().map(population).collect(),
                ..rows
            })
        };
        score().map_err(|error: Error| sample.blame(error))
    }
}
