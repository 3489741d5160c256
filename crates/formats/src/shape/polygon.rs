//! Faces with any number of corners, and their splitting into triangles.

use ndarray::Array2;

use super::mesh::{Point, Shape, area_vector};
use crate::error::{Cause, malformed};

/// Clipping takes time that grows with the square of the corners or faster.
const MAX_CORNERS: usize = 1024;

/// A mesh as its file has it.
#[derive(Default)]
pub(super) struct Polygons {
    pub points: Vec<Point>,
    /// Each face's vertices, counting from 0, one face after another.
    pub corners: Vec<usize>,
    /// Where each face ends in `corners`.
    ends: Vec<usize>,
}

impl Polygons {
    /// A face of one or two corners, which is how OFF and PLY files hold points and edges, gives no triangle.
    pub fn end_face(&mut self) {
        self.ends.push(self.corners.len());
    }

    pub fn triangulated(self) -> Result<Shape, Cause> {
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
            triangulate(face, &self.points, &mut triangles)?;
            start = end;
        }
        Ok(Shape { points: Array2::from(self.points), triangles })
    }
}

/// A count or an index that was stored as any kind of number.
pub(super) fn whole(value: f64) -> Result<usize, Cause> {
    let index = value as usize;
    if index as f64 == value {
        Ok(index)
    } else {
        Err(malformed(format!("{value} is not a count or an index")))
    }
}

/// Clips ears, which is right for concave polygons too.
fn triangulate(face: &[usize], points: &[Point], triangles: &mut Vec<[usize; 3]>) -> Result<(), Cause> {
    if face.len() <= 3 {
        triangles.extend(<[usize; 3]>::try_from(face));
        return Ok(());
    }
    if face.len() > MAX_CORNERS {
        return Err(Cause::TooLarge { limit: MAX_CORNERS as u64, unit: "corners in a face" });
    }
    let normal = face[1..].windows(2).fold([0.0; 3], |sum: Point, edge| {
        let part = area_vector(points[face[0]], points[edge[0]], points[edge[1]]);
        std::array::from_fn(|axis| sum[axis] + part[axis])
    });
    // Positive where a, b and c wind as the whole polygon does.
    let turn = |a: usize, b: usize, c: usize| -> f64 {
        area_vector(points[a], points[b], points[c]).iter().zip(normal).map(|(x, y)| x * y).sum()
    };
    let mut ring = face.to_vec();
    let mut tip = 1;
    while ring.len() > 2 {
        let count = ring.len();
        let corner =
            |tip: usize| [ring[(tip + count - 1) % count], ring[tip % count], ring[(tip + 1) % count]];
        let is_ear = |&tip: &usize| {
            let [a, b, c] = corner(tip);
            let is_inside = |&p: &usize| {
                ![a, b, c].contains(&p)
                    && turn(a, b, p) >= 0.0
                    && turn(b, c, p) >= 0.0
                    && turn(c, a, p) >= 0.0
            };
            turn(a, b, c) > 0.0 && !ring.iter().any(is_inside)
        };
        let Some(ear) = (tip..tip + count).find(is_ear) else {
            // What is left is flat or crosses itself, so no split is better than a fan.
            triangles.extend(ring[1..].windows(2).map(|edge| [ring[0], edge[0], edge[1]]));
            break;
        };
        triangles.push(corner(ear));
        tip = ear % count;
        ring.remove(tip);
    }
    Ok(())
}
