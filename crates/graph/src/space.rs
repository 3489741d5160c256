//! Arithmetic in three dimensions.

use ndarray::ArrayView2;

use crate::Error;
use crate::locations::{EXTENT_EXPONENT, Locations};
use crate::tree::KdTree;

pub(crate) type Vector = [f64; 3];

pub(crate) fn plus(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

pub(crate) fn minus(a: Vector, b: Vector) -> Vector {
    plus(a, times(b, -1.0))
}

pub(crate) fn times(a: Vector, factor: f64) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// Zero stays zero.
pub(crate) fn unit(a: Vector) -> Vector {
    times(a, length(a).max(f64::MIN_POSITIVE).recip())
}

pub(crate) fn require_spatial(points: ArrayView2<f64>) -> Result<(), Error> {
    if points.ncols() == 3 { Ok(()) } else { Err(Error::NotSpatial { columns: points.ncols() }) }
}

/// The rows of an array of three columns, which must be finite.
pub(crate) fn to_vectors(rows: ArrayView2<f64>) -> Result<Vec<Vector>, Error> {
    let vectors: Vec<Vector> = rows.outer_iter().map(|row| [row[0], row[1], row[2]]).collect();
    crate::locations::require_finite(vectors.as_flattened(), 3)?;
    Ok(vectors)
}

/// The tree of a surface's points, and their locations scaled to an extent near 1.
pub(crate) fn index_surface(points: ArrayView2<f64>) -> Result<(KdTree, Vec<Vector>), Error> {
    require_spatial(points)?;
    let tree = KdTree::new(Locations::new(points, 3)?);
    let shrink = 2f64.powi(-EXTENT_EXPONENT);
    let position = |location| std::array::from_fn(|axis| tree.cloud.point(location)[axis] * shrink);
    let positions = (0..tree.cloud.len()).map(position).collect();
    Ok((tree, positions))
}

/// The eigenvectors of the sum of `weight × v vᵀ`, from the largest eigenvalue to the smallest.
///
/// There is one such problem per point, and at this size cyclic Jacobi rotations beat a general solver.
pub(crate) fn principal_axes(weighted: impl Iterator<Item = (f64, Vector)>) -> [Vector; 3] {
    let mut matrix = [[0.0; 3]; 3];
    for (weight, vector) in weighted {
        for (row, component) in matrix.iter_mut().zip(vector) {
            *row = plus(*row, times(vector, weight * component));
        }
    }
    let negligible = f64::EPSILON * (matrix[0][0] + matrix[1][1] + matrix[2][2]);
    let mut axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    // Convergence is quadratic, and four sweeps nearly always suffice.
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * 8) {
        if matrix[p][q].abs() <= negligible {
            continue;
        }
        let slope = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
        let tangent = slope.signum() / (slope.abs() + (slope * slope + 1.0).sqrt());
        let cos = (tangent * tangent + 1.0).sqrt().recip();
        let sin = tangent * cos;
        for rows in [&mut matrix, &mut axes] {
            (rows[p], rows[q]) = (
                minus(times(rows[p], cos), times(rows[q], sin)),
                plus(times(rows[p], sin), times(rows[q], cos)),
            );
        }
        for row in &mut matrix {
            (row[p], row[q]) = (cos * row[p] - sin * row[q], sin * row[p] + cos * row[q]);
        }
    }
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| matrix[b][b].total_cmp(&matrix[a][a]));
    order.map(|axis| axes[axis])
}
