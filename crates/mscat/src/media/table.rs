//! Which columns of a table are channels.

use mscat_cells::{Points, Topic};
use ndarray::{ArrayView1, Axis};

const TIME_COLUMNS: [&str; 3] = ["t", "time", "timestamp"];

pub(super) fn is_time(name: &str) -> bool {
    TIME_COLUMNS.iter().any(|time| name.eq_ignore_ascii_case(time))
}

/// Whether some column holds times that step evenly.
pub(crate) fn is_timed(table: &Points) -> bool {
    columns(table).enumerate().any(|(place, (name, values))| {
        // Whole numbers under another name may only count the rows.
        let is_time = tells_time(name) || (place == 0 && values.iter().any(|value| value.fract() != 0.0));
        is_time && steps_evenly(values)
    })
}

/// The table without the columns that count its rows, tell the time, or describe the whole recording.
pub(crate) fn channels(table: Points) -> Points {
    let is_channel = |&(place, (name, values)): &(usize, (&str, ArrayView1<f64>))| {
        let topic = Topic::of(name).filter(|_| !name.is_empty());
        let counts =
            matches!(topic, Some(Topic::Time | Topic::Index | Topic::Sample)) && values.iter().is_sorted();
        let describes = topic.is_some_and(Topic::describes_samples) && values.iter().all(|&x| x == values[0]);
        !(is_time(name) || counts || describes || (place == 0 && steps_evenly(values)))
    };
    let kept: Vec<usize> = columns(&table).enumerate().filter(is_channel).map(|(place, _)| place).collect();
    if kept.is_empty() || kept.len() == table.values.ncols() { table } else { select(&table, &kept) }
}

pub(super) fn select(table: &Points, kept: &[usize]) -> Points {
    Points::named(
        kept.iter().filter_map(|&place| table.columns.get(place)),
        table.values.select(Axis(1), kept),
    )
}

/// The rows in the order of their column of times, if they have one. A long table may hold them in any order.
pub(crate) fn in_time(mut table: Points) -> Points {
    if let Some(clock) = table.columns.iter().position(|name| tells_time(name)) {
        let mut rows: Vec<usize> = (0..table.values.nrows()).collect();
        rows.sort_by(|&a, &b| table.values[(a, clock)].total_cmp(&table.values[(b, clock)]));
        table.values = table.values.select(Axis(0), &rows);
    }
    table
}

pub(crate) fn tells_time(name: &str) -> bool {
    is_time(name) || Topic::of(name) == Some(Topic::Time)
}

fn columns(table: &Points) -> impl Iterator<Item = (&str, ArrayView1<'_, f64>)> {
    table.columns.iter().map(String::as_str).chain(std::iter::repeat("")).zip(table.values.columns())
}

/// Printed times are rounded, so their steps may differ by a good part.
pub(crate) fn steps_evenly(values: ArrayView1<f64>) -> bool {
    let Some(last) = values.len().checked_sub(1).filter(|&last| last >= 4) else { return false };
    let step = (values[last] - values[0]) / last as f64;
    values.iter().zip(0..).all(|(value, row)| (value - values[0] - step * f64::from(row)).abs() < 0.4 * step)
}
