//! The SVM's inner loops, free of branches so that they vectorise for the processor found at run time.

use pulp::Arch;

/// Turns inner products with one point into exp(-squared distance).
pub(super) fn gaussian(products: &mut [f32], norm: f32, other_norms: &[f32]) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (value, other) in products.iter_mut().zip(other_norms) {
                *value = exp(2.0 * *value - norm - other);
            }
        },
    );
}

/// exp(x) for x up to zero, within 1e-6 of its value. It stops at exp(-40), well clear of slow subnormals.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to a whole number, which is then found in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.clamp(-40.0, 0.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * std::f32::consts::LN_2;
    let series = 1.0
        + r * (1.0
            + r * (1.0 / 2.0 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    series * f32::from_bits((shifted.to_bits() << 23).wrapping_add(1f32.to_bits()))
}

/// Subtracts `weight` times a row of the kernel from the gradient.
pub(super) fn subtract_row(gradient: &mut [f64], weight: f64, row: &[f32]) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            gradient
                .iter_mut()
                .zip(row)
                .for_each(|(gradient, &kernel)| *gradient -= weight * f64::from(kernel))
        },
    );
}

/// The low bits of a key hold a position, so that one integer maximum finds the best value and its place.
const PLACE: i64 = (1 << 24) - 1;

#[inline(always)]
fn key(value: f64, place: usize) -> i64 {
    let bits = value.to_bits() as i64;
    ((bits ^ ((bits >> 63) & i64::MAX)) & !PLACE) | place as i64
}

/// The place of the highest `gradient + barrier`, and that of the lowest `gradient + other_barrier`.
pub(super) fn extremes(gradient: &[f64], barriers: &[f64], other_barriers: &[f64]) -> (usize, usize) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            let (mut highest, mut lowest) = (i64::MIN, i64::MAX);
            for (place, ((gradient, up), down)) in
                gradient.iter().zip(barriers).zip(other_barriers).enumerate()
            {
                highest = highest.max(key(gradient + up, place));
                lowest = lowest.min(key(gradient + down, place));
            }
            ((highest & PLACE) as usize, (lowest & PLACE) as usize)
        },
    )
}

/// The curvature of the objective along a step between two points with this kernel value.
#[inline(always)]
pub(super) fn curvature(kernel: f32) -> f32 {
    (2.0 - 2.0 * kernel).max(1e-7)
}

/// The partner with which a point, of gradient `top` and kernel `row`, gains most in one step.
pub(super) fn best_partner(top: f64, gradient: &[f64], barriers: &[f64], row: &[f32]) -> usize {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut best = i64::MIN;
            for (place, ((gradient, barrier), &kernel)) in gradient.iter().zip(barriers).zip(row).enumerate()
            {
                let gap = (top - gradient - barrier) as f32;
                best = best.max(key(f64::from(gap * gap.abs() / curvature(kernel)), place));
            }
            (best & PLACE) as usize
        },
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_accurate() {
        for x in (0..16_000).map(|step| step as f32 / -1000.0) {
            assert!((f64::from(super::exp(x)) / f64::from(x).exp() - 1.0).abs() < 1e-6, "{x}");
        }
    }
}
