//! The values of options that are more than a number or a word.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// Names, as one text with commas between them or as a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected names: one text, or a list of texts")]
pub enum Names {
    /// As typed on a command line.
    Text(String),
    /// Each name by itself, so that it may hold a comma.
    List(Vec<String>),
}

impl Names {
    /// The names, with no empty one.
    pub fn to_vec(&self) -> Vec<String> {
        match self {
            Self::Text(text) => {
                text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect()
            }
            Self::List(names) => names.clone(),
        }
    }
}

impl From<String> for Names {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// How many cells make a block, or how many blocks are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CellCount {
    /// All that a sample has.
    All,
    /// This many.
    #[serde(untagged)]
    Count(usize),
}

impl FromStr for CellCount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "all" {
            Ok(Self::All)
        } else {
            text.parse().map(Self::Count).or(Err("give a count, or all"))
        }
    }
}

/// Each option of a group by its name, with its value or else null, false or an empty list.
pub(super) fn fields(group: &impl Serialize) -> serde_json::Map<String, Value> {
    match serde_json::to_value(group) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("a group of options is a struct of plain values"),
    }
}

/// Whether a field holds more than the absence of its option.
pub(super) fn is_given(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false)) && value.as_array().is_none_or(|list| !list.is_empty())
}

/// The names of a group's options that were given.
pub(super) fn given(group: &impl Serialize) -> Vec<String> {
    fields(group).into_iter().filter(|(_, value)| is_given(value)).map(|(name, _)| name).collect()
}

/// Reads an option that may be repeated, from one text or a list of them.
pub(super) fn repeated<'de, D: Deserializer<'de>, T: FromStr<Err: fmt::Display>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let texts = match Names::deserialize(deserializer)? {
        Names::Text(text) => vec![text],
        Names::List(texts) => texts,
    };
    texts.iter().map(|text| text.parse().map_err(serde::de::Error::custom)).collect()
}

/// Writes a path even if it is not Unicode, which serde alone refuses.
pub(super) fn path_as_text<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

/// Parses one of an enum's serde names, so that the command needs no twin of the enum.
#[cfg(feature = "clap")]
pub(super) fn one_of<T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static>(
    names: impl Into<clap::builder::PossibleValuesParser>,
) -> impl clap::builder::TypedValueParser<Value = T> {
    clap::builder::TypedValueParser::try_map(names.into(), |name| serde_json::from_value(Value::String(name)))
}
