//! A batch of rows, as every reader of tables gives them.

use ndarray::{Array2, Axis};

use crate::error::Cause;
use crate::limits::count_values;
use crate::memory::reserve;
use crate::simd::first_not_finite;

/// The columns to read, each by its index.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub numeric: &'a [usize],
    pub text: &'a [usize],
    /// Whether a number that is missing or not finite is NaN, and no error.
    pub allows_missing: bool,
}

impl<'a> Choice<'a> {
    pub fn numbers(numeric: &'a [usize]) -> Self {
        Self { numeric, text: &[], allows_missing: false }
    }
}

/// The place of the first value that is not finite. If such values are allowed, they become NaN instead.
pub(crate) fn first_fault(values: &mut [f64], allows_missing: bool) -> Option<usize> {
    let first = first_not_finite(values)?;
    if !allows_missing {
        return Some(first);
    }
    values[first..].iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
    None
}

/// Consecutive rows: their numbers row after row, their text column by column.
#[derive(Default)]
pub(crate) struct Rows {
    pub count: usize,
    pub numbers: Vec<f64>,
    pub text: Vec<Vec<String>>,
    /// The line of each row, in a text file.
    pub lines: Vec<u64>,
}

impl Rows {
    pub fn empty(text_columns: usize) -> Self {
        Self { text: vec![Vec::new(); text_columns], ..Self::default() }
    }

    pub fn of_numbers(numbers: Array2<f64>, as_text: &Array2<f64>) -> Self {
        let text = as_text.axis_iter(Axis(1)).map(|column| column.iter().map(f64::to_string).collect());
        let (count, numbers) = (numbers.nrows(), numbers.into_raw_vec_and_offset().0);
        Self { count, numbers, text: text.collect(), lines: Vec::new() }
    }

    pub fn select(all: Array2<f64>, numeric: &[usize], text: &[usize]) -> Self {
        let pick = |columns: &[usize]| {
            Array2::from_shape_fn((all.nrows(), columns.len()), |(row, column)| all[[row, columns[column]]])
        };
        let as_text = pick(text);
        let numbers = if numeric.iter().copied().eq(0..all.ncols()) { all } else { pick(numeric) };
        Self::of_numbers(numbers, &as_text)
    }

    /// Adds the values of later rows, within the limit.
    pub fn append(&mut self, more: Self) -> Result<(), Cause> {
        if self.count == 0 && self.numbers.capacity() <= more.numbers.len() {
            *self = more;
            return Ok(());
        }
        self.count += more.count;
        count_values(&[self.numbers.len() + more.numbers.len() + self.count * self.text.len()])?;
        reserve(&mut self.numbers, more.numbers.len())?;
        self.numbers.extend(more.numbers);
        self.text.iter_mut().zip(more.text).for_each(|(column, more)| column.extend(more));
        Ok(())
    }
}
