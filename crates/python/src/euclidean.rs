//! Scattering of time series and images.

use mscat::euclidean::{self, FeatureSettings, Real, Responses, Waveforms, Wavelet};
use mscat::media::{Featuriser, MediaTransform};
use mscat::options::MediaOptions;
use mscat::progress::watched;
use mscat_report::filters::{filter_bank, littlewood_paley, scattergram};
use ndarray::{ArrayD, Axis, Ix1, IxDyn};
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

/// Evaluates an expression with the network of either precision.
macro_rules! either {
    ($own:expr, $network:ident => $work:expr) => {
        match &$own.filters {
            Filters::Single($network) => $work,
            Filters::Double($network) => $work,
        }
    };
}

/// Filters for inputs of one size and precision.
#[pyclass(frozen, module = "mscat._mscat")]
pub struct Network {
    featuriser: Featuriser,
    filters: Filters,
}

impl Network {
    /// The steps to features, for inputs whose typical peak is `unit`.
    fn steps(&self, unit: f64) -> FeatureSettings {
        FeatureSettings { unit, ..self.featuriser.transform().features.clone() }
    }

    fn sample_rate(&self) -> f64 {
        self.featuriser.transform().domain.sample_rate()
    }
}

/// Arrays in the precision of a network.
fn like<'py, T: Real + Element, D: ndarray::Dimension>(
    _: &euclidean::Network<T>,
    array: &Bound<'py, PyAny>,
) -> PyResult<Borrowed<T, D>> {
    array.extract()
}

fn stacked<T: Clone>(arrays: &[ArrayD<T>]) -> Owned<T> {
    ndarray::stack(Axis(0), &Vec::from_iter(arrays.iter().map(ArrayD::view)))
        .expect("a bank has wavelets")
        .into()
}

/// The median of the peaks that are not zero, or else 1.
#[pyfunction]
pub fn typical_peak(peaks: Vec<f64>) -> f64 {
    euclidean::typical_peak(peaks)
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
    fn features(&self, py: Python<'_>, input: &Bound<'_, PyAny>, unit: f64) -> PyResult<Py<PyAny>> {
        either!(self, network => {
            let (input, steps) = (like::<_, IxDyn>(network, input)?, self.steps(unit));
            let maps = run(py, |watcher| Ok(network.features(watched(&input.view(), watcher), &steps)?))?;
            Owned::from(maps).into_py_any(py)
        })
    }

    /// Each path's modulus before averaging.
    fn scalograms(&self, py: Python<'_>, input: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        either!(self, network => {
            let input = like::<_, IxDyn>(network, input)?;
            let paths = run(py, |watcher| Ok(network.scalograms(watched(&input.view(), watcher))?))?;
            Vec::from_iter(paths.into_iter().map(Owned::from)).into_py_any(py)
        })
    }

    /// The gradient with respect to the input, from that with respect to the coefficients.
    fn gradient(
        &self,
        py: Python<'_>,
        input: &Bound<'_, PyAny>,
        upstream: &Bound<'_, PyAny>,
    ) -> PyResult<Py<PyAny>> {
        either!(self, network => {
            let (input, upstream) = (like::<_, IxDyn>(network, input)?, like(network, upstream)?);
            let gradient = run(py, |watcher| Ok(network.gradient(watched(&input.view(), watcher), upstream.view())?))?;
            Owned::from(gradient).into_py_any(py)
        })
    }

    /// The gradient with respect to the input, from that with respect to each scalogram.
    fn scalogram_gradient(
        &self,
        py: Python<'_>,
        input: &Bound<'_, PyAny>,
        upstream: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<Py<PyAny>> {
        either!(self, network => {
            let input = like::<_, IxDyn>(network, input)?;
            let paths = upstream.iter().map(|path| like(network, path)).collect::<PyResult<Vec<_>>>()?;
            let paths = Vec::from_iter(paths.iter().map(Borrowed::view));
            let gradient = run(py, |watcher| Ok(network.scalogram_gradient(watched(&input.view(), watcher), &paths)?))?;
            Owned::from(gradient).into_py_any(py)
        })
    }

    /// Refuses recordings whose rows could not be compared.
    fn check_lengths(&self, lengths: Vec<usize>) -> Result<()> {
        Ok(lengths.into_iter().try_for_each(|length| self.featuriser.check_shape(1, &[length]))?)
    }

    /// One row for each of several recordings of any lengths.
    fn recordings(&self, py: Python<'_>, inputs: Vec<Bound<'_, PyAny>>, unit: f64) -> PyResult<Py<PyAny>> {
        either!(self, network => {
            let inputs = inputs.iter().map(|input| like::<_, Ix1>(network, input)).collect::<PyResult<Vec<_>>>()?;
            let slices: Vec<_> = inputs.iter().filter_map(|input| input.view().to_slice()).collect();
            self.check_lengths(slices.iter().map(|slice| slice.len()).collect())?;
            let rows = run(py, |watcher| Ok(network.recording_rows(watched(&slices, watcher), &self.steps(unit))?))?;
            Owned::from(rows).into_py_any(py)
        })
    }

    fn names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, |_| Ok(self.featuriser.names()?))
    }

    /// The name and description of each row of a feature matrix or, with no rotations pooled, of each path.
    fn paths(&self, pooled: bool) -> Json<Vec<(String, &euclidean::Path)>> {
        let steps = if pooled { self.steps(1.0) } else { FeatureSettings::default() };
        let paths = either!(self, network => network.feature_paths(&steps));
        Json(paths.into_iter().map(|path| (path.to_string(), path)).collect())
    }

    fn banks(&self) -> Json<Vec<Vec<Wavelet>>> {
        Json(either!(self, network => network.banks()))
    }

    fn frame_positions(&self) -> Vec<Vec<f64>> {
        either!(self, network => network.frame_positions())
    }

    /// The gains of the low-pass and of a bank's wavelets, and their Littlewood-Paley sum.
    fn responses(
        &self,
        py: Python<'_>,
        bank: usize,
        frequencies: Vec<f64>,
    ) -> PyResult<(Owned<f64>, Owned<f64>, Owned<f64>)> {
        let Responses { lowpass, wavelets, littlewood_paley } =
            run(py, |_| Ok(either!(self, network => network.responses(bank, &frequencies))?))?;
        Ok((lowpass.into(), stacked(&wavelets), littlewood_paley.into()))
    }

    /// The low-pass and a bank's wavelets, at offsets from their centre.
    fn waveforms(
        &self,
        py: Python<'_>,
        bank: usize,
        offsets: Vec<f64>,
    ) -> PyResult<(Owned<f64>, Owned<numpy::Complex64>)> {
        let Waveforms { lowpass, wavelets } =
            run(py, |_| Ok(either!(self, network => network.waveforms(bank, &offsets))?))?;
        Ok((lowpass.into(), stacked(&wavelets)))
    }

    fn plot_filters(&self, py: Python<'_>) -> PyResult<String> {
        run(py, |_| Ok(either!(self, network => filter_bank(network, self.sample_rate()))?))
    }

    fn plot_littlewood_paley(&self, py: Python<'_>) -> PyResult<String> {
        run(py, |_| Ok(either!(self, network => littlewood_paley(network, self.sample_rate()))?))
    }

    fn plot_scattergram(&self, py: Python<'_>, input: &Bound<'_, PyAny>) -> PyResult<String> {
        either!(self, network => {
            let input = like::<_, IxDyn>(network, input)?;
            run(py, |_| Ok(scattergram(network, self.sample_rate(), input.view())?))
        })
    }
}
