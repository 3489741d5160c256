//! Meshes and point clouds.
//!
//! The parsers are our own because vertex order matters here: signals are matched to vertices by row.

mod mesh;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;
mod weld;
mod words;
mod xyz;

use std::path::Path;

pub use self::mesh::Shape;
pub use self::ply::write_ply;
pub use self::weld::Welded;
use crate::dialect::Dialect;
use crate::error::{InFile, Result};
use crate::format::{Format, extension};
use crate::input::Input;

/// Reads a PLY, OBJ, OFF, STL or XYZ file as it is stored. An STL file has three vertices per triangle.
pub fn read_shape(path: impl AsRef<Path>) -> Result<Shape> {
    let input = Input::open(path.as_ref())?.expect(Format::Shape, "a PLY, OBJ, OFF, STL or XYZ file")?;
    from_input(input, &Dialect::default())
}

pub(crate) fn from_input(input: Input, dialect: &Dialect) -> Result<Shape> {
    let path = &input.path.clone();
    let bytes = input.whole_text()?;
    let parse = match extension(path).as_str() {
        "xyz" => return xyz::parse(bytes, path, dialect),
        "stl" => stl::parse,
        _ if bytes.starts_with(b"ply") => ply::parse,
        "obj" if !bytes.starts_with(b"OFF") => obj::parse,
        "ply" if !bytes.starts_with(b"OFF") => ply::parse,
        _ => off::parse,
    };
    parse(&bytes, path)?.triangulated().in_file(path)
}
