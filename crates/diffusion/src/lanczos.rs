//! Block Lanczos (Golub and Underwood, 1977) with full reorthogonalisation.
//!
//! A single-vector method sees one copy of a repeated eigenvalue, and reports convergence without the others. A
//! block sees as many copies as it has columns, and [`Ritz::separation`] tells when that may be too few.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, MatRef, Par, Side};
use mscat_progress::Cancelled;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::algebra::{Block, Precision, add_combination, combination, inner_products, lowest_eigenpairs};
use crate::error::Error;

/// Each round of orthonormalisation gains a factor of hundreds in conditioning, so this many is ample.
const ROUNDS: usize = 12;

/// A growing orthonormal basis of the Krylov space of a symmetric operator, from a seeded random block.
///
/// With k vectors of n entries it holds n·k values, and has cost k operator columns and about 2·n·k² flops.
pub(crate) struct Lanczos<T> {
    basis: Vec<Block<T>>,
    /// For each block, its image's inner products with the block before (if any) and with itself.
    bands: Vec<Mat<f64>>,
    /// The part of the last block's image that lies outside the basis: the next block, once orthonormal.
    remainder: Block<T>,
    random: ChaCha8Rng,
}

/// Approximate eigenpairs, largest eigenvalue first.
pub(crate) struct Ritz {
    /// The approximate eigenvalues.
    pub values: Vec<f64>,
    /// The norm of `A v - value v` for each: a true eigenvalue lies within this distance.
    pub residuals: Vec<f64>,
    coordinates: Mat<f64>,
    block: usize,
    size: usize,
}

impl<T: Precision> Lanczos<T> {
    /// An empty basis for vectors of `size` entries, which will grow by `block` vectors per step.
    pub fn new(size: usize, block: usize) -> Self {
        let mut lanczos = Self {
            basis: Vec::new(),
            bands: Vec::new(),
            remainder: Block::zeros(size, block),
            random: ChaCha8Rng::seed_from_u64(0),
        };
        lanczos.perturb(1.0);
        lanczos
    }

    /// The number of vectors in the basis.
    pub fn dimension(&self) -> usize {
        self.basis.len() * self.remainder.columns()
    }

    /// Adds a block, calling `operator` once. Fails if the basis would outgrow the space.
    pub fn step(
        &mut self,
        operator: impl FnOnce(&Block<T>) -> Result<Block<T>, Cancelled>,
    ) -> Result<(), Error> {
        self.orthonormalise_remainder()?;
        let image = operator(&self.remainder)?;
        self.basis.push(std::mem::replace(&mut self.remainder, image));
        let band = self.project_out(self.basis.len().saturating_sub(2));
        self.bands.push(band);
        Ok(())
    }

    /// The best approximations that the basis holds. Costs a dense eigendecomposition of its dimension.
    pub fn ritz(&self) -> Result<Ritz, Error> {
        let (dimension, block) = (self.dimension(), self.remainder.columns());
        let mut projected = Mat::zeros(dimension, dimension);
        for (index, band) in self.bands.iter().enumerate() {
            let first = index.saturating_sub(1) * block;
            projected.submatrix_mut(index * block, first, block, band.nrows()).copy_from(band.transpose());
        }
        let (mut values, vectors) = lowest_eigenpairs(projected, <[f64]>::len)?;
        values.reverse();
        let coordinates = vectors.reverse_cols().to_owned();
        let gram = self.remainder_gram();
        let rounding = T::ROUNDING * gram.diagonal().column_vector().sum();
        let residuals = coordinates.col_iter().map(|vector| {
            let last = vector.subrows(dimension - block, block);
            let row = |i: usize| last[i] * (0..block).map(|k| gram[(k, i)] * last[k]).sum::<f64>();
            ((0..block).map(row).sum::<f64>().abs() + rounding * last.squared_norm_l2()).sqrt()
        });
        let residuals = residuals.collect();
        Ok(Ritz { values, residuals, coordinates, block, size: self.remainder.points() })
    }

    /// The first `count` of the approximate eigenvectors, as orthonormal columns.
    pub fn vectors(&self, ritz: &Ritz, count: usize) -> Block<T> {
        combination(&self.basis, ritz.coordinates.subcols(0, count))
    }

    /// Removes from the remainder its parts along the blocks from `first` on, and returns their sizes.
    fn project_out(&mut self, first: usize) -> Mat<f64> {
        let basis = &self.basis[first..];
        let mut parts = inner_products(basis, basis.len() * self.remainder.columns(), &self.remainder, None);
        let sizes = parts.to_matrix();
        parts.values_mut().iter_mut().for_each(|part| *part = T::ZERO - *part);
        self.remainder.tiles_mut().for_each(|(rows, tile)| add_combination(tile, rows, basis, &parts));
        sizes
    }

    fn orthonormalise_remainder(&mut self) -> Result<(), Error> {
        self.normalise(self.remainder_gram())?;
        for _ in 0..ROUNDS {
            self.project_out(0);
            let gram = self.remainder_gram();
            let is_orthogonal = (&gram - Mat::<f64>::identity(gram.nrows(), gram.nrows())).norm_l2() < 0.5;
            self.normalise(gram)?;
            if is_orthogonal {
                return Ok(());
            }
            // The Krylov space has run out of directions. Noise at rounding level grows into new ones.
            self.perturb(4.0 * T::ROUNDING / (self.remainder.points() as f64).sqrt());
        }
        Err(Error::NoConvergence("block Lanczos"))
    }

    /// One round of Cholesky QR, shifted where the columns are dependent (Fukaya et al., 2020).
    fn normalise(&mut self, gram: Mat<f64>) -> Result<(), Error> {
        let block = gram.nrows();
        let scales: Vec<f64> = (0..block).map(|i| gram[(i, i)].sqrt().max(1e-30).recip()).collect();
        let factor = [0.0, 64.0 * block as f64 * T::ROUNDING].into_iter().find_map(|shift| {
            let scaled = |i, k| gram[(i, k)] * scales[i] * scales[k] + if i == k { shift } else { 0.0 };
            let factor = Mat::from_fn(block, block, scaled).llt(Side::Lower).ok()?.L().to_owned();
            (0..block).all(|i| factor[(i, i)].powi(2) > 32.0 * T::ROUNDING).then_some(factor)
        });
        let mut inverse = Mat::zeros(block, block);
        let factor = factor.ok_or(Error::NoConvergence("block Lanczos"))?;
        invert_lower_triangular(inverse.as_mut(), factor.as_ref(), Par::Seq);
        let weights = Mat::from_fn(block, block, |i, k| scales[i] * inverse[(k, i)]);
        self.remainder = combination(std::slice::from_ref(&self.remainder), weights.as_ref());
        Ok(())
    }

    fn remainder_gram(&self) -> Mat<f64> {
        inner_products(std::slice::from_ref(&self.remainder), self.remainder.columns(), &self.remainder, None)
            .to_matrix()
    }

    fn perturb(&mut self, size: f64) {
        let (columns, width) = (self.remainder.columns(), self.remainder.width());
        for row in self.remainder.values_mut().chunks_exact_mut(width) {
            for value in &mut row[..columns] {
                *value += T::from_f64(size * (f64::from(self.random.r#gen::<f32>()) - 0.5));
            }
        }
    }
}

impl Ritz {
    /// Replaces the first vectors by these combinations of them.
    pub fn rotate(&mut self, rotation: MatRef<'_, f64>) {
        let before = self.coordinates.subcols(0, rotation.nrows()).to_owned();
        matmul(
            self.coordinates.subcols_mut(0, rotation.ncols()),
            Accum::Replace,
            before,
            rotation,
            1.0,
            Par::Seq,
        );
    }

    /// An estimate of how many true eigenvalues lie at or above each value, from the random block's share in it.
    pub fn counts(&self) -> impl Iterator<Item = f64> {
        self.coordinates.col_iter().scan(0.0, |count, vector| {
            *count += vector.subrows(0, self.block).squared_norm_l2() * self.size as f64 / self.block as f64;
            Some(*count)
        })
    }

    /// The narrowest span of about a block's worth of consecutive values that includes number `index`.
    ///
    /// A block cannot see more eigenvalues in a cluster than it has columns. Where this span is no larger than the
    /// residual, the cluster may hold eigenvalues that were missed, and a wider block is needed to tell.
    pub fn separation(&self, index: usize) -> f64 {
        let reach = self.block.saturating_sub(2).max(1);
        let spans = (index.saturating_sub(reach)..=index)
            .filter_map(|first| Some(self.values[first] - self.values.get(first + reach)?));
        spans.fold(f64::INFINITY, f64::min)
    }
}
