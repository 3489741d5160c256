//! AnnData's data frames, `obs` and `var`, and its dictionaries.
//!
//! From anndata 0.14 either may number its members, and list their names in an array beside them.

use hdf5_reader::group::Group;

use super::file::{Number, all_numbers, text, unreadable};
use crate::anndata::contents::Annotations;
use crate::error::{Cause, malformed};

pub(super) struct Frame {
    group: Group,
    index_key: Option<String>,
    names: Vec<String>,
    /// The member that holds each column.
    keys: Vec<String>,
}

/// The name of each entry of a dictionary, and the key of the member that holds it.
pub(super) fn members(group: &Group) -> Result<Vec<(String, String)>, Cause> {
    if is_encoded_as(group, "dict", "0.2.0") {
        return numbered(group, "keys", "item");
    }
    let (groups, arrays) = group.member_names().map_err(unreadable)?;
    Ok(groups.into_iter().chain(arrays).map(|name| (name.clone(), name)).collect())
}

fn is_encoded_as(group: &Group, encoding: &str, version: &str) -> bool {
    let says = |name, value| {
        group.attribute(name).and_then(|text| text.read_string()).is_ok_and(|text| text == value)
    };
    says("encoding-type", encoding) && says("encoding-version", version)
}

fn numbered(group: &Group, list: &str, prefix: &str) -> Result<Vec<(String, String)>, Cause> {
    Ok(plain(group, list)?.into_iter().zip(0..).map(|(name, at)| (name, format!("{prefix}_{at}"))).collect())
}

impl Annotations for Frame {
    fn index(&self) -> Result<Option<Vec<String>>, Cause> {
        self.index_key.as_ref().map(|key| self.decode(key)).transpose()
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn column(&self, place: usize) -> Result<Vec<String>, Cause> {
        self.decode(&self.keys[place])
    }
}

impl Frame {
    pub fn open(parent: &Group, name: &str) -> Result<Self, Cause> {
        let group = parent.group(name).map_err(|_| {
            malformed(format!("there is no readable {name:?} table; save the file with anndata 0.7 or later"))
        })?;
        if is_encoded_as(&group, "dataframe", "0.3.0") {
            let mut columns = numbered(&group, "columns", "column")?;
            let index = group.attribute("df:index").and_then(|place| place.read_scalar::<Number>()).ok();
            let index = index.map(|place| place.0 as usize).filter(|&place| place < columns.len());
            let index_key = index.map(|place| columns.remove(place).1);
            let (names, keys) = columns.into_iter().unzip();
            return Ok(Self { group, index_key, names, keys });
        }
        let index_key = group.attribute("_index").and_then(|name| name.read_string()).ok();
        // With no columns, the list is an empty array of numbers.
        let names =
            group.attribute("column-order").and_then(|names| names.read_strings()).unwrap_or_default();
        Ok(Self { group, index_key, keys: names.clone(), names })
    }

    fn decode(&self, name: &str) -> Result<Vec<String>, Cause> {
        let (codes, categories) = match self.group.group(name).map(|group| (group.dataset("codes"), group)) {
            Ok((Ok(codes), group)) => (codes, plain(&group, "categories")?),
            // anndata 0.7 keeps the categories of all columns in one group.
            _ => match self.group.group("__categories").and_then(|group| group.dataset(name)) {
                Ok(categories) => (self.group.dataset(name).map_err(unreadable)?, text(&categories)?),
                Err(_) => return plain(&self.group, name),
            },
        };
        let category = |code: f64| match categories.get(code as usize) {
            _ if code < 0.0 => Ok(String::new()),
            Some(category) => Ok(category.clone()),
            None => Err(malformed(format!("{name:?} uses category {code}, but has {}", categories.len()))),
        };
        all_numbers(&codes)?.into_iter().map(category).collect()
    }
}

/// An array, or a nullable one: values beside a mask that is true where they are missing.
fn plain(parent: &Group, name: &str) -> Result<Vec<String>, Cause> {
    let Ok(nullable) = parent.group(name) else { return text(&parent.dataset(name).map_err(unreadable)?) };
    let values = text(&nullable.dataset("values").map_err(unreadable)?)?;
    let mask = all_numbers(&nullable.dataset("mask").map_err(unreadable)?)?;
    Ok(values
        .into_iter()
        .zip(mask)
        .map(|(value, missing)| if missing == 0.0 { value } else { String::new() })
        .collect())
}
