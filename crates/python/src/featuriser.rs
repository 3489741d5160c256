//! Settled settings, and the rows that they give.

use mscat::cohort::{self, Features};
use ndarray::Array2;
use pyo3::prelude::*;

use crate::arrays::Owned;
use crate::failure::Result;
use crate::pool::run;
use crate::samples::listed;
use crate::settings::Json;
use crate::words::{Settings, settings};

/// Settled settings, which turn any sample into a row.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Featuriser(pub cohort::Featuriser);

#[pymethods]
impl Featuriser {
    #[new]
    fn new(json: Json<cohort::Featuriser>) -> Self {
        Self(json.0)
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

    fn settings(&self) -> Settings {
        settings([&self.0].into_iter())
    }

    /// The points in a block, if samples are cut into blocks.
    fn block(&self) -> Option<usize> {
        if let cohort::Domain::Blocks(size) = self.0.points()?.domain { Some(size) } else { None }
    }

    /// The signal, the path and the power of each moment, if the features are moments of points.
    fn parts(&self) -> Option<Vec<(String, String, usize)>> {
        self.0.points().map(cohort::PointFeaturiser::parts)
    }

    fn moments(&self, py: Python<'_>, samples: &Bound<'_, PyAny>) -> PyResult<Moments> {
        let samples = listed(samples)?;
        run(py, |watcher| moments_of(&self.0.features_of(&samples, watcher)?))
    }
}

/// One row per sample, and each sample's number of points.
pub type Moments = (Owned<f64>, Vec<usize>);

pub fn moments_of(features: &[Features]) -> Result<Moments> {
    let rows: Vec<&[f64]> = features.iter().map(|row| &row.moments[..]).collect();
    let shape = (rows.len(), rows.first().map_or(0, |row| row.len()));
    Ok((
        Array2::from_shape_vec(shape, rows.concat())?.into(),
        features.iter().map(|row| row.points).collect(),
    ))
}
