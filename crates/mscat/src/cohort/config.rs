use std::path::PathBuf;

use mscat_cells::{Condition, FEWEST_CELLS, Preparation};
use mscat_classify::{Design, Fold, Resampling, Splitting};
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::featurise::Kind;
use super::preset::Preset;
use crate::media::ArrayAxis;
use crate::options::CellCount;
use crate::{GraphSource, Method, SignalFamily, Transform};

/// The most features of one sample.
const MOST_FEATURES: usize = 1_000_000;
/// Once its repeats have tested this many patients in all, more would hardly change a score.
const TESTED_PATIENTS: usize = 1000;

/// Everything that decides a cohort's results. What is left as `None` is settled from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Whose model heads the results and is saved.
    pub preset: Preset,
    /// What the samples are, where their files could be of several kinds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The column that names the samples.
    pub sample: Option<String>,
    /// The column to predict.
    pub label: String,
    /// What that column holds. Numbers with many distinct values are taken as numbers, and all else as classes.
    pub outcome: Option<OutcomeKind>,
    /// Ordered classes, from lowest to highest.
    pub levels: Vec<String>,
    /// The columns of times and of events, which are predicted in place of the label.
    pub survival: Option<[String; 2]>,
    /// Columns that are known without the samples, such as age. The question is then what the samples add.
    pub covariates: Vec<String>,
    /// The class that sensitivities and directions are about.
    pub positive: Option<String>,
    /// The column of patients or other groups, whose samples stay together; `none` if the samples are independent.
    pub group: Option<String>,
    /// Columns that are batches, whatever their names and values.
    pub batches: Vec<String>,
    /// What a row of a sheet, long table or `obs` must satisfy for [`Cohort::read`](super::Cohort::read) to keep it.
    pub filters: Vec<Condition>,
    /// A sheet whose columns are joined, by sample, to a long table or an `.h5ad` file.
    pub sheet: Option<PathBuf>,
    /// How a file's columns become points.
    pub preparation: Preparation,
    /// How samples of unequal size are made comparable.
    pub sampling: Option<Sampling>,
    /// The most blocks of a sample that are averaged; by default, enough to hold 20,000 cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<CellCount>,
    /// A cloud or mesh that all samples share. Each sample is then signals on it, one row per point.
    pub cloud: Option<PathBuf>,
    /// A graph that all samples share, in the same way. Its lazy walk takes the place of the transform's method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<GraphSource>,
    /// Which of the transform's defaults give way if the samples are shapes.
    pub shapes: ShapeDefaults,
    /// The scattering. Its seed also seeds the blocks, folds, clusters and permutations.
    pub transform: Transform,
    /// The scattering of recordings or images, for which the settings from `preparation` to `transform` are left
    /// alone, but for the seed.
    #[serde(skip_serializing_if = "MediaSettings::is_unset")]
    pub media: MediaSettings,
    /// The model on the features, if not the preset's.
    pub classifier: Option<ClassifierKind>,
    /// Folds in a repeat of the cross-validation.
    pub folds: usize,
    /// How often the patients are dealt into folds afresh.
    pub repeats: usize,
    /// Whether a large cohort gets fewer `repeats`: only as many as test 1,000 patients in all.
    pub lowers_repeats: bool,
    /// How many shuffles of the outcome give a p-value.
    pub permutations: usize,
}

/// Changes to [`MediaTransform::series`](crate::media::MediaTransform::series) or its twin for images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MediaSettings {
    /// The averaging scale, in seconds or pixels; by default half the shortest length or side.
    pub invariance: Option<f64>,
    /// Wavelets per octave in the first banks.
    pub quality: Option<Vec<usize>>,
    /// The stretches of time, or cells along a side, that are averaged over.
    pub segments: Option<usize>,
    /// Samples per second, for files that do not say.
    pub sample_rate: Option<f64>,
    /// The seconds in each window, if recordings are cut into windows.
    pub window: Option<f64>,
    /// The columns of a table that are channels.
    pub columns: Option<Vec<String>>,
    /// What each axis of an array is.
    pub axes: Option<Vec<ArrayAxis>>,
}

impl MediaSettings {
    fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

/// The default transform is made for cells. These say what changes if the samples are shapes; by default, both do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShapeDefaults {
    /// If every sample has faces, [`Method::Mesh`] replaces the default method.
    pub use_faces: bool,
    /// Signals that no rigid motion changes replace the coordinates.
    pub ignore_placement: bool,
}

/// What is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OutcomeKind {
    /// One of several classes.
    Class,
    /// One of several classes that have an order.
    Ordinal,
    /// A number.
    Number,
    /// The time to an event, which some patients were not followed long enough to have.
    Survival,
}

/// A kind of model on the features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClassifierKind {
    /// A penalised linear model, which serves every outcome.
    #[default]
    Ridge,
    /// A decision tree, for classes.
    Tree,
    /// A support vector machine with a Gaussian kernel, for classes.
    Svm,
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
            kind: None,
            sample: None,
            label: "label".into(),
            outcome: None,
            levels: Vec::new(),
            survival: None,
            covariates: Vec::new(),
            positive: None,
            group: None,
            batches: Vec::new(),
            filters: Vec::new(),
            sheet: None,
            preparation: Preparation::default(),
            sampling: None,
            blocks: None,
            cloud: None,
            graph: None,
            shapes: ShapeDefaults { use_faces: true, ignore_placement: true },
            transform: Transform::default(),
            media: MediaSettings::default(),
            classifier: None,
            folds,
            repeats,
            lowers_repeats: true,
            permutations: Preset::Default.recipe().permutations,
        }
    }
}

impl From<Preset> for Config {
    fn from(preset: Preset) -> Self {
        let mut config = Self { preset, permutations: preset.recipe().permutations, ..Self::default() };
        let scattering = &mut config.transform.scattering;
        scattering.order = preset.recipe().order.unwrap_or(scattering.order);
        config
    }
}

impl Config {
    /// Refuses what no data could make sense of, before any is read.
    pub fn validate(&self) -> Result<()> {
        self.transform.scattering.validate()?;
        if !(1..=1000).contains(&self.repeats) {
            return Err(Error::setting("repeats", self.repeats, "from 1 to 1,000"));
        }
        if !(1..=1_000_000 / self.repeats).contains(&self.permutations) {
            let requirement = "from 1 to 1,000,000 divided by `repeats`";
            return Err(Error::setting("permutations", self.permutations, requirement));
        }
        if let Some(count @ 1001..) = self.preparation.components {
            return Err(Error::setting("components", count, "at most 1,000"));
        }
        if self.folds < 2 {
            return Err(Error::setting("folds", self.folds, "at least 2"));
        }
        if let SignalFamily::Diracs(count) = self.transform.signals {
            self.check_features(count)?;
        }
        self.check_outcome()?;
        self.check_sampling()
    }

    fn check_outcome(&self) -> Result<()> {
        let is_ordered = !self.levels.is_empty();
        match self.outcome {
            Some(OutcomeKind::Survival) if self.survival.is_none() => {
                Err(Error::setting("outcome", "survival", "left out; give `survival=TIME,EVENT`"))
            }
            Some(kind) if self.survival.is_some() && kind != OutcomeKind::Survival => {
                Err(Error::setting("outcome", kind, "left out with `survival`"))
            }
            kind if is_ordered
                && (self.survival.is_some() || kind.is_some_and(|k| k != OutcomeKind::Ordinal)) =>
            {
                Err(Error::setting("levels", &self.levels, "left out, unless the outcome is ordinal"))
            }
            _ => Ok(()),
        }
    }

    fn check_sampling(&self) -> Result<()> {
        let keeps_every_point =
            self.shares_a_domain() || matches!(self.transform.method, Method::Mesh { .. });
        let whole = "left out for a mesh, a graph or a shared cloud, which keep every point";
        let has_no_blocks =
            keeps_every_point || self.sampling.is_some_and(|way| !matches!(way, Sampling::Blocks(_)));
        match self.sampling.and_then(Sampling::option) {
            _ if self.blocks == Some(CellCount::Count(0)) => {
                Err(Error::setting("blocks", 0, "at least 1, or all"))
            }
            _ if self.blocks.is_some() && has_no_blocks => Err(Error::NO_BLOCKS),
            Some((option, size)) if keeps_every_point => Err(Error::setting(option, size, whole)),
            Some((option, size)) if size < FEWEST_CELLS => Err(Error::setting(option, size, "at least 10")),
            _ if keeps_every_point && !self.preparation.gates.is_empty() => {
                Err(Error::setting("gate", self.preparation.gates[0].to_string(), whole))
            }
            _ if self.graph.is_some() && self.cloud.is_some() => {
                Err(Error::Inapplicable { option: "cloud", kind: "signals on a `graph`" })
            }
            _ if self.graph.is_some() && self.transform.method != Method::default() => {
                Err(Error::Inapplicable { option: "method", kind: "signals on a `graph`" })
            }
            _ if self.shares_a_domain() && self.transform.signals != SignalFamily::Coordinates => Err(
                Error::setting("signals", self.transform.signals, "left out: the samples are the signals"),
            ),
            _ => Ok(()),
        }
    }

    /// Whether the samples are signals on one cloud or graph.
    pub(super) fn shares_a_domain(&self) -> bool {
        self.cloud.is_some() || self.graph.is_some()
    }

    pub(super) fn check_features(&self, signals: usize) -> Result<()> {
        let scattering = &self.transform.scattering;
        match signals.saturating_mul(scattering.paths().len() * scattering.moments) {
            features if features > MOST_FEATURES => {
                Err(Error::TooManyFeatures { features, most: MOST_FEATURES })
            }
            _ => Ok(()),
        }
    }

    /// The columns that hold the outcome: the label, or the time and the event.
    pub(super) fn outcome_columns(&self) -> &[String] {
        self.survival.as_ref().map_or(std::slice::from_ref(&self.label), |columns| columns)
    }

    /// The columns that describe whole samples, and so are no markers.
    pub(super) fn design_columns(&self) -> impl Iterator<Item = &String> {
        self.outcome_columns().iter().chain(&self.covariates).chain(&self.group).chain(&self.batches)
    }

    /// The folds of a design, unless fitting to them all would take too long.
    pub(super) fn folds_of(&self, design: &Design) -> Result<Vec<Fold>> {
        self.check_model_suits(design)?;
        let splitting = self.splitting(design);
        let fits = self.folds.min(design.patient_names().len()).saturating_mul(splitting.repeats);
        let refits = fits.saturating_mul(self.permutations);
        Error::check_limit("the number of classes", "label", design.classes().len(), 256)?;
        Error::check_limit("`folds` times `repeats`", "folds", fits, 10_000)?;
        Error::check_limit(
            "`folds` times `repeats` times `permutations`",
            "permutations",
            refits,
            10_000_000,
        )?;
        Ok(design.folds(&splitting)?)
    }

    /// Trees and SVMs only tell classes apart, and read no covariates.
    fn check_model_suits(&self, design: &Design) -> Result<()> {
        let requirement = match design.covariates() {
            _ if design.classes().is_empty() => "ridge for a number or survival",
            Some(_) => "ridge with `covariates`",
            None => return Ok(()),
        };
        match (self.classifier, self.preset) {
            (Some(ClassifierKind::Tree), _) | (None, Preset::Paper) => {
                Err(Error::setting("classifier", "tree", requirement))
            }
            (Some(ClassifierKind::Svm), _) => Err(Error::setting("classifier", "svm", requirement)),
            _ => Ok(()),
        }
    }

    pub(super) fn splitting(&self, design: &Design) -> Splitting {
        let enough = TESTED_PATIENTS.div_ceil(design.patient_names().len());
        let repeats = if self.lowers_repeats { self.repeats.min(enough) } else { self.repeats };
        Splitting { folds: self.folds, repeats, seed: self.transform.seed }
    }

    pub(super) fn resampling(&self) -> Resampling {
        Resampling { seed: self.transform.seed, ..Resampling::default() }
    }
}

impl Sampling {
    /// The option that asks for it, and its size.
    fn option(self) -> Option<(&'static str, usize)> {
        match self {
            Self::Blocks(size) => Some(("cells", size)),
            Self::Condensed(size) => Some(("condense", size)),
            Self::Whole => None,
        }
    }
}
