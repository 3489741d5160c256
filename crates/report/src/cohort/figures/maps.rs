//! Maps of the cells and of the samples, and the markers that scattering goes by.

use mscat::atlas::MappedCell;
use mscat::cohort::{Explanation, Findings, Importance};
use ndarray::Array2;

use super::class_colour;
use crate::chart::colour::{self, DIVERGING, GREY, PALE, SEQUENTIAL};
use crate::chart::{Axis, Plot, Swatch, extent, grid};
use crate::cohort::tables;
use crate::cohort::words::populations::place;
use crate::cohort::words::terms;
use crate::prose::{percent, significant, thousands};
use crate::table::row;
use crate::{Figure, Table};

const MAP_WIDTH: f64 = 420.0;
/// The signals whose share of the score is drawn.
const MOST_SIGNALS: usize = 20;

fn blank_map() -> Plot {
    let axis = || Axis::unmarked("", [0.0, 1.0]);
    Plot::square(axis(), axis(), MAP_WIDTH)
}

fn position(cell: &MappedCell) -> [f64; 2] {
    [cell.x.into(), cell.y.into()]
}

/// The cells, coloured and numbered by population.
pub fn populations(findings: &Findings, cells: &[MappedCell]) -> Figure {
    let mut plot = blank_map();
    let members = |population| cells.iter().filter(move |cell| cell.population == population).map(position);
    plot.cloud(members(None), PALE, 2.8);
    for (index, population) in findings.populations.iter().enumerate() {
        plot.cloud(members(Some(index)), colour::of_series(index), 3.2);
        plot.key(Swatch::Dot(colour::of_series(index)), format!("{}. {}", index + 1, population.name));
    }
    for index in 0..findings.populations.len() {
        if let Some(centre) = medoid(&members(Some(index)).collect::<Vec<_>>()) {
            plot.tag(centre, &(index + 1).to_string());
        }
    }
    plot.key(Swatch::Dot(PALE), "other cells");
    let name = |cell: &MappedCell| cell.population.map(|index| &findings.populations[index].name);
    let rows = cells.iter().map(|cell| row![position(cell)[0], position(cell)[1], name(cell)]);
    let subtitle =
        format!("{} cells from all samples; small populations are oversampled", thousands(cells.len()));
    plot.draw().figure(
        "map-populations",
        ["Populations", &subtitle],
        Table::new(["x", "y", "population"], rows),
    )
}

/// The point nearest to the others, which unlike their mean lies among them.
fn medoid(points: &[[f64; 2]]) -> Option<[f64; 2]> {
    let distance =
        |[x, y]: [f64; 2]| points.iter().map(|other| (x - other[0]).hypot(y - other[1])).sum::<f64>();
    let candidates = points.iter().step_by(points.len() / 200 + 1);
    candidates
        .map(|&point| (distance(point), point))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, point)| point)
}

/// The cells, coloured by how their surroundings follow the outcome.
pub fn scores(findings: &Findings, cells: &[MappedCell]) -> Figure {
    let mut plot = blank_map();
    let [_, reach] = extent(cells.iter().map(|cell| cell.score.abs()));
    let mut steps: Vec<usize> = (0..DIVERGING.len()).collect();
    // The strongest colours are drawn last.
    steps.sort_by_key(|step| step.abs_diff(DIVERGING.len() / 2));
    for step in steps {
        let is_at_step =
            |cell: &&MappedCell| colour::step(&DIVERGING, 0.5 + 0.5 * cell.score / reach) == step;
        plot.cloud(cells.iter().filter(is_at_step).map(position), DIVERGING[step], 3.0);
    }
    let (place, reach) = (place(findings, None), significant(reach, 2));
    plot.key(
        Swatch::Scale(format!("fewer (t = -{reach})"), &DIVERGING),
        format!("more (t = {reach}) {place}"),
    );
    let rows = cells.iter().map(|cell| row![position(cell)[0], position(cell)[1], cell.score]);
    let titles = ["Cell scores", "How the abundance of cells like each one follows the outcome"];
    plot.draw().figure("map-scores", titles, Table::new(["x", "y", "score"], rows))
}

/// The samples on two principal components of their features, coloured by outcome.
pub fn samples(findings: &Findings, explanation: &Explanation) -> Option<Figure> {
    explanation.map.first()?;
    let [x, y] = [0, 1].map(|axis| explanation.map.column(axis).to_vec());
    let mut plot = Plot::square(
        Axis::unmarked("First principal component", x.clone()),
        Axis::unmarked("Second principal component", y.clone()),
        MAP_WIDTH,
    );
    // The lightest steps would not show on white.
    let scale = &SEQUENTIAL[2..];
    let [low, high] = extent(findings.samples.iter().filter_map(|sample| sample.value));
    let predicted = &findings.methods[0].performance.predictions.classes;
    for (row, sample) in findings.samples.iter().enumerate() {
        let depth = (sample.value.unwrap_or(low) - low) / (high - low);
        let colour =
            sample.class.map_or(scale[colour::step(scale, depth)], |class| class_colour(findings, class));
        let is_filled = sample.event.unwrap_or(sample.class == predicted.get(row).copied());
        plot.dot([x[row], y[row]], colour, is_filled, &sample.name);
    }
    for (class, name) in terms::classes(findings).into_iter().enumerate() {
        plot.key(Swatch::Dot(class_colour(findings, class)), name);
    }
    if findings.outcome.classes.is_empty() {
        let lowest = format!("{} from {}", terms::label(findings), significant(low, 3));
        plot.key(Swatch::Scale(lowest, scale), format!("to {}", significant(high, 3)));
    } else {
        plot.key(Swatch::Ring(GREY), "misjudged when held out");
    }
    if findings.samples[0].event.is_some() {
        plot.key(Swatch::Ring(GREY), "censored");
    }
    let numbers = tables::per_sample(findings, [("pc1".into(), &x[..]), ("pc2".into(), &y[..])]);
    Some(plot.draw().figure(
        "samples",
        ["Map of the samples", "Those with like features lie together"],
        numbers,
    ))
}

/// Each marker's share of the scattering model's score, at each scale.
pub fn importance(Importance { signals, scales, shares }: &Importance) -> Figure {
    let mut rows: Vec<usize> = (0..signals.len()).collect();
    rows.sort_by(|&a, &b| shares.row(b).sum().total_cmp(&shares.row(a).sum()));
    rows.truncate(MOST_SIGNALS);
    let [_, deepest] = extent(shares.iter().copied());
    let squares = Array2::from_shape_fn((rows.len(), scales.len()), |(row, scale)| {
        (shares[(rows[row], scale)] / deepest, String::new())
    });
    let axes = [
        Axis::names("", rows.iter().map(|&row| &signals[row])),
        Axis::names("Scale, from fine to coarse", scales),
    ];
    let of_signal = |&row: &usize| {
        scales.iter().zip(shares.row(row)).map(move |(scale, &share)| row![&signals[row], scale, share])
    };
    let numbers = Table::new(["signal", "scale", "share"], rows.iter().flat_map(of_signal));
    let mut subtitle = "Shares of its score".to_owned();
    if rows.len() < signals.len() {
        subtitle += &format!(", for the first {} of {}", rows.len(), signals.len());
    }
    grid(axes, squares.view(), ["0%", &percent(deepest)]).figure(
        "importance",
        ["What scattering goes by", &subtitle],
        numbers,
    )
}
