//! A batch of rows, as every reader of tables gives them.

use ndarray::{Array2, Axis};

use crate::error::Cause;
use crate::limits::count_values;
use crate::memory::reserve;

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
