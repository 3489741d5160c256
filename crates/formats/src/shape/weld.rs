//! Making one surface of a mesh as exporters save it: split at seams, or with every triangle apart.

use std::collections::{HashMap, HashSet};

use ndarray::{Array2, ArrayView2, Axis};

use super::mesh::{Point, Shape, area_vector};

/// Vertices are one if they lie within this share of the median edge, which covers rounding in the file.
const NEAR: f64 = 1e-4;
/// A face is flat if its height is under about this share of its longest side.
const FLAT: f64 = 1e-10;

/// A mesh in which vertices at one place are one vertex, with the way to and from the file's vertices.
#[derive(Debug, Clone, PartialEq)]
pub struct Welded {
    /// The mesh. Every vertex is in a face, and no face is flat or repeated.
    pub shape: Shape,
    /// For each vertex of `shape`, the first of the file's vertices that it stands for. These rise.
    pub kept: Vec<usize>,
    /// For each of the file's vertices, its row in `shape`; `None` if no face uses its place.
    pub places: Vec<Option<usize>>,
}

impl Welded {
    /// Spreads one row per welded vertex over the file's vertices. A vertex in no face gets zeros.
    pub fn in_file_order<T: Clone + Default>(&self, values: ArrayView2<'_, T>) -> Array2<T> {
        Array2::from_shape_fn((self.places.len(), values.ncols()), |(vertex, column)| {
            self.places[vertex].map_or_else(T::default, |row| values[[row, column]].clone())
        })
    }
}

impl Shape {
    /// Joins the vertices that lie at one place, then drops flat or repeated faces and unused vertices.
    ///
    /// A sound mesh is left as it is, and so is a cloud without faces. A mesh whose every face is flat becomes a cloud.
    ///
    /// # Panics
    /// If a point does not have three coordinates, or a triangle names a vertex that is not there.
    pub fn welded(&self) -> Welded {
        let points: Vec<Point> = self.points.outer_iter().map(|row| [row[0], row[1], row[2]]).collect();
        let firsts = match median_edge(&points, &self.triangles) {
            Some(edge) => first_at_each_place(&points, edge * NEAR),
            None => (0..points.len()).collect(),
        };
        let mut seen = HashSet::with_capacity(self.triangles.len());
        let mut is_new = |mut corners: [usize; 3]| {
            corners.sort_unstable();
            seen.insert(corners)
        };
        let joined = self.triangles.iter().map(|corners| corners.map(|vertex| firsts[vertex]));
        let faces: Vec<_> = joined
            .filter(|&corners| !is_flat(corners.map(|vertex| points[vertex])) && is_new(corners))
            .collect();

        let mut is_used = vec![faces.is_empty(); points.len()];
        faces.as_flattened().iter().for_each(|&vertex| is_used[vertex] = true);
        let kept: Vec<_> =
            (0..points.len()).filter(|&vertex| is_used[vertex] && firsts[vertex] == vertex).collect();
        let mut rows = vec![None; points.len()];
        kept.iter().enumerate().for_each(|(row, &vertex)| rows[vertex] = Some(row));
        let triangles =
            faces.iter().map(|corners| corners.map(|vertex| rows[vertex].expect("used"))).collect();
        Welded {
            shape: Shape { points: self.points.select(Axis(0), &kept), triangles },
            places: firsts.iter().map(|&first| rows[first]).collect(),
            kept,
        }
    }
}

/// The greatest difference along one axis, which neither overflows nor underflows as a square would.
fn distance(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).abs()).fold(0.0, f64::max)
}

fn sides([a, b, c]: [Point; 3]) -> [f64; 3] {
    [distance(a, b), distance(b, c), distance(c, a)]
}

fn median_edge(points: &[Point], triangles: &[[usize; 3]]) -> Option<f64> {
    let lengths = triangles.iter().flat_map(|corners| sides(corners.map(|vertex| points[vertex])));
    let mut lengths: Vec<_> = lengths.filter(|&length| (length * NEAR).is_normal()).collect();
    let middle = lengths.len().checked_sub(1)? / 2;
    Some(*lengths.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// For each point, the first one within `reach` of it, found by spatial hashing.
fn first_at_each_place(points: &[Point], reach: f64) -> Vec<usize> {
    // Cells are wider than the reach, so that most points look into just one.
    // Round coordinates fall in their middle. The bits of a float number any cell, however far out.
    let cell = |coordinate: f64| ((coordinate / (16.0 * reach)).round() + 0.0).to_bits();
    let mut latest_in_cell = HashMap::<[u64; 3], usize>::with_capacity(points.len());
    let mut earlier_in_cell = vec![None; points.len()];
    let mut firsts = Vec::with_capacity(points.len());
    for (vertex, &point) in points.iter().enumerate() {
        let [xs, ys, zs] = point.map(|coordinate| {
            let (low, high) = (cell(coordinate - reach), cell(coordinate + reach));
            std::iter::once(low).chain((high != low).then_some(high))
        });
        let cells = xs.flat_map(|x| ys.clone().map(move |y| (x, y)));
        let cells = cells.flat_map(|(x, y)| zs.clone().map(move |z| [x, y, z]));
        let members =
            |cell| std::iter::successors(latest_in_cell.get(&cell).copied(), |&at| earlier_in_cell[at]);
        let first = cells.flat_map(members).filter(|&other| distance(point, points[other]) <= reach).min();
        if first.is_none() {
            earlier_in_cell[vertex] = latest_in_cell.insert(point.map(cell), vertex);
        }
        firsts.push(first.unwrap_or(vertex));
    }
    firsts
}

fn is_flat(corners: [Point; 3]) -> bool {
    let longest = sides(corners).into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let [a, b, c] =
        corners.map(|point| std::array::from_fn(|axis| (point[axis] - corners[0][axis]) / longest));
    area_vector(a, b, c).iter().all(|component| component.abs() <= FLAT)
}
