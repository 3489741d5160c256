//! The input that any method can take.

use ndarray::ArrayView2;

use crate::error::Error;
use crate::mesh::Mesh;

/// Points, one per row, with the triangles between them if they are a mesh.
#[derive(Clone, Copy, Debug)]
pub struct Cloud<'a> {
    /// The coordinates.
    pub points: ArrayView2<'a, f64>,
    /// Rows of `points`. Only the mesh method reads them.
    pub triangles: &'a [[usize; 3]],
}

impl<'a> From<ArrayView2<'a, f64>> for Cloud<'a> {
    fn from(points: ArrayView2<'a, f64>) -> Self {
        Self { points, triangles: &[] }
    }
}

impl Cloud<'_> {
    /// The mesh of its triangles.
    ///
    /// # Errors
    /// As [`Mesh::new`].
    pub fn mesh(&self) -> Result<Mesh, Error> {
        Mesh::new(self.points, self.triangles.iter().copied())
    }
}
