//! Images of tissue, and how an arrangement changes with distance.

use mscat::cohort::{Architecture, Arrangement, Findings, Picture, PicturedCell};

use super::class_colour;
use crate::chart::colour::{self, DIVERGING, GREY, PALE};
use crate::chart::{Axis, Plot, Stroke, Swatch, extent};
use crate::cohort::words::populations::place;
use crate::cohort::words::{terms, tissue};
use crate::prose::{quoted, significant};
use crate::table::row;
use crate::{Figure, Table};

const IMAGE_WIDTH: f64 = 420.0;
/// The profiles of this many arrangements are drawn at most.
const MOST_PROFILES: usize = 4;
/// This many types have a colour.
const MOST_COLOURS: usize = 8;
/// The strongest colours stand for scores of this size.
const FULL_SCORE: f64 = 1.0;

/// The images from each end of the outcome, by type and then by score.
pub fn images(findings: &Findings, architecture: &Architecture) -> Vec<Figure> {
    let pictures = || (1..).zip(&architecture.pictures);
    let by_type = pictures().filter_map(|(number, picture)| by_type(findings, architecture, picture, number));
    by_type
        .chain(pictures().map(|(number, picture)| by_score(findings, architecture, picture, number)))
        .collect()
}

/// A square frame with one scale on both axes, and the diameter that lets the cells nearly touch.
fn frame(architecture: &Architecture, picture: &Picture) -> (Plot, f64) {
    let ends = [0, 1].map(|axis| extent(picture.cells.iter().map(|cell| cell.position[axis])));
    let side = ends.iter().map(|[low, high]| high - low).fold(architecture.distances[0], f64::max);
    let axis = |title: &str, [low, high]: [f64; 2]| {
        Axis::numbers(title, [low + high - side, low + high + side].map(|end| end / 2.0))
    };
    let (mut x, mut y) = (axis(tissue::unit(architecture), ends[0]), axis("", ends[1]));
    let span = (x.ends[1] - x.ends[0]).max(y.ends[1] - y.ends[0]);
    x.ends[1] = x.ends[0] + span;
    y.ends[1] = y.ends[0] + span;
    let diameter = 0.75 * IMAGE_WIDTH * architecture.distances[0] / span;
    (Plot::square(x, y, IMAGE_WIDTH), (10.0 * diameter.clamp(2.0, 9.0)).round() / 10.0)
}

/// The sample with its outcome.
fn title(findings: &Findings, picture: &Picture) -> String {
    let sample = &findings.samples[picture.row];
    let outcome = match (sample.class, sample.value.map(|value| significant(value, 3)), sample.event) {
        (Some(class), ..) => terms::classes(findings).swap_remove(class),
        (_, Some(time), Some(true)) => format!("Event at {time}"),
        (_, Some(time), Some(false)) => format!("No event by {time}"),
        (_, value, _) => format!("{} = {}", terms::label(findings), value.unwrap_or_default()),
    };
    format!("{outcome}: {}", picture.sample)
}

fn by_type(
    findings: &Findings,
    architecture: &Architecture,
    picture: &Picture,
    number: usize,
) -> Option<Figure> {
    let names = &findings.featurisers[0].points()?.panel.cell_types;
    picture.cells.iter().find_map(|cell| cell.cell_type)?;
    // The types of the clearest arrangements come first, and have the same colours in both images.
    let mut coloured: Vec<usize> = Vec::new();
    let signals = architecture.tested.iter().flat_map(|found| &found.signals).chain(names);
    for own in signals.filter_map(|signal| names.iter().position(|name| name == signal)) {
        if coloured.len() < MOST_COLOURS && !coloured.contains(&own) {
            coloured.push(own);
        }
    }
    let (mut plot, diameter) = frame(architecture, picture);
    let colour_of = |cell: &PicturedCell| coloured.iter().position(|&own| Some(own as u32) == cell.cell_type);
    let members =
        |colour| picture.cells.iter().filter(move |cell| colour_of(cell) == colour).map(|cell| cell.position);
    plot.cloud(members(None), PALE, diameter);
    for (index, &own) in coloured.iter().enumerate() {
        plot.cloud(members(Some(index)), colour::of_class(index), diameter);
        plot.key(Swatch::Dot(colour::of_class(index)), &names[own]);
    }
    if members(None).next().is_some() {
        plot.key(Swatch::Dot(PALE), "other cells");
    }
    let line = |cell: &PicturedCell| {
        row![cell.position[0], cell.position[1], cell.cell_type.map(|own| &names[own as usize])]
    };
    let numbers = Table::new(["x", "y", "cell_type"], picture.cells.iter().map(line));
    Some(plot.draw().figure(
        &format!("tissue-{number}-types"),
        [&title(findings, picture), "Cell types"],
        numbers,
    ))
}

fn by_score(findings: &Findings, architecture: &Architecture, picture: &Picture, number: usize) -> Figure {
    let (mut plot, diameter) = frame(architecture, picture);
    let step_of = |cell: &PicturedCell| colour::step(&DIVERGING, 0.5 + 0.5 * cell.score / FULL_SCORE);
    for (step, colour) in DIVERGING.iter().enumerate() {
        plot.cloud(
            picture.cells.iter().filter(|cell| step_of(cell) == step).map(|cell| cell.position),
            colour,
            diameter,
        );
    }
    let shown = &architecture.tested[0];
    plot.key(Swatch::Scale("less".into(), &DIVERGING), format!("more as {}", place(findings, shown.class)));
    let rows = picture.cells.iter().map(|cell| row![cell.position[0], cell.position[1], cell.score]);
    let subtitle = format!("Each cell's part in the arrangement of {}", tissue::subject(shown));
    plot.draw().figure(
        &format!("tissue-{number}-scores"),
        [&title(findings, picture), &subtitle],
        Table::new(["x", "y", "score"], rows),
    )
}

/// The clearest arrangements at each distance.
pub fn profiles(findings: &Findings, architecture: &Architecture) -> Vec<Figure> {
    let drawn = (1..).zip(architecture.differing()).take(MOST_PROFILES);
    drawn.map(|(number, found)| profile(findings, architecture, found, number)).collect()
}

/// One line per sample, in its class's colour or by its number or time.
fn profile(findings: &Findings, architecture: &Architecture, found: &Arrangement, number: usize) -> Figure {
    let distances = architecture.distances.iter().map(|&distance| significant(distance, 2));
    let x = Axis::names(&format!("Distance ({})", tissue::unit(architecture)), distances);
    let mut plot = Plot::new(x, Axis::numbers("Correlation", found.profiles.iter().copied()));
    let [low, high] = extent(findings.samples.iter().filter_map(|sample| sample.value));
    let mut rows = Vec::new();
    for (sample, profile) in findings.samples.iter().zip(found.profiles.outer_iter()) {
        let colour = match (sample.class, sample.value) {
            (Some(class), _) => class_colour(findings, class),
            (_, Some(value)) => DIVERGING[colour::step(&DIVERGING, (value - low) / (high - low))],
            _ => GREY,
        };
        plot.line(
            profile.iter().enumerate().map(|(ring, &value)| [ring as f64, value]),
            Stroke::solid(colour, 1.0),
        );
        rows.extend(
            architecture
                .distances
                .iter()
                .zip(profile)
                .map(|(&distance, &value)| row![&sample.name, distance, value]),
        );
    }
    for (class, name) in terms::classes(findings).into_iter().enumerate() {
        plot.key(Swatch::Line(Stroke::solid(class_colour(findings, class), 2.0)), name);
    }
    if findings.outcome.classes.is_empty() {
        plot.key(Swatch::Scale("low".into(), &DIVERGING), format!("high {}", quoted(terms::label(findings))));
    }
    let titles = [&tissue::subject(found), "Correlation, less that at the longest distance"];
    plot.draw().figure(
        &format!("arrangement-{number}"),
        titles,
        Table::new(["sample", "distance", "correlation"], rows),
    )
}
