//! The folders of 10x Genomics: genes × cells in Matrix Market's format, beside lists of features and barcodes.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::contents::{Annotations, Contents, features};
use super::matrix::{Matrix, Storage, sides};
use super::sparse::Sparse;
use crate::cell;
use crate::column::Column;
use crate::error::{Cause, InFile, Result, malformed};
use crate::foreign::{AS_H5AD, not_read};
use crate::format::tenx_prefix;
use crate::input::{Input, read_bytes};
use crate::limits::count_values;
use crate::market::{self, Banner, Entries};

pub(super) fn open(input: Input) -> Result<Contents> {
    let path = input.path.clone();
    let matrix = read_matrix(input)?;
    let columns =
        beside(&path, &["features.tsv", "genes.tsv"]).map(|list| read_features(&list)).transpose()?;
    if let Some(columns) = columns.as_ref().filter(|columns| columns.len() != matrix.columns) {
        let message =
            format!("it has {} rows, but {} features are listed beside it", matrix.columns, columns.len());
        return Err(malformed(message).in_file(&path));
    }
    Ok(Contents { matrix, columns, obs: Box::new(Barcodes(beside(&path, &["barcodes.tsv"]))) })
}

/// The file with one of these names and the matrix's prefix, gzipped or not.
fn beside(matrix: &Path, names: &[&str]) -> Option<PathBuf> {
    let prefix = tenx_prefix(matrix)?;
    let spellings = names.iter().flat_map(|name| [format!("{prefix}{name}"), format!("{prefix}{name}.gz")]);
    spellings.map(|name| matrix.with_file_name(name)).find(|path| path.is_file())
}

/// The first `N` columns of a list without a header. Those that it lacks are empty.
fn read_list<const N: usize>(path: &Path) -> Result<[Vec<String>; N]> {
    let mut columns = [const { Vec::new() }; N];
    for line in read_bytes(path)?.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
        let mut fields = line.split(|&byte| byte == b'\t');
        columns.iter_mut().for_each(|column| column.push(cell::text(fields.next().unwrap_or_default())));
    }
    Ok(columns)
}

fn read_features(path: &Path) -> Result<Vec<Column>> {
    let [names, symbols, types] = read_list(path)?;
    Ok(features(names, symbols, types))
}

struct Barcodes(Option<PathBuf>);

impl Annotations for Barcodes {
    fn index(&self) -> Result<Option<Vec<String>>, Cause> {
        let read = |path| read_list(path).map(|[names]| names).map_err(|error| malformed(error.to_string()));
        self.0.as_deref().map(read).transpose()
    }
}

/// Entries in the order of the file, counting from 0.
#[derive(Default)]
struct Triplets {
    /// The genes and cells that the file claims.
    shape: [u64; 2],
    cells: Vec<u32>,
    genes: Vec<u32>,
    values: Vec<f64>,
}

fn read_matrix(input: Input) -> Result<Matrix> {
    let mut triplets = Triplets::default();
    let length = market::read(BufReader::with_capacity(1 << 16, input.stream), &input.path, &mut triplets)?;
    triplets.by_cell(length).in_file(&input.path)
}

impl Entries for Triplets {
    fn accept(banner: Option<Banner>, kind: &str) -> Result<Banner, Cause> {
        banner
            .filter(|banner| banner.is_sparse && banner.has_values && !banner.is_symmetric)
            .ok_or_else(|| not_read(&format!("a Matrix Market file of the kind {kind:?}"), AS_H5AD))
    }

    fn reserve(&mut self, shape: [u64; 2], stored: u64) -> Result<(), Cause> {
        self.shape = shape;
        count_values(&[stored as usize]).map(drop)
    }

    fn add(&mut self, [gene, cell]: [u32; 2], value: f64) -> Result<(), Cause> {
        self.genes.push(gene);
        self.cells.push(cell);
        self.values.push(value);
        Ok(())
    }
}

impl Triplets {
    /// `held` is the length of the text.
    fn by_cell(mut self, held: u64) -> Result<Matrix, Cause> {
        let [genes, cells] = self.shape;
        let [rows, columns] = sides(cells, genes, held)?;
        if !self.cells.is_sorted() {
            let mut order: Vec<_> = (0..self.values.len() as u32).collect();
            order.sort_by_key(|&at| self.cells[at as usize]);
            self.genes = order.iter().map(|&at| self.genes[at as usize]).collect();
            self.values = order.iter().map(|&at| self.values[at as usize]).collect();
            self.cells.sort_unstable();
        }
        let starts =
            (0..=rows).map(|row| self.cells.partition_point(|&cell| (cell as usize) < row)).collect();
        let sparse = Sparse::new(Box::new(self.values), Box::new(self.genes), starts, [rows, columns])?;
        Ok(Matrix { rows, columns, storage: Storage::ByRow(sparse) })
    }
}
