//! Files to arrays and back. This crate knows no mathematics.
//!
//! Formats are recognised by content, gzipped or not. Every [`Error`] names the file, the place and the cause.
//!
//! | To read | Use |
//! |---|---|
//! | A table of cells or points (CSV, TSV, xlsx, NPY, FCS, h5ad, 10x) | [`read_table`]; [`TableFile`] to choose columns, stream, or state a [`Dialect`] |
//! | A sample sheet (CSV, TSV, xlsx) | [`Sheet`] |
//! | FCS keywords, stored values, spillover | [`Fcs`] |
//! | An array of any shape (NPY, IDX) | [`read_array`] |
//! | Some rows of an `.h5ad` or 10x matrix, a layer, `obs` | [`AnnData`] |
//! | A mesh or point cloud (PLY, OBJ, OFF, STL, XYZ) | [`read_shape`], then [`Shape::welded`] |
//! | A graph: an edge list or a matrix (text, NPY, Matrix Market) | [`read_graph`] |
//! | Labelled time series (`.ts`) | [`read_ts`] |
//! | A WAV or FLAC recording; a PNG or JPEG image | [`read_recording`]; [`read_image`] |
//!
//! The Cargo features `hdf5`, `excel`, `audio` and `images` are on by default. Without one, its readers are still
//! there, and give an error that names the feature.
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

// Some shared code serves only the readers behind features.
#![cfg_attr(
    not(all(feature = "audio", feature = "excel", feature = "hdf5", feature = "images")),
    allow(dead_code)
)]

mod anndata;
mod array;
mod audio;
mod binary;
mod cell;
mod column;
mod delimited;
mod dialect;
mod error;
mod fcs;
mod folder;
mod foreign;
mod format;
mod graph;
mod image;
mod input;
mod limits;
mod market;
mod memory;
mod output;
mod rows;
mod scalar;
mod shape;
mod sheet;
mod simd;
mod table;
mod ts;
#[cfg(feature = "excel")]
mod workbook;
mod write;

pub use anndata::{AnnData, SYMBOL_COLUMNS, Slot};
pub use array::{array_shape, read_array};
pub use audio::{Recording, read_recording, read_wav};
pub use cell::is_missing;
pub use column::Column;
pub use dialect::{Decimal, Delimiter, Dialect, Header, InvalidDialect};
pub use error::{Cause, Error, Place, Result};
pub use fcs::{Channel, Fcs, Spillover};
pub use folder::{OutputFolder, file_names};
pub use format::{Format, extension};
pub use graph::{Edge, GraphDialect, GraphFile, GraphFormat, read_graph};
pub use image::{read_image, read_image_as_stored};
pub use input::read_bytes;
pub use limits::{MAX_EXPANSION, MAX_VALUES};
pub use output::{Output, same_file};
pub use shape::{Shape, Welded, read_shape, write_ply};
pub use sheet::{Sheet, read_lines};
pub use table::{Table, TableFile, TextColumn, read_table};
pub use ts::{SeriesSet, read_ts};
pub use write::{CsvWriter, NpyElement, write_csv, write_npy};
/// A number that [`write_csv`] takes: `f32` or `f64`.
pub use zmij::Float as CsvNumber;

// Callers need the same versions of these.
pub use ndarray;
