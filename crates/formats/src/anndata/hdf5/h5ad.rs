//! AnnData's `.h5ad` files.

use hdf5_reader::Dataset;
use hdf5_reader::group::Group;

use super::file::{Number, check_size, sparse, unreadable};
use super::frame::{Frame, members};
use crate::anndata::SYMBOL_COLUMNS;
use crate::anndata::contents::{Annotations, Contents, features};
use crate::anndata::matrix::{Matrix, Storage, sides};
use crate::anndata::slot::Slot;
use crate::anndata::sparse::Sparse;
use crate::column::Column;
use crate::error::{Cause, malformed};

/// `held` is the file's size, which bounds what its arrays may claim.
pub(super) fn open(root: &Group, slot: &Slot, held: u64) -> Result<Contents, Cause> {
    let obs = Frame::open(root, "obs")?;
    let matrices = matrices(root);
    let is_positions = |slot: &Slot| matches!(slot, Slot::Obsm(name) if name == "spatial");
    if *slot == Slot::X && matrices.iter().all(|(found, ..)| is_positions(found)) {
        return annotations_alone(obs);
    }
    let Some((_, parent, key)) = matrices.iter().find(|(found, ..)| found == slot) else {
        let available = matrices.iter().map(|(slot, ..)| slot.to_string()).collect();
        return Err(Cause::Missing { name: slot.to_string(), available });
    };
    let matrix = open_matrix(parent, key, slot, held)?;
    let columns = match slot {
        Slot::X | Slot::Layer(_) => variables(root, matrix.columns)?,
        Slot::Raw => variables(parent, matrix.columns)?,
        Slot::Obsm(_) => None,
    };
    Ok(Contents { matrix, columns, obs: Box::new(obs) })
}

/// Cells with nothing measured, such as a table of cell types and positions.
fn annotations_alone(obs: Frame) -> Result<Contents, Cause> {
    let rows = obs.index()?.map_or(0, |names| names.len());
    if rows == 0 {
        return Err(Cause::Empty("values"));
    }
    let nothing = || Box::new(Vec::<f64>::new());
    let storage = Storage::ByRow(Sparse::new(nothing(), nothing(), vec![0; rows + 1], [rows, 0])?);
    Ok(Contents {
        matrix: Matrix { rows, columns: 0, storage },
        columns: Some(Vec::new()),
        obs: Box::new(obs),
    })
}

/// Every matrix of the file, with the group and the key under which it is stored.
fn matrices(root: &Group) -> Vec<(Slot, Group, String)> {
    let mut found = Vec::new();
    let mut add = |group: Option<Group>, slot: fn(String) -> Option<Slot>| {
        let Some(group) = group else { return };
        for (name, key) in members(&group).unwrap_or_default() {
            found.extend(slot(name).map(|slot| (slot, group.clone(), key)));
        }
    };
    add(Some(root.clone()), |name| (name == "X").then_some(Slot::X));
    add(root.group("raw").ok(), |name| (name == "X").then_some(Slot::Raw));
    add(root.group("layers").ok(), |name| Some(Slot::Layer(name)));
    add(root.group("obsm").ok(), |name| Some(Slot::Obsm(name)));
    found
}

fn open_matrix(parent: &Group, key: &str, slot: &Slot, held: u64) -> Result<Matrix, Cause> {
    let name = slot.to_string();
    let two_sides = |shape: &[u64]| match *shape {
        [rows, columns] => sides(rows, columns, held),
        _ => Err(malformed(format!("{name:?} has shape {shape:?}, which is not a matrix's"))),
    };
    let Ok(group) = parent.group(key) else {
        let dense = parent.dataset(key).map_err(unreadable)?;
        let [rows, columns] = two_sides(dense.shape())?;
        check_size(&dense, held)?;
        check_chunk_grid(&dense, &name)?;
        let chunk_rows = dense.chunks().and_then(|sides| sides.first().map(|&rows| rows as usize));
        return Ok(Matrix { rows, columns, storage: Storage::Dense { values: Box::new(dense), chunk_rows } });
    };
    let encoding =
        group.attribute("encoding-type").and_then(|text| text.read_string()).map_err(unreadable)?;
    if !matches!(encoding.as_str(), "csr_matrix" | "csc_matrix") {
        return Err(Cause::Unsupported(format!("{name:?} is stored as {encoding:?}; save it as an array")));
    }
    let shape = group.attribute("shape").and_then(|shape| shape.read_1d::<Number>()).map_err(unreadable)?;
    let [rows, columns] = two_sides(&shape.iter().map(|side| side.0 as u64).collect::<Vec<_>>())?;
    let storage = if encoding == "csr_matrix" {
        Storage::ByRow(sparse(&group, [rows, columns], held)?)
    } else {
        Storage::ByColumn(sparse(&group, [columns, rows], held)?)
    };
    Ok(Matrix { rows, columns, storage })
}

/// HDF5 numbers the chunks of a bounded matrix on the grid of its greatest shape, but hdf5-reader 0.13 on that of its
/// present shape, and so misplaces them where the grids differ.
fn check_chunk_grid(dense: &Dataset, name: &str) -> Result<(), Cause> {
    let chunks = dense.chunks().unwrap_or_default();
    let (&[rows, columns], Some(&[most_rows, most_columns]), &[chunk_rows, chunk_columns, ..]) =
        (dense.shape(), dense.max_dims(), &chunks[..])
    else {
        return Ok(());
    };
    let across = |columns: u64| columns.div_ceil(u64::from(chunk_columns).max(1));
    let is_bounded = most_rows != u64::MAX && most_columns != u64::MAX;
    if is_bounded && rows > chunk_rows.into() && across(most_columns) != across(columns) {
        return Err(Cause::Unsupported(format!(
            "{name:?} has a maxshape wider than its shape, which cannot be read; \
             read the file with anndata and write it again"
        )));
    }
    Ok(())
}

fn variables(parent: &Group, count: usize) -> Result<Option<Vec<Column>>, Cause> {
    let var = Frame::open(parent, "var")?;
    let Some(names) = var.index()? else { return Ok(None) };
    if names.len() != count {
        return Err(malformed(format!(
            "\"var\" has {} rows where the matrix has {count} columns",
            names.len()
        )));
    }
    let first_of = |wanted: &[&str]| {
        let find = |wanted: &&str| var.names().iter().position(|name| name.eq_ignore_ascii_case(wanted));
        wanted.iter().find_map(find).map_or(Ok(Vec::new()), |place| var.column(place))
    };
    Ok(Some(features(names, first_of(&SYMBOL_COLUMNS)?, first_of(&["feature_types"])?)))
}
