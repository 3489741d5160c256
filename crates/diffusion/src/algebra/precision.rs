use std::fmt::Debug;
use std::ops::{Add, AddAssign, Mul, Range, Sub};

use bytemuck::Pod;
use mscat_graph::AdaptiveKernel;
use pulp::Arch;

use super::simd::{DenseProduct, SparseProduct};

/// A working precision: `f32` or `f64`.
pub trait Precision:
    Pod
    + Debug
    + PartialOrd
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + AddAssign
{
    /// Zero.
    const ZERO: Self;
    /// The largest relative error of one rounding.
    const ROUNDING: f64;
    /// How many values fill a cache line.
    const LANES: usize = 64 / size_of::<Self>();

    /// The nearest value of this precision.
    fn from_f64(value: f64) -> Self;
    /// This value in double precision.
    fn to_f64(self) -> f64;
    /// The absolute value.
    fn abs(self) -> Self;

    // The kernels are methods so that they are compiled once, here, and not in every dependent crate.
    #[doc(hidden)]
    fn multiply_dense(product: DenseProduct<'_, Self>);
    #[doc(hidden)]
    fn multiply_sparse(product: SparseProduct<'_, Self>);
    #[doc(hidden)]
    fn fill(
        kernel: &AdaptiveKernel,
        rows: Range<usize>,
        columns: Range<usize>,
        tile: &mut [Self],
        stride: usize,
    );
}

macro_rules! real {
    ($type:ty, $fill:ident) => {
        impl Precision for $type {
            const ZERO: Self = 0.0;
            const ROUNDING: f64 = <$type>::EPSILON as f64 / 2.0;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }
            #[inline(never)]
            fn multiply_dense(product: DenseProduct<'_, Self>) {
                Arch::new().dispatch(product);
            }
            #[inline(never)]
            fn multiply_sparse(product: SparseProduct<'_, Self>) {
                Arch::new().dispatch(product);
            }
            fn fill(
                kernel: &AdaptiveKernel,
                rows: Range<usize>,
                columns: Range<usize>,
                tile: &mut [Self],
                stride: usize,
            ) {
                kernel.$fill(rows, columns, tile, stride);
            }
        }
    };
}

real!(f32, fill_f32);
real!(f64, fill_f64);
