//! Whether the rows of tables and arrays are cells, in no order, or the instants of a series.

use mscat_cells::{Error as Fault, Points, Topic};
use mscat_formats::{Dialect, Format, array_shape};
use ndarray::Axis;

use super::kind::Kind;
use crate::cohort::error::Result;
use crate::cohort::input::Sample;
use crate::cohort::note::Note;
use crate::media::{Order, channels, in_time, is_timed, order_of};

/// So many samples are looked at, unless the first few hold many values.
const SAMPLES: [usize; 2] = [4, 24];
const VALUES: usize = 50_000;
/// The rows and the columns of each that are looked at.
const ROWS: usize = 2048;
const COLUMNS: usize = 16;

/// What the samples' values show them to be. Where two readings remain, it asks.
pub(super) fn kind_by_order(samples: &[Sample], dialect: Dialect) -> Result<(Kind, Option<Note>)> {
    let ask = |doubt: &str, advice| {
        Err(samples[0].blame(Fault::Ambiguous { question: doubt.into(), option: "kind", advice }))
    };
    let array =
        samples[0].source.path().filter(|path| path.is_file() && Format::of(path).ok() == Some(Format::Npy));
    if array.and_then(|path| array_shape(path).ok()).is_some_and(|shape| shape.len() > 2) {
        return ask("this array has too many axes for cells", "`kind=images` or `kind=series`");
    }
    let tables = probe(samples, dialect);
    if tables.is_empty() {
        return Ok((Kind::Points, None));
    }
    let has_clock = tables.iter().all(is_timed);
    let signals: Vec<Points> = tables.into_iter().map(channels).collect();
    let Points { columns: names, values, .. } = &signals[0];
    let positions = names.iter().filter(|name| Topic::of(name) == Some(Topic::Position)).count();
    let (rows, columns) = values.dim();

    // The order along an axis, and whether some single channel is a series though most are not.
    let along = |axis: usize| {
        let channel = |place: usize| -> Vec<Vec<f64>> {
            let lanes = signals.iter().filter_map(|own| own.values.lanes(Axis(axis)).into_iter().nth(place));
            lanes.map(|lane| lane.iter().copied().take(ROWS).collect()).collect()
        };
        let each: Vec<_> = (0..COLUMNS).map(channel).collect();
        let order = order_of(&each.concat());
        (order, order == Order::Random && each.iter().any(|own| order_of(own) == Order::Serial))
    };
    let down = match along(0) {
        (_, true) => Order::Slow,
        (order, false) => order,
    };
    // Only an array may hold its channels in rows, or be an image.
    let may_be_image = down == Order::Serial && 16 * rows.min(columns) > rows.max(columns) && !has_clock;
    let is_looked_at = names.is_empty() && (columns > rows || may_be_image);
    let is_serial_across = is_looked_at && matches!(along(1), (Order::Serial, _) | (_, true));
    let is_series = match (down, is_serial_across) {
        (_, true) if may_be_image => {
            return ask("these values are smooth both down and across", "`kind=images` or `kind=series`");
        }
        // The means of a few markers can look like a series by chance.
        (_, true) if columns < 100 => {
            return ask("each row could be a series", "`kind=series` or `kind=cells`");
        }
        (_, true) => true,
        (Order::Random, _) => has_clock && columns == 1,
        _ if has_clock || columns == 1 => true,
        // Cells beside their positions are listed as they were scanned.
        _ if (1..columns).contains(&positions) && positions > 1 => return Ok((Kind::Points, None)),
        (Order::Serial, _) if positions > 1 || (names.is_empty() && columns <= 3) => {
            let doubt = "each row is near the one before it, as in a time series or a scanned shape";
            return ask(doubt, "`kind=series` or `kind=shapes`");
        }
        (order, _) => order == Order::Serial,
    };
    Ok(match is_series {
        true => (Kind::Recordings, None),
        false => (Kind::Points, (down == Order::Slow && positions == 0).then_some(Note::OrderUnused)),
    })
}

/// The first rows of some samples; none if they are plainly cells. What is wrong with a file shows when it is read.
fn probe(samples: &[Sample], dialect: Dialect) -> Vec<Points> {
    let (mut tables, mut values) = (Vec::new(), 0);
    let count = SAMPLES[1].min(samples.len());
    // From both ends in turn, so that even a few come from more than one class.
    for step in 0..count {
        let inward = step / 2 * samples.len() / count;
        let source = &samples[if step % 2 == 0 { inward } else { samples.len() - 1 - inward }].source;
        // Whoever passes points in memory has said what they are, and a pipe can be opened only once.
        let is_stored = source.rows().is_some() || source.path().is_some_and(|path| path.is_file());
        if !is_stored || source.shows_cells(dialect).unwrap_or(false) {
            return Vec::new();
        }
        let table = match source.rows() {
            Some(_) => source.rows_in_order(dialect, usize::MAX).map(in_time),
            None => source.rows_in_order(dialect, ROWS),
        };
        tables.extend(table.ok().inspect(|table| values += table.values.len()));
        if tables.len() >= SAMPLES[0] && values >= VALUES {
            break;
        }
    }
    tables
}
