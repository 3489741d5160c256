//! Every figure of a cohort, in the groups in which the page shows them.

mod abundance;
mod gate;
mod maps;
mod performance;
mod survival;
mod tissue;

use mscat::Provenance;
use mscat::cohort::{Explanation, Findings};

use super::words::populations::{Abundance, differing_types};
use crate::Figure;
use crate::chart::colour;

/// The frequencies of this many cell types are drawn at most.
const MOST_TYPES: usize = 12;

/// All the groups below.
pub fn all(findings: &Findings, explanation: Option<&Explanation>) -> Vec<Figure> {
    let populations = (0..findings.populations.len()).map(|index| population(findings, index));
    let others = [
        of_tissue(findings),
        cell_maps(findings),
        cell_types(findings),
        methods(findings),
        performance(findings),
    ];
    populations
        .chain(others)
        .chain(explanation.map(|explanation| samples(findings, explanation)))
        .flatten()
        .collect()
}

/// One population's frequency, markers and gate.
pub fn population(findings: &Findings, index: usize) -> Vec<Figure> {
    let (population, stem) = (&findings.populations[index], format!("population-{}", index + 1));
    let colour = colour::of_series(index);
    let mut figures = abundance::by_outcome(findings, &population.into(), &stem);
    figures.push(gate::profile(population, &stem, colour));
    figures.extend(gate::plots(population, &stem, colour));
    marked(findings, figures)
}

/// Where the populations lie among all cells. With no population, a map would show only noise.
pub fn cell_maps(findings: &Findings) -> Vec<Figure> {
    let cells = findings.search.iter().map(|search| &search.map).filter(|_| !findings.populations.is_empty());
    marked(
        findings,
        cells.flat_map(|cells| [maps::populations(findings, cells), maps::scores(findings, cells)]),
    )
}

/// The evidence on each cell type, and the frequencies of those that pass.
pub fn cell_types(findings: &Findings) -> Vec<Figure> {
    let passing = differing_types(findings).into_iter().take(MOST_TYPES).enumerate();
    let each = passing.flat_map(|(index, result)| {
        abundance::by_outcome(findings, &Abundance::from(result), &format!("cell-type-{}", index + 1))
    });
    marked(findings, abundance::of_types(findings).into_iter().chain(each))
}

/// Images from each end of the outcome, and the arrangements that differ.
pub fn of_tissue(findings: &Findings) -> Vec<Figure> {
    let figures = findings
        .architecture
        .iter()
        .flat_map(|found| [tissue::images(findings, found), tissue::profiles(findings, found)]);
    marked(findings, figures.flatten())
}

/// The methods' scores side by side.
pub fn methods(findings: &Findings) -> Vec<Figure> {
    marked(findings, performance::scores(findings))
}

/// The usual figures of the headline model for this kind of outcome.
pub fn performance(findings: &Findings) -> Vec<Figure> {
    let figures = [
        performance::roc(findings),
        performance::confusion(findings),
        performance::calibration(findings),
        performance::predicted(findings),
        survival::risk_groups(findings),
    ];
    marked(findings, figures.into_iter().flatten())
}

/// The map of the samples, and the markers that scattering goes by.
pub fn samples(findings: &Findings, explanation: &Explanation) -> Vec<Figure> {
    // What a model goes by is noise unless it beats chance.
    let is_telling = findings.row("scattering").is_some_and(|row| row.beats_chance());
    let importance = explanation.importance.as_ref().filter(|_| is_telling).map(maps::importance);
    marked(findings, maps::samples(findings, explanation).into_iter().chain(importance))
}

fn marked(findings: &Findings, figures: impl IntoIterator<Item = Figure>) -> Vec<Figure> {
    match findings.data {
        Provenance::Simulated => figures.into_iter().map(Figure::simulated).collect(),
        Provenance::Real => figures.into_iter().collect(),
    }
}

/// A class's colour. Of two, the positive class is the warm one, as it is on the map of scores.
pub fn class_colour(findings: &Findings, class: usize) -> &'static str {
    match findings.outcome.positive.filter(|_| findings.outcome.classes.len() == 2) {
        Some(positive) => colour::of_class(usize::from(class == positive)),
        None => colour::of_class(class),
    }
}

/// A shift from -0.5 to 0.5 that spreads a column of dots evenly, however many there are.
fn jitter(index: usize) -> f64 {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    (0.5 + index as f64 * GOLDEN_RATIO).fract() - 0.5
}
