//! Arrays in and out, with no copy.
//!
//! They cross as slices and shapes, since the `numpy` crate may be built on another release of ndarray than ours.

use mscat::Cloud;
use ndarray::{Array, ArrayView, Dimension, Ix2, IxDyn, ShapeBuilder};
use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A contiguous NumPy array of either order, kept alive for other threads to read.
pub struct Borrowed<T: 'static, D> {
    /// Valid only while `_owner` is, so it never leaves this type but through [`Self::view`].
    view: ArrayView<'static, T, D>,
    _owner: Py<PyArrayDyn<T>>,
}

pub type Table = Borrowed<f64, Ix2>;

impl<T, D: Dimension> Borrowed<T, D> {
    pub fn view(&self) -> ArrayView<'_, T, D> {
        self.view.view()
    }
}

impl<T: Element, D: Dimension> FromPyObject<'_, '_> for Borrowed<T, D> {
    type Error = PyErr;

    fn extract(object: pyo3::Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let array = object.cast::<PyArrayDyn<T>>()?.to_owned();
        let reader = array.try_readonly()?;
        let values = reader.as_slice()?;
        // SAFETY: NumPy neither frees nor moves the values of an array that is referred to. They are read only inside
        // `pool::run`, and as with NumPy's own routines, the caller must not write to them from another thread meanwhile.
        let values = unsafe { std::slice::from_raw_parts(values.as_ptr(), values.len()) };
        let shape = IxDyn(array.shape()).set_f(!array.is_c_contiguous());
        match ArrayView::from_shape(shape, values).and_then(ArrayView::into_dimensionality) {
            Ok(view) => Ok(Self { view, _owner: array.unbind() }),
            Err(_) => Err(PyValueError::new_err(format!("the shape {:?} does not fit here", array.shape()))),
        }
    }
}

/// An array that NumPy takes over.
pub struct Owned<T>(Array<T, IxDyn>);

impl<T, D: Dimension> From<Array<T, D>> for Owned<T> {
    fn from(array: Array<T, D>) -> Self {
        Self(array.into_dyn())
    }
}

impl<T> From<Vec<T>> for Owned<T> {
    fn from(values: Vec<T>) -> Self {
        Array::from_vec(values).into()
    }
}

impl<'py, T: Element + Clone> IntoPyObject<'py> for Owned<T> {
    type Target = PyArrayDyn<T>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let shape = self.0.shape().to_vec();
        // Flattening copies only what is not in row-major order.
        let flat = self.0.into_flat();
        let length = flat.len();
        let (mut values, start) = flat.into_raw_vec_and_offset();
        values.drain(..start.unwrap_or(0));
        values.truncate(length);
        PyArray1::from_vec(py, values).reshape(shape)
    }
}

/// Counts and positions in the signed type that NumPy and SciPy index with.
pub fn signed(values: impl Into<Owned<usize>>) -> Owned<i64> {
    values.into().0.mapv(|value| value as i64).into()
}

/// Python's `Cloud`.
#[derive(FromPyObject)]
pub struct SharedCloud {
    pub points: Table,
    pub triangles: Option<Borrowed<usize, Ix2>>,
    pub columns: Option<Vec<String>>,
}

impl SharedCloud {
    pub fn cloud(&self) -> Cloud<'_> {
        let corners = self.triangles.as_ref().and_then(|triangles| triangles.view().to_slice());
        Cloud { points: self.points.view(), triangles: corners.unwrap_or_default().as_chunks().0 }
    }
}
