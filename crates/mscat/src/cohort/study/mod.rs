//! A cohort with its settings settled, and all that can then be asked of it.

mod baselines;
mod confounders;
mod content;
mod evaluate;
mod explain;
mod findings;
mod leaks;
mod settle;
mod survey;
mod tables;
mod trial;
mod words;

use std::fmt;

pub use confounders::{Confounder, Recheck};
pub use explain::{DrivingCells, Explanation, Importance};
pub use findings::{Contender, Findings, Outcome};
use serde::{Deserialize, Serialize};
pub(super) use trial::Plan;

use self::settle::Surveyed;
use self::survey::Survey;
use super::config::{FEWEST_POINTS, MOST_VALUES};
use super::panel::Reduction;
use super::progress::{Meter, Stage, UNWATCHED, Watcher, in_waves};
use super::{
    Cohort, Config, Domain, Error, Features, Featuriser, Kind, Marker, MediaFeaturiser, Panel,
    PointFeaturiser, Result, Sample, listed,
};

/// About this many cells, from all samples alike, stand for the cohort wherever something is fitted to cells.
const POOL: usize = 8192;

/// Something that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Whether it may be a problem, rather than a choice that was made.
    pub is_warning: bool,
    /// What it is.
    pub text: String,
}

impl Note {
    pub(super) fn choice(text: impl Into<String>) -> Self {
        Self { is_warning: false, text: text.into() }
    }

    pub(super) fn warning(text: impl Into<String>) -> Self {
        Self { is_warning: true, text: text.into() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_warning { "warning: " } else { "" }, self.text)
    }
}

/// A cohort whose samples have each been looked at, with the settings that followed.
pub struct Study<'a> {
    cohort: Cohort,
    config: Config,
    featuriser: Featuriser,
    surveys: Vec<Survey>,
    notes: Vec<Note>,
    watcher: Watcher<'a>,
}

impl<'a> Study<'a> {
    /// Reads each sample once, and settles what the configuration leaves open. The labels, if there are any,
    /// only decide whether equally many points of each sample are used.
    pub fn new(cohort: &Cohort, config: &Config) -> Result<Self> {
        Self::watched(cohort, config, UNWATCHED)
    }

    /// The same, with all the study's work reported to `watcher`.
    pub fn watched(cohort: &Cohort, config: &Config, watcher: Watcher<'a>) -> Result<Self> {
        config.validate()?;
        let kind = cohort.kind()?;
        config.check_suits(kind)?;
        let mut study = match kind {
            Kind::Points => Self::of_points(cohort, config, watcher),
            Kind::Recordings | Kind::Images => Self::of_media(cohort, kind, config, watcher),
        }?;
        study.close_leaks();
        Ok(study)
    }

    fn of_media(cohort: &Cohort, kind: Kind, config: &Config, watcher: Watcher<'a>) -> Result<Self> {
        let media = MediaFeaturiser::settle(cohort.samples(), kind, &config.media)?;
        let surveys = survey_each(cohort, watcher, |sample, _| Ok(Survey::of_media(&media.values(sample)?)))?;
        let (cohort, config, featuriser) = (cohort.clone(), config.clone(), Featuriser::Media(media));
        Ok(Self { cohort, config, featuriser, surveys, notes: Vec::new(), watcher })
    }

    fn of_points(cohort: &Cohort, config: &Config, watcher: Watcher<'a>) -> Result<Self> {
        let (samples, first) = (cohort.samples(), &cohort.samples()[0]);
        let (mut panel, mut notes) =
            config.preparation.for_cohort(&first.source, config).map_err(|error| first.blame(error))?;
        let survey = |panel: &Panel, dropped: &[Marker]| {
            survey_each(cohort, watcher, |sample, pool| {
                Survey::of(&sample.source, panel, dropped, pool, config.transform.seed)
            })
        };
        let mut surveys = survey(&panel, &[])?;
        if config.preparation.markers.is_none()
            && let dropped @ [_, ..] = &leaks::drop_unmeasured(&mut panel, &surveys)[..]
        {
            let names = listed(dropped.iter().map(ToString::to_string));
            notes.push(Note::choice(format!(
                "set aside as row numbers, or constant within each sample: {names}"
            )));
            surveys = survey(&panel, dropped)?;
        }

        let domain = Surveyed { samples, surveys: &surveys }.domain(config)?;
        let fewest = match domain {
            Domain::Blocks(size) => size,
            Domain::Shared(_) => 0,
            Domain::Whole | Domain::Condensed(_) => FEWEST_POINTS,
        };
        let (usable, tiny): (Vec<_>, Vec<_>) =
            samples.iter().zip(surveys).partition(|(_, s)| s.points >= fewest);
        if usable.is_empty() {
            let largest = tiny.iter().map(|(_, survey)| survey.points).max().unwrap_or(0);
            return Err(Error::Count {
                what: "points or more in some sample",
                expected: fewest,
                found: largest,
            });
        } else if !tiny.is_empty() {
            let tiny =
                listed(tiny.iter().map(|(sample, survey)| format!("{} ({})", sample.name, survey.points)));
            notes.push(Note::warning(format!(
                "Left out, for having fewer than {fewest} points: {tiny}. The size of a block is set by --cells."
            )));
        }
        let (samples, mut surveys): (Vec<_>, Vec<_>) =
            usable.into_iter().map(|(sample, s)| (sample.clone(), s)).unzip();

        let surveyed = Surveyed { samples: &samples, surveys: &surveys };
        notes.extend(surveyed.mismatches(config));
        surveyed.settle_channels(&mut panel)?;
        panel.scale = surveyed.scale(&panel, config, &mut notes)?;
        for (sample, survey) in samples.iter().zip(&mut surveys) {
            // The pool is shuffled, so only the sample itself can tell the row of a fault.
            let located = |error| sample.blame(panel.points(&sample.source).err().unwrap_or(error));
            panel.rescale(&mut survey.pool).map_err(located)?;
        }
        let pools: Vec<_> = surveys.iter().map(|survey| &survey.pool).collect();
        panel.learn(&pools, config.preparation.components.is_none())?;
        let (transform, model_order) = (config.transform.clone(), config.transform.scattering.order);
        let mut points = PointFeaturiser { panel, domain, most_points: None, transform, model_order };
        config.check_features(points.signal_names().len())?;
        points.transform.method = Surveyed { samples: &samples, surveys: &surveys }.method(&points)?;
        let (cohort, featuriser) = (Cohort::new(samples)?, Featuriser::Points(points));
        Ok(Self { cohort, config: config.clone(), featuriser, surveys, notes, watcher })
    }

    /// The samples that are large enough to use.
    pub fn cohort(&self) -> &Cohort {
        &self.cohort
    }

    /// The settled settings.
    pub fn featuriser(&self) -> &Featuriser {
        &self.featuriser
    }

    /// What was chosen and what was left out.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// One row for each sample of [`Self::cohort`].
    pub fn features(&self) -> Result<Vec<Features>> {
        let Some(points) = self.featuriser.points() else {
            return self.featuriser.features_of(self.cohort.samples(), self.watcher);
        };
        Ok(self.measure(points, &[], |_, _| Ok(()))?.into_iter().map(|(features, ())| features).collect())
    }

    pub(super) fn config(&self) -> &Config {
        &self.config
    }

    fn measure<T: Send>(
        &self,
        points: &PointFeaturiser,
        reductions: &[Reduction],
        beside: impl Fn(usize, &super::Points) -> Result<T> + Sync,
    ) -> Result<Vec<(Features, T)>> {
        let sizes: Vec<usize> = self.surveys.iter().map(|survey| survey.points).collect();
        let (samples, features) = (sizes.len(), points.feature_count());
        if samples.saturating_mul(features) > MOST_VALUES {
            return Err(Error::TooManyValues { samples, features });
        }
        let total = sizes.iter().sum::<usize>() * reductions.len().max(1);
        let meter = Meter::start(self.watcher, Stage::Scattering, total)?;
        points.measure(self.cohort.samples(), &sizes, reductions, &|done| meter.advance(done), beside)
    }
}

/// Surveys every sample, each with its share of the pool.
fn survey_each(
    cohort: &Cohort,
    watcher: Watcher<'_>,
    survey: impl Fn(&Sample, usize) -> Result<Survey> + Sync,
) -> Result<Vec<Survey>> {
    let samples = cohort.samples();
    let meter = Meter::start(watcher, Stage::Reading, samples.len())?;
    in_waves(samples.iter().map(|sample| sample.source.bytes()), |index| {
        let survey = survey(&samples[index], POOL.div_ceil(samples.len()));
        meter.advance(1)?;
        survey.map_err(|error| samples[index].blame(error))
    })
}
