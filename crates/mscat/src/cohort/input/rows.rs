//! The rows of an `.h5ad` file that are one sample.

use std::sync::Arc;

use mscat_formats::AnnData;
use ndarray::Array2;

use super::spool::{Spool, Stretch};
use crate::cohort::Result;

/// The file may be read through this many times over, for all samples together, before a copy is worth making.
const MOST_PASSES: usize = 4;

pub struct Rows {
    pub data: Arc<AnnData>,
    pub rows: Vec<usize>,
    /// For each value that is not zero: its place, counted along these rows, and the value.
    copy: Option<Stretch>,
}

impl Rows {
    pub fn all(data: AnnData) -> Self {
        Self { rows: (0..data.rows()).collect(), data: data.into(), copy: None }
    }

    /// Takes the rising rows of each sample. Where reading one sample would mean reading the others too, one pass
    /// copies the values, sample by sample, to a temporary file.
    pub fn of_each(data: &Arc<AnnData>, samples: Vec<Vec<usize>>) -> Vec<Self> {
        // Without a copy the file itself still serves, and names any fault that matters.
        let copies = are_entwined(data, &samples).then(|| copy(data, &samples).ok()).flatten();
        let mut copies = copies.into_iter().flatten();
        samples.into_iter().map(|rows| Self { data: data.clone(), rows, copy: copies.next() }).collect()
    }

    /// As [`AnnData::for_each_nonzero`].
    pub fn for_each_nonzero(&self, mut visit: impl FnMut(usize, usize, f64)) -> Result<()> {
        let Some(copy) = &self.copy else { return Ok(self.data.for_each_nonzero(&self.rows, visit)?) };
        let width = self.data.columns().len();
        for &[place, value] in copy.read()?.as_chunks().0 {
            visit(place as usize / width, place as usize % width, value);
        }
        Ok(())
    }

    /// These distinct columns.
    pub fn read(&self, columns: &[usize]) -> Result<Array2<f64>> {
        if self.copy.is_none() {
            return Ok(self.data.read(&self.rows, columns)?);
        }
        let (places, mut values) = (self.places(columns), Array2::zeros((self.rows.len(), columns.len())));
        self.for_each_nonzero(|row, column, value| {
            places[column].into_iter().for_each(|place| values[(row, place as usize)] += value);
        })?;
        Ok(values)
    }

    /// For each column of the file, its place among these.
    pub fn places(&self, columns: &[usize]) -> Vec<Option<u32>> {
        let mut places = vec![None; self.data.columns().len()];
        (0..).zip(columns).for_each(|(place, &column)| places[column] = Some(place));
        places
    }
}

/// Whether the samples' rows are mixed together, or the matrix is stored by column.
fn are_entwined(data: &AnnData, samples: &[Vec<usize>]) -> bool {
    let spanned: usize = samples.iter().map(|rows| rows[rows.len() - 1] - rows[0]).sum();
    let is_by_column = || {
        let (mut last, mut goes_back) = (0, false);
        let note = |row: usize, _, _| goes_back |= row < std::mem::replace(&mut last, row);
        data.for_each_nonzero(&samples[0], note).is_ok() && goes_back
    };
    samples.len() > MOST_PASSES && (spanned > MOST_PASSES * data.rows() || is_by_column())
}

fn copy(data: &AnnData, samples: &[Vec<usize>]) -> Result<Vec<Stretch>> {
    let width = data.columns().len();
    let starts = |(sample, rows): (usize, &Vec<usize>)| (0..rows.len()).map(move |row| (sample, row * width));
    let starts: Vec<(usize, usize)> = samples.iter().enumerate().flat_map(starts).collect();
    let (mut spool, mut written) = (Spool::new()?, Ok(()));
    data.for_each_nonzero(&samples.concat(), |row, column, value| {
        let (sample, start) = starts[row];
        if written.is_ok() {
            written = spool.push(sample, &[(start + column) as f64, value]);
        }
    })?;
    written.and_then(|()| spool.finish())
}
