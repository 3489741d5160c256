//! The options that choose which new samples a saved model is given.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::values::{given, path_as_text, repeated};
use super::{Error, NO_SHEET, Result};
use crate::cohort::{Condition, Model};

/// Which of a cohort's samples a model predicts, or is validated on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Cohort"))]
#[serde(default, deny_unknown_fields)]
pub struct NewSampleOptions {
    /// Keep only the samples or cells that pass; may be repeated. A condition replaces any that the model was trained
    /// with on the same column
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "CONDITION"))]
    #[serde(rename = "where", deserialize_with = "repeated")]
    pub filters: Vec<Condition>,
    /// Apply none of the conditions that the model was trained with
    #[cfg_attr(feature = "clap", arg(long))]
    pub unfiltered: bool,
    /// A sheet with one row per sample, whose columns are joined to a long table or an .h5ad file
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(serialize_with = "path_as_text")]
    pub sheet: Option<PathBuf>,
}

impl NewSampleOptions {
    /// The model's own conditions that still hold.
    pub fn inherited(&self, model: &Model) -> Vec<Condition> {
        let is_replaced = |own: &Condition| {
            self.unfiltered || self.filters.iter().any(|new| new.column.eq_ignore_ascii_case(&own.column))
        };
        model.config().filters.iter().filter(|own| !is_replaced(own)).cloned().collect()
    }

    /// All the conditions that new samples must pass.
    pub fn conditions(&self, model: &Model) -> Vec<Condition> {
        [self.inherited(model), self.filters.clone()].concat()
    }

    /// Refuses what samples that are given one by one would ignore.
    pub fn check_suits_list(&self) -> Result<()> {
        Error::refuse(given(&Self { unfiltered: false, ..self.clone() }), NO_SHEET)
    }
}
