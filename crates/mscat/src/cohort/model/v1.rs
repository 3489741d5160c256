//! Format version 1, and its migration. These fields are what users have saved, so they never change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use mscat_cells::{Condition, PanelV1, Points, Preparation, Reduction};
use mscat_classify::{Calibration, Classifier};
use serde::Deserialize;

use super::cautions::{Range, Training};
use super::record::{Record, Rule, TubeRecord};
use crate::cohort::config::{Config, MediaSettings, OutcomeKind, Sampling, ShapeDefaults};
use crate::cohort::design::Outcome;
use crate::cohort::featurise::{Domain, Featuriser, MediaFeaturiser, PointFeaturiser};
use crate::cohort::preset::Preset;
use crate::{Method, Provenance, Transform, media};

#[derive(Deserialize)]
pub struct ModelV1 {
    data: Provenance,
    config: ConfigV1,
    featuriser: FeaturiserV1,
    classifier: Classifier,
    calibration: Calibration,
    summary_range: Vec<[f64; 2]>,
    input_range: Vec<[f64; 2]>,
    #[serde(default)]
    takes_counts: bool,
}

#[derive(Deserialize)]
struct ConfigV1 {
    preset: Preset,
    sample: Option<String>,
    label: String,
    group: Option<String>,
    batches: Vec<String>,
    filters: Vec<Condition>,
    preparation: Preparation,
    sampling: Option<Sampling>,
    cloud: Option<PathBuf>,
    transform: Transform,
    #[serde(default)]
    media: MediaSettings,
    folds: usize,
    repeats: usize,
    permutations: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FeaturiserV1 {
    Points(Box<PointsV1>),
    Media(Box<media::Featuriser>),
}

#[derive(Deserialize)]
struct PointsV1 {
    panel: ReducedPanelV1,
    domain: DomainV1,
    #[serde(default)]
    most_points: Option<usize>,
    transform: Transform,
}

#[derive(Deserialize)]
struct ReducedPanelV1 {
    reduction: Option<Reduction>,
    #[serde(flatten)]
    panel: PanelV1,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum DomainV1 {
    Blocks(usize),
    Whole,
    Condensed(usize),
    Shared(Points),
}

impl From<ModelV1> for Record {
    fn from(old: ModelV1) -> Self {
        let views = vec![if old.config.preset == Preset::Paper { "paper" } else { "scattering" }.to_owned()];
        let mut outcome = Outcome {
            kind: OutcomeKind::Class,
            columns: vec![old.config.label.clone()],
            classes: old.classifier.classes().to_vec(),
            positive: None,
        };
        outcome.positive = outcome.usual_positive();
        let tube = TubeRecord {
            featuriser: old.featuriser.into(),
            markers: BTreeSet::new(),
            views: views.clone(),
            fillings: BTreeMap::new(),
            chart: None,
            training: Training {
                summary_range: Range(old.summary_range),
                input_range: Range(old.input_range),
                takes_counts: old.takes_counts,
            },
        };
        Self {
            data: old.data,
            config: old.config.into(),
            outcome,
            pooled_by: None,
            covariates: Vec::new(),
            tubes: vec![tube],
            views,
            rule: Rule::Calibrated { classifier: old.classifier.into(), calibration: old.calibration },
            fingerprints: BTreeSet::new(),
        }
    }
}

impl From<ConfigV1> for Config {
    fn from(old: ConfigV1) -> Self {
        Self {
            preset: old.preset,
            sample: old.sample,
            label: old.label,
            group: old.group,
            batches: old.batches,
            filters: old.filters,
            preparation: old.preparation,
            sampling: old.sampling,
            cloud: old.cloud,
            shapes: ShapeDefaults { use_faces: false, ignore_placement: false },
            transform: old.transform,
            media: old.media,
            folds: old.folds,
            repeats: old.repeats,
            permutations: old.permutations,
            ..Self::default()
        }
    }
}

impl From<FeaturiserV1> for Featuriser {
    fn from(old: FeaturiserV1) -> Self {
        let PointsV1 { panel: ReducedPanelV1 { reduction, panel }, domain, most_points, transform } =
            match old {
                FeaturiserV1::Points(points) => *points,
                // Its training images were read without their EXIF rotation.
                FeaturiserV1::Media(media) => return Self::Media(MediaFeaturiser(media.ignoring_exif())),
            };
        let domain = match domain {
            DomainV1::Blocks(size) => Domain::Blocks(size),
            DomainV1::Whole => Domain::Whole,
            DomainV1::Condensed(below) => Domain::Condensed(below),
            DomainV1::Shared(cloud) => Domain::Shared(cloud),
        };
        let are_cells = matches!(transform.method, Method::Markov { .. }) && !domain.is_shared();
        Self::Points(PointFeaturiser {
            panel: panel.into(),
            reduction,
            are_cells,
            domain,
            most_points,
            most_blocks: None,
            transform,
            spatial: None,
        })
    }
}
