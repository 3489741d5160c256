//! A shape cut into a bounded number of patches, so that a sum over all of it costs the same at any resolution.

use mscat_progress::{Cancelled, Watcher, poll};
use rayon::prelude::*;

use crate::space::{Vector, dot, minus, plus, times};

/// The points that one thread takes at a time.
const STRIPE: usize = 1 << 14;

/// Some neighbouring points, by their first two moments.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patch {
    pub mass: f64,
    pub centre: Vector,
    /// Along each axis.
    pub variances: Vector,
}

/// At most `most` patches: the Voronoi cells of a farthest-point sample (Gonzalez, 1985) that starts farthest from the
/// origin. But for ties, they depend neither on the points' order nor on a rotation about the origin.
pub(crate) fn patches(
    points: &[Vector],
    masses: &[f64],
    most: usize,
    watcher: Watcher,
) -> Result<Vec<Patch>, Cancelled> {
    let cells =
        if points.len() <= most { (0..points.len()).collect() } else { cells(points, most, watcher)? };
    let members = || cells.iter().zip(points.iter().zip(masses));
    let mut patches = vec![Patch::default(); most];
    members().for_each(|(&cell, (_, mass))| patches[cell].mass += mass);
    for (&cell, (&point, mass)) in members() {
        let patch = &mut patches[cell];
        patch.centre = plus(patch.centre, times(point, mass / patch.mass));
    }
    for (&cell, (&point, mass)) in members() {
        let patch = &mut patches[cell];
        let squares = minus(point, patch.centre).map(|gap| gap * gap);
        patch.variances = plus(patch.variances, times(squares, mass / patch.mass));
    }
    patches.retain(|patch| patch.mass > 0.0);
    Ok(patches)
}

fn cells(points: &[Vector], count: usize, watcher: Watcher) -> Result<Vec<usize>, Cancelled> {
    let farther = |a: (f64, Vector), b: (f64, Vector)| if b.0 > a.0 { b } else { a };
    let none = (-1.0, [0.0; 3]);
    let mut seed = points.iter().map(|&point| (dot(point, point), point)).fold(none, farther).1;
    // Each point's squared distance to its nearest seed, and that seed's number.
    let mut nearest = vec![(f64::INFINITY, 0); points.len()];
    for cell in 0..count {
        poll(watcher)?;
        let claim = |(points, nearest): (&[Vector], &mut [(f64, usize)])| {
            let mut farthest = none;
            for (&point, nearest) in points.iter().zip(nearest) {
                let gap = minus(point, seed);
                if dot(gap, gap) < nearest.0 {
                    *nearest = (dot(gap, gap), cell);
                }
                if nearest.0 > farthest.0 {
                    farthest = (nearest.0, point);
                }
            }
            farthest
        };
        seed = points
            .par_chunks(STRIPE)
            .zip(nearest.par_chunks_mut(STRIPE))
            .map(claim)
            .reduce(|| none, farther)
            .1;
    }
    Ok(nearest.into_iter().map(|(_, cell)| cell).collect())
}
