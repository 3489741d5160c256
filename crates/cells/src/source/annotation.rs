//! Columns that lie beside a matrix and describe its cells, as AnnData's `obs` does.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use mscat_formats::AnnData;
use ndarray::Array2;

use crate::error::{Error, Result};

/// Text with each value as a place among the distinct ones, which takes far less memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coded {
    pub levels: Vec<String>,
    pub codes: Vec<u32>,
}

/// Builds [`Coded`] text one value at a time.
#[derive(Default)]
pub(crate) struct Coder {
    places: HashMap<String, u32>,
    pub coded: Coded,
}

/// One value for each row of the whole matrix.
#[derive(Clone)]
pub(crate) enum Annotation {
    Text(Arc<Coded>),
    Numbers(Arc<[f64]>),
    /// A column of `obs`, which is read when it is first needed.
    Obs {
        data: Arc<AnnData>,
        name: String,
        read: Arc<OnceLock<Coded>>,
    },
}

impl Coder {
    pub fn push(&mut self, value: &str) {
        let code = self.places.get(value).copied().unwrap_or_else(|| {
            self.coded.levels.push(value.to_owned());
            *self.places.entry(value.to_owned()).or_insert(self.coded.levels.len() as u32 - 1)
        });
        self.coded.codes.push(code);
    }
}

impl Coded {
    pub fn of_text(values: &[String]) -> Self {
        let mut coder = Coder::default();
        values.iter().for_each(|value| coder.push(value));
        coder.coded
    }

    /// NaN is missing.
    pub fn of_numbers(values: impl Iterator<Item = f64>) -> Self {
        let spelt = |bits| {
            Some(f64::from_bits(bits)).filter(|x| !x.is_nan()).map_or(String::new(), |x| x.to_string())
        };
        Self::of_keys(values.map(f64::to_bits), spelt)
    }

    pub fn value(&self, row: usize) -> &str {
        &self.levels[self.codes[row] as usize]
    }

    /// These rows, with only the levels that they use.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self::of_keys(rows.iter().map(|&row| self.codes[row]), |code| self.levels[code as usize].clone())
    }

    fn of_keys<K: Copy + Eq + Hash>(keys: impl Iterator<Item = K>, spelt: impl Fn(K) -> String) -> Self {
        let (mut places, mut levels) = (HashMap::new(), Vec::new());
        let code = |key| {
            *places.entry(key).or_insert_with(|| {
                levels.push(spelt(key));
                levels.len() as u32 - 1
            })
        };
        let codes = keys.map(code).collect();
        Self { levels, codes }
    }
}

impl Annotation {
    pub fn of_positions(positions: &Array2<f64>) -> Vec<(String, Self)> {
        let axes = ["x", "y", "z"].into_iter().zip(positions.columns());
        axes.map(|(axis, values)| (format!("spatial_{axis}"), Self::Numbers(values.to_vec().into())))
            .collect()
    }

    /// Fails unless it has a value for each of this many cells.
    pub fn check(&self, cells: usize) -> Result<()> {
        let what = "values in an annotation, one per cell";
        match self {
            Self::Text(text) => {
                let is_level = |&&code: &&u32| (code as usize) < text.levels.len();
                Error::check_count(what, cells, text.codes.len())?;
                Error::check_count(
                    "codes that stand for a level",
                    cells,
                    text.codes.iter().filter(is_level).count(),
                )
            }
            Self::Numbers(numbers) => Error::check_count(what, cells, numbers.len()),
            Self::Obs { .. } => Ok(()),
        }
    }

    pub fn text(&self, rows: &[usize]) -> Result<Coded> {
        match self {
            Self::Text(text) => Ok(text.select(rows)),
            Self::Numbers(numbers) => Ok(Coded::of_numbers(rows.iter().map(|&row| numbers[row]))),
            Self::Obs { data, name, read } => {
                if read.get().is_none() {
                    let _ = read.set(Coded::of_text(&data.obs(name)?));
                }
                Ok(read.wait().select(rows))
            }
        }
    }

    /// What is no number is NaN.
    pub fn numbers(&self, rows: &[usize]) -> Result<Vec<f64>> {
        if let Self::Numbers(numbers) = self {
            return Ok(rows.iter().map(|&row| numbers[row]).collect());
        }
        let Coded { levels, codes } = self.text(rows)?;
        let numbers: Vec<f64> = levels.iter().map(|level| level.parse().unwrap_or(f64::NAN)).collect();
        Ok(codes.into_iter().map(|code| numbers[code as usize]).collect())
    }

    /// Its values, unless they cannot be read or mostly differ from cell to cell. They are not kept.
    pub fn categories(&self, rows: &[usize]) -> Option<Coded> {
        let text = match self {
            Self::Obs { data, name, .. } => Coded::of_text(&data.obs(name).ok()?).select(rows),
            Self::Numbers(numbers) => {
                let distinct: HashSet<u64> = numbers.iter().map(|number| number.to_bits()).collect();
                (2 * distinct.len() <= numbers.len()).then(|| self.text(rows).ok())??
            }
            Self::Text(text) => text.select(rows),
        };
        (2 * text.levels.len() <= rows.len()).then_some(text)
    }
}
