//! SHOT descriptors (Tombari, Salti and Di Stefano, 2010).

use mscat_progress::{Watchable, Watcher};
use ndarray::{Array2, ArrayView2, Axis};
use pulp::{Simd, WithSimd};

use crate::assemble::estimate_links;
use crate::error::{Error, require, require_positive};
use crate::locations::EXTENT_EXPONENT;
use crate::search::{Neighbour, Reach};
use crate::simd::eighths_of_a_turn;
use crate::space::{Vector, cross, dot, index_surface, minus, plus, principal_axes, times, to_vectors, unit};
use crate::tree::KdTree;

const AZIMUTHS: usize = 8;
/// Two elevations by two shells.
const LAYERS: usize = 4;
const BINS: usize = 11;
/// The number of values in a SHOT descriptor.
pub const SHOT_LENGTH: usize = AZIMUTHS * LAYERS * BINS;
/// The most pairs of neighbours, which take several minutes.
const MOST_VOTES: usize = 50_000_000_000;
/// Neighbours whose votes are worked out together, in vectors.
const BLOCK: usize = 64;
/// A neighbour nearer to a plane than this share of the radius is on neither side of it.
const ON_PLANE: f64 = 1e-9;

/// One descriptor per point: histograms of how the normals within `radius` lean, in 32 parts of the ball
/// round it. Neither the order of the rows nor a rigid motion changes it, except where a neighbourhood
/// is so symmetric that it has no preferred axes. Repeated points count once.
///
/// Value `((azimuth × 2 + elevation) × 2 + shell) × 11 + bin` holds the votes for that part and bin. Each
/// descriptor has unit length, or is zero if the point has fewer than three neighbours.
///
/// # Errors
/// If the points or normals are not finite rows of three, or `radius` is not positive, gives no point a
/// descriptor or holds over 5 × 10¹⁰ pairs of points.
pub fn shot<'a>(
    points: impl Watchable<ArrayView2<'a, f64>>,
    normals: ArrayView2<f64>,
    radius: f64,
) -> Result<Array2<f64>, Error> {
    let (points, watcher) = points.split();
    require_positive("the SHOT radius", radius)?;
    let (tree, positions) = index_surface(points)?;
    if normals.dim() != points.dim() {
        return Err(Error::NormalsShape {
            rows: normals.nrows(),
            columns: normals.ncols(),
            points: points.nrows(),
        });
    }
    let mut sums = vec![[0.0; 3]; positions.len()];
    for (normal, &location) in to_vectors(normals)?.into_iter().zip(&tree.cloud.location_of) {
        sums[location as usize] = plus(sums[location as usize], normal);
    }
    let normals: Vec<Vector> = sums.into_iter().map(unit).collect();
    describe(&tree, &positions, &normals, radius, watcher)
}

/// The descriptor of each row, given the position and normal of each location.
fn describe(
    tree: &KdTree,
    positions: &[Vector],
    normals: &[Vector],
    radius: f64,
    watcher: Watcher,
) -> Result<Array2<f64>, Error> {
    let reach = radius * tree.cloud.scale;
    let votes = estimate_links(&tree.cloud, |_, _, distance2| distance2 <= reach * reach);
    require(
        votes <= MOST_VOTES,
        "the SHOT radius",
        radius,
        "narrow enough to hold at most 5e10 pairs of points",
    )?;
    let radii_per_unit = 2f64.powi(EXTENT_EXPONENT) / reach;
    let descriptors = tree.map(Reach::Within(&|_| reach * reach), watcher, |centre, found| {
        let support = Support { positions, normals, radii_per_unit, centre, found };
        if found.len() > 3 { pulp::Arch::new().dispatch(support) } else { [0.0; SHOT_LENGTH] }
    })?;
    let described = descriptors.as_flattened().iter().any(|&value| value > 0.0);
    require(described, "the SHOT radius", radius, "wide enough to hold three neighbours")?;
    let locations: Vec<usize> = tree.cloud.location_of.iter().map(|&location| location as usize).collect();
    Ok(ArrayView2::from(descriptors.as_slice()).select(Axis(0), &locations).mapv(f64::from))
}

/// The ball round one location.
struct Support<'a> {
    positions: &'a [Vector],
    normals: &'a [Vector],
    radii_per_unit: f64,
    centre: usize,
    found: &'a [Neighbour],
}

/// Votes by the azimuth and bin just below them. A cell holds the shares of the two azimuths, two bins
/// and four layers round its votes, so that a vote is one vector addition.
type Histogram = [[[[f32; LAYERS]; 4]; BINS]; AZIMUTHS];

impl WithSimd for Support<'_> {
    type Output = [f32; SHOT_LENGTH];

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let (mut offsets, mut others) =
            (Vec::with_capacity(self.found.len()), Vec::with_capacity(self.found.len()));
        for other in
            self.found.iter().map(|near| near.location as usize).filter(|&other| other != self.centre)
        {
            offsets
                .push(times(minus(self.positions[other], self.positions[self.centre]), self.radii_per_unit));
            others.push(other);
        }
        let [x, _, z] =
            principal_axes(offsets.iter().map(|&offset| (1.0 - dot(offset, offset).sqrt(), offset)));
        let [x, z] = [x, z].map(|axis| toward_majority(axis, &offsets, self.normals[self.centre]));
        let y = cross(z, x);

        let mut histogram: Histogram = [[[[0.0; LAYERS]; 4]; BINS]; AZIMUTHS];
        let mut local = [[0.0; BLOCK]; 4];
        for (offsets, others) in offsets.chunks(BLOCK).zip(others.chunks(BLOCK)) {
            for (lane, (&offset, &other)) in offsets.iter().zip(others).enumerate() {
                local[0][lane] = dot(offset, x) as f32;
                local[1][lane] = dot(offset, y) as f32;
                local[2][lane] = dot(offset, z) as f32;
                local[3][lane] = dot(self.normals[other], z) as f32;
            }
            vote(&local, offsets.len(), &mut histogram);
        }
        descriptor(&histogram)
    }
}

/// Signs an axis toward most of the offsets; on a tie, toward their sum; on a flat patch, along `normal`.
#[inline(always)]
fn toward_majority(axis: Vector, offsets: &[Vector], normal: Vector) -> Vector {
    let heights = offsets.iter().map(|&offset| dot(offset, axis));
    let majority: i32 =
        heights.clone().map(|height| i32::from(height > ON_PLANE) - i32::from(height < -ON_PLANE)).sum();
    let lean =
        if majority != 0 { majority.into() } else { heights.sum::<f64>() + ON_PLANE * dot(normal, axis) };
    times(axis, lean.signum())
}

/// Casts the first `count` votes of a block, given as local x, y, z and the cosine of the normal.
#[inline(always)]
fn vote([x, y, z, cosine]: &[[f32; BLOCK]; 4], count: usize, histogram: &mut Histogram) {
    // Each coordinate is measured in cells from the centre of the first.
    let [mut azimuth, mut upper, mut outer, mut bin] = [[0.0; BLOCK]; 4];
    for lane in 0..BLOCK {
        let level2 = x[lane] * x[lane] + y[lane] * y[lane];
        azimuth[lane] = eighths_of_a_turn(y[lane], x[lane]) + (AZIMUTHS as f32 - 0.5);
        upper[lane] = (eighths_of_a_turn(z[lane], level2.sqrt()) / 2.0 + 0.5).clamp(0.0, 1.0);
        outer[lane] = (2.0 * (level2 + z[lane] * z[lane]).sqrt() - 0.5).clamp(0.0, 1.0);
        bin[lane] = ((cosine[lane] + 1.0) * (BINS as f32 / 2.0) - 0.5).clamp(0.0, BINS as f32 - 1.0);
    }
    for lane in 0..count {
        let cell = &mut histogram[azimuth[lane] as u8 as usize % AZIMUTHS][bin[lane] as u8 as usize];
        let layers = shares(upper[lane], outer[lane]);
        for (sums, corner) in cell.iter_mut().zip(shares(azimuth[lane].fract(), bin[lane].fract())) {
            *sums = std::array::from_fn(|layer| sums[layer] + corner * layers[layer]);
        }
    }
}

/// Bilinear weights of a square's corners.
#[inline(always)]
fn shares(major: f32, minor: f32) -> [f32; 4] {
    [(1.0 - major) * (1.0 - minor), (1.0 - major) * minor, major * (1.0 - minor), major * minor]
}

#[inline(always)]
fn descriptor(histogram: &Histogram) -> [f32; SHOT_LENGTH] {
    let mut values = [0.0; SHOT_LENGTH];
    for (azimuth, cells) in histogram.iter().enumerate() {
        for (bin, cell) in cells.iter().enumerate() {
            for (corner, sums) in cell.iter().enumerate() {
                let (azimuth, bin) = ((azimuth + corner / 2) % AZIMUTHS, (bin + corner % 2).min(BINS - 1));
                for (layer, sum) in sums.iter().enumerate() {
                    values[(azimuth * LAYERS + layer) * BINS + bin] += sum;
                }
            }
        }
    }
    let norm = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    values.map(|value| value / norm)
}
