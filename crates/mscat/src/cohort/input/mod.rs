//! Samples, what is known of them, and where their points lie.

mod list;
mod long;
mod rows;
mod sheet;
mod windows;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use mscat_cells::{Condition, LongTable, RowFilter, Source};
use mscat_formats::Format;

pub(super) use self::windows::CUT_FROM;
use super::config::{Config, OutcomeKind};
use super::error::{Error, Result};
use super::featurise::Kind;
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

    pub(crate) fn annotation(&self, column: &str) -> &str {
        self.annotations.get(column).map_or("", |value| value.trim())
    }

    /// Names the sample in an error.
    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().at(self.source.place_of(&self.name))
    }
}

/// Samples to compare.
#[derive(Clone, Debug)]
pub struct Cohort {
    samples: Vec<Sample>,
    /// The file that it was read from, and all that this lists.
    listed: Vec<PathBuf>,
    dropped: usize,
    declared: Option<Declared>,
}

/// What a file with one sample per row says of them.
#[derive(Clone, Copy, Debug)]
struct Declared {
    kind: Kind,
    has_classes: bool,
}

/// Whether a value that a filter names must be in some row. In the cohort of a study, one that is not is misspelt.
#[derive(Clone, Copy, PartialEq)]
enum Filtering {
    Strict,
    Lenient,
}

impl Filtering {
    /// What `read` gives with a filter of these conditions.
    fn apply<T>(
        self,
        conditions: &[Condition],
        read: impl FnOnce(&mut RowFilter<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut filter = RowFilter::new(conditions);
        let read = read(&mut filter)?;
        if self == Self::Strict {
            filter.check_values_were_met("where")?;
        }
        Ok(read)
    }
}

impl Cohort {
    /// Takes at least one sample, each with a name of its own.
    pub fn new(samples: impl IntoIterator<Item = Sample>) -> Result<Self> {
        let samples: Vec<Sample> = samples.into_iter().collect();
        let mut seen = HashSet::new();
        match samples.iter().find(|sample| !seen.insert(sample.name.to_lowercase())) {
            Some(sample) => {
                Err(mscat_cells::Error::Repeated { what: "sample", name: sample.name.clone() }.into())
            }
            None if samples.is_empty() => Err(Error::Nothing("samples")),
            None => Ok(Self { samples, listed: Vec::new(), dropped: 0, declared: None }),
        }
    }

    /// Reads a sheet with a column of files, or one long table, FCS file or `.h5ad` file with a column of samples.
    /// A folder stands for its `samples.csv`.
    pub fn read(path: impl AsRef<Path>, config: &Config) -> Result<Self> {
        config.validate()?;
        Self::open(path.as_ref(), config, Filtering::Strict)
    }

    /// As [`Self::read`], but a file that is no sheet and has no column of samples is a cohort of that one sample.
    pub fn read_any(path: impl AsRef<Path>, config: &Config) -> Result<Self> {
        let path = listing(path.as_ref());
        config.validate()?;
        let rows = rows::read(&path, config, Filtering::Strict).map_err(|error| error.at(path.display()))?;
        if let Some(cohort) =
            rows.filter(|own| own.samples.iter().all(|sample| !sample.annotations.is_empty()))
        {
            return Ok(cohort);
        }
        let is_media = Format::of(&path).is_ok_and(|format| format.is_recording() || format == Format::Image);
        let names_samples = || {
            LongTable::open(&path.clone().into(), &config.preparation)
                .map(|own| own.naming_column().is_some())
        };
        if !is_media && (config.sample.is_some() || sheet::open(&path, config)?.is_some() || names_samples()?)
        {
            return Self::read(path, config);
        }
        Self::new([Sample::new(
            path.display().to_string(),
            Source::from(path).filtered(config.filters.clone()),
        )])
    }

    /// Sorts the rows of one source, such as an AnnData object in memory, into samples as [`Self::read`] would.
    pub fn from_cells(source: Source, config: &Config) -> Result<Self> {
        config.validate()?;
        long::read(&source, config, Filtering::Strict)
    }

    /// As [`Self::read`] for new samples, which need not hold every value that the filters name.
    pub(crate) fn read_new(path: &Path, config: &Config) -> Result<Self> {
        Self::open(path, config, Filtering::Lenient)
    }

    /// As [`Self::from_cells`] for new samples.
    pub(crate) fn from_new_cells(source: Source, config: &Config) -> Result<Self> {
        long::read(&source, config, Filtering::Lenient)
    }

    fn open(path: &Path, config: &Config, filtering: Filtering) -> Result<Self> {
        let path = listing(path);
        let read = || match sheet::open(&path, config)? {
            Some(sheet) => sheet::read(sheet, config, filtering),
            None => rows::read(&path, config, filtering)?
                .map_or_else(|| long::read(&path.clone().into(), config, filtering), Ok),
        };
        let mut cohort = read().map_err(|error| error.at(path.display()))?;
        cohort.listed.push(path);
        Ok(cohort)
    }

    /// The samples that filters have left, of which there must be one.
    fn remaining(samples: Vec<Sample>, dropped: usize) -> Result<Self> {
        if samples.is_empty() {
            return Err(Error::Nothing("samples that pass `where`"));
        }
        Ok(Self { dropped, ..Self::new(samples)? })
    }

    /// How many samples the filters dropped.
    pub fn dropped(&self) -> usize {
        self.dropped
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

    /// The configuration, with what the cohort's file declares in place of what is left open.
    pub(crate) fn declared_in(&self, config: &Config) -> Config {
        let is_open = config.levels.is_empty() && config.survival.is_none();
        let classes = self.declared.filter(|own| own.has_classes && is_open).map(|_| OutcomeKind::Class);
        Config { outcome: config.outcome.or(classes), ..config.clone() }
    }

    pub(super) fn declared_kind(&self) -> Option<Kind> {
        self.declared.map(|own| own.kind)
    }

    /// The names of the annotations.
    pub(crate) fn columns(&self) -> Vec<&str> {
        let names = self.samples.iter().flat_map(|sample| sample.annotations.keys().map(String::as_str));
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// A folder's `samples.csv`, unless it is a 10x folder.
fn listing(path: &Path) -> PathBuf {
    let sheet = path.join("samples.csv");
    if path.is_dir() && (sheet.exists() || Format::of(path).is_err()) { sheet } else { path.to_owned() }
}
