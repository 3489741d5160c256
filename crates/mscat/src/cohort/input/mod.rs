//! Samples, what is known of them, and where their points lie.

mod condition;
mod design;
mod kind;
mod long;
pub(super) mod names;
mod rows;
mod source;
mod spool;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

pub use condition::Condition;
use condition::Sieve;
pub(super) use design::Labelling;
pub use kind::Kind;
use mscat_formats::{Cause, Format, Sheet, TableFile};
pub use source::{Matrix, Points, Source};
pub(super) use source::{Opened, SparseRows};

use super::config::FEWEST_POINTS;
use super::{Config, Error, Result};
use crate::Provenance;

/// One sample, which is not loaded until it is needed.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Its name, unique in a cohort.
    pub name: String,
    /// Where its points lie.
    pub source: Source,
    /// Its row of the sheet, by column: label, patient, batch and anything else.
    pub annotations: BTreeMap<String, String>,
}

impl Sample {
    /// A sample of which nothing else is known yet.
    pub fn new(name: impl Into<String>, source: impl Into<Source>) -> Self {
        Self { name: name.into(), source: source.into(), annotations: BTreeMap::new() }
    }

    /// Adds an annotation, such as `label` or `patient`.
    pub fn with(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.annotations.insert(column.into(), value.into());
        self
    }

    pub(super) fn annotation(&self, column: &str) -> &str {
        self.annotations.get(column).map_or("", |value| value.trim())
    }

    /// Names the sample in an error.
    pub(super) fn blame(&self, error: Error) -> Error {
        match self.source.path() {
            Some(path) if path == Path::new(&self.name) => error.at(&self.name),
            Some(path) => error.at(format_args!("sample {:?} ({})", self.name, path.display())),
            None => error.at(format_args!("sample {:?}", self.name)),
        }
    }
}

/// Samples to compare.
#[derive(Clone, Debug)]
pub struct Cohort {
    samples: Vec<Sample>,
    /// The file that it was read from, and all that this lists.
    listed: Vec<PathBuf>,
}

impl Cohort {
    /// Takes at least one sample, each with a name of its own.
    pub fn new(samples: impl IntoIterator<Item = Sample>) -> Result<Self> {
        let samples: Vec<Sample> = samples.into_iter().collect();
        let mut seen = HashSet::new();
        match samples.iter().find(|sample| !seen.insert(sample.name.to_lowercase())) {
            Some(sample) => Err(Error::Repeated { what: "sample", name: sample.name.clone() }),
            None if samples.is_empty() => Err(Error::Nothing("samples")),
            None => Ok(Self { samples, listed: Vec::new() }),
        }
    }

    /// Reads a sheet with a `file` column, one long table with a column of samples, or an `.h5ad` file.
    /// A folder stands for its `samples.csv`.
    pub fn read(path: impl AsRef<Path>, config: &Config) -> Result<Self> {
        config.validate()?;
        Self::sifted(path.as_ref(), config, Sieve::strict(&config.filters))
    }

    /// The same for new samples, which need not hold every value that the filters name.
    pub(super) fn read_new(path: &Path, config: &Config) -> Result<Self> {
        Self::sifted(path, config, Sieve::lenient(&config.filters))
    }

    fn sifted(path: &Path, config: &Config, mut sieve: Sieve<'_>) -> Result<Self> {
        let path = &if path.is_dir() { path.join("samples.csv") } else { path.to_owned() };
        let mut read = || {
            let mut listed = vec![path.clone()];
            let samples = if Format::of(path)? == Format::H5ad {
                long::from_anndata(path, config, &mut sieve)?
            } else if is_sheet(TableFile::open(path)?) {
                let sheet = Sheet::read(path)?;
                listed.extend(sheet.existing_files()?);
                from_sheet(sheet, config, &mut sieve)?
            } else {
                long::from_table(TableFile::open(path)?, config, &mut sieve)?
            };
            sieve.check_values_were_met()?;
            if samples.is_empty() {
                return Err(Error::Nothing("samples that pass --where"));
            }
            Ok(Self { listed, ..Self::new(samples)? })
        };
        read().map_err(|error| error.at(path.display()))
    }

    /// Every file that belongs to it: the samples', the sheet, and those of rows that a filter dropped.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let own = self.samples.iter().filter_map(|sample| sample.source.path());
        own.chain(self.listed.iter().map(PathBuf::as_path))
    }

    /// The samples, in order.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Simulated, if any sample's `data` column says `simulated`.
    pub fn provenance(&self) -> Provenance {
        let says_so = |(column, value): (&String, &String)| {
            column.eq_ignore_ascii_case("data") && value.eq_ignore_ascii_case("simulated")
        };
        let is_simulated = self.samples.iter().flat_map(|sample| &sample.annotations).any(says_so);
        if is_simulated { Provenance::Simulated } else { Provenance::Real }
    }

    /// The names of the annotations.
    pub(super) fn columns(&self) -> Vec<&str> {
        let names = self.samples.iter().flat_map(|sample| sample.annotations.keys().map(String::as_str));
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

/// A sheet names each file once. A long table may say, on every row, which file the cell came from.
fn is_sheet(table: TableFile) -> bool {
    let Ok(column) = table.find("file") else { return false };
    let (mut rows, mut files) = (0, HashSet::new());
    // A fault ends the count; reading the table will meet it again and report it.
    let _ = table.for_each_row(&[], &[column], |_, file| {
        if !names::is_missing(file[0]) {
            rows += 1;
            files.insert(file[0].to_owned());
        }
        Ok::<_, Error>(())
    });
    rows < FEWEST_POINTS * files.len().max(1)
}

fn from_sheet(mut sheet: Sheet, config: &Config, sieve: &mut Sieve<'_>) -> Result<Vec<Sample>> {
    let tested =
        config.filters.iter().map(|filter| sheet.column(&filter.column)).collect::<Result<Vec<_>, _>>()?;
    let verdicts = (0..sheet.lines().len()).map(|row| sieve.admits(|filter| tested[filter][row]));
    let verdicts = verdicts.collect::<Result<Vec<_>>>()?;
    sheet.retain(|row| verdicts[row]);
    let columns = sheet.names();
    let naming = config.sample.as_deref().or_else(|| names::first_of(names::SAMPLE, &columns));
    let (names, files) = (sheet.unique(naming.unwrap_or("file"))?, sheet.files()?);
    // One file under two names would stand on both sides of a fold.
    let mut seen = HashSet::new();
    if let Some(row) = files.iter().position(|file| !seen.insert(file.canonicalize().unwrap_or(file.clone())))
    {
        let mut error = Cause::Repeated(files[row].display().to_string()).in_file(sheet.path());
        error.place.line = Some(sheet.lines()[row]);
        return Err(error.into());
    }
    let mut samples: Vec<_> =
        names.into_iter().zip(files).map(|(name, file)| Sample::new(name, file)).collect();
    for column in columns {
        for (sample, value) in samples.iter_mut().zip(sheet.column(column)?) {
            sample.annotations.insert(column.to_owned(), value.to_owned());
        }
    }
    Ok(samples)
}
