//! A cohort with its options: its features, its evaluation and its model.

use std::path::PathBuf;

use mscat::Options;
use mscat::cohort::{self, Cohort, Config, Findings};
use mscat::formats::OutputFolder;
use mscat::options::{self, Input, Spelling};
use mscat::progress::Watcher;
use mscat_report::Table;
use mscat_report::cohort::{Inventory, Report};
use pyo3::prelude::*;

use crate::arrays::Owned;
use crate::failure::{Failure, Result};
use crate::featuriser::{Featuriser, Moments, moments_of};
use crate::model::Model;
use crate::pool::run;
use crate::samples::{Row, input_of, rows};
use crate::settings::{Json, Keywords};
use crate::words::{Evaluation, warnings};

/// A result, with the warnings on what was chosen and left out.
type Warned<T> = (T, Vec<String>);
/// For each cell that was kept: its row, its score, its population or -1 and, in tissue, its niche.
type CellScores = (Owned<usize>, Owned<f64>, Owned<i64>, Owned<usize>);

/// A cohort that is listed, but not loaded. Each method settles it afresh.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Study {
    cohort: Cohort,
    config: Config,
    options: Options,
}

impl Study {
    fn open(
        cohort: &Bound<'_, PyAny>,
        options: Options,
        read: fn(&Options, Input) -> options::Result<(Cohort, Config)>,
    ) -> PyResult<Self> {
        let input = input_of(cohort, &options.cells.matrix().map_err(Failure::from)?)?;
        let (cohort, config) = run(cohort.py(), |_| Ok(read(&options, input)?))?;
        Ok(Self { cohort, config, options })
    }

    fn settled<'a>(&self, watcher: Watcher<'a>) -> Result<cohort::Study<'a>> {
        Ok(cohort::Study::watched(&self.cohort, &self.config, watcher)?)
    }

    /// As [`Self::settled`], but faults in the outcome show before any sample is read.
    fn labelled<'a>(&self, watcher: Watcher<'a>) -> Result<cohort::Study<'a>> {
        self.cohort.design(&self.config)?;
        self.settled(watcher)
    }
}

#[pymethods]
impl Study {
    #[new]
    fn new(cohort: &Bound<'_, PyAny>, options: Keywords<Options>) -> PyResult<Self> {
        Self::open(cohort, options.0, Options::read)
    }

    fn rows(&self) -> Vec<Row> {
        rows(self.cohort.samples())
    }

    /// The settled settings, and the samples that are large enough to use.
    fn settle(&self, py: Python<'_>) -> PyResult<Warned<(Featuriser, Vec<Row>)>> {
        run(py, |watcher| {
            let study = self.settled(watcher)?;
            Ok((
                (Featuriser(study.sole_featuriser()?.clone()), rows(study.cohort().samples())),
                warnings(study.notes()),
            ))
        })
    }

    fn features(&self, py: Python<'_>) -> PyResult<Warned<(Featuriser, Vec<Row>, Moments)>> {
        run(py, |watcher| {
            let study = self.settled(watcher)?;
            let moments = moments_of(&study.features()?)?;
            let table = (Featuriser(study.featuriser().clone()), rows(study.cohort().samples()), moments);
            Ok((table, warnings(study.notes())))
        })
    }

    /// `argument` is how the report's methods show the cohort.
    fn evaluate(
        &self,
        py: Python<'_>,
        argument: String,
        export: Option<PathBuf>,
        scores_cells: bool,
    ) -> PyResult<Warned<(Evaluation, Option<CellScores>)>> {
        run(py, |watcher| {
            let inputs = || self.cohort.files().chain(self.options.files());
            let folder = export.map(|path| OutputFolder::create(&path, inputs())).transpose()?;
            let study = self.labelled(watcher)?;
            let findings = study.evaluate()?;
            let explanation = study.explain(&findings)?;
            let call = Spelling::Python.call("evaluate", &[argument], &self.options);
            let report =
                Report::new(&findings).explained(&explanation).spelt_for(Spelling::Python).run_as(call);
            let cells = (scores_cells && findings.has_cell_scores()).then(|| cell_scores(&study, &findings));
            let cells = cells.transpose()?;
            if let Some(mut folder) = folder {
                report.export(&mut folder, Some(&study))?;
                folder.commit()?;
            }
            Ok(((Evaluation::from(&report), cells), warnings(&findings.notes)))
        })
    }

    fn fit(&self, py: Python<'_>) -> PyResult<Warned<Model>> {
        run(py, |watcher| {
            let study = self.labelled(watcher)?;
            Ok((Model(study.fit()?), warnings(study.notes())))
        })
    }
}

fn cell_scores(study: &cohort::Study<'_>, findings: &Findings) -> Result<CellScores> {
    let (mut rows, mut scores, mut populations) = (Vec::new(), Vec::new(), Vec::new());
    let mut niches = Vec::new();
    for sample in 0..study.cohort().samples().len() {
        let cells = study.score_cells(findings, sample)?;
        rows.extend(cells.rows);
        scores.extend(cells.scores);
        niches.extend(cells.niches);
        populations.extend(cells.populations.iter().map(|found| found.map_or(-1, |index| index as i64)));
    }
    Ok((rows.into(), scores.into(), populations.into(), niches.into()))
}

/// What `mscat inspect` finds: its JSON, its text, and its tables of columns and of samples.
#[pyfunction]
pub fn inspect(
    py: Python<'_>,
    cohort: &Bound<'_, PyAny>,
    options: Keywords<Options>,
) -> PyResult<(String, String, Json<Table>, Json<Table>)> {
    let listed = Study::open(cohort, options.0, Options::read_any)?;
    run(py, |watcher| {
        let study = listed.settled(watcher)?;
        let inventory = Inventory::new(&study).spelt_for(Spelling::Python);
        Ok((inventory.json(), inventory.to_string(), Json(inventory.columns()), Json(inventory.samples())))
    })
}
