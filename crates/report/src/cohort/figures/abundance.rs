//! How the frequency of a population or a cell type follows the outcome.

use std::collections::BTreeMap;

use mscat::cohort::{Findings, LEVEL, OutcomeKind, TypeResult};

use super::{class_colour, jitter, survival};
use crate::chart::colour::{HIGH, INK, LOW, PALE};
use crate::chart::{Axis, Plot, Stroke, Swatch};
use crate::cohort::tables;
use crate::cohort::words::populations::{Abundance, place, ranked_types};
use crate::cohort::words::terms;
use crate::prose::frequency;
use crate::table::row;
use crate::{Figure, Table};

/// The share of a class's column over which its dots are spread.
const SPREAD: f64 = 0.4;
/// The cell types whose evidence is drawn.
const MOST_TYPES: usize = 15;
const MEDIAN: Stroke = Stroke::solid(INK, 2.2);
const PAIR: Stroke = Stroke::solid(PALE, 1.0);

/// Each sample's frequency against its outcome; for survival, also the curves of those with more and with less.
pub fn by_outcome(findings: &Findings, abundance: &Abundance, stem: &str) -> Vec<Figure> {
    let shares = Axis::shares("Share of the cells", abundance.shares.iter().copied());
    let plot = match findings.outcome.kind {
        OutcomeKind::Class | OutcomeKind::Ordinal => by_class(findings, abundance, shares),
        OutcomeKind::Number | OutcomeKind::Survival => by_value(findings, abundance, shares),
    };
    let numbers = tables::per_sample(findings, [("frequency".into(), abundance.shares)]);
    let title = format!("Frequency in each {}", terms::unit(findings));
    let dots = plot.draw().figure(&format!("{stem}-frequency"), [&title, abundance.name], numbers);
    [dots].into_iter().chain(survival::by_frequency(findings, abundance, stem)).collect()
}

fn tip(findings: &Findings, abundance: &Abundance, row: usize) -> String {
    format!("{}: {}", findings.samples[row].name, frequency(abundance.shares[row]))
}

fn by_class(findings: &Findings, abundance: &Abundance, shares: Axis) -> Plot {
    let mut plot = Plot::new(Axis::names(terms::label(findings), &findings.outcome.classes), shares);
    let mut groups: BTreeMap<&str, Vec<(usize, usize)>> = BTreeMap::new();
    for (row, sample) in findings.samples.iter().enumerate() {
        groups.entry(&sample.patient).or_default().extend(sample.class.map(|class| (class, row)));
    }
    groups.values_mut().for_each(|members| members.sort_unstable());
    let point = |group: usize, &(class, row): &(usize, usize)| {
        [class as f64 + SPREAD * jitter(group), abundance.shares[row]]
    };
    if findings.protocol.is_paired {
        for (group, members) in groups.values().enumerate() {
            plot.line(members.iter().map(|member| point(group, member)), PAIR);
        }
        plot.key(Swatch::Line(PAIR), format!("one {}", terms::group(findings)));
    }
    for (group, members) in groups.values().enumerate() {
        for member @ &(class, row) in members {
            plot.dot(
                point(group, member),
                class_colour(findings, class),
                true,
                &tip(findings, abundance, row),
            );
        }
    }
    for class in 0..findings.outcome.classes.len() {
        if let Some(median) = abundance.median_in(findings, |own| own == class) {
            plot.line([-0.7, 0.7].map(|side| [class as f64 + side * SPREAD, median]), MEDIAN);
        }
    }
    plot.key(Swatch::Line(MEDIAN), "median");
    plot
}

fn by_value(findings: &Findings, abundance: &Abundance, shares: Axis) -> Plot {
    let values = || findings.samples.iter().map(|sample| sample.value.unwrap_or(f64::NAN));
    let mut plot = Plot::new(Axis::numbers(terms::label(findings), values()), shares);
    for (row, (sample, value)) in findings.samples.iter().zip(values()).enumerate() {
        let colour = if sample.event == Some(true) { HIGH } else { LOW };
        plot.dot(
            [value, abundance.shares[row]],
            colour,
            sample.event != Some(false),
            &tip(findings, abundance, row),
        );
    }
    if findings.outcome.kind == OutcomeKind::Survival {
        plot.key(Swatch::Dot(HIGH), "event");
        plot.key(Swatch::Ring(LOW), "censored");
    }
    plot
}

/// How clearly the share of each cell type follows the outcome, if there are cell types.
pub fn of_types(findings: &Findings) -> Option<Figure> {
    let mut types = ranked_types(findings);
    types.truncate(MOST_TYPES);
    let reach = types.first()?.statistic.abs();
    let name = |result: &&TypeResult| match result.class.filter(|_| findings.outcome.classes.len() > 2) {
        Some(class) => format!("{} in {}", result.name, findings.outcome.classes[class]),
        None => result.name.clone(),
    };
    let mut plot =
        Plot::new(Axis::numbers("t statistic", [-reach, reach]), Axis::names("", types.iter().map(name)));
    for (row, result) in types.iter().enumerate() {
        let colour = match (result.p_value < LEVEL, result.statistic > 0.0) {
            (false, _) => PALE,
            (true, true) => HIGH,
            (true, false) => LOW,
        };
        plot.area([[0.0, row as f64 - 0.33], [result.statistic, row as f64 + 0.33]], colour, 1.0);
    }
    let place = if findings.outcome.classes.len() > 2 && findings.outcome.kind == OutcomeKind::Class {
        "in that class".into()
    } else {
        place(findings, None)
    };
    plot.key(Swatch::Dot(LOW), format!("fewer {place}"));
    plot.key(Swatch::Dot(HIGH), format!("more {place}"));
    plot.key(Swatch::Dot(PALE), "does not pass");
    let rows = types.iter().map(|result| row![name(result), result.statistic, result.p_value]);
    let numbers = Table::new(["cell_type", "statistic", "p_value"], rows);
    let subtitle = format!("The clearest {} of {}", types.len(), findings.cell_types.len());
    Some(plot.draw().figure("cell-types", ["Shares of the cell types", &subtitle], numbers))
}
