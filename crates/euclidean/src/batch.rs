//! The items of an input.

use ndarray::{ArrayBase, ArrayD, ArrayViewD, CowArray, Data, Dimension, IxDyn};
use num_traits::Float;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::limits;
use crate::real::Real;

/// A checked input, in standard layout.
pub(crate) struct Batch<'a, T> {
    values: CowArray<'a, T, IxDyn>,
    /// The axes before an item's own.
    leading: Vec<usize>,
    pub count: usize,
}

impl<'a, T: Real> Batch<'a, T> {
    /// Takes the last axes for items of `size`. A series may be a column.
    pub fn new<S: Data<Elem = T>, D: Dimension>(input: &'a ArrayBase<S, D>, size: &[usize]) -> Result<Self> {
        let found = input.shape();
        let as_column = || found.strip_suffix(&[size[0], 1]).filter(|_| size.len() == 1);
        let Some(leading) = found.strip_suffix(size).or_else(as_column) else {
            return Err(Error::Shape { found: found.to_vec(), expected: size.to_vec() });
        };
        let values = input.as_standard_layout().into_dyn();
        let usable = |value: &T| Float::abs(*value) <= T::of(limits::MAGNITUDE);
        // The first pass has no branch, and so is quick; the second finds the place.
        if !values.fold(true, |all, value| all & usable(value))
            && let Some((index, &value)) = values.indexed_iter().find(|(_, value)| !usable(value))
        {
            return Err(Error::BadValue { index: index.slice().to_vec(), value: value.into() });
        }
        Ok(Self { values, leading: leading.to_vec(), count: leading.iter().product() })
    }

    /// Checks an array that has this batch's leading axes, and then those of `each`.
    pub fn companion<'b>(&self, array: &'b ArrayViewD<'_, T>, each: &[usize]) -> Result<Batch<'b, T>> {
        let expected = [&self.leading, each].concat();
        if array.shape() != expected {
            return Err(Error::GradientShape { found: array.shape().to_vec(), expected });
        }
        Batch::new(array, each)
    }

    pub fn item(&self, index: usize) -> &[T] {
        let each = self.values.len() / self.count;
        &self.values.as_slice().expect("the layout is standard")[index * each..][..each]
    }

    pub fn items(&self) -> impl IndexedParallelIterator<Item = &[T]> {
        let values = self.values.as_slice().expect("the layout is standard");
        values.par_chunks(values.len().checked_div(self.count).unwrap_or(1))
    }

    /// An array with the batch's leading axes, then those of `each`.
    pub fn shaped(&self, each: &[usize], values: Vec<T>) -> ArrayD<T> {
        ArrayD::from_shape_vec([&self.leading, each].concat(), values)
            .expect("there is a value for each index")
    }
}
