//! Every reader and writer, on files made here, on damaged copies of them, and on public data.

mod anndata;
mod arrays;
mod dialects;
mod fcs;
mod folders;
mod foreign;
mod graphs;
mod limits;
mod media;
mod mutation;
mod outputs;
mod shapes;
mod tables;
mod tenx;
mod welding;
mod workbooks;

use std::fmt::Debug;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

/// A temporary file whose name ends in `suffix`.
fn file(suffix: &str, content: impl AsRef<[u8]>) -> TempPath {
    let mut file = tempfile::Builder::new().suffix(suffix).tempfile().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file.into_temp_path()
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn public_data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("MSCAT_DATA").expect("MSCAT_DATA is set")).join(name)
}

#[track_caller]
fn assert_refused<T: Debug>(result: mscat_formats::Result<T>, expected: &str) {
    let error = result.expect_err(expected);
    let message = error.to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    assert!(message.starts_with(&*error.path.to_string_lossy()));
}

/// A file that `tests/fixtures/generate.py` wrote.
fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}
