//! Sorting rows into samples by their text, and finding which columns describe a whole sample.

use std::collections::{BTreeMap, HashMap, HashSet};

use mscat_formats::is_missing;

use super::{Part, Parts};
use crate::columns::Layout;
use crate::condition::RowFilter;
use crate::error::{Error, Result};
use crate::names::meaning;
use crate::source::{Head, Source, Store};

pub(super) struct Sorter<'a> {
    /// The names of the columns of text. The next three fields hold places among them.
    columns: Vec<&'a str>,
    naming: usize,
    constant: Vec<usize>,
    tested: Vec<usize>,
    numbers: HashMap<String, usize>,
    /// The names in rows that the filter dropped.
    filtered: HashSet<String>,
    /// Each sample's rows.
    pub rows: Vec<Vec<usize>>,
    /// Each sample's first value in each column, missing ones aside.
    firsts: Vec<Vec<String>>,
    /// For each column, the first sample in which it varies, and the other value.
    varies: Vec<Option<(usize, String)>>,
}

impl<'a> Sorter<'a> {
    /// Rows will hold the rising columns `text` of the layout, among which the others must be.
    pub fn new(
        layout: &'a Layout,
        text: &[usize],
        naming: usize,
        constant: &[usize],
        tested: &[usize],
    ) -> Self {
        let place = |column: &usize| text.partition_point(|other| other < column);
        Self {
            columns: text.iter().map(|&column| layout.columns[column].name.as_str()).collect(),
            naming: place(&naming),
            constant: constant.iter().map(place).collect(),
            tested: tested.iter().map(place).collect(),
            numbers: HashMap::new(),
            filtered: HashSet::new(),
            rows: Vec::new(),
            firsts: Vec::new(),
            varies: vec![None; text.len()],
        }
    }

    /// The number of the row's sample, unless the filter drops the row.
    pub fn sort(&mut self, row: usize, text: &[&str], filter: &mut RowFilter<'_>) -> Result<Option<usize>> {
        let name = text[self.naming];
        if !filter.admits(|condition| text[self.tested[condition]])? {
            if !name.is_empty() && !self.filtered.contains(name) {
                self.filtered.insert(name.to_owned());
            }
            return Ok(None);
        } else if name.is_empty() {
            return Err(Error::Unfilled(self.columns[self.naming].into()).at(format_args!("row {}", row + 1)));
        }
        let sample = self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.rows.len());
            self.firsts.push(text.iter().map(|&value| value.to_owned()).collect());
            self.rows.push(Vec::new());
            self.rows.len() - 1
        });
        self.rows[sample].push(row);
        for ((varies, first), &value) in self.varies.iter_mut().zip(&mut self.firsts[sample]).zip(text) {
            if varies.is_some() || first == value || is_missing(value) {
                continue;
            }
            if is_missing(first) {
                value.clone_into(first);
            } else if meaning(first) != meaning(value) {
                *varies = Some((sample, value.to_owned()));
            }
        }
        Ok(Some(sample))
    }

    /// The samples, given where the values of each one's rows are.
    pub fn into_parts(self, head: &Head, stores: impl FnOnce(&[Vec<usize>]) -> Vec<Store>) -> Result<Parts> {
        if let Some((column, (sample, second))) =
            self.constant.iter().find_map(|&at| Some((at, self.varies[at].clone()?)))
        {
            let first = &self.firsts[sample];
            let error = Error::Inconsistent {
                column: self.columns[column].into(),
                first: first[column].clone(),
                second,
            };
            return Err(error.at(format_args!("sample {:?}", first[self.naming])));
        }
        let stores = stores(&self.rows);
        let part = |((rows, first), store): ((Vec<usize>, Vec<String>), Store)| {
            let name = first[self.naming].clone();
            let each =
                self.columns.iter().zip(first).zip(&self.varies).filter(|(_, varies)| varies.is_none());
            let annotations: BTreeMap<_, _> =
                each.map(|((&column, value), _)| (column.to_owned(), value)).collect();
            let head = Head { rows: Some(rows.into()), triangles: Vec::new(), ..head.clone() };
            Part { name, source: Source::part(head, store), annotations }
        };
        Ok(Parts {
            dropped: self.filtered.iter().filter(|&name| !self.numbers.contains_key(name)).count(),
            kept: self.rows.into_iter().zip(self.firsts).zip(stores).map(part).collect(),
        })
    }
}
