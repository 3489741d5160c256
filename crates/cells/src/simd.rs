//! The crate's vector code: loops over every value of a sample, dispatched at run time.

use rayon::prelude::*;

/// Rows that go through one loop, which is then long enough for any vector.
const RUN: usize = 32;
/// The fewest runs that are worth handing to a thread.
const RUNS_IN_A_TASK: usize = 64;

/// Runs `work` compiled for the widest vectors that this processor has.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Replaces each value of some rows by `asinh(value * factor)`, with one factor per column. Zero leaves a column alone.
pub(crate) fn take_asinh(values: &mut [f64], factors: &[f64]) {
    let factors = factors.repeat(RUN);
    values.par_chunks_mut(factors.len().max(1)).with_min_len(RUNS_IN_A_TASK).for_each(|values| {
        vectorised(
            #[inline(always)]
            || {
                for (value, &factor) in values.iter_mut().zip(&factors) {
                    let scaled = asinh(*value * factor);
                    *value = if factor == 0.0 { *value } else { scaled };
                }
            },
        );
    });
}

/// Right to 13 digits. It is free of branches and calls, so that loops over it vectorise, and the same on any processor.
#[inline(always)]
pub(crate) fn asinh(x: f64) -> f64 {
    let (size, square) = (x.abs(), x * x);
    let sum = size + (square + 1.0).sqrt();
    let (argument, offset) = if size < 1e100 { (sum, 0.0) } else { (size, std::f64::consts::LN_2) };
    let (large, small) = (ln(argument) + offset, size * (1.0 - square * (1.0 / 6.0 - 0.075 * square)));
    let result = if size < 1e-3 { small } else { large };
    if size < f64::INFINITY { result.copysign(x) } else { x }
}

/// For a normal, positive number: `x = 2ⁿ m` with `m` near 1, and `ln m = 2 artanh((m - 1) / (m + 1))`.
#[inline(always)]
fn ln(x: f64) -> f64 {
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    let (one, least) = (1_f64.to_bits(), std::f64::consts::FRAC_1_SQRT_2.to_bits());
    let shifted = x.to_bits().wrapping_add(one - least);
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | shifted >> 52) - (TWO_TO_52 + 1023.0);
    let mantissa = f64::from_bits((shifted & (u64::MAX >> 12)) + least);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = 0.0;
    for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (ratio * ratio) + 2.0 / odd;
    }
    exponent * std::f64::consts::LN_2 + ratio * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn asinh_is_the_standard_librarys_at_every_size() {
        let sizes =
            (-3000..3000).flat_map(|tenth| [0.1, 0.0017].map(|step| 10_f64.powf(step * f64::from(tenth))));
        let given: Vec<f64> = sizes.chain([0.0, 1.0]).flat_map(|size| [size, -size, size]).collect();
        let mut values = given.clone();
        take_asinh(&mut values, &[1.0, 0.2, 0.0]);
        for (row, given) in values.chunks(3).zip(given.chunks(3)) {
            for (value, expected) in row.iter().zip([given[0].asinh(), (given[1] * 0.2).asinh(), given[2]]) {
                assert!((value - expected).abs() <= 3e-13 * expected.abs(), "{value} for {expected}");
            }
        }
        assert!(asinh(f64::NAN).is_nan() && asinh(f64::NEG_INFINITY) == f64::NEG_INFINITY);
    }
}
