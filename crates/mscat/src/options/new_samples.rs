//! The options that choose which new samples a saved model is given.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::input::{Input, no_sheet};
use super::values::{path_as_text, repeated};
use super::{Error, Result};
use crate::cells::LongTable;
use crate::cohort::{Cohort, Condition, Model};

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
    /// Lists the samples, and gives those of the model's own conditions that were applied to them.
    pub fn read(&self, model: &Model, input: Input) -> Result<(Cohort, Vec<Condition>)> {
        let inherited = self.inherited(model, &input);
        match self.read_under(model, input.clone(), &[&inherited[..], &self.filters].concat()) {
            Ok(cohort) => Ok((cohort, inherited)),
            Err(cause) if !inherited.is_empty() && self.read_under(model, input, &self.filters).is_ok() => {
                Err(Error::Inherited { conditions: inherited, cause: Box::new(cause) })
            }
            Err(cause) => Err(cause),
        }
    }

    /// The model's own conditions that still hold. Whoever lists samples has chosen them, so for a list these are
    /// only the conditions that choose among a sample's cells.
    fn inherited(&self, model: &Model, input: &Input) -> Vec<Condition> {
        let is_replaced = |own: &Condition| {
            self.unfiltered || self.filters.iter().any(|new| new.column.eq_ignore_ascii_case(&own.column))
        };
        let mut inherited = model.config().filters.clone();
        inherited.retain(|own| !is_replaced(own));
        if let Input::List(samples) = input
            && !inherited.is_empty()
        {
            // A pipe can be opened only once, and what is wrong with a file shows when it is read.
            let sources = samples.iter().map(|sample| &sample.source);
            let mut sources =
                sources.filter(|source| source.path().is_none_or(|path| path.is_file() || path.is_dir()));
            let table = sources.find_map(|source| LongTable::open(source, &model.config().preparation).ok());
            inherited.retain(|own| table.as_ref().is_some_and(|table| table.has_column(&own.column)));
        }
        inherited
    }

    fn read_under(&self, model: &Model, input: Input, conditions: &[Condition]) -> Result<Cohort> {
        let sheet = self.sheet.as_deref();
        Ok(match input {
            Input::File(path) => model.read_cohort_where(path, conditions, sheet)?,
            Input::Cells(source) => model.cohort_of_cells(source, conditions, sheet)?,
            Input::List(_) if sheet.is_some() => return Err(no_sheet()),
            Input::List(samples) => model.cohort_of_list(samples, conditions)?,
        })
    }
}
