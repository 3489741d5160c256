//! Whether the arrangement of cells in tissue adds to their composition, and how it differs.

mod arrangements;
mod niches;
mod pictures;

pub use arrangements::{Arrangement, Relation};
use mscat_classify::{Covariates, Design, FeatureView, Gain, Measure, Performance, ValidationPlan, compare};
use mscat_progress::{Watcher, watched};
use ndarray::{Axis, aview1, s};
pub use niches::{Niche, Niches};
pub use pictures::{Picture, PicturedCell};

use super::lineup::Lineup;
use super::populations::CellScores;
use crate::cohort::LEVEL;
use crate::cohort::config::Config;
use crate::cohort::design::Labelling;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::input::Sample;
use crate::cohort::inspect::{Tube, representatives};
use crate::cohort::views::{SPATIAL, SPATIAL_SHUFFLED};

/// What was found of the cells' arrangement.
#[derive(Clone, Debug)]
pub struct Architecture {
    /// The distances that were looked at, in the files' unit of length.
    pub distances: Vec<f64>,
    /// That unit, if the files name it.
    pub unit: Option<&'static str>,
    /// Every signal with itself and every pair that was tested, the clearest first. There is at least one.
    pub tested: Vec<Arrangement>,
    /// An image from the low end of the outcome and one from the high end, scored by the first of `tested`.
    pub pictures: Vec<Picture>,
    /// The kinds of neighbourhood, which were found without a look at the outcome.
    pub niches: Niches,
}

impl Architecture {
    /// The arrangements that follow the outcome, allowing for all that were tested.
    pub fn differing(&self) -> &[Arrangement] {
        &self.tested[..self.tested.partition_point(|found| found.p_value < LEVEL)]
    }

    /// Gives a sample's cells their niches. Cells that no atlas has scored are scored by the clearest arrangement.
    pub(in crate::cohort) fn score_cells(
        &self,
        points: &PointFeaturiser,
        sample: &Sample,
        scored: Option<CellScores>,
        watcher: Watcher<'_>,
    ) -> Result<CellScores> {
        let score = || {
            let reading = points.panel.read(&sample.source)?;
            let located = points.locate(&reading)?;
            let scored = match scored {
                Some(scored) => scored,
                None => CellScores {
                    scores: self.tested[0].cell_scores(points, watched(located.tissue(), watcher))?,
                    populations: vec![None; reading.rows.len()],
                    ..CellScores::of_rows(sample, &reading)
                },
            };
            Ok(CellScores { niches: self.niches.assign(located.tissue(), watcher)?, ..scored })
        };
        score().map_err(|error: Error| sample.blame(error))
    }
}

/// The architecture of a cohort of one tube, if its cells have positions.
pub fn architecture(
    tubes: &[Tube],
    lineup: &Lineup,
    labelling: &Labelling,
    config: &Config,
    watcher: Watcher<'_>,
) -> Result<Option<Architecture>> {
    let ([tube], Some(table)) = (tubes, lineup.measurements[0].as_measured(&SPATIAL)) else {
        return Ok(None);
    };
    let Some((points, spatial)) = tube.featuriser.points().zip(tube.featuriser.spatial()) else {
        return Ok(None);
    };
    let tested = arrangements::test(points, spatial, table, labelling, config, watcher)?;
    let Some(clearest) = tested.first() else { return Ok(None) };
    Ok(Some(Architecture {
        distances: spatial.scales().distances().to_vec(),
        unit: points.length_unit(),
        pictures: pictures::of_both_ends(tube, points, labelling, clearest, watcher)?,
        niches: Niches::of_samples(
            points,
            spatial,
            &representatives(&tube.samples, &tube.outlines),
            watcher,
        )?,
        tested,
    }))
}

/// The `blend` less the same blend with the cells shuffled in its spatial view, which leaves it only composition.
///
/// The p-value is the chance that the spatial view predicts so well what composition leaves of the outcome. A test of
/// the difference between two noisy scores would often miss even a faultless arrangement.
pub fn gain_from_position(
    design: &Design,
    lineup: &Lineup,
    tables: &[FeatureView<'_>],
    blend: &Performance,
    plan: &ValidationPlan,
    watcher: Watcher<'_>,
) -> Result<Option<Gain>> {
    let place = |name: &str| lineup.entries.iter().position(|entry| entry.view.name == name);
    let Some((spatial, shuffled)) = place(SPATIAL.name).zip(place(SPATIAL_SHUFFLED.name)) else {
        return Ok(None);
    };
    if !tables[spatial].blended {
        return Ok(None);
    }
    let mut views = tables.to_vec();
    views[spatial] = FeatureView { blended: true, ..tables[shuffled].clone() };
    views.retain(|view| view.blended);
    let design = design.clone().without_covariates();
    let control =
        compare(&design, &views, &ValidationPlan { permutations: 0, ..plan.clone() }, watcher)?.headline;
    let gain = blend.gain_over(&control);
    let Some(gain) = gain.filter(|gain| gain.estimate.value > 0.0) else { return Ok(gain) };

    let values = match control.metric {
        Measure::Auc => control.predictions.probabilities.slice(s![.., 1..]),
        _ => aview1(&control.predictions.values).insert_axis(Axis(1)),
    };
    let composition =
        Covariates { names: vec!["composition".into(); values.ncols()], values: values.to_owned() };
    let beyond = compare(&design.with_covariates(composition)?, &tables[spatial..=spatial], plan, watcher)?;
    Ok(Some(Gain { p_value: beyond.covariates.and_then(|adjusted| adjusted.gain?.p_value), ..gain }))
}
