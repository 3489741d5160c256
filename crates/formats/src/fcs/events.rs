//! Where a data set's events lie, and how many there are.

use crate::binary::Binary;
use crate::error::{Cause, malformed};

/// Of the bytes that `$TOT` leaves over, this many are looked at to tell padding from events.
const SAMPLED_BYTES: u64 = 4096;

/// The first byte and the number of events, from the offsets in the header and in TEXT, which count from `base`.
///
/// `$TOT` decides the length, since the last offset is often out by one. Where the two pairs of offsets differ, the one
/// that fits it best is taken. A segment that holds fewer events, or more than padding beyond them, is refused.
pub(super) fn locate(
    source: &Binary,
    base: u64,
    segments: [Option<(u64, u64)>; 2],
    total: Option<u64>,
    event_bytes: u64,
) -> Result<(u64, usize), Cause> {
    let spans = segments.into_iter().flatten();
    let spans = spans.map(|(first, last)| (first, last.saturating_add(1).saturating_sub(first)));
    let needed = total.map(|total| total.saturating_mul(event_bytes));
    let Some((first, length)) =
        spans.min_by_key(|&(_, length)| needed.map_or(0, |needed| needed.abs_diff(length)))
    else {
        let unplaced = || malformed("neither the FCS header nor $BEGINDATA says where the events are");
        return if total == Some(0) { Ok((0, 0)) } else { Err(unplaced()) };
    };
    let (start, held) = (base.saturating_add(first), length.saturating_add(1) / event_bytes);
    let events = total.unwrap_or(held);
    let used = events.saturating_mul(event_bytes);
    let leaves_events = || -> Result<bool, Cause> {
        let spare = length.saturating_sub(used);
        let is_padding = |byte: &u8| matches!(byte, 0 | b' ');
        let sampled = || source.bytes(start.saturating_add(used), (spare - 1).min(SAMPLED_BYTES));
        Ok(spare >= event_bytes.max(2) && !sampled()?.iter().all(is_padding))
    };
    if events > held || leaves_events()? {
        return Err(malformed(format!(
            "$TOT claims {events} events of {event_bytes} bytes, but the DATA segment holds {held} ({length} bytes)"
        )));
    } else if events == 0 {
        return Ok((0, 0));
    }
    source.check(start, used)?;
    Ok((start, events as usize))
}
