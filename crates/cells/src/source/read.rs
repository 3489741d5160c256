//! One pass over an open source for all the columns that are wanted of it.

use mscat_formats::TableFile;
use ndarray::{Array2, aview1};

use super::{Coded, Coder, Content, Head, Opened, Store};
use crate::error::{Error, Result};

/// Places in a layout.
#[derive(Default)]
pub(crate) struct Columns {
    /// Numbers that are many and mostly zero.
    pub sparse: Vec<usize>,
    pub dense: Vec<usize>,
    pub text: Vec<usize>,
}

/// The values of [`Columns`], in their order.
pub(crate) struct Read {
    /// Empty if no column is sparse.
    pub sparse: Vec<Vec<(u32, f32)>>,
    pub dense: Array2<f64>,
    pub text: Vec<Coded>,
    /// Each cell's row in the whole file.
    pub rows: Vec<usize>,
}

impl Columns {
    /// The place of a column among the dense ones, to which it is added if need be.
    pub fn dense_place(&mut self, column: usize) -> usize {
        place_in(&mut self.dense, column)
    }

    /// The place of a column among those of text, to which it is added if need be.
    pub fn text_place(&mut self, column: usize) -> usize {
        place_in(&mut self.text, column)
    }
}

fn place_in(columns: &mut Vec<usize>, column: usize) -> usize {
    columns.iter().position(|&known| known == column).unwrap_or_else(|| {
        columns.push(column);
        columns.len() - 1
    })
}

impl Opened {
    pub fn read(self, columns: &Columns) -> Result<Read> {
        match self.content {
            Content::Stream(table) if columns.sparse.is_empty() => {
                let table = table.read(&columns.dense, &columns.text)?;
                let text = table.text.iter().map(|column| Coded::of_text(&column.values)).collect();
                Ok(Read {
                    sparse: Vec::new(),
                    rows: (0..table.values.nrows()).collect(),
                    dense: table.values,
                    text,
                })
            }
            Content::Stream(table) => stream_sparse(*table, columns),
            Content::Stored(store) => self.head.read(&store, columns),
        }
    }

    /// Hands each row's numbers and text to `visit`. A text table streams in constant memory.
    pub fn for_each_row(
        self,
        numbers: &[usize],
        text: &[usize],
        mut visit: impl FnMut(&[f64], &[&str]) -> Result<()>,
    ) -> Result<()> {
        if let Content::Stream(table) = self.content {
            return table.for_each_row(numbers, text, visit);
        }
        let read =
            self.read(&Columns { sparse: Vec::new(), dense: numbers.to_vec(), text: text.to_vec() })?;
        read.dense.outer_iter().enumerate().try_for_each(|(row, values)| {
            let words: Vec<&str> = read.text.iter().map(|column| column.value(row)).collect();
            visit(values.as_slice().expect("rows are contiguous"), &words)
        })
    }
}

impl Head {
    /// The rows of a store that are this source's.
    pub fn stored_rows(&self) -> Vec<usize> {
        self.rows.as_deref().map_or_else(|| (0..self.file_rows.unwrap_or(0)).collect(), <[_]>::to_vec)
    }

    pub fn read(&self, store: &Store, columns: &Columns) -> Result<Read> {
        let rows = self.stored_rows();
        let text = columns.text.iter().map(|column| match self.annotations.get(column) {
            Some(annotation) => annotation.text(&rows),
            None => Ok(Coded::of_numbers(store.read(&rows, &[*column], self.layout.width)?.into_iter())),
        });
        let text = text.collect::<Result<_>>()?;
        let sparse = self.read_sparse(store, &rows, &columns.sparse)?;
        Ok(Read { sparse, dense: self.read_dense(store, &rows, &columns.dense)?, text, rows })
    }

    fn read_dense(&self, store: &Store, rows: &[usize], columns: &[usize]) -> Result<Array2<f64>> {
        let stored: Vec<usize> =
            columns.iter().copied().filter(|column| !self.annotations.contains_key(column)).collect();
        let read = store.read(rows, &stored, self.layout.width)?;
        if stored.len() == columns.len() {
            return Ok(read);
        }
        let mut values = Array2::zeros((rows.len(), columns.len()));
        let mut read = read.columns().into_iter();
        for (mut target, column) in values.columns_mut().into_iter().zip(columns) {
            match self.annotations.get(column) {
                Some(annotation) => target.assign(&aview1(&annotation.numbers(rows)?)),
                None => target.assign(&read.next().expect("counted above")),
            }
        }
        Ok(values)
    }

    fn read_sparse(&self, store: &Store, rows: &[usize], columns: &[usize]) -> Result<Vec<Vec<(u32, f32)>>> {
        if columns.is_empty() {
            return Ok(Vec::new());
        } else if let Some(&column) = columns.iter().find(|column| self.annotations.contains_key(column)) {
            return Err(Error::setting(
                "markers",
                &self.layout.columns[column].name,
                "a column of the matrix",
            ));
        }
        let mut cells = vec![Vec::new(); rows.len()];
        store.for_each_nonzero(rows, columns, self.layout.width, |row, place, value| {
            cells[row].push((place as u32, value as f32));
        })?;
        for cell in &mut cells {
            // Sums must not depend on the order of the file's columns.
            cell.sort_by_key(|&(place, _)| place);
            cell.dedup_by(|later, first| {
                first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
                later.0 == first.0
            });
        }
        Ok(cells)
    }
}

fn stream_sparse(table: TableFile, columns: &Columns) -> Result<Read> {
    let mut numeric = columns.sparse.clone();
    let places: Vec<usize> = columns.dense.iter().map(|&column| place_in(&mut numeric, column)).collect();
    let (mut sparse, mut dense) = (Vec::new(), Vec::new());
    let mut coders: Vec<Coder> = columns.text.iter().map(|_| Coder::default()).collect();
    table.for_each_row(&numeric, &columns.text, |numbers, words| {
        let entries = (0..).zip(&numbers[..columns.sparse.len()]).filter(|(_, value)| **value != 0.0);
        sparse.push(entries.map(|(place, &value)| (place, value as f32)).collect::<Vec<_>>());
        dense.extend(places.iter().map(|&place| numbers[place]));
        coders.iter_mut().zip(words).for_each(|(coder, word)| coder.push(word));
        Ok::<_, Error>(())
    })?;
    Ok(Read {
        dense: Array2::from_shape_vec((sparse.len(), places.len()), dense).expect("rows are whole"),
        text: coders.into_iter().map(|coder| coder.coded).collect(),
        rows: (0..sparse.len()).collect(),
        sparse,
    })
}
