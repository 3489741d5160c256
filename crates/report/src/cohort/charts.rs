//! Figures, as inline SVG.

use ndarray::ArrayView2;

use super::markup::{Text, each};

/// The side of a plot, and its margins.
const SIDE: f64 = 340.0;
const LEFT: f64 = 46.0;
const TOP: f64 = 10.0;

/// A point of the unit square, on the plot.
fn place([x, y]: [f64; 2]) -> (f64, f64) {
    (LEFT + SIDE * x, TOP + SIDE * (1.0 - y))
}

fn plot(description: &str, [across, up]: [&str; 2], content: &str) -> String {
    let (x, y) = place([0.5, 0.5]);
    format!(
        "<svg class=plot viewBox='0 0 400 392' role=img aria-label='{description}'>\
         <rect class=frame x={LEFT} y={TOP} width={SIDE} height={SIDE} />{content}\
         <text x={x} y=386 text-anchor=middle>{across}</text>\
         <text transform='translate(12 {y}) rotate(-90)' text-anchor=middle>{up}</text></svg>"
    )
}

/// Curves with their colours. The first is drawn on top and, if it `leads`, boldest.
pub fn roc(curves: &[(&str, &[[f64; 2]])], leads: bool) -> String {
    let line = |points: &[[f64; 2]], style: &str| {
        let points = each(points.iter().copied().map(place), |(x, y)| format!("{x:.1},{y:.1} "));
        format!("<polyline points='{points}' fill=none {style} />")
    };
    let grid = each([0.0, 0.25, 0.5, 0.75, 1.0], |at| {
        let (x, y) = place([at, at]);
        line(&[[at, 0.0], [at, 1.0]], "class=grid")
            + &line(&[[0.0, at], [1.0, at]], "class=grid")
            + &format!("<text class=tick x={x} y=365 text-anchor=middle>{at}</text>")
            + &format!("<text class=tick x=41 y={y} dy=4 text-anchor=end>{at}</text>")
    });
    let drawn = each(curves.iter().enumerate().rev(), |(index, (colour, points))| {
        line(
            points,
            &format!(
                "stroke='{colour}' stroke-linejoin=round stroke-width={}",
                if leads && index == 0 { 3.0 } else { 1.5 }
            ),
        )
    });
    let content = grid + &line(&[[0.0, 0.0], [1.0, 1.0]], "class=chance") + &drawn;
    plot("ROC curves", ["False positive rate", "True positive rate"], &content)
}

/// How one point of a map is drawn.
pub struct Dot {
    pub row: usize,
    pub colour: &'static str,
    pub radius: f64,
    pub is_hollow: bool,
    pub is_ringed: bool,
    pub tip: Option<String>,
}

/// Points on two principal components, drawn in the order given.
pub fn map(description: &str, points: ArrayView2<f64>, dots: impl IntoIterator<Item = Dot>) -> String {
    let extent =
        |axis| points.column(axis).fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
    let extents = [extent(0), extent(1)];
    let dots = each(dots, |Dot { row, colour, radius, is_hollow, is_ringed, tip }| {
        let (x, y) = place([0, 1].map(|axis| {
            let (low, high) = extents[axis];
            if high > low { 0.04 + 0.92 * (points[(row, axis)] - low) / (high - low) } else { 0.5 }
        }));
        let paint = match is_hollow {
            true => format!("fill=white stroke='{colour}' stroke-width=2"),
            false => format!("fill='{colour}'"),
        };
        let tip = each(tip, |tip| format!("<title>{}</title>", Text(&tip)));
        let ring =
            if is_ringed { format!("<circle class=ring cx={x:.1} cy={y:.1} r=9 />") } else { String::new() };
        format!("{ring}<circle cx={x:.1} cy={y:.1} r={radius} {paint}>{tip}</circle>")
    });
    plot(description, ["First principal component", "Second principal component"], &dots)
}

/// A figure from 0 to 1 with its interval, beside the line of chance.
pub fn interval(value: f64, [low, high]: [f64; 2], colour: &str) -> String {
    let [value, low, high] = [value, low, high].map(|share| 6.0 + 168.0 * share);
    format!(
        "<svg class=interval viewBox='0 0 180 22' aria-hidden=true><path class=track d='M6 11H174' />\
         <path class=chance d='M90 0V22' /><path d='M{low:.1} 11H{high:.1}' stroke='{colour}' stroke-width=3 \
         stroke-linecap=round /><circle cx={value:.1} cy=11 r=5 fill='{colour}' /></svg>"
    )
}

/// A bar to the left or right of a middle line; `length` is from -1 to 1.
pub fn bar(length: f64, colour: &str) -> String {
    let (start, width) = (90.0 + 86.0 * length.min(0.0), 86.0 * length.abs());
    format!(
        "<svg class=interval viewBox='0 0 180 16' aria-hidden=true><rect x={start:.1} y=2 width={width:.1} height=12 \
         rx=2 fill='{colour}' /><path class=chance d='M90 0V16' /></svg>"
    )
}
