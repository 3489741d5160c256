//! What the names of columns and channels say of them.

mod antibody;
mod detector;
mod patterns;
mod position;
mod topic;

pub(crate) use antibody::Antibody;
pub(crate) use detector::{Detector, Instrument, parts};
pub(crate) use position::coordinates;
pub use topic::Topic;

use crate::error::{Error, Result};

/// The name in lower case, with letters and digits only.
pub(crate) fn squashed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column of this name, whatever its letter case. `option` is how the user would name another.
pub fn find_name<'a>(columns: &[&'a str], name: &str, option: &'static str) -> Result<&'a str> {
    let loosely = || columns.iter().find(|column| column.to_lowercase() == name.trim().to_lowercase());
    columns.iter().find(|&&column| column == name).or_else(loosely).copied().ok_or_else(|| {
        Error::MissingColumn {
            name: name.into(),
            option,
            available: columns.iter().map(|&c| c.into()).collect(),
        }
    })
}

/// What is left of a value without its letter case, or a whole number's `.0`.
pub fn meaning(value: &str) -> String {
    let whole =
        value.trim_end_matches('0').strip_suffix(['.', ',']).filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(value).to_lowercase()
}

/// Whether the text fits a pattern in which `*` is any run of characters and `?` is any one. Case is ignored.
pub(crate) fn fits_wildcard(pattern: &str, text: &str) -> bool {
    let text: Vec<char> = text.to_lowercase().chars().collect();
    // Which lengths of the text's start fit the pattern so far.
    let mut fits = vec![false; text.len() + 1];
    fits[0] = true;
    for wanted in pattern.to_lowercase().chars() {
        if wanted == '*' {
            (1..fits.len()).for_each(|length| fits[length] |= fits[length - 1]);
        } else {
            for length in (1..fits.len()).rev() {
                fits[length] = fits[length - 1] && (wanted == '?' || wanted == text[length - 1]);
            }
            fits[0] = false;
        }
    }
    fits[text.len()]
}
