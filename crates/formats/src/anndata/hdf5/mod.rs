//! Annotated matrices in HDF5, read without a system library.

mod file;
mod frame;
mod h5ad;
mod tenx;

use super::contents::Contents;
use super::slot::Slot;
use crate::error::Cause;
use crate::foreign::{AS_H5AD, not_read};
use crate::input::Input;

/// Tells the kinds of HDF5 file apart by what stands at their root.
pub(super) fn open(input: &Input, slot: &Slot) -> Result<Contents, Cause> {
    let piped = || Cause::Unsupported("HDF5 cannot be read gzipped or from a pipe; unpack it".into());
    let held = input.size.ok_or_else(piped)?;
    let root = file::open(&input.path, held)?.root_group().map_err(file::unreadable)?;
    let (groups, arrays) = root.member_names().map_err(file::unreadable)?;
    let has = |name: &str| groups.iter().chain(&arrays).any(|member| member == name);
    let tenx =
        || groups.iter().filter_map(|name| root.group(name).ok()).filter(tenx::is_matrix).collect::<Vec<_>>();
    let name = match () {
        _ if has("mod") => "a MuData (.h5mu) file",
        _ if has("obs") => return h5ad::open(&root, slot, held),
        _ if has("row_attrs") => "a loom file",
        _ if has("assays") => "an h5Seurat file",
        _ => match &tenx()[..] {
            [] => "an HDF5 file that is neither AnnData nor a 10x matrix",
            [matrix] => return slot.expect_x().and_then(|()| tenx::open(matrix, held)),
            _ => "a 10x file with a matrix for each of several genomes",
        },
    };
    Err(not_read(name, AS_H5AD))
}
