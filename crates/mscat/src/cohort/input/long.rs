//! Cohorts that come as one table or matrix with one row per cell, perhaps with a sheet that describes the samples.

use std::collections::{BTreeMap, HashMap};

use mscat_cells::{Error as Fault, LongTable, Part, Source, Topic, find_name, listed, meaning};
use mscat_formats::{Sheet, is_missing};

use super::{Cohort, Filtering, Sample, sheet};
use crate::cohort::config::Config;
use crate::cohort::error::Result;

/// The samples of a long table. Filters on its own columns keep cells, and those on the sheet's keep samples.
pub(super) fn read(source: &Source, config: &Config, filtering: Filtering) -> Result<Cohort> {
    let table = LongTable::open(source, &config.preparation)?;
    let sheet = config.sheet.as_ref().map(Sheet::read).transpose()?;
    let is_in_sheet = |name: &str| sheet.as_ref().is_some_and(|sheet| sheet.column(name).is_ok());
    let given = config.sample.as_deref().filter(|name| table.has_column(name) || !is_in_sheet(name));
    let Some(naming) = given.or(table.naming_column()).map(str::to_owned) else {
        let question =
            "there is no column \"file\", as a sheet has, nor \"sample\", as a long table has".into();
        return Err(Fault::Ambiguous {
            question,
            option: "sample",
            advice: "one of those names, or `sample=COLUMN`; or `kind=series` if each row is a series",
        }
        .into());
    };
    let is_patient = |name: &&str| config.group.is_none() && Topic::of(name) == Some(Topic::Patient);
    let patients: Vec<String> = table.columns().into_iter().filter(is_patient).map(Into::into).collect();
    let mut constant: Vec<&str> = config.design_columns().chain(&patients).map(String::as_str).collect();
    constant.retain(|name| !is_in_sheet(name));
    let (of_samples, of_cells): (Vec<_>, Vec<_>) =
        config.filters.iter().cloned().partition(|filter| is_in_sheet(&filter.column));

    let parts = filtering.apply(&of_cells, |filter| Ok(table.split(&naming, &constant, filter)?))?;
    let all = parts.kept.len() + parts.dropped;
    let sample = |Part { name, source, annotations }| Sample { name, source, annotations };
    let mut samples: Vec<Sample> = parts.kept.into_iter().map(sample).collect();
    if let Some(sheet) = sheet.as_ref().filter(|_| !samples.is_empty()) {
        join(&mut samples, &naming, sheet, config).map_err(|error| error.at(sheet.path().display()))?;
        let names = sheet.names();
        let tested = of_samples
            .iter()
            .map(|one| find_name(&names, &one.column, "where"))
            .collect::<Result<Vec<_>, _>>()?;
        let verdicts: Vec<bool> = filtering.apply(&of_samples, |filter| {
            samples
                .iter()
                .map(|sample| Ok(filter.admits(|condition| sample.annotation(tested[condition]))?))
                .collect()
        })?;
        samples = samples
            .into_iter()
            .zip(verdicts)
            .filter_map(|(sample, is_kept)| is_kept.then_some(sample))
            .collect();
    }
    let dropped = all - samples.len();
    Ok(Cohort { listed: config.sheet.iter().cloned().collect(), ..Cohort::remaining(samples, dropped)? })
}

/// What a sample is known by: its name without letter case, a whole number's `.0`, or a data file's extension.
pub(super) fn key(name: &str) -> String {
    let name = meaning(name.trim());
    [".fcs", ".csv", ".tsv", ".txt", ".h5ad"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name)
        .to_owned()
}

/// Gives each sample its row of a sheet, which outranks the table. A sample that the sheet lacks gets no values.
///
/// The rows are found by the sheet's column that names most samples or, failing that, their patients.
fn join(samples: &mut [Sample], naming: &str, sheet: &Sheet, config: &Config) -> Result<()> {
    let rows = sheet::rows(sheet, config)?;
    let names = sheet.names();
    let given = config
        .sample
        .as_deref()
        .into_iter()
        .chain([naming])
        .filter_map(|name| find_name(&names, name, "sample").ok());
    let usual =
        [Topic::Sample, Topic::File, Topic::Patient].into_iter().filter_map(|topic| topic.first(&names));
    let columns: Vec<&str> = given.chain(usual).chain(names.first().copied()).collect();
    let known: Vec<&str> = samples[0].annotations.keys().map(String::as_str).collect();
    let by_patient = Topic::Patient.first(&names).zip(Topic::Patient.first(&known));
    let pairs = columns.iter().map(|&column| (column, naming)).chain(by_patient);

    let matches = |(column, own): (&str, &str)| -> Result<Vec<Option<usize>>> {
        let own = find_name(&known, own, "sample")?;
        let mut places = HashMap::<String, Vec<usize>>::new();
        for (row, value) in
            sheet.column(column)?.into_iter().enumerate().filter(|(_, value)| !is_missing(value))
        {
            places.entry(key(value)).or_default().push(row);
        }
        let place = |sample: &Sample| match places.get(&key(sample.annotation(own))).map(Vec::as_slice) {
            Some([row]) => Ok(Some(*row)),
            Some(_) => Err(Fault::Repeated { what: "sample", name: sample.annotation(own).into() }.into()),
            None => Ok(None),
        };
        samples.iter().map(place).collect()
    };
    let unmatched = |found: &Result<Vec<Option<usize>>>| match found {
        Ok(found) => 2 * found.iter().filter(|row| row.is_none()).count(),
        // A column that names a sample twice is still a better answer than one that names none.
        Err(_) => 2 * samples.len() - 1,
    };
    let found = pairs.map(matches).min_by_key(unmatched).transpose()?.unwrap_or_default();
    if found.iter().all(Option::is_none) {
        let examples = listed(samples.iter().take(3).map(|sample| &sample.name));
        let question = format!("no column of the sheet names the samples, such as {examples}");
        return Err(Fault::Ambiguous { question, option: "sample", advice: "`sample=COLUMN`" }.into());
    }
    let blank: BTreeMap<String, String> =
        rows[0].keys().map(|column| (column.clone(), String::new())).collect();
    for (sample, row) in samples.iter_mut().zip(found) {
        for (column, value) in row.map_or(&blank, |row| &rows[row]) {
            sample.annotations.retain(|known, _| !known.eq_ignore_ascii_case(column));
            sample.annotations.insert(column.clone(), value.clone());
        }
    }
    Ok(())
}

impl Sample {
    /// Refuses a file that holds the cells of several samples. What else is wrong with it shows when it is read.
    pub(crate) fn check_is_one(&self, config: &Config) -> Result<()> {
        // A pipe can be opened only once.
        let file = self.source.path().filter(|path| path.is_file());
        let Some(Ok(table)) = file.map(|_| LongTable::open(&self.source, &config.preparation)) else {
            return Ok(());
        };
        let given = config.sample.as_deref().filter(|name| table.has_column(name));
        let Some(column) = given.or(table.naming_column()).map(str::to_owned) else { return Ok(()) };
        let count = table.distinct(&column)?.len();
        if count <= 1 {
            return Ok(());
        }
        Err(self.blame(Fault::Ambiguous {
            question: format!("the column {column:?} names {count} samples"),
            option: "cohort",
            advice: "`cohort=FILE` to score each, or list the file in a sheet to score it as one",
        }))
    }
}
