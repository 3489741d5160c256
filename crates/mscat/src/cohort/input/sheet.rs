//! Cohorts that come as a sheet with one row per sample.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use mscat_cells::{Condition, FEWEST_CELLS, LongTable, Source, Topic};
use mscat_formats::{Cause, Dialect, Format, Sheet, TableFile, extension, is_missing};

use super::{Cohort, Filtering, Sample, long, windows};
use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};

/// The file as a sheet, if it is one. A dialect that is stated may be meant for the samples' files alone.
pub(super) fn open(path: &Path, config: &Config) -> Result<Option<Sheet>> {
    if extension(path) == "ts" || !matches!(Format::of(path)?, Format::Text | Format::Workbook) {
        return Ok(None);
    }
    let mut dialects = vec![Dialect::default(), config.preparation.dialect];
    dialects.dedup();
    let dialect = dialects
        .iter()
        .find(|dialect| TableFile::open_with(path, dialect).is_ok_and(|table| is_sheet(table, path)));
    Ok(dialect.map(|dialect| Sheet::read_with(path, dialect)).transpose()?)
}

/// A sheet names each sample once. A long table may say, on every row, which file or image the cell came from.
fn is_sheet(table: TableFile, path: &Path) -> bool {
    let names: Vec<&str> = table.columns().iter().map(|column| column.name.as_str()).collect();
    let Some(file) = Topic::File.first(&names) else { return false };
    let is_plain = file.to_lowercase().starts_with("file");
    let columns: Vec<usize> = [Some(file), Topic::Sample.first(&names), Some(windows::EDGES[0])]
        .iter()
        .filter_map(|name| table.find((*name)?).ok())
        .collect();
    let (mut rows, mut samples) = (0, HashSet::new());
    // A fault ends the count; reading the table will meet it again and report it.
    let _ = table.for_each_row(&[], &columns, |_, words| {
        if words.first().is_some_and(|file| !is_missing(file)) {
            rows += 1;
            samples.insert(words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>());
        }
        Ok::<_, Error>(())
    });
    let exists = |words: &Vec<String>| path.with_file_name("").join(&words[0]).exists();
    rows < FEWEST_CELLS * samples.len().max(1) && (is_plain || samples.iter().any(exists))
}

/// The samples of a sheet. A filter on a column that it lacks keeps cells of the samples' files.
pub(super) fn read(mut sheet: Sheet, config: &Config, filtering: Filtering) -> Result<Cohort> {
    if let Some(other) = &config.sheet {
        return Err(Error::setting("sheet", other, "left out, since the cohort is a sheet itself"));
    }
    let file_column = Topic::File.first(&sheet.names()).expect("a sheet has one").to_owned();
    let listed = sheet.existing_files_in(&file_column)?;
    let is_of_cells = |filter: &Condition| {
        let has_it = |file: &PathBuf| {
            LongTable::open(&file.clone().into(), &config.preparation)
                .ok()
                .map(|own| own.has_column(&filter.column))
        };
        sheet.column(&filter.column).is_err() && listed.iter().find_map(has_it) == Some(true)
    };
    let (of_cells, of_rows): (Vec<_>, Vec<_>) = config.filters.iter().cloned().partition(is_of_cells);
    let all = sheet.lines().len();
    retain(&mut sheet, &of_rows, filtering)?;

    let columns = sheet.names();
    let naming = config.sample.as_deref().or_else(|| Topic::Sample.first(&columns));
    let windows = windows::of_sheet(&sheet, &file_column)?;
    let names = match &windows {
        Some(windows) if naming.is_none() => windows.iter().map(|(name, _)| name.as_str()).collect(),
        _ => sheet.unique(naming.unwrap_or(&file_column))?,
    };
    let sources = match sheet.files_in(&file_column)? {
        files if windows.is_some() => files.into_iter().map(Source::from).collect(),
        files => sources(&sheet, &names, files, config)?,
    };
    let sample = |((name, source), annotations): ((&str, Source), _)| Sample {
        name: name.into(),
        source: source.filtered(of_cells.clone()),
        annotations,
    };
    let mut samples: Vec<Sample> =
        names.into_iter().zip(sources).zip(rows(&sheet, config)?).map(sample).collect();
    for (sample, (_, recording)) in samples.iter_mut().zip(windows.iter().flatten()) {
        sample.annotations.insert(windows::CUT_FROM.into(), recording.clone());
    }
    let dropped = all - samples.len();
    Ok(Cohort { listed, ..Cohort::remaining(samples, dropped)? })
}

/// Each row's values by column. A name that two columns share matters only if the design uses it.
pub(super) fn rows(sheet: &Sheet, config: &Config) -> Result<Vec<BTreeMap<String, String>>> {
    let mut rows = vec![BTreeMap::new(); sheet.lines().len()];
    for name in sheet.names() {
        let is_used = config.design_columns().any(|used| used.eq_ignore_ascii_case(name))
            || Topic::of(name) == Some(Topic::Patient);
        let values = match sheet.column(name) {
            Err(_) if !is_used => continue,
            values => values?,
        };
        rows.iter_mut()
            .zip(values)
            .for_each(|(row, value)| _ = row.insert(name.to_owned(), value.to_owned()));
    }
    Ok(rows)
}

fn retain(sheet: &mut Sheet, conditions: &[Condition], filtering: Filtering) -> Result<()> {
    let tested =
        conditions.iter().map(|condition| sheet.column(&condition.column)).collect::<Result<Vec<_>, _>>()?;
    let verdicts: Vec<bool> = filtering.apply(conditions, |filter| {
        (0..sheet.lines().len()).map(|row| Ok(filter.admits(|condition| tested[condition][row])?)).collect()
    })?;
    sheet.retain(|row| verdicts[row]);
    Ok(())
}

/// Each row's cells. A file in several rows must be a long table that holds each of those samples, or the same cells
/// would stand on both sides of a fold.
fn sources(sheet: &Sheet, names: &[&str], files: Vec<PathBuf>, config: &Config) -> Result<Vec<Source>> {
    let mut rows_of = BTreeMap::<PathBuf, Vec<usize>>::new();
    for (row, file) in files.iter().enumerate() {
        rows_of.entry(file.canonicalize().unwrap_or(file.clone())).or_default().push(row);
    }
    let mut sources: Vec<Source> = files.iter().cloned().map(Source::from).collect();
    for rows in rows_of.into_values().filter(|rows| rows.len() > 1) {
        let file = &files[rows[0]];
        let repeated = || {
            let mut error = Cause::Repeated(file.display().to_string()).in_file(sheet.path());
            error.place.line = Some(sheet.lines()[rows[1]]);
            error
        };
        let table = LongTable::open(&sources[rows[0]], &config.preparation).map_err(|_| repeated())?;
        let given = config.sample.as_deref().filter(|name| table.has_column(name));
        let naming = given.or(table.naming_column()).ok_or_else(repeated)?.to_owned();
        let parts = Filtering::Lenient.apply(&[], |filter| Ok(table.split(&naming, &[], filter)?));
        let parts = parts.map_err(|error| error.at(file.display()))?.kept;
        let mut parts: HashMap<String, Source> =
            parts.into_iter().map(|part| (long::key(&part.name), part.source)).collect();
        for &row in &rows {
            sources[row] = parts.remove(&long::key(names[row])).ok_or_else(repeated)?;
        }
    }
    Ok(sources)
}
