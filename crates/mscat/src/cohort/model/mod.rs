//! A whole fitted pipeline: saved, opened, and applied to new samples.

mod cautions;
mod checksum;
mod file;
mod fit;
mod predict;
mod record;
mod v1;
mod validate;

use std::path::Path;

pub use cautions::Caution;
pub(super) use fit::fit;
use mscat_cells::{Condition, Source};
pub use predict::Prediction;
use serde::{Deserialize, Serialize};

use self::record::Record;
use super::config::Config;
use super::design::Outcome;
use super::error::Result;
use super::featurise::Featuriser;
use super::input::{Cohort, Sample};
use crate::Provenance;

/// Everything that takes a sample's file to a prediction. It holds no cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Model(Record);

impl Model {
    /// What it predicts.
    pub fn outcome(&self) -> &Outcome {
        &self.0.outcome
    }

    /// The names of the classes; none if it predicts a number or a risk.
    pub fn classes(&self) -> &[String] {
        &self.0.outcome.classes
    }

    /// The names of the populations whose frequencies it gives.
    pub fn populations(&self) -> Vec<&str> {
        let charts = self.0.tubes.iter().flat_map(|tube| &tube.chart);
        charts.flat_map(|chart| chart.populations.iter().map(String::as_str)).collect()
    }

    /// Whether it was trained on real samples.
    pub fn provenance(&self) -> Provenance {
        self.0.data
    }

    /// What it was asked to be.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Its settled settings: those of the first tube, if it joins several.
    pub fn featuriser(&self) -> &Featuriser {
        &self.0.tubes[0].featuriser
    }

    /// The settled settings of each tube.
    pub fn featurisers(&self) -> impl Iterator<Item = &Featuriser> {
        self.0.tubes.iter().map(|tube| &tube.featuriser)
    }

    /// Reads new samples as [`Cohort::read`] would, with the model's own filters if `filtered`.
    pub fn read_cohort(&self, path: impl AsRef<Path>, filtered: bool) -> Result<Cohort> {
        self.read_cohort_where(path, if filtered { &self.0.config.filters } else { &[] }, None)
    }

    /// Reads new samples under these filters, in place of the model's, and joins the columns of a sheet to them.
    pub fn read_cohort_where(
        &self,
        path: impl AsRef<Path>,
        filters: &[Condition],
        sheet: Option<&Path>,
    ) -> Result<Cohort> {
        self.cut(Cohort::read_new(path.as_ref(), &self.reading(filters, sheet))?)
    }

    /// As [`Self::read_cohort_where`], for the cells of many samples that are in memory.
    pub fn cohort_of_cells(
        &self,
        source: Source,
        filters: &[Condition],
        sheet: Option<&Path>,
    ) -> Result<Cohort> {
        Cohort::from_new_cells(source, &self.reading(filters, sheet))
    }

    /// New samples that are given one by one, under these filters. A file of many series stands for them all.
    pub(crate) fn cohort_of_list(&self, samples: Vec<Sample>, filters: &[Condition]) -> Result<Cohort> {
        let cohort = Cohort::from_new_list(samples, filters)?;
        let Featuriser::Media(media) = self.featuriser() else { return Ok(cohort) };
        self.cut(cohort.with_rows_apart(&self.reading(&[], None), media.0.channels())?)
    }

    /// Cuts recordings into windows, if those that the model was trained on were.
    fn cut(&self, cohort: Cohort) -> Result<Cohort> {
        match (self.featuriser(), self.0.config.media.window) {
            (Featuriser::Media(media), Some(seconds)) => cohort.in_windows(seconds, media.0.transform()),
            _ => Ok(cohort),
        }
    }

    fn reading(&self, filters: &[Condition], sheet: Option<&Path>) -> Config {
        Config {
            kind: Some(self.featuriser().kind()),
            batches: Vec::new(),
            filters: filters.to_vec(),
            sheet: sheet.map(Into::into),
            ..self.0.config.clone()
        }
    }
}
