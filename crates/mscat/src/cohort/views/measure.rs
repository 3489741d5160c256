//! The one pass over a tube's samples that serves every view and every fold.

use std::iter::once;
use std::sync::Arc;

use mscat_atlas::{Atlas, Counts, Settings};
use mscat_cells::{Matrix, Reduction};
use mscat_classify::Fold;
use mscat_progress::{Watcher, in_parallel};
use ndarray::Array2;

use super::atlases::Atlases;
use super::spaces::Spaces;
use super::table::{Measurements, fill_gaps, filling, pooled, stacked, summed};
use super::view::{Describer, Known, Rows, SampleRow, Training, View};
use super::{PAPER, SPATIAL_SHUFFLED};
use crate::cohort::config::Config;
use crate::cohort::error::Result;
use crate::cohort::featurise::{Cells, Features, Featuriser, Pass, PointFeaturiser};
use crate::cohort::inspect::Tube;
use crate::cohort::preset::PAPER_ORDER;

/// What a pass is to give.
pub struct Measuring<'a> {
    pub views: &'a [&'static View],
    /// The samples of each row, by their places in the tube.
    pub units: &'a [Vec<usize>],
    /// What is known of each row without its values.
    pub known: &'a [Known],
    pub folds: &'a [Fold],
    pub keeps_features: bool,
    pub config: &'a Config,
    pub watcher: Watcher<'a>,
}

/// What was learnt from cells in one space of points, for the fits that share it.
struct Learnt {
    /// One for each view that has rows of samples.
    describers: Vec<Option<Describer>>,
    atlases: Atlases,
}

/// What one sample gave in one space: the rows of each view, and the counts on each atlas.
#[derive(Default)]
struct Described {
    rows: Vec<Vec<SampleRow>>,
    counts: Vec<Counts>,
    features: Option<Features>,
}

pub fn measure(tube: &Tube, measuring: &Measuring<'_>) -> Result<Measurements> {
    let Measuring { views, units, folds, watcher, .. } = *measuring;
    let samples_of = |fold: &Fold| fold.train.iter().flat_map(|&unit| units[unit].iter().copied()).collect();
    let sets: Vec<Vec<usize>> =
        once((0..tube.samples.len()).collect()).chain(folds.iter().map(samples_of)).collect();

    let spaces = Spaces::new(tube, &sets, watcher)?;
    let Spaces { fits, reductions } = &spaces;
    let learnt = in_parallel(&Vec::from_iter(fits.iter().enumerate()), |&(space, fits)| {
        let sets: Vec<Vec<usize>> = fits.iter().map(|&fit| sets[fit].clone()).collect();
        learn(tube, measuring, reductions.get(space), &sets)
    })?;

    let featuriser = reading_only_what_is_wanted(&tube.featuriser, views);
    let wants_paper =
        views.iter().any(|view| view.name == PAPER) && measuring.config.preset.recipe().order.is_none();
    let raises_order = wants_paper && featuriser.points().is_some_and(PointFeaturiser::walks_on_markers);
    let least_order = if raises_order { PAPER_ORDER } else { 0 };
    let shuffles = views.iter().any(|view| view.name == SPATIAL_SHUFFLED.name);
    let pass = Pass { reductions, least_order, shuffles, sizes: &tube.sizes(), watcher };
    tube.check_size(fits.len())?;
    let described = featuriser.measure(&tube.samples, &pass, |space, features, cells| {
        let mut described = learnt[space].describe(views, &featuriser, &features, cells)?;
        described.features = (measuring.keeps_features && space == 0).then_some(features);
        Ok(described)
    })?;
    let atlases = spaces.by_fit(learnt.iter().map(|learnt| learnt.atlases.each()));
    let described = described.into_iter().map(|each| Described::of_all_fits(each, &spaces)).collect();
    Ok(tabulate(tube, measuring, &sets, atlases.into_iter(), described))
}

fn learn(
    tube: &Tube,
    measuring: &Measuring<'_>,
    reduction: Option<&Reduction>,
    sets: &[Vec<usize>],
) -> Result<Learnt> {
    let (featuriser, config) = (&tube.featuriser, measuring.config);
    let pools = tube.stats().into_iter().map(|stats| stats.pool.points(reduction));
    let pools: Vec<Array2<f64>> = pools.collect::<Result<_, _>>()?;
    let training = Training {
        featuriser,
        recipe: config.preset.recipe(),
        pools: &pools,
        sets,
        seed: config.transform.seed,
    };
    let describer = |view: &&View| {
        if let Rows::Learnt(learn) = view.rows { learn(&training).map(Some) } else { Ok(None) }
    };
    let describers = measuring.views.iter().map(describer).collect::<Result<_>>()?;

    let mut atlases = Atlases::default();
    if measuring.views.iter().any(|view| matches!(view.rows, Rows::Atlas(_))) {
        let used: Vec<usize> = tube.sizes().into_iter().map(|size| featuriser.used(size)).collect();
        let is_embedding =
            featuriser.points().is_some_and(|points| matches!(points.panel.matrix, Matrix::Obsm(_)));
        let settings =
            Settings { shared_scale: reduction.is_some() || is_embedding, seed: config.transform.seed };
        atlases = Atlases::fit(&pools, &used, sets, &settings, measuring.watcher)?;
    }
    Ok(Learnt { describers, atlases })
}

/// Technical channels are read only for their control.
fn reading_only_what_is_wanted(featuriser: &Featuriser, views: &[&View]) -> Featuriser {
    match views.iter().any(|view| view.name == super::controls::TECHNICAL_CHANNELS.name) {
        true => featuriser.clone(),
        false => featuriser.without_technical_channels(),
    }
}

impl Learnt {
    fn describe(
        &self,
        views: &[&View],
        featuriser: &Featuriser,
        features: &Features,
        cells: &Cells,
    ) -> Result<Described> {
        let rows = |(view, describer): (&&View, &Option<Describer>)| match (view.rows.own(), describer) {
            (Some(row), _) => Ok(row(featuriser, features, cells).map(Into::into).into_iter().collect()),
            (_, Some(describe)) => describe(features, cells),
            _ => Ok(Vec::new()),
        };
        Ok(Described {
            rows: views.iter().zip(&self.describers).map(rows).collect::<Result<_>>()?,
            counts: self.atlases.count(cells.values.view())?,
            features: None,
        })
    }
}

impl Described {
    /// Joins what a sample gave in each space, in the order of the fits.
    fn of_all_fits(mut each: Vec<Self>, spaces: &Spaces) -> Self {
        if each.len() == 1 {
            return each.remove(0);
        }
        let rows = |view: usize| {
            // A space may give one row for all its fits.
            let of_space = |(own, fits): (&Self, &Vec<usize>)| {
                own.rows[view].iter().cycle().take(fits.len()).cloned().collect()
            };
            spaces.by_fit(each.iter().zip(&spaces.fits).map(of_space))
        };
        let rows = (0..each[0].rows.len()).map(rows).collect();
        let features = each[0].features.take();
        Self { rows, features, counts: spaces.by_fit(each.into_iter().map(|own| own.counts)) }
    }
}

/// Pools the samples of each row of the design. Their own rows are freed view by view, since they may be large.
fn tabulate(
    tube: &Tube,
    measuring: &Measuring<'_>,
    sets: &[Vec<usize>],
    atlases: impl Iterator<Item = Atlas>,
    mut samples: Vec<Described>,
) -> Measurements {
    let used: Vec<usize> = tube.sizes().into_iter().map(|size| tube.featuriser.used(size)).collect();
    let table = |rows: &[SampleRow]| {
        let unit = |unit: &Vec<usize>| {
            pooled(&unit.iter().map(|&sample| (&*rows[sample], used[sample])).collect::<Vec<_>>())
        };
        stacked(measuring.units.iter().map(unit).collect()).map(Arc::new)
    };
    let mut measurements = Measurements::default();
    for (place, view) in measuring.views.iter().enumerate() {
        let own: Vec<Vec<SampleRow>> =
            samples.iter_mut().map(|sample| std::mem::take(&mut sample.rows[place])).collect();
        let fits = own.iter().map(Vec::len).min().unwrap_or(0);
        let rows_of = |fit: usize| own.iter().map(|each| each[fit.min(fits - 1)].clone()).collect::<Vec<_>>();
        let tables: Vec<_> = match view.rows {
            Rows::Known(rows) => rows(&tube.featuriser, measuring.known).map(Arc::new).into_iter().collect(),
            Rows::Gapped(_) if fits > 0 => {
                let mut filled = |(fit, set): (usize, &Vec<usize>)| {
                    let (rows, means) = with_gaps_filled(rows_of(fit), set);
                    measurements.fillings.entry(view.name.into()).or_insert(means);
                    table(&rows)
                };
                sets.iter().enumerate().filter_map(&mut filled).collect()
            }
            _ => (0..fits).filter_map(|fit| table(&rows_of(fit))).collect(),
        };
        measurements.tables.insert(view.name, tables);
    }
    measurements.tables.retain(|_, tables| !tables.is_empty());
    for (fit, atlas) in atlases.enumerate() {
        let counts =
            |unit: &Vec<usize>| summed(unit.iter().map(|&sample| &samples[sample].counts[fit].0[..]));
        measurements.atlases.push((atlas, measuring.units.iter().map(counts).collect()));
    }
    measurements.features = samples.into_iter().filter_map(|sample| sample.features).collect();
    measurements
}

/// The rows with their gaps filled by the means of a training set, and those means.
fn with_gaps_filled(rows: Vec<SampleRow>, set: &[usize]) -> (Vec<SampleRow>, Vec<f64>) {
    let means = filling(&set.iter().map(|&sample| &*rows[sample]).collect::<Vec<_>>());
    let fill = |row: &SampleRow| {
        let mut row = row.to_vec();
        fill_gaps(&mut row, &means);
        row.into()
    };
    (rows.iter().map(fill).collect(), means)
}
