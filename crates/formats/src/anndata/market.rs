//! The folders of 10x Genomics: genes × cells in Matrix Market's format, beside lists of features and barcodes.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::contents::{Annotations, Contents, features};
use super::matrix::{Matrix, Storage, sides};
use super::sparse::Sparse;
use crate::cell;
use crate::column::Column;
use crate::error::{Cause, InFile, Result, excerpt, malformed};
use crate::foreign::{AS_H5AD, not_read};
use crate::format::tenx_prefix;
use crate::input::{Input, read_bytes};
use crate::limits::count_values;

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
    /// The genes, cells and entries that the file claims.
    size: Option<[u64; 3]>,
    cells: Vec<u32>,
    genes: Vec<u32>,
    values: Vec<f64>,
}

fn read_matrix(input: Input) -> Result<Matrix> {
    let path = &input.path;
    let mut text = BufReader::with_capacity(1 << 16, input.stream);
    let mut triplets = Triplets::default();
    let mut bytes = Vec::new();
    let mut length = 0;
    for line in 1.. {
        bytes.clear();
        if text.read_until(b'\n', &mut bytes).in_file(path)? == 0 {
            break;
        }
        length += bytes.len() as u64;
        let outcome = if line == 1 { check_banner(&bytes) } else { triplets.add(bytes.trim_ascii()) };
        outcome.map_err(|cause| cause.in_file(path).at_line(line))?;
    }
    triplets.by_cell(length).in_file(path)
}

fn check_banner(line: &[u8]) -> Result<(), Cause> {
    let line = String::from_utf8_lossy(line).to_lowercase();
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "matrix", "coordinate", "integer" | "real", "general"] => Ok(()),
        _ => Err(not_read(&format!("a Matrix Market file of the kind {:?}", excerpt(line.trim())), AS_H5AD)),
    }
}

impl Triplets {
    fn add(&mut self, line: &[u8]) -> Result<(), Cause> {
        if line.is_empty() || line[0] == b'%' {
            return Ok(());
        }
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut number = || match words.next() {
            Some(word) => cell::number_or_nan(word, false),
            None => Err(malformed("the line is truncated: it needs three numbers")),
        };
        let [gene, cell, value] = [number()?, number()?, number()?];
        let Some([genes, cells, _]) = self.size else {
            count_values(&[value as usize])?;
            self.size = Some([gene, cell, value].map(|count| count as u64));
            return Ok(());
        };
        let index = |number: f64, count: u64| match number as u32 {
            index if f64::from(index) == number && (1..=count).contains(&index.into()) => Ok(index - 1),
            _ => Err(malformed(format!("the index {number} is outside 1 to {count}"))),
        };
        self.genes.push(index(gene, genes)?);
        self.cells.push(index(cell, cells)?);
        self.values.push(value);
        Ok(())
    }

    /// `held` is the length of the text.
    fn by_cell(mut self, held: u64) -> Result<Matrix, Cause> {
        let [genes, cells, claimed] =
            self.size.ok_or_else(|| malformed("the file is truncated: it has no size"))?;
        let found = self.values.len();
        if found as u64 != claimed {
            return Err(malformed(format!(
                "the file is truncated or miscounted: it has {found} of {claimed} entries"
            )));
        }
        let [rows, columns] = sides(cells, genes, held)?;
        if !self.cells.is_sorted() {
            let mut order: Vec<_> = (0..found as u32).collect();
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
