//! One look at every sample of a cohort, and all that is settled from it. Nothing here sees an outcome.

mod content;
mod plan;
mod profile;
mod settle;
mod survey;
mod transform;
mod units;
mod unmeasured;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use mscat_formats::Format;
use mscat_progress::{Meter, Stage, Watcher, in_waves};

use self::plan::Plan;
use self::survey::Survey;
use self::unmeasured::Unmeasured;
use crate::columns::{ColumnUse, Layout};
use crate::day::Day;
use crate::error::{Error, Result};
use crate::notes::{Note, Relabelling};
use crate::panel::{ChannelState, Panel};
use crate::preparation::Preparation;
use crate::source::{Access, Opened, Source};
use crate::values::Values;

/// Unless another number is asked for, about this many cells stand for the cohort.
const POOL: usize = 8192;
/// The most cells of genes that do.
const LARGEST_SPARSE_POOL: usize = 20_000;

/// What an inspection is for.
#[derive(Clone, Debug, Default)]
pub struct Purpose {
    /// The seed of the pools.
    pub seed: u64,
    /// The cells to keep of each sample; by default, 8,192 over the cohort. Of genes at most 20,000 are kept in all.
    pub pool: Option<usize>,
    /// Columns that describe the samples, such as the outcome, and so are never markers unasked.
    pub reserved: Vec<String>,
    /// Whether the scale is `log-l1` wherever the values allow.
    pub wants_log_l1: bool,
    /// Whether each sample is signals on one shared cloud, so that every row is kept and no scale is guessed.
    pub are_signals: bool,
}

/// What was found in a cohort.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// How every sample is read.
    pub panel: Panel,
    /// What is done with each column that any sample has.
    pub columns: Vec<ColumnUse>,
    /// Each sample, in the order given.
    pub samples: Vec<SampleStats>,
    /// Whether the samples are shape files, or tables that are nothing but coordinates.
    pub are_shapes: bool,
    /// What was chosen, and what was left out.
    pub notes: Vec<Note>,
}

/// What one sample is like.
#[derive(Clone, Debug)]
pub struct SampleStats {
    /// Its cells, after filters and gates.
    pub cells: usize,
    /// The cells that were left out for holding a value that is missing or not finite.
    pub non_finite: usize,
    /// Whether its file has no rows at all.
    pub is_empty: bool,
    /// Whether it is a mesh.
    pub has_faces: bool,
    /// Its file's format.
    pub format: Option<Format>,
    /// The cytometer's model and serial number.
    pub instrument: Option<String>,
    /// The day of acquisition.
    pub date: Option<Day>,
    /// Each marker as the file holds it; empty for genes.
    pub states: Vec<ChannelState>,
    /// The share of its values that are negative, before the scale.
    pub negative_share: f64,
    /// Whether they hold fractions.
    pub has_fractions: bool,
    /// Their largest size, light scatter aside.
    pub peak: f64,
    /// Whether a matrix was applied, and changed a column that is used.
    pub is_compensated: bool,
    /// The detectors that are labelled for another antibody than in most samples.
    pub relabelled: Vec<Relabelling>,
    /// Whether a marker is on another detector than in most samples.
    pub has_moved: bool,
    /// The same for samples that hold the same cells, in any order.
    pub fingerprint: u64,
    /// Some of its cells, scaled, in a random order that depends only on their values.
    pub pool: Values,
    /// The same cells before the scale, as gates see them.
    pub raw_pool: Values,
}

impl Preparation {
    /// Looks at each named sample, and settles whatever is left open. The order of the samples does not matter.
    ///
    /// Each is read once, unless the samples' columns differ or their values show that a column is no marker.
    pub fn inspect(
        &self,
        samples: &[(&str, &Source)],
        purpose: &Purpose,
        watcher: Watcher<'_>,
    ) -> Result<Inspection> {
        let access = Access { is_strict: purpose.are_signals, welds: !purpose.are_signals, ..self.access() };
        let inspector = Inspector { preparation: self, samples, purpose, access };
        let mut layouts = inspector.assume_alike()?;
        let mut is_assumed = true;
        let mut unmeasured = Unmeasured::default();
        loop {
            let plan = Plan::new(&inspector, &layouts, &unmeasured.columns)?;
            let looks = inspector.look_at_each(&plan, is_assumed, watcher)?;
            let differs = |look: &Look| look.layout.as_ref().is_some_and(|own| !own.is_like(&plan.layout));
            if std::mem::take(&mut is_assumed) && looks.iter().any(differs) {
                layouts = looks.into_iter().map(|look| look.layout).collect();
                continue;
            }
            let surveys: Vec<Result<Survey>> = looks.into_iter().filter_map(|look| look.survey).collect();
            if !unmeasured.learn(&inspector, &plan, &surveys) {
                let each = surveys.into_iter().enumerate();
                let surveys =
                    each.map(|(sample, survey)| survey.map_err(|error| inspector.blame(sample, error)));
                return settle::settle(
                    &inspector,
                    plan,
                    surveys.collect::<Result<_>>()?,
                    &unmeasured.lacking,
                );
            }
        }
    }
}

/// What every step of an inspection is given.
struct Inspector<'a> {
    preparation: &'a Preparation,
    samples: &'a [(&'a str, &'a Source)],
    purpose: &'a Purpose,
    access: Access,
}

/// One pass over one sample.
struct Look {
    /// `None` for an empty file.
    layout: Option<Arc<Layout>>,
    /// `None` if the plan was found to rest on a wrong layout. A fault may lie in a column that is yet to be set aside.
    survey: Option<Result<Survey>>,
}

impl Inspector<'_> {
    /// Each sample's layout, on the guess that all are like the first that is not empty.
    fn assume_alike(&self) -> Result<Vec<Option<Arc<Layout>>>> {
        for sample in 0..self.samples.len() {
            if let Some(file) = self.open(sample)? {
                let assumed = |other: usize| (other >= sample).then(|| file.head.layout.clone());
                return Ok((0..self.samples.len()).map(assumed).collect());
            }
        }
        Err(Error::Nothing("samples that hold any cell"))
    }

    fn look_at_each(&self, plan: &Plan, is_assumed: bool, watcher: Watcher<'_>) -> Result<Vec<Look>> {
        let meter = Meter::start(watcher, Stage::Reading, self.samples.len())?;
        let is_refuted = AtomicBool::new(false);
        // Thousands of samples may each list 20,000 genes, so each list is held once.
        let distinct = Mutex::new(vec![plan.layout.clone()]);
        let look = |sample: usize| -> Result<Look> {
            let Some(mut file) = self.open(sample)? else {
                return Ok(Look { layout: None, survey: Some(Ok(Survey::empty(&plan.panel))) });
            };
            let mut distinct = distinct.lock().unwrap_or_else(PoisonError::into_inner);
            match distinct.iter().find(|known| known.is_like(&file.head.layout)) {
                Some(known) => file.head.layout = known.clone(),
                None => distinct.push(file.head.layout.clone()),
            }
            is_refuted.fetch_or(is_assumed && distinct.len() > 1, Ordering::Relaxed);
            drop(distinct);
            let layout = Some(file.head.layout.clone());
            let survey = || Survey::of(self, &plan.panel, self.samples[sample].1, file);
            Ok(Look { layout, survey: (!is_refuted.load(Ordering::Relaxed)).then(survey) })
        };
        in_waves(self.samples.iter().map(|(_, source)| source.bytes()), |sample| {
            let look = look(sample);
            meter.advance(1)?;
            look
        })
    }

    /// Opens a sample, unless it is empty.
    fn open(&self, sample: usize) -> Result<Option<Opened>> {
        match self.samples[sample].1.open(&self.preparation.matrix, &self.access) {
            Err(error) if error.is_empty_file() => Ok(None),
            Err(error) => Err(self.blame(sample, error)),
            Ok(file) => Ok(Some(file).filter(|file| file.head.file_rows != Some(0))),
        }
    }

    /// The cells to keep of each sample.
    fn pool(&self, is_sparse: bool) -> usize {
        let pool = self.purpose.pool.unwrap_or(POOL.div_ceil(self.samples.len()));
        if is_sparse { pool.min(LARGEST_SPARSE_POOL.div_ceil(self.samples.len())) } else { pool }
    }

    fn blame(&self, sample: usize, error: Error) -> Error {
        let (name, source) = self.samples[sample];
        error.at(source.place_of(name))
    }

    /// The sorted names of some samples.
    fn names(&self, samples: impl IntoIterator<Item = usize>) -> Vec<String> {
        let names: BTreeSet<&str> = samples.into_iter().map(|sample| self.samples[sample].0).collect();
        names.into_iter().map(Into::into).collect()
    }
}
