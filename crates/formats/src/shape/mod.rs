//! Meshes and point clouds.
//!
//! The parsers are our own because vertex order matters here: signals are matched to vertices by row.

mod obj;
mod off;
mod ply;
mod polygon;
mod words;

use std::io::Read;
use std::path::Path;

use ndarray::Array2;

pub use self::ply::write_ply;
use crate::error::{Cause, InFile, Result, malformed};
use crate::input::{Format, Input, extension};
use crate::table::TableFile;

/// Points in space, with the triangles between them if the file has faces.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    /// One row of x, y and z for every vertex, in the file's order, whether or not a face uses it.
    pub points: Array2<f64>,
    /// Rows of `points`. Larger polygons are split into triangles that keep their winding.
    pub triangles: Vec<[usize; 3]>,
}

/// Reads a PLY (ASCII or binary), OBJ, OFF or XYZ file.
pub fn read_shape(path: impl AsRef<Path>) -> Result<Shape> {
    Shape::from_input(Input::open(path.as_ref())?.expect(Format::Shape, "a PLY, OBJ, OFF or XYZ file")?)
}

impl Shape {
    pub(crate) fn from_input(input: Input) -> Result<Self> {
        let path = &input.path.clone();
        let extension = extension(path);
        if extension == "xyz" {
            return Self::from_table(TableFile::from_input(Input { format: Format::Text, ..input })?, path);
        }
        let mut bytes = Vec::new();
        input.text().read_to_end(&mut bytes).in_file(path)?;
        let parse = match extension.as_str() {
            _ if bytes.starts_with(b"ply") => ply::parse,
            "obj" if !bytes.starts_with(b"OFF") => obj::parse,
            "ply" if !bytes.starts_with(b"OFF") => ply::parse,
            _ => off::parse,
        };
        parse(&bytes, path)?.triangulated().in_file(path)
    }

    /// XYZ is a text table. Its other columns hold numberings, normals, colours or intensities.
    fn from_table(table: TableFile, path: &Path) -> Result<Self> {
        let numeric: Vec<_> =
            (0..table.columns().len()).filter(|&index| table.columns()[index].numeric).collect();
        // CloudCompare starts its header with two slashes.
        let is_called = |index: usize, axis| {
            table.columns()[index].name.trim_start_matches('/').eq_ignore_ascii_case(axis)
        };
        let find = |axis| numeric.iter().copied().find(|&index| is_called(index, axis));
        let numeric = ["x", "y", "z"].into_iter().map(find).collect::<Option<_>>().unwrap_or(numeric);
        let too_few = || malformed(format!("XYZ needs three numbers a line, and has {}", numeric.len()));
        let points = table.read(numeric.get(..3).ok_or_else(too_few).in_file(path)?, &[])?.values;
        Ok(Self { points, triangles: Vec::new() })
    }
}

/// A mesh as its file has it.
#[derive(Default)]
struct Polygons {
    points: Vec<[f64; 3]>,
    /// Each face's vertices, counting from 0, one face after another.
    corners: Vec<usize>,
    /// Where each face ends in `corners`.
    ends: Vec<usize>,
}

impl Polygons {
    fn end_face(&mut self) -> Result<(), Cause> {
        let count = self.corners.len() - self.ends.last().unwrap_or(&0);
        if count < 3 {
            return Err(malformed(format!("a face has {count} corners, and needs at least 3")));
        }
        self.ends.push(self.corners.len());
        Ok(())
    }

    fn triangulated(self) -> Result<Shape, Cause> {
        let count = self.points.len();
        if count == 0 {
            return Err(Cause::Empty("vertices"));
        }
        let mut triangles = Vec::with_capacity(self.ends.len());
        let mut start = 0;
        for (&end, number) in self.ends.iter().zip(1..) {
            let face = &self.corners[start..end];
            if let Some(vertex) = face.iter().find(|&&vertex| vertex >= count) {
                return Err(malformed(format!(
                    "face {number} uses vertex {vertex} (counting from 0), but there are {count} vertices"
                )));
            }
            polygon::triangulate(face, &self.points, &mut triangles)?;
            start = end;
        }
        Ok(Shape { points: Array2::from(self.points), triangles })
    }
}

/// A count or an index that was stored as any kind of number.
fn whole(value: f64) -> Result<usize, Cause> {
    let index = value as usize;
    if index as f64 == value {
        Ok(index)
    } else {
        Err(malformed(format!("{value} is not a count or an index")))
    }
}
