use std::path::PathBuf;

use mscat_classify::{Design, Fold, Resampling, Splitting};
use serde::{Deserialize, Serialize};

use super::{Condition, Error, Kind, Preparation, Result};
use crate::{Method, SignalFamily, Transform};

/// The fewest points that can stand for a sample.
pub(super) const FEWEST_POINTS: usize = 10;
/// The most features of one sample.
pub(super) const MOST_FEATURES: usize = 1_000_000;
/// The most features of all samples together.
pub(super) const MOST_VALUES: usize = 1 << 29;
/// The order of the paper's moments.
pub(super) const PAPER_ORDER: usize = 3;

/// Everything that decides a cohort's results. What is left as `None` is settled from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Whose model heads the results and is saved.
    pub preset: Preset,
    /// The column that names the samples.
    pub sample: Option<String>,
    /// The column to predict.
    pub label: String,
    /// The column of patients or other groups, whose samples stay together; `none` if the samples are independent.
    pub group: Option<String>,
    /// Columns to check as confounders, besides those with a usual name such as `batch`.
    pub batches: Vec<String>,
    /// What a row of a sheet, long table or `obs` must satisfy for [`Cohort::read`](super::Cohort::read) to keep it.
    pub filters: Vec<Condition>,
    /// How a file's columns become points.
    pub preparation: Preparation,
    /// How samples of unequal size are made comparable.
    pub sampling: Option<Sampling>,
    /// A cloud or mesh that all samples share. Each sample is then signals on it, one row a point.
    pub cloud: Option<PathBuf>,
    /// The scattering. Its seed also seeds the blocks, folds, clusters and permutations.
    pub transform: Transform,
    /// The scattering of recordings or images, for which the settings from `preparation` to `transform` are left
    /// alone, but for the seed.
    #[serde(skip_serializing_if = "MediaSettings::is_unset")]
    pub media: MediaSettings,
    /// Folds in a repeat of the cross-validation.
    pub folds: usize,
    /// How often the patients are dealt into folds afresh.
    pub repeats: usize,
    /// How many shuffles of the labels give the p-value.
    pub permutations: usize,
}

/// Changes to [`MediaTransform::series`](crate::media::MediaTransform::series) or its twin for images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MediaSettings {
    /// The averaging scale, in seconds or pixels; by default half the shortest length or side.
    pub invariance: Option<f64>,
    /// Wavelets an octave in the first banks.
    pub quality: Option<Vec<usize>>,
    /// The stretches of time, or cells along a side, that are averaged over.
    pub segments: Option<usize>,
}

impl MediaSettings {
    fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

/// A whole recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Blocks of equal size; summaries and roots of moments; a ridge classifier.
    #[default]
    Default,
    /// Whole samples; `log-l1`; ten principal components of the moments; a decision tree.
    Paper,
}

/// How a sample becomes clouds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// Random blocks of this many points, whose features are averaged. Smaller samples are left out.
    Blocks(usize),
    /// One cloud of all its points. The number of points then shows in the features.
    Whole,
    /// One cloud of fewer centroids than this, by diffusion condensation.
    Condensed(usize),
}

impl Default for Config {
    fn default() -> Self {
        let Splitting { folds, repeats, .. } = Splitting::default();
        Self {
            preset: Preset::Default,
            sample: None,
            label: "label".into(),
            group: None,
            batches: Vec::new(),
            filters: Vec::new(),
            preparation: Preparation::default(),
            sampling: None,
            cloud: None,
            transform: Transform::default(),
            media: MediaSettings::default(),
            folds,
            repeats,
            permutations: 999,
        }
    }
}

impl From<Preset> for Config {
    fn from(preset: Preset) -> Self {
        let mut config = Self { preset, ..Self::default() };
        if preset == Preset::Paper {
            config.transform.scattering.order = PAPER_ORDER;
            // Each shuffle grows every fold's tree again.
            config.permutations = 199;
        }
        config
    }
}

impl Config {
    /// Refuses what no data could make sense of, before any is read.
    pub fn validate(&self) -> Result<()> {
        self.transform.scattering.validate()?;
        if !(1..=1000).contains(&self.repeats) {
            return Err(Error::setting("--repeats", self.repeats, "from 1 to 1,000"));
        }
        if !(1..=1_000_000 / self.repeats).contains(&self.permutations) {
            return Err(Error::setting(
                "--permutations",
                self.permutations,
                "from 1 to 1,000,000 divided by --repeats",
            ));
        }
        if let Some(count @ 1001..) = self.preparation.components {
            return Err(Error::setting("--components", count, "at most 1,000"));
        }
        if self.folds < 2 {
            return Err(Error::setting("--folds", self.folds, "at least 2"));
        }
        if let SignalFamily::Diracs(count) = self.transform.signals {
            self.check_features(count)?;
        }
        let keeps_every_point = self.cloud.is_some() || matches!(self.transform.method, Method::Mesh { .. });
        let whole = "left out for a mesh or a shared cloud, which keep every point";
        match self.sampling {
            Some(Sampling::Blocks(size) | Sampling::Condensed(size)) if keeps_every_point => {
                Err(Error::setting("--cells or --condense", size, whole))
            }
            Some(Sampling::Blocks(size) | Sampling::Condensed(size)) if size < FEWEST_POINTS => {
                Err(Error::setting("--cells or --condense", size, "at least 10"))
            }
            _ if keeps_every_point && !self.preparation.gates.is_empty() => {
                Err(Error::setting("--gate", self.preparation.gates[0].to_string(), whole))
            }
            _ if self.cloud.is_some() && self.transform.signals != SignalFamily::Coordinates => Err(
                Error::setting("--signals", self.transform.signals, "left out: the samples are the signals"),
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn check_features(&self, signals: usize) -> Result<()> {
        let scattering = &self.transform.scattering;
        match signals.saturating_mul(scattering.paths().len() * scattering.moments) {
            features if features > MOST_FEATURES => Err(Error::TooManyFeatures(features)),
            _ => Ok(()),
        }
    }

    /// Refuses a setting that this kind of sample would ignore.
    pub(super) fn check_suits(&self, kind: Kind) -> Result<()> {
        let MediaSettings { invariance, quality, segments } = &self.media;
        let for_media = [
            ("--invariance", invariance.is_some()),
            ("--quality", quality.is_some()),
            ("--segments", segments.is_some()),
        ];
        let Preparation { matrix, markers, compensation, gates, scale, components } = &self.preparation;
        let (Transform { method, signals, scattering, .. }, usual) = (&self.transform, Transform::default());
        let is_walk = matches!(method, Method::Markov { .. });
        let for_points = [
            ("--preset paper", self.preset == Preset::Paper),
            ("--layer or --obsm", *matrix != Default::default()),
            ("--markers", markers.is_some()),
            ("--compensate", *compensation != Default::default()),
            ("--gate", !gates.is_empty()),
            ("--transform", scale.is_some()),
            ("--components", components.is_some()),
            ("--cells or --condense", self.sampling.is_some()),
            ("--cloud", self.cloud.is_some()),
            ("--method", !is_walk),
            ("--knn, --neighbours, --threshold or --search", *method != usual.method),
            ("--signals", *signals != usual.signals),
            ("--scales", scattering.scales != usual.scattering.scales),
            ("--moments", scattering.moments != usual.scattering.moments),
            ("--order", scattering.order != usual.scattering.order),
            ("--per-octave, --square-root, --nonlinearity or --tolerance", *scattering != usual.scattering),
        ];
        let foreign = if kind == Kind::Points { &for_media[..] } else { &for_points[..] };
        match foreign.iter().find(|(_, is_given)| *is_given) {
            Some(&(option, _)) => Err(Error::Inapplicable { option, kind }),
            None => Ok(()),
        }
    }

    /// The folds of a design, unless fitting to them all would take too long.
    pub(super) fn folds_of(&self, design: &Design) -> Result<Vec<Fold>> {
        let fits = self.folds.min(design.patient_names().len()).saturating_mul(self.repeats);
        if design.classes().len() > 256 {
            return Err(Error::setting("the number of classes", design.classes().len(), "at most 256"));
        } else if fits > 10_000 {
            return Err(Error::setting("--folds times --repeats", fits, "at most 10,000"));
        } else if let refits @ 10_000_001.. = fits.saturating_mul(self.permutations) {
            return Err(Error::setting(
                "--folds times --repeats times --permutations",
                refits,
                "at most 10,000,000",
            ));
        }
        Ok(design.folds(&self.splitting())?)
    }

    pub(super) fn splitting(&self) -> Splitting {
        Splitting { folds: self.folds, repeats: self.repeats, seed: self.transform.seed }
    }

    pub(super) fn resampling(&self) -> Resampling {
        Resampling { seed: self.transform.seed, ..Resampling::default() }
    }
}
