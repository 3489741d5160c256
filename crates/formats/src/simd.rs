//! The loops that the compiler vectorises, for whichever processor runs them.

use pulp::Arch;
use rayon::prelude::*;

/// Turns each word of `bytes` into one of the `values`.
#[inline]
pub(crate) fn convert<const N: usize>(bytes: &[u8], values: &mut [f64], read: impl Fn([u8; N]) -> f64) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (value, &word) in values.iter_mut().zip(bytes.as_chunks().0) {
                *value = read(word);
            }
        },
    )
}

/// The position of the first NaN or infinity.
pub(crate) fn first_not_finite(values: &[f64]) -> Option<usize> {
    const BLOCK: usize = 1 << 13;
    let is_tainted = |block: &[f64]| {
        // Zero times a finite number is zero, and a sweep with no early exit vectorises.
        Arch::new().dispatch(
            #[inline(always)]
            || block.iter().fold(0, |bits, value| bits | (value * 0.0).to_bits()) << 1 != 0,
        )
    };
    let start = values.par_chunks(BLOCK).with_min_len(64).position_first(is_tainted)? * BLOCK;
    Some(start + values[start..].iter().position(|value| !value.is_finite())?)
}
