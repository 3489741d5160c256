//! Scattering of time series and images.

use mscat::euclidean::{self, FeatureSettings, Real};
use mscat::media::{Featuriser, MediaTransform};
use mscat::options::MediaOptions;
use mscat::progress::watched;
use ndarray::{Ix1, IxDyn};
use numpy::Element;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::arrays::{Borrowed, Owned};
use crate::failure::Result;
use crate::pool::run;
use crate::settings::{Json, Keywords};

/// The keywords that only one kind of input has.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Series { sample_rate: Option<f64> },
    Image { rotations: Option<Vec<usize>>, pool_rotations: bool },
}

/// A network in the precision of its inputs.
enum Filters {
    Single(euclidean::Network<f32>),
    Double(euclidean::Network<f64>),
}

/// Filters for inputs of one size and precision.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Network {
    featuriser: Featuriser,
    filters: Filters,
}

impl Network {
    fn steps(&self) -> &FeatureSettings {
        &self.featuriser.transform().features
    }

    fn features_as<T: Real + Element>(
        &self,
        network: &euclidean::Network<T>,
        input: &Bound<'_, PyAny>,
    ) -> PyResult<Py<PyAny>> {
        let (py, input) = (input.py(), input.extract::<Borrowed<T, IxDyn>>()?);
        let maps = run(py, |watcher| Ok(network.features(watched(&input.view(), watcher), self.steps())?))?;
        Owned::from(maps).into_py_any(py)
    }

    fn recordings_as<T: Real + Element>(
        &self,
        network: &euclidean::Network<T>,
        inputs: &Bound<'_, PyAny>,
    ) -> PyResult<Py<PyAny>> {
        let (py, inputs) = (inputs.py(), inputs.extract::<Vec<Borrowed<T, Ix1>>>()?);
        let slices: Vec<&[T]> = inputs.iter().filter_map(|input| input.view().to_slice()).collect();
        self.check_lengths(slices.iter().map(|slice| slice.len()).collect())?;
        let rows = run(py, |watcher| Ok(network.recording_rows(watched(&slices, watcher), self.steps())?))?;
        Owned::from(rows).into_py_any(py)
    }
}

#[pymethods]
impl Network {
    #[new]
    fn new(
        py: Python<'_>,
        kind: Json<Kind>,
        options: Keywords<MediaOptions>,
        channels: usize,
        size: Vec<usize>,
        single: bool,
    ) -> PyResult<Self> {
        run(py, |_| {
            let transform: MediaTransform = match kind.0 {
                Kind::Series { sample_rate } => options.0.series(sample_rate)?,
                Kind::Image { rotations, pool_rotations } => options.0.image(rotations, pool_rotations)?,
            };
            transform.features.validate()?;
            let filters = match single {
                true => Filters::Single(transform.domain.network(&size)?),
                false => Filters::Double(transform.domain.network(&size)?),
            };
            Ok(Self { featuriser: Featuriser::of_shape(transform, channels, size), filters })
        })
    }

    /// The feature matrices, after the input's own leading axes.
    fn features(&self, input: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        match &self.filters {
            Filters::Single(network) => self.features_as(network, input),
            Filters::Double(network) => self.features_as(network, input),
        }
    }

    /// Refuses recordings whose rows could not be compared.
    fn check_lengths(&self, lengths: Vec<usize>) -> Result<()> {
        Ok(lengths.into_iter().try_for_each(|length| self.featuriser.check_shape(1, &[length]))?)
    }

    /// One row for each of several recordings of any lengths.
    fn recordings(&self, inputs: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        match &self.filters {
            Filters::Single(network) => self.recordings_as(network, inputs),
            Filters::Double(network) => self.recordings_as(network, inputs),
        }
    }

    fn names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, |_| Ok(self.featuriser.names()?))
    }

    /// The name and description of each row of a feature matrix.
    fn paths(&self) -> Json<Vec<(String, &euclidean::Path)>> {
        let paths = match &self.filters {
            Filters::Single(network) => network.feature_paths(self.steps()),
            Filters::Double(network) => network.feature_paths(self.steps()),
        };
        Json(paths.into_iter().map(|path| (path.to_string(), path)).collect())
    }
}
