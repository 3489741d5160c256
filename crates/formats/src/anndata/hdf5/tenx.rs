//! The `.h5` files of 10x Genomics: genes × cells, stored cell by cell.

use hdf5_reader::Dataset;
use hdf5_reader::group::Group;

use super::file::{all_numbers, sparse, text, unreadable};
use crate::anndata::contents::{Annotations, Contents, features};
use crate::anndata::matrix::{Matrix, Storage, sides};
use crate::error::{Cause, malformed};

pub(super) fn is_matrix(group: &Group) -> bool {
    group.dataset("indptr").is_ok() && group.dataset("barcodes").is_ok()
}

pub(super) fn open(group: &Group, held: u64) -> Result<Contents, Cause> {
    let [genes, cells] = all_numbers(&group.dataset("shape").map_err(unreadable)?)?[..] else {
        return Err(malformed("the matrix's shape does not have two sides"));
    };
    let [rows, columns] = sides(cells as u64, genes as u64, held)?;
    let matrix = Matrix { rows, columns, storage: Storage::ByRow(sparse(group, [rows, columns], held)?) };

    // Cell Ranger 3 moved the genes into a group of features, and renamed the lists.
    let listed = group.group("features");
    let list = |names: &[&str]| {
        let found = names.iter().find_map(|name| listed.as_ref().unwrap_or(group).dataset(name).ok());
        found.map_or(Ok(Vec::new()), |dataset| text(&dataset))
    };
    let names = list(&["id", "genes", "name"])?;
    if names.len() != columns {
        return Err(malformed(format!("{} features are listed where the matrix has {columns}", names.len())));
    }
    let columns = features(names, list(&["name", "gene_names"])?, list(&["feature_type"])?);
    let barcodes = Barcodes(group.dataset("barcodes").map_err(unreadable)?);
    Ok(Contents { matrix, columns: Some(columns), obs: Box::new(barcodes) })
}

struct Barcodes(Dataset);

impl Annotations for Barcodes {
    fn index(&self) -> Result<Option<Vec<String>>, Cause> {
        text(&self.0).map(Some)
    }
}
