//! Triangle meshes: their cotangent Laplacian and their normals.

use ndarray::{Array2, ArrayView2};
use sprs::TriMat;

use crate::normals::{Patch, Vote, orient};
use crate::space::{Vector, cross, dot, length, minus, plus, require_spatial, times, to_vectors, unit};
use crate::{Error, Laplacian, Stiffness};

/// A triangle whose height is below this share of its longest side has cotangents that are mostly rounding.
const FLATTEST: f64 = 1e-12;

/// Triangles on vertices in three dimensions. The surface may be open, non-manifold or in several
/// parts, and its faces may be wound either way.
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vector>,
    faces: Vec<[usize; 3]>,
}

impl Mesh {
    /// Checks a mesh whose faces count vertices from 0. A face that names a vertex twice covers
    /// nothing, and is dropped.
    ///
    /// # Errors
    /// If the vertices are not finite points in three dimensions, an index is out of range, or no face is left.
    pub fn new(
        vertices: ArrayView2<f64>,
        faces: impl IntoIterator<Item = [usize; 3]>,
    ) -> Result<Self, Error> {
        require_spatial(vertices)?;
        let vertices = to_vectors(vertices)?;
        let mut faces: Vec<[usize; 3]> = faces.into_iter().collect();
        if let Some(at) = faces.as_flattened().iter().position(|&index| index >= vertices.len()) {
            let index = faces.as_flattened()[at];
            return Err(Error::IndexOutOfRange { face: at / 3, index, vertices: vertices.len() });
        }
        faces.retain(|[a, b, c]| a != b && b != c && c != a);
        if faces.is_empty() { Err(Error::NoFaces) } else { Ok(Self { vertices, faces }) }
    }

    /// The vertices, one per row.
    pub fn vertices(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from(self.vertices.as_slice())
    }

    /// The corners of each triangle.
    pub fn faces(&self) -> &[[usize; 3]] {
        &self.faces
    }

    /// Cotangent stiffness (Pinkall and Polthier, 1993), with a third of each face's area as mass at each of its
    /// corners. On an open surface this is the Laplacian with no flux across the boundary.
    ///
    /// # Errors
    /// If a face has no area, or a vertex is in no face and so has no mass.
    pub fn laplacian(&self) -> Result<Laplacian, Error> {
        let count = self.vertices.len();
        let mut masses = vec![0.0; count];
        let mut edges = TriMat::with_capacity((count, count), 3 * self.faces.len() + count);
        for &corners in &self.faces {
            let sides = sides(corners.map(|corner| self.vertices[corner]));
            let size = magnitude(&sides);
            let sides = sides.map(|side| times(side, size.recip()));
            let twice_area = length(cross(sides[0], sides[1]));
            if twice_area <= FLATTEST {
                return Err(Error::DegenerateFace { corners });
            }
            let mass = twice_area / 6.0 * size * size;
            if !mass.is_normal() {
                return Err(Error::OutOfRange { what: "the areas of the faces" });
            }
            for (corner, left, right) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
                let cotangent = -dot(sides[left], sides[right]) / twice_area;
                edges.add_triplet(corners[left], corners[right], cotangent / 2.0);
                masses[corners[corner]] += mass;
            }
        }
        if let Some(index) = masses.iter().position(|&mass| mass == 0.0) {
            return Err(Error::UnreferencedVertex { index });
        }
        // The diagonal's value is ignored, but it must be stored.
        (0..count).for_each(|vertex| edges.add_triplet(vertex, vertex, 1.0));
        let one_sided = edges.to_csr::<usize>();
        let mut stiffness = Stiffness::Sparse(&one_sided + &one_sided.transpose_view().to_csr());
        stiffness.subtract_from_degrees(1.0)?;
        Ok(Laplacian { stiffness, masses })
    }

    /// Unit normals at the vertices: the area-weighted mean over their faces, after turning the faces of
    /// each part to agree and to face outward. A vertex in no face gets zeros.
    pub fn normals(&self) -> Array2<f64> {
        let shrink = magnitude(&self.vertices).recip();
        let mut patches = Vec::with_capacity(self.faces.len());
        let mut edges = Vec::with_capacity(3 * self.faces.len());
        for (face, &corners) in (0..).zip(&self.faces) {
            let points = corners.map(|corner| times(self.vertices[corner], shrink));
            let [first, second, _] = sides(points);
            let (normal, centre) =
                (cross(first, second), times(points.into_iter().fold([0.0; 3], plus), 1.0 / 3.0));
            patches.push(Patch { centre, normal: unit(normal), area: length(normal) });
            let [a, b, c] = corners;
            edges.extend(
                [(a, b), (b, c), (c, a)].map(|(from, to)| ((from.min(to), from.max(to)), from < to, face)),
            );
        }
        edges.sort_unstable();
        // Two faces agree if they run along their common edge in opposite directions.
        let votes = edges.chunk_by(|a, b| a.0 == b.0).filter_map(|shared| match shared {
            [a, b] => Some(Vote { pair: [a.2, b.2], agreement: if a.1 == b.1 { -1.0 } else { 1.0 } }),
            _ => None,
        });
        orient(&mut patches, votes.collect());

        let mut sums = vec![[0.0; 3]; self.vertices.len()];
        for (corners, patch) in self.faces.iter().zip(&patches) {
            corners.iter().for_each(|&at| sums[at] = plus(sums[at], times(patch.normal, patch.area)));
        }
        sums.into_iter().map(unit).collect::<Vec<_>>().into()
    }
}

/// The side opposite each corner, all running the same way round.
fn sides([a, b, c]: [Vector; 3]) -> [Vector; 3] {
    [minus(c, b), minus(a, c), minus(b, a)]
}

/// The largest coordinate. Dividing by it keeps products in range.
fn magnitude(vectors: &[Vector]) -> f64 {
    vectors.as_flattened().iter().fold(f64::MIN_POSITIVE, |largest, x| largest.max(x.abs()))
}
