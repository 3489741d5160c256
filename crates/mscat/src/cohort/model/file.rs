//! A model's file: JSON with a format version and a checksum.

use std::io::Write;
use std::path::Path;

use mscat_formats::{Output, read_bytes};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Model;
use super::checksum::checksum;
use super::record::{Record, views_named};
use super::v1::ModelV1;
use crate::cohort::error::{Error, Result};

const FORMAT: &str = "mscat-model";
const VERSION: u32 = 2;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize)]
struct Document<'a> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    record: &'a Record,
}

impl Model {
    /// Opens a model that this or an earlier release saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        opened(&read_bytes(path)?)
            .map(Self)
            .map_err(|cause| Error::ModelFile { path: path.to_owned(), cause })
    }

    /// Writes the model as JSON, with a checksum.
    pub fn write(&self, mut writer: impl Write) -> std::io::Result<()> {
        let mut text = serde_json::to_vec(&Document { format: FORMAT, version: VERSION, record: &self.0 })?;
        // The sum is of the numbers as they will be read, which for single precision is not as they are held.
        let sum = checksum(&serde_json::from_slice(&text)?);
        // It goes before the closing brace.
        text.pop();
        writer.write_all(&text)?;
        write!(writer, r#","checksum":"{sum}"}}"#)
    }

    /// Saves the model. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let save = |mut output: Output| self.write(&mut output).and_then(|()| output.commit());
        Output::create(path)
            .and_then(save)
            .map_err(|cause| Error::Io { what: "the model is not saved".into(), cause })
    }
}

fn opened(bytes: &[u8]) -> Result<Record, String> {
    let not_a_model =
        |cause: serde_json::Error| format!("this is damaged, or not a whole model of mscat's: {cause}");
    let mut document: Value = serde_json::from_slice(bytes).map_err(not_a_model)?;
    let Header { format, version } = Header::deserialize(&document).map_err(not_a_model)?;
    if format != FORMAT {
        return Err(format!("this is not a whole model of mscat's: its format is {format:?}"));
    } else if version > VERSION {
        return Err(format!("the model has format version {version}, but this mscat reads up to {VERSION}"));
    }
    let claimed = document.as_object_mut().and_then(|fields| fields.remove("checksum"));
    if claimed.is_none_or(|claimed| claimed != checksum(&document)) {
        return Err("the model is damaged or was edited: its checksum does not match".into());
    }
    let record = if version == 1 {
        ModelV1::deserialize(document).map(Into::into)
    } else {
        Record::deserialize(document)
    };
    let record = record.map_err(|cause| format!("the model is damaged: {cause}"))?;
    if record.tubes.is_empty() || views_named(&record.views).len() < record.views.len() {
        return Err("the model has views that this mscat does not know; it needs a later release".into());
    }
    for chart in record.tubes.iter().flat_map(|tube| &tube.chart) {
        chart.membership.check(&chart.atlas).map_err(|cause| format!("the model is damaged: {cause}"))?;
    }
    Ok(record)
}
