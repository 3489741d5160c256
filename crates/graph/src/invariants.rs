//! Signals that describe how a shape lies in space, and that no rigid motion or mirroring changes.

use mscat_progress::{Meter, Stage, Watchable};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::Error;
use crate::locations::require_finite;
use crate::patches::{Patch, patches};
use crate::space::{Vector, dot, length, minus, plus, principal_axes, times};

/// The radii of the neighbourhoods, as shares of the root mean square distance from the centroid.
const RADII: [f64; 4] = [0.15, 0.3, 0.6, 1.2];
const GLOBAL: [&str; 4] = ["radius", "axis1", "axis2", "axis3"];
const LOCAL: [&str; 5] = ["extent1", "extent2", "extent3", "offset", "outward"];
const COUNT: usize = GLOBAL.len() + RADII.len() * LOCAL.len();
const MOST_PATCHES: usize = 1024;
/// Principal axes are blended if their variances differ by less than about this share of their sum.
const BLEND: f64 = 0.1;
/// A smaller variance is that of a flat shape, and mostly rounding.
const FLAT: f64 = 1e-8;
/// Points whose neighbourhoods are summed together, in vectors.
const LANES: usize = 8;
/// The points that one thread takes at a time.
const STRIPE: usize = 32 * LANES;

/// The name of each column of [`rigid_invariants`].
pub fn rigid_invariant_names() -> Vec<String> {
    let local = RADII.iter().flat_map(|radius| LOCAL.map(|name| format!("{name}@{radius}")));
    GLOBAL.map(String::from).into_iter().chain(local).collect()
}

/// One row for each point of a shape in two or three dimensions. `masses` is the area that each point stands for.
///
/// | Columns | Value |
/// |---|---|
/// | `radius` | The distance from the centroid. Only this column depends on the shape's size |
/// | `axis1` to `axis3` | That distance along each principal axis, the longest first |
/// | `extent1@R` to `extent3@R` | The deviation, along each axis, of the part of the shape within about R |
/// | `offset@R` | The distance to that part's centroid. At a small R it measures mean curvature |
/// | `outward@R` | How far that centroid lies away from the shape's own |
///
/// The last three are integral invariants, in the sense of Manay and others (2006). Axes of nearly equal variance
/// could swap or turn at a touch, so their squares are averaged.
///
/// # Errors
/// If the points are not finite, have over three columns, or all stand at one location.
///
/// # Panics
/// If there are masses, but not one per point.
pub fn rigid_invariants<'a>(
    points: impl Watchable<ArrayView2<'a, f64>>,
    masses: Option<&[f64]>,
) -> Result<Array2<f64>, Error> {
    let (points, watcher) = points.split();
    let masses = masses.map_or_else(|| vec![1.0; points.nrows()], <[f64]>::to_vec);
    assert_eq!(masses.len(), points.nrows(), "one mass per point");
    let total: f64 = masses.iter().sum();
    let masses: Vec<f64> = masses.iter().map(|mass| mass / total).collect();
    let frame = Frame::new(points, &masses)?;
    let patches = patches(&frame.points, &masses, MOST_PATCHES, watcher)?;

    let meter = Meter::start(watcher, Stage::Searching, masses.len())?;
    let mut rows = vec![[0.0; COUNT]; masses.len()];
    rows.par_chunks_mut(STRIPE).zip(frame.points.par_chunks(STRIPE)).try_for_each(|(rows, points)| {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (rows, points) in rows.chunks_mut(LANES).zip(points.chunks(LANES)) {
                    frame.describe(points, &patches, rows);
                }
            },
        );
        meter.advance(points.len())
    })?;
    Ok(Array2::from_shape_vec((rows.len(), COUNT), rows.into_flattened()).expect("the rows are whole"))
}

/// A shape on its principal axes, with a root mean square radius of 1.
struct Frame {
    points: Vec<Vector>,
    /// The radius that it had.
    size: f64,
    /// For each axis, the share of every axis in it.
    blends: [Vector; 3],
}

impl Frame {
    fn new(points: ArrayView2<f64>, masses: &[f64]) -> Result<Self, Error> {
        if !(1..=3).contains(&points.ncols()) {
            return Err(Error::NotSpatial { columns: points.ncols() });
        }
        let padded =
            |row: ndarray::ArrayView1<f64>| [0, 1, 2].map(|axis| row.get(axis).copied().unwrap_or(0.0));
        let mut points: Vec<Vector> = points.outer_iter().map(padded).collect();
        require_finite(points.as_flattened(), 3)?;
        if points.iter().all(|point| *point == points[0]) {
            return Err(Error::TooFewLocations { found: points.len().min(1), needed: 2 });
        }
        let mean = |points: &[Vector], of: fn(Vector) -> Vector| {
            points.iter().zip(masses).map(|(&point, &mass)| times(of(point), mass)).fold([0.0; 3], plus)
        };
        let squares = |point: Vector| point.map(|x| x * x);
        let centroid = mean(&points, |point| point);
        points.iter_mut().for_each(|point| *point = minus(*point, centroid));
        let variance: f64 = mean(&points, squares).iter().sum();
        if !variance.is_normal() {
            return Err(Error::OutOfRange { what: "the shape's size" });
        }
        let size = variance.sqrt();
        let axes = principal_axes(masses.iter().zip(&points).map(|(&mass, &point)| (mass / variance, point)));
        points.iter_mut().for_each(|point| *point = axes.map(|axis| dot(axis, *point) / size));

        let variances = mean(&points, squares).map(|variance| variance.max(FLAT));
        let blends = variances.map(|own| {
            let shares = variances.map(|other| (-((own - other) / (BLEND * (own + other))).powi(2)).exp());
            times(shares, shares.iter().sum::<f64>().recip())
        });
        Ok(Self { points, size, blends })
    }

    /// The roots of some squares along the axes, once they are blended.
    fn along_axes(&self, squares: Vector) -> Vector {
        self.blends.map(|shares| dot(shares, squares).max(FLAT).sqrt())
    }

    /// Fills the rows of up to [`LANES`] points.
    #[inline(always)]
    fn describe(&self, points: &[Vector], patches: &[Patch], rows: &mut [[f64; COUNT]]) {
        for (row, &point) in rows.iter_mut().zip(points) {
            row[0] = self.size * length(point);
            row[1..GLOBAL.len()].copy_from_slice(&self.along_axes(point.map(|x| x * x)));
        }
        for (index, radius) in RADII.into_iter().enumerate() {
            let Sums { masses, offsets, squares } = Sums::around(points, patches, radius);
            for (lane, (row, &point)) in rows.iter_mut().zip(points).enumerate() {
                let mass = masses[lane].max(f64::MIN_POSITIVE);
                let offset = offsets.map(|sums| sums[lane] / mass / radius);
                let variances =
                    minus(squares.map(|sums| sums[lane] / mass / radius / radius), offset.map(|x| x * x));
                let [first, second, third] = self.along_axes(variances);
                let values = [first, second, third, length(offset), dot(offset, point)];
                row[GLOBAL.len() + index * LOCAL.len()..][..LOCAL.len()].copy_from_slice(&values);
            }
        }
    }
}

/// The mass near each of some points, and its first and second moments about that point along each axis.
#[derive(Default)]
struct Sums {
    masses: [f64; LANES],
    offsets: [[f64; LANES]; 3],
    squares: [[f64; LANES]; 3],
}

impl Sums {
    /// The weight is `(1 - d² / 8R²)⁸`, which is close to `exp(-d² / R²)` and needs only products.
    #[inline(always)]
    fn around(points: &[Vector], patches: &[Patch], radius: f64) -> Self {
        let centres: [[f64; LANES]; 3] =
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| points[lane.min(points.len() - 1)][axis]));
        let sharpness = (8.0 * radius * radius).recip();
        let mut sums = Self::default();
        for patch in patches {
            #[allow(clippy::needless_range_loop, reason = "one index over many arrays is what vectorises")]
            for lane in 0..LANES {
                let gap = minus(patch.centre, [centres[0][lane], centres[1][lane], centres[2][lane]]);
                let weight = patch.mass * (1.0 - sharpness * dot(gap, gap)).max(0.0).powi(8);
                sums.masses[lane] += weight;
                for (axis, gap) in gap.into_iter().enumerate() {
                    sums.offsets[axis][lane] += weight * gap;
                    sums.squares[axis][lane] += weight * (gap * gap + patch.variances[axis]);
                }
            }
        }
        sums
    }
}
