//! The conductor of the stages.

use mscat_cells::Inspection;
use mscat_progress::{UNWATCHED, Watcher};

use super::config::Config;
use super::error::{Error, Result};
use super::evaluate::{CellScores, Explanation, Findings, evaluate, explain};
use super::featurise::{Features, Featuriser, Pass};
use super::input::Cohort;
use super::inspect::{Inspected, inspect};
use super::model::{Model, fit};
use super::note::Note;

/// A cohort whose samples have each been looked at, with the settings that followed.
pub struct Study<'a> {
    inspected: Inspected,
    config: Config,
    watcher: Watcher<'a>,
}

impl<'a> Study<'a> {
    /// Reads each sample once, and settles what the configuration leaves open. It needs no outcome.
    pub fn new(cohort: &Cohort, config: &Config) -> Result<Self> {
        Self::watched(cohort, config, UNWATCHED)
    }

    /// As [`Self::new`], with all the study's work reported to `watcher`, which can cancel it.
    pub fn watched(cohort: &Cohort, config: &Config, watcher: Watcher<'a>) -> Result<Self> {
        let config = cohort.declared_in(config);
        Ok(Self { inspected: inspect(cohort, &config, watcher)?, config, watcher })
    }

    /// The samples that can be used.
    pub fn cohort(&self) -> &Cohort {
        &self.inspected.cohort
    }

    /// The settled settings: those of the first tube, if there are several.
    pub fn featuriser(&self) -> &Featuriser {
        &self.inspected.tubes[0].featuriser
    }

    /// The settled settings of each tube.
    pub fn featurisers(&self) -> impl Iterator<Item = &Featuriser> {
        self.inspected.tubes.iter().map(|tube| &tube.featuriser)
    }

    /// For each tube of points, its files' names and all that was seen of them.
    pub fn inspections(&self) -> impl Iterator<Item = (&[String], &Inspection)> {
        self.inspected.tubes.iter().flat_map(|tube| &tube.inspection).map(|(names, seen)| (&names[..], seen))
    }

    /// What was chosen and what was left out.
    pub fn notes(&self) -> &[Note] {
        &self.inspected.notes
    }

    /// The settings that make rows which all compare, as those of several tubes would not.
    pub fn sole_featuriser(&self) -> Result<&Featuriser> {
        match &self.inspected.tubes[..] {
            [tube] => Ok(&tube.featuriser),
            tubes => Err(Error::SeveralTubes(tubes.len())),
        }
    }

    /// One row for each sample of [`Self::cohort`].
    pub fn features(&self) -> Result<Vec<Features>> {
        let (featuriser, tube) =
            (self.sole_featuriser()?.without_technical_channels(), &self.inspected.tubes[0]);
        tube.check_size(1)?;
        let pass = Pass { sizes: &tube.sizes(), ..Pass::new(self.watcher) };
        featuriser.features_in(&tube.samples, &pass)
    }

    /// Cross-validates the model beside every baseline and control, and looks for populations and confounders.
    pub fn evaluate(&self) -> Result<Findings> {
        evaluate(&self.inspected, &self.config, None, self.watcher)
    }

    /// As [`Self::evaluate`], with only the model, its own views, and those of these rows that apply.
    pub fn evaluate_beside(&self, rows: &[&str]) -> Result<Findings> {
        evaluate(&self.inspected, &self.config, Some(rows), self.watcher)
    }

    /// Describes the samples behind this study's findings.
    pub fn explain(&self, findings: &Findings) -> Result<Explanation> {
        explain(findings)
    }

    /// Each cell's score and population under this study's findings, for one sample of [`Self::cohort`].
    ///
    /// # Panics
    /// If there is no such sample.
    pub fn score_cells(&self, findings: &Findings, sample: usize) -> Result<CellScores> {
        mscat_progress::poll(self.watcher)?;
        let tube = self.inspected.tube_of(sample);
        let charted = findings.search.as_ref().and_then(|search| search.tubes.get(tube)?.as_ref());
        let nothing = || Error::Nothing("cells with markers to score");
        let points = self.inspected.tubes[tube].featuriser.points().ok_or_else(nothing)?;
        let sample = &self.cohort().samples()[sample];
        let scored = charted.map(|charted| charted.score_cells(points, sample)).transpose()?;
        match &findings.architecture {
            Some(architecture) => architecture.score_cells(points, sample, scored, self.watcher),
            None => scored.ok_or_else(nothing),
        }
    }

    /// Fits the model that [`Self::evaluate`] tests to every sample.
    pub fn fit(&self) -> Result<Model> {
        fit(&self.inspected, &self.config, self.watcher)
    }
}
