//! A table of shaded squares.

use ndarray::ArrayView2;

use super::colour::{self, INK, SEQUENTIAL};
use super::plot::{TICK_ROOM, WIDTH, widest_tick};
use super::{Axis, Drawing, FONT, HEAD, LINE, Swatch, label, turned};
use crate::markup::each;

/// The least side of a square, which holds a count of three digits.
const NARROWEST: f64 = 21.0;
/// The rows together are about this high, if they are few.
const HEIGHT: f64 = 190.0;

/// A square for each name of `rows` and `columns`. Each has a depth of colour from 0 to 1, and a text that may be
/// empty. `scale` names the ends of the colours.
pub fn grid([rows, columns]: [Axis; 2], squares: ArrayView2<(f64, String)>, scale: [&str; 2]) -> Drawing {
    let left = LINE + widest_tick(&rows) + 8.0;
    let across = ((WIDTH - left - 10.0) / squares.ncols() as f64).max(NARROWEST);
    let down = (HEIGHT / squares.nrows() as f64).clamp(NARROWEST, across);
    let (right, bottom) = (left + across * squares.ncols() as f64, HEAD + down * squares.nrows() as f64);
    let centre = |row: f64, column: f64| [left + across * (column + 0.5), HEAD + down * (row + 0.5)];

    let shaded = each(squares.indexed_iter(), |((row, column), (depth, text))| {
        let [x, y] = centre(row as f64, column as f64);
        let fill = SEQUENTIAL[colour::step(&SEQUENTIAL, *depth)];
        let ink = if *depth > 0.57 { "#fff" } else { INK };
        let font = if across.min(down) > 2.0 * NARROWEST { 18.0 } else { FONT };
        let attributes = format!("text-anchor='middle' font-size='{font}' fill='{ink}'");
        format!(
            "<path d='M{x:.1} {:.1}v{:.1}' stroke='{fill}' stroke-width='{:.1}'/>{}",
            y - down / 2.0,
            down - 1.0,
            across - 1.0,
            if text.is_empty() {
                String::new()
            } else {
                label([x, y + font / 3.0], &attributes, text, f64::MAX)
            },
        )
    });
    let row_names = each(&rows.ticks, |(row, name)| {
        label([left - 5.0, centre(*row, 0.0)[1] + 4.0], "text-anchor='end'", name, TICK_ROOM)
    });
    let is_slanted = widest_tick(&columns) + 4.0 > across;
    let column_names = each(&columns.ticks, |(column, name)| {
        let point = [centre(0.0, *column)[0], bottom + 13.0];
        match is_slanted {
            true => label(point, &turned(point, 45.0, "end"), name, TICK_ROOM.min(1.4 * point[0])),
            false => label(point, "text-anchor='middle'", name, TICK_ROOM),
        }
    });
    let foot = bottom + 2.0 * LINE + if is_slanted { 0.7 * widest_tick(&columns) } else { 0.0 };
    let side = [FONT, (HEAD + bottom) / 2.0];
    let titles = label(side, &turned(side, 90.0, "middle"), &rows.title, bottom)
        + &label([(left + right) / 2.0, foot], "text-anchor='middle'", &columns.title, right);
    let elements = shaded + &row_names + &column_names + &titles;
    Drawing { width: right + 10.0, height: foot + 9.0, elements }
        .with_key(vec![(Swatch::Scale(scale[0].into(), &SEQUENTIAL), scale[1].into())])
}
