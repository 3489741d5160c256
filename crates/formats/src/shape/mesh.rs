//! A mesh or point cloud in memory.

use ndarray::Array2;

pub(super) type Point = [f64; 3];

/// Points in space, with the triangles between them if the file has faces.
///
/// Exporters often split a surface at its seams, so measure [the welded mesh](Self::welded).
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    /// One row of x, y and z for every vertex, in the file's order, whether or not a face uses it.
    pub points: Array2<f64>,
    /// Rows of `points`. Larger polygons are split into triangles that keep their winding.
    pub triangles: Vec<[usize; 3]>,
}

/// The normal of a triangle, with twice its area as length.
pub(super) fn area_vector(a: Point, b: Point, c: Point) -> Point {
    std::array::from_fn(|axis| {
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])
    })
}
