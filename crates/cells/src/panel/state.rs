//! What was done to a file's channels before it was written.

use mscat_formats::Spillover;
use ndarray::{Array2, ArrayView1};
use serde::Serialize;

use super::Panel;
use super::compensation::is_identity;
use crate::error::Result;
use crate::names::{Detector, Instrument, squashed};
use crate::source::Head;

/// No logarithm or arcsinh of a measurement reaches this, and most raw measurements pass it.
pub(crate) const TRANSFORMED_PEAK: f64 = 16.0;
/// On instruments whose scale ends within this range, as the MACSQuant's does, raw values too may be small.
const NARROW_SCALES: std::ops::RangeInclusive<f64> = 100.0..=16_384.0;
/// A transformed marker with positive cells has this share of all cells in the upper half of its range, and reaches
/// this far. A dim raw one has a thin tail there.
const POSITIVE_SHARE: f64 = 0.2;
const POSITIVE_PEAK: f64 = 3.0;

/// A marker as a file holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ChannelState {
    /// Whether, and by whom, it is compensated.
    pub spillover: Spill,
    /// Whether its values look transformed already.
    pub is_transformed: bool,
}

/// Whether, and by whom, a channel is compensated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Spill {
    /// No matrix changes it, and nothing says that one did.
    Unknown,
    /// A matrix was applied on reading.
    Applied,
    /// It was compensated or unmixed before the file was written.
    Done,
}

impl Panel {
    /// The matrix that the channels' names leave to be applied to a file.
    pub(super) fn pending_matrix(&self, head: &Head) -> Result<Option<Spillover>> {
        let is_marked = |column: usize| Detector::of(&head.layout.columns[column]).is_compensated;
        let is_own = !self.compensation.is_matrix();
        let has_marks = || head.fcs.is_some() && (0..head.layout.width).any(is_marked);
        match self.compensation.matrix_for(head) {
            _ if self.is_version_1 && is_own && has_marks() => Ok(None),
            // An export renames the channels that it compensates, and keeps the matrix under their old names.
            Err(_) if is_own && has_marks() => Ok(None),
            Ok(Some(spillover))
                if !self.is_version_1 && spillover.channels.iter().copied().any(is_marked) =>
            {
                Ok(None)
            }
            matrix => matrix,
        }
    }
}

/// Whether a file holds a matrix that would change its values, or one that cannot be used.
pub(super) fn holds_matrix(head: &Head) -> bool {
    head.fcs
        .as_ref()
        .is_some_and(|fcs| !fcs.spillover().is_ok_and(|found| found.as_ref().is_none_or(is_identity)))
}

/// Whether a column's name or type says that it is compensated or unmixed.
pub(super) fn is_declared_done(head: &Head, column: usize) -> bool {
    let column = &head.layout.columns[column];
    Detector::of(column).is_compensated
        || column.declared.as_deref().is_some_and(|kind| squashed(kind).starts_with("unmixed"))
}

/// Whether each of a file's `columns` looks transformed. They are the first columns of `values`.
///
/// In a table every channel of small fractions does. In an FCS file such a channel may be raw and dim, so it must also
/// have positive cells, or go with most of the others.
pub(super) fn look_transformed(head: &Head, columns: &[usize], values: &Array2<f64>) -> Vec<bool> {
    let channel = |marker: usize| head.fcs.as_ref().map(|fcs| &fcs.channels()[columns[marker]]);
    let is_small = |marker: usize| {
        let values = values.column(marker);
        !channel(marker).is_some_and(|channel| channel.is_integer())
            && !values.iter().any(|value| value.abs() > TRANSFORMED_PEAK && value.is_finite())
            && values.iter().any(|value| value.fract().abs() > 0.0)
    };
    let small: Vec<bool> = (0..columns.len()).map(is_small).collect();
    if head.fcs.is_none() || !small.contains(&false) {
        return small;
    }
    let instrument = |marker: usize| head.layout.instrument(columns[marker]);
    let is_narrow = |marker: usize| {
        let top = channel(marker).and_then(|channel| channel.full_scale());
        instrument(marker) != Some(Instrument::Mass) && top.is_some_and(|top| NARROW_SCALES.contains(&top))
    };
    let is_suspect = |marker: usize| small[marker] && !is_narrow(marker);
    let is_plain = |marker: usize| is_suspect(marker) && has_positive_cells(values.column(marker));
    let stained: Vec<usize> =
        (0..columns.len()).filter(|&marker| instrument(marker) != Some(Instrument::Scatter)).collect();
    // Most metals may be dim in a raw file, so there one of them must be plainly transformed.
    let are_most = 2 * stained.iter().filter(|&&marker| is_suspect(marker)).count() >= stained.len()
        && stained.iter().any(|&marker| instrument(marker) != Some(Instrument::Mass) || is_plain(marker));
    (0..columns.len()).map(|marker| (are_most && is_suspect(marker)) || is_plain(marker)).collect()
}

fn has_positive_cells(values: ArrayView1<'_, f64>) -> bool {
    let peak = values.iter().copied().filter(|value| value.is_finite()).fold(0.0, f64::max);
    let positive = values.iter().filter(|&&value| value > peak / 2.0).count();
    peak > POSITIVE_PEAK && positive as f64 > POSITIVE_SHARE * values.len() as f64
}
