//! Laplacians of point clouds, from a Gaussian kernel of one bandwidth.

use mscat_progress::{Cancelled, Watchable, Watcher, poll};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use sprs::CsMat;

use crate::AdaptiveKernel;
use crate::assemble::{Links, cut, estimate_links, require_room};
use crate::components::UnionFind;
use crate::error::{Error, require, require_count, require_positive};
use crate::locations::Locations;
use crate::search::{Neighbour, Reach};
use crate::tree::{KdTree, LEAF};

/// The most points in a dense matrix, which then takes 3.2 GB.
const MAX_DENSE: usize = 20_000;
/// A kernel with more than one entry in this many is stored dense.
const DENSE_SHARE: usize = 4;
/// Affinities below the tolerance times this are left out of a sparse kernel. Smooth signals on a grid or a curve
/// break the contract at 1e-3.
const FLOOR: f64 = 1e-5;
/// Points within this `d² / ε` are firmly linked.
const FIRM: f64 = 4.0;
/// Past this `d² / ε`, an affinity is lost in rounding beside the diagonal's.
const ROUNDING: f64 = 37.0;
const REMEDY: &str = "lower epsilon, or use fewer points";

/// A symmetric, positive semi-definite matrix whose rows sum to zero.
#[derive(Debug, Clone, PartialEq)]
pub enum Stiffness {
    /// Every entry.
    Dense(Array2<f64>),
    /// Both triangles and the whole diagonal, in compressed rows with sorted indices.
    Sparse(CsMat<f64>),
}

/// The two sides of the eigenproblem `L u = λ M u`, with `M` diagonal.
#[derive(Debug, Clone, PartialEq)]
pub struct Laplacian {
    /// `L`, symmetric to the bit.
    pub stiffness: Stiffness,
    /// The diagonal of `M`, all positive.
    pub masses: Vec<f64>,
}

impl Laplacian {
    /// `L = (D - W) / (εN)` with unit masses, where `W = ε^(-dimension / 2) exp(-d² / ε)`.
    ///
    /// The matrix is sparse where the bandwidth allows. `tolerance` is the relative accuracy wanted of the
    /// heat semigroup, usually 1e-4, and sets how small an affinity must be to be left out.
    ///
    /// # Errors
    /// If a coordinate or a setting is senseless, or the matrix would have over 200 million entries and
    /// over 20,000 rows.
    pub fn paper<'a>(
        points: impl Watchable<ArrayView2<'a, f64>>,
        epsilon: f64,
        dimension: usize,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (points, watcher) = points.split();
        require_count("dimension", dimension)?;
        let mut stiffness = gaussian_kernel(points, epsilon, tolerance, watcher)?;
        let factor = epsilon.powf(-(dimension as f64) / 2.0 - 1.0) / points.nrows() as f64;
        stiffness.subtract_from_degrees(factor)?;
        Ok(Self { stiffness, masses: vec![1.0; points.nrows()] })
    }

    /// `L = 4 (D - W) / ε` and `M = D`, where `W` is `exp(-d² / ε)` divided by the product of its degrees.
    /// The eigenvalues tend to the manifold's, however unevenly it is sampled (Coifman and Lafon, 2006).
    ///
    /// Storage, `tolerance` and errors are as in [`Self::paper`].
    pub fn normalised<'a>(
        points: impl Watchable<ArrayView2<'a, f64>>,
        epsilon: f64,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (points, watcher) = points.split();
        let mut stiffness = gaussian_kernel(points, epsilon, tolerance, watcher)?;
        let shares = stiffness.map_rows(|_, _, values| values.iter().sum::<f64>().recip());
        let masses = stiffness.map_rows(|row, columns, values| {
            columns
                .iter()
                .zip(&mut *values)
                .for_each(|(&column, value)| *value *= shares[row] * shares[column]);
            values.iter().sum()
        });
        stiffness.subtract_from_degrees(4.0 / epsilon)?;
        Ok(Self { stiffness, masses })
    }
}

impl Stiffness {
    /// What `visit` makes of each row's number, columns and values.
    fn map_rows<T: Send>(&mut self, visit: impl Fn(usize, &[usize], &mut [f64]) -> T + Sync) -> Vec<T> {
        match self {
            Self::Dense(matrix) => {
                let columns: Vec<usize> = (0..matrix.ncols()).collect();
                let rows = matrix.as_slice_mut().expect("built by rows").par_chunks_mut(columns.len());
                rows.enumerate().map(|(row, values)| visit(row, &columns, values)).collect()
            }
            Self::Sparse(matrix) => {
                let shape = matrix.shape();
                let lengths: Vec<usize> = matrix.outer_iterator().map(|row| row.nnz()).collect();
                let (starts, columns, mut values) =
                    std::mem::replace(matrix, CsMat::zero((0, 0))).into_raw_storage();
                let rows = cut(&mut values, &lengths).collect::<Vec<_>>().into_par_iter().enumerate();
                let results = rows
                    .map(|(row, values)| visit(row, &columns[starts[row]..starts[row + 1]], values))
                    .collect();
                *matrix = CsMat::new(shape, starts, columns, values);
                results
            }
        }
    }

    /// Turns weights `W`, whose diagonal must be stored, into `factor × (D - W)`.
    pub(crate) fn subtract_from_degrees(&mut self, factor: f64) -> Result<(), Error> {
        let degrees = self.map_rows(|row, columns, values| {
            let diagonal = columns.binary_search(&row).expect("the diagonal is stored");
            // Leaving the diagonal out of the sum keeps the degree of an isolated point exact.
            values[diagonal] = 0.0;
            values.iter_mut().for_each(|value| *value *= -factor);
            values[diagonal] = 0.0 - values.iter().sum::<f64>();
            values[diagonal]
        });
        if factor.is_normal() && degrees.iter().all(|degree| degree.is_finite()) {
            Ok(())
        } else {
            Err(Error::OutOfRange { what: "the Laplacian's entries" })
        }
    }
}

/// `exp(-d² / ε)`, dense or sparse.
fn gaussian_kernel(
    points: ArrayView2<f64>,
    epsilon: f64,
    tolerance: f64,
    watcher: Watcher,
) -> Result<Stiffness, Error> {
    require_positive("epsilon", epsilon)?;
    require(tolerance > 0.0 && tolerance < 1.0, "tolerance", tolerance, "between 0 and 1")?;
    let cloud = Locations::new(points, 2)?;
    let rows = points.nrows();
    let epsilon = (epsilon * cloud.scale * cloud.scale).max(f64::MIN_POSITIVE);
    let reach = (-(tolerance * FLOOR).ln()).min(ROUNDING);

    let links = estimate_links(&cloud, |_, _, distance2| distance2 <= reach * epsilon);
    if rows <= MAX_DENSE && links * DENSE_SHARE > cloud.len().pow(2) {
        let kernel = AdaptiveKernel::with_sharpness(cloud, vec![epsilon.recip(); rows]);
        let mut values = vec![0.0; rows * rows];
        values.par_chunks_mut(LEAF * rows).enumerate().try_for_each(|(index, strip)| {
            kernel.fill_f64(index * LEAF..rows.min((index + 1) * LEAF), 0..rows, strip, rows);
            poll(watcher)
        })?;
        return Ok(Stiffness::Dense(Array2::from_shape_vec((rows, rows), values).expect("it is square")));
    }
    require_room(links, REMEDY)?;

    let tree = KdTree::new(cloud);
    // Outside the largest component, weak links are the only way for heat to leave, so all of them are kept.
    let reach_of = |is_in_largest| epsilon * if is_in_largest { reach } else { ROUNDING };
    let radii2: Vec<f64> = largest_component(&tree, FIRM * epsilon, watcher)?.map(reach_of).collect();
    let links = Links::within(&tree, &radii2, |_, _| true, REMEDY, watcher)?;
    let affinity = |_, near: Neighbour| (-near.distance2 / epsilon).exp();
    Ok(Stiffness::Sparse(links.into_matrix(&tree.cloud, &tree.cloud.copies(), affinity, REMEDY)?))
}

/// Whether each location is in the largest part that steps of at most this squared length connect.
fn largest_component(
    tree: &KdTree,
    step2: f64,
    watcher: Watcher,
) -> Result<impl Iterator<Item = bool> + use<>, Cancelled> {
    let steps = tree.map(Reach::Within(&|_| step2), watcher, |location, found| {
        found
            .iter()
            .map(|near| near.location)
            .filter(|&other| (other as usize) < location)
            .collect::<Vec<u32>>()
    })?;
    let mut forest = UnionFind::new(steps.len());
    for (location, others) in steps.iter().enumerate() {
        others.iter().for_each(|&other| forest.join(location, other as usize, false));
    }
    let parts = forest.components();
    let largest = (0..parts.sizes.len()).max_by_key(|&part| parts.sizes[part]);
    Ok(parts.labels.into_iter().map(move |part| Some(part) == largest))
}
