//! Arithmetic on one register of complex values, in the instructions of the processor at hand.
//!
//! Left to itself, the compiler takes the real and imaginary parts of such values apart and together again at each step.

use std::marker::PhantomData;

use bytemuck::cast;
use num_complex::Complex;
use pulp::{Arch, Scalar128b, Simd, WithSimd};

use crate::real::Real;
use crate::simd::PAIRS;

pub(crate) type Vector<T> = [Complex<T>; PAIRS];
/// Part of a [`Vector`] of either precision.
pub(crate) type Register<S> = <S as Simd>::f32s;

/// Runs `work` with the processor's widest registers, or with arrays that hold a complex value where it has none.
pub(crate) fn on_lanes(work: impl WithSimd<Output = ()>) {
    match Arch::new() {
        Arch::Scalar => Scalar128b.vectorize(work),
        arch => arch.dispatch(work),
    }
}

/// A complex number, laid out to multiply by.
#[derive(Clone, Copy)]
pub(crate) struct Factor<T> {
    pub real: T,
    /// The factors on a value whose parts are [swapped](Lanes::swapped).
    pub imaginary: Complex<T>,
}

impl<T: Real> Factor<T> {
    pub fn of_angle(angle: f64) -> Self {
        let (sine, cosine) = angle.sin_cos();
        Self { real: T::of(cosine), imaginary: Complex::new(T::of(-sine), T::of(sine)) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lanes<S, T>(S, PhantomData<T>);

/// Defines each operation by its names in the two precisions.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) = $single:ident, $double:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self, $($argument: $type),*) -> Register<S> {
            if size_of::<T>() == size_of::<f32>() {
                cast(self.0.$single($(cast($argument)),*))
            } else {
                cast(self.0.$double($(cast($argument)),*))
            }
        }
    )*};
}

impl<S: Simd, T: Real> Lanes<S, T> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(simd, PhantomData)
    }

    operations! {
        splat(value: T) = splat_f32s, splat_f64s;
        splat_pair(value: Complex<T>) = splat_c32s, splat_c64s;
        add(a: Register<S>, b: Register<S>) = add_f32s, add_f64s;
        subtract(a: Register<S>, b: Register<S>) = sub_f32s, sub_f64s;
        /// Part by part, and not as complex numbers.
        multiply(a: Register<S>, b: Register<S>) = mul_f32s, mul_f64s;
        product_plus(a: Register<S>, b: Register<S>, sum: Register<S>) = mul_add_e_f32s, mul_add_e_f64s;
        minus_product_plus(a: Register<S>, b: Register<S>, sum: Register<S>) = negate_mul_add_e_f32s, negate_mul_add_e_f64s;
        /// With each value's real and imaginary parts exchanged.
        swapped(a: Register<S>) = swap_re_im_c32s, swap_re_im_c64s;
    }

    /// The sum of all parts.
    #[inline(always)]
    pub fn total(self, a: Register<S>) -> T {
        if size_of::<T>() == size_of::<f32>() {
            cast(self.0.reduce_sum_f32s(a))
        } else {
            cast(self.0.reduce_sum_f64s(cast(a)))
        }
    }

    #[inline(always)]
    pub fn times(self, a: Register<S>, factor: Factor<T>) -> Register<S> {
        let real = self.multiply(a, self.splat(factor.real));
        self.product_plus(self.swapped(a), self.splat_pair(factor.imaginary), real)
    }
}
