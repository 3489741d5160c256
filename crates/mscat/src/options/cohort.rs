//! The options that have a meaning only for a cohort.

use std::path::PathBuf;

#[cfg(feature = "clap")]
use clap::builder::PossibleValue;
use serde::{Deserialize, Serialize};

#[cfg(feature = "clap")]
use super::values::one_of;
use super::values::{path_as_text, repeated};
use super::{CellCount, Error, Names, Result};
use crate::cohort::{ClassifierKind, Condition, Config, Kind, MediaSettings, OutcomeKind, Preset, Sampling};
use crate::media::ArrayAxis;

/// What is predicted, for whom, and by which model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Outcome"))]
#[serde(default)]
pub struct OutcomeOptions {
    /// The column to predict [default: label]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub label: Option<String>,
    /// What that column holds [default: number if it holds many different numbers; otherwise class]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<OutcomeKind>(["class", "ordinal", "number"])))]
    pub outcome: Option<OutcomeKind>,
    /// The order of ordered classes, lowest first, such as healthy,mild,severe
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B,C", allow_hyphen_values = true))]
    pub levels: Option<Names>,
    /// Predict the time to an event: the columns of times and of events, with 1 for an event and 0 for censored
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIME,EVENT"))]
    pub survival: Option<Names>,
    /// The class that curves and sensitivities are about
    #[cfg_attr(feature = "clap", arg(long, value_name = "CLASS", allow_negative_numbers = true))]
    pub positive: Option<String>,
    /// Columns of numbers or categories, such as age,sex. The question is then what the samples add to them
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B"))]
    pub covariates: Option<Names>,
    /// The column of patients, or of other groups whose samples must share a fold; none if the samples are
    /// independent [default: patient, donor, speaker or the like]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub group: Option<String>,
    /// The model on the features [default: ridge; tree with the paper's preset]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<ClassifierKind>(["ridge", "tree", "svm"])))]
    pub classifier: Option<ClassifierKind>,
}

impl OutcomeOptions {
    pub(super) fn apply(&self, config: &mut Config) -> Result<()> {
        if let Some(columns) = &self.survival {
            if self.label.is_some() {
                return Err(Error::Conflict { option: "label", other: "survival" });
            }
            let pair = columns.to_vec().try_into();
            let refusal = |_| Error::value("survival", "name two columns: that of times, and that of events");
            config.survival = Some(pair.map_err(refusal)?);
        }
        if let Some(label) = &self.label {
            config.label.clone_from(label);
        }
        config.outcome = self.outcome;
        config.levels = self.levels.as_ref().map(Names::to_vec).unwrap_or_default();
        config.positive.clone_from(&self.positive);
        config.covariates = self.covariates.as_ref().map(Names::to_vec).unwrap_or_default();
        config.group.clone_from(&self.group);
        config.classifier = self.classifier;
        Ok(())
    }
}

/// Which samples are used, and how they are made comparable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Cohort"))]
#[serde(default)]
pub struct SampleOptions {
    /// A whole recipe, which other options may change [default: default]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Preset>(presets())))]
    pub preset: Option<Preset>,
    /// What each table or array holds [default: series if each row depends on those before it; otherwise cells]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Kind>(kinds())))]
    pub kind: Option<Kind>,
    /// The column that names the samples [default: sample or the like]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub sample: Option<String>,
    /// A sheet with one row per sample, whose columns are joined to a long table or an .h5ad file
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(serialize_with = "path_as_text")]
    pub sheet: Option<PathBuf>,
    /// Keep only the samples or cells that pass, such as timepoint=pre, 'age>=50' or cell_type=B; may be repeated
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "CONDITION"))]
    #[serde(rename = "where", deserialize_with = "repeated")]
    pub filters: Vec<Condition>,
    /// Compare samples in blocks of this many cells, or all for whole samples [default: the smallest sample's
    /// size, at most 1000]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub cells: Option<CellCount>,
    /// Average at most this many blocks of each sample, or all [default: enough to hold 20000 cells]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub blocks: Option<CellCount>,
    /// Condense each sample to fewer centroids than this, in place of blocks
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub condense: Option<usize>,
    /// Replace the markers by this many principal components, at most 1000; 0 for none [default: up to 20 if there
    /// are over 100]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub components: Option<usize>,
    /// A cloud or mesh that all samples share; each sample's file then holds signals on it, one row per point
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(serialize_with = "path_as_text")]
    pub cloud: Option<PathBuf>,
    /// Recordings, images: the averaging scale, in seconds or pixels [default: half the shortest length or side]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCALE", allow_negative_numbers = true))]
    pub invariance: Option<f64>,
    /// Recordings, images: wavelets per octave in each bank [default: 8,1 for recordings; 1,1 for images]
    #[cfg_attr(feature = "clap", arg(long, value_name = "Q1,Q2", value_delimiter = ','))]
    pub quality: Option<Vec<usize>>,
    /// Recordings, images: average over this many stretches of time, or cells along a side [default: 4]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub segments: Option<usize>,
    /// Recordings: samples per second, for tables and arrays [default: 1, so that times are in samples]
    #[cfg_attr(feature = "clap", arg(long, value_name = "HERTZ", allow_negative_numbers = true))]
    pub sample_rate: Option<f64>,
    /// Recordings: cut each into windows of this length, which are scored one by one and stay together in folds
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", allow_negative_numbers = true))]
    pub window: Option<f64>,
    /// Recordings: the columns of a table that are channels [default: all numbers but times and counters]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B"))]
    pub columns: Option<Names>,
    /// Recordings, images: the axes of each array, such as time,channel [default: as their shapes show]
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXES", value_delimiter = ','))]
    pub axes: Option<Vec<ArrayAxis>>,
}

#[cfg(feature = "clap")]
fn kinds() -> [PossibleValue; 6] {
    ["cells", "shapes", "points", "series", "recordings", "images"]
        .map(|name| PossibleValue::new(name).hide(["points", "recordings"].contains(&name)))
}

#[cfg(feature = "clap")]
fn presets() -> [PossibleValue; 2] {
    [
        PossibleValue::new("default")
            .help("Blocks of equal size; one model for each view of a sample, blended"),
        PossibleValue::new("paper")
            .help("Whole samples; log-l1; ten principal components of third-order moments; a decision tree"),
    ]
}

impl SampleOptions {
    pub(super) fn apply(&self, config: &mut Config) -> Result<()> {
        config.sampling = match (self.cells, self.condense) {
            (Some(_), Some(_)) => return Err(Error::Conflict { option: "cells", other: "condense" }),
            (Some(CellCount::All), None) => Some(Sampling::Whole),
            (Some(CellCount::Count(size)), None) => Some(Sampling::Blocks(size)),
            (None, Some(centroids)) => Some(Sampling::Condensed(centroids)),
            (None, None) => config.sampling,
        };
        config.kind = self.kind;
        config.blocks = self.blocks;
        config.sample.clone_from(&self.sample);
        config.sheet.clone_from(&self.sheet);
        config.filters.clone_from(&self.filters);
        config.preparation.components = self.components;
        config.cloud.clone_from(&self.cloud);
        config.media = MediaSettings {
            invariance: self.invariance,
            quality: self.quality.clone(),
            segments: self.segments,
            sample_rate: self.sample_rate,
            window: self.window,
            columns: self.columns.as_ref().map(Names::to_vec),
            axes: self.axes.clone(),
        };
        Ok(())
    }
}

/// How a model is tested.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Cross-validation"))]
#[serde(default)]
pub struct FoldOptions {
    /// Folds in a repeat; times the repeats, at most 10000 [default: 4]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub folds: Option<usize>,
    /// How often the groups are dealt into folds afresh; at most 1000 [default: 5, and fewer from 250 groups on]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub repeats: Option<usize>,
    /// How many shuffles of the outcome give a p-value; times the repeats, at most 1000000 [default: 999; 199 with
    /// the paper's preset]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT"))]
    pub permutations: Option<usize>,
    /// Check this column as a confounder, besides those that are found by their values; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    #[serde(deserialize_with = "repeated")]
    pub batch: Vec<String>,
}

impl FoldOptions {
    pub(super) fn apply(&self, config: &mut Config) {
        config.folds = self.folds.unwrap_or(config.folds);
        config.repeats = self.repeats.unwrap_or(config.repeats);
        config.lowers_repeats &= self.repeats.is_none();
        config.permutations = self.permutations.unwrap_or(config.permutations);
        config.batches.clone_from(&self.batch);
    }
}
