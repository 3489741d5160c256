//! Files to arrays and back. This crate knows no mathematics.
//!
//! Formats are recognised by content, gzipped or not. Every [`Error`] names the file, the place and the cause.
//!
//! | To read | Use |
//! |---|---|
//! | A table of cells or points (CSV, TSV, NPY, FCS, h5ad, a mesh's vertices) | [`read_table`]; [`TableFile`] to choose columns or stream |
//! | A sample sheet | [`Sheet`] |
//! | FCS keywords, stored values, spillover | [`Fcs`] |
//! | An array of any shape (NPY, IDX) | [`read_array`] |
//! | Some rows of an `.h5ad` matrix, a layer, `obs` | [`AnnData`] |
//! | A mesh or point cloud (PLY, OBJ, OFF, XYZ) | [`read_shape`] |
//! | A WAV recording; a PNG or JPEG image | [`read_wav`]; [`read_image`] |
//!
//! [`write_csv`], [`CsvWriter`], [`write_npy`] and [`write_ply`] write to anything; an [`Output`] makes that atomic.
//!
//! ```
//! use mscat_formats::{Output, TableFile, write_csv};
//! use mscat_formats::ndarray::array;
//!
//! let path = std::env::temp_dir().join(format!("cells-{}.csv", std::process::id()));
//! let mut output = Output::create(&path)?;
//! write_csv(&mut output, &["CD4", "CD8"], array![[0.5, 2.0], [1.5, 3.0]].view())?;
//! output.commit()?;
//!
//! let file = TableFile::open(&path)?;
//! let cd8 = file.find("cd8")?;
//! assert_eq!(file.read(&[cd8], &[])?.values, array![[2.0], [3.0]]);
//! std::fs::remove_file(path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anndata;
mod array;
mod binary;
mod column;
mod delimited;
mod error;
mod fcs;
mod image;
mod input;
mod limits;
mod memory;
mod output;
mod rows;
mod scalar;
mod shape;
mod sheet;
mod simd;
mod table;
mod wav;
mod write;

pub use anndata::{AnnData, Slot};
pub use array::read_array;
pub use column::Column;
pub use error::{Cause, Error, Place, Result};
pub use fcs::{Channel, Fcs, Spillover};
pub use image::read_image;
pub use input::{Format, extension, read_bytes};
pub use limits::{MAX_EXPANSION, MAX_VALUES};
pub use output::{Output, same_file};
pub use shape::{Shape, read_shape, write_ply};
pub use sheet::{Sheet, read_lines};
pub use table::{Table, TableFile, TextColumn, read_table};
pub use wav::{Recording, read_wav};
pub use write::{CsvWriter, NpyElement, write_csv, write_npy};

// Callers need the same versions of these.
pub use ndarray;
