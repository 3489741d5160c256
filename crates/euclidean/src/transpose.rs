//! Transposition in squares of four by four, which the compiler alone would move one value at a time.

use bytemuck::Pod;

use crate::simd::vectorised;

pub(crate) const SIDE: usize = 4;

/// Writes the transpose of a matrix of the given shape.
pub(crate) fn transpose<V: Pod>(values: &[V], [rows, columns]: [usize; 2], out: &mut [V]) {
    transpose_rows(move |row| &values[row * columns..], [rows, columns], out, rows);
}

/// The same for rows that lie anywhere. Those of `out` start `stride` apart.
#[inline(always)]
pub(crate) fn transpose_rows<'a, V: Pod>(
    row: impl Fn(usize) -> &'a [V],
    [rows, columns]: [usize; 2],
    out: &mut [V],
    stride: usize,
) {
    if rows.min(columns) < SIDE {
        return ndarray::indices((rows, columns))
            .into_iter()
            .for_each(|(i, k)| out[k * stride + i] = row(i)[k]);
    }
    let shuffles = Shuffles::new();
    vectorised!({
        // The last square of each side overlaps the one before it.
        for top in (0..rows.div_ceil(SIDE)).map(|square| (square * SIDE).min(rows - SIDE)) {
            let (a, b) = (&row(top)[..columns], &row(top + 1)[..columns]);
            let (c, d) = (&row(top + 2)[..columns], &row(top + 3)[..columns]);
            for left in (0..columns.div_ceil(SIDE)).map(|square| (square * SIDE).min(columns - SIDE)) {
                let part = |row: &'a [V]| &row[left..][..SIDE].as_chunks().0[0];
                let out = &mut out[left * stride + top..][..(SIDE - 1) * stride + SIDE];
                for (line, values) in shuffles.turn([part(a), part(b), part(c), part(d)]).iter().enumerate() {
                    out[line * stride..][..SIDE].copy_from_slice(values);
                }
            }
        }
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Shuffles(#[cfg(target_arch = "x86_64")] Option<pulp::x86::V3>);

impl Shuffles {
    #[inline(always)]
    pub fn new() -> Self {
        Self(
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new(),
        )
    }

    #[inline(always)]
    pub fn turn<V: Pod>(self, [a, b, c, d]: [&[V; SIDE]; SIDE]) -> [[V; SIDE]; SIDE] {
        #[cfg(target_arch = "x86_64")]
        if let Some(pulp::x86::V3 { sse, avx, .. }) = self.0 {
            use bytemuck::cast;
            if size_of::<V>() == 4 {
                let (a, b, c, d) = (cast(*a), cast(*b), cast(*c), cast(*d));
                let (ab, cd) = (sse._mm_unpacklo_ps(a, b), sse._mm_unpacklo_ps(c, d));
                let (late_ab, late_cd) = (sse._mm_unpackhi_ps(a, b), sse._mm_unpackhi_ps(c, d));
                return [
                    cast(sse._mm_movelh_ps(ab, cd)),
                    cast(sse._mm_movehl_ps(cd, ab)),
                    cast(sse._mm_movelh_ps(late_ab, late_cd)),
                    cast(sse._mm_movehl_ps(late_cd, late_ab)),
                ];
            } else if size_of::<V>() == 8 {
                let (a, b, c, d) = (cast(*a), cast(*b), cast(*c), cast(*d));
                let (even_ab, even_cd) = (avx._mm256_unpacklo_pd(a, b), avx._mm256_unpacklo_pd(c, d));
                let (odd_ab, odd_cd) = (avx._mm256_unpackhi_pd(a, b), avx._mm256_unpackhi_pd(c, d));
                return [
                    cast(avx._mm256_permute2f128_pd::<0x20>(even_ab, even_cd)),
                    cast(avx._mm256_permute2f128_pd::<0x20>(odd_ab, odd_cd)),
                    cast(avx._mm256_permute2f128_pd::<0x31>(even_ab, even_cd)),
                    cast(avx._mm256_permute2f128_pd::<0x31>(odd_ab, odd_cd)),
                ];
            }
        }
        [
            [a[0], b[0], c[0], d[0]],
            [a[1], b[1], c[1], d[1]],
            [a[2], b[2], c[2], d[2]],
            [a[3], b[3], c[3], d[3]],
        ]
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, indices};
    use num_complex::Complex64;

    fn check<V: bytemuck::Pod + PartialEq + std::fmt::Debug>(value: impl Fn(u16) -> V) {
        for shape @ (rows, columns) in indices((14, 14)) {
            let matrix = Array2::from_shape_fn(shape, |(row, column)| value((20 * row + column) as u16));
            let mut out = vec![value(999); matrix.len()];
            super::transpose(matrix.as_slice().unwrap(), [rows, columns], &mut out);
            assert_eq!(out, Vec::from_iter(matrix.t().iter().copied()), "{shape:?}");
        }
    }

    #[test]
    fn values_of_every_size_are_transposed() {
        check(f32::from);
        check(f64::from);
        check(|value| Complex64::new(value.into(), -f64::from(value)));
    }
}
