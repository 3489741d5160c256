//! The limits that several formats share.

use crate::error::Cause;

/// The most numbers that one read returns: 8 GiB of `f64`. Streaming a text table has no such limit.
pub const MAX_VALUES: usize = 1 << 30;

/// The most that a gzipped file, a workbook, a FLAC recording or an AnnData array may expand, as a multiple of the
/// file's size, once past 32 MiB.
pub const MAX_EXPANSION: u64 = 400;

/// The number of values in an array of this shape, if that is within [`MAX_VALUES`].
pub(crate) fn count_values(shape: &[usize]) -> Result<usize, Cause> {
    shape
        .iter()
        .try_fold(1_usize, |count, &length| count.checked_mul(length))
        .filter(|&count| count <= MAX_VALUES)
        .ok_or(Cause::TooLarge { limit: MAX_VALUES as u64, unit: "values in one read" })
}

/// The most bytes that this many compressed ones may become.
pub(crate) fn most_unpacked(packed: u64) -> u64 {
    packed.saturating_mul(MAX_EXPANSION).max(32 << 20)
}

pub(crate) fn check_expansion(packed: u64, unpacked: u64) -> Result<(), Cause> {
    if unpacked > most_unpacked(packed) {
        let unit = "times that a compressed file may expand; if it is genuine, save it uncompressed";
        return Err(Cause::TooLarge { limit: MAX_EXPANSION, unit });
    }
    Ok(())
}
