//! What each axis of an array is.

use std::fmt;

use ndarray::{ArrayD, Axis};
use serde::{Deserialize, Serialize};

/// A last axis this short holds channels, since no wavelet would fit along it.
const ALWAYS_CHANNELS: usize = 4;
/// An axis this long may well be time, or a side of an image.
const LONG: usize = 16;

/// The meaning of one axis of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ArrayAxis {
    /// The recordings or images of a batch
    Item,
    /// Sensors or colours
    Channel,
    /// The instants of a series
    Time,
    /// The rows of an image
    Row,
    /// Its columns
    Column,
}

use ArrayAxis::*;

impl fmt::Display for ArrayAxis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The axes as the option `axes` takes them.
pub fn spell_axes(axes: &[ArrayAxis]) -> String {
    axes.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

/// The axes of an array of this shape, or else the two readings that its shape leaves open. `own` are those of
/// one channel, of which the array has at least as many.
pub(super) fn from_shape(
    shape: &[usize],
    own: &[ArrayAxis],
    is_batch: bool,
) -> Result<Vec<ArrayAxis>, [Vec<ArrayAxis>; 2]> {
    let spare = shape.len() - own.len();
    let leading = |count: usize| (0..count).map(|axis| if is_batch && axis == 0 { Item } else { Channel });
    let channels_first: Vec<_> = leading(spare).chain(own.iter().copied()).collect();
    if spare == 0 {
        return Ok(channels_first);
    }
    let channels_last = leading(spare - 1).chain(own.iter().copied()).chain([Channel]).collect();
    let last = shape[shape.len() - 1];
    let before = shape[spare - 1..shape.len() - 1].iter().copied().min().unwrap_or(0);
    // The axis before the last may count the items of a batch, and then its length says nothing.
    let may_be_items = is_batch && spare == 1;
    if last <= ALWAYS_CHANNELS {
        Ok(channels_last)
    } else if last >= before || (last >= LONG && (may_be_items || own.len() == 2)) {
        Ok(channels_first)
    } else if !may_be_items && before >= last * if last < LONG { 4 } else { LONG } {
        Ok(channels_last)
    } else {
        Err([channels_first, channels_last])
    }
}

/// The axes of series in two-dimensional arrays, if one axis varies among them and the other does not.
pub(super) fn from_lengths(shapes: &[Vec<usize>]) -> Option<Vec<ArrayAxis>> {
    let varies = |axis: usize| shapes.iter().any(|shape| shape[axis] != shapes[0][axis]);
    shapes.iter().all(|shape| shape.len() == 2).then_some(())?;
    let (time, axes) = match [varies(0), varies(1)] {
        [true, false] => (0, vec![Time, Channel]),
        [false, true] => (1, vec![Channel, Time]),
        _ => return None,
    };
    // Mono beside stereo varies too.
    shapes.iter().any(|shape| shape[time] > ALWAYS_CHANNELS).then_some(axes)
}

/// Whether stated axes can be those of an array with this many.
pub(super) fn fit(axes: &[ArrayAxis], count: usize, own: &[ArrayAxis], is_batch: bool) -> bool {
    let mut named: Vec<_> = axes.iter().copied().filter(|&axis| axis != Channel).collect();
    named.sort_unstable();
    axes.len() == count && named.strip_prefix(&[Item]).filter(|_| is_batch).unwrap_or(&named) == own
}

/// The array with any items first, then any channels, then time or rows and columns. A lone channel that came last
/// loses its axis.
pub(super) fn arranged(array: ArrayD<f64>, axes: &[ArrayAxis]) -> ArrayD<f64> {
    let last = axes.len() - 1;
    if axes[last] == Channel && array.len_of(Axis(last)) == 1 {
        return arranged(array.remove_axis(Axis(last)), &axes[..last]);
    }
    let mut order: Vec<usize> = (0..axes.len()).collect();
    order.sort_by_key(|&axis| axes[axis]);
    array.permuted_axes(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_gives_its_axes_or_leaves_them_open() {
        let (series, image) = (&[Time][..], &[Row, Column][..]);
        let cases: [(&[usize], _, _, _); 13] = [
            (&[40, 100, 3], series, true, "item,time,channel"),
            (&[40, 100, 6], series, true, "item,time,channel"),
            (&[40, 6, 100], series, true, "item,channel,time"),
            (&[40, 100, 64], series, true, "?"),
            (&[1000, 24], series, true, "item,time"),
            (&[1000, 3], series, true, "time,channel"),
            (&[1000, 6], series, true, "?"),
            (&[5000, 64], series, false, "time,channel"),
            (&[20, 12], series, false, "?"),
            (&[100, 28, 28], image, true, "item,row,column"),
            (&[64, 64, 6], image, true, "?"),
            (&[64, 64, 6], image, false, "row,column,channel"),
            (&[9, 3, 32, 20], image, true, "item,channel,row,column"),
        ];
        for (shape, own, is_batch, expected) in cases {
            let found = from_shape(shape, own, is_batch).map_or("?".into(), |axes| spell_axes(&axes));
            assert_eq!(found, expected, "{shape:?}");
        }
    }
}
