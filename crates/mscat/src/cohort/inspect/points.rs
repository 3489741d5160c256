//! Settling the settings for samples of points.

use std::collections::{BTreeMap, BTreeSet};

use mscat_cells::{FEWEST_CELLS, Inspection, Points, Preparation, Purpose, Reduction, Source, Values};
use mscat_progress::{Watcher, watched};

use super::shapes;
use super::tube::{Outline, Tube};
use crate::cohort::config::{Config, Sampling};
use crate::cohort::design::count_distinct;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::{Domain, Featuriser, PointFeaturiser};
use crate::cohort::input::{Cohort, Sample};
use crate::cohort::note::Note;
use crate::cohort::views::pool_size;
use crate::options::CellCount;
use crate::quantile::quantile;
use crate::{Method, RowNames};

const LARGEST_BLOCK: usize = 1000;
/// The mean of this many cells has a standard error of 0.7% of their deviation, which more blocks would barely lower.
const AVERAGED_CELLS: usize = 20_000;
/// The clouds that a method's estimates are the median of.
const ESTIMATED_ON: usize = 5;
/// About this many cells, from all samples alike, are what the components of genes are fitted to.
pub const COMPONENT_CELLS: usize = 8192;

pub fn inspect(
    cohort: &Cohort,
    config: &Config,
    watcher: Watcher<'_>,
    notes: &mut Vec<Note>,
) -> Result<Tube> {
    let all = cohort.samples();
    let purpose = Purpose {
        seed: config.transform.seed,
        reserved: config.design_columns().cloned().collect(),
        wants_log_l1: config.preset.recipe().takes_log_l1,
        are_signals: config.shares_a_domain(),
        pool: Some(pool_size(all.len())),
    };
    let named: Vec<(&str, &Source)> =
        all.iter().map(|sample| (sample.name.as_str(), &sample.source)).collect();
    let inspection = config.preparation.inspect(&named, &purpose, watcher)?;
    notes.extend(inspection.notes.iter().cloned().map(Note::Cells));
    if inspection.samples.iter().any(|stats| stats.non_finite > 0) {
        let by_class = by_class(cohort, config, |row| inspection.samples[row].non_finite);
        notes.extend((!by_class.is_empty()).then_some(Note::CellsLost { by_class }));
    }

    let config = &Config { transform: shapes::transform(&inspection, config, notes), ..config.clone() };
    let domain = domain(all, &inspection, config)?;
    let outlines = usable(cohort, &inspection, &domain, config, notes)?;
    let samples: Vec<Sample> = outlines.iter().map(|outline| all[outline.place].clone()).collect();
    let pools: Vec<&Values> =
        outlines.iter().map(|outline| &inspection.samples[outline.place].pool).collect();
    let is_mesh = matches!(config.transform.method, Method::Mesh { .. });
    let mut points = PointFeaturiser {
        panel: inspection.panel.clone(),
        reduction: reduction(&inspection, &pools, config)?,
        are_cells: !(inspection.are_shapes
            || is_mesh
            || config.transform.signals.describes_shape()
            || config.shares_a_domain()),
        most_blocks: most_blocks(&domain, config)?,
        domain,
        most_points: None,
        transform: config.transform.clone(),
        spatial: None,
    };
    config.check_features(points.signal_names().len())?;
    points.transform.method = method(&points, &samples, watcher)?;
    if config.preset.recipe().headline.is_none() {
        points.spatial = super::tissue::spatial(&points, &samples, &outlines, watcher)?;
    }
    let inspection = Some((all.iter().map(|sample| sample.name.clone()).collect(), inspection));
    Ok(Tube {
        featuriser: Featuriser::Points(points),
        markers: BTreeSet::new(),
        samples,
        first: 0,
        outlines,
        inspection,
    })
}

fn domain(samples: &[Sample], inspection: &Inspection, config: &Config) -> Result<Domain> {
    if let Some(source) = &config.graph {
        let first = inspection.samples.iter().position(|stats| stats.cells > 0).unwrap_or(0);
        let columns = inspection.panel.row_names(&samples[first].source)?;
        return Ok(Domain::Graph(
            source.read(Some(&RowNames { count: inspection.samples[first].cells, columns }))?,
        ));
    }
    if let Some(path) = &config.cloud {
        return Ok(Domain::Shared(Preparation::default().read(&path.clone().into())?.0));
    }
    // A Laplacian tends to the surface's own as points are added, so a shape's size does not show as a walk's does.
    let is_surface = match config.transform.method {
        Method::Markov { .. } => false,
        Method::Spectral { .. } => inspection.are_shapes,
        Method::Mesh { .. } => true,
    };
    Ok(match config.sampling {
        Some(Sampling::Blocks(size)) => Domain::Blocks(size),
        Some(Sampling::Condensed(below)) => Domain::Condensed(below),
        Some(Sampling::Whole) => Domain::Whole,
        None if is_surface || config.preset.recipe().takes_samples_whole => Domain::Whole,
        None => Domain::Blocks(block_size(inspection)),
    })
}

/// The size of the smallest sample that is not tiny. The lower quartile is the yardstick, since a whole class may be
/// smaller than the other.
fn block_size(inspection: &Inspection) -> usize {
    let sizes = || inspection.samples.iter().map(|stats| stats.cells);
    let usual = (quantile(sizes().map(|size| size as f64), 0.25) as usize).min(LARGEST_BLOCK);
    let smallest = sizes().filter(|&size| size >= (usual / 2).max(FEWEST_CELLS)).min();
    smallest.unwrap_or(FEWEST_CELLS).min(LARGEST_BLOCK)
}

/// One limit serves every sample. A stop that followed a sample's own blocks could tell of its cells or their number.
fn most_blocks(domain: &Domain, config: &Config) -> Result<Option<usize>> {
    match (domain, config.blocks) {
        (Domain::Blocks(size), None) => Ok(Some(AVERAGED_CELLS.div_ceil(*size))),
        (Domain::Blocks(_), Some(CellCount::Count(count))) => Ok(Some(count)),
        (Domain::Blocks(_), Some(CellCount::All)) | (_, None) => Ok(None),
        _ => Err(Error::NO_BLOCKS),
    }
}

/// The samples that are large enough for the domain. The others are noted.
fn usable(
    cohort: &Cohort,
    inspection: &Inspection,
    domain: &Domain,
    config: &Config,
    notes: &mut Vec<Note>,
) -> Result<Vec<Outline>> {
    let fewest = match *domain {
        Domain::Blocks(size) => size,
        Domain::Shared(_) | Domain::Graph(_) => 1,
        Domain::Whole | Domain::Condensed(_) => FEWEST_CELLS,
    };
    let outlines = inspection.samples.iter().enumerate();
    let outlines =
        outlines.map(|(place, stats)| Outline { points: stats.cells, fingerprint: stats.fingerprint, place });
    let (usable, tiny): (Vec<_>, Vec<_>) = outlines.partition(|outline| outline.points >= fewest);
    if usable.is_empty() {
        let largest = tiny.iter().map(|outline| outline.points).max().unwrap_or(0);
        return Err(Error::Count { what: "points or more in some sample", expected: fewest, found: largest });
    } else if !tiny.is_empty() {
        notes.push(Note::TooFewPoints {
            fewest,
            samples: tiny
                .iter()
                .map(|outline| (cohort.samples()[outline.place].name.clone(), outline.points))
                .collect(),
            by_class: by_class(cohort, config, |row| usize::from(inspection.samples[row].cells < fewest)),
        });
    }
    Ok(usable)
}

/// The components of genes. If their number is open, those that are only noise are dropped.
fn reduction(inspection: &Inspection, pools: &[&Values], config: &Config) -> Result<Option<Reduction>> {
    let (width, most) = (inspection.panel.markers.len(), inspection.panel.components);
    if most == 0 {
        return Ok(None);
    }
    let heads = component_cells(pools, inspection.samples.len());
    let heads: Vec<&Values> = heads.iter().collect();
    let count = match config.preparation.components {
        Some(_) => most,
        None => Reduction::reproducible(&heads, width, most)?,
    };
    Ok(Some(Reduction::fit(&heads, width, count)?))
}

/// The cells of each pool that components are fitted to, in a cohort of this many samples.
pub fn component_cells(pools: &[&Values], samples: usize) -> Vec<Values> {
    pools.iter().map(|pool| pool.head(COMPONENT_CELLS.div_ceil(samples))).collect()
}

/// The method with its estimates fixed for the whole cohort.
fn method(featuriser: &PointFeaturiser, samples: &[Sample], watcher: Watcher<'_>) -> Result<Method> {
    let PointFeaturiser { panel, reduction, domain, transform, .. } = featuriser;
    if transform.method.spectrum().is_none() || panel.markers.is_empty() {
        return Ok(transform.method);
    }
    let first_cloud = |sample: &Sample| {
        let reading = panel.read(&sample.source)?;
        let values = reading.values.into_points(reduction.as_ref())?;
        let points = Points { columns: featuriser.names(), values, triangles: reading.triangles };
        domain.first_cloud(points, transform.seed, watcher)
    };
    let count = if let Domain::Shared(_) = domain { 1 } else { ESTIMATED_ON };
    let spread = samples.iter().step_by(samples.len().div_ceil(count));
    let clouds = spread.map(|sample| first_cloud(sample).map_err(|error| sample.blame(error)));
    let clouds = clouds.collect::<Result<Vec<_>>>()?;
    let clouds: Vec<_> = clouds.iter().map(Points::cloud).collect();
    Ok(transform.method.settled_on(watched(&clouds[..], watcher), transform.scattering.tolerance)?)
}

/// The sum of the samples' losses in each class; nothing if the outcome is not classes.
fn by_class(cohort: &Cohort, config: &Config, loss: impl Fn(usize) -> usize) -> Vec<(String, usize)> {
    const MOST_CLASSES: usize = 10;
    let keys = cohort.outcome_keys(config);
    if keys[0].len() != 1 || count_distinct(&keys) > MOST_CLASSES {
        return Vec::new();
    }
    let mut losses = BTreeMap::new();
    keys.iter().enumerate().for_each(|(row, key)| *losses.entry(key[0].to_owned()).or_insert(0) += loss(row));
    losses.into_iter().collect()
}
