//! Binary numbers, as NPY, IDX, FCS and PLY store them.

use crate::simd::convert;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Unsigned,
    Signed,
    Float,
}

/// One binary number type of at most eight bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scalar {
    pub kind: Kind,
    pub size: usize,
    pub big_endian: bool,
}

impl Scalar {
    pub fn new(kind: Kind, size: usize, big_endian: bool) -> Option<Self> {
        let valid = if kind == Kind::Float { matches!(size, 2 | 4 | 8) } else { (1..=8).contains(&size) };
        valid.then_some(Self { kind, size, big_endian })
    }

    /// The bits of the number at the start of `bytes`.
    #[inline]
    pub fn bits(self, bytes: &[u8]) -> u64 {
        // One eight-byte load and a shift serve every width; only a buffer's last values need the copy.
        let word = bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut word = [0; 8];
            word[..self.size].copy_from_slice(&bytes[..self.size]);
            word
        });
        if self.big_endian {
            u64::from_be_bytes(word) >> self.spare_bits()
        } else {
            u64::from_le_bytes(word) & (u64::MAX >> self.spare_bits())
        }
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match (self.kind, self.size) {
            (Kind::Unsigned, _) => bits as f64,
            (Kind::Signed, _) => ((bits << self.spare_bits()) as i64 >> self.spare_bits()) as f64,
            (Kind::Float, 8) => f64::from_bits(bits),
            (Kind::Float, 4) => f32::from_bits(bits as u32).into(),
            (Kind::Float, _) => half_precision(bits),
        }
    }

    #[inline]
    pub fn decode(self, bytes: &[u8]) -> f64 {
        self.value(self.bits(bytes))
    }

    /// Fills `values` with the numbers packed in `bytes`.
    pub fn decode_all(self, bytes: &[u8], values: &mut [f64]) {
        match (self.kind, self.size, self.big_endian) {
            (Kind::Float, 4, false) => convert(bytes, values, |word| f32::from_le_bytes(word).into()),
            (Kind::Float, 4, true) => convert(bytes, values, |word| f32::from_be_bytes(word).into()),
            (Kind::Float, 8, false) => convert(bytes, values, f64::from_le_bytes),
            (Kind::Signed, 4, false) => convert(bytes, values, |word| i32::from_le_bytes(word).into()),
            (Kind::Signed, 2, false) => convert(bytes, values, |word| i16::from_le_bytes(word).into()),
            (Kind::Unsigned, 1, _) => convert(bytes, values, |[byte]| byte.into()),
            _ => {
                for (index, value) in values.iter_mut().enumerate() {
                    *value = self.decode(&bytes[index * self.size..]);
                }
            }
        }
    }

    fn spare_bits(self) -> usize {
        64 - 8 * self.size
    }
}

fn half_precision(bits: u64) -> f64 {
    let fraction = (bits & 0x3ff) as f64;
    let magnitude = match (bits >> 10 & 0x1f) as i32 {
        0 => fraction * 2_f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
