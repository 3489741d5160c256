//! Arithmetic on a few complex values at once, in the instructions of the processor at hand.
//!
//! Left to itself, the compiler takes the real and imaginary parts of such values apart and together again at each step.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use num_complex::Complex;
use pulp::Simd;

use crate::real::Real;
use crate::simd::PAIRS;

pub(crate) type Vector<T> = [Complex<T>; PAIRS];

#[derive(Clone, Copy)]
pub(crate) struct Lanes<S>(pub S);

/// Applies one expression for each precision to the registers of two vectors.
macro_rules! by_register {
    ($a:ident, $b:ident, $single:expr, $double:expr) => {{
        let mut out = $a;
        if size_of::<T>() == size_of::<f32>() {
            for (out, &$b) in
                cast_slice_mut::<_, S::c32s>(&mut out).iter_mut().zip(cast_slice::<_, S::c32s>(&$b))
            {
                let $a = *out;
                *out = cast($single);
            }
        } else {
            for (out, &$b) in
                cast_slice_mut::<_, S::c64s>(&mut out).iter_mut().zip(cast_slice::<_, S::c64s>(&$b))
            {
                let $a = *out;
                *out = cast($double);
            }
        }
        out
    }};
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn add<T: Real>(self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        by_register!(a, b, self.0.add_c32s(a, b), self.0.add_c64s(a, b))
    }

    #[inline(always)]
    pub fn subtract<T: Real>(self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        by_register!(a, b, self.0.sub_c32s(a, b), self.0.sub_c64s(a, b))
    }

    /// `a + b * factor`.
    #[inline(always)]
    pub fn add_scaled<T: Real>(self, a: Vector<T>, b: Vector<T>, factor: T) -> Vector<T> {
        let simd = self.0;
        by_register!(
            a,
            b,
            simd.mul_add_e_f32s(cast(b), simd.splat_f32s(cast(factor)), cast(a)),
            simd.mul_add_e_f64s(cast(b), simd.splat_f64s(cast(factor)), cast(a))
        )
    }

    #[inline(always)]
    pub fn times<T: Real>(self, a: Vector<T>, factor: Complex<T>) -> Vector<T> {
        let (simd, _b) = (self.0, a);
        by_register!(
            a,
            _b,
            simd.mul_e_c32s(simd.splat_c32s(cast(factor)), a),
            simd.mul_e_c64s(simd.splat_c64s(cast(factor)), a)
        )
    }

    /// `a * i * factor`.
    #[inline(always)]
    pub fn turned<T: Real>(self, a: Vector<T>, factor: T) -> Vector<T> {
        let (simd, signs) = (self.0, [Complex::new(-factor, factor); PAIRS]);
        by_register!(
            a,
            signs,
            simd.mul_f32s(cast(simd.swap_re_im_c32s(a)), cast(signs)),
            simd.mul_f64s(cast(simd.swap_re_im_c64s(a)), cast(signs))
        )
    }
}
