//! Tests of one column, for filters and gates.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use mscat_formats::is_missing;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Each sign, with the orderings that it admits. Longer signs come first, so that they are found first.
const SIGNS: [(&str, &[Ordering]); 7] = [
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("!=", &[Less, Greater]),
    ("==", &[Equal]),
    ("=", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

/// A test of one column, such as `timepoint=pre`, `site!=A,B` or `Cisplatin<20`.
///
/// Text is compared without regard to letter case. After `=` or `!=`, commas part alternatives and a final `*`
/// matches any ending.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Condition {
    /// The column that is tested.
    pub column: String,
    sign: usize,
    operand: String,
}

impl Condition {
    /// Whether a value passes.
    pub(crate) fn admits(&self, value: &str) -> Result<bool> {
        if !self.is_ordering() {
            return Ok(
                self.wanted().any(|wanted| is_match(wanted, value)) == SIGNS[self.sign].1.contains(&Equal)
            );
        }
        let admits = self.on_numbers().ok_or_else(|| self.fault("a comparison with a number"))?;
        match value.replace(',', ".").parse() {
            Ok(number) => Ok(admits(number)),
            Err(_) if is_missing(value) => Ok(false),
            Err(_) => Err(self.fault("a test of numbers").at(format_args!("the value {value:?}"))),
        }
    }

    /// The test for a column of numbers, if it names one number.
    pub(crate) fn on_numbers(&self) -> Option<impl Fn(f64) -> bool + use<>> {
        let bound = self.operand.parse().ok().filter(|bound: &f64| bound.is_finite())?;
        let admitted = SIGNS[self.sign].1;
        Some(move |value: f64| value.partial_cmp(&bound).is_some_and(|order| admitted.contains(&order)))
    }

    fn is_ordering(&self) -> bool {
        SIGNS[self.sign].0.starts_with(['<', '>'])
    }

    /// The alternatives after `=` or `!=`.
    fn wanted(&self) -> impl Iterator<Item = &str> {
        self.operand.split(',').map(str::trim).filter(|_| !self.is_ordering())
    }

    fn fault(&self, requirement: &'static str) -> Error {
        Error::Condition { condition: self.to_string(), requirement }
    }
}

fn is_match(wanted: &str, value: &str) -> bool {
    let (wanted, value) = (wanted.to_lowercase(), value.to_lowercase());
    match wanted.strip_suffix('*') {
        Some(start) => value.starts_with(start),
        None => value == wanted || value.parse::<f64>().is_ok_and(|number| wanted.parse() == Ok(number)),
    }
}

/// Tests rows against conditions, and notices a value that no row holds, which is likely to be misspelt.
pub struct RowFilter<'a> {
    conditions: &'a [Condition],
    /// For each condition, the values that it names and no row has held yet.
    unmet: Vec<Vec<&'a str>>,
    /// For each condition, some values that rows have held.
    seen: Vec<BTreeSet<String>>,
}

impl<'a> RowFilter<'a> {
    const MOST_SHOWN: usize = 40;

    /// A filter that no row has met yet.
    pub fn new(conditions: &'a [Condition]) -> Self {
        let named =
            |condition: &'a Condition| condition.wanted().filter(|wanted| !is_missing(wanted)).collect();
        Self {
            conditions,
            unmet: conditions.iter().map(named).collect(),
            seen: vec![BTreeSet::new(); conditions.len()],
        }
    }

    /// Its conditions.
    pub fn conditions(&self) -> &'a [Condition] {
        self.conditions
    }

    /// Whether a row passes, given its value in each condition's column.
    pub fn admits<'v>(&mut self, value: impl Fn(usize) -> &'v str) -> Result<bool> {
        (0..self.conditions.len()).for_each(|condition| self.meet(condition, value(condition)));
        let mut verdicts =
            self.conditions.iter().enumerate().map(|(index, condition)| condition.admits(value(index)));
        verdicts.find(|verdict| !matches!(verdict, Ok(true))).unwrap_or(Ok(true))
    }

    /// Notes that some row holds this value in a condition's column.
    pub(crate) fn meet(&mut self, condition: usize, value: &str) {
        self.unmet[condition].retain(|wanted| !is_match(wanted, value));
        if !self.unmet[condition].is_empty() && self.seen[condition].len() < Self::MOST_SHOWN {
            self.seen[condition].insert(value.to_owned());
        }
    }

    /// Fails if a condition names a value that no row has held. `option` is where the conditions came from.
    pub fn check_values_were_met(&self, option: &'static str) -> Result<()> {
        let Some(index) = self.unmet.iter().position(|unmet| !unmet.is_empty()) else { return Ok(()) };
        Err(Error::UnknownValue {
            option,
            condition: self.conditions[index].to_string(),
            value: self.unmet[index][0].into(),
            seen: self.seen[index].iter().cloned().collect(),
        })
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A name may itself start with a sign, as `<FITC-A>` does, so the last sign is the one that counts.
        let place = |sign: usize| Some((text.rfind(SIGNS[sign].0)? + SIGNS[sign].0.len(), sign));
        let last = (0..SIGNS.len()).rev().filter_map(place).max_by_key(|&(end, _)| end);
        let parts = last.map(|(end, sign)| Self {
            column: text[..end - SIGNS[sign].0.len()].trim().to_owned(),
            sign,
            operand: text[end..].trim().to_owned(),
        });
        parts.filter(|condition| !condition.column.is_empty()).ok_or_else(|| Error::Condition {
            condition: text.into(),
            requirement: "a column, one of = != < <= > >=, and a value",
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.column, SIGNS[self.sign].0, self.operand)
    }
}

impl TryFrom<String> for Condition {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}
