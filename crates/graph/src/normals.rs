//! Normals of a bare cloud, and the outward orientation of any surface.

use mscat_progress::{Cancelled, Watchable, Watcher};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::Error;
use crate::components::UnionFind;
use crate::search::{Reach, with_ties};
use crate::space::{Vector, dot, index_surface, length, minus, plus, principal_axes, times, unit};
use crate::tree::KdTree;

/// How many nearest points a tangent plane may be fitted to. Few suit thin parts, such as fingers, and many
/// suit noise, so the best fit is taken. The fewest also vote on orientation.
const NEIGHBOURHOODS: [usize; 3] = [7, 11, 18];

/// A small flat piece of a surface.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub centre: Vector,
    pub normal: Vector,
    /// Up to a factor common to all patches.
    pub area: f64,
}

/// Evidence that the normals of two patches point to the same side (positive) or to opposite sides.
#[derive(Clone, Copy)]
pub(crate) struct Vote {
    pub pair: [u32; 2],
    pub agreement: f64,
}

/// Unit normals of a surface known only by its points, one per row: the direction in which each point's
/// nearest neighbours vary least, turned to agree with its neighbours' and to face outward.
/// The order of the rows does not matter.
///
/// # Errors
/// If the points are not finite, not in three dimensions, or not at three locations or more.
pub fn estimate_normals<'a>(points: impl Watchable<ArrayView2<'a, f64>>) -> Result<Array2<f64>, Error> {
    let (points, watcher) = points.split();
    let (tree, positions) = index_surface(points)?;
    Ok(fit_normals(&tree, &positions, watcher)?)
}

/// Tangent planes by local principal components (Hoppe et al., 1992).
fn fit_normals(tree: &KdTree, positions: &[Vector], watcher: Watcher) -> Result<Array2<f64>, Cancelled> {
    let [fewest, .., most] = NEIGHBOURHOODS;
    let fitted = tree.map(Reach::Nearest(most), watcher, |location, nearest| {
        let centre = positions[location];
        let offsets: Vec<Vector> =
            nearest.iter().map(|near| minus(positions[near.location as usize], centre)).collect();
        let planes = NEIGHBOURHOODS.map(|count| fit_plane(&offsets[..with_ties(nearest, count)]));
        let (normal, _) = planes.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are sizes");
        let farthest = offsets[offsets.len() - 1];
        let voters: Vec<u32> =
            nearest[1..with_ties(nearest, fewest)].iter().map(|near| near.location).collect();
        (Patch { centre, normal, area: dot(farthest, farthest) }, voters)
    })?;
    let (mut patches, neighbours): (Vec<Patch>, Vec<_>) = fitted.into_iter().unzip();
    let pairs = (0..).zip(&neighbours).flat_map(|(a, others)| others.iter().map(move |&b| [a, b]));
    let votes = pairs
        .map(|pair| Vote { pair, agreement: agreement(pair.map(|end| &patches[end as usize])) })
        .collect();
    orient(&mut patches, votes);
    let normals: Vec<Vector> = patches.iter().map(|patch| patch.normal).collect();
    Ok(tree.cloud.by_row(&normals).into())
}

/// The normal of the least-squares plane, and how uncertain its direction is.
fn fit_plane(points: &[Vector]) -> (Vector, f64) {
    let count = points.len() as f64;
    let mean = times(points.iter().copied().fold([0.0; 3], plus), count.recip());
    let [_, across, normal] = principal_axes(points.iter().map(|&point| (1.0, minus(point, mean))));
    let spread = |axis| points.iter().map(|&point| dot(minus(point, mean), axis).powi(2)).sum::<f64>();
    // Points in a line have no spread either way, and the floor makes that a poor fit.
    let floor = f64::EPSILON * points.iter().map(|&point| dot(point, point)).sum::<f64>();
    (normal, (spread(normal) + floor) / (spread(across) + floor) / count)
}

/// Along a circular arc, one normal is the other's mirror image in the plane halfway between them. Unlike
/// a plain dot product, this holds round sharp bends and between facing sheets.
fn agreement([a, b]: [&Patch; 2]) -> f64 {
    let chord = unit(minus(b.centre, a.centre));
    let cosine = dot(a.normal, b.normal) - 2.0 * dot(a.normal, chord) * dot(b.normal, chord);
    // Doubtful pairs should count for little.
    cosine.powi(3)
}

/// Turns normals to agree within each connected part, and then each part to face outward.
pub(crate) fn orient(patches: &mut [Patch], votes: Vec<Vote>) {
    let mut forest = reconcile(patches.len(), votes);
    let parts = forest.components();
    let mut moments = vec![([0.0; 3], f64::MIN_POSITIVE); parts.sizes.len()];
    for (index, (patch, &part)) in patches.iter_mut().zip(&parts.labels).enumerate() {
        if forest.root(index).1 {
            patch.normal = times(patch.normal, -1.0);
        }
        moments[part] =
            (plus(moments[part].0, times(patch.centre, patch.area)), moments[part].1 + patch.area);
    }
    // The outward flux of the position is three times the enclosed volume, and so positive.
    let mut fluxes = vec![0.0; moments.len()];
    for (patch, &part) in patches.iter().zip(&parts.labels) {
        let centroid = times(moments[part].0, moments[part].1.recip());
        // The bias, far above rounding, leaves a flat part facing the way it did.
        let bias = 1e-9 * length(patch.centre);
        fluxes[part] += patch.area * (dot(patch.normal, minus(patch.centre, centroid)) + bias);
    }
    for (patch, &part) in patches.iter_mut().zip(&parts.labels) {
        patch.normal = times(patch.normal, fluxes[part].signum());
    }
}

/// Merges groups of patches in rounds, as Borůvka's algorithm does, each joining the neighbour on which its votes
/// are most decided. Whole borders vote together, so that one misleading pair cannot turn a limb inside out.
fn reconcile(count: usize, mut votes: Vec<Vote>) -> UnionFind {
    let mut forest = UnionFind::new(count);
    loop {
        votes.retain_mut(|vote| {
            let [(a, a_turned), (b, b_turned)] = vote.pair.map(|end| forest.root(end as usize));
            vote.pair = [a.min(b) as u32, a.max(b) as u32];
            vote.agreement *= if a_turned == b_turned { 1.0 } else { -1.0 };
            a != b
        });
        if votes.is_empty() {
            return forest;
        }
        votes.par_sort_by_key(|vote| vote.pair);
        let total =
            |border: &[Vote]| Vote { agreement: border.iter().map(|vote| vote.agreement).sum(), ..border[0] };
        votes = votes.chunk_by(|a, b| a.pair == b.pair).map(total).collect();
        votes.par_sort_by(|a, b| b.agreement.abs().total_cmp(&a.agreement.abs()));
        let mut joined = vec![false; count];
        for vote in &votes {
            let [a, b] = vote.pair.map(|end| end as usize);
            if !(joined[a] && joined[b]) {
                forest.join(a, b, vote.agreement < 0.0);
            }
            (joined[a], joined[b]) = (true, true);
        }
    }
}
