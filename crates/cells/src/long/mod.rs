//! One table or matrix with the cells of many samples: a long table, a concatenated FCS file, or AnnData.

mod sorter;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mscat_formats::is_missing;

use self::sorter::Sorter;
use crate::columns::{Choice, Role};
use crate::condition::RowFilter;
use crate::error::{Error, Result};
use crate::names::{Topic, find_name};
use crate::preparation::Preparation;
use crate::source::{Access, Annotation, Coded, Coder, Columns, Content, Head, Opened, Source, Spool, Store};

/// A source that holds the cells of several samples, opened as far as its header.
pub struct LongTable<'a> {
    file: Opened,
    preparation: &'a Preparation,
}

/// One sample of a [`LongTable`].
#[derive(Clone, Debug)]
pub struct Part {
    /// Its value in the column of samples.
    pub name: String,
    /// Its cells, which are read as those of a file of their own would be.
    pub source: Source,
    /// Its value in each column that has only one in every sample.
    pub annotations: BTreeMap<String, String>,
}

/// The samples of a [`LongTable`].
pub struct Parts {
    /// Those with a row that passes the filter, in the order of their first rows.
    pub kept: Vec<Part>,
    /// How many others there are.
    pub dropped: usize,
}

impl<'a> LongTable<'a> {
    /// Reads the header.
    pub fn open(source: &Source, preparation: &'a Preparation) -> Result<Self> {
        let access = Access { renaming: None, ..preparation.access() };
        Ok(Self { file: source.open(&preparation.matrix, &access)?, preparation })
    }

    /// The names of its columns, genes aside.
    pub fn columns(&self) -> Vec<&str> {
        self.describing()
            .into_iter()
            .map(|column| self.file.head.layout.columns[column].name.as_str())
            .collect()
    }

    /// Whether a condition could test a column of this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.file.head.layout.find_tested(name).is_ok()
    }

    /// The likeliest column of samples.
    pub fn naming_column(&self) -> Option<&str> {
        let columns = self.columns();
        [Topic::Sample, Topic::File, Topic::Patient].into_iter().find_map(|topic| topic.first(&columns))
    }

    /// The distinct values of a column, missing ones aside.
    pub fn distinct(self, column: &str) -> Result<BTreeSet<String>> {
        let column = self.file.head.layout.find(column)?;
        let text = self.file.read(&Columns { text: vec![column], ..Columns::default() })?.text.remove(0);
        Ok(text.levels.into_iter().filter(|level| !is_missing(level)).collect())
    }

    /// Sorts the rows that pass the filter into samples, by their values in the column `naming`.
    ///
    /// Each `constant` column that it has must hold one value per sample. The values of a text table or FCS file are
    /// copied to a temporary file, so that they are never all in memory.
    pub fn split(self, naming: &str, constant: &[&str], filter: &mut RowFilter<'_>) -> Result<Parts> {
        let layout = self.file.head.layout.clone();
        let names = self.columns();
        let find = |name: &str, option| {
            let found = find_name(&names, name, option)?;
            Ok::<_, Error>(self.describing()[names.iter().take_while(|&&other| other != found).count()])
        };
        let naming = find(naming, "sample")?;
        let constant: Vec<usize> = constant.iter().filter_map(|name| find(name, "label").ok()).collect();
        let tested = filter
            .conditions()
            .iter()
            .map(|one| layout.find_tested(&one.column).or_else(|_| find(&one.column, "where")));
        let tested = tested.collect::<Result<Vec<_>>>()?;
        let needed: BTreeSet<usize> = constant.iter().chain(&tested).copied().chain([naming]).collect();
        let is_known = |&column: &usize| {
            !layout.columns[column].numeric || layout.topic(column).is_some_and(Topic::describes_samples)
        };
        let text: Vec<usize> = self
            .describing()
            .into_iter()
            .filter(is_known)
            .chain(needed.clone())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let sorter = |text: &[usize]| Sorter::new(&layout, text, naming, &constant, &tested);

        match &self.file.content {
            Content::Stored(store) if !matches!(store, Store::Fcs(_)) => {
                let head = &self.file.head;
                let (text, values) = annotations(head, store, &text, &needed)?;
                split_stored(head, store, &values, sorter(&text), filter)
            }
            _ => self.split_streamed(&text, sorter(&text), filter),
        }
    }

    /// The named columns that could say something of a sample. Genes of an AnnData file do not.
    fn describing(&self) -> Vec<usize> {
        let layout = &self.file.head.layout;
        let first =
            if layout.allows_repeats() && layout.columns.len() > layout.width { layout.width } else { 0 };
        (first..layout.columns.len()).filter(|&column| !layout.columns[column].name.is_empty()).collect()
    }

    /// The columns of numbers, and of text, that a sample's cells may be asked for.
    fn kept_columns(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        let own = &self.file.head.layout;
        let renamed = self.preparation.panel.as_ref().map(|panel| panel.renamed(own));
        let layout = renamed.as_ref().unwrap_or(own);
        let choice = Choice::for_sample(layout, self.preparation, &|_| None)?;
        if choice.cell_type.is_none() && !layout.columns.iter().any(|column| column.numeric) {
            return Err(Error::Nothing("columns of numbers, nor a column \"file\" as a sheet has"));
        }
        let gates = self
            .preparation
            .gates
            .iter()
            .map(|gate| layout.find_tested(&gate.column))
            .collect::<Result<Vec<_>>>()?;
        // A saved model may have markers that would not be chosen here, and a matrix may mix any channels.
        let takes_all = self.preparation.markers.is_none() || self.preparation.compensation.is_matrix();
        let is_number = |&column: &usize| {
            let is_used = matches!(choice.uses[column].role, Role::Marker | Role::Position | Role::Technical);
            let is_annotation =
                layout.topic(column).is_some_and(|topic| topic.describes_samples() || topic == Topic::Index);
            let is_spare = takes_all && !is_annotation && !layout.columns[column].name.is_empty();
            let is_wanted = is_used || is_spare || gates.contains(&column) || self.file.head.fcs.is_some();
            (layout.columns[column].numeric && is_wanted && choice.cell_type != Some(column))
                || choice.markers.contains(&column)
        };
        let numbers: Vec<usize> = (0..layout.width).filter(is_number).collect();
        let images = match choice.positions.first() {
            Some(&x) => layout.image_columns(&layout.columns[x].name, self.preparation.images.as_deref())?,
            None => Vec::new(),
        };
        let text = gates
            .into_iter()
            .chain(choice.cell_type)
            .chain(images)
            .filter(|column| !numbers.contains(column));
        let text = text.collect::<BTreeSet<_>>().into_iter().collect();
        Ok((numbers, text))
    }

    fn split_streamed(
        self,
        text: &[usize],
        mut sorter: Sorter<'_>,
        filter: &mut RowFilter<'_>,
    ) -> Result<Parts> {
        let (numbers, kept_text) = self.kept_columns()?;
        let mut head = self.file.head.clone();
        let mut spool = Spool::new()?;
        let mut coders: Vec<Coder> = kept_text.iter().map(|_| Coder::default()).collect();
        let mut firsts = Vec::<Vec<f64>>::new();
        let mut varies = vec![false; numbers.len()];
        let mut file_rows = 0;
        self.file.for_each_row(&numbers, &[text, &kept_text].concat(), |values, words| {
            coders.iter_mut().zip(&words[text.len()..]).for_each(|(coder, word)| coder.push(word));
            file_rows += 1;
            let Some(sample) = sorter.sort(file_rows - 1, &words[..text.len()], filter)? else {
                return Ok(());
            };
            firsts.resize_with(sorter.rows.len(), || values.to_vec());
            for ((varies, first), value) in varies.iter_mut().zip(&mut firsts[sample]).zip(values) {
                *first = if first.is_nan() { *value } else { *first };
                *varies |= !value.is_nan() && first != value;
            }
            spool.push(sample, values)
        })?;
        if !firsts.is_empty() && !varies.contains(&true) && kept_text.is_empty() {
            return Err(Error::Nothing(
                "numbers that vary within a sample, nor a column \"file\" as a sheet has",
            ));
        }

        // A number that never varies within a sample, such as a dose, describes the sample and is no marker.
        let constant: Vec<usize> =
            (0..numbers.len()).filter(|&place| !varies[place] && head.fcs.is_none()).collect();
        let mut layout = head.layout.with_columns(head.layout.columns.clone());
        layout.constant = constant.iter().map(|&place| numbers[place]).collect();
        head.layout = Arc::new(layout);
        head.file_rows = Some(file_rows);
        let coded = coders.into_iter().map(|coder| Annotation::Text(Arc::new(coder.coded)));
        head.annotations = Arc::new(kept_text.into_iter().zip(coded).collect());
        let columns: Arc<[usize]> = numbers.as_slice().into();
        let mut spooled = spool.finish()?.into_iter();
        let store = |_: &[Vec<usize>]| {
            spooled
                .by_ref()
                .map(|values| Store::SpooledRows { values: Arc::new(values), columns: columns.clone() })
                .collect()
        };
        let mut parts = sorter.into_parts(&head, store)?;
        for (part, first) in parts.kept.iter_mut().zip(firsts) {
            for &place in &constant {
                let value = if first[place].is_nan() { String::new() } else { first[place].to_string() };
                part.annotations.entry(head.layout.columns[numbers[place]].name.clone()).or_insert(value);
            }
        }
        Ok(parts)
    }
}

/// The columns of a stored matrix that could describe samples, with their values.
///
/// An atlas has many columns. One that differs from cell to cell, or cannot be read, matters only if it is `needed`.
fn annotations(
    head: &Head,
    store: &Store,
    columns: &[usize],
    needed: &BTreeSet<usize>,
) -> Result<(Vec<usize>, Vec<Coded>)> {
    let rows = head.stored_rows();
    let values = |&column: &usize| match head.annotations.get(&column).filter(|_| !needed.contains(&column)) {
        Some(annotation) => annotation.categories(&rows).map(|values| Ok((column, values))),
        None => {
            let read = head.read(store, &Columns { text: vec![column], ..Columns::default() });
            Some(read.map(|mut read| (column, read.text.remove(0))))
        }
    };
    columns.iter().filter_map(values).collect()
}

fn split_stored(
    head: &Head,
    store: &Store,
    values: &[Coded],
    mut sorter: Sorter<'_>,
    filter: &mut RowFilter<'_>,
) -> Result<Parts> {
    for (place, row) in head.stored_rows().into_iter().enumerate() {
        sorter.sort(row, &values.iter().map(|column| column.value(place)).collect::<Vec<_>>(), filter)?;
    }
    sorter.into_parts(head, |samples| store.for_samples(samples))
}
