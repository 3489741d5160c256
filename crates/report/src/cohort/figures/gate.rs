//! What a population is: its markers, and its gate on two-marker plots.

use mscat::atlas::{GateAxis, GatePlot, Population};

use crate::chart::colour::{INK, PALE};
use crate::chart::{Axis, Plot, Stroke, Swatch};
use crate::table::row;
use crate::{Figure, Table};

/// The markers in a profile.
const MOST_MARKERS: usize = 10;
const EDGE: Stroke = Stroke::solid(INK, 1.3);

/// The markers in which the population stands out most from all cells.
pub fn profile(population: &Population, stem: &str, colour: &'static str) -> Figure {
    let mut markers: Vec<_> = population.markers.iter().collect();
    markers.sort_by(|a, b| b.deviation.abs().total_cmp(&a.deviation.abs()));
    markers.truncate(MOST_MARKERS);
    markers.sort_by(|a, b| b.deviation.total_cmp(&a.deviation));
    let deviations = markers.iter().map(|marker| marker.deviation).chain([-1.0, 1.0]);
    let mut plot = Plot::new(
        Axis::numbers("Standard deviations from all cells", deviations),
        Axis::names("", markers.iter().map(|marker| &marker.name)),
    );
    for (row, marker) in markers.iter().enumerate() {
        let opacity = if marker.deviation > 0.0 { 1.0 } else { 0.55 };
        plot.area([[0.0, row as f64 - 0.33], [marker.deviation, row as f64 + 0.33]], colour, opacity);
    }
    plot.line(plot.y.ends.map(|end| [0.0, end]), Stroke::solid(INK, 1.0));
    plot.key(Swatch::None, "Left is lower than in all cells, and right is higher.");
    let rows = markers.iter().map(|marker| row![&marker.name, marker.deviation]);
    let numbers = Table::new(["marker", "deviation"], rows);
    plot.draw().figure(&format!("{stem}-markers"), ["Marker profile", &population.name], numbers)
}

/// The gate on one or two plots of two markers each.
pub fn plots(population: &Population, stem: &str, colour: &'static str) -> Vec<Figure> {
    let Some(gate) = &population.gate else { return Vec::new() };
    let count = gate.plot.axes.len() / 2;
    let figure = |index: usize| {
        let (plot, numbers) = pair(&gate.plot, [2 * index, 2 * index + 1], colour);
        let title = if count == 1 { "Gate".into() } else { format!("Gate, part {} of {count}", index + 1) };
        plot.draw().figure(&format!("{stem}-gate-{}", index + 1), [&title, &population.name], numbers)
    };
    (0..count).map(figure).collect()
}

fn pair(
    GatePlot { axes, cells, members }: &GatePlot,
    columns: [usize; 2],
    colour: &'static str,
) -> (Plot, Table) {
    let point = |row: usize| columns.map(|column| f64::from(cells[(row, column)]));
    let [x, y] = columns.map(|column| {
        let GateAxis { name, low, high } = &axes[column];
        Axis::numbers(name, cells.column(column).iter().map(|&value| value.into()).chain(*low).chain(*high))
    });
    let mut plot = Plot::new(x, y);
    for (is_member, colour) in [(false, PALE), (true, colour)] {
        plot.cloud((0..members.len()).filter(|&row| members[row] == is_member).map(point), colour, 2.4);
    }
    // A side that the gate leaves open runs to the end of its axis.
    let bounds = |column: usize, [least, most]: [f64; 2]| {
        [axes[column].low.unwrap_or(least), axes[column].high.unwrap_or(most)]
    };
    let ([left, right], [bottom, top]) = (bounds(columns[0], plot.x.ends), bounds(columns[1], plot.y.ends));
    plot.line([[left, bottom], [left, top], [right, top], [right, bottom], [left, bottom]], EDGE);
    plot.key(Swatch::Dot(colour), "population, oversampled");
    plot.key(Swatch::Dot(PALE), "other cells");
    plot.key(Swatch::Line(EDGE), "gate");
    plot.key(Swatch::None, "Axes show transformed values.");
    let rows =
        members.iter().enumerate().map(|(row, &is_member)| row![point(row)[0], point(row)[1], is_member]);
    (plot, Table::new([&axes[columns[0]].name, &axes[columns[1]].name, "in_population"], rows))
}
