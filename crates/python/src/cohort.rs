//! Samples, their features, and their evaluation.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use mscat::cohort::{self, Cohort, Config, Features, Findings, Note, Points, Sample, Source};
use ndarray::{Array2, Ix2};
use pyo3::prelude::*;

use crate::arrays::{Borrowed, Owned, SharedCloud};
use crate::failure::Result;
use crate::model::Model;
use crate::pool::run;
use crate::settings::Json;

#[derive(FromPyObject)]
enum Place {
    Memory(SharedCloud),
    /// Points and their columns' names, in single precision.
    Single(Borrowed<f32, Ix2>, Vec<String>),
    File(PathBuf),
}

impl From<Place> for Source {
    fn from(place: Place) -> Self {
        match place {
            Place::File(path) => path.into(),
            // Only the samples in flight are copied.
            Place::Memory(shared) => Self::lazy(shared.points.view().len(), move || {
                let (cloud, columns) = (shared.cloud(), shared.columns.clone().unwrap_or_default());
                Ok(Points { columns, values: cloud.points.to_owned(), triangles: cloud.triangles.to_vec() })
            }),
            Place::Single(points, columns) => Self::lazy(points.view().len(), move || {
                Ok(Points {
                    columns: columns.clone(),
                    values: points.view().mapv(f64::from),
                    triangles: Vec::new(),
                })
            }),
        }
    }
}

type Annotations = BTreeMap<String, String>;

/// Samples that are listed, but not loaded.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Samples(pub Arc<[Sample]>);

#[pymethods]
impl Samples {
    #[new]
    fn new(rows: Vec<(String, Place, Annotations)>) -> Self {
        let sample =
            |(name, place, annotations): (_, Place, _)| Sample { name, source: place.into(), annotations };
        Self(rows.into_iter().map(sample).collect())
    }

    /// Those of a sheet, a long table or an `.h5ad` file.
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, config: Json<Config>) -> PyResult<Self> {
        run(py, move |_| Ok(Self(Cohort::read(path, &config.0)?.samples().into())))
    }

    /// Each one's name, its file if it has one to itself, and its annotations.
    fn rows(&self) -> Vec<(&str, Option<&std::path::Path>, &Annotations)> {
        self.0
            .iter()
            .map(|sample| (sample.name.as_str(), sample.source.path(), &sample.annotations))
            .collect()
    }
}

/// The moments, one row a sample, and each sample's number of points.
type Rows = (Owned<f64>, Vec<usize>);

fn rows(features: &[Features]) -> Result<Rows> {
    let shape = (features.len(), features.first().map_or(0, |row| row.moments.len()));
    let moments: Vec<&[f64]> = features.iter().map(|row| &row.moments[..]).collect();
    Ok((
        Array2::from_shape_vec(shape, moments.concat())?.into(),
        features.iter().map(|row| row.points).collect(),
    ))
}

/// Settled settings, which turn any sample into a row.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Featuriser(pub Arc<cohort::Featuriser>);

#[pymethods]
impl Featuriser {
    #[new]
    fn new(json: Json<cohort::Featuriser>) -> Self {
        Self(json.0.into())
    }

    fn __getnewargs__(&self) -> (Json<&cohort::Featuriser>,) {
        (self.json(),)
    }

    fn json(&self) -> Json<&cohort::Featuriser> {
        Json(&self.0)
    }

    fn names(&self) -> Vec<String> {
        self.0.names()
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        self.0.settings()
    }

    /// The points in a block, if samples are cut into blocks.
    fn block(&self) -> Option<usize> {
        if let cohort::Domain::Blocks(size) = self.0.points()?.domain { Some(size) } else { None }
    }

    fn moments(&self, py: Python<'_>, samples: &Samples) -> PyResult<Rows> {
        let (featuriser, samples) = (self.0.clone(), samples.0.clone());
        run(py, move |caller| rows(&featuriser.features_of(&samples, &|_| caller.waits())?))
    }

    /// All that a model reads of each sample, to be kept or sent.
    fn features(&self, py: Python<'_>, samples: &Samples) -> PyResult<Json<Vec<Features>>> {
        let (featuriser, samples) = (self.0.clone(), samples.0.clone());
        run(py, move |caller| Ok(Json(featuriser.features_of(&samples, &|_| caller.waits())?)))
    }
}

/// A result, with the notes on what was chosen and left out.
type Noted<T> = (T, Json<Vec<Note>>);

/// A cohort with a configuration. Each method settles it afresh.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Study(Arc<(Cohort, Config)>);

impl Study {
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        is_labelled: bool,
        work: fn(&cohort::Study<'_>) -> Result<T>,
    ) -> PyResult<Noted<T>> {
        let inputs = self.0.clone();
        run(py, move |caller| {
            let (cohort, config) = &*inputs;
            if is_labelled {
                // Faults in the labels show before any sample is read.
                cohort.design(config)?;
            }
            let watcher = |_| caller.waits();
            let study = cohort::Study::watched(cohort, config, &watcher)?;
            Ok((work(&study)?, Json(study.notes().to_vec())))
        })
    }
}

/// The findings as values, as a sentence, as the command prints them, and as a page.
type Evaluation = (Json<Findings>, String, String, String);

#[pymethods]
impl Study {
    #[new]
    fn new(samples: &Samples, config: Json<Config>) -> Result<Self> {
        Ok(Self(Arc::new((Cohort::new(samples.0.iter().cloned())?, config.0))))
    }

    /// The settled settings, and the samples that are large enough to use.
    fn settle(&self, py: Python<'_>) -> PyResult<Noted<(Featuriser, Samples)>> {
        self.run(py, false, |study| {
            Ok((Featuriser(study.featuriser().clone().into()), Samples(study.cohort().samples().into())))
        })
    }

    fn evaluate(&self, py: Python<'_>) -> PyResult<Noted<Evaluation>> {
        self.run(py, true, |study| {
            let findings = study.evaluate()?;
            let page = mscat_report::cohort::page(&findings, &study.explain(&findings)?);
            let (verdict, text) = (findings.verdict(), findings.to_string());
            Ok((Json(findings), verdict, text, page))
        })
    }

    fn fit(&self, py: Python<'_>) -> PyResult<Noted<Model>> {
        self.run(py, true, |study| Ok(Model(study.fit()?.into())))
    }
}
