//! The crate's vector code: two products and row updates, dispatched at run time, and a transpose.
//!
//! Both products broadcast one entry of the matrix against a row of a block. That needs no packing, and reads a stored
//! tile as readily as its transpose, which is what lets a symmetric kernel be kept in half the memory. A general
//! matrix product packs its large operand first, and for a few dozen columns that costs more than the arithmetic.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use pulp::{Arch, Simd, WithSimd};

/// A block larger than this does not stay in a core's own cache.
const CACHED_BYTES: usize = 1 << 20;
/// How many entries ahead the sparse product fetches.
const LOOK_AHEAD: usize = 48;

/// Runs `work` compiled for the widest vectors that this processor has.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

/// `out += left * right`, where `right` and `out` have rows of `width` values, a whole number of cache lines.
pub struct DenseProduct<'a, T> {
    pub(crate) out: &'a mut [T],
    pub(crate) left: Strided<'a, T>,
    pub(crate) right: &'a [T],
    pub(crate) width: usize,
    /// The next call's left operand, fetched from memory while this call computes.
    pub(crate) upcoming: &'a [T],
}

/// A matrix whose entry (i, k) is `values[i * row_step + k * column_step]`.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a, T> {
    values: &'a [T],
    row_step: usize,
    column_step: usize,
}

impl<'a, T> Strided<'a, T> {
    pub fn rows(values: &'a [T], width: usize) -> Self {
        Self { values, row_step: width, column_step: 1 }
    }

    pub fn transposed(values: &'a [T], width: usize) -> Self {
        Self { values, row_step: 1, column_step: width }
    }
}

/// `out[i] = Σ left[i, k] * (right[k] - right[i])` for consecutive rows of a compressed sparse `left`.
pub struct SparseProduct<'a, T> {
    pub(crate) out: &'a mut [T],
    /// The number of the first row.
    pub(crate) first: usize,
    /// Where each row starts in `columns` and `entries`, and where the last one ends.
    pub(crate) starts: &'a [usize],
    pub(crate) columns: &'a [u32],
    pub(crate) entries: &'a [T],
    pub(crate) right: &'a [T],
    pub(crate) width: usize,
}

/// The operations that the products need, for either precision.
pub trait Vector<S: Simd>: Pod {
    type Register: Pod;
    const COUNT: usize = size_of::<Self::Register>() / size_of::<Self>();

    fn splat(self, simd: S) -> Self::Register;
    fn add(simd: S, a: Self::Register, b: Self::Register) -> Self::Register;
    fn sub(simd: S, a: Self::Register, b: Self::Register) -> Self::Register;
    fn mul_add(simd: S, a: Self::Register, b: Self::Register, c: Self::Register) -> Self::Register;
}

macro_rules! vector {
    ($type:ty, $register:ident, $splat:ident, $add:ident, $sub:ident, $mul_add:ident) => {
        impl<S: Simd> Vector<S> for $type {
            type Register = S::$register;

            #[inline(always)]
            fn splat(self, simd: S) -> Self::Register {
                simd.$splat(self)
            }
            #[inline(always)]
            fn add(simd: S, a: Self::Register, b: Self::Register) -> Self::Register {
                simd.$add(a, b)
            }
            #[inline(always)]
            fn sub(simd: S, a: Self::Register, b: Self::Register) -> Self::Register {
                simd.$sub(a, b)
            }
            #[inline(always)]
            fn mul_add(simd: S, a: Self::Register, b: Self::Register, c: Self::Register) -> Self::Register {
                simd.$mul_add(a, b, c)
            }
        }

        impl WithSimd for DenseProduct<'_, $type> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                dense(simd, self);
            }
        }

        impl WithSimd for SparseProduct<'_, $type> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                sparse(simd, self);
            }
        }
    };
}

vector!(f32, f32s, splat_f32s, add_f32s, sub_f32s, mul_add_e_f32s);
vector!(f64, f64s, splat_f64s, add_f64s, sub_f64s, mul_add_e_f64s);

#[inline(always)]
fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch reads nothing, so any address will do.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// How many registers of columns to take next: at most `most`, without leaving a lone one for the end.
#[inline(always)]
fn panel_size(remaining: usize, most: usize) -> usize {
    if remaining == most + 1 && most > 2 { most - 1 } else { remaining.min(most) }
}

#[inline(always)]
fn dense<S: Simd, T: Vector<S>>(simd: S, mut product: DenseProduct<'_, T>) {
    let DenseProduct { left, width, .. } = product;
    let (rows, depth) = (product.out.len() / width, product.right.len() / width);
    if rows == 0 || depth == 0 {
        return;
    }
    assert!((rows - 1) * left.row_step + (depth - 1) * left.column_step < left.values.len());
    let mut column = 0;
    while column < width {
        let (remaining, most) = ((width - column) / T::COUNT, S::REGISTER_COUNT / 8);
        // Two panels of three registers fill the unit better than one of four and one of two.
        let size = if remaining == 6 && most == 4 { 3 } else { panel_size(remaining, most) };
        match size {
            4 => dense_panel::<S, T, 6, 4>(simd, &mut product, column),
            3 => dense_panel::<S, T, 8, 3>(simd, &mut product, column),
            2 if S::REGISTER_COUNT < 32 => dense_panel::<S, T, 6, 2>(simd, &mut product, column),
            2 => dense_panel::<S, T, 8, 2>(simd, &mut product, column),
            _ => dense_panel::<S, T, 8, 1>(simd, &mut product, column),
        }
        column += size.max(1) * T::COUNT;
    }
}

#[inline(always)]
fn dense_panel<S: Simd, T: Vector<S>, const ROWS: usize, const REGISTERS: usize>(
    simd: S,
    product: &mut DenseProduct<'_, T>,
    column: usize,
) {
    let rows = product.out.len() / product.width;
    let whole = rows - rows % ROWS;
    for row in (0..whole).step_by(ROWS) {
        dense_patch::<S, T, ROWS, REGISTERS>(simd, product, row, column);
    }
    let mut row = whole;
    if rows - row >= 4 {
        dense_patch::<S, T, 4, REGISTERS>(simd, product, row, column);
        row += 4;
    }
    match rows - row {
        3 => dense_patch::<S, T, 3, REGISTERS>(simd, product, row, column),
        2 => dense_patch::<S, T, 2, REGISTERS>(simd, product, row, column),
        1 => dense_patch::<S, T, 1, REGISTERS>(simd, product, row, column),
        _ => {}
    }
}

/// One patch of the result, held in registers throughout.
#[inline(always)]
fn dense_patch<S: Simd, T: Vector<S>, const ROWS: usize, const REGISTERS: usize>(
    simd: S,
    product: &mut DenseProduct<'_, T>,
    row: usize,
    column: usize,
) {
    let DenseProduct { left, right, width, upcoming, .. } = *product;
    let depth = right.len() / width;
    assert!(column + REGISTERS * T::COUNT <= width);
    let mut sums = [[T::Register::zeroed(); REGISTERS]; ROWS];
    for k in 0..depth {
        prefetch(upcoming.as_ptr().wrapping_add(row * depth + k * ROWS));
        // SAFETY: the registers lie within row k of `right`, as asserted above.
        let values: [T::Register; REGISTERS] = unsafe {
            right.as_ptr().add(k * width + column).cast::<[T::Register; REGISTERS]>().read_unaligned()
        };
        for (i, sums) in sums.iter_mut().enumerate() {
            // SAFETY: `dense` has checked the last entry of `left`, which has the largest index.
            let entry =
                unsafe { *left.values.get_unchecked((row + i) * left.row_step + k * left.column_step) };
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum = T::mul_add(simd, entry.splat(simd), value, *sum);
            }
        }
    }
    for (i, sums) in sums.into_iter().enumerate() {
        let out = &mut product.out[(row + i) * width + column..][..REGISTERS * T::COUNT];
        for (out, sum) in out.chunks_exact_mut(T::COUNT).zip(sums) {
            let total = T::add(simd, bytemuck::pod_read_unaligned(bytemuck::cast_slice(out)), sum);
            out.copy_from_slice(bytemuck::cast_slice(&[total]));
        }
    }
}

#[inline(always)]
fn sparse<S: Simd, T: Vector<S>>(simd: S, mut product: SparseProduct<'_, T>) {
    let mut column = 0;
    while column < product.width {
        let size = panel_size((product.width - column) / T::COUNT, 4);
        match size {
            4 => sparse_panel::<S, T, 4, 2>(simd, &mut product, column),
            3 => sparse_panel::<S, T, 3, 2>(simd, &mut product, column),
            2 => sparse_panel::<S, T, 2, 2>(simd, &mut product, column),
            _ => sparse_panel::<S, T, 1, 4>(simd, &mut product, column),
        }
        column += size * T::COUNT;
    }
}

#[inline(always)]
fn sparse_panel<S: Simd, T: Vector<S>, const REGISTERS: usize, const CHAINS: usize>(
    simd: S,
    product: &mut SparseProduct<'_, T>,
    column: usize,
) {
    let SparseProduct { first, starts, columns, entries, right, width, .. } = *product;
    let (span, points) = (REGISTERS * T::COUNT, right.len() / width);
    assert!(column + span <= width && points > 0);
    let load = |point: usize| {
        let start = point.min(points - 1) * width + column;
        // SAFETY: the row is clamped to those of `right`, and the registers lie within a row.
        unsafe { right.as_ptr().add(start).cast::<[T::Register; REGISTERS]>().read_unaligned() }
    };
    for (row, (out, bounds)) in (first..).zip(product.out.chunks_exact_mut(width).zip(starts.windows(2))) {
        let own = load(row);
        let accumulate = |sums: &mut [T::Register; REGISTERS], point: u32, entry: T| {
            for ((sum, value), own) in sums.iter_mut().zip(load(point as usize)).zip(own) {
                *sum = T::mul_add(simd, entry.splat(simd), T::sub(simd, value, own), *sum);
            }
        };
        // In a large graph, the rows that these entries name are far apart and not in cache. Long rows overlap.
        if size_of_val(right) > CACHED_BYTES && bounds[1] - bounds[0] < LOOK_AHEAD {
            for &point in columns.get(bounds[0] + LOOK_AHEAD..bounds[1] + LOOK_AHEAD).unwrap_or_default() {
                for line in (0..span).step_by(64 / size_of::<T>()) {
                    prefetch(right.as_ptr().wrapping_add(point as usize * width + column + line));
                }
            }
        }
        let (point_groups, last_points) = columns[bounds[0]..bounds[1]].as_chunks::<CHAINS>();
        let (entry_groups, last_entries) = entries[bounds[0]..bounds[1]].as_chunks::<CHAINS>();
        // Several running sums, so that each addition need not wait for the last.
        let mut chains = [[T::Register::zeroed(); REGISTERS]; CHAINS];
        for (points, entries) in point_groups.iter().zip(entry_groups) {
            for chain in 0..CHAINS {
                accumulate(&mut chains[chain], points[chain], entries[chain]);
            }
        }
        for (&point, &entry) in last_points.iter().zip(last_entries) {
            accumulate(&mut chains[0], point, entry);
        }
        for (register, out) in out[column..][..span].chunks_exact_mut(T::COUNT).enumerate() {
            let mut total = chains[0][register];
            for sums in &chains[1..] {
                total = T::add(simd, total, sums[register]);
            }
            out.copy_from_slice(bytemuck::cast_slice(&[total]));
        }
    }
}

/// Replaces each value of a padded row by `update(value, a, b)`. Groups of a fixed size become single instructions,
/// where a loop of unknown length would leave a short row to its scalar tail.
#[inline(always)]
pub(crate) fn update_row<T: Copy>(row: &mut [T], a: &[T], b: &[T], update: impl Fn(T, T, T) -> T) {
    let inputs = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    for (group, (a, b)) in row.as_chunks_mut::<8>().0.iter_mut().zip(inputs) {
        *group = std::array::from_fn(|lane| update(group[lane], a[lane], b[lane]));
        // Left alone, the compiler vectorises across the groups too, with gathers that are far slower.
        std::hint::black_box(());
    }
}

/// Writes each padded row times its factor.
pub(crate) fn scale_rows<T: Copy + Mul<Output = T>>(out: &mut [T], rows: &[T], factors: &[T]) {
    let width = rows.len() / factors.len();
    vectorised(
        #[inline(always)]
        || {
            for ((out, row), &factor) in
                out.chunks_exact_mut(width).zip(rows.chunks_exact(width)).zip(factors)
            {
                update_row(out, row, row, |_, value, _| factor * value);
            }
        },
    );
}

/// Writes the columns of `from`, whose rows are `from_width` long, as the rows of `to`.
///
/// # Panics
/// Unless both widths are multiples of four, and both slices hold their product.
pub fn transpose<T: Pod>(from: &[T], to: &mut [T], from_width: usize, to_width: usize) {
    assert!(
        from.len() == from_width * to_width
            && to.len() == from.len()
            && (from_width | to_width).is_multiple_of(4)
    );
    for (band, rows) in to.chunks_exact_mut(4 * to_width).enumerate() {
        for (strip, lines) in from.chunks_exact(4 * from_width).enumerate() {
            let line = |line: usize| lines[line * from_width..].as_chunks().0[band];
            for (row, values) in turned([line(0), line(1), line(2), line(3)]).into_iter().enumerate() {
                rows[row * to_width..].as_chunks_mut().0[strip] = values;
            }
        }
    }
}

#[inline(always)]
fn turned<T: Pod>(square: [[T; 4]; 4]) -> [[T; 4]; 4] {
    // The compiler would move the values one by one.
    #[cfg(target_arch = "x86_64")]
    if let Ok([mut a, mut b, mut c, mut d]) = bytemuck::try_cast::<_, [std::arch::x86_64::__m128; 4]>(square)
    {
        // SAFETY: every x86-64 processor has SSE.
        unsafe { std::arch::x86_64::_MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d) };
        return bytemuck::cast([a, b, c, d]);
    }
    let [a, b, c, d] = square;
    [0, 1, 2, 3].map(|at| [a[at], b[at], c[at], d[at]])
}
