//! Fitted models.

use std::path::PathBuf;

use mscat::Provenance;
use mscat::cohort::{self, Cohort, Features, Prediction, Sample};
use mscat::options::{NewSampleOptions, Spelling};
use mscat_report::Table;
use mscat_report::cohort::{self as report, Report};
use pyo3::prelude::*;

use crate::pool::run;
use crate::samples::{Row, input_of, listed, rows};
use crate::settings::{Json, Keywords, respell};
use crate::words::{Evaluation, Settings, settings, warnings};

/// A sample's estimate, its probabilities and its cautions.
type Estimate = (f64, Vec<f64>, Vec<String>);

/// The model of `mscat fit` and `mscat predict`.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Model(pub cohort::Model);

impl Model {
    /// Lists new samples, with a warning if the model's own conditions dropped some.
    fn open(&self, cohort: &Bound<'_, PyAny>, options: &NewSampleOptions) -> PyResult<(Cohort, Vec<String>)> {
        let input = input_of(cohort, &self.0.config().preparation.matrix)?;
        let (cohort, inherited) = run(cohort.py(), |_| Ok(options.read(&self.0, input)?))?;
        let warning =
            report::filtering(&cohort, &options.filters, &inherited).filter(|(_, is_warning)| *is_warning);
        Ok((cohort, warning.iter().map(|(sentence, _)| respell(sentence)).collect()))
    }

    /// The table of `mscat predict`, and its warnings.
    fn table(&self, samples: &[Sample], predictions: &[Prediction]) -> (Json<Table>, Vec<String>) {
        let warnings =
            report::prediction_warnings(samples, predictions).iter().map(|text| respell(text)).collect();
        (Json(report::predictions(&self.0, samples, predictions)), warnings)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(json: Json<cohort::Model>) -> Self {
        Self(json.0)
    }

    fn __getnewargs__(&self) -> (Json<&cohort::Model>,) {
        (self.json(),)
    }

    fn json(&self) -> Json<&cohort::Model> {
        Json(&self.0)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, |_| Ok(Self(cohort::Model::load(path)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, |_| Ok(self.0.save(path)?))
    }

    fn classes(&self) -> &[String] {
        self.0.classes()
    }

    fn populations(&self) -> Vec<&str> {
        self.0.populations()
    }

    fn is_simulated(&self) -> bool {
        self.0.provenance() == Provenance::Simulated
    }

    /// What it was trained to do, as the end of a sentence.
    fn purpose(&self) -> String {
        report::trained(&self.0)
    }

    fn settings(&self) -> Settings {
        settings(self.0.featurisers())
    }

    /// The samples that `predict` would score, and warnings.
    fn rows(
        &self,
        cohort: &Bound<'_, PyAny>,
        options: Keywords<NewSampleOptions>,
    ) -> PyResult<(Vec<Row>, Vec<String>)> {
        self.open(cohort, &options.0).map(|(new, warnings)| (rows(new.samples()), warnings))
    }

    /// The table of `mscat predict`, and warnings.
    fn predict(
        &self,
        cohort: &Bound<'_, PyAny>,
        options: Keywords<NewSampleOptions>,
    ) -> PyResult<(Json<Table>, Vec<String>)> {
        let (new, filtering) = self.open(cohort, &options.0)?;
        let predictions = run(cohort.py(), |watcher| Ok(self.0.predict_all(new.samples(), watcher)?))?;
        let (table, warnings) = self.table(new.samples(), &predictions);
        Ok((table, [filtering, warnings].concat()))
    }

    /// For each listed sample, even one with cautions: its estimate, its probabilities and those cautions.
    fn estimates(&self, samples: &Bound<'_, PyAny>) -> PyResult<Vec<Estimate>> {
        let (py, samples) = (samples.py(), listed(samples)?);
        let predictions = run(py, |watcher| Ok(self.0.predict_all(&samples, watcher)?))?;
        let parts = |Prediction { estimate, probabilities, cautions, .. }| {
            (
                estimate,
                probabilities,
                cautions.iter().map(|caution| respell(&report::caution(caution))).collect(),
            )
        };
        Ok(predictions.into_iter().map(parts).collect())
    }

    /// All that the model reads of each listed sample, to be kept or sent.
    fn features(&self, samples: &Bound<'_, PyAny>) -> PyResult<Json<Vec<Features>>> {
        let (py, samples) = (samples.py(), listed(samples)?);
        run(py, |watcher| Ok(Json(self.0.features_of(&samples, watcher)?)))
    }

    /// The table of `predict`, from the listed samples' `features`.
    fn predict_from(
        &self,
        samples: &Bound<'_, PyAny>,
        features: Json<Vec<Features>>,
    ) -> PyResult<(Json<Table>, Vec<String>)> {
        let (py, samples) = (samples.py(), listed(samples)?);
        run(py, |_| Ok(self.table(&samples, &self.0.predict_from(&samples, &features.0)?)))
    }

    /// `argument` is how the report's methods show the cohort.
    fn validate(
        &self,
        cohort: &Bound<'_, PyAny>,
        options: Keywords<NewSampleOptions>,
        argument: String,
    ) -> PyResult<(Evaluation, Vec<String>)> {
        let (new, filtering) = self.open(cohort, &options.0)?;
        run(cohort.py(), |watcher| {
            let findings = self.0.validate(&new, watcher)?;
            let call = Spelling::Python.call("Model.validate", &["model".to_owned(), argument], &options.0);
            let report = Report::new(&findings).spelt_for(Spelling::Python).run_as(call);
            Ok((Evaluation::from(&report), [filtering, warnings(&findings.notes)].concat()))
        })
    }
}
