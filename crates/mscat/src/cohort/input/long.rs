//! Cohorts that come as one file with one row a cell: a long table, or AnnData.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use mscat_formats::TableFile;
use ndarray::{Array2, Axis};

use super::condition::Sieve;
use super::names::{self, PATIENT, SAMPLE};
use super::rows::Rows;
use super::spool::{Spool, Stretch};
use super::{Points, Sample, Source};
use crate::cohort::panel::Index;
use crate::cohort::{Config, Error, Result};

/// The column that would name the samples of a long table.
fn naming_column<'a>(columns: &[&'a str], config: &'a Config) -> Option<&'a str> {
    let usual =
        || [SAMPLE, &["file"], PATIENT, &[""]].iter().find_map(|stems| names::first_of(stems, columns));
    config.sample.as_deref().or_else(usual)
}

impl Sample {
    /// Refuses a file that holds the cells of several samples. What else is wrong with it shows when it is read.
    pub(in crate::cohort) fn check_is_one(&self, config: &Config) -> Result<()> {
        // A pipe can be opened only once.
        let Some(Ok(file)) = self.source.path().filter(|path| path.is_file()).map(TableFile::open) else {
            return Ok(());
        };
        let mut columns: Vec<&str> = file.columns().iter().map(|column| column.name.as_str()).collect();
        columns.retain(|name| !names::is_one_of(&[""], name));
        let Some(Ok(column)) = naming_column(&columns, config).map(|name| file.find(name)) else {
            return Ok(());
        };
        let (name, mut samples) = (file.columns()[column].name.clone(), HashSet::new());
        file.for_each_row(&[], &[column], |_, text| {
            samples.extend((!names::is_missing(text[0])).then(|| text[0].to_owned()));
            Ok::<_, Error>(())
        })?;
        if samples.len() <= 1 {
            return Ok(());
        }
        Err(self.blame(Error::Ambiguous {
            question: format!("the column {name:?} names {} samples", samples.len()),
            option: "--cohort FILE to score each, or list the file in a sheet to score it as one",
        }))
    }
}

/// Sorts rows into samples by their text, and finds which columns describe a whole sample.
struct Sorter<'a> {
    config: &'a Config,
    columns: Vec<&'a str>,
    naming: usize,
    filtered: Vec<usize>,
    numbers: HashMap<String, usize>,
    /// Each sample's first value in each column, missing ones aside.
    firsts: Vec<Vec<String>>,
    /// For each column, the first sample in which it varies, and the other value.
    varies: Vec<Option<(usize, String)>>,
}

impl<'a> Sorter<'a> {
    fn new(columns: Vec<&'a str>, config: &'a Config) -> Result<Self> {
        let place = |name: &str, option| {
            let found = names::find(&columns, name, option)?;
            Ok::<_, Error>(columns.iter().take_while(|&&column| column != found).count())
        };
        let Some(naming) = naming_column(&columns, config) else {
            let question =
                "there is no column `file`, as a sheet has, nor `sample`, as a long table has".into();
            return Err(Error::Ambiguous { question, option: "one of those names, or --sample COLUMN" });
        };
        let naming = place(naming, "--sample")?;
        let filtered =
            config.filters.iter().map(|filter| place(&filter.column, "--where")).collect::<Result<_>>()?;
        let varies = vec![None; columns.len()];
        Ok(Self { config, columns, naming, filtered, numbers: HashMap::new(), firsts: Vec::new(), varies })
    }

    /// The number of the row's sample, unless a filter drops the row.
    fn sort(&mut self, row: usize, text: &[&str], sieve: &mut Sieve<'_>) -> Result<Option<usize>> {
        if !sieve.admits(|filter| text[self.filtered[filter]])? {
            return Ok(None);
        }
        let name = text[self.naming];
        if name.is_empty() {
            return Err(Error::Unfilled(self.columns[self.naming].into()).at(format_args!("row {}", row + 1)));
        }
        let sample = self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.firsts.len());
            self.firsts.push(text.iter().map(|&value| value.to_owned()).collect());
            self.firsts.len() - 1
        });
        for ((varies, first), &value) in self.varies.iter_mut().zip(&mut self.firsts[sample]).zip(text) {
            if varies.is_some() || first == value || names::is_missing(value) {
                continue;
            }
            if names::is_missing(first) {
                value.clone_into(first);
            } else if names::meaning(first) != names::meaning(value) {
                *varies = Some((sample, value.to_owned()));
            }
        }
        Ok(Some(sample))
    }

    fn into_samples(self, sources: impl IntoIterator<Item = Source>) -> Result<Vec<Sample>> {
        let named = |(first, source): (&Vec<String>, Source)| Sample::new(&first[self.naming], source);
        let mut samples: Vec<Sample> = self.firsts.iter().zip(sources).map(named).collect();
        for (index, (&column, varies)) in self.columns.iter().zip(self.varies).enumerate() {
            let Some((sample, second)) = varies else {
                for (sample, first) in samples.iter_mut().zip(&self.firsts) {
                    sample.annotations.insert(column.to_owned(), first[index].clone());
                }
                continue;
            };
            let is_group = self.config.group.is_none() && names::is_one_of(PATIENT, column);
            if is_group || describing_columns(self.config).any(|name| column.eq_ignore_ascii_case(name)) {
                let first = self.firsts[sample][index].clone();
                return Err(samples[sample].blame(Error::Inconsistent {
                    column: column.into(),
                    first,
                    second,
                }));
            }
        }
        Ok(samples)
    }
}

/// The columns that say something of whole samples.
fn describing_columns(config: &Config) -> impl Iterator<Item = &String> {
    [&config.label].into_iter().chain(&config.sample).chain(&config.group).chain(&config.batches)
}

fn named_columns(config: &Config) -> impl Iterator<Item = &String> {
    describing_columns(config).chain(config.filters.iter().map(|filter| &filter.column))
}

/// Each value as a position among the distinct ones, which takes far less memory.
fn coded(values: Vec<String>) -> (Vec<u32>, Vec<String>) {
    let (mut codes, mut levels) = (HashMap::new(), Vec::new());
    let code = |value: String| {
        *codes.entry(value).or_insert_with_key(|value| {
            levels.push(value.clone());
            levels.len() as u32 - 1
        })
    };
    let coded = values.into_iter().map(code).collect();
    (coded, levels)
}

pub(super) fn from_anndata(path: &Path, config: &Config, sieve: &mut Sieve<'_>) -> Result<Vec<Sample>> {
    let data = Arc::new(config.preparation.matrix.open(path)?);
    let (mut columns, mut obs) = (Vec::new(), Vec::new());
    for column in data.obs_columns() {
        // An atlas has many columns. One that differs from cell to cell, or cannot be read, matters only if named.
        let is_named = named_columns(config).any(|name| name.eq_ignore_ascii_case(column));
        let (codes, levels) = match data.obs(column) {
            Err(_) if !is_named => continue,
            values => coded(values?),
        };
        if is_named || 2 * levels.len() <= codes.len() {
            columns.push(column.as_str());
            obs.push((codes, levels));
        }
    }
    let mut sorter = Sorter::new(columns, config)?;
    let mut rows = Vec::<Vec<usize>>::new();
    for row in 0..data.rows() {
        let text: Vec<&str> =
            obs.iter().map(|(codes, levels)| levels[codes[row] as usize].as_str()).collect();
        if let Some(sample) = sorter.sort(row, &text, sieve)? {
            rows.resize_with(sorter.firsts.len(), Vec::new);
            rows[sample].push(row);
        }
    }
    sorter.into_samples(Rows::of_each(&data, rows).into_iter().map(Source::rows))
}

pub(super) fn from_table(file: TableFile, config: &Config, sieve: &mut Sieve<'_>) -> Result<Vec<Sample>> {
    let all = file.columns().to_vec();
    let found =
        |names: Vec<&String>| names.iter().filter_map(|name| file.find(name).ok()).collect::<Vec<_>>();
    let filtered = found(config.filters.iter().map(|filter| &filter.column).collect());
    let describing = found(describing_columns(config).collect());
    let chosen = config.preparation.markers.iter().flatten();
    let asked = chosen.chain(config.preparation.gates.iter().map(|gate| &gate.column));
    let index = Index::new(&all, None);
    let asked = asked.map(|name| index.find(name)).collect::<Result<HashSet<_>>>()?;

    let describes = |index: usize| {
        !all[index].numeric || describing.contains(&index) || names::is_annotation(&all[index].name)
    };
    let named = || (0..all.len()).filter(|&index| !all[index].name.is_empty());
    let text: Vec<usize> = named().filter(|&index| describes(index) || filtered.contains(&index)).collect();
    let is_measured =
        |index: &usize| asked.contains(index) || (config.preparation.markers.is_none() && !describes(*index));
    let numeric: Vec<usize> = named().filter(is_measured).collect();
    let mut sorter = Sorter::new(text.iter().map(|&index| all[index].name.as_str()).collect(), config)?;
    if numeric.is_empty() {
        return Err(Error::Nothing("columns of numbers, nor a column `file` as a sheet has"));
    }

    let (mut spool, mut row) = (Spool::new()?, 0);
    let (mut firsts, mut varies) = (Vec::<Vec<f64>>::new(), vec![false; numeric.len()]);
    file.for_each_row(&numeric, &text, |numbers, words| {
        row += 1;
        let Some(sample) = sorter.sort(row - 1, words, sieve)? else { return Ok(()) };
        firsts.resize_with(sorter.firsts.len(), || numbers.to_vec());
        varies.iter_mut().zip(&firsts[sample]).zip(numbers).for_each(|((varies, a), b)| *varies |= a != b);
        spool.push(sample, numbers)
    })?;
    if !firsts.is_empty() && !varies.contains(&true) {
        return Err(Error::Nothing("numbers that vary within a sample, nor a column `file` as a sheet has"));
    }

    // A number that never varies within a sample, such as a dose, describes the sample and is no marker.
    let (kept, constant): (Vec<_>, Vec<_>) =
        (0..numeric.len()).partition(|&place| varies[place] || asked.contains(&numeric[place]));
    let columns: Vec<String> = numeric.iter().map(|&index| all[index].name.clone()).collect();
    let mut samples = sorter.into_samples(sources(spool.finish()?, &columns, &kept))?;
    for (sample, first) in samples.iter_mut().zip(firsts) {
        sample
            .annotations
            .extend(constant.iter().map(|&place| (columns[place].clone(), first[place].to_string())));
    }
    Ok(samples)
}

/// One source a sample, with the `kept` ones of its rows' `columns`.
fn sources(samples: Vec<Stretch>, columns: &[String], kept: &[usize]) -> impl Iterator<Item = Source> {
    let names: Arc<[String]> = kept.iter().map(|&column| columns[column].clone()).collect();
    let (kept, width) = (Arc::<[usize]>::from(kept), columns.len());
    samples.into_iter().map(move |stretch| {
        let (names, kept) = (names.clone(), kept.clone());
        Source::lazy(stretch.count(), move || {
            let values = Array2::from_shape_vec((stretch.count() / width, width), stretch.read()?);
            Ok(Points::named(names.iter(), values.expect("rows are whole").select(Axis(1), &kept)))
        })
    })
}
