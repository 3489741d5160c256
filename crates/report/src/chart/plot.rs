//! Marks between two axes.

use std::fmt;

use super::colour::{GREY, PALE, RULE, SOFT};
use super::{Axis, Drawing, FONT, HEAD, LINE, Swatch, label, turned, width_of};
use crate::markup::{Text, each};

/// The usual size of a drawing: three or four stand in a row on a screen, and one fits a phone.
pub(super) const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 210.0;
const RIGHT: f64 = 10.0;
/// The height of each name's row, where names run down the side.
const ROW: f64 = 21.0;
/// The most room that a tick's text is given.
pub(super) const TICK_ROOM: f64 = 130.0;

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Stroke {
    colour: &'static str,
    width: f64,
    is_dashed: bool,
}

impl Stroke {
    /// For what chance, or a perfect result, would give.
    pub const GUIDE: Self = Self { colour: GREY, width: 1.0, is_dashed: true };

    pub const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, is_dashed: false }
    }
}

impl fmt::Display for Stroke {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dashes = if self.is_dashed { " stroke-dasharray='4 3'" } else { "" };
        write!(f, "fill='none' stroke='{}' stroke-width='{}'{dashes}", self.colour, self.width)
    }
}

/// A drawing in the making. Later marks cover earlier ones.
pub struct Plot {
    pub x: Axis,
    pub y: Axis,
    width: f64,
    /// The height of the frame.
    height: f64,
    /// The room to the left of the frame.
    left: f64,
    marks: String,
    key: Vec<(Swatch, String)>,
}

impl Plot {
    /// A plot of the usual size. Names along `y` run downwards, and set its height.
    pub fn new(x: Axis, mut y: Axis) -> Self {
        let height = if y.is_nominal { ROW * y.ticks.len() as f64 } else { HEIGHT };
        if y.is_nominal {
            y.ends.reverse();
        }
        let title = if y.title.is_empty() { 0.0 } else { LINE };
        let left = title + widest_tick(&y) + 8.0;
        // Long names must not squeeze the frame.
        let width = WIDTH.max(left + 0.55 * WIDTH);
        Self { x, y, width, height, left, marks: String::new(), key: Vec::new() }
    }

    /// A square plot, for a map.
    pub fn square(x: Axis, y: Axis, width: f64) -> Self {
        let plot = Self::new(x, y);
        Self { width, height: width - plot.left - RIGHT, ..plot }
    }

    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let across = self.width - self.left - RIGHT;
        [self.left + across * self.x.share(x), HEAD + self.height * (1.0 - self.y.share(y))]
    }

    /// Adds an entry to the key.
    pub fn key(&mut self, swatch: Swatch, text: impl Into<String>) {
        self.key.push((swatch, text.into()));
    }

    /// A line through points.
    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>, stroke: Stroke) {
        let points =
            each(points.into_iter().map(|point| self.place(point)), |[x, y]| format!("{x:.1},{y:.1} "));
        self.marks += &format!("<polyline points='{points}' stroke-linejoin='round' {stroke}/>");
    }

    /// One point, whose `tip` shows under the pointer.
    pub fn dot(&mut self, point: [f64; 2], colour: &str, is_filled: bool, tip: &str) {
        let [x, y] = self.place(point);
        let paint = match is_filled {
            true => format!("r='3.6' fill='{colour}' fill-opacity='.85'"),
            false => format!("r='3' fill='#fff' stroke='{colour}' stroke-width='1.4'"),
        };
        self.marks +=
            &format!("<circle cx='{x:.1}' cy='{y:.1}' {paint}><title>{}</title></circle>", Text(tip));
    }

    /// Very many points, as the round ends of one path, which takes a fifth of the bytes of circles.
    pub fn cloud(&mut self, points: impl IntoIterator<Item = [f64; 2]>, colour: &str, diameter: f64) {
        let path =
            each(points.into_iter().map(|point| self.place(point)), |[x, y]| format!("M{x:.1} {y:.1}h.1"));
        self.marks +=
            &format!("<path d='{path}' stroke='{colour}' stroke-width='{diameter}' stroke-linecap='round'/>");
    }

    /// A rectangle between opposite corners, shaded over what lies beneath it.
    pub fn area(&mut self, corners: [[f64; 2]; 2], colour: &str, opacity: f64) {
        let [[left, top], [right, bottom]] = corners.map(|corner| self.place(corner));
        self.marks += &format!(
            "<path d='M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}Z' fill='{colour}' fill-opacity='{opacity}'/>"
        );
    }

    /// A short text on a point, with a white edge that keeps it legible over other marks.
    pub fn tag(&mut self, point: [f64; 2], text: &str) {
        let [x, y] = self.place(point);
        let bold = "text-anchor='middle' font-size='14' font-weight='bold'";
        let edge = format!("{bold} stroke='#fff' stroke-width='3.5' stroke-linejoin='round'");
        self.marks += &each([&edge, bold], |attributes| label([x, y + 5.0], attributes, text, f64::MAX));
    }

    /// The marks on their axes, above their key.
    pub fn draw(self) -> Drawing {
        let (right, bottom) = (self.width - RIGHT, HEAD + self.height);
        let (x_ticks, below) = self.x_ticks();
        let x_title = [(self.left + right) / 2.0, bottom + below + LINE];
        // A long title may reach under the names at the side.
        let x_title =
            [x_title[0].min(self.width - width_of(&self.x.title) / 2.0).max(self.width / 2.0), x_title[1]];
        let y_title = [FONT, HEAD + self.height / 2.0];
        let elements = [
            x_ticks,
            self.y_ticks(),
            format!(
                "<path d='M{:.1} {HEAD}V{bottom:.1}H{right:.1}' fill='none' stroke='{PALE}'/>",
                self.left
            ),
            self.marks,
            label(x_title, "text-anchor='middle'", &self.x.title, self.width),
            label(y_title, &turned(y_title, 90.0, "middle"), &self.y.title, self.height + LINE),
        ];
        let title = if self.x.title.is_empty() { 0.0 } else { LINE };
        let height = bottom + below + title + 9.0;
        Drawing { width: self.width, height, elements: elements.concat() }.with_key(self.key)
    }

    /// The ticks along the bottom, and the height that they take. They slant if they would touch.
    fn x_ticks(&self) -> (String, f64) {
        let (bottom, widest) = (HEAD + self.height, widest_tick(&self.x));
        let is_slanted = (widest + 4.0) * self.x.ticks.len() as f64 > self.width - self.left;
        let ticks = each(&self.x.ticks, |(at, text)| {
            let [x, _] = self.place([*at, 0.0]);
            let point = [x, bottom + 13.0];
            let rule = format!("<path d='M{x:.1} {HEAD}V{bottom:.1}' stroke='{RULE}'/>");
            let text = match is_slanted {
                true => label(point, &turned(point, 45.0, "end"), text, TICK_ROOM.min(1.4 * x)),
                false => label(point, "text-anchor='middle'", text, TICK_ROOM),
            };
            if self.x.is_nominal { text } else { rule + &text }
        });
        let height = match (self.x.ticks.is_empty(), is_slanted) {
            (true, _) => 0.0,
            (false, true) => LINE + 0.7 * widest,
            (false, false) => LINE,
        };
        (lettered(&self.x, &ticks), height)
    }

    fn y_ticks(&self) -> String {
        let ticks = each(&self.y.ticks, |(at, text)| {
            let [_, y] = self.place([0.0, *at]);
            let rule =
                format!("<path d='M{:.1} {y:.1}H{:.1}' stroke='{RULE}'/>", self.left, self.width - RIGHT);
            let text = label([self.left - 5.0, y + 4.0], "text-anchor='end'", text, TICK_ROOM);
            if self.y.is_nominal { text } else { rule + &text }
        });
        lettered(&self.y, &ticks)
    }
}

/// Ticks in the ink for their axis: names are read, and numbers only glanced at.
fn lettered(axis: &Axis, ticks: &str) -> String {
    if axis.is_nominal { ticks.into() } else { format!("<g fill='{SOFT}'>{ticks}</g>") }
}

pub(super) fn widest_tick(axis: &Axis) -> f64 {
    axis.ticks.iter().map(|(_, text)| width_of(text)).fold(0.0, f64::max).min(TICK_ROOM)
}
