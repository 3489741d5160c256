//! What a model is made of, which is format version 2.
//!
//! Users have saved these fields, and those of every type in them. A type may gain an optional field. Any other change
//! needs a new version, with this one kept as a record of its own, as `v1` is. The tests open a model of each kind.

use std::collections::{BTreeMap, BTreeSet};

use mscat_atlas::{Atlas, Membership};
use mscat_classify::{Calibration, Classifier, Predictor};
use serde::{Deserialize, Serialize};

use super::cautions::Training;
use crate::Provenance;
use crate::cohort::config::Config;
use crate::cohort::design::{Covariate, Outcome};
use crate::cohort::featurise::Featuriser;
use crate::cohort::views::{VIEWS, View};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub data: Provenance,
    pub config: Config,
    pub outcome: Outcome,
    /// The column of patients, if the samples of one patient are pooled.
    pub pooled_by: Option<String>,
    pub covariates: Vec<Covariate>,
    pub tubes: Vec<TubeRecord>,
    /// The views that `rule` reads, in order.
    pub views: Vec<String>,
    pub rule: Rule,
    /// The training samples' fingerprints, in hexadecimal, which any JSON tool leaves as it is.
    pub fingerprints: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TubeRecord {
    pub featuriser: Featuriser,
    /// The canonical names that tell its files from those of other tubes.
    pub markers: BTreeSet<String>,
    /// The views that it has a part in.
    pub views: Vec<String>,
    pub fillings: BTreeMap<String, Vec<f64>>,
    pub chart: Option<Chart>,
    pub training: Training,
}

/// An atlas, with the populations that were found on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub atlas: Atlas,
    pub membership: Membership,
    pub populations: Vec<String>,
}

/// From the views' rows to a prediction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Blend(Box<Predictor>),
    /// That of version 1, whose probabilities take the classes to be as common as they were in training.
    Calibrated {
        classifier: Box<Classifier>,
        calibration: Calibration,
    },
}

/// The views of these names, but for any that this release does not know.
pub fn views_named(names: &[String]) -> Vec<&'static View> {
    names.iter().filter_map(|name| VIEWS.iter().find(|view| view.name == name)).collect()
}

pub fn hexadecimal(fingerprint: u64) -> String {
    format!("{fingerprint:016x}")
}
