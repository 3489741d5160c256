//! What is done to the values before distances are measured.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::columns::{Layout, Marker};
use crate::error::{Error, Result};
use crate::simd::{asinh, take_asinh};
use crate::values::Values;

/// The counts that every cell is scaled to before their logarithm is taken.
const DEPTH: f64 = 1e4;

/// What is done to the values before distances are measured. It is written as the command line writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Scale {
    /// `none`.
    #[default]
    None,
    /// `log1p`: log(1 + x).
    Log1p,
    /// `log-l1`: log(1 + x), then each row divided by its sum.
    LogL1,
    /// `log-depth`: each row scaled to 10,000 counts, then log(1 + x).
    LogDepth,
    /// `arcsinh:5`, or `arcsinh:150,CD4=500,CD8=none`: asinh(x / cofactor).
    Arcsinh {
        /// The cofactor of most markers.
        cofactor: f64,
        /// Those of the others, by name. One without a cofactor is left as it is.
        except: BTreeMap<String, Option<f64>>,
    },
}

impl Scale {
    /// `arcsinh` with one cofactor.
    pub fn arcsinh(cofactor: f64) -> Self {
        Self::Arcsinh { cofactor, except: BTreeMap::new() }
    }

    /// Whether it takes logarithms, and so is meant for counts.
    pub fn takes_logs(&self) -> bool {
        matches!(self, Self::Log1p | Self::LogL1 | Self::LogDepth)
    }

    /// Makes it ready for these markers, each of which is then divided by its unit, if there are any.
    pub(crate) fn on<'a>(&'a self, markers: &'a [Marker], units: &'a [f64]) -> Result<Scaler<'a>> {
        let mut factors = Vec::new();
        if let Self::Arcsinh { cofactor, except } = self {
            factors = vec![Some(cofactor.recip()); markers.len()];
            let layout = Layout::of_markers(if except.is_empty() { &[] } else { markers });
            for (name, cofactor) in except {
                factors[layout.find(name)?] = cofactor.map(f64::recip);
            }
        }
        Ok(Scaler { scale: self, markers, factors, units })
    }
}

/// A scale made ready for some markers. Every scale keeps zeros, so it serves sparse rows too.
pub(crate) struct Scaler<'a> {
    scale: &'a Scale,
    markers: &'a [Marker],
    /// One over each marker's cofactor.
    factors: Vec<Option<f64>>,
    units: &'a [f64],
}

impl Scaler<'_> {
    /// Whether it changes a marker's values, units aside.
    pub fn transforms(&self, marker: usize) -> bool {
        self.scale.takes_logs() || self.factors.get(marker).is_some_and(Option::is_some)
    }

    /// Scales some cells. `rows` gives each one's row in its file, for an error.
    pub fn apply(&self, values: &mut Values, rows: impl Fn(usize) -> usize) -> Result<()> {
        match values {
            _ if *self.scale == Scale::None && self.units.is_empty() => Ok(()),
            Values::Dense(values) if !self.factors.is_empty() => {
                let factors: Vec<f64> = self.factors.iter().map(|factor| factor.unwrap_or(0.0)).collect();
                take_asinh(values.as_slice_mut().expect("rows are contiguous"), &factors);
                if !self.units.is_empty() {
                    *values /= &ndarray::aview1(self.units);
                }
                Ok(())
            }
            Values::Dense(values) => values.outer_iter_mut().enumerate().try_for_each(|(cell, row)| {
                self.apply_to_row(rows(cell), row.into_slice().expect("rows are contiguous"), |place| place)
            }),
            Values::Sparse(cells) => cells.iter_mut().enumerate().try_for_each(|(cell, row)| {
                let mut values: Vec<f64> = row.iter().map(|&(_, value)| value.into()).collect();
                self.apply_to_row(rows(cell), &mut values, |place| row[place].0 as usize)?;
                row.iter_mut().zip(values).for_each(|(entry, value)| entry.1 = value as f32);
                Ok(())
            }),
        }
    }

    /// `marker` tells whose each value is.
    fn apply_to_row(&self, row: usize, values: &mut [f64], marker: impl Fn(usize) -> usize) -> Result<()> {
        let sum_to = |values: &mut [f64], total: f64| {
            let sum: f64 = values.iter().sum();
            values.iter_mut().filter(|_| sum > 0.0).for_each(|value| *value = *value / sum * total);
        };
        match self.scale {
            Scale::None => {}
            Scale::Arcsinh { .. } => {
                for (place, x) in values.iter_mut().enumerate() {
                    *x = self.factors[marker(place)].map_or(*x, |factor| asinh(*x * factor));
                }
            }
            Scale::Log1p | Scale::LogL1 | Scale::LogDepth => {
                if let Some(place) = values.iter().position(|&value| value < 0.0) {
                    let requirement = "a logarithm takes no negative value; try `transform=arcsinh:5`";
                    let marker = self.markers[marker(place)].name.clone();
                    return Err(Error::Value { row, marker, value: values[place], requirement });
                }
                if *self.scale == Scale::LogDepth {
                    sum_to(values, DEPTH);
                }
                take_logs(values);
                if *self.scale == Scale::LogL1 {
                    sum_to(values, 1.0);
                }
            }
        }
        if !self.units.is_empty() {
            values.iter_mut().enumerate().for_each(|(place, value)| *value /= self.units[marker(place)]);
        }
        Ok(())
    }
}

/// Replaces each value by log(1 + value). A cell's thousands of counts take few values, so the latest are remembered.
fn take_logs(values: &mut [f64]) {
    let mut known = [(0.0, 0.0); 64];
    for value in values {
        let (argument, logarithm) = &mut known[(value.to_bits() >> 49) as usize % 64];
        if argument != value {
            (*argument, *logarithm) = (*value, value.ln_1p());
        }
        *value = *logarithm;
    }
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse().ok().filter(|x: &f64| x.is_normal() && *x > 0.0);
        let arcsinh = || {
            let mut parts = text.strip_prefix("arcsinh:")?.split(',');
            let cofactor = number(parts.next()?)?;
            let (mut except, mut start) = (BTreeMap::new(), String::new());
            for part in parts {
                // A marker's name may itself hold commas.
                let Some((end, value)) = part.rsplit_once('=') else {
                    start.extend([part, ","]);
                    continue;
                };
                let value = if value.trim() == "none" { None } else { Some(number(value)?) };
                except.insert((std::mem::take(&mut start) + end).trim().to_owned(), value);
            }
            start.is_empty().then_some(Self::Arcsinh { cofactor, except })
        };
        let plain = [Self::None, Self::Log1p, Self::LogL1, Self::LogDepth];
        plain.into_iter().find(|scale| scale.to_string() == text).or_else(arcsinh).ok_or_else(|| {
            let choices = "none, log1p, log-l1, log-depth or arcsinh:COFACTOR[,MARKER=COFACTOR...], with positive \
                           cofactors";
            Error::setting("transform", text, choices)
        })
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Log1p => f.write_str("log1p"),
            Self::LogL1 => f.write_str("log-l1"),
            Self::LogDepth => f.write_str("log-depth"),
            Self::Arcsinh { cofactor, except } => {
                write!(f, "arcsinh:{cofactor}")?;
                except.iter().try_for_each(|(name, cofactor)| match cofactor {
                    Some(cofactor) => write!(f, ",{name}={cofactor}"),
                    None => write!(f, ",{name}=none"),
                })
            }
        }
    }
}

impl TryFrom<String> for Scale {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Scale> for String {
    fn from(scale: Scale) -> Self {
        scale.to_string()
    }
}
