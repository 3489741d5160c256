//! A table that renames and chooses channels, as CATALYST and steinbock have.

use std::path::Path;

use mscat_formats::{Sheet, is_missing};
use serde::{Deserialize, Serialize};

use super::Layout;
use crate::error::{Error, Result};
use crate::names::squashed;

const CHANNEL: &[&str] = &["fcscolname", "channel", "channelname", "detector", "metaltag", "metal", "column"];
const ANTIGEN: &[&str] = &["antigen", "marker", "markername", "target", "antibody", "name"];
const CLASS: &[&str] = &["markerclass", "keep", "use", "include"];
const LEFT_OUT: &[&str] = &["none", "0", "false", "no"];

/// The channels of a panel, with each one's antigen and whether it is used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelFile {
    pub(super) channels: Vec<Channel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Channel {
    pub name: String,
    antigen: Option<String>,
    /// `None` where the file does not say, so that the channel's names decide.
    pub is_used: Option<bool>,
}

impl PanelFile {
    /// Reads a table or workbook with the columns `fcs_colname` or `channel`, and perhaps `antigen` or `name`, and
    /// `marker_class` or `keep`. A channel that is not listed, or whose class is `none`, `0` or blank, is not used.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let sheet = Sheet::read(&path)?;
        let names = sheet.names();
        let column = |usual: &[&str]| {
            usual.iter().find_map(|usual| names.iter().find(|name| squashed(name) == *usual))
        };
        let Some(channel) = column(CHANNEL) else {
            let question = "there is no column \"fcs_colname\" or \"channel\"".into();
            let advice = "one of those names in the `panel` file";
            return Err(Error::Ambiguous { question, option: "panel", advice }.at(path.as_ref().display()));
        };
        let antigens = column(ANTIGEN).map(|name| sheet.column(name)).transpose()?;
        let is_used = |class: &&str| !is_missing(class) && !LEFT_OUT.contains(&class.to_lowercase().as_str());
        // CATALYST fills in `none` for every channel when no class is given.
        let classes =
            column(CLASS).map(|name| sheet.column(name)).transpose()?.filter(|all| all.iter().any(is_used));
        let channel = sheet.unique(channel)?.into_iter().enumerate().map(|(row, name)| Channel {
            name: name.into(),
            antigen: antigens
                .as_ref()
                .map(|all| all[row])
                .filter(|antigen| !is_missing(antigen))
                .map(Into::into),
            is_used: classes.as_ref().map(|all| is_used(&all[row])),
        });
        Ok(Self { channels: channel.collect() })
    }

    /// The layout with each listed channel labelled for its antigen.
    pub(crate) fn renamed(&self, layout: &Layout) -> Layout {
        let mut columns = layout.columns.clone();
        for channel in self.channels.iter().filter(|channel| channel.antigen.is_some()) {
            for column in channel.columns(layout) {
                columns[column].label.clone_from(&channel.antigen);
            }
        }
        layout.with_columns(columns)
    }
}

impl Channel {
    /// The columns that it names. A raw channel stands for its compensated copy too.
    pub fn columns(&self, layout: &Layout) -> Vec<usize> {
        let mut columns = layout.candidates(&self.name, false);
        columns.extend(layout.compensated_copies(&columns));
        columns
    }
}
