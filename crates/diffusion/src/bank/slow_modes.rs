//! The eigenvalues nearest to 1, right to a few roundings of their distance from 1.
//!
//! Sharply separated populations each have such a mode, and a long diffusion multiplies the rounding error of its
//! eigenvalue. A Rayleigh-Ritz step on differences, which are exact on constants, spares them double precision.

use mscat_progress::Watcher;

use super::walk::Walk;
use crate::algebra::{Block, Precision, inner_products, lowest_eigenpairs};
use crate::error::Error;
use crate::lanczos::Ritz;

/// No power is steep below this.
const SLOW: f64 = 0.9;
/// Rounding still mixes slow modes with the others, and errs as it would at an eigenvalue this large.
pub(super) const AS_IF: f64 = 0.98;
pub(super) const MOST: usize = 32;

/// How many modes are slow, if they are few and the walk can refine them.
pub(super) fn count<T: Precision>(walk: &Walk<'_, T>, ritz: &Ritz) -> Option<usize> {
    let count = ritz.values.iter().position(|&value| value < SLOW)?;
    (walk.has_differences() && (2..=MOST).contains(&count)).then_some(count)
}

/// Refines the first pairs of `ritz`, given their vectors as `modes` of the walk.
pub(super) fn refine<T: Precision>(
    walk: &Walk<'_, T>,
    ritz: &mut Ritz,
    modes: Block<T>,
    watcher: Watcher,
) -> Result<(), Error> {
    let (flows, total) = (walk.differences(&modes, watcher)?, walk.degrees.iter().sum::<f64>());
    let generator = inner_products(&[modes], flows.columns(), &flows, None).to_matrix();
    let (rates, rotation) =
        lowest_eigenpairs((&generator + generator.transpose()) / (-2.0 * total), <[f64]>::len)?;
    ritz.values.iter_mut().zip(rates).for_each(|(value, rate)| *value = (1.0 - rate).min(1.0));
    ritz.rotate(rotation.as_ref());
    Ok(())
}
