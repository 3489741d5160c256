//! Scattering of time series and images.

use std::sync::Arc;

use mscat::euclidean::{self, FeatureSettings, ImageSettings, Real, SeriesSettings};
use mscat::media::Domain;
use ndarray::{Ix1, IxDyn};
use numpy::Element;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::arrays::{Borrowed, Owned};
use crate::failure::Result;
use crate::pool::run;
use crate::settings::Json;

/// A network with its feature settings, whatever its precision.
trait Filters: Send + Sync {
    fn features(self: Arc<Self>, input: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>>;
    fn recordings(self: Arc<Self>, inputs: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>>;
    fn names(&self) -> Result<Vec<String>>;
    fn paths(&self) -> Vec<&euclidean::Path>;
}

struct Prepared<T: Real> {
    network: euclidean::Network<T>,
    features: FeatureSettings,
}

impl<T: Real + Element> Prepared<T> {
    fn build(domain: &Domain, size: &[usize], features: FeatureSettings) -> Result<Arc<dyn Filters>> {
        features.validate()?;
        Ok(Arc::new(Self { network: domain.network(size)?, features }))
    }
}

impl<T: Real + Element> Filters for Prepared<T> {
    fn features(self: Arc<Self>, input: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        let (py, input) = (input.py(), input.extract::<Borrowed<T, IxDyn>>()?);
        let maps = run(py, move |caller| {
            let network = self.network.stopped_by(caller.is_gone.clone());
            Ok(Owned::from(network.features(&input.view(), &self.features)?))
        });
        maps?.into_py_any(py)
    }

    fn recordings(self: Arc<Self>, inputs: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        let (py, inputs) = (inputs.py(), inputs.extract::<Vec<Borrowed<T, Ix1>>>()?);
        let rows = run(py, move |caller| {
            let network = self.network.stopped_by(caller.is_gone.clone());
            let slices: Vec<&[T]> = inputs.iter().filter_map(|input| input.view().to_slice()).collect();
            Ok(Owned::from(network.recording_rows(&slices, &self.features)?))
        });
        rows?.into_py_any(py)
    }

    fn names(&self) -> Result<Vec<String>> {
        Ok(self.network.feature_names(&self.features)?)
    }

    fn paths(&self) -> Vec<&euclidean::Path> {
        self.network.feature_paths(&self.features)
    }
}

/// Filters for inputs of one size and precision.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Network(Arc<dyn Filters>);

#[pymethods]
impl Network {
    #[new]
    fn new(
        py: Python<'_>,
        domain: Json<Domain>,
        features: Json<FeatureSettings>,
        size: Vec<usize>,
        single: bool,
    ) -> PyResult<Self> {
        let build = if single { Prepared::<f32>::build } else { Prepared::<f64>::build };
        run(py, move |_| build(&domain.0, &size, features.0).map(Self))
    }

    /// Kymatio's usual settings for `J` scales, for series or for images.
    #[staticmethod]
    fn kymatio(scales: Json<usize>, axes: usize) -> Json<Domain> {
        Json(match axes {
            1 => Domain::Series(SeriesSettings::kymatio(scales.0)),
            _ => Domain::Image(ImageSettings::kymatio(scales.0)),
        })
    }

    /// The feature matrices, after the input's own leading axes.
    fn features(&self, input: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        self.0.clone().features(input)
    }

    /// One row for each of several recordings of any lengths.
    fn recordings(&self, inputs: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        self.0.clone().recordings(inputs)
    }

    fn names(&self) -> Result<Vec<String>> {
        self.0.names()
    }

    /// The name and description of each row of a feature matrix.
    fn paths(&self) -> Json<Vec<(String, &euclidean::Path)>> {
        Json(self.0.paths().into_iter().map(|path| (path.to_string(), path)).collect())
    }
}
